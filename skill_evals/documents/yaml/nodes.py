"""YAML values that know where they were written."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from skill_evals.documents.source import Source
from skill_evals.model.findings import Span

ScalarKind = Literal["text", "number", "boolean", "null"]


class Node:
    """A value between two offsets of a source."""

    __slots__ = ("end", "source", "start")

    def __init__(self, source: Source, start: int, end: int) -> None:
        self.source = source
        self.start = start
        self.end = end

    @property
    def span(self) -> Span:
        """Where the value is."""
        return self.source.span(self.start, self.end)

    @property
    def raw(self) -> str:
        """The value as written, quotes and all."""
        return self.source.text[self.start : self.end]

    @property
    def text(self) -> str | None:
        """The value without surrounding blanks, if it is a string."""
        return None

    @property
    def is_blank(self) -> bool:
        """Whether it is null or a string of blanks."""
        return False

    def describe(self) -> str:
        """What YAML takes it for, in a reader's words."""
        raise NotImplementedError

    def data(self) -> object:
        """Plain lists and dictionaries, for comparing. A scalar is its kind and its spelling."""
        raise NotImplementedError


class Scalar(Node):
    """A string, number, boolean or null. `value` is always the spelling, so `1.10` keeps its 0."""

    __slots__ = ("kind", "plain", "value")

    def __init__(
        self, source: Source, start: int, end: int, value: str, kind: ScalarKind, plain: bool
    ) -> None:
        super().__init__(source, start, end)
        self.value = value
        self.kind = kind
        self.plain = plain

    @property
    def text(self) -> str | None:
        return self.value.strip() if self.kind == "text" else None

    @property
    def is_blank(self) -> bool:
        return self.kind == "null" or not self.value.strip()

    def describe(self) -> str:
        return {"text": "text", "null": "empty"}.get(self.kind, f"a {self.kind}")

    def data(self) -> object:
        return self.kind, self.value


class Items(Node):
    """A list."""

    __slots__ = ("items",)

    def __init__(self, source: Source, start: int, end: int) -> None:
        super().__init__(source, start, end)
        self.items: list[Node] = []

    def describe(self) -> str:
        return "a list"

    def data(self) -> object:
        return [item.data() for item in self.items]


class Field(NamedTuple):
    """A key and its value."""

    key: Scalar
    value: Node


class Fields(Node):
    """A mapping. Keys are text, whatever they look like, and the last of a repeated key wins."""

    __slots__ = ("by_key",)

    def __init__(self, source: Source, start: int, end: int) -> None:
        super().__init__(source, start, end)
        self.by_key: dict[str, Field] = {}

    def __iter__(self) -> Iterator[Field]:
        return iter(self.by_key.values())

    def get(self, *keys: str) -> Node | None:
        """The value at a path of keys."""
        node: Node = self
        for key in keys:
            if not isinstance(node, Fields) or key not in node.by_key:
                return None
            node = node.by_key[key].value
        return node

    def string(self, *keys: str) -> str | None:
        """The string at a path of keys, unless it is blank."""
        node = self.get(*keys)
        return (node.text or None) if node else None

    def describe(self) -> str:
        return "a mapping"

    def data(self) -> object:
        return {key: field.value.data() for key, field in self.by_key.items()}
