"""From a TestCase, a file or a folder to the cases that the engine runs."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass, replace
from typing import Any, NamedTuple

from skill_evals.behavior.advice import unhonoured_lines
from skill_evals.behavior.plan import Planner, RunOptions
from skill_evals.behavior.targets import TargetLoader
from skill_evals.documents.json_reader import json_path
from skill_evals.documents.schema import without_nulls
from skill_evals.documents.source import DocumentError, usage_error
from skill_evals.harness.adapters import RESERVED_NAMES
from skill_evals.harness.bundle import Bundle, find_bundle
from skill_evals.harness.settings import RunSettings
from skill_evals.model.findings import Span
from skill_evals.sdk.case import MockRefEval, OutputEval, TestCase
from skill_evals.sdk.matchers import predicates
from skill_evals.sdk.mocks import ToolSpy, declared
from skill_evals.suites import skilltest_case
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.case_format import CaseContext
from skill_evals.suites.checks import Called
from skill_evals.suites.loading import is_single_case, read_single_case, single_case_files
from skill_evals.suites.mocks import Mock
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display, is_within
from skill_evals.util.text import code, shorten
from skill_evals.util.warnings import warn


class LoadedCase(NamedTuple):
    """A case with its skill, and the `others` beside it. `spies` has the case's own mock objects.

    A `baseline` is the case as it must fail without the skill. Unless it `expects_shell`, it has
    one only if the settings say so.
    """

    case: AgentCase
    skill: Bundle
    spies: Mapping[ToolSpy, Mock] = {}
    others: Sequence[Bundle] = ()
    baseline: AgentCase | None = None
    expects_shell: bool = True


def load_cases(
    case: object, cwd: str, settings: RunSettings, given: Mapping[ToolSpy, Mock]
) -> list[LoadedCase]:
    """The cases. They may name the settings' mocks, of which `given` are the call's own."""
    context = CaseContext(reserved=RESERVED_NAMES, shared_mocks=[m.name for m in settings.mocks])
    if isinstance(case, TestCase):
        return [_from_code(case, cwd, context, given)]
    if not isinstance(case, (str, os.PathLike)):
        remedy = "Give a TestCase, or the path of a file or folder."
        raise UsageError(f"the case is {code(repr(case))}", remedy)
    path = os.path.abspath(os.path.join(cwd, case))
    paths = single_case_files(path) if os.path.isdir(path) else [path]
    if not any(map(is_single_case, paths)):
        is_name = (
            isinstance(case, str) and re.fullmatch(r"[\w:-]+", case) and not os.path.exists(path)
        )
        return _from_suites(str(case) if is_name else path, settings)
    read = {file: read_single_case(file, context) for file in paths}
    if problems := [(file, problem) for file, (_, found) in read.items() for problem in found]:
        raise usage_error(problems)
    cases = [found for found, _ in read.values() if found]
    skills = {folder: _skill(folder) for folder in {case.skill_folder for case in cases}}
    return [LoadedCase(case, skills[case.skill_folder]) for case in cases]


def _from_suites(word: str, settings: RunSettings) -> list[LoadedCase]:
    """The cases that `skill-evals test WORD` runs, each with the skills that it would be given."""
    loader = TargetLoader(shared_mocks=[mock.name for mock in settings.mocks])
    loader.load([word])
    if loader.problems:
        raise usage_error(loader.problems)
    planner = Planner(replace(settings, mocks=()), RunOptions())  # mocks count only for a history
    cases = [
        LoadedCase(
            replace(planned.case, skill_folder=plan.target.skill.folder),
            plan.skill,
            others=planned.others,
            baseline=planned.for_arm("without_skill") if planned.needs_baseline_failure else None,
            expects_shell=False,
        )
        for plan in (planner.plan(target) for target in loader.targets if target.cases)
        for planned in plan.cases
    ]
    if not cases:
        remedy = "Add a `*.skilltest.yaml`, or a skill's `tests/evals.json`."
        raise UsageError(f"{display(word)} holds no case file", remedy)
    for line in unhonoured_lines([loaded.case for loaded in cases], blocks=False):
        warn(f"Not used: {line}")
    return cases


def _skill(folder: str) -> Bundle:
    return find_bundle(os.path.join(folder, "SKILL.md"))


def _from_code(
    case: TestCase, cwd: str, context: CaseContext, given: Mapping[ToolSpy, Mock]
) -> LoadedCase:
    file, line = case._origin
    own = {spy: declared(spy, at) for at, spy in enumerate(case.mocks) if spy not in given}
    names = [*context.shared_mocks, *(mock.name for mock in own.values())]

    def fail(message: str, fix: str) -> UsageError:
        return DocumentError("syntax", message, fix, Span(0, 0, line, 1)).fatal(file)

    def plain(entry: Any) -> Any:
        if isinstance(entry, OutputEval) and entry.script:
            return vars(entry) | {"script": _from_folder(entry.script, cwd)}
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
    data["files"] = case.files
    if isinstance(case.files, (list, tuple)):
        data["files"] = [_input_entry(entry, cwd) for entry in case.files]
    if faults := skilltest_case.faults(data, cwd, context._replace(shared_mocks=names)):
        raise fail(f"{json_path(faults[0].path)} {faults[0].message}", faults[0].fix)
    data["files"] = [
        dict(entry) if isinstance(entry, Mapping) else checked
        for entry, checked in zip(case.files, data["files"], strict=True)
    ]
    built = skilltest_case.agent_case(data, case.name or shorten(case.input, 40), cwd, file, line)
    about_mocks = (e for e, d in zip(case.evals, data["evals"], strict=True) if "mock" in d)
    checks = [
        replace(check, where=predicates(entry.where))
        if isinstance(check, Called) and isinstance(entry := next(about_mocks), MockRefEval)
        else check
        for check in built.checks
    ]
    built = replace(built, checks=tuple(checks), mocks=tuple(own.values()))
    return LoadedCase(built, _skill(built.skill_folder), own)


def _input_entry(entry: Any, cwd: str) -> Any:
    """An entry of `files` as a case file would have it, where no content is bytes."""
    if isinstance(entry, Mapping):
        return {**entry, "content": ""} if isinstance(entry.get("content"), bytes) else dict(entry)
    return _from_folder(os.fspath(entry), cwd) if isinstance(entry, (str, os.PathLike)) else entry


def _from_folder(path: str, folder: str) -> str:
    """An absolute path within a folder, as a path from there. Any other stays as it is."""
    return (
        os.path.relpath(path, folder) if os.path.isabs(path) and is_within(path, folder) else path
    )
