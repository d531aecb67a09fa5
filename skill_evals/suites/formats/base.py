"""What every case file format shares: a schema, a list of cases, and problems that name one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from skill_evals.documents.json_reader import Key
from skill_evals.documents.schema import Violation, json_path, violations
from skill_evals.documents.source import DocumentError
from skill_evals.model.findings import Span
from skill_evals.suites.trigger_case import Format, Mention, Suite, TriggerCase
from skill_evals.util.text import code


class Document(Protocol):
    """A JSON or YAML file."""

    data: Any

    def span(self, path: Sequence[Key] = ()) -> Span:
        """Where a value is."""


class Item(NamedTuple):
    """One entry of a file's list of cases, which has passed the schema."""

    document: Document
    file: str
    format: Format
    path: tuple[Key, ...]
    data: Any

    def case(self, prompt: str, **fields: Any) -> TriggerCase:
        """The entry as a Case. One with no id goes by its position."""
        name = str(self.data.get("id", f"#{int(self.path[-1]) + 1}"))
        at = self.document.span(self.path)
        return TriggerCase(name, prompt, self.file, at, format=self.format, item=self, **fields)

    def problem(self, violation: Violation) -> DocumentError:
        """A fault at a path within the entry."""
        path = (*self.path, *violation.path)
        return problem_at(self.document, violation._replace(path=path), self.data)

    def mentions(self, *keys: str) -> tuple[Mention, ...]:
        """The skill names in the list under these keys."""
        names = self.data
        for key in keys:
            names = names.get(key, [])
        return tuple(
            Mention(name.strip(), self.document.span((*self.path, *keys, position)))
            for position, name in enumerate(names)
        )


@dataclass(frozen=True)
class Reader:
    """A format. `cases_at` leads to its list, and `faults` finds what a schema cannot."""

    format: Format
    shape: str
    cases_at: tuple[str, ...]
    recognises: Callable[[Any], bool]
    to_case: Callable[[Item], TriggerCase]
    faults: Callable[[Item], Iterable[Violation]] = lambda item: ()

    def read(self, document: Document, file: str) -> Suite:
        """The sound cases, and a problem for each of the others."""
        found = list(violations(document.data, self.format))
        depth, cases = len(self.cases_at), []
        if all(
            len(violation.path) > depth and violation.path[:depth] == self.cases_at
            for violation in found
        ):
            malformed = {violation.path[depth] for violation in found}
            for index, data in enumerate(self._entries(document)):
                item = Item(document, file, self.format, (*self.cases_at, index), data)
                faults = [] if index in malformed else list(self.faults(item))
                found += faults
                if index not in malformed and not faults:
                    cases.append(self.to_case(item))
        problems = sorted((self._problem(document, v) for v in found), key=lambda error: error.at)
        return Suite(file, tuple(cases), tuple(problems), self.format != "trigger-cases")

    def _entries(self, document: Document) -> Any:
        return document.data[self.cases_at[0]] if self.cases_at else document.data

    def _problem(self, document: Document, violation: Violation) -> DocumentError:
        path, depth, entry = violation.path, len(self.cases_at), None
        if not path:
            violation = violation._replace(fix=f"The file has the form `{self.shape}`.")
        elif len(path) > depth and path[:depth] == self.cases_at:
            entry = self._entries(document)[path[depth]]
        return problem_at(document, violation, entry)


def problem_at(document: Document, violation: Violation, entry: object = None) -> DocumentError:
    """A violation with its place in the file, and the id of the `entry` that it is in."""
    message = f"{json_path(violation.path)} {violation.message}"
    if isinstance(entry, dict) and isinstance(entry.get("id"), (str, int)):
        message = f"case {code(str(entry['id']))}: {message}"
    return DocumentError("syntax", message, violation.fix, document.span(violation.path))


def entries(data: Any, key: str | None) -> list[dict[str, Any]]:
    """The objects in the list under `key`, or in `data` itself, of a file of unknown shape."""
    items = data if key is None else data.get(key) if isinstance(data, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
