"""Our own fixture format: `{"cases": [{"id", "prompt", "expected": {"trigger", "avoid"}}]}`."""

import os
from collections.abc import Iterator
from typing import Any

from skill_evals.documents.data_file import DataFile
from skill_evals.documents.schema import Violation
from skill_evals.documents.unread_keys import KeyCheck
from skill_evals.suites.case_format import CaseFormat, Entry, objects_in, value_like
from skill_evals.suites.trigger_case import TriggerCase
from skill_evals.util.text import code, nearest

_LISTS = ("trigger", "avoid")


def _list_meant(key: str) -> str | None:
    return key if key in _LISTS else nearest(key, _LISTS, cutoff=0.8)


def _recognises(data: Any) -> bool:
    # Other tools keep their own shapes under `cases`, and their files are not faults.
    expectations = (case.get("expected") for case in objects_in(data, "cases"))
    return any(isinstance(e, dict) and any(map(_list_meant, e)) for e in expectations)


def _faults(entry: Entry) -> Iterator[Violation]:
    """The slips that would drop an assertion, or make one impossible."""
    path = (*entry.keys, "expected")
    expected = entry.data["expected"]
    typos = {key: meant for key in expected if (meant := _list_meant(key)) not in (None, key)}
    for key, meant in typos.items():
        yield Violation((*path, key), "is not read", f"Did you mean `{meant}`?")
    trigger, avoid = (expected.get(key, []) for key in _LISTS)
    if not trigger and not avoid and not typos:
        fix = "Name a skill under `trigger` or `avoid`."
        yield Violation(path, "names no skill, so the case cannot fail", fix)
    for name in sorted(set(trigger) & set(avoid)):
        message = f"has {code(name)} under both `trigger` and `avoid`"
        yield Violation(path, message, "Keep one of the two.")


def _read_trigger(entry: Entry) -> TriggerCase:
    return entry.trigger_case(
        entry.data["prompt"],
        trigger=entry.mentions("expected", "trigger"),
        avoid=entry.mentions("expected", "avoid"),
        type=entry.data.get("type", "implicit"),
        known_hard=entry.data.get("known_hard", False),
    )


def _claims(file: DataFile) -> bool:
    is_named_so = "trigger-cases" in os.path.basename(file.path).lower().replace("_", "-")
    if file.error:
        return is_named_so or ('"cases"' in file.text and '"expected"' in file.text)
    return is_named_so and isinstance(file.data, dict) and "cases" in file.data


def _is_alike(case: dict[str, Any]) -> bool:
    """Whether some table of it, or the case itself, names skills to trigger or to avoid."""
    has_prompt = isinstance(value_like(case, "prompt"), str)
    tables = [case, *case.values()] if has_prompt else []
    is_listed = (isinstance(t, dict) and isinstance(t.get(k), list) for t in tables for k in _LISTS)
    expected = value_like(case, "expected")
    return any(is_listed) or any(isinstance(value_like(expected, k), (list, str)) for k in _LISTS)


FORMAT = CaseFormat(
    name="trigger-cases",
    file_pattern=r"[^/]*trigger[^/]*\.json",
    recognises=_recognises,
    claims=_claims,
    read_trigger=_read_trigger,
    cases_at=("cases",),
    shape='{"cases": [...]}',
    faults=_faults,
    unread=KeyCheck("trigger-cases", closed=["expected"]).unread,
    own_names=r"trigger[-_]cases\.json",
    alike=_is_alike,
    is_borrowed=False,
    needs_catalog=True,
)
