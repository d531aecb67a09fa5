"""Reading and rewriting the YAML files under `.test/`."""

from collections.abc import Callable, Sequence
from datetime import datetime, timezone
from typing import Any

from skill_evals.documents.data_file import DataFile, Parsed
from skill_evals.documents.json_reader import Key, json_path
from skill_evals.documents.schema import Violation, violations
from skill_evals.documents.source import DocumentError, Source
from skill_evals.documents.yaml import edit
from skill_evals.documents.yaml.data import YamlData
from skill_evals.util.edits import FileEdits
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

FORMAT_VERSION = 1
_ID_LINE = lazy(r"(?m)^ {0,4}(?:- +)?id: *['\"]?([^\s'\"]+)")
_YAML_1_1 = {"yes": True, "on": True, "no": False, "off": False}
_BOOLEAN_KEYS = ("cleanup_after", "enabled", "passed")


class TruthFile(DataFile):
    """A YAML file under `.test/`, with its schema's `faults`. Raises UsageError if unreadable.

    One that is missing or blank has the data None.
    """

    def __init__(self, path: str, schema: str, must_exist: bool = False) -> None:
        super().__init__(path, YamlData, optional=not must_exist)
        if self.error and (ids := _ID_LINE.findall(self.source.text, 0, self.error.at.start)):
            self.error.message = f"case {code(ids[-1])}: {self.error.message}"
        self.required()
        _normalize_booleans(self.data)
        if schema == "candidates":
            _normalize_statuses(self.data)
        self.faults: list[Violation] = []
        if self.data is not None:
            self.faults += violations(self.data, f"truth-{schema}", "ground-truth.md")

    def entries(self, key: str) -> list[tuple[Any, list[Violation]]]:
        """The items of the file's list, each with its own faults. Any other fault is fatal."""
        self.raise_for([f for f in self.faults if len(f.path) < 2 or f.path[0] != key])
        items = (self.data or {}).get(key) or []
        found: list[tuple[Any, list[Violation]]] = [(item, []) for item in items]
        for fault in self.faults:
            found[int(fault.path[1])][1].append(fault)
        return found

    def raise_for(self, faults: Sequence[Violation]) -> None:
        """Raise for these faults, if there are any."""
        if faults:
            *first, last = faults[:20]
            lines = [*map(self.describe, first), self._located(last)]
            raise UsageError("\n".join(lines), last.fix)

    def describe(self, fault: Violation) -> str:
        """The place, the cause and the remedy."""
        return f"{self._located(fault)}. {fault.fix}"

    def line(self, *path: Key) -> int:
        """The line of a value."""
        return self.span(path).line

    def place(self, *path: Key) -> str:
        """The same, as `file:line`."""
        return f"{display(self.path)}:{self.line(*path)}"

    def texts(self, *path: Key) -> tuple[str, ...]:
        """A list of texts as they were typed."""
        return texts_at(self, path)

    def as_typed(self, value: object, *path: Key) -> str:
        """A scalar as it was typed."""
        return _as_typed(self, value, path)

    def rewrite(self, edits: FileEdits, change: Callable[[Source], Source]) -> None:
        """Put down a change among `edits`. A new file gets its `format_version` first."""
        try:
            source = self.source
            if self.data is None:
                source = edit.put(source, ["format_version"], FORMAT_VERSION)
            edits.put(self.path, self.content, change(source).encode())
        except DocumentError as error:
            raise error.fatal(self.path) from None

    def _located(self, fault: Violation) -> str:
        return f"{self.place(*fault.path)}: {json_path(fault.path)} {fault.message}"


def texts_at(document: Parsed, path: Sequence[Key]) -> tuple[str, ...]:
    """The texts at a path, as they were typed. `1.10` and `Use: this` need no quotes."""
    value = document.data
    for key in path:
        value = value[key] if isinstance(key, int) else (value or {}).get(key)
    if not isinstance(value, list):
        return (value.strip(),) if value and value.strip() else ()
    return tuple(_as_typed(document, item, (*path, index)) for index, item in enumerate(value))


def _as_typed(document: Parsed, value: object, path: Sequence[Key]) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict) and all(isinstance(item, str) for item in value.values()):
        return ", ".join(f"{key}: {item}" for key, item in value.items())
    span = document.span(path)
    return document.source.text[span.start : span.end].partition("\n")[0].strip()


def _normalize_booleans(data: object) -> None:
    """Make booleans of `no` and its like: other tools read these files as YAML 1.1."""
    if isinstance(data, dict):
        for key in _BOOLEAN_KEYS:
            if isinstance(data.get(key), str):
                data[key] = _YAML_1_1.get(data[key].lower(), data[key])
    if isinstance(data, dict | list):
        for value in data.values() if isinstance(data, dict) else data:
            _normalize_booleans(value)


def _normalize_statuses(data: object) -> None:
    """Put the statuses in lower case: a reviewer may type `Approved` into the file."""
    entries = data.get("candidates") if isinstance(data, dict) else None
    if not isinstance(entries, list):
        return
    for entry in entries:
        if isinstance(entry, dict) and isinstance(entry.get("status"), str):
            entry["status"] = entry["status"].strip().lower()


def now() -> str:
    """The time, as the files have it."""
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
