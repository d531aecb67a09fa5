"""The edits of a YAML text that change its data. `edit` applies them, and checks the result."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from skill_evals.documents.json_reader import Key
from skill_evals.documents.source import Edit, Source
from skill_evals.documents.yaml.dump import block_text, flow_text
from skill_evals.documents.yaml.positions import Comments, Position, positions
from skill_evals.util.regex import lazy

_LINE_END = lazy(r"\r\n?|\n")
_DASH = lazy(r"(?:(?<=[\r\n])|\A) *(-)(?=\s)")
_COMMA = lazy(r"(?:\s|#[^\r\n]*[\r\n])*(,[ \t]*)")
_COLON = lazy(r"[ \t]*:")
_INDENT = lazy(r" *")


def is_same(one: object, other: object) -> bool:
    """Whether two values are the same data. `==` would take true for 1."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


class Splicer:
    """An editor of a YAML text that ends with a line end. A wrong path raises LookupError.

    With `blocks`, a text of several lines is written as those lines.
    """

    def __init__(self, source: Source, blocks: bool = True) -> None:
        self._source = source
        self._text = source.text
        self._newline = source.newline or "\n"
        self._blocks = blocks
        self._root = positions(source.text)

    def put(self, path: Sequence[Key], value: object) -> list[Edit]:
        """Set the value at a path."""
        if self._root is None:
            end = len(self._text)
            return [Edit(end, end, self._lines(_nested(path, value), 0))]
        parent = self._root
        for depth, name in enumerate(path):
            entry = parent.entry(name)
            if entry is None:
                return [self._add(parent, _nested(path[depth:], value))]
            key, node = entry
            if depth + 1 == len(path) or node.kind == "scalar":
                return [self._replace(parent, key, node, _nested(path[depth + 1 :], value))]
            parent = node
        raise LookupError(path)

    def update(self, old: Any, new: Any) -> list[Edit]:
        """Turn the whole data, which is `old`, into `new`."""
        if self._root is None:
            return self.put((), new)
        return list(self._differences(self._root, old, new))

    def append(self, path: Sequence[Key], items: Sequence[object]) -> list[Edit]:
        """Add items to a list."""
        node = self._find(path)
        if node is None or node.kind == "scalar" or (node.kind == "list" and not node.children):
            return self.put(path, items)
        return [self._add(node, list(items))]

    def remove(
        self, path: Sequence[Key], indexes: Collection[int], keep_comments: bool
    ) -> list[Edit]:
        """Take items out of a list."""
        node = self._list(path)
        edits = []
        for index in indexes:
            start, end = self._extent(node, index)
            comments = self._comments.between(start, end) if keep_comments else []
            if node.flow:
                edits.append(Edit(start, end, self._flow_comments(comments, start)))
                edits += self._without_comma(node.children[index])
            else:
                edits.append(Edit(start, end, self._comment_lines(comments, self._indent(start))))
        kept = [item for index, item in enumerate(node.children) if index not in indexes]
        if node.flow and kept and kept[-1] is not node.children[-1]:
            edits += self._without_comma(kept[-1])
        if not node.flow and not kept:
            parent = self._find(path[:-1])
            entry = parent.entry(path[-1]) if parent else None
            colon = _COLON.match(self._text, entry[0].end) if entry else None
            if colon is None:
                raise LookupError(path)
            edits.append(Edit(colon.end(), colon.end(), " []"))
        return edits

    def comments_by_item(self, path: Sequence[Key]) -> list[list[str]]:
        """The comments that `remove` would take with each item of a list."""
        node = self._list(path)
        return [self._comments.between(*self._extent(node, i)) for i in range(len(node.children))]

    def add_comments(
        self, path: Sequence[Key], by_index: Mapping[int, Sequence[str]]
    ) -> list[Edit]:
        """Put comments above the lines on which items of a list start."""
        node = self._list(path)
        edits = []
        for index, comments in by_index.items():
            at = self._line_start(self._extent(node, index)[0])
            edits.append(Edit(at, at, self._comment_lines(comments, self._indent(at))))
        return edits

    @cached_property
    def _comments(self) -> Comments:
        return Comments(self._text, self._root)

    def _differences(self, node: Position, old: Any, new: Any) -> Iterator[Edit]:
        """The edits within a list or mapping that loses no item or key."""
        more: Any
        if isinstance(old, list):
            names: Collection[Key] = range(len(old))
            more = new[len(old) :]
        else:
            names = old
            more = {name: value for name, value in new.items() if name not in old}
        for name in names:
            if is_same(old[name], new[name]):
                continue
            entry = node.entry(name)
            if entry is None:  # it comes from a merge with `<<`
                more[name] = new[name]
            elif entry[1].children and _only_grows(old[name], new[name]):
                yield from self._differences(entry[1], old[name], new[name])
            else:
                yield self._replace(node, *entry, new[name])
        if more:
            yield self._add(node, more)

    def _find(self, path: Sequence[Key]) -> Position | None:
        node = self._root
        for name in path:
            entry = node.entry(name) if node else None
            node = entry[1] if entry else None
        return node

    def _list(self, path: Sequence[Key]) -> Position:
        node = self._find(path)
        if node is None or node.kind != "list":
            raise LookupError(path)
        return node

    def _extent(self, node: Position, index: int) -> tuple[int, int]:
        """The offsets of an item: in a list of lines, of its whole lines."""
        item = node.children[index]
        if node.flow:
            return item.start, item.end
        return self._line_start(self._dash(node, index)), self._next_line(item.end)

    def _without_comma(self, item: Position) -> list[Edit]:
        comma = _COMMA.match(self._text, item.end)
        if comma is None:
            return []
        is_before_comment = self._text.startswith("#", comma.end())  # which needs its blank
        return [Edit(comma.start(1), comma.end(), " " if is_before_comment else "")]

    def _add(self, node: Position, more: object) -> Edit:
        """Put more items or keys after the last of a list or mapping."""
        if node.flow:
            at = node.children[-1].end if node.children else node.end - 1
            comma = ", " if node.children else ""
            return Edit(at, at, comma + flow_text(more)[1:-1])
        first = self._dash(node, 0) if node.kind == "list" else node.children[0].start
        at = self._next_line(node.end)
        return Edit(at, at, self._lines(more, self._column(first)))

    def _replace(self, parent: Position, key: Position, old: Position, value: object) -> Edit:
        """Write a value in place of another. The comments within that one go above it."""
        text = self._text
        colon = _COLON.match(text, key.end)
        if parent.flow or parent.kind == "list" or colon is None:
            space = " " if old.start == old.end else ""
            comments = self._flow_comments(self._comments.between(old.start, old.end), old.start)
            return Edit(old.start, old.end, space + comments + flow_text(value))
        indent = self._column(key.start)
        first, _, rest = block_text({"k": value}, indent, self._blocks).partition("\n")
        after_key, after_value = self._next_line(key.end), self._next_line(old.end)
        if old.end < after_key:  # the comment follows the old value
            comments = text[max(old.end, colon.end()) : after_key]
        else:
            is_below = old.start >= after_key
            comments = (
                text[colon.end() : self._line_start(old.start)] if is_below else self._newline
            )
            within = self._comments.between(self._line_start(old.start), after_value)
            comments += self._comment_lines(within, indent + 2)
        new = first.lstrip()[2:] + comments + rest.replace("\n", self._newline)
        return Edit(colon.end(), max(after_key, after_value), new)

    def _dash(self, node: Position, index: int) -> int:
        """The `-` of an item in a list of lines."""
        if index == 0 and self._text[node.start] == "-":
            return node.start
        match = _DASH.search(self._text, node.children[index - 1].end if index else node.start)
        if match is None:
            raise LookupError(index)
        return match.start(1)

    def _lines(self, data: object, indent: int) -> str:
        return block_text(data, indent, self._blocks).replace("\n", self._newline)

    def _comment_lines(self, comments: Sequence[str], indent: int) -> str:
        return "".join(f"{' ' * indent}{comment}{self._newline}" for comment in comments)

    def _flow_comments(self, comments: Sequence[str], at: int) -> str:
        """Comments to put before the value at an offset, which stays in its column."""
        return "".join(f" {c}{self._newline}{' ' * self._column(at)}" for c in comments)

    def _line_start(self, at: int) -> int:
        return at - self._column(at)

    def _column(self, at: int) -> int:
        return self._source.span(at).column - 1

    def _indent(self, line_start: int) -> int:
        match = _INDENT.match(self._text, line_start)
        return len(match.group()) if match else 0

    def _next_line(self, at: int) -> int:
        match = _LINE_END.search(self._text, at)
        return match.end() if match else len(self._text)


def _only_grows(old: object, new: object) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() <= new.keys()
    return isinstance(old, list) and isinstance(new, list) and len(old) <= len(new)


def _nested(path: Sequence[Key], value: object) -> object:
    for name in reversed(path):
        value = {name: value}
    return value
