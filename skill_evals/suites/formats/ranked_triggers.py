"""The cases of addyosmani/agent-skills: `{"trigger": {"positive", "negative"}, "evals"}`."""

from collections.abc import Iterator
from typing import Any

from skill_evals.documents.schema import Violation
from skill_evals.documents.unread_keys import KeyCheck
from skill_evals.suites.case_format import (
    CaseContext,
    CaseFormat,
    Entry,
    ParsedCase,
    Path,
    objects_in,
    places_in,
    value_like,
)
from skill_evals.suites.formats import evals
from skill_evals.suites.trigger_case import Mention, TriggerCase

_SIDES = ("positive", "negative")
_DEFAULT_TOP_K = 3
_KEYS = KeyCheck("ranked-triggers", with_misplaced=False, closed=["trigger"])


def _recognises(data: Any) -> bool:
    trigger = value_like(data, "trigger")
    return any("prompt" in case for side in _SIDES for case in objects_in(trigger, side))


def _places(data: Any) -> list[Path]:
    prompts = [keys for side in _SIDES for keys in places_in(data, "trigger", side)]
    return prompts + places_in(data, "evals")


def _unread(data: Any) -> Iterator[Violation]:
    yield from dict.fromkeys((*_KEYS.unread(data), *evals.unread_keys(data)))


def _read_trigger(entry: Entry) -> TriggerCase:
    data = entry.data
    if entry.keys[0] == "evals":  # a task, which its runner does not hold to the description
        outcome = str(data.get("expected_output", ""))
        return entry.owner_case(data["prompt"], data.get("should_trigger"), expected_output=outcome)
    name = f"{entry.keys[1]}-{entry.number}"
    if entry.keys[1] == "positive":
        top_k = int(data.get("top_k") or _DEFAULT_TOP_K)
        return entry.owner_case(data["prompt"], True, name=name, top_k=top_k)
    case = entry.owner_case(data["prompt"], False, name=name)
    if not data.get("owner"):
        return case
    rival = Mention(data["owner"], entry.file.span((*entry.keys, "owner")))
    return case._replace(trigger=(rival,), outranks=True)


def _read_for_agent(entry: Entry, context: CaseContext) -> ParsedCase:
    from skill_evals.suites.graders.ranked_triggers import read_case

    return read_case(entry, context)


FORMAT = CaseFormat(
    name="ranked-triggers",
    file_pattern=r"evals/cases/[^/]+\.json",
    recognises=_recognises,
    claims=lambda file: bool(file.error) and '"positive"' in file.text and '"prompt"' in file.text,
    read_trigger=_read_trigger,
    read_for_agent=_read_for_agent,
    shape='{"trigger": {"positive": [...]}}',
    unread=_unread,
    alike=lambda case: "skill_name" in case and value_like(case, "trigger") is not None,
    places=_places,
    shares_names=True,
)
