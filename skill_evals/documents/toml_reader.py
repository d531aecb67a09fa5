"""TOML as plain data, and the line of a key on request."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from typing import Any

from skill_evals.documents.source import DocumentError, Source
from skill_evals.model.findings import FILE_START, Span
from skill_evals.util.regex import lazy

_PLACE = lazy(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")


def read_toml(source: Source) -> dict[str, Any]:
    """Parse the text. Raises DocumentError."""
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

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
        raise DocumentError("syntax", message, fix, at) from None


def key_span(source: Source, path: Sequence[str]) -> Span:
    """Where a key is written. The parser keeps no positions, so this searches part by part."""
    span = FILE_START
    for part in path:
        key = rf"""^[^#\n=]*?(?<![\w-])["']?({re.escape(part)})["']?[ \t]*[=.\]]"""
        start = span.start - span.column + 1
        if match := re.compile(key, re.MULTILINE).search(source.text, start):
            span = source.span(*match.span(1))
    return span
