"""Users' regular expressions, run so that none can hang a run or fill its memory."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

from skill_evals.util.regex import lazy

SECONDS = 2.0
_TOKEN = lazy(
    r"(?s)(?P<comment>\(\?#(?:\\.|[^\\)])*\))"
    r"|\(\?(?P<on>[a-zA-Z01]*)(?:-(?P<off>[a-zA-Z]+))?(?P<scope>[:)])"
    r"|\\.|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\\\]])*(?:\]|\Z)|."
)
_COUNT = lazy(r"\{([0-9]*)(,[0-9]*)?\}")
_VERBOSE_COUNT = lazy(r"\{(?:[0-9,\s]|#[^\n]*\n)*\}")
_LAYOUT = lazy(r"(?:\s|#[^\n]*)+")
# The engine writes out a repeat's minimum in full when it compiles.
_MAX_COPIES = 100_000


class PatternError(Exception):
    """A pattern that cannot be used. The text says why, and continues "the pattern ..."."""


def match_offsets(pattern: str, text: str, ignore_case: bool, most: int | None = None) -> list[int]:
    """Where each match starts, or each of the first `most`."""
    try:
        found = compiled(pattern, ignore_case).finditer(text, timeout=SECONDS)
        return [match.start() for match in islice(found, most)]
    except (TimeoutError, MemoryError):
        cause = "Avoid a repeat inside a repeat, such as `(a+)+`"
        raise PatternError(f"was stopped after {SECONDS:g} seconds. {cause}") from None


@lru_cache(maxsize=1024)
def compiled(pattern: str, ignore_case: bool = True) -> Any:
    """The pattern, ready to run. Raises PatternError."""
    import regex

    if _copies(pattern) > _MAX_COPIES:
        raise PatternError(f"repeats something more than {_MAX_COPIES:,} times")
    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, ValueError, OverflowError, RecursionError) as error:
        raise PatternError(f"is not a regular expression: {error}") from None


@dataclass
class _Group:
    """An open group, with the copies that its repeats make. `last` are those of its last item."""

    is_verbose: bool
    copies: int = 0
    last: int = 0

    def add(self, copies: int) -> None:
        self.copies += copies
        self.last = copies

    def repeat(self, least: int) -> None:
        # The engine makes one copy more for the loop, which tells when small repeats are nested.
        times = least + 1 if 0 < least < 10 else max(least, 1)
        self.copies -= self.last
        self.add(min(max(self.last, 1) * times, _MAX_COPIES + 1))


def _copies(pattern: str) -> int:
    """How many copies the engine would write out. Nested repeats multiply."""
    groups = [_Group(is_verbose=False)]
    at = 0
    while token := _TOKEN.match(pattern, at):
        group = groups[-1]
        if group.is_verbose and (layout := _LAYOUT.match(pattern, at)):
            at = layout.end()
            continue
        written = (_VERBOSE_COUNT if group.is_verbose else _COUNT).match(pattern, at)
        at = (written or token).end()
        if written and (count := _COUNT.fullmatch(_LAYOUT.sub("", written[0]))):
            if count[0] != "{1}":
                group.repeat(int(count[1].lstrip("0")[:12] or 0))
        elif token[0] == "+":
            group.repeat(1)
        else:
            _advance(groups, token)
    return sum(group.copies for group in groups)


def _advance(groups: list[_Group], token: re.Match[str]) -> None:
    """Take in a token that is no repeat."""
    group = groups[-1]
    if token["scope"]:
        is_verbose = (group.is_verbose or "x" in token["on"]) and "x" not in (token["off"] or "")
        if token["scope"] == ":":
            groups.append(_Group(is_verbose))
        else:
            group.is_verbose = is_verbose
    elif token[0] == "(":
        groups.append(_Group(group.is_verbose))
    elif token[0] == ")" and len(groups) > 1:
        groups.pop()
        groups[-1].add(group.copies)
    elif not token["comment"]:
        group.add(0)
