"""NVIDIA's SkillEvaluator: `evals.json` with `expected_skill`, or a bare list with `question`."""

from collections.abc import Iterator
from typing import Any

from skill_evals.documents.json_lines import JsonLines
from skill_evals.documents.schema import Violation
from skill_evals.documents.unread_keys import KeyCheck
from skill_evals.suites.case_format import (
    CaseContext,
    CaseFormat,
    Entry,
    ParsedCase,
    Path,
    is_unreadable,
    places_in,
    texts_at,
    value_at,
    value_like,
)
from skill_evals.suites.formats import evals
from skill_evals.suites.formats.negatives import may_be_negative
from skill_evals.suites.trigger_case import Mention, TriggerCase
from skill_evals.util.text import misspelt

_KEYS = KeyCheck("nvidia", with_misplaced=False)


def _places(data: Any) -> list[Path]:
    if isinstance(data, list):
        return places_in(data)
    return places_in(data, "evals") or places_in(data, "cases") or [()]


def _recognises(data: Any) -> bool:
    return data == [] or any(_is_case(value_at(data, keys)) for keys in _places(data))


def _is_case(case: Any) -> bool:
    if not isinstance(case, dict):
        return False
    is_older = "question" in case and not {"ground_truth", "expected_behavior"}.isdisjoint(case)
    return is_older or ("expected_skill" in case and not {"prompt", "question"}.isdisjoint(case))


def _faults(entry: Entry) -> Iterator[Violation]:
    if "prompt" not in entry.data and "question" not in entry.data:
        yield Violation(entry.keys, "has no `prompt` or `question`", "Add it.")
    # A null under a misspelt key is a negative that would be lost.
    for key in entry.data if "expected_skill" not in entry.data else ():
        if misspelt(key, ["expected_skill"]):
            yield Violation((*entry.keys, key), "is not read", "Did you mean `expected_skill`?")


def _unread(data: Any) -> Iterator[Violation]:
    found = list(evals.unread_keys(data))
    for keys in _places(data):
        in_list = _KEYS.unread([value_at(data, keys)])
        found += [key._replace(path=(*keys, *key.path[1:])) for key in in_list]
    yield from dict.fromkeys(found)


def _read_trigger(entry: Entry) -> TriggerCase:
    data = entry.data
    prompt = data.get("prompt", data.get("question"))
    owner = entry.owner("skill_name" if "skill_name" in entry.top else "skill")
    outcome = str(data.get("expected_output") or data.get("ground_truth") or "")
    if "expected_skill" in data:
        should_trigger = data.get("should_trigger", bool(data["expected_skill"]))
    else:
        should_trigger = data.get("should_trigger", None if may_be_negative(entry) else True)
    if not (should_trigger and data.get("expected_skill")):
        return entry.owner_case(prompt, should_trigger, owner, expected_output=outcome)
    keys = ("expected_skill", "acceptable_skills", "acceptable_alternates")
    names = dict.fromkeys(name for key in keys for name in texts_at(data, key))
    trigger = [Mention(name, entry.at, is_optional=True) for name in names]
    about = (owner, trigger[0])
    return entry.labelled_case(prompt, trigger, [owner], about=about, expected_output=outcome)


def _read_for_agent(entry: Entry, context: CaseContext) -> ParsedCase:
    from skill_evals.suites.graders.nvidia import read_case

    return read_case(entry, context)


FORMAT = CaseFormat(
    name="nvidia",
    file_pattern=r"evals\.(?:jsonl?|ya?ml)",
    recognises=_recognises,
    claims=lambda file: is_unreadable(file, "evals.jsonl"),
    read_trigger=_read_trigger,
    read_for_agent=_read_for_agent,
    faults=_faults,
    unread=_unread,
    alike=lambda case: "expected_skill" in case and value_like(case, "question") is not None,
    places=_places,
    has_case_schema=True,
    parsers={".jsonl": JsonLines},
    shares_names=True,
)
