"""skill-creator's `evals.json`, and its many variants: `{"evals": [{"prompt", ...}]}`."""

from skill_evals.suites.case_format import (
    CaseContext,
    CaseFormat,
    Entry,
    ParsedCase,
    is_unreadable,
    objects_in,
)
from skill_evals.suites.trigger_case import TriggerCase


def _read_trigger(entry: Entry) -> TriggerCase:
    data = entry.data
    expected = str(data.get("expected_output", ""))
    should_trigger = data.get("should_trigger", True)
    return entry.owner_case(data["prompt"], should_trigger, expected_output=expected)


def _read_for_agent(entry: Entry, context: CaseContext) -> ParsedCase:
    from skill_evals.suites.eval_case import read_eval_case

    return read_eval_case(entry, context)


FORMAT = CaseFormat(
    name="evals",
    file_pattern=r"evals\.json",
    recognises=lambda data: any("prompt" in item for item in objects_in(data, "evals")),
    claims=lambda file: is_unreadable(file, "evals.json"),
    read_trigger=_read_trigger,
    read_for_agent=_read_for_agent,
    cases_at=("evals",),
    shape='{"evals": [...]}',
)
