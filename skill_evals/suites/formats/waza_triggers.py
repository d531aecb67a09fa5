"""waza's `trigger_tests.yaml`: `should_trigger_prompts` and `should_not_trigger_prompts`."""

from typing import Any

from skill_evals.documents.unread_keys import KeyCheck
from skill_evals.suites.case_format import (
    CaseContext,
    CaseFormat,
    Entry,
    ParsedCase,
    is_unreadable,
    places_in,
)
from skill_evals.suites.trigger_case import TriggerCase

_SIDES = {"should_trigger_prompts": "positive", "should_not_trigger_prompts": "negative"}


def _has_a_side(data: Any) -> bool:
    return isinstance(data, dict) and not _SIDES.keys().isdisjoint(data)


def _read_trigger(entry: Entry) -> TriggerCase:
    side = _SIDES[str(entry.keys[0])]
    name = f"{side}-{entry.number}"
    return entry.owner_case(
        entry.data["prompt"], side == "positive", entry.owner("skill"), name=name
    )


def _read_for_agent(entry: Entry, context: CaseContext) -> ParsedCase:
    case = context.trigger_case
    assert case is not None
    return entry.agent_case(case.id, case.prompt, context.loads), []


FORMAT = CaseFormat(
    name="waza-triggers",
    file_pattern=r"trigger[_-]tests\.ya?ml",
    recognises=_has_a_side,
    claims=lambda file: is_unreadable(file, "trigger_tests.yaml"),
    read_trigger=_read_trigger,
    read_for_agent=_read_for_agent,
    shape="should_trigger_prompts: [...]",
    unread=KeyCheck("waza-triggers", with_misplaced=False).unread,
    alike=_has_a_side,
    places=lambda data: [keys for side in _SIDES for keys in places_in(data, side)],
    shares_names=True,
)
