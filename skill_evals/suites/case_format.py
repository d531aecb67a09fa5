"""What every format of case file has: a way to be recognised, a reader, and a few traits."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import DiskTree, Tree
from skill_evals.documents.data_file import DataFile, Parsed
from skill_evals.documents.json_reader import Key
from skill_evals.documents.schema import Violation, violations
from skill_evals.documents.source import DocumentError, Source
from skill_evals.model.findings import Span
from skill_evals.suites.trigger_case import Mention, TriggerCase, case_problem
from skill_evals.util.text import misspelt

if TYPE_CHECKING:  # lint and route read only the trigger cases, and should not load the rest
    from skill_evals.suites.agent_case import AgentCase
    from skill_evals.suites.checks import Loads

Path = tuple[Key, ...]


class Entry(NamedTuple):
    """One case as its file has it. `keys` lead to it, and `position` counts the file's cases.

    `beside` are the other files that have a part of the case.
    """

    file: DataFile
    format: CaseFormat
    keys: Path
    data: Any
    position: int = 0
    beside: tuple[DataFile, ...] = ()

    @property
    def number(self) -> int:
        """Its position in its list, from 1."""
        return int(self.keys[-1]) + 1 if self.keys else 1

    @property
    def at(self) -> Span:
        """Where it is written."""
        return self.file.span(self.keys)

    @property
    def top(self) -> Mapping[str, Any]:
        """The keys at the top of its file. A bare list has none."""
        return self.file.data if isinstance(self.file.data, dict) else {}

    def owner(self, key: str = "skill_name") -> Mention:
        """The skill that the file is kept with, or else names under this key."""
        hint = self.top.get(key)
        return Mention(hint if isinstance(hint, str) else "", self.file.span((key,)), is_owner=True)

    def trigger_case(self, prompt: str, name: str = "", **fields: Any) -> TriggerCase:
        """The entry as a trigger case. One with no name or id goes by its position."""
        name = name or str(self.data.get("id", f"#{self.number}"))
        fields["borrowed"] = self.format.is_borrowed
        return TriggerCase(name, prompt, self.file.path, self.at, self.position, **fields)

    def owner_case(
        self, prompt: str, should_trigger: bool | None, owner: Mention | None = None, **fields: Any
    ) -> TriggerCase:
        """The entry as a trigger case about the skill that the file is kept with."""
        about = (owner or self.owner(),)
        if should_trigger is None:
            return self.trigger_case(prompt, about=about, is_labelled=False, **fields)
        if should_trigger:
            return self.trigger_case(prompt, about=about, trigger=about, **fields)
        return self.trigger_case(prompt, about=about, avoid=about, type="negative", **fields)

    def labelled_case(
        self, prompt: str, trigger: Sequence[Mention], avoid: Sequence[Mention], **fields: Any
    ) -> TriggerCase:
        """The entry as a trigger case whose graders name these skills, which may be none."""
        return self.trigger_case(
            prompt,
            trigger=tuple(trigger),
            avoid=tuple(avoid),
            type="implicit" if trigger else "negative",
            is_labelled=bool(trigger or avoid),
            **fields,
        )

    def agent_case(
        self, case_id: str | int, prompt: str, checks: Iterable[Any], **fields: Any
    ) -> AgentCase:
        """The entry as a case for an agent."""
        from skill_evals.suites.agent_case import AgentCase

        fields["path"] = self.file.path
        fields["line"] = self.file.span(self.keys).line
        fields["needs_catalog"] = self.format.needs_catalog
        return AgentCase(case_id, prompt, tuple(checks), self.format.name, **fields)

    def mentions(self, *keys: str) -> tuple[Mention, ...]:
        """The skill names in the list under these keys."""
        names = self.data
        for key in keys:
            names = names.get(key, [])
        return tuple(
            Mention(name.strip(), self.file.span((*self.keys, *keys, position)))
            for position, name in enumerate(names)
        )

    def problem(self, violation: Violation) -> DocumentError:
        """A fault at a path within the entry, named by the entry's id if it has one."""
        error = self.file.problem((*self.keys, *violation.path), violation.message, violation.fix)
        case_id = self.data.get("id") if self.keys and isinstance(self.data, dict) else None
        if isinstance(case_id, (str, int)):
            return case_problem(str(case_id), f": {error.message}", error.fix, error.at)
        return error


