"""The eval files that people keep for other tools."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from skill_evals.suites.formats.base import Item, Reader, entries
from skill_evals.suites.trigger_case import Mention, TriggerCase


def _about_owner(item: Item, prompt: str, should_trigger: bool) -> TriggerCase:
    top = item.document.data
    hint = (top.get("skill_name") or "") if isinstance(top, dict) else ""
    owner = (Mention(hint, item.document.span(("skill_name",)), is_owner=True),)
    if should_trigger:
        return item.case(prompt, trigger=owner)
    return item.case(prompt, avoid=owner, type="negative")


def _from_trigger_set(item: Item) -> TriggerCase:
    return _about_owner(item, item.data["query"], item.data["should_trigger"])


def _from_trigger_evals(item: Item) -> TriggerCase:
    trigger = item.data["trigger"]
    return _about_owner(item, trigger["input"], trigger["should_trigger"])


def _from_evals(item: Item) -> TriggerCase:
    case = _about_owner(item, item.data["prompt"], item.data.get("should_trigger", True))
    return replace(case, expected_output=str(item.data.get("expected_output", "")))


def _from_routing_truth(item: Item) -> TriggerCase:
    skills = item.mentions("expectations", "expected_skills")
    kind = "implicit" if skills else "negative"
    return item.case(item.data["inputs"]["prompt"], trigger=skills, type=kind)


def _is_trigger_set(data: Any) -> bool:
    return any("query" in entry and "should_trigger" in entry for entry in entries(data, None))


def _is_trigger_evals(data: Any) -> bool:
    return any(isinstance(entry.get("trigger"), dict) for entry in entries(data, "evals"))


def _is_evals(data: Any) -> bool:
    return any("prompt" in entry for entry in entries(data, "evals"))


def _is_routing_truth(data: Any) -> bool:
    expectations = (entry.get("expectations") for entry in entries(data, "test_cases"))
    return any(isinstance(e, dict) and "expected_skills" in e for e in expectations)


EVALS = Reader("evals", '{"evals": [...]}', ("evals",), _is_evals, _from_evals)
# Three formats share the name evals.json, so content decides, in this order.
BORROWED = (
    Reader("trigger-set", '[{"query": ...}]', (), _is_trigger_set, _from_trigger_set),
    Reader("trigger-evals", '{"evals": [...]}', ("evals",), _is_trigger_evals, _from_trigger_evals),
    EVALS,
    Reader(
        "routing-truth",
        "test_cases: [...]",
        ("test_cases",),
        _is_routing_truth,
        _from_routing_truth,
    ),
)
