"""A case of another runner, put together part by part. A part that fails is recorded on it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any

from skill_evals.catalog.skill import Skill
from skill_evals.suites.agent_case import AgentCase, InputFile, Unhonoured
from skill_evals.suites.case_format import CaseContext, Entry
from skill_evals.suites.checks import ANSWER, Check, Command, Loads, Matches, RunPart
from skill_evals.suites.graders.typed_mapping import TypedMapping, UnsupportedError
from skill_evals.suites.inputs import InputError, read_input, read_input_at
from skill_evals.suites.patterns import Pattern, Syntax
from skill_evals.suites.trigger_case import Mention
from skill_evals.util.paths import display, is_within
from skill_evals.util.text import code, listed

BY_FLAGS = "the command line decides this"
ALL_COUNT = "a case passes only if all of its checks do"
HAS_ANSWER = Matches(Pattern(r"\S"), name="Gives an answer")


def pattern(text: str, syntax: Syntax, flags: str = "") -> Pattern:
    """A pattern that can be used."""
    found = Pattern(text, flags, syntax)
    if fault := found.fault:
        raise UnsupportedError(f"the pattern {code(text)} {fault}")
    return found


def presence(found: Pattern, expected: bool, source: RunPart = ANSWER) -> Matches:
    """A check that a pattern is there, or is not."""
    return Matches(found, source) if expected else Matches(found, source, least=0, most=0)


class CaseBuilder:
    """The parts of a case so far. `fields` are further arguments for its AgentCase."""

    def __init__(self, entry: Entry, context: CaseContext) -> None:
        assert context.trigger_case is not None
        self.entry = entry
        self.context = context
        self.case = context.trigger_case
        self.folder = os.path.dirname(os.path.abspath(entry.file.path))
        self.checks: list[Check] = []
        self.setup: list[Command] = []
        self.fields: dict[str, Any] = {}
        self._files: dict[str, InputFile] = {}
        self._companions: list[Skill] = []
        self._unhonoured: list[Unhonoured] = []

    def refuse(self, part: str, reason: str) -> None:
        """Record a part without which the case must not run."""
        self._unhonoured.append(Unhonoured(part, reason))

    def note(self, part: str, reason: str) -> None:
        """Record a part whose loss cannot turn a failure into a pass."""
        self._unhonoured.append(Unhonoured(part, reason, blocks=False))

    def note_keys(self, table: TypedMapping, keys: str, reason: str) -> None:
        """The same for each of these settings that the table has."""
        for key in keys.split():
            if table.take(key) not in (None, [], {}):
                self.note(f"the setting {table.name(key)}", reason)

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        """Refuse the named part if reading it fails."""
        try:
            yield
        except UnsupportedError as error:
            self.refuse(name, str(error))

    def read_settings(self, data: Any, read: Callable[["CaseBuilder", TypedMapping], None]) -> None:
        """Read a mapping of settings, and refuse those that `read` leaves."""
        with self.part("a setting"):
            table = TypedMapping(data)
            read(self, table)
            for name in table.unread():
                self.refuse(f"the setting {name}", "it is not supported")

    def read_grader(
        self, name: str, data: Any, read: Callable[["CaseBuilder", TypedMapping], Iterable[Check]]
    ) -> None:
        """Add the checks that `read` makes of a grader, unless it leaves a key."""
        with self.part(f"the grader {code(name)}"):
            table = TypedMapping(data)
            table.skip("name", "description")
            checks: list[Any] = list(read(self, table))
            if table.number("weight") not in (None, 1):
                self.note("the setting `weight`", ALL_COUNT)
            if unread := table.unread():
                verb = "is" if len(unread) == 1 else "are"
                raise UnsupportedError(f"{listed(unread)} {verb} not supported")
            if len(checks) == 1 and "name" in table and hasattr(checks[0], "name"):
                checks = [replace(checks[0], name=name)]
            self.checks += checks

    def skill_named(self, name: str) -> Mention:
        """A name that may be of another catalog."""
        return Mention(name, self.entry.at, is_optional=True)

    def install(self, mention: Mention) -> Sequence[Skill]:
        """Have the skills of a mention installed beside the one under test."""
        skills = self.context.skills_of(mention)
        self._companions += skills
        return skills

    def loads(self, mention: Mention, expected: bool) -> Loads:
        """A check that a skill is loaded, or is not."""
        names = tuple(dict.fromkeys(skill.name for skill in self.install(mention)))
        if expected and not names:
            raise UnsupportedError(f"{code(mention.name)} is no skill of this catalog")
        return Loads(names or (mention.name,), expected)

    def write(self, destination: str, content: str) -> None:
        """Add an input file whose content the case has."""
        with self._input(destination):
            item = {"path": destination, "content": content}
            self._add_files(read_input(item, "", "", self.context.reserved))

    def copy(self, source: str, destination: str) -> None:
        """Add an input file or folder of the project."""
        with self._input(destination):
            source = self.path_in_project(source)
            files = read_input_at(source, destination, self._bounds, self.context.reserved)
            is_own = is_within(os.path.realpath(source), os.path.realpath(self.folder))
            if not is_own and any(_is_private(file.path) for file in files):
                raise UnsupportedError("it has a `.git` or `.env` of the project")
            self._add_files(files)

    def path_in_project(self, path: str) -> str:
        """The absolute path of something that exists, and that a case may use."""
        path = os.path.normpath(os.path.join(self.folder, path.replace("\\", "/")))
        if not os.path.lexists(path):
            raise UnsupportedError(f"{code(display(path), 200)} does not exist")
        real = os.path.realpath(path)
        bound = next((bound for bound in self._bounds if is_within(real, bound)), None)
        if bound is None:
            raise UnsupportedError(f"{code(display(path), 200)} is outside the project")
        if bound != self._bounds[0] and _is_private(display(real, bound)):
            raise UnsupportedError("it is a `.git` or `.env` of the project")
        return path

    def built(self, tags: Iterable[str] = ()) -> AgentCase:
        """The case."""
        checks = tuple(_with_distinct_labels(self.checks))
        fields = {"tags": tuple(dict.fromkeys(tags)), "is_verbatim": True, **self.fields}
        return self.added_to(
            self.entry.agent_case(self.case.id, self.case.prompt, checks, **fields)
        )

    def added_to(self, case: AgentCase) -> AgentCase:
        """A case with the files, commands, skills and unhonoured parts that were gathered."""
        parts = (*case.unhonoured, *self._unhonoured)
        if not case.checks and not any(part.blocks for part in parts):
            parts += (Unhonoured("the case", "it has no grader, so it could not fail"),)
        own = os.path.basename(self.context.skill_folder)
        others = (skill.folder for skill in self._companions if skill.folder_name != own)
        return replace(
            case,
            files=(*case.files, *self._files.values()),
            setup=(*case.setup, *self.setup),
            companions=tuple(dict.fromkeys(others)),
            unhonoured=tuple(dict.fromkeys(parts)),
        )

    @property
    def _bounds(self) -> list[str]:
        folders = (self.folder, self.context.skill_folder, self.context.project)
        return [os.path.realpath(folder) for folder in folders if folder]

    @contextmanager
    def _input(self, destination: str) -> Iterator[None]:
        with self.part(f"the input {code(destination)}"):
            try:
                yield
            except InputError as error:
                raise UnsupportedError(f"it {error.message}") from None

    def _add_files(self, files: Iterable[InputFile]) -> None:
        self._files |= {file.path: file for file in files}


def _is_private(path: str) -> bool:
    return any(name in (".git", ".env") or name.startswith(".env.") for name in path.split("/"))


def _with_distinct_labels(checks: Sequence[Any]) -> Iterator[Check]:
    """A history knows a check by its label, and two graders may have one name."""
    by_label: dict[str, Check] = {}
    for check in checks:
        if check.label not in by_label:
            by_label[check.label] = check
        elif by_label[check.label] != check:
            names = (f"{check.label} ({number})" for number in count(2))
            name = next(name for name in names if name not in by_label)
            by_label[name] = replace(check, name=name)
    return iter(by_label.values())
