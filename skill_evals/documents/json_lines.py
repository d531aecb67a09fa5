"""A file of JSON Lines as plain data, with the same interface as a JSON one."""

import re
from collections.abc import Sequence
from typing import Any

from skill_evals.documents.json_reader import JsonDocument, Key
from skill_evals.documents.source import DocumentError, Source
from skill_evals.model.findings import FILE_START, Span


class JsonLines:
    """A JSON value on each line, as a list."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._lines: list[tuple[int, JsonDocument]] = []
        for line in re.finditer(r"[^\s][^\r\n]*", source.text):
            try:
                self._lines.append((line.start(), JsonDocument(Source(line[0]))))
            except DocumentError as error:
                at = source.span(line.start() + error.at.start)
                raise DocumentError(error.cause, error.message, error.fix, at) from None
        self.data: Any = [document.data for _, document in self._lines]

    def span(self, path: Sequence[Key] = ()) -> Span:
        """Where the value at `path` is, or else the nearest value that holds that path."""
        if not path or not isinstance(path[0], int):
            return FILE_START
        start, document = self._lines[path[0]]
        at = document.span(path[1:])
        return self.source.span(start + at.start, start + at.end)
