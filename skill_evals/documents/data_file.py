"""The one way to read a user's JSON, YAML or TOML file."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from skill_evals.documents import limits
from skill_evals.documents.files import read_file
from skill_evals.documents.json_reader import JsonDocument, Key, json_path
from skill_evals.documents.source import DocumentError, Source, decode
from skill_evals.model.findings import FILE_START, Span
from skill_evals.util.paths import display


class Parsed(Protocol):
    """A text as plain data, which knows where each value is written."""

    source: Source
    data: Any

    def span(self, path: Sequence[Key] = ()) -> Span:
        """Where the value at `path` is, or else the nearest value that holds that path."""


class DataFile:
    """A user's data file: its `data` with positions, or in `error` the reason why there is none.

    Only an `optional` file that does not exist has neither. Without `parse`, a file is YAML if
    its name says so, and otherwise JSON. `read` gets the bytes: from the disk, a pipe or a commit.
    """

    def __init__(
        self,
        path: str,
        parse: Callable[[Source], Parsed] | None = None,
        *,
        limit: int = limits.DATA_BYTES,
        read: Callable[[str, int], bytes] = read_file,
        optional: bool = False,
    ) -> None:
        self.path = path
        self.exists = not optional or os.path.lexists(path)
        self.source = Source("")
        self.data: Any = None
        self.error: DocumentError | None = None
        self._content = b""
        self._parsed: Parsed | None = None
        if not self.exists:
            return
        try:
            self._content = read(path, limit)
            self.source = decode(self._content)
            self._parsed = (parse or _parser_for(path))(self.source)
            self.data = self._parsed.data
        except DocumentError as error:
            self.error = error.with_traceback(None)

    @property
    def text(self) -> str:
        """What the file says, even if it has an error, for telling what it was meant to be."""
        return decode(self._content, "replace").text

    @property
    def content(self) -> bytes | None:
        """The bytes that were read, or None if there is no such file."""
        return self._content if self.exists else None

    def required(self) -> DataFile:
        """This file, for a run that cannot do without it. Its error becomes a UsageError."""
        if self.error:
            raise self.error.fatal(self.path)
        return self

    def span(self, path: Sequence[Key] = ()) -> Span:
        """Where the value at `path` is, or else the nearest value that holds that path."""
        return self._parsed.span(path) if self._parsed else FILE_START

    def location(self, path: Sequence[Key] = ()) -> str:
        """The `span` of the value at `path`, as editors read it."""
        at = self.span(path)
        return f"{display(self.path)}:{at.line}:{at.column}"

    def problem(self, path: Sequence[Key], message: str, fix: str) -> DocumentError:
        """A fault of the value at `path`. `message` continues a sentence that names the value."""
        return DocumentError("syntax", f"{json_path(path)} {message}", fix, self.span(path))


def _parser_for(path: str) -> Callable[[Source], Parsed]:
    if path.lower().endswith((".yaml", ".yml")):
        from skill_evals.documents.yaml.data import YamlData

        return YamlData
    return JsonDocument
