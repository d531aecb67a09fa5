"""A file's text, with what is needed to point into it and to write it back unchanged."""

from __future__ import annotations

import codecs
import json
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

from skill_evals.documents import limits
from skill_evals.model.findings import FILE_START, Span
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.regex import lazy

Cause = Literal["unreadable", "encoding", "limit", "no-frontmatter", "syntax", "repeated-key"]

_LINE_END = lazy(r"\r\n?|\n")
# A file is written back in the byte order that it had.
_ENCODING_BY_BOM = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
}
_FEW_CALLS = 16
_MAX_PROBLEMS = 20
_SAVE_AS_UTF8 = "Save the file as UTF-8."


class DocumentError(Exception):
    """A fault in a file: its cause, its place and its fix. `subject` is that of its Finding."""

    def __init__(
        self, cause: Cause, message: str, fix: str, at: Span = FILE_START, subject: str = ""
    ) -> None:
        super().__init__(cause, message, fix, at)
        self.cause: Cause = cause
        self.message = message
        self.fix = fix
        self.at = at
        self.subject = subject

    def located(self, path: str) -> str:
        """The message, after the place in `path` that it is about."""
        return f"{display(path)}:{self.at.line}:{self.at.column}: {self.message}"

    def fatal(self, path: str) -> UsageError:
        """This error for a file that the run cannot do without."""
        return UsageError(self.located(path), self.fix)


def too_deep_folder() -> DocumentError:
    """The error for a folder that is to be copied, and lies deeper than any real one."""
    message = f"the folders are nested more than {limits.NESTING} levels deep"
    return DocumentError("limit", message, "Flatten them.")


def usage_error(problems: Sequence[tuple[str, DocumentError]]) -> UsageError:
    """One error for the problems of files that the run cannot do without, each with its path."""
    *first, (path, last) = problems[:_MAX_PROBLEMS]
    lines = [f"{problem.located(file)}. {problem.fix}" for file, problem in first]
    more = len(problems) - _MAX_PROBLEMS
    remedy = f"{last.fix} There are {more:,} more problems." if more > 0 else last.fix
    return UsageError("\n".join([*lines, last.located(path)]), remedy)


class Edit(NamedTuple):
    """A replacement of the text between two offsets."""

    start: int
    end: int
    text: str


# The byte-order mark stands before the text.
DROP_BOM = Edit(-1, 0, "")


class Source:
    """Decoded text. Line ends stay as they were saved; a byte-order mark is kept aside."""

    def __init__(self, text: str, encoding: str = "utf-8", bom: bytes = b"") -> None:
        self.text = text
        self.encoding = encoding
        self.bom = bom
        self._span_calls = 0
        self._lines: dict[int, str] = {}  # by offset, so that findings on one line share its text

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset of each line. Only CR and LF end a line, as in editors and git."""
        if "\r" not in self.text:
            return [0, *accumulate(len(line) + 1 for line in self.text.split("\n")[:-1])]
        return [0, *(match.end() for match in _LINE_END.finditer(self.text))]

    @property
    def line_count(self) -> int:
        """The number of line ends, plus one."""
        return self.text.count("\n") + self.text.count("\r") - self.text.count("\r\n") + 1

    @property
    def newline(self) -> str | None:
        """The first line end in the file."""
        match = _LINE_END.search(self.text)
        return match.group() if match else None

    def span(self, start: int, end: int | None = None) -> Span:
        """The span between two offsets."""
        self._span_calls += 1
        if self._span_calls <= _FEW_CALLS and "\r" not in self.text:  # faster than indexing lines
            line = self.text.count("\n", 0, start) + 1
            line_start = self.text.rfind("\n", 0, start) + 1
        else:
            line = bisect_right(self.line_starts, start)
            line_start = self.line_starts[line - 1]
        return Span(start, start if end is None else end, line, start - line_start + 1)

    def line_of(self, span: Span) -> str:
        """The text of the line on which a span starts."""
        return self._line_from(span.start - span.column + 1)

    def line_span(self, line: int) -> Span:
        """The span of a line, without its line end."""
        start = self.line_starts[line - 1]
        return Span(start, start + len(self._line_from(start)), line, 1)

    def line(self, line: int) -> str:
        """The text of a line, without its line end."""
        return self._line_from(self.line_starts[line - 1])

    def replaced(self, start: int, end: int, text: str) -> Source:
        """A copy with `text` between two offsets."""
        return Source(self.text[:start] + text + self.text[end:], self.encoding, self.bom)

    def encode(self) -> bytes:
        """The file's bytes."""
        return self.bom + self.text.encode(self.encoding, "surrogateescape")

    def _line_from(self, start: int) -> str:
        if start not in self._lines:
            end = _LINE_END.search(self.text, start)
            self._lines[start] = self.text[start : end.start() if end else None]
        return self._lines[start]


def decode(data: bytes, errors: str = "strict") -> Source:
    """Read UTF-8, or the UTF-16 and UTF-32 that Windows tools write. `errors` is the codec's."""
    detected = json.detect_encoding(data)
    bom = data[: len("".encode(detected))]
    encoding = _ENCODING_BY_BOM.get(bom, detected)
    try:
        return Source(data[len(bom) :].decode(encoding, errors), encoding, bom)
    except UnicodeDecodeError as error:
        offset = len(bom) + error.start
        before = Source(data[len(bom) : offset].decode(encoding, "replace"))
        message = f"the file is not {encoding.upper()}: {_byte_at(data, offset)}"
        at = before.span(len(before.text))
        raise DocumentError("encoding", message, _SAVE_AS_UTF8, at) from None


def decode_utf8(data: bytes) -> Source:
    """Read a file that agents must read too: they take UTF-8 only."""
    encoding = json.detect_encoding(data)
    if encoding.startswith("utf-8"):
        return decode(data)
    offset = data.index(0) if encoding.endswith(("-le", "-be")) else 0  # else it is the BOM
    message = f"the file is {encoding[:6].upper()}, not UTF-8: {_byte_at(data, offset)}"
    raise DocumentError("encoding", message, _SAVE_AS_UTF8)


def _byte_at(data: bytes, offset: int) -> str:
    return f"byte 0x{data[offset]:02X} at offset {offset}"
