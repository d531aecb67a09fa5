"""A case in skilltest's form, from a file or from the SDK, as a case for an agent."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from skill_evals.documents.schema import Violation, violations, without_nulls
from skill_evals.suites.agent_case import AgentCase, Persona
from skill_evals.suites.case_format import CaseContext, Entry, ParsedCase
from skill_evals.suites.checks import Called, Check, Comparator, Criterion, Scale
from skill_evals.suites.mocks import conditions, mock_violations, pattern_faults, read_mock
from skill_evals.util.paths import display
from skill_evals.util.text import code, suggest

_COMPARATORS: Mapping[str, Comparator] = {">=": "gte", ">": "gt", "<=": "lte", "<": "lt"}


def read_skilltest_case(entry: Entry, context: CaseContext) -> ParsedCase:
    """The case of a file, or its problems."""
    data = without_nulls(entry.data)
    folder, file_name = os.path.split(entry.file.path)
    if found := faults(data, folder, context.shared_mocks):
        return None, sorted(map(entry.problem, found), key=lambda problem: problem.at)
    name = data.get("name") or os.path.splitext(file_name)[0]
    return agent_case(data, name, folder, entry.file.path, entry.file.span().line), []


def _skill_folder(data: Mapping[str, Any], start: str) -> str:
    """Where `skill` leads from the folder `start`."""
    path = os.path.abspath(os.path.join(start, data["skill"].replace("\\", "/")))
    return os.path.dirname(path) if os.path.isfile(path) else path


def faults(data: Any, start: str, shared_mocks: Sequence[str] = ()) -> list[Violation]:
    """All that is wrong with a case, from a file or from code."""
    if found := list(violations(data, "skilltest-case")):
        return found
    found += mock_violations(data.get("mocks", ()))
    if not os.path.isfile(os.path.join(_skill_folder(data, start), "SKILL.md")):
        message = f"is {code(data['skill'])}, where there is no SKILL.md"
        fix = f"Give the skill's folder, from {code(display(os.path.abspath(start)), 999)}."
        found.append(Violation(("skill",), message, fix))
    mocks = [read_mock(mock, at).name for at, mock in enumerate(data.get("mocks", ()))]
    for position, entry in enumerate(data["evals"]):
        found += _eval_faults(entry, ("evals", position), [*shared_mocks, *mocks])
    return found


def _eval_faults(
    entry: Mapping[str, Any], path: tuple[str, int], mocks: Sequence[str]
) -> Iterator[Violation]:
    if "mock" in entry and entry["mock"] not in mocks:
        fix = suggest(entry["mock"], mocks, "Give one of `mocks` that `name`.")
        yield Violation((*path, "mock"), f"is {code(entry['mock'])}, which names no mock", fix)
    yield from pattern_faults(entry.get("where"), (*path, "where"))
    if entry["type"] != "numeric":
        return
    if not entry["min"] < entry["max"]:
        yield Violation((*path, "max"), "is not above `min`", "Give the scale a range.")
    elif not entry["min"] <= entry["threshold"] <= entry["max"]:
        yield Violation((*path, "threshold"), "is off the scale", "Keep it from `min` to `max`.")


def agent_case(data: Mapping[str, Any], name: str, start: str, path: str, line: int) -> AgentCase:
    """A case that has no faults. Its `skill` is a path from the folder `start`."""
    user = data.get("user")
    return AgentCase(
        id=name,
        prompt=data["input"],
        checks=tuple(map(_check, data["evals"])),
        format="skilltest",
        path=path,
        line=line,
        tags=tuple(data.get("tags", ())),
        invoked=True,
        user=user and Persona(user["persona"], user.get("done_when"), user.get("max_turns")),
        mocks=tuple(read_mock(mock, at) for at, mock in enumerate(data.get("mocks", ()))),
        spy=data.get("spy", False),
        is_verbatim=True,
        skill_folder=_skill_folder(data, start),
    )


def _check(entry: Mapping[str, Any]) -> Check:
    kind = entry["type"]
    name = entry.get("name")
    if kind == "boolean":
        return Criterion(entry["criterion"], entry.get("expected", True), name=name)
    if kind == "numeric":
        written = entry.get("comparator", "gte")  # a sign or its name
        comparator = _COMPARATORS.get(written, written)
        scale = Scale(entry["min"], entry["max"], entry["threshold"], comparator)
        return Criterion(entry["criterion"], scale=scale, name=name)
    where = conditions(entry.get("where"))
    label = name or f"{kind}: {entry['mock']}"
    return Called(entry["mock"], entry.get("times"), kind == "not_called", where, label)
