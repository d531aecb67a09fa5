"""The cases as rows of a Unity Catalog table. Several skills can share one."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from skill_evals.truth.context import CLIContext
from skill_evals.truth.databricks.executor import DryRunExecutor, Executor, SqlRequest, StoppedError
from skill_evals.truth.databricks.fixtures import require_success
from skill_evals.truth.results import Execution
from skill_evals.truth.snippets.sql_text import name_fault, quote, tokens, unquote
from skill_evals.truth.store.cases import TruthCase, load_cases
from skill_evals.truth.store.layout import TruthLayout
from skill_evals.truth.store.manifest import load_manifest
from skill_evals.util.errors import ServiceError, UsageError
from skill_evals.util.text import code, listed
from skill_evals.util.threads import run_in_threads

_AS_JSON = ("expectations", "fixtures", "metadata")
COLUMNS = ("skill", "id", "prompt", "response", *_AS_JSON, "digest")
# A request may have 256 parameters, and they may come to a megabyte.
_MAX_ROWS = 25
_MAX_CHARACTERS = 500_000

Row = Mapping[str, str]


@dataclass(frozen=True)
class SyncResult:
    """The ids of the cases, by what became of their rows. A dry run has only `sent`."""

    table: str
    added: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    unchanged: tuple[str, ...] = ()
    sent: tuple[str, ...] = ()


def sync_cases(layout: TruthLayout, context: CLIContext, table: str | None) -> SyncResult:
    """Make the skill's rows equal its cases. Values are sent as parameters, never as SQL."""
    parts = _table_name(table or load_manifest(layout).sync_table)
    cases = load_cases(layout)
    if problems := [problem for case in cases for problem in case.problems]:
        raise UsageError("\n".join(problems).rstrip("."), "Nothing was sent.")
    if context.mode == "local":
        raise UsageError("local mode has no table to write to", "Use `--mode dry_run` to preview.")
    recorder = DryRunExecutor(context.config) if context.mode == "dry_run" else None
    executor = recorder or context.executor_for_real()
    writer = _TableWriter(executor, context.config.timeout, parts, layout.name)
    rows = {case.id: _row(layout.name, case) for case in cases}
    [before] = run_in_threads(writer.write, [rows], 1, writer.stop, "syncing")
    if recorder:
        return SyncResult(".".join(parts), sent=tuple(recorder.sent))
    same = dict.fromkeys(name for name, row in rows.items() if before.get(name) == row["digest"])
    return SyncResult(
        ".".join(parts),
        added=tuple(name for name in rows if name not in before),
        changed=tuple(name for name in rows if name in before and name not in same),
        removed=tuple(sorted(before.keys() - rows.keys())),
        unchanged=tuple(same),
    )


def _table_name(text: str | None) -> list[str]:
    if not text:
        remedy = "Give `--table CATALOG.SCHEMA.TABLE`, or `sync_table` in the manifest."
        raise UsageError("no table is named", remedy)
    parts = []
    for part in text.split("."):
        found = list(tokens(part))
        parts.append(unquote(found[0]) if [t.kind for t in found] == ["name"] else part)
    if len(parts) != 3 or any(map(name_fault, parts)):
        raise UsageError(f"{code(text)} is not a table's name", "Give CATALOG.SCHEMA.TABLE.")
    return parts


def _row(skill: str, case: TruthCase) -> Row:
    row = {"skill": skill, "id": case.id, "prompt": case.prompt, "response": case.response or ""}
    for key in _AS_JSON:
        row[key] = json.dumps(case.data.get(key) or {}, ensure_ascii=False, sort_keys=True)
    return row | {"digest": hashlib.sha256(json.dumps(row).encode()).hexdigest()}


def _batches(rows: Sequence[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    size = 0
    for row in rows:
        length = sum(map(len, row.values()))
        if batch and (len(batch) == _MAX_ROWS or size + length > _MAX_CHARACTERS):
            yield batch
            batch = []
            size = 0
        batch.append(row)
        size += length
    if batch:
        yield batch


class _TableWriter:
    """The writer of one skill's rows in the table whose name has these `parts`."""

    def __init__(self, executor: Executor, timeout: float, parts: list[str], skill: str) -> None:
        self.executor = executor
        self.request = SqlRequest(statement="", timeout=timeout)  # a template
        self.name = quote(*parts)
        self.shown = code(".".join(parts))
        self.skill = skill
        self.stop = self.request.stop

    def write(self, rows: Mapping[str, Row]) -> dict[str, str]:
        """Make the skill's rows equal `rows`, and give each row's digest as it was before."""
        columns = ", ".join(f"{quote(column)} STRING" for column in COLUMNS)
        self._sql(f"CREATE TABLE IF NOT EXISTS {self.name} ({columns})")
        before = dict(self._digests())
        for batch in _batches([r for name, r in rows.items() if before.get(name) != r["digest"]]):
            self._merge(batch)
        for batch in _batches([{"id": name} for name in before if name not in rows]):
            ids = {f"id_{at}": row["id"] for at, row in enumerate(batch)}
            condition = f"`skill` = :skill AND `id` IN ({', '.join(f':{key}' for key in ids)})"
            self._sql(f"DELETE FROM {self.name} WHERE {condition}", skill=self.skill, **ids)
        after = self._digests()
        wanted = [(name, row["digest"]) for name, row in rows.items()]
        if sorted(after) != sorted(wanted) and not isinstance(self.executor, DryRunExecutor):
            wrong = sorted({name for name, _ in set(after) ^ set(wanted)}) or ["a repeated id"]
            message = f"after the sync, {self.shown} differs from the cases in {listed(wrong)}"
            raise ServiceError(message, "See whether something else writes to it.")
        return before

    def _digests(self) -> list[tuple[str, str]]:
        query = f"SELECT `id`, `digest` FROM {self.name} WHERE `skill` = :skill"
        rows = self._sql(query, skill=self.skill).rows
        return [(str(name), str(digest)) for name, digest in rows]

    def _merge(self, batch: Sequence[Row]) -> None:
        source = "\n  UNION ALL ".join(
            "SELECT " + ", ".join(f":{column}_{at} AS {quote(column)}" for column in COLUMNS)
            for at in range(len(batch))
        )
        names = [quote(column) for column in COLUMNS]
        self._sql(
            f"MERGE INTO {self.name} AS stored USING (\n  {source}\n) AS given\n"
            "ON stored.`skill` = given.`skill` AND stored.`id` = given.`id`\n"
            f"WHEN MATCHED THEN UPDATE SET {', '.join(f'{n} = given.{n}' for n in names[2:])}\n"
            f"WHEN NOT MATCHED THEN INSERT ({', '.join(names)})\n"
            f"VALUES ({', '.join(f'given.{name}' for name in names)})",
            **{f"{column}_{at}": row[column] for at, row in enumerate(batch) for column in COLUMNS},
        )

    def _sql(self, statement: str, /, **parameters: str) -> Execution:
        if self.stop.is_set():
            raise StoppedError
        # A write that is sent again could race the first, which may still be running.
        repeatable = not statement.startswith(("MERGE", "DELETE"))
        done = self.executor.sql(
            replace(self.request, statement=statement, parameters=parameters, repeatable=repeatable)
        )
        remedy = "The schema must exist, and the table must be new or one that `sync` made."
        return require_success(done, f"write to {self.shown}", remedy)
