"""Changing a YAML file by splicing its text, so that comments, order and layout stay.

Each edit is read back and compared with the data that it should give. One that would mean
anything else, as an edit to a value that aliases share would, raises DocumentError.
"""

from __future__ import annotations

import copy
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from skill_evals.documents.json_reader import Key, json_path
from skill_evals.documents.source import DocumentError, Source
from skill_evals.documents.yaml.data import YamlData
from skill_evals.documents.yaml.dump import block_text, flow_text, storable
from skill_evals.documents.yaml.positions import Position, positions
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

Path = Sequence[Key]

_LINE_END = lazy(r"\r\n?|\n")
_DASH = lazy(r"(?:(?<=[\r\n])|\A) *(-)(?=\s)")
_COMMA = lazy(r"(?:\s|#[^\r\n]*)*(,)[ \t]*")
_COLON = lazy(r"[ \t]*:")


def put(source: Source, path: Path, value: object) -> Source:
    """Set the value at a path, adding the keys that are missing."""
    return _edit(source, path, lambda _: storable(value), lambda text: text.put(path, value))


def append(source: Source, path: Path, items: Sequence[object]) -> Source:
    """Add items to the list at a path, which may be missing or empty."""
    if not items:
        return source
    return _edit(
        source,
        path,
        lambda old: [*(old or ()), *storable(items)],
        lambda text: text.append(path, items),
    )


def remove(source: Source, path: Path, index: int) -> Source:
    """Take one item out of the list at a path. Comments on lines around it stay."""
    return _edit(
        source,
        path,
        lambda old: old[:index] + old[index + 1 :],
        lambda text: text.remove(path, index),
    )


def _edit(
    source: Source, path: Path, change: Callable[[Any], Any], splice: Callable[[_Text], str]
) -> Source:
    newline = source.newline or "\n"
    text = source.text + newline * (source.text[-1:] not in ("", "\r", "\n"))
    document = YamlData(Source(text))
    with suppress(TypeError, LookupError, AttributeError):  # the path leads through another shape
        wanted = _changed(copy.deepcopy(document.data), path, change)
        # A block of text would take in a comment that is indented below it. Quotes cannot.
        for blocks in (True, False):
            edited = Source(splice(_Text(text, newline, blocks)), source.encoding, source.bom)
            try:
                if _same(YamlData(edited).data, wanted):
                    return edited
            except DocumentError as error:
                if error.cause == "limit":
                    raise
    message = f"{code(json_path(tuple(path)))} cannot be edited without changing something else"
    fix = "Write it as a plain list or mapping, with no anchor or alias."
    raise DocumentError("syntax", message, fix, document.span(path))


def _same(one: object, other: object) -> bool:
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _changed(data: Any, path: Path, change: Callable[[Any], Any]) -> Any:
    if not path:
        return change(data)
    data = {} if data is None else data
    old = data[path[0]] if isinstance(path[0], int) else data.get(path[0])
    data[path[0]] = _changed(old, path[1:], change)
    return data


class _Text:
    """A text that ends with a line end. Each method returns the edited text."""

    def __init__(self, text: str, newline: str, blocks: bool) -> None:
        self.text = text
        self.newline = newline
        self.blocks = blocks
        self.root = positions(text)

    def put(self, path: Path, value: object) -> str:
        if self.root is None:
            return self.text + self._lines(_nested(path, value), 0)
        parent = self.root
        for depth, name in enumerate(path):
            entry = parent.entry(name)
            if entry is None:
                return self._add(parent, _nested(path[depth:], value))
            key, place = entry
            if depth + 1 == len(path) or place.kind == "scalar":
                return self._replace(parent, key, place, _nested(path[depth + 1 :], value))
            parent = place
        raise LookupError(path)

    def append(self, path: Path, items: Sequence[object]) -> str:
        place = self._find(path)
        if place is None or place.kind == "scalar" or (place.kind == "list" and not place.children):
            return self.put(path, items)
        return self._add(place, list(items))

    def remove(self, path: Path, index: int) -> str:
        place = self._find(path)
        if place is None:
            raise LookupError(path)
        item, text = place.children[index], self.text
        if place.flow:
            comma = _COMMA.match(text, item.end)
            if comma:
                return text[: item.start] + text[item.end : comma.start(1)] + text[comma.end() :]
            comma = _COMMA.match(text, place.children[index - 1].end) if index else None
            between = text[comma.end() : item.start] if comma else ""
            return text[: comma.start(1) if comma else item.start] + between + text[item.end :]
        start = self._line_start(self._dash(place, index))
        text = text[:start] + text[self._next_line(item.end) :]
        return text if len(place.children) > 1 else _Text(text, self.newline, True).put(path, [])

    def _find(self, path: Path) -> Position | None:
        place = self.root
        for name in path:
            entry = place.entry(name) if place else None
            place = entry[1] if entry else None
        return place

    def _add(self, place: Position, more: object) -> str:
        """Put more items or keys after the last of a list or mapping."""
        if place.flow:
            at = place.children[-1].end if place.children else place.end - 1
            written = ", " * bool(place.children) + flow_text(more)[1:-1]
            return self.text[:at] + written + self.text[at:]
        first = self._dash(place, 0) if place.kind == "list" else place.children[0].start
        at = self._next_line(place.end)
        return self.text[:at] + self._lines(more, self._column(first)) + self.text[at:]

    def _replace(self, parent: Position, key: Position, old: Position, value: object) -> str:
        text = self.text
        colon = _COLON.match(text, key.end)
        if parent.flow or parent.kind == "list" or colon is None:
            return (
                f"{text[: old.start]}{' ' * (old.start == old.end)}{flow_text(value)}"
                + (text[old.end :])
            )
        first, _, rest = block_text({"k": value}, self._column(key.start), self.blocks).partition(
            "\n"
        )
        after_key, after_value = self._next_line(key.end), self._next_line(old.end)
        if old.start < after_key and old.end < after_key:  # the comment follows the old value
            comment = text[max(old.end, colon.end()) : after_key]
        else:
            comment = text[colon.end() : after_key] if old.start >= after_key else self.newline
        notes = [
            line + self.newline
            for line in _LINE_END.split(text[after_key : self._line_start(old.start)])
            if line.strip()
        ]
        head = text[: colon.end()] + first.lstrip()[2:] + comment + "".join(notes)
        return head + rest.replace("\n", self.newline) + text[max(after_key, after_value) :]

    def _dash(self, place: Position, index: int) -> int:
        """The `-` of an item in a list of lines."""
        if index == 0 and self.text[place.start] == "-":
            return place.start
        match = _DASH.search(self.text, place.children[index - 1].end if index else place.start)
        if match is None:
            raise LookupError(index)
        return match.start(1)

    def _lines(self, data: object, indent: int) -> str:
        return block_text(data, indent, self.blocks).replace("\n", self.newline)

    def _line_start(self, at: int) -> int:
        return max(self.text.rfind("\n", 0, at), self.text.rfind("\r", 0, at)) + 1

    def _column(self, at: int) -> int:
        return at - self._line_start(at)

    def _next_line(self, at: int) -> int:
        match = _LINE_END.search(self.text, at)
        return match.end() if match else len(self.text)


def _nested(path: Path, value: object) -> object:
    for name in reversed(path):
        value = {name: value}
    return value
