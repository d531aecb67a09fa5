"""Settings come in layers: defaults, files, variables and flags. A later layer wins."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from skill_evals.documents.json_reader import Key


class Layer(NamedTuple):
    """The values from one source.

    `origin` says where the value at a path was given. Relative paths start from `folder`.
    """

    data: Mapping[str, Any]
    origin: Callable[[tuple[Key, ...]], str]
    folder: str = os.curdir


def named_layer(name: str, data: Mapping[str, Any]) -> Layer:
    """Values from a source that has no lines, such as a variable."""
    return Layer(data, lambda path: name)


def given(name: str, data: Mapping[str, Any]) -> Layer:
    """Values from flags or arguments, where None or an empty list means that none was given."""
    return named_layer(name, {k: v for k, v in data.items() if v not in (None, (), [])})


def comma_list(text: str) -> list[str]:
    """`a, b` as a list."""
    return [part.strip() for part in text.split(",") if part.strip()]


class MergedLayers:
    """Layers laid over each other. Tables merge, lists are replaced, and null is the default."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self._layers = layers
        self.data: dict[str, Any] = {}
        for layer in layers:
            self.data = _merged(self.data, layer.data)

    def origin(self, *path: Key) -> str:
        """The last source that gave this key of a table, else the last that gave the setting."""
        setting = str(path[0])
        giving = [layer for layer in self._layers if layer.data.get(setting) is not None]
        tables = [layer for layer in giving if isinstance(layer.data[setting], dict)]
        exact = [layer for layer in tables if set(path[1:2]) & layer.data[setting].keys()]
        return (exact or giving)[-1].origin(path) if giving else "the settings"


def _merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    data = dict(under)
    for key, value in over.items():
        is_table = isinstance(value, dict) and isinstance(data.get(key), dict)
        data[key] = _merged(data[key], value) if is_table else value
    return {key: value for key, value in data.items() if value is not None}
