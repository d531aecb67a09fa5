"""skill-creator's `evals.json`, and its many variants: `{"evals": [{"prompt", ...}]}`."""

from collections.abc import Iterator
from typing import Any

from skill_evals.documents.schema import Violation
from skill_evals.documents.unread_keys import KeyCheck
from skill_evals.suites.case_format import (
    CaseContext,
    CaseFormat,
    Entry,
    ParsedCase,
    is_unreadable,
    objects_in,
    value_like,
)
from skill_evals.suites.formats.negatives import may_be_negative
from skill_evals.suites.trigger_case import TriggerCase

# Other tools have keys of their own in these files, so only a misspelling is reported.
_KEYS = KeyCheck("evals", with_misplaced=False)
_KEYS_FOR_AGENT = KeyCheck("eval-case", with_misplaced=False)


def unread_keys(data: Any) -> Iterator[Violation]:
    """The misspelt keys of a file with `evals`."""
    found = list(_KEYS.unread(data))
    cases = data.get("evals") if isinstance(data, dict) else None
    for index, case in enumerate(cases if isinstance(cases, list) else ()):
        found += _KEYS_FOR_AGENT.unread(case, ("evals", index))
    yield from dict.fromkeys(found)


def _is_alike(case: dict[str, Any]) -> bool:
    has_input = value_like(value_like(case, "trigger"), "input") is not None
    return has_input or "trigger" in case or value_like(case, "prompt") is not None


def read_trigger(entry: Entry) -> TriggerCase:
    """An eval as a prompt for its skill, unless it shows signs of being a negative."""
    data = entry.data
    expected = str(data.get("expected_output", ""))
    should_trigger = data.get("should_trigger", None if may_be_negative(entry) else True)
    return entry.owner_case(data["prompt"], should_trigger, expected_output=expected)


def _read_for_agent(entry: Entry, context: CaseContext) -> ParsedCase:
    from skill_evals.suites.eval_case import read_eval_case

    assert context.trigger_case is not None
    case, problems = read_eval_case(entry, context, not context.trigger_case.is_labelled)
    if case and not case.checks:
        fault = "has no check, and may be a negative"
        return None, [entry.problem(Violation((), fault, "Give it `should_trigger`."))]
    return case, problems


FORMAT = CaseFormat(
    name="evals",
    file_pattern=r"evals\.json",
    recognises=lambda data: any("prompt" in item for item in objects_in(data, "evals")),
    claims=lambda file: is_unreadable(file, "evals.json"),
    read_trigger=read_trigger,
    read_for_agent=_read_for_agent,
    cases_at=("evals",),
    shape='{"evals": [...]}',
    unread=unread_keys,
    own_names=r"evals\.json",
    alike=_is_alike,
)
