"""Running an answer's blocks in order, up to the first that fails.

SQL goes to a warehouse, a statement at a time. It goes into the notebook with the Python when the
two are interleaved, or when it needs a session, which a warehouse does not keep between requests.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from skill_evals.model.score import Score
from skill_evals.truth.databricks.executor import PythonRequest, StoppedError
from skill_evals.truth.databricks.fixtures import Fixture, FixtureManager
from skill_evals.truth.results import Execution
from skill_evals.truth.snippets.blocks import Block
from skill_evals.truth.snippets.marks import NOT_RUN
from skill_evals.truth.snippets.sql_syntax import is_incomplete
from skill_evals.truth.snippets.sql_text import Statement, split, unquote
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

ROWS = 10
_SESSION_SQL = lazy(
    r"(?:CREATE (?:OR REPLACE )?(?:GLOBAL )?TEMP(?:ORARY)?|DECLARE|CACHE|SET(?! CATALOG)) "
)
_SESSION_PYTHON = lazy(r"TempView\(|\budf\.register\(|(?i:\btemp(?:orary)?\s+view\b)")
_READS = lazy(r"(?:SELECT|SHOW|DESC|DESCRIBE|EXPLAIN|USE|VALUES|LIST) ")
# What goes missing when a block of each language is left out.
_MISSING = {
    "python": lazy(r"TABLE_OR_VIEW_NOT_FOUND|^NameError|^ModuleNotFoundError"),
    "sql": lazy(r"TABLE_OR_VIEW_NOT_FOUND|UNRESOLVED_ROUTINE"),
    "shell": lazy(r"^ModuleNotFoundError"),
}
_ERROR_LINE = lazy(r"\bline (\d+),? pos \d+")
_IN_A_PIPELINE = "it runs only inside a pipeline"

_PIPELINE_PYTHON = lazy(
    r"(?m)^[^\S\n]*(?:(?:import|from)\s+(?:dlt|pyspark\.pipelines)\b"
    r"|from\s+pyspark\s+import\s+(?!\s)[^\n#]*\bpipelines\b|@(?:dp|dlt)\.|(?:dp|dlt)\.create_)"
)
_PIPELINE_SQL = lazy(
    r"^(?:APPLY CHANGES|CREATE (?:OR \w+ )?(?:FLOW|PRIVATE|(?:\w+ ){0,2}LIVE (?:TABLE|VIEW)"
    r"|TEMPORARY (?:STREAMING|MATERIALIZED))|CREATE OR REFRESH MATERIALIZED)\b"
    r"|\bAUTO CDC\b|\bLIVE \. |^CREATE (?:OR \w+ )?TEMPORARY VIEW .*\bSTREAM\b"
)
_PLACEHOLDER = lazy(
    r"(?i)(?<![\w.{$])`?((?:my_|your_)?catalog(?:_name)?)`?[./]`?(?:my_|your_)?schema(?:_name)?\b"
)
_COMMENT = lazy(r"(?m)(?:^|\s)(?:#|--).*")

Results = dict[Block, Execution]


def unrunnable(blocks: Sequence[Block], catalog: str | None) -> Results:
    """The blocks that would fail outside their own setting, each with why it is not sent."""
    reasons = {block: _why_not_run(block, catalog) for block in blocks if block.is_code}
    return {block: _not_run(block, reason) for block, reason in reasons.items() if reason}


def run_blocks(blocks: Sequence[Block], fixture: Fixture, manager: FixtureManager) -> Results:
    """A result for each block of code, in order. Raises ServiceError."""
    skipped = unrunnable(blocks, fixture.config.catalog if fixture.config else fixture.catalog)
    to_run = [block for block in blocks if block.is_code and block not in skipped]
    results = dict(skipped)
    for block, done in _BlockRunner(fixture, manager).run(to_run):
        results[block] = replace(done, language=block.language, line=block.line + done.line - 1)
        if done.success:
            continue
        if "UNBOUND_SQL_PARAMETER" in done.error:
            results[block] = _not_run(block, "it has a parameter with no value")
        elif any(_would_explain(b, done) for b in skipped if b.line < block.line):
            results[block] = _not_run(block, "it needs something from a block that was not run")
        break
    stopped = "a block before it did not run to its end"
    return {b: results.get(b) or _not_run(b, stopped) for b in blocks if b.is_code}


def execution_score(executions: Sequence[Execution]) -> Score:
    """The score that fails if any block failed, passes if any ran, and names the skipped ones."""
    faults = [f"line {e.line}: {e.error}" for e in executions if e.status == "fail"]
    notes = [f"line {e.line} was not run: {e.error}" for e in executions if e.status == "skip"]
    if len(notes) == len(executions):
        return Score.skipped(*notes)
    return Score.from_failures(faults, notes=notes)


def not_run(blocks: Sequence[Block], reason: str) -> Results:
    """The same result for each block of code."""
    return {block: _not_run(block, reason) for block in blocks if block.is_code}


def _would_explain(skipped: Block, failure: Execution) -> bool:
    pattern = _MISSING.get(skipped.language)
    return bool(skipped.mark != "wrong" and pattern and pattern.search(failure.error))


def _not_run(block: Block, reason: str) -> Execution:
    return Execution("skip", error=reason, language=block.language, line=block.line)


class _BlockRunner:
    """Sends one answer's blocks, and carries the effect of each USE on to later requests."""

    def __init__(self, fixture: Fixture, manager: FixtureManager) -> None:
        self.fixture = fixture
        self.manager = manager
        self.scope = {"catalog": fixture.catalog, "schema": fixture.schema}

    def run(self, blocks: Sequence[Block]) -> Iterator[tuple[Block, Execution]]:
        """Yield each block with its result. Nothing is sent until that result is asked for."""
        inside = [at for at, b in enumerate(blocks) if b.language == "python" or b.is_cell]
        first, end = (inside[0], inside[-1] + 1) if inside else (0, 0)
        if any(map(_needs_a_session, blocks)):
            first, end = 0, len(blocks)
        yield from ((block, self._sql(block)) for block in blocks[:first])
        if first < end:
            yield from zip(blocks[first:end], self._notebook(blocks[first:end]), strict=False)
        yield from ((block, self._sql(block)) for block in blocks[end:])

    def _sql(self, block: Block) -> Execution:
        done = Execution("pass")
        seconds = 0.0
        for statement in split(self.fixture.rename(block.code)):
            is_read = bool(_READS.match(statement.shape))
            done = self.manager.run_sql(
                self.fixture, statement.text, row_limit=ROWS, repeatable=is_read, **self.scope
            )
            seconds += done.seconds
            if not done.success:
                within = int(match[1]) - 1 if (match := _ERROR_LINE.search(done.error)) else 0
                line = statement.line + min(within, statement.text.count("\n"))
                return replace(done, seconds=seconds, line=line)
            self._track_use(statement)
        return replace(done, seconds=seconds)

    def _track_use(self, statement: Statement) -> None:
        words = statement.words
        if words[0] != "USE" and words[:2] != ["SET", "CATALOG"]:
            return
        has_kind = len(words) > 2 and words[1] in ("CATALOG", "SCHEMA", "DATABASE", "NAMESPACE")
        names = [unquote(t) for t in statement.tokens[2 if has_kind else 1 :] if t.kind != "sign"]
        if names[:1] and names[0].upper() == "IDENTIFIER":
            names = names[-1].split(".")
        if has_kind and words[1] == "CATALOG" and names:
            self.scope = {"catalog": names[0], "schema": None}
        else:
            self.scope |= dict(zip(("schema", "catalog"), reversed(names), strict=False))

    def _notebook(self, blocks: Sequence[Block]) -> Sequence[Execution]:
        if self.manager.stop.is_set():
            raise StoppedError
        request = PythonRequest(
            cells=[self._cell(block) for block in blocks],
            packages=list(dict.fromkeys(p for block in blocks for p in block.packages)),
            catalog=self.scope["catalog"],
            schema=self.scope["schema"],
            timeout=self.manager.config.timeout,
            stop=self.manager.stop,
        )
        return self.manager.executor.python(request)

    def _cell(self, block: Block) -> str:
        code = self.fixture.rename(block.code)
        if block.language == "python":
            return code
        lines = [""] * (code.count("\n") + 1)  # a statement keeps its line, for the traceback
        for statement in split(code):
            lines[statement.line - 1] += f"spark.sql({statement.text!r}).take({ROWS});"
        return "\n".join(lines).rstrip()


def _needs_a_session(block: Block) -> bool:
    if block.language == "python":
        return bool(_SESSION_PYTHON.search(block.code))
    return any(_SESSION_SQL.match(statement.shape) for statement in split(block.code))


def _why_not_run(block: Block, catalog: str | None) -> str | None:
    """The reason to leave a block of code alone. `catalog` is one that is known to be real."""
    if block.mark:
        return NOT_RUN[block.mark]
    if block.language not in ("python", "sql"):
        return f"only Python and SQL are run, and this is {block.language}"
    if block.language == "python":
        if _PIPELINE_PYTHON.search(block.code):
            return _IN_A_PIPELINE
        if block.other_commands:
            return f"it needs the notebook command {code(block.other_commands[0], 40)}"
    else:
        statements = split(block.code)
        if any(_PIPELINE_SQL.search(statement.shape) for statement in statements):
            return _IN_A_PIPELINE
        if not statements or any(map(is_incomplete, statements)):
            return "it is a template or a part of a statement"
    for match in _PLACEHOLDER.finditer(_COMMENT.sub("", block.code)):
        if match[1].lower() != (catalog or "").lower():
            return f"{code(match[0].replace('`', ''))} stands in for a real name"
    return None
