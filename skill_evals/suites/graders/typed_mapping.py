"""A mapping of another runner's case, which knows the keys that nothing has read."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from skill_evals.util.text import code, visible

T = TypeVar("T")
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


class UnsupportedError(Exception):
    """Why a part of a case cannot be carried out. The message follows the part and a colon."""


class TypedMapping:
    """A mapping whose values are asked for by type. A null is absent, and a wrong type refused."""

    def __init__(self, data: Any, path: str = "") -> None:
        if not isinstance(data, Mapping):
            raise UnsupportedError(f"{code(path.rstrip('.')) if path else 'it'} is not a mapping")
        self._data = {key: value for key, value in data.items() if value is not None}
        self._path = path
        self._taken: set[str] = set()
        self._children: list[TypedMapping] = []

    def __contains__(self, key: str) -> bool:
        return key in self._data

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def name(self, key: str) -> str:
        """A key as messages give it."""
        return visible(f"{self._path}{key}")

    def take(self, key: str) -> Any:
        """The value, whatever it is."""
        self._taken.add(key)
        return self._data.get(key)

    def skip(self, *keys: str) -> None:
        """Pass over keys that are notes, or are read elsewhere."""
        self._taken.update(keys)

    def text(self, key: str, default: str | None = None) -> str:
        """A string, which with no default must be there. YAML may have read it as a number."""
        if key not in self and default is not None:
            return default
        return self._as_text(key, self.take(key))

    def texts(self, key: str) -> list[str]:
        """A list of strings, or one alone."""
        return [self._as_text(key, item) for item in self.items(key)]

    def items(self, key: str) -> list[Any]:
        """A list, or one value alone."""
        value = self.take(key)
        return value if isinstance(value, list) else [] if value is None else [value]

    def flag(self, key: str, default: bool = False) -> bool:
        """True or false."""
        value = self.take(key)
        if value is not None and not isinstance(value, bool):
            raise UnsupportedError(f"{self.name(key)} is not true or false")
        return default if value is None else value

    def number(self, key: str) -> float | None:
        """A number that is not negative."""
        value = self.take(key)
        if value is not None and not (type(value) in (int, float) and 0 <= value < math.inf):
            raise UnsupportedError(f"{self.name(key)} is not a number from 0 up")
        return None if value is None else float(min(value, 10**15))

    def count(self, key: str) -> int | None:
        """A whole number that is not negative."""
        value = self.number(key)
        if value is not None and not value.is_integer():
            raise UnsupportedError(f"{self.name(key)} is not a whole number")
        return None if value is None else int(value)

    def seconds(self, key: str) -> float | None:
        """A number of seconds, or a duration such as `90s` or `1.5m`."""
        if not isinstance(self._data.get(key), str):
            return self.number(key)
        match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?(ms|s|m|h)", self.text(key).strip())
        if match is None:
            raise UnsupportedError(f"{self.name(key)} is not a duration such as `90s`")
        return float(match[1]) * _SECONDS[match[2]]

    def choice(self, key: str, choices: Mapping[str, T], default: str | None = None) -> T:
        """What the word under the key stands for."""
        word = self.text(key, default)
        if word not in choices:
            raise UnsupportedError(f"{self.name(key)} is {code(word)}, which is not supported")
        return choices[word]

    def table(self, key: str) -> "TypedMapping":
        """The mapping under the key, which may be absent."""
        return self.within(key, self.take(key) if key in self else {})

    def tables(self, key: str) -> list["TypedMapping"]:
        """The mappings in the list under the key."""
        return [self.within(key, item) for item in self.items(key)]

    def within(self, key: str, data: Any) -> "TypedMapping":
        """A mapping that was taken from under the key. Its unread keys count as this table's."""
        self._children.append(TypedMapping(data, f"{self._path}{key}."))
        return self._children[-1]

    def unread(self) -> list[str]:
        """The names of the keys, at any depth, that hold something and were not asked for."""
        idle = (key for key in self._data if key not in self._taken)
        own = [self.name(key) for key in idle if self._data[key] not in ([], {}, "")]
        return list(dict.fromkeys(own + [n for child in self._children for n in child.unread()]))

    def _as_text(self, key: str, value: Any) -> str:
        if value is None:
            raise UnsupportedError(f"{self.name(key)} is missing")
        if type(value) not in (str, int, float) or value == "":
            raise UnsupportedError(f"{self.name(key)} is empty, or is not text")
        return str(value)
