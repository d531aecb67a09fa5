"""Keys that a format allows and nothing reads. Some are notes, and others are lost checks."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

from skill_evals.documents.hidden_causes import ODD_SPACE
from skill_evals.documents.json_reader import Key
from skill_evals.documents.schema import Violation, schema_of
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, listed, misspelt, visible

_NOTES = frozenset(
    {"comment", "comments", "description", "id", "metadata", "name", "note", "notes", "reason"}
    | {"title", "type", "why"}
)

_MEANT_AS_BLOCK = lazy(rf"(?:-|[a-z_]+:)?{ODD_SPACE}")

Path = tuple[Key, ...]


class KeyCheck:
    """The search for unread keys in the files of one schema.

    A key is reported if it misspells one that belongs there or, `with_misplaced`, if it belongs
    elsewhere in the file. Under the `closed` keys, whose values are all checks, any other key is.
    `foreign` are the keys that the format has for another tool's use.
    """

    def __init__(
        self,
        schema: str,
        *,
        with_misplaced: bool = True,
        closed: Collection[str] = (),
        foreign: Collection[str] = (),
    ) -> None:
        self._schema = schema
        self._with_misplaced = with_misplaced
        self._closed = closed
        self._foreign = foreign

    def unread(self, data: Any, path: Path = ()) -> Iterator[Violation]:
        """The unread keys in `data`, which stands at `path` in its file."""
        return self._below(data, schema_of(self._schema), path)

    def _below(self, data: Any, schema: Any, path: Path) -> Iterator[Violation]:
        if isinstance(data, list) and "items" in schema:
            for index, item in enumerate(data):
                yield from self._below(item, schema["items"], (*path, index))
        elif isinstance(data, str) and ("items" in schema or "properties" in schema):
            if _MEANT_AS_BLOCK.match(data):
                message = f"is read as the text {visible(data)}"
                yield Violation(path, message, "Type an ordinary space there.")
        elif isinstance(data, dict) and (known := schema.get("properties")):
            holder = next((key for key in reversed(path) if isinstance(key, str)), "")
            for key, value in data.items():
                if key in known:
                    yield from self._below(value, known[key], (*path, key))
                elif value not in (None, [], {}) and (fix := self._fix(key, holder, known, data)):
                    yield Violation((*path, key), "is not read", fix)

    def _fix(self, key: str, holder: str, known: Collection[str], beside: Any) -> str | None:
        if key in _NOTES or key in self._foreign or key.startswith(("$", "_", "x-")):
            return None
        if not key.isprintable():
            return f"It is written {visible(key)}: indent with ordinary spaces."
        meant = misspelt(key, known)
        if meant and (self._with_misplaced or meant not in beside):
            return f"Did you mean {code(meant)}?"
        longer = [name for name in known if name.endswith(f"_{key}")]
        if longer and holder in self._closed:
            return f"Did you mean {code(longer[0])}?"
        homes = _homes(self._schema)
        if self._with_misplaced and (meant := misspelt(key, homes)) and meant not in _NOTES:
            return f"{code(meant)} belongs {homes[meant]}."
        if holder in self._closed:
            return f"The keys here are {listed([code(name) for name in known], most=99)}."
        return None


@cache
def _homes(schema: str) -> dict[str, str]:
    """Where each key of a schema belongs, in words. Of several places it has the uppermost."""
    homes: dict[str, str] = {}
    waiting = [(schema_of(schema), "", "at the top level")]
    for node, holder, place in waiting:
        for key, child in node.get("properties", {}).items():
            homes.setdefault(key, place)
            waiting.append((child, key, f"under {code(key)}"))
        if "items" in node:
            waiting.append((node["items"], holder, f"in an item of {code(holder)}"))
    return homes
