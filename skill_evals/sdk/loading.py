"""From a TestCase, a file or a folder to the cases that the engine runs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass, replace
from typing import Any, NamedTuple

from skill_evals.documents.json_reader import json_path
from skill_evals.documents.schema import without_nulls
from skill_evals.documents.source import DocumentError, usage_error
from skill_evals.harness.bundle import Bundle, find_bundle
from skill_evals.model.findings import Span
from skill_evals.sdk.case import MockRefEval, TestCase
from skill_evals.sdk.matchers import predicates
from skill_evals.sdk.mocks import ToolSpy, declared
from skill_evals.suites import skilltest_case
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.case_format import CaseContext
from skill_evals.suites.checks import Called
from skill_evals.suites.loading import read_single_case, single_case_files
from skill_evals.suites.mocks import Mock
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.text import code, shorten


class LoadedCase(NamedTuple):
    """A case with its skill. `spies` has the case's own mock objects."""

    case: AgentCase
    skill: Bundle
    spies: Mapping[ToolSpy, Mock]


def load_cases(
    case: object, cwd: str, shared: Sequence[Mock], given: Mapping[ToolSpy, Mock]
) -> list[LoadedCase]:
    """The cases. `shared` are the settings' and the call's mocks, and `given` the call's own."""
    names = [mock.name for mock in shared]
    if isinstance(case, TestCase):
        return [_from_code(case, cwd, names, given)]
    if not isinstance(case, (str, os.PathLike)):
        remedy = "Give a TestCase, or the path of a file or folder."
        raise UsageError(f"the case is {code(repr(case))}", remedy)
    path = os.path.abspath(os.path.join(cwd, case))
    paths = single_case_files(path) if os.path.isdir(path) else [path]
    if not paths:
        raise UsageError(f"{display(path)} holds no case file", "Add a `*.skilltest.yaml`.")
    read = {file: read_single_case(file, CaseContext(shared_mocks=names)) for file in paths}
    if problems := [(file, problem) for file, (_, found) in read.items() for problem in found]:
        raise usage_error(problems)
    cases = [found for found, _ in read.values() if found]
    skills = {folder: _skill(folder) for folder in {case.skill_folder for case in cases}}
    return [LoadedCase(case, skills[case.skill_folder], {}) for case in cases]


def _skill(folder: str) -> Bundle:
    return find_bundle(os.path.join(folder, "SKILL.md"))


def _from_code(
    case: TestCase, cwd: str, shared: Sequence[str], given: Mapping[ToolSpy, Mock]
) -> LoadedCase:
    file, line = case._origin
    own = {spy: declared(spy, at) for at, spy in enumerate(case.mocks) if spy not in given}
    names = [*shared, *(mock.name for mock in own.values())]

    def fail(message: str, fix: str) -> UsageError:
        return DocumentError("syntax", message, fix, Span(0, 0, line, 1)).fatal(file)

    def plain(entry: Any) -> Any:
        if not isinstance(entry, MockRefEval):
            return vars(entry) if is_dataclass(entry) else entry
        mock = entry.mock
        if isinstance(mock, ToolSpy):
            if mock not in own and mock not in given:
                message = f"`{entry.type}` is given a mock that is not in `mocks`"
                raise fail(message, "Add it there.")
            mock = {**given, **own}[mock].name
        return vars(entry) | {"mock": mock, "where": None}

    if repeated := [name for name in names if names.count(name) > 1]:
        raise fail(f"two mocks are called {code(repeated[0])}", "Rename one.")
    skill = os.fspath(case.skill) if isinstance(case.skill, os.PathLike) else case.skill
    evals = list(map(plain, case.evals)) if isinstance(case.evals, (list, tuple)) else case.evals
    fields = {"skill": skill, "input": case.input, "name": case.name, "spy": case.spy}
    data = without_nulls({**fields, "user": plain(case.user), "evals": evals})
    if faults := skilltest_case.faults(data, cwd, names):
        raise fail(f"{json_path(faults[0].path)} {faults[0].message}", faults[0].fix)
    built = skilltest_case.agent_case(data, case.name or shorten(case.input, 40), cwd, file, line)
    checks = [
        replace(check, where=predicates(entry.where))
        if isinstance(check, Called) and isinstance(entry, MockRefEval)
        else check
        for check, entry in zip(built.checks, case.evals, strict=True)
    ]
    built = replace(built, checks=tuple(checks), mocks=tuple(own.values()))
    return LoadedCase(built, _skill(built.skill_folder), own)
