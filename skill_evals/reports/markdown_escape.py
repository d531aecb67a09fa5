"""Escaping for Markdown, so that users' text stays text."""

import re

from skill_evals.util.regex import lazy
from skill_evals.util.text import printable

# An underscore inside a word is harmless. GitHub adds math, mentions, issue links and bare links.
_SPECIAL = lazy(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LINKING = lazy(r"([@#])(?=\w)")
_CODE = lazy(r"`([^`]+)`")


def escape(text: str) -> str:
    """Text that renders as itself, anywhere but at the start of a line."""
    escaped = _SPECIAL.sub(lambda match: _entity(match.group()), printable(text))
    return _LINKING.sub(r"\1&#8203;", escaped)


def _entity(character: str) -> str:
    return {"<": "&lt;", ">": "&gt;", "&": "&amp;"}.get(character, "\\" + character)


def code(text: str) -> str:
    """Text as code. What a code span cannot hold safely in every renderer is escaped instead."""
    text = printable(text)
    if not text.strip() or re.search(r"[`|<>]|\\$", text):
        return escape(text) if text[:1].isalpha() else f"&#8203;{escape(text)}"
    return f"`{text}`"


def prose(message: str) -> str:
    """One of our messages: what stands between backticks is code, and the rest is escaped."""
    parts = _CODE.split(message)
    return "".join(code(part) if at % 2 else escape(part) for at, part in enumerate(parts))
