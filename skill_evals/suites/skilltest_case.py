"""A case in skilltest's form, from a file or from the SDK, as a case for an agent."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from skill_evals.documents.schema import Violation, violations, without_nulls
from skill_evals.suites.agent_case import AgentCase, Persona
from skill_evals.suites.case_format import CaseContext, Entry, ParsedCase
from skill_evals.suites.checks import Called, Check, Comparator, Criterion, Scale
from skill_evals.suites.inputs import read_inputs
from skill_evals.suites.mocks import Mock, conditions, mock_violations, pattern_faults, read_mock
from skill_evals.suites.own_checks import flow_checks, flow_faults, output_checks, output_faults
from skill_evals.util.paths import display
from skill_evals.util.text import code, suggest

_COMPARATORS: Mapping[str, Comparator] = {">=": "gte", ">": "gt", "<=": "lte", "<": "lt"}


def read_skilltest_case(entry: Entry, context: CaseContext) -> ParsedCase:
    """The case of a file, or its problems."""
    data = without_nulls(entry.data)
    folder, file_name = os.path.split(entry.file.path)
    if found := faults(data, folder, context):
        return None, sorted(map(entry.problem, found), key=lambda problem: problem.at)
    name = data.get("name") or os.path.splitext(file_name)[0]
    return agent_case(data, name, folder, entry.file.path, entry.file.span().line), []


def _skill_folder(data: Mapping[str, Any], start: str) -> str:
    """Where `skill` leads from the folder `start`."""
    path = os.path.abspath(os.path.join(start, data["skill"].replace("\\", "/")))
    return os.path.dirname(path) if os.path.isfile(path) else path


def faults(data: Any, start: str, context: CaseContext) -> list[Violation]:
    """All that is wrong with a case, from a file or from code."""
    if found := list(violations(data, "skilltest-case")):
        return found
    found += mock_violations(data.get("mocks", ()))
    skill = _skill_folder(data, start)
    if not os.path.isfile(os.path.join(skill, "SKILL.md")):
        message = f"is {code(data['skill'])}, where there is no SKILL.md"
        fix = f"Give the skill's folder, from {code(display(os.path.abspath(start)), 999)}."
        found.append(Violation(("skill",), message, fix))
    mocks = [*context.shared_mocks, *mock_names(data)]
    for position, entry in enumerate(data["evals"]):
        path = ("evals", position)
        if entry["type"] == "flow":
            found += flow_faults(entry, path)
        elif entry["type"] == "output":
            found += output_faults(entry, path, skill, start)
        elif entry["type"] == "numeric":
            found += _scale_faults(entry, path)
        elif entry["type"] != "boolean":
            found += called_faults(entry, path, mocks)
        if not found and not _checks(entry, skill, start):
            found.append(Violation(path, "checks nothing", "Fill it in, or remove it."))
    return found + read_inputs(data.get("files", ()), skill, start, context.reserved)[1]


def called_faults(
    entry: Mapping[str, Any], path: tuple[str, int], mocks: Sequence[str]
) -> Iterator[Violation]:
    """What the schema cannot see in a `called` or `not_called`. It may name these `mocks`."""
    if entry["mock"] not in mocks:
        fix = suggest(entry["mock"], mocks, "Give one of `mocks` that `name`.")
        yield Violation((*path, "mock"), f"is {code(entry['mock'])}, which names no mock", fix)
    yield from pattern_faults(entry.get("where"), (*path, "where"))


def _scale_faults(entry: Mapping[str, Any], path: tuple[str, int]) -> Iterator[Violation]:
    if not entry["min"] < entry["max"]:
        yield Violation((*path, "max"), "is not above `min`", "Give the scale a range.")
    elif not entry["min"] <= entry["threshold"] <= entry["max"]:
        yield Violation((*path, "threshold"), "is off the scale", "Keep it from `min` to `max`.")


def agent_case(data: Mapping[str, Any], name: str, start: str, path: str, line: int) -> AgentCase:
    """A case that has no faults. Its `skill` is a path from the folder `start`."""
    skill = _skill_folder(data, start)
    return AgentCase(
        id=name,
        prompt=data["input"],
        checks=tuple(check for entry in data["evals"] for check in _checks(entry, skill, start)),
        format="skilltest",
        path=path,
        line=line,
        tags=tuple(data.get("tags", ())),
        invoked=True,
        files=read_inputs(data.get("files", ()), skill, start, reserved=())[0],
        user=read_user(data),
        mocks=read_mocks(data),
        spy=data.get("spy", False),
        is_verbatim=True,
        skill_folder=skill,
    )


def read_user(data: Mapping[str, Any]) -> Persona | None:
    """A case's simulated user."""
    user = data.get("user")
    return Persona(user["persona"], user.get("done_when"), user.get("max_turns")) if user else None


def read_mocks(data: Mapping[str, Any]) -> tuple[Mock, ...]:
    """A case's mocks."""
    return tuple(read_mock(mock, at) for at, mock in enumerate(data.get("mocks", ())))


def mock_names(data: Mapping[str, Any]) -> list[str]:
    """What checks can call a case's mocks."""
    return [mock.name for mock in read_mocks(data)]


def called_check(entry: Mapping[str, Any]) -> Called:
    """A `called` or `not_called` that has no faults."""
    kind = entry["type"]
    label = entry.get("name") or f"{kind}: {entry['mock']}"
    where = conditions(entry.get("where"))
    return Called(entry["mock"], entry.get("times"), kind == "not_called", where, label)


def _checks(entry: Mapping[str, Any], skill: str, start: str) -> list[Check]:
    kind = entry["type"]
    name = entry.get("name")
    if kind == "flow":
        return list(flow_checks(entry))
    if kind == "output":
        return list(output_checks(entry, skill, start))
    if kind == "boolean":
        return [Criterion(entry["criterion"], entry.get("expected", True), name=name)]
    if kind == "numeric":
        written = entry.get("comparator", "gte")  # a sign or its name
        comparator = _COMPARATORS.get(written, written)
        scale = Scale(entry["min"], entry["max"], entry["threshold"], comparator)
        return [Criterion(entry["criterion"], scale=scale, name=name)]
    return [called_check(entry)]
