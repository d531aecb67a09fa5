"""JSON, for programs. The schemas under `references/` describe each shape."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from skill_evals.util.text import revealed

if TYPE_CHECKING:
    from skill_evals.model.document import Document

FORMAT_VERSION = 1


def write(document: Document) -> str:
    """The document's data."""
    return dumps(document.data)


def dumps(data: object, pretty: bool = True) -> str:
    """JSON with its visible text unescaped, and a final line end."""
    text = json.dumps(data, indent=2 if pretty else None, ensure_ascii=False)
    return revealed(text, lambda hidden: json.dumps(hidden).strip('"')) + "\n"


def attributes(result: object, keys: str) -> dict[str, Any]:
    """The named attributes of a public result, whose names are promised to be its JSON keys."""
    return {key: getattr(result, key) for key in keys.split()}
