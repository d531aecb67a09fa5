"""Where each value and comment of a YAML text is written. An alias is a place of its own here."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import yaml

from skill_evals.util.regex import lazy

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_COMMENT = lazy(r"#[^\r\n]*")
_BLOCK_HEADER = lazy(r"(?:[&!]\S*\s+)*[|>][^\r\n]*")


@dataclass
class Position:
    """The place of a value. It ends with its last character, before any comment or blank line."""

    kind: Literal["scalar", "alias", "list", "mapping"]
    start: int
    end: int
    flow: bool = False
    name: str = ""
    children: list[Position] = field(default_factory=list)

    def entry(self, key: str | int) -> tuple[Position, Position] | None:
        """The key and value of a mapping, or an item of a list twice."""
        if self.kind == "list" and isinstance(key, int) and key < len(self.children):
            return self.children[key], self.children[key]
        return self._entries.get(key) if self.kind == "mapping" else None

    @cached_property
    def _entries(self) -> dict[str | int, tuple[Position, Position]]:
        pairs = list(zip(self.children[::2], self.children[1::2], strict=True))
        return {key.name: (key, value) for key, value in reversed(pairs)}


def positions(text: str) -> Position | None:
    """The top value of a text that is known to be valid, or None if it has none."""
    top = Position("list", 0, 0)
    stack = [top]
    event: Any
    for event in iter(_LOADER(text).get_event, None):
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.ScalarEvent):
            end = start + len(text[start:end].rstrip(" \t\r\n"))
            stack[-1].children.append(Position("scalar", start, end, name=event.value))
        elif isinstance(event, yaml.AliasEvent):
            stack[-1].children.append(Position("alias", start, end))
        elif isinstance(event, yaml.CollectionStartEvent):
            is_list = isinstance(event, yaml.SequenceStartEvent)
            place = Position("list" if is_list else "mapping", start, end, bool(event.flow_style))
            stack[-1].children.append(place)
            stack.append(place)
        elif isinstance(event, yaml.CollectionEndEvent):
            place = stack.pop()
            place.end = end if place.flow else place.children[-1].end
    root = next(iter(top.children), None)
    return root if root and root.end > root.start else None


class Comments:
    """The comments of a YAML text: each `#` outside a value, with the rest of its line."""

    def __init__(self, text: str, root: Position | None) -> None:
        self._starts: list[int] = []
        self._texts: list[str] = []
        done = 0
        for start, end in [*(_values(text, root) if root else ()), (len(text), len(text))]:
            for match in _COMMENT.finditer(text, done, start):
                self._starts.append(match.start())
                self._texts.append(match.group())
            done = end

    def between(self, start: int, end: int) -> list[str]:
        """Those that start between two offsets."""
        return self._texts[bisect_left(self._starts, start) : bisect_left(self._starts, end)]


def _values(text: str, node: Position) -> Iterator[tuple[int, int]]:
    """The offsets of each scalar and alias. The first line of a block may end in a comment."""
    if node.kind in ("scalar", "alias"):
        header = _BLOCK_HEADER.match(text, node.start, node.end)
        yield header.end() if header else node.start, node.end
    for child in node.children:
        yield from _values(text, child)
