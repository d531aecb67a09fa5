"""skill-creator's trigger sets: `[{"query", "should_trigger"}]`."""

from typing import Any

from skill_evals.documents.data_file import DataFile
from skill_evals.suites.case_format import CaseFormat, is_unreadable, objects_in, value_like


def _recognises(data: Any) -> bool:
    return any("query" in item and "should_trigger" in item for item in objects_in(data, None))


def _claims(file: DataFile) -> bool:
    return is_unreadable(file, "_queries.json") or bool(
        file.error and '"should_trigger"' in file.text
    )


def _is_alike(case: dict[str, Any]) -> bool:
    verdict = value_like(case, "should_trigger")
    return isinstance(verdict, bool) or (isinstance(verdict, str) and "query" in case)


FORMAT = CaseFormat(
    name="trigger-set",
    file_pattern=r"(?:[^/]*trigger[^/]*|(?:eval|train|validation)_queries)\.json",
    recognises=_recognises,
    claims=_claims,
    read_trigger=lambda entry: entry.owner_case(entry.data["query"], entry.data["should_trigger"]),
    own_names=r"(?:(?:eval|train|validation)_queries|trigger[-_]evals?)\.json",
    alike=_is_alike,
    shape='[{"query": ...}]',
)
