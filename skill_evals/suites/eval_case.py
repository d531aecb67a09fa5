"""An entry of `evals.json` as a case for an agent. The offline checks read only its prompt."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from skill_evals.documents.schema import Violation, violations, without_nulls
from skill_evals.suites.agent_case import SKILL_TYPES, Unhonoured
from skill_evals.suites.case_format import CaseContext, Entry, ParsedCase
from skill_evals.suites.checks import Check, Contains, Criterion
from skill_evals.suites.inputs import named_fixtures, read_inputs
from skill_evals.suites.mocks import mock_violations
from skill_evals.suites.own_checks import flow_checks, flow_faults, output_checks, output_faults
from skill_evals.suites.skilltest_case import (
    called_check,
    called_faults,
    mock_names,
    read_mocks,
    read_user,
)
from skill_evals.util.text import code, nearest

_PROSE = ("expectations", "assertions")
_KNOWN_KEYS = (*_PROSE, "anti_behaviors", "expected_behavior", "should_trigger", "flow", "output")
_OWN_TYPES = {"mocks": list, "user": dict}  # other tools have these keys in other forms
_HOMES = dict.fromkeys(("forbidden_tools", "max_calls"), "flow")
_HOMES |= dict.fromkeys(("matches", "not_matches"), "output")
_TEXT_KEYS = ("text", "description", "assertion", "criterion", "check", "name")
_LITERAL = {"contains": True, "not_contains": False, "not-contains": False}


def read_eval_case(entry: Entry, context: CaseContext, tests_choice: bool = False) -> ParsedCase:
    """The case, or its problems. It `tests_choice` anyway if it says so, or checks nothing else."""
    case = context.trigger_case
    assert case is not None
    data = {key: value for key, value in entry.data.items() if value is not None}
    unhonoured = tuple(_unhonoured(data, entry.top))
    for key, own_type in _OWN_TYPES.items():
        if isinstance(value := data.pop(key, None), own_type):
            data[key] = without_nulls(value)
    skill = context.skill_folder
    beside = os.path.dirname(entry.file.path)
    faults = list(violations(data, "eval-case")) or list(_faults(data, context, beside))
    if not faults:
        named = data.get("files") or named_fixtures(case.prompt, skill)
        files, faults = read_inputs(named, skill, beside, context.reserved)
    problems = [entry.problem(fault) for fault in faults]
    kind = entry.top.get("skill_type")
    if kind not in (None, *SKILL_TYPES):
        fix = "Use `task`, `discipline` or `orchestrator`."
        problems.append(entry.file.problem(("skill_type",), f"is {code(str(kind))}", fix))
    if problems:
        return None, problems
    checks = list(_checks(data, skill, beside))
    if not checks and case.expected_output.strip() and "should_trigger" not in data:
        checks = [Criterion(case.expected_output.strip())]
    tests_choice = tests_choice or not checks or "should_trigger" in data
    return entry.agent_case(
        data.get("id", entry.number),
        case.prompt,
        [
            *(context.loads if tests_choice else ()),
            *(c for at, c in enumerate(checks) if c not in checks[:at]),
        ],
        name=data.get("name", ""),
        tags=tuple(data.get("tags", ())),
        invoked=not tests_choice,
        files=files,
        purpose=str(data.get("expected_output", "")),
        run_baseline=data.get("run_baseline", False),
        declared_type=kind,
        user=read_user(data),
        mocks=read_mocks(data),
        unhonoured=unhonoured,
    ), []


def _unhonoured(data: dict[str, Any], top: Mapping[str, Any]) -> Iterator[Unhonoured]:
    """What is meant to shape the run or its verdict, and stands where it would do nothing."""
    for key, own_type in _OWN_TYPES.items():
        if top.get(key):
            yield Unhonoured(f"the file's `{key}`", "it is read only in a case")
        if data.get(key) and not isinstance(data[key], own_type):
            yield Unhonoured(
                f"`{key}`", f"it is not {'a list' if own_type is list else 'an object'}"
            )
    for key, home in _HOMES.items():
        if data.get(key) not in (None, []):
            yield Unhonoured(f"`{key}`", f"it is read only under `{home}`")


def _faults(data: dict[str, Any], context: CaseContext, beside: str) -> Iterator[Violation]:
    """The slips that would drop a check in silence."""
    for key in data.keys() - set(_KNOWN_KEYS):
        if (meant := nearest(key, _KNOWN_KEYS, cutoff=0.88)) and meant not in data:
            yield Violation((key,), "is not read", f"Did you mean `{meant}`?")
    if "mock" in data and "mocks" not in data:
        yield Violation(("mock",), "is not read", "Did you mean `mocks`?")
    yield from flow_faults(data.get("flow", {}), ("flow",))
    yield from output_faults(data.get("output", {}), ("output",), context.skill_folder, beside)
    yield from mock_violations(data.get("mocks", ()))
    mocks = [*context.shared_mocks, *mock_names(data)]
    for key in _PROSE:
        for position, entry in enumerate(data.get(key, ())):
            if _is_about_a_mock(entry):
                yield from called_faults(entry, (key, position), mocks)
            elif _assertion(entry) is None:
                yield Violation((key, position), "has no `text`", "Make it a sentence.")


def _is_about_a_mock(entry: str | dict[str, Any]) -> bool:
    return (
        isinstance(entry, dict)
        and "mock" in entry
        and entry.get("type") in ("called", "not_called")
    )


def _checks(data: dict[str, Any], skill: str, beside: str) -> Iterator[Check]:
    yield from flow_checks(data.get("flow", {}))
    yield from output_checks(data.get("output", {}), skill, beside)
    yield from filter(None, (_assertion(entry) for key in _PROSE for entry in data.get(key, ())))
    if data.get("expected_behavior", "").strip():
        yield Criterion(data["expected_behavior"].strip())
    for text in data.get("anti_behaviors", ()):
        yield Criterion(f"The agent does this: {text}", expected=False, name=f"Avoids: {text}")


def _assertion(entry: str | dict[str, Any]) -> Check | None:
    if isinstance(entry, str):
        return Criterion(entry.strip())
    if _is_about_a_mock(entry):
        return called_check(entry)
    value = entry.get("value")
    if str(entry.get("type")) in _LITERAL and isinstance(value, str) and value:
        return Contains(value, _LITERAL[entry["type"]])
    texts = (entry.get(key) for key in _TEXT_KEYS)
    return next((Criterion(t.strip()) for t in texts if isinstance(t, str) and t.strip()), None)
