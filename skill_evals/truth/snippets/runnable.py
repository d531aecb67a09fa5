"""Recognising code that cannot run outside its own setting, and would fail for no fault."""

from skill_evals.truth.snippets.blocks import Block
from skill_evals.truth.snippets.sql_syntax import is_incomplete
from skill_evals.truth.snippets.sql_text import split
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

_IN_A_PIPELINE = "it runs only inside a pipeline"

_PIPELINE_PYTHON = lazy(
    r"(?m)^\s*(?:(?:import|from)\s+(?:dlt|pyspark\.pipelines)\b"
    r"|from\s+pyspark\s+import\s+[^\n#]*\bpipelines\b|@(?:dp|dlt)\.|(?:dp|dlt)\.create_)"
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


def why_not_run(block: Block, catalog: str | None) -> str | None:
    """The reason to leave a block of code alone. `catalog` is one that is known to be real."""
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