class CaseContext(NamedTuple):
    """The context in which an entry is read as a case for an agent.

    `loads` is what its trigger case expects, in the catalog's names. No input file may have a
    `reserved` name. Checks may name the `shared_mocks` of the settings. `skills_of` gives the
    skills that a name in the case means. A runner's case may take files from all of the `project`.
    """

    skill_folder: str = ""
    trigger_case: TriggerCase | None = None
    loads: Sequence[Loads] = ()
    reserved: Collection[str] = ()
    shared_mocks: Sequence[str] = ()
    skills_of: Callable[[Mention], Sequence[Skill]] = lambda mention: ()
    project: str = ""


ParsedCase = tuple["AgentCase | None", list[DocumentError]]


def trigger_only(entry: Entry, context: CaseContext) -> ParsedCase:
    """A case whose only check is which skill the agent loads."""
    case = context.trigger_case
    assert case is not None
    name = case.id if "id" in entry.data else f"trigger-{entry.number}"
    tags = entry.data.get("tags")
    tags = tuple(map(str, tags)) if isinstance(tags, list) else ()
    return entry.agent_case(name, case.prompt, context.loads, tags=tags), []


class CaseFormat(NamedTuple):
    """A format of case files. Its schema is `schemas/<name>.schema.json`.

    A file whose path ends as `file_pattern` says is opened, and its content decides its format.
    `recognises` is asked first, of the data. If no format does, `claims` says whether the file was
    still meant as one, and so is a fault and not some other program's. Failing that too, a file
    is only warned of if it has one of the `own_names`, or cases that are `alike` but for a slip.

    `cases_at` leads to the list of cases, which `shape` pictures, and `faults` finds in an entry
    what a schema cannot. `unread` finds keys that do nothing. With no `read_trigger`, a file is
    one case, for an agent only.

    Where cases are not in one list, `places` gives the keys of each. With `has_case_schema` the
    schema is that of one case. `gather` reads a suite that is spread over files, and `parsers`
    are for the endings that are neither JSON nor YAML. A format that `shares_names` with other
    programs' files is found only under its own, and only where it is about the catalog.
    """

    name: str
    file_pattern: str
    recognises: Callable[[Any], bool]
    claims: Callable[[DataFile], bool]
    read_trigger: Callable[[Entry], TriggerCase] | None = None
    read_for_agent: Callable[[Entry, CaseContext], ParsedCase] = trigger_only
    cases_at: tuple[str, ...] = ()
    shape: str = ""
    faults: Callable[[Entry], Iterable[Violation]] = lambda entry: ()
    unread: Callable[[Any], Iterable[Violation]] = lambda data: ()
    own_names: str = "(?!)"
    alike: Callable[[dict[str, Any]], bool] = lambda case: False
    is_borrowed: bool = True
    needs_catalog: bool = False
    places: Callable[[Any], Iterable[Path]] | None = None
    has_case_schema: bool = False
    gather: Callable[[DataFile, Tree], Suite] | None = None
    parsers: Mapping[str, Callable[[Source], Parsed]] = {}
    shares_names: bool = False

    def read(self, file: DataFile, tree: Tree | None = None) -> Suite:
        """The suite that starts at this file."""
        if self.gather:
            return self.gather(file, tree or DiskTree())
        return self.read_alone(file)

    def read_alone(self, file: DataFile, beside: Sequence[DataFile] = ()) -> Suite:
        """The file's sound trigger cases, and a problem for each of the others."""
        assert self.read_trigger is not None
        if file.error:
            return Suite(file, self, problems=(file.error,))
        places = self.places(file.data) if self.places else places_in(file.data, *self.cases_at)
        entries = {
            keys: Entry(file, self, keys, value_at(file.data, keys), position, tuple(beside))
            for position, keys in enumerate(places)
        }
        found = self._violations(file, entries.values())
        faulty = {_place_of(violation, entries) for violation in found}
        cases = []
        for keys, entry in entries.items() if None not in faulty else ():
            if keys not in faulty and (faults := list(self.faults(entry))):
                found += faults
                faulty.add(keys)
            if keys not in faulty:
                cases.append(self.read_trigger(entry))
        problems = sorted((self._problem(file, v, entries) for v in found), key=lambda e: e.at)
        idle = (v for v in self.unread(file.data) if _place_of(v, entries) not in faulty)
        unread = tuple(self._problem(file, v, entries) for v in idle) if cases else ()
        return Suite(file, self, tuple(cases), tuple(problems), unread, tuple(entries.values()))

    def passed_over(self, file: DataFile) -> Suite:
        """A file that is nearly of this format. No case of it is run, and it says why."""
        problem = file.error or next(iter(self.read(file).problems), None)
        if problem is None:
            return Suite(file, self)
        message = f"no case of this file is run: {problem.message}"
        return Suite(
            file, self, unread=(DocumentError("syntax", message, problem.fix, problem.at),)
        )

    def has_own_key(self, data: object) -> bool:
        """Whether the top of a file has the key for the cases, with something else than objects."""
        if not (self.cases_at and isinstance(data, dict) and self.cases_at[0] in data):
            return False
        cases = data[self.cases_at[0]]
        return not isinstance(cases, dict) and not objects_in(cases, None)

    def _violations(self, file: DataFile, entries: Iterable[Entry]) -> list[Violation]:
        if not self.has_case_schema:
            return list(violations(file.data, self.name))
        entries = list(entries)
        found = violations([entry.data for entry in entries], self.name)
        return [v._replace(path=(*entries[int(v.path[0])].keys, *v.path[1:])) for v in found]

    def _problem(
        self, file: DataFile, violation: Violation, entries: Mapping[Path, Entry]
    ) -> DocumentError:
        path, message, fix = violation
        if (place := _place_of(violation, entries)) is not None:
            return entries[place].problem(Violation(path[len(place) :], message, fix))
        form = f"The file has the form `{self.shape}`."
        return file.problem(path, message, fix if path else form)


