"""The baseline as it is stored. Users' own keys, of the file and of its entries, stay.

Sizes and fingerprints are in lists of their own, which a file need not have. So an entry is the
same in every release, and each reads the others' files.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from skill_evals.documents.data_file import DataFile
from skill_evals.documents.json_reader import JsonDocument
from skill_evals.documents.schema import violations
from skill_evals.lint.fingerprints import Fingerprint

FORMAT_VERSION = 1
_SIZES = "finding_sizes"
_FINGERPRINTS = "skill_fingerprints"
_IDENTITY = {"path": str, "rule": str, "subject": str}
_SHAPES: Mapping[str, Mapping[str, type]] = {
    "findings": {**_IDENTITY, "count": int},
    _SIZES: {**_IDENTITY, "size": int},
    _FINGERPRINTS: dict.fromkeys(("path", "name", "description", "opening", "lines"), str),
}


class BaselineEntry(NamedTuple):
    """A finding's identity. `path` starts from the baseline's folder."""

    path: str
    rule: str
    subject: str


@dataclass(eq=False)
class BaselineRow:
    """An entry of the file, which hides `count` findings of at most `size`.

    `data` is the row as written, and `position` its index.
    """

    entry: BaselineEntry
    count: int
    size: int | None
    data: Mapping[str, Any]
    position: int = 0


class BaselineFile:
    """A baseline's `rows`, and the `fingerprints` of their skills by the path of each SKILL.md."""

    def __init__(self, path: str, optional: bool) -> None:
        self.file = DataFile(path, JsonDocument, optional=optional).required()
        empty = {"format_version": FORMAT_VERSION, "findings": []}
        data: Any = self.file.data if self.file.exists else empty
        if not _is_as_written(data) and (fault := next(violations(data, "baseline"), None)):
            raise self.file.problem(*fault).fatal(path)
        self._data = data
        sizes = {_entry(item): item["size"] for item in data.get(_SIZES, ())}
        self.rows = [
            BaselineRow(_entry(item), item.get("count", 1), sizes.get(_entry(item)), item, position)
            for position, item in enumerate(data["findings"])
        ]
        self.fingerprints = {
            item["path"]: Fingerprint(
                item["name"], item["description"], item["opening"], tuple(item["lines"].split())
            )
            for item in data.get(_FINGERPRINTS, ())
        }

    def rewritten(
        self, rows: Iterable[BaselineRow], fingerprints: Mapping[str, Fingerprint]
    ) -> bytes:
        """The file with these rows and fingerprints in place of its own."""
        rows = sorted(rows, key=lambda row: row.entry)
        sizes = {row.entry: row.size for row in rows if row.size is not None}
        data = self._data | {
            "findings": [{**row.data, **_keys(row.entry), "count": row.count} for row in rows],
            _SIZES: [_keys(entry) | {"size": size} for entry, size in sizes.items()],
            _FINGERPRINTS: [
                {
                    "path": path,
                    "name": known.name,
                    "description": known.description,
                    "opening": known.opening,
                    "lines": " ".join(known.lines),
                }
                for path, known in sorted(fingerprints.items())
            ],
        }
        members = [
            f"  {_dumps(key)}: {_lines(value) if key in _SHAPES else _dumps(value)}"
            for key, value in data.items()
            if value or key not in (_SIZES, _FINGERPRINTS)
        ]
        source = self.file.source
        text = ("{\n" + ",\n".join(members) + "\n}\n").replace("\n", source.newline or "\n")
        return source.bom + text.encode(source.encoding, "backslashreplace")


def _entry(item: Mapping[str, Any]) -> BaselineEntry:
    return BaselineEntry(item["path"], item["rule"], item.get("subject", ""))


def _keys(entry: BaselineEntry) -> dict[str, str]:
    return {"path": entry.path, "rule": entry.rule, "subject": entry.subject}


def _dumps(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _lines(items: Sequence[object]) -> str:
    """A list with an item on each line, so that two branches' baselines merge."""
    return "[\n" + ",\n".join(f"    {_dumps(item)}" for item in items) + "\n  ]" if items else "[]"


def _is_as_written(data: Any) -> bool:
    """Whether the file has all that a rewrite gives it: a hook then needs no jsonschema."""
    if not isinstance(data, dict) or data.get("format_version") != FORMAT_VERSION:
        return False
    return "findings" in data and all(
        isinstance(items := data.get(name, []), list) and all(_has(shape, item) for item in items)
        for name, shape in _SHAPES.items()
    )


def _has(shape: Mapping[str, type], item: object) -> bool:
    return isinstance(item, dict) and all(type(item.get(key)) is shape[key] for key in shape)
