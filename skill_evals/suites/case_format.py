"""What every format of case file has: a way to be recognised, a reader, and a few traits."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from skill_evals.documents.data_file import DataFile
from skill_evals.documents.json_reader import Key
from skill_evals.documents.schema import Violation, violations
from skill_evals.documents.source import DocumentError
from skill_evals.suites.trigger_case import Mention, TriggerCase, case_problem
from skill_evals.util.text import misspelt

if TYPE_CHECKING:  # lint and route read only the trigger cases, and should not load the rest
    from skill_evals.suites.agent_case import AgentCase
    from skill_evals.suites.checks import Loads


class Entry(NamedTuple):
    """One case as its file has it. `keys` lead to it."""

    file: DataFile
    format: CaseFormat
    keys: tuple[Key, ...]
    data: Any

    @property
    def number(self) -> int:
        """Its position in the list, from 1."""
        return int(self.keys[-1]) + 1

    def trigger_case(self, prompt: str, **fields: Any) -> TriggerCase:
        """The entry as a trigger case. One with no id goes by its position."""
        name = str(self.data.get("id", f"#{self.number}"))
        at = self.file.span(self.keys)
        fields["borrowed"] = self.format.is_borrowed
        return TriggerCase(name, prompt, self.file.path, at, self.number - 1, **fields)

    def owner_case(self, prompt: str, should_trigger: bool, **fields: Any) -> TriggerCase:
        """The entry as a trigger case about the skill that the file is kept with."""
        top = self.file.data
        hint = (top.get("skill_name") or "") if isinstance(top, dict) else ""
        owner = (Mention(hint, self.file.span(("skill_name",)), is_owner=True),)
        if should_trigger:
            return self.trigger_case(prompt, trigger=owner, **fields)
        return self.trigger_case(prompt, avoid=owner, type="negative", **fields)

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
    `reserved` name. Checks may name the `shared_mocks` of the settings.
    """

    skill_folder: str = ""
    trigger_case: TriggerCase | None = None
    loads: Sequence[Loads] = ()
    reserved: Collection[str] = ()
    shared_mocks: Sequence[str] = ()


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

    def entry(self, file: DataFile, index: int) -> Entry:
        """An item of the file's list."""
        return Entry(file, self, (*self.cases_at, index), self._list_in(file)[index])

    def read(self, file: DataFile) -> Suite:
        """The file's sound trigger cases, and a problem for each of the others."""
        assert self.read_trigger is not None
        if file.error:
            return Suite(file, self, problems=(file.error,))
        found = list(violations(file.data, self.name))
        cases = []
        if all(map(self._is_in_a_case, found)):
            malformed = {violation.path[len(self.cases_at)] for violation in found}
            for index in sorted(set(range(len(self._list_in(file)))) - malformed):
                entry = self.entry(file, index)
                if faults := list(self.faults(entry)):
                    found += faults
                else:
                    cases.append(self.read_trigger(entry))
        problems = sorted((self._problem(file, v) for v in found), key=lambda error: error.at)
        faulty = {violation.path[: len(self.cases_at) + 1] for violation in found}
        keys = (v for v in self.unread(file.data) if v.path[: len(self.cases_at) + 1] not in faulty)
        unread = tuple(self._problem(file, v) for v in keys) if cases else ()
        return Suite(file, self, tuple(cases), tuple(problems), unread)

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

    def _list_in(self, file: DataFile) -> Any:
        return file.data[self.cases_at[0]] if self.cases_at else file.data

    def _is_in_a_case(self, violation: Violation) -> bool:
        depth = len(self.cases_at)
        return len(violation.path) > depth and violation.path[:depth] == self.cases_at

    def _problem(self, file: DataFile, violation: Violation) -> DocumentError:
        path, message, fix = violation
        if self._is_in_a_case(violation):
            index, *inner = path[len(self.cases_at) :]
            return self.entry(file, int(index)).problem(Violation(tuple(inner), message, fix))
        form = f"The file has the form `{self.shape}`."
        return file.problem(path, message, fix if path else form)


class Suite(NamedTuple):
    """A file's sound trigger cases, a problem for each one that is not, and what is `unread`."""

    file: DataFile
    format: CaseFormat
    cases: tuple[TriggerCase, ...] = ()
    problems: tuple[DocumentError, ...] = ()
    unread: tuple[DocumentError, ...] = ()

    @property
    def path(self) -> str:
        """Where the file is."""
        return self.file.path

    def agent_case(self, case: TriggerCase, context: CaseContext) -> ParsedCase:
        """One of its cases as an agent runs it, or the problems of the rest of its entry."""
        entry = self.format.entry(self.file, case.position)
        return self.format.read_for_agent(entry, context._replace(trigger_case=case))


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
