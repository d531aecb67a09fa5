"""JSON as plain data, and the position of any value in it on request."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any

from skill_evals.documents import limits
from skill_evals.documents.hidden_causes import with_cause
from skill_evals.documents.source import DocumentError, Source
from skill_evals.model.findings import Span
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

Key = str | int

_BETWEEN = lazy(r"[ \t\r\n,:]*")
_TRAILING_COMMA = lazy(r",\s*[\]}]")
_DECODER = json.JSONDecoder()


class JsonDocument:
    """Parsed JSON. If `strict`, of bounded depth and with no repeated key. Raises DocumentError."""

    def __init__(self, source: Source, strict: bool = True) -> None:
        self.source = source
        self._members: dict[int, dict[Key, tuple[int, int]]] = {}
        self._repeats = False
        try:
            self.data: Any = json.loads(source.text, object_pairs_hook=self._object)
        except json.JSONDecodeError as error:
            message, fix, at = _explain(error)
            fault = DocumentError("syntax", message, fix, source.span(at))
            raise with_cause(fault, source, 0, len(source.text)) from None
        except RecursionError:
            raise _too_deep() from None
        except ValueError:
            raise DocumentError("limit", "a number is too long to read", "Quote it.") from None
        if strict:
            _check_depth(self.data)
        if strict and self._repeats:
            self._refuse_repeat(self._skip(0))

    def span(self, path: Sequence[Key] = ()) -> Span:
        """Where the value at `path` is, or else the nearest value that holds that path."""
        start, end = self._extent
        for key in path:
            if start not in self._members:
                self._members[start] = {name: (a, b) for name, a, b in self._scan(start)}
            if key not in self._members[start]:
                break
            start, end = self._members[start][key]
        return self.source.span(start, end)

    @cached_property
    def _extent(self) -> tuple[int, int]:
        return self._skip(0), len(self.source.text.rstrip())

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        self._repeats |= len(members) < len(pairs)
        return members

    def _skip(self, at: int) -> int:
        match = _BETWEEN.match(self.source.text, at)
        return match.end() if match else at

    def _scan(self, start: int) -> Iterator[tuple[Key, int, int]]:
        """The key and offsets of each member of the object or array at `start`."""
        text = self.source.text
        if text[start] not in "[{":
            return
        at = self._skip(start + 1)
        for index in count():
            if text[at] in "]}":
                return
            key: Key = index
            if text[start] == "{":
                key, at = _DECODER.raw_decode(text, at)
                at = self._skip(at)
            end = _DECODER.raw_decode(text, at)[1]
            yield key, at, end
            at = self._skip(end)

    def _refuse_repeat(self, start: int) -> None:
        seen: dict[Key, int] = {}
        for key, at, _ in self._scan(start):
            if key in seen:
                raise repeated_key(str(key), self.source.span(seen[key]), self.source.span(at))
            seen[key] = at
            self._refuse_repeat(at)


def json_path(path: Sequence[Key]) -> str:
    """`cases[2].expected.trigger`."""
    text = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)
    return text.removeprefix(".") or "the top level"


def repeated_key(key: str, first: Span, second: Span) -> DocumentError:
    """The error for a key that one object has twice."""
    message = f"the key {code(key)} repeats line {first.line}, whose value would be lost"
    return DocumentError("repeated-key", message, "Keep one of them.", second)


def _too_deep() -> DocumentError:
    message = f"the JSON is nested more than {limits.NESTING} levels deep"
    return DocumentError("limit", message, "Flatten it.")


def _check_depth(data: object) -> None:
    level = [data]
    for _ in range(limits.NESTING + 1):
        containers = [value for value in level if isinstance(value, (dict, list))]
        if not containers:
            return
        level = [v for c in containers for v in (c.values() if isinstance(c, dict) else c)]
    raise _too_deep()


def _explain(error: json.JSONDecodeError) -> tuple[str, str, int]:
    """The likely mistake behind a parser's error, its fix, and its offset."""
    text = error.doc
    at = error.pos
    comma = text.rfind(",", 0, at + 1)
    trailing = _TRAILING_COMMA.match(text, comma) if comma >= 0 else None
    if not text.strip():
        return "the file is empty", "Write the JSON, or remove the file.", at
    if trailing and trailing.end() > at:
        return "JSON allows no comma after the last item", "Delete it.", comma
    if text.startswith(("//", "/*", "#"), at):
        return "JSON has no comments", 'Move the text to a key such as "note".', at
    if text.startswith(("'", "\u201c", "\u201d"), at):
        return "JSON strings take straight double quotes", 'Write them as "text".', at
    if not text[at:].strip():
        return "the JSON ends too soon", "Close each open bracket, or restore the file.", at
    reason = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"invalid JSON: {reason[0].lower()}{reason[1:]}", "Correct the syntax here.", at
