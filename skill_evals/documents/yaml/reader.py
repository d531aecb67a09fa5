"""YAML to nodes, in one bounded pass over the parser's events.

Nothing recurses and no alias is expanded, so no input can exhaust the stack or the memory.
Scalars are typed by YAML 1.2, which agents use: `on`, `no` and dates are text.
"""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml

from skill_evals.documents import limits
from skill_evals.documents.hidden_causes import with_cause
from skill_evals.documents.source import Cause, DocumentError, Source
from skill_evals.documents.yaml.errors import QUOTE_IT, explain
from skill_evals.documents.yaml.nodes import Field, Fields, Items, Node, Scalar, ScalarKind
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_IGNORED_EVENTS = frozenset({yaml.StreamStartEvent, yaml.StreamEndEvent, yaml.DocumentEndEvent})
_FORBIDDEN = lazy("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_NOT_TEXT = lazy(
    r"(?P<null>~|null|Null|NULL|)"
    r"|(?P<boolean>true|True|TRUE|false|False|FALSE)"
    r"|(?P<number>[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
    r"|0o[0-7]+|0x[0-9a-fA-F]+|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)
_KINDS: dict[str | None, ScalarKind] = {"null": "null", "boolean": "boolean", "number": "number"}
_TAGS: dict[str, ScalarKind] = {
    "tag:yaml.org,2002:str": "text",
    "tag:yaml.org,2002:timestamp": "text",
    "tag:yaml.org,2002:int": "number",
    "tag:yaml.org,2002:float": "number",
    "tag:yaml.org,2002:bool": "boolean",
    "tag:yaml.org,2002:null": "null",
}


class Repeat(NamedTuple):
    """A key that one mapping has twice."""

    first: Scalar
    second: Scalar


class YamlTree(NamedTuple):
    """Parsed YAML: the top value, or None if there is none, and the repeated keys at any depth."""

    root: Node | None
    repeats: tuple[Repeat, ...]


def read_yaml(
    source: Source, start: int, end: int, max_values: int = limits.FRONTMATTER_VALUES
) -> YamlTree:
    """Read the YAML between two offsets. Raises DocumentError."""
    text = source.text[start:end]
    builder = _Builder(source, start, max_values)
    if match := _FORBIDDEN.search(text):
        message = f"YAML does not allow the character U+{ord(match.group()):04X}"
        raise builder.error("syntax", message, "Delete it.", start + match.start())
    try:
        for event in iter(_LOADER(text).get_event, None):
            builder.on_event(event)
    except yaml.MarkedYAMLError as error:
        # The scanner reads ahead of its events, and from PyYAML 6.0.4 has a limit of its own.
        if re.search("depth|nest|flow level", f"{error.problem} {error.context}"):
            raise builder.too_deep(start + getattr(error.problem_mark, "index", 0)) from None
        fault = explain(error, source, start, builder.last_key)
        raise with_cause(fault, source, start, end) from None
    except yaml.YAMLError as error:
        raise builder.error("syntax", f"invalid YAML: {error}", QUOTE_IT, start) from None
    return YamlTree(builder.root, tuple(builder.repeats))


@dataclass
class _OpenCollection:
    """A list or mapping whose end has not been read, and the totals when it began."""

    node: Items | Fields
    anchor: str | None
    values: int
    characters: int
    key: Scalar | None = None
    depth: int = 1
    merged: Node | None = None


# With aliases expanded: values, characters, and levels.
_Size = tuple[int, int, int]


class _Builder:
    def __init__(self, source: Source, offset: int, max_values: int) -> None:
        self.source = source
        self.max_values = max_values
        self.offset = offset
        self.root: Node | None = None
        self.repeats: list[Repeat] = []
        self.last_key: Scalar | None = None
        self._open: list[_OpenCollection] = []
        self._anchors: dict[str, tuple[Node, _Size]] = {}
        self._values = 0
        self._characters = 0

    def error(self, cause: Cause, message: str, fix: str, at: int) -> DocumentError:
        return DocumentError(cause, message, fix, self.source.span(at))

    def too_deep(self, at: int) -> DocumentError:
        message = f"the YAML is nested more than {limits.NESTING} levels deep"
        return self.error("limit", message, "Flatten it, or move the data to a file.", at)

    def on_event(self, event: Any) -> None:
        if type(event) in _IGNORED_EVENTS:
            return
        start, end = self.offset + event.start_mark.index, self.offset + event.end_mark.index
        if isinstance(event, yaml.ScalarEvent):
            kind = self._kind(event, start)
            node = Scalar(self.source, start, end, event.value, kind, plain=not event.style)
            self._grow(1, len(event.value), 0, start)
            self._add(node, (1, len(event.value), 0), event.anchor)
        elif isinstance(event, yaml.CollectionStartEvent):
            shape = Fields if isinstance(event, yaml.MappingStartEvent) else Items
            opened = shape(self.source, start, end)
            self._open.append(_OpenCollection(opened, event.anchor, self._values, self._characters))
            self._grow(1, 0, 0, start)
        elif isinstance(event, yaml.CollectionEndEvent):
            self._close(end)
        elif isinstance(event, yaml.AliasEvent):
            self._alias(event.anchor or "", start)
        elif isinstance(event, yaml.DocumentStartEvent) and self.root is not None:
            fix = "Remove this line, or make it `---` alone if the frontmatter ends here."
            raise self.error("syntax", "a second YAML document starts here", fix, start)

    def _kind(self, event: Any, start: int) -> ScalarKind:
        if event.tag is None:
            match = None if event.style else _NOT_TEXT.fullmatch(event.value)
            return _KINDS[match.lastgroup] if match else "text"
        if event.tag not in _TAGS:
            message = "a value that starts with `!` is a YAML tag, and agents know no such tag"
            raise self.error("syntax", message, QUOTE_IT, start)
        return _TAGS[event.tag]

    def _grow(self, values: int, characters: int, depth: int, at: int) -> None:
        self._values += values
        self._characters += characters
        if len(self._open) + depth > limits.NESTING:
            raise self.too_deep(at)
        if self._values > self.max_values or self._characters > limits.YAML_CHARACTERS:
            message = (
                f"with its aliases expanded, the YAML is over the limit of {self.max_values:,} "
                f"values or {limits.YAML_CHARACTERS:,} characters"
            )
            raise self.error("limit", message, "Move the data to a file of its own.", at)

    def _alias(self, name: str, start: int) -> None:
        if name not in self._anchors:
            message = f"{code('*' + name)} is a YAML alias, and no finished value has that anchor"
            raise self.error("syntax", message, QUOTE_IT, start)
        node, size = self._anchors[name]
        self._grow(*size, start)
        self._add(node, size, None)

    def _close(self, end: int) -> None:
        done = self._open.pop()
        done.node.end = end
        if isinstance(done.node, Fields) and done.merged is not None:
            self._merge(done.node, done.merged)
        size = (self._values - done.values, self._characters - done.characters, done.depth)
        self._add(done.node, size, done.anchor)

    def _merge(self, into: Fields, merged: Node) -> None:
        layers = [into]
        for other in merged.items if isinstance(merged, Items) else [merged]:
            if not isinstance(other, Fields):
                message = f"`<<` merges mappings, and this is {other.describe()}"
                raise self.error("syntax", message, "Write the keys out.", other.start)
            layers.append(other)
        into.by_key = {field.key.value: field for layer in reversed(layers) for field in layer}

    def _add(self, node: Node, size: _Size, anchor: str | None) -> None:
        if anchor is not None:
            self._anchors[anchor] = node, size
        if not self._open:
            self.root = node
            return
        parent = self._open[-1]
        if size[2] >= parent.depth:
            parent.depth = size[2] + 1
        if isinstance(parent.node, Items):
            parent.node.items.append(node)
        elif parent.key is not None:
            self._set(parent, parent.node, parent.key, node)
            parent.key = None
        elif isinstance(node, Scalar):
            parent.key = self.last_key = node
        else:
            message = f"YAML reads {code(node.raw, 40)} as a key that is {node.describe()}"
            raise self.error("syntax", message, QUOTE_IT, node.start)

    def _set(self, parent: _OpenCollection, fields: Fields, key: Scalar, value: Node) -> None:
        if key.plain and key.value == "<<":
            parent.merged = value
            return
        if key.value in fields.by_key:
            self.repeats.append(Repeat(fields.by_key[key.value].key, key))
        fields.by_key[key.value] = Field(key, value)
