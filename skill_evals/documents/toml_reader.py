"""TOML as plain data, and the line of a key on request."""

import re
import sys
from collections.abc import Sequence
from typing import Any

from skill_evals.documents import limits
from skill_evals.documents.hidden_causes import with_cause
from skill_evals.documents.json_reader import Key
from skill_evals.documents.source import DocumentError, Source
from skill_evals.model.findings import FILE_START, Span
from skill_evals.util.regex import lazy

_PLACE = lazy(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")
# The parser's time and memory grow with the square of the parts of a dotted key.
_KEY_PART = r"""[ \t]*(?:[\w-]+|"[^"\n]*"|'[^'\n]*')[ \t]*\."""
_DEEP_KEY = lazy(rf"(?:(?<![^\r\n])|[\[{{,])(?:{_KEY_PART}){{{limits.NESTING}}}")


class TomlDocument:
    """Parsed TOML. Raises DocumentError."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.data: Any = _parse(source) if source.text else {}

    def span(self, path: Sequence[Key] = ()) -> Span:
        """Where a key is written. The parser keeps no positions, so this searches part by part."""
        span = FILE_START
        for part in path:
            key = rf"""^[^#\n=]*?(?<![\w-])["']?({re.escape(str(part))})["']?[ \t]*[=.\]]"""
            start = span.start - span.column + 1
            if match := re.compile(key, re.MULTILINE).search(self.source.text, start):
                span = self.source.span(*match.span(1))
        return span


def _parse(source: Source) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    if source.text.count(".") >= limits.NESTING and (key := _DEEP_KEY.search(source.text)):
        message = f"this key is nested more than {limits.NESTING} levels deep"
        raise DocumentError("limit", message, "Flatten it.", source.span(key.start()))
    try:
        return tomllib.loads(re.sub(r"\r\n?", "\n", source.text))
    except RecursionError:
        raise DocumentError("limit", "the TOML is nested too deeply", "Flatten it.") from None
    except ValueError as error:
        place = _PLACE.search(str(error))
        at = source.span(len(source.text.rstrip()))
        if place and place.group(1):
            at = Span(0, 0, int(place.group(1)), int(place.group(2)))
        reason = _PLACE.sub("", str(error))
        message = f"invalid TOML: {reason[0].lower()}{reason[1:]}"
        fix = "Correct the syntax here. Text needs straight quotes, and a path forward slashes."
        fault = DocumentError("syntax", message, fix, at)
        raise with_cause(fault, source, 0, len(source.text)) from None
