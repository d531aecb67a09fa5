"""Text to words, in any script. Nothing here is heavy to import."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from skill_evals.routing.scorer.model import KEPT_SENTENCES
from skill_evals.util.regex import lazy

# Scripts written without spaces between words, and Korean, whose words carry their particles.
UNSPACED = (
    "\u0e00-\u0eff\u3040-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
)
# `\w` leaves out combining marks, which Indic scripts write their vowels with.
LETTERS = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])+"

_TOKEN = lazy(
    rf"([{UNSPACED}]+)|(\b[^\W_]/[^\W_]\b|{LETTERS}(?:[-_.]{LETTERS})*(?:\+\+|#)?)(?:['’]\w{{1,2}}\b)?"
)
_UNSPACED = lazy(f"[{UNSPACED}]")
_LONGEST_WORD = 64

# Function words only. scikit-learn's list also drops words that tell skills apart, such as
# find, show, name, system, front and back.
STOP_WORDS = frozenset(
    """
    a an the and or but if then else so as of to in on at by for from with without into onto over
    about via per than i me my mine we us our ours you your yours he him his she her it its they
    them their this that these those there here is am are was were be been being do does did doing
    have has had having can could should would will shall may might must what which who whom whose
    when where why how not no nor any some all each every both either such also just only very too
    please don doesn didn isn aren wasn weren won haven hasn shouldn wouldn couldn e.g i.e etc
    """.split()  # noqa: SIM905
)
# Words of asking, and of describing any skill. They say little, but a skill can be about one.
FILLER_WORDS = frozenset(
    """
    use user skill want need ask help mention say trigger like get let make new good thing something
    way one now look see give take go keep know think try up out more most much many other really
    actually still already because even someone
    """.split()  # noqa: SIM905
)


@lru_cache(maxsize=KEPT_SENTENCES)
def words(text: str) -> tuple[str, ...]:
    """The words that carry meaning, as written. Unspaced text gives overlapping pairs."""
    found = []
    for run, word in _TOKEN.findall(unicodedata.normalize("NFKC", text)):
        if run:
            found += [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
        elif word.lower() not in STOP_WORDS:
            found.append(word[:_LONGEST_WORD])
    return tuple(found)


def located_words(text: str) -> Iterator[tuple[str, int, int]]:
    """The same words, each with its start and end in `text`."""
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        if match[1]:
            for at in range(start, max(end - 1, start + 1)):
                yield text[at : min(at + 2, end)], at, min(at + 2, end)
        elif (word := unicodedata.normalize("NFKC", match[2])).lower() not in STOP_WORDS:
            yield word[:_LONGEST_WORD], start, end


def is_unspaced(word: str) -> bool:
    """Whether `word` is a pair of characters from unspaced text."""
    return not word.isascii() and _UNSPACED.match(word) is not None


def rejoined(found: list[str]) -> list[str]:
    """Words for showing, in text order: overlapping pairs are put together again."""
    shown: list[str] = []
    for word in found:
        if shown and len(word) == 2 and is_unspaced(word) and shown[-1][-1] == word[0]:
            shown[-1] += word[1]
        else:
            shown.append(word)
    return shown
