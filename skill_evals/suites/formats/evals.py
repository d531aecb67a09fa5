"""From a case of an eval file to a Scenario. The offline checks read only its prompt."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import Any

from skill_evals.documents.schema import Violation, violations
from skill_evals.documents.source import DocumentError
from skill_evals.suites.agent_case import (
    SKILL_TYPES,
    AgentCase,
    AnswerFormat,
    Check,
    Contains,
    Criterion,
    InputFile,
    Loads,
    ToolFlow,
)
from skill_evals.suites.formats.base import Item, problem_at
from skill_evals.suites.inputs import InputError, named_fixtures, read_input
from skill_evals.suites.trigger_case import TriggerCase
from skill_evals.util.text import code, nearest

_PROSE = ("expectations", "assertions")
_READ = (*_PROSE, "anti_behaviors", "expected_behavior", "should_trigger", "flow", "output")
_WORDING = ("text", "description", "assertion", "criterion", "check", "name")
_LITERAL = {"contains": True, "not_contains": False, "not-contains": False}


def to_scenario(
    case: TriggerCase, skill: str, choice: Sequence[Loads]
) -> tuple[AgentCase | None, list[DocumentError]]:
    """`skill` is the folder that the case belongs to, and `choice` what it says of triggering."""
    item = case.item
    assert item is not None
    place: dict[str, Any] = {"format": case.format, "path": case.path, "line": case.at.line}
    number = int(item.path[-1]) + 1
    if case.format not in ("evals", "trigger-evals"):
        tags = item.data.get("tags")
        place["tags"] = tuple(map(str, tags)) if isinstance(tags, list) else ()
        name = case.id if "id" in item.data else f"trigger-{number}"
        return AgentCase(name, case.prompt, tuple(choice), **place), []
    data = {key: value for key, value in item.data.items() if value is not None}
    faults = list(violations(data, "eval-case")) or list(_faults(data))
    files = [] if faults else _inputs(item, case.prompt, skill, faults)
    problems = [item.problem(fault) for fault in faults]
    kind = item.document.data.get("skill_type")
    if kind not in (None, *SKILL_TYPES):
        fix = "Use `task`, `discipline` or `orchestrator`."
        violation = Violation(("skill_type",), f"is {code(str(kind))}", fix)
        problems.append(problem_at(item.document, violation))
    if problems:
        return None, problems
    checks = list(_checks(data))
    if not checks and case.expected_output.strip() and "should_trigger" not in data:
        checks = [Criterion(case.expected_output.strip())]
    chooses = not checks or "should_trigger" in data or case.format == "trigger-evals"
    return AgentCase(
        data.get("id", number),
        case.prompt,
        (*(choice if chooses else ()), *dict.fromkeys(checks)),
        name=data.get("name", ""),
        tags=tuple(data.get("tags", ())),
        invoked=not chooses,
        files=tuple(files),
        purpose=str(data.get("expected_output", "")),
        run_baseline=data.get("run_baseline", False),
        declared_type=kind,
        **place,
    ), []


def _faults(data: dict[str, Any]) -> Iterator[Violation]:
    """Each of these would drop a check in silence."""
    for key in data.keys() - set(_READ):
        if (meant := nearest(key, _READ, cutoff=0.88)) and meant not in data:
            yield Violation((key,), "is not read", f"Did you mean `{meant}`?")
    for key in _PROSE:
        for position, entry in enumerate(data.get(key, ())):
            if _prose(entry) is None:
                yield Violation((key, position), "has no `text`", "Make it a sentence.")


def _inputs(item: Item, prompt: str, skill: str, faults: list[Violation]) -> list[InputFile]:
    files: dict[str, InputFile] = {}
    entries = item.data.get("files") or named_fixtures(prompt, skill)
    for position, entry in enumerate(entries):
        try:
            found = read_input(entry, skill, os.path.dirname(item.file))
        except InputError as error:
            faults.append(Violation(("files", position), *error.args))
        else:
            files |= {file.path: file for file in found}
    return list(files.values())


def _checks(data: dict[str, Any]) -> Iterator[Check]:
    flow, output = data.get("flow", {}), data.get("output", {})
    if flow.get("expected_tools"):
        yield ToolFlow(tuple(flow["expected_tools"]), flow.get("expected_sequence", False))
    yield from (Contains(text) for text in output.get("contains", ()))
    yield from (Contains(text, False) for text in output.get("not_contains", ()))
    if "format" in output:
        yield AnswerFormat(output["format"])
    yield from filter(None, (_prose(entry) for key in _PROSE for entry in data.get(key, ())))
    if data.get("expected_behavior", "").strip():
        yield Criterion(data["expected_behavior"].strip())
    for text in data.get("anti_behaviors", ()):
        yield Criterion(f"The agent does this: {text}", False, name=f"Avoids: {text}")


def _prose(entry: str | dict[str, Any]) -> Check | None:
    if isinstance(entry, str):
        return Criterion(entry.strip())
    value = entry.get("value")
    if str(entry.get("type")) in _LITERAL and isinstance(value, str) and value:
        return Contains(value, _LITERAL[entry["type"]])
    texts = (entry.get(key) for key in _WORDING)
    return next((Criterion(t.strip()) for t in texts if isinstance(t, str) and t.strip()), None)
