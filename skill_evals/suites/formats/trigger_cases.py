"""Our own fixture format: `{"cases": [{"id", "prompt", "expected": {"trigger", "avoid"}}]}`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from skill_evals.documents.schema import Violation
from skill_evals.suites.formats.base import Item, Reader, entries
from skill_evals.suites.trigger_case import TriggerCase
from skill_evals.util.text import code, nearest

_LISTS = ("trigger", "avoid")


def _list_meant(key: str) -> str | None:
    return key if key in _LISTS else nearest(key, _LISTS, cutoff=0.8)


def _recognises(data: Any) -> bool:
    # Other tools keep their own shapes under `cases`, and their files are not faults.
    expectations = (case.get("expected") for case in entries(data, "cases"))
    return any(isinstance(e, dict) and any(map(_list_meant, e)) for e in expectations)


def _faults(item: Item) -> Iterator[Violation]:
    """Each of these would drop an assertion, or make one impossible."""
    path, expected = (*item.path, "expected"), item.data["expected"]
    misspelt = {key: meant for key in expected if (meant := _list_meant(key)) not in (None, key)}
    for key, meant in misspelt.items():
        yield Violation((*path, key), "is not read", f"Did you mean `{meant}`?")
    trigger, avoid = (expected.get(key, []) for key in _LISTS)
    if not trigger and not avoid and not misspelt:
        fix = "Name a skill under `trigger` or `avoid`."
        yield Violation(path, "names no skill, so the case cannot fail", fix)
    for name in sorted(set(trigger) & set(avoid)):
        message = f"has {code(name)} under both `trigger` and `avoid`"
        yield Violation(path, message, "Keep one of the two.")


def _to_case(item: Item) -> TriggerCase:
    return item.case(
        item.data["prompt"],
        trigger=item.mentions("expected", "trigger"),
        avoid=item.mentions("expected", "avoid"),
        type=item.data.get("type", "implicit"),
        known_hard=item.data.get("known_hard", False),
    )


TRIGGER_CASES = Reader(
    "trigger-cases", '{"cases": [...]}', ("cases",), _recognises, _to_case, _faults
)
