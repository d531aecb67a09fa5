"""JSON with comments and trailing commas, which agents allow in their settings."""

import json
from collections.abc import Sequence
from typing import Any

from skill_evals.documents.json_reader import Key
from skill_evals.documents.source import DocumentError, Source
from skill_evals.model.findings import FILE_START, Span


class Json5Document:
    """Parsed JSON5, with no positions. A text with no value is an empty object."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.data: Any
        try:
            # json5 takes a second for 50 kB, and an agent's state file may have megabytes.
            self.data = json.loads(source.text)
        except (ValueError, RecursionError):
            self.data = _parse(source)

    def span(self, path: Sequence[Key] = ()) -> Span:
        """The start of the file."""
        return FILE_START


def _parse(source: Source) -> object:
    import json5

    try:
        values, error, offset = json5.parse(f"[{source.text}\n]")  # a list may be empty
    except RecursionError:
        raise DocumentError("limit", "the JSON is nested too deeply", "Flatten it.") from None
    if error:
        at = source.span(min(max((offset or 0) - 1, 0), len(source.text)))
        raise DocumentError("syntax", "invalid JSON", "Correct the syntax here.", at)
    return values[0] if values else {}
