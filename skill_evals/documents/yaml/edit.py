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
    return _edit(source, path, lambda _: storable(value), lambda s: s.put(path, value))


def append(source: Source, path: Path, items: Sequence[object]) -> Source:
    """Add items to the list at a path, which may be missing or empty."""
    if not items:
        return source
    new = storable(items)
    return _edit(source, path, lambda old: [*(old or ()), *new], lambda s: s.append(path, new))


def remove(source: Source, path: Path, index: int) -> Source:
    """Take one item out of the list at a path. Comments on lines around it stay."""
    return _edit(
        source, path, lambda old: old[:index] + old[index + 1 :], lambda s: s.remove(path, index)
    )


def _edit(
    source: Source, path: Path, change: Callable[[Any], Any], splice: Callable[[_Splicer], str]
) -> Source:
    newline = source.newline or "\n"
    text = source.text if source.text[-1:] in ("", "\r", "\n") else source.text + newline
    document = YamlData(Source(text))
    with suppress(TypeError, LookupError, AttributeError):  # the path leads through another shape
        wanted = _changed(copy.deepcopy(document.data), path, change)
        # A block of text would take in a comment that is indented below it. Quotes cannot.
        for blocks in (True, False):
            edited = Source(splice(_Splicer(text, newline, blocks)), source.encoding, source.bom)
            try:
                if _same(YamlData(edited).data, wanted):
                    return edited
            except DocumentError as error:
                if error.cause == "limit":
                    raise
    message = f"{code(json_path(path))} cannot be edited without changing something else"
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


class _Splicer:
    """An editor of a YAML text that ends with a line end. Each method returns the edited text."""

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
            key, node = entry
            if depth + 1 == len(path) or node.kind == "scalar":
                return self._replace(parent, key, node, _nested(path[depth + 1 :], value))
            parent = node
        raise LookupError(path)

    def append(self, path: Path, items: Sequence[object]) -> str:
        node = self._find(path)
        if node is None or node.kind == "scalar" or (node.kind == "list" and not node.children):
            return self.put(path, items)
        return self._add(node, list(items))

    def remove(self, path: Path, index: int) -> str:
        node = self._find(path)
        if node is None:
            raise LookupError(path)
        item = node.children[index]
        text = self.text
        if node.flow:
            comma = _COMMA.match(text, item.end)
            if comma:
                return text[: item.start] + text[item.end : comma.start(1)] + text[comma.end() :]
            comma = _COMMA.match(text, node.children[index - 1].end) if index else None
            between = text[comma.end() : item.start] if comma else ""
            return text[: comma.start(1) if comma else item.start] + between + text[item.end :]
        start = self._line_start(self._dash(node, index))
        text = text[:start] + text[self._next_line(item.end) :]
        is_empty = len(node.children) == 1
        return _Splicer(text, self.newline, blocks=True).put(path, []) if is_empty else text

    def _find(self, path: Path) -> Position | None:
        node = self.root
        for name in path:
            entry = node.entry(name) if node else None
            node = entry[1] if entry else None
        return node

    def _add(self, node: Position, more: object) -> str:
        """Put more items or keys after the last of a list or mapping."""
        if node.flow:
            at = node.children[-1].end if node.children else node.end - 1
            comma = ", " if node.children else ""
            return self.text[:at] + comma + flow_text(more)[1:-1] + self.text[at:]
        first = self._dash(node, 0) if node.kind == "list" else node.children[0].start
        at = self._next_line(node.end)
        return self.text[:at] + self._lines(more, self._column(first)) + self.text[at:]

    def _replace(self, parent: Position, key: Position, old: Position, value: object) -> str:
        text = self.text
        colon = _COLON.match(text, key.end)
        if parent.flow or parent.kind == "list" or colon is None:
            space = " " if old.start == old.end else ""
            return text[: old.start] + space + flow_text(value) + text[old.end :]
        block = block_text({"k": value}, self._column(key.start), self.blocks)
        first, _, rest = block.partition("\n")
        after_key, after_value = self._next_line(key.end), self._next_line(old.end)
        if old.start < after_key and old.end < after_key:  # the comment follows the old value
            comment = text[max(old.end, colon.end()) : after_key]
        else:
            comment = text[colon.end() : after_key] if old.start >= after_key else self.newline
        between = _LINE_END.split(text[after_key : self._line_start(old.start)])
        notes = [line + self.newline for line in between if line.strip()]
        head = text[: colon.end()] + first.lstrip()[2:] + comment + "".join(notes)
        return head + rest.replace("\n", self.newline) + text[max(after_key, after_value) :]

    def _dash(self, node: Position, index: int) -> int:
        """The `-` of an item in a list of lines."""
        if index == 0 and self.text[node.start] == "-":
            return node.start
        match = _DASH.search(self.text, node.children[index - 1].end if index else node.start)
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
