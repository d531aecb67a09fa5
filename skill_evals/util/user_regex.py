"""Users' regular expressions, run so that none can hang a run or fill its memory."""

import math
from functools import lru_cache
from typing import Any

from skill_evals.util.regex import lazy

SECONDS = 2.0
_REPEAT = lazy(r"(?<![\\)}])\{(\d{1,12})[,}]")
_GROUP_REPEAT = lazy(r"[)}]\{(\d{1,12})[,}]")
# The engine writes out a repeat's minimum in full when it compiles.
_MAX_COPIES = 100_000


class PatternError(Exception):
    """A pattern that cannot be used. The text says why, and continues "the pattern ..."."""


def match_offsets(pattern: str, text: str, ignore_case: bool) -> list[int]:
    """Where each match starts."""
    try:
        found = compiled(pattern, ignore_case).finditer(text, timeout=SECONDS)
        return [match.start() for match in found]
    except (TimeoutError, MemoryError):
        cause = "Avoid a repeat inside a repeat, such as `(a+)+`"
        raise PatternError(f"was stopped after {SECONDS:g} seconds. {cause}") from None


@lru_cache(maxsize=1024)
def compiled(pattern: str, ignore_case: bool = True) -> Any:
    """The pattern, ready to run. Raises PatternError."""
    import regex

    innermost = max(map(int, _REPEAT.findall(pattern)), default=1)
    around = math.prod(max(int(number), 1) for number in _GROUP_REPEAT.findall(pattern))
    if max(innermost, 1) * around > _MAX_COPIES:
        raise PatternError(f"repeats something more than {_MAX_COPIES:,} times")
    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, ValueError, OverflowError, RecursionError) as error:
        raise PatternError(f"is not a regular expression: {error}") from None
