"""Changing a YAML file by splicing its text, so that comments, order and layout stay.

Each edit is read back and compared with the data that it should give. One that would mean
anything else, as an edit to a value that aliases share would, raises DocumentError.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from skill_evals.documents.json_reader import Key, json_path
from skill_evals.documents.source import DocumentError, Edit, Source
from skill_evals.documents.splice import spliced
from skill_evals.documents.yaml.data import YamlData
from skill_evals.documents.yaml.dump import storable
from skill_evals.documents.yaml.splicer import Splicer, is_same
from skill_evals.util.text import code

Path = Sequence[Key]


def put(source: Source, path: Path, value: object) -> Source:
    """Set the value at a path, adding the keys that are missing."""
    return _edit(source, path, lambda _: storable(value), lambda s, _: s.put(path, value))


def update(source: Source, path: Path, change: Callable[[Any], Any]) -> Source:
    """Change the value at a path by a function of it. Only what differs is written anew."""
    return _edit(source, path, lambda old: storable(change(old)), lambda s, data: s.update(*data))


def append(source: Source, path: Path, items: Sequence[object]) -> Source:
    """Add items to the list at a path, which may be missing or empty."""
    if not items:
        return source
    new = storable(items)
    return _edit(source, path, lambda old: [*(old or ()), *new], lambda s, _: s.append(path, new))


def remove(source: Source, path: Path, index: int) -> Source:
    """Take one item out of the list at a path. Its comments stay."""
    return remove_all(source, path, {index})


def remove_all(
    source: Source, path: Path, indexes: Collection[int], keep_comments: bool = True
) -> Source:
    """Take items out of the list at a path. Comments on the lines around them always stay."""
    if not indexes:
        return source
    gone = set(indexes)

    def without(items: list[object]) -> list[object]:
        return [item for index, item in enumerate(items) if index not in gone]

    return _edit(source, path, without, lambda s, _: s.remove(path, gone, keep_comments))


def comments_by_item(source: Source, path: Path) -> list[list[str]]:
    """The comments within each item of the list at a path."""
    try:
        return Splicer(_ended(source)).comments_by_item(path)
    except LookupError:
        raise _cannot_edit(YamlData(source), path) from None


def add_comments(source: Source, path: Path, by_index: Mapping[int, Sequence[str]]) -> Source:
    """Put comments on lines above items of the list at a path."""
    if not any(by_index.values()):
        return source
    return _edit(source, path, lambda old: old, lambda s, _: s.add_comments(path, by_index))


def _edit(
    source: Source,
    path: Path,
    change: Callable[[Any], Any],
    splice: Callable[[Splicer, tuple[Any, Any]], Sequence[Edit]],
) -> Source:
    """`change` gives the new value at `path`. `splice` gets the whole data before and after."""
    source = _ended(source)
    document = YamlData(source)
    with suppress(TypeError, LookupError, AttributeError):  # the path leads through another shape
        wanted = _changed(copy.deepcopy(document.data), path, change)
        # A block of text would take in a comment that is indented below it. Quotes cannot.
        for blocks in (True, False):
            edited = spliced(source, splice(Splicer(source, blocks), (document.data, wanted)))
            try:
                if is_same(YamlData(edited).data, wanted):
                    return edited
            except DocumentError as error:
                if error.cause == "limit":
                    raise
    raise _cannot_edit(document, path)


def _cannot_edit(document: YamlData, path: Path) -> DocumentError:
    message = f"{code(json_path(path))} cannot be edited without changing something else"
    fix = "Write it as a plain list or mapping, with no anchor or alias."
    return DocumentError("syntax", message, fix, document.span(path))


def _ended(source: Source) -> Source:
    """The text with a line end after its last line."""
    if source.text[-1:] in ("", "\r", "\n"):
        return source
    return Source(source.text + (source.newline or "\n"), source.encoding, source.bom)


def _changed(data: Any, path: Path, change: Callable[[Any], Any]) -> Any:
    if not path:
        return change(data)
    data = {} if data is None else data
    old = data[path[0]] if isinstance(path[0], int) else data.get(path[0])
    data[path[0]] = _changed(old, path[1:], change)
    return data
