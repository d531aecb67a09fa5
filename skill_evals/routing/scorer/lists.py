"""A sentence as a list of items. Punctuation alone divides it, so no lead-in has to be known."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skill_evals.util.regex import lazy

_QUOTED = lazy(
    r'"([^"]{2,200})"|“([^”]{2,200})”|「([^」]{2,200})」|«([^«»]{2,200})»'
    r"|(?<!\w)['‘](\w(?:[^'’]|(?<=\w)['’](?=\w)){1,200})['’](?!\w)"
)
_SEPARATOR = lazy(
    r"[;:，；：、()（）\[\]|•·—]|,(?!\d)|\s[–*/-]{1,3}\s|\s(?:or|and) (?=(?:when|for|if)\s)|时使用"
)
# The usual lead-ins, so that the first item after one comes out clean.
_LEAD_IN = lazy(
    r"\b(?:(?:use|invoke|load|activate|apply|trigger)\w{0,4}"
    r"(?: (?:this|it|skill|proactively|only)){0,4}"
    r" (?:when|whenever|for|to|if|on|before|after)"
    r"|triggers?(?: include| phrases|(?=:))|when the user)\b"
    r"|当|适用于|用于",
    re.IGNORECASE,
)
_PREAMBLE = lazy(
    r"\W{0,9}(?:(?:or|and|also|when|whenever|for|if|e\.g\.|such as|including)(?:\s|$)){0,4}"
    r"(?:(?:the |a )?(?:users?|you|someone|they)\s)?"
    r"(?:(?:explicitly )?(?:wants?|needs?|asks?|asked|mentions?|says?|requests?)"
    r"(?: to| for| about)?(?:\s|$))?",
    re.IGNORECASE,
)
_EDGE = " ,.;:—–-。，"


class Item(NamedTuple):
    """An item's text, and where in the sentence it starts."""

    text: str
    start: int
    is_quoted: bool


def items(sentence: str) -> Iterator[Item]:
    """The quoted phrases, and what stands between them and the punctuation, in order."""
    at = 0
    for match in _QUOTED.finditer(sentence):
        yield from _unquoted(sentence, at, match.start())
        yield from _trimmed(sentence, *match.span(match.lastindex or 0), is_quoted=True)
        at = match.end()
    yield from _unquoted(sentence, at, len(sentence))


def before_the_list(sentence: str) -> str:
    """The start of a sentence, up to a quote, a semicolon or a usual lead-in."""
    start = _QUOTED.split(sentence, maxsplit=1)[0].split(";")[0]
    return _LEAD_IN.split(start, maxsplit=1)[0].strip(_EDGE)


def _unquoted(sentence: str, start: int, end: int) -> Iterator[Item]:
    breaks = [m.span() for p in (_SEPARATOR, _LEAD_IN) for m in p.finditer(sentence, start, end)]
    for stop, resume in [*sorted(breaks), (end, end)]:
        if start < stop:
            preamble = _PREAMBLE.match(sentence, start, stop)
            assert preamble is not None  # all of its parts are optional
            has_words = any(map(str.isalpha, preamble[0]))
            yield from _trimmed(sentence, preamble.end() if has_words else start, stop, False)
        start = max(start, resume)


def _trimmed(sentence: str, start: int, end: int, is_quoted: bool) -> Iterator[Item]:
    text = sentence[start:end].lstrip(_EDGE)
    if text:
        yield Item(text.rstrip(_EDGE), end - len(text), is_quoted)
