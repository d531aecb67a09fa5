"""An entry of `evals.json` as a case for an agent. The offline checks read only its prompt."""

import os
from collections.abc import Iterator
from typing import Any

from skill_evals.documents.schema import Violation, violations
from skill_evals.suites.agent_case import SKILL_TYPES, InputFile
from skill_evals.suites.case_format import CaseContext, Entry, ParsedCase
from skill_evals.suites.checks import AnswerFormat, Check, Contains, Criterion, ToolFlow
from skill_evals.suites.inputs import InputError, named_fixtures, read_input
from skill_evals.util.text import code, nearest

_PROSE = ("expectations", "assertions")
_KNOWN_KEYS = (*_PROSE, "anti_behaviors", "expected_behavior", "should_trigger", "flow", "output")
_TEXT_KEYS = ("text", "description", "assertion", "criterion", "check", "name")
_LITERAL = {"contains": True, "not_contains": False, "not-contains": False}


def read_eval_case(entry: Entry, context: CaseContext, tests_choice: bool = False) -> ParsedCase:
    """The case, or its problems. It `tests_choice` anyway if it says so, or checks nothing else."""
    case = context.trigger_case
    assert case is not None
    data = {key: value for key, value in entry.data.items() if value is not None}
    faults = list(violations(data, "eval-case")) or list(_faults(data))
    files = [] if faults else _inputs(entry, case.prompt, context, faults)
    problems = [entry.problem(fault) for fault in faults]
    kind = entry.top.get("skill_type")
    if kind not in (None, *SKILL_TYPES):
        fix = "Use `task`, `discipline` or `orchestrator`."
        problems.append(entry.file.problem(("skill_type",), f"is {code(str(kind))}", fix))
    if problems:
        return None, problems
    checks = list(_checks(data))
    if not checks and case.expected_output.strip() and "should_trigger" not in data:
        checks = [Criterion(case.expected_output.strip())]
    tests_choice = tests_choice or not checks or "should_trigger" in data
    return entry.agent_case(
        data.get("id", entry.number),
        case.prompt,
        [*(context.loads if tests_choice else ()), *dict.fromkeys(checks)],
        name=data.get("name", ""),
        tags=tuple(data.get("tags", ())),
        invoked=not tests_choice,
        files=tuple(files),
        purpose=str(data.get("expected_output", "")),
        run_baseline=data.get("run_baseline", False),
        declared_type=kind,
    ), []


def _faults(data: dict[str, Any]) -> Iterator[Violation]:
    """The slips that would drop a check in silence."""
    for key in data.keys() - set(_KNOWN_KEYS):
        if (meant := nearest(key, _KNOWN_KEYS, cutoff=0.88)) and meant not in data:
            yield Violation((key,), "is not read", f"Did you mean `{meant}`?")
    for key in _PROSE:
        for position, entry in enumerate(data.get(key, ())):
            if _assertion(entry) is None:
                yield Violation((key, position), "has no `text`", "Make it a sentence.")


def _inputs(
    entry: Entry, prompt: str, context: CaseContext, faults: list[Violation]
) -> list[InputFile]:
    files: dict[str, InputFile] = {}
    skill = context.skill_folder
    for position, item in enumerate(entry.data.get("files") or named_fixtures(prompt, skill)):
        try:
            found = read_input(item, skill, os.path.dirname(entry.file.path), context.reserved)
        except InputError as error:
            faults.append(Violation(("files", position), error.message, error.remedy))
        else:
            files |= {file.path: file for file in found}
    return list(files.values())


def _checks(data: dict[str, Any]) -> Iterator[Check]:
    flow = data.get("flow", {})
    if flow.get("expected_tools"):
        yield ToolFlow(tuple(flow["expected_tools"]), flow.get("expected_sequence", False))
    output = data.get("output", {})
    yield from (Contains(text) for text in output.get("contains", ()))
    yield from (Contains(text, expected=False) for text in output.get("not_contains", ()))
    if "format" in output:
        yield AnswerFormat(output["format"])
    yield from filter(None, (_assertion(entry) for key in _PROSE for entry in data.get(key, ())))
    if data.get("expected_behavior", "").strip():
        yield Criterion(data["expected_behavior"].strip())
    for text in data.get("anti_behaviors", ()):
        yield Criterion(f"The agent does this: {text}", expected=False, name=f"Avoids: {text}")


def _assertion(entry: str | dict[str, Any]) -> Check | None:
    if isinstance(entry, str):
        return Criterion(entry.strip())
    value = entry.get("value")
    if str(entry.get("type")) in _LITERAL and isinstance(value, str) and value:
        return Contains(value, _LITERAL[entry["type"]])
    texts = (entry.get(key) for key in _TEXT_KEYS)
    return next((Criterion(t.strip()) for t in texts if isinstance(t, str) and t.strip()), None)