class Suite(NamedTuple):
    """A file's sound trigger cases, a problem for each one that is not, and what is `unread`.

    `linked` has the same for each other file that belongs to the suite.
    """

    file: DataFile
    format: CaseFormat
    cases: tuple[TriggerCase, ...] = ()
    problems: tuple[DocumentError, ...] = ()
    unread: tuple[DocumentError, ...] = ()
    entries: tuple[Entry, ...] = ()
    linked: tuple[Suite, ...] = ()

    @property
    def path(self) -> str:
        """Where the file is."""
        return self.file.path

    @property
    def by_file(self) -> tuple[Suite, ...]:
        """Itself, and those that are linked to it."""
        return self, *self.linked

    def agent_case(self, case: TriggerCase, context: CaseContext) -> ParsedCase:
        """One of its cases as an agent runs it, or the problems of the rest of its entry."""
        entry = self.entries[case.position]
        return self.format.read_for_agent(entry, context._replace(trigger_case=case))


def _place_of(violation: Violation, places: Collection[Path]) -> Path | None:
    """The keys of the case that a violation is in."""
    starts = (violation.path[:depth] for depth in range(len(violation.path) + 1))
    return next((start for start in starts if start in places), None)


def value_at(data: Any, keys: Iterable[Key]) -> Any:
    """The value that these keys lead to in data of unknown shape, or else None."""
    for key in keys:
        if isinstance(data, list) and isinstance(key, int):
            data = data[key]
        else:
            data = data.get(key) if isinstance(data, dict) else None
    return data


def places_in(data: Any, *keys: str) -> list[Path]:
    """The keys of each item of the list under these keys, if there is one."""
    items = value_at(data, keys)
    return [(*keys, index) for index in range(len(items))] if isinstance(items, list) else []


def texts_at(data: Any, *keys: str) -> list[str]:
    """The strings under these keys, where there may be one, a list, or anything else."""
    found = value_at(data, keys)
    return [
        text for text in (found if isinstance(found, list) else [found]) if isinstance(text, str)
    ]


def objects_in(data: Any, key: str | None) -> list[dict[str, Any]]:
    """The objects in the list under `key`, or in `data` itself, of a file of unknown shape."""
    if key is not None:
        data = data.get(key) if isinstance(data, dict) else None
    return [item for item in data if isinstance(item, dict)] if isinstance(data, list) else []


def is_unreadable(file: DataFile, name_ending: str) -> bool:
    """Whether a file has such a name, and cannot be read."""
    return file.error is not None and file.path.lower().endswith(name_ending)


def value_like(case: Any, key: str) -> Any:
    """What an object has under this key or a misspelling of it, or else None."""
    names = (name for name in case if misspelt(name, [key])) if isinstance(case, dict) else ()
    return next((case[name] for name in names), None)
