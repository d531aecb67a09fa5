"""A YAML file as plain data, with the same interface as a JSON one."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from skill_evals.documents import limits
from skill_evals.documents.json_reader import Key, repeated_key
from skill_evals.documents.source import Source
from skill_evals.documents.yaml.nodes import Fields, Items, Node, Scalar
from skill_evals.documents.yaml.reader import read_yaml
from skill_evals.model.findings import FILE_START, Span


class YamlData:
    """Parsed YAML of bounded size with no repeated key. Raises DocumentError."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._root, repeats = read_yaml(source, 0, len(source.text), limits.DATA_VALUES)
        if repeats:
            first, second = repeats[0]
            raise repeated_key(first.value, first.span, second.span)
        self.data: Any = _plain(self._root)

    def span(self, path: Sequence[Key] = ()) -> Span:
        """Where the value at `path` is, or else the nearest value that holds that path."""
        node = self._root
        for key in path:
            if isinstance(node, Items) and isinstance(key, int) and key < len(node.items):
                node = node.items[key]
            elif isinstance(node, Fields) and node.get(str(key)):
                node = node.get(str(key))
            else:
                break
        return node.span if node else FILE_START


def _plain(node: Node | None) -> object:
    if isinstance(node, Items):
        return [_plain(item) for item in node.items]
    if isinstance(node, Fields):
        return {key.value: _plain(value) for key, value in node}
    if not isinstance(node, Scalar) or node.kind == "null":
        return None
    if node.kind == "boolean":
        return node.value.lower() == "true"
    if node.kind == "number":
        for number in (int, float):
            with suppress(ValueError):
                return number(node.value)
    return node.value
