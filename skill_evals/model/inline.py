"""Text within a line of a report, before any format has escaped it.

A plain string is one of our messages, in which what stands between backticks is code.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple


class Text(str):
    """A user's text, shown exactly as it is."""


class Code(str):
    """A name or a path, shown as code."""


class Styled(NamedTuple):
    """Content that is stressed, set apart as a detail, or struck out."""

    style: Literal["strong", "small", "struck"]
    content: Inline


class Badge(NamedTuple):
    """A verdict in the colour of its `tone`. One that `is_mark` has no background."""

    tone: str
    label: str
    is_mark: bool = False


Inline = str | Styled | Badge | list["Inline"]
_TONES = {"PASS": "pass", "FAIL": "fail", "ERROR": "warn", "FLAKY": "warn", "SKIP": "na"}


def verdict_badge(verdict: str) -> Badge:
    """The badge for PASS, FAIL, ERROR, FLAKY or SKIP, in any letter case."""
    return Badge(_TONES[verdict.upper()], verdict.upper())


def with_names(template: str, *names: str) -> list[Inline]:
    """Words of ours with a name, as code, in place of each `{}`."""
    first, *rest = template.split("{}")
    pairs = zip(map(Code, names), rest, strict=False)
    return [first, *(part for pair in pairs for part in pair)]


def separated(items: Iterable[Inline], separator: str) -> list[Inline]:
    """The items with a separator between each two."""
    return [part for item in items for part in (separator, item)][1:]


def as_plain(content: Inline, mark: Callable[[str], str] = str) -> str:
    """The words alone. `mark` sets off what is code."""
    if isinstance(content, str):
        return mark(content) if isinstance(content, Code) else content
    if isinstance(content, Badge):
        return content.label
    parts: Sequence[Inline] = [content.content] if isinstance(content, Styled) else content
    return "".join(as_plain(part, mark) for part in parts)
