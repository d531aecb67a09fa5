"""What SARIF wants to know of a finding's file: where the finding ends, and its line's hash."""

import json
import os
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import islice

from skill_evals.reports.line_hash import line_hashes

_MAX_BYTES = 32 * 1024 * 1024  # of a larger file, no check reads any line


class FileLines:
    """Some lines of a file as it is on the disk. What is no readable file has none."""

    def __init__(self, path: str, lines: Collection[int]) -> None:
        content = _read(path)
        self.hashes = {} if content is None else line_hashes(content, lines)
        self._text = content.decode(json.detect_encoding(content), "replace") if content else ""
        matches = islice(re.finditer(r"([^\r\n]*)(?:\r\n?|\n|\Z)", self._text), max(lines))
        self._spans = {line: m.span(1) for line, m in enumerate(matches, 1) if line in lines}

    def end(self, line: int, column: int, length: int) -> tuple[int, int]:
        """The last line of `length` characters from a place, and the column after them.

        Columns count code points. With no length, the rest of the line is meant.
        """
        line_start, line_end = self._spans.get(line, (0, 0))
        start = line_start + column - 1
        if line not in self._spans or start > line_end:  # the file has changed
            return line, column
        if start + length <= line_end:
            return line, column + (length or line_end - start)
        # A block of YAML takes in the line end and the indentation after it.
        covered = self._text[start : start + length].rstrip(" \t\r\n")
        breaks = covered.count("\n") + covered.count("\r") - covered.count("\r\n")
        if not breaks:
            return line, column + len(covered)
        return line + breaks, len(covered) - max(covered.rfind("\n"), covered.rfind("\r"))


def _read(path: str) -> bytes | None:
    if os.path.isfile(path):  # reading a pipe may never end
        with suppress(OSError), open(path, "rb") as file:
            return file.read(min(os.path.getsize(path), _MAX_BYTES))
    return None
