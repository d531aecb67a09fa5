"""Small pieces of the sentences that users read."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache

from skill_evals.util.regex import lazy

TAGS = "\U000e0000-\U000e007f"  # invisible copies of ASCII
# Their one use: a black flag, the code of a region such as `gbsct`, and a closing tag.
FLAG_TAGS = (
    "\U0001f3f4[\U000e0061-\U000e007a]{2}"
    "[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,4}\U000e007f"
)
# Emoji and scripts put two or three of these in a row. A long run can only be a code.
ZERO_WIDTH = "\u200b-\u200d\u2060-\u2064\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef"
LONG_RUN = 8

_BACKTICKS = lazy("`+")
_INVISIBLE = (
    f"(?P<flag>{FLAG_TAGS})|[{TAGS}\u202a-\u202e\u2066-\u2069]|[{ZERO_WIDTH}]{{{LONG_RUN},}}"
)
_HIDDEN = lazy(_INVISIBLE)
_UNPRINTABLE = lazy(f"{_INVISIBLE}|[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Text with its control and hidden characters escaped, so that it is one harmless line."""
    return _UNPRINTABLE.sub(lambda m: m["flag"] or m[0].encode("unicode_escape").decode(), text)


def revealed(text: str, escape: Callable[[str], str]) -> str:
    """Text with `escape` applied to what a reader would not see, or would see in another order."""
    return text if text.isascii() else _HIDDEN.sub(lambda m: m["flag"] or escape(m[0]), text)


def count(number: int, noun: str) -> str:
    """`1 skill`, `1,200 skills`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shorten(text: str, width: int = 80) -> str:
    """`text` on one line of at most `width` characters."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 3].rstrip() + "..."


def code(text: str, width: int = 80) -> str:
    """A user's name or value, set off for a message."""
    line = shorten(text, width)
    return f'"{line}"' if "`" in line or not line else f"`{line}`"


def fenced(text: str, language: str = "") -> str:
    """Text as a Markdown code block that nothing in it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def listed(items: Sequence[str], joiner: str = "and", most: int = 6) -> str:
    """`a, b and c`, with a count in place of the items past `most`."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known word that `word` most likely misspells."""
    by_lower = {name.lower(): name for name in sorted(known)}
    if not by_lower:
        return None
    from difflib import get_close_matches

    matches = get_close_matches(word[:200].lower(), by_lower, n=1, cutoff=cutoff)
    return by_lower[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str], otherwise: str, cutoff: float = 0.6) -> str:
    """A remedy that offers the nearest known word, or `otherwise` when none is near."""
    match = nearest(word, known, cutoff)
    return f"Did you mean {code(match)}?" if match else otherwise


def letters(name: str) -> str:
    """A key or a file's name without its case, joiners and blanks."""
    return "".join(filter(str.isalnum, name.lower()))


def misspelt(word: str, known: Collection[str]) -> str | None:
    """The known word that `word` can only be a slip for. `nearest` also takes other words."""
    typed = letters(word)
    same = (name for name in known if letters(name) == typed)
    slips = (name for name in known if _is_slip(typed, letters(name)))
    return next(same, None) or next(slips, None)


@lru_cache(maxsize=4096)
def _is_slip(typed: str, meant: str) -> bool:
    """Whether a letter differs, or two in a long word. A short word is too like other words."""
    if typed.removesuffix("s") == meant.removesuffix("s"):
        return True
    if typed[:1] != meant[:1] or abs(len(typed) - len(meant)) > 2:
        return False
    if len(meant) < 5:
        return sorted(typed) == sorted(meant)
    from difflib import SequenceMatcher

    shared = sum(block.size for block in SequenceMatcher(None, typed, meant).get_matching_blocks())
    return max(len(typed), len(meant)) - shared <= (1 if len(meant) < 8 else 2)


def visible(name: str) -> str:
    """A name as `code` sets it off, but with any stray or invisible blank in sight."""
    if name == name.strip() and name.isprintable():
        return code(name)
    return '"' + "".join(c if c.isprintable() else f"<U+{ord(c):04X}>" for c in name[:80]) + '"'
