"""Words to the three kinds of term that are weighed: stems, stem pairs and letter n-grams."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from skill_evals.routing.scorer.words import FILLER_WORDS, STOP_WORDS, is_unspaced
from skill_evals.util.regex import lazy

View = Literal["stems", "pairs", "letters"]

_NGRAM = 5
_JOINERS = lazy(r"[-_.]")
_IS_CAMEL = lazy(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_HUMP = lazy(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_LATIN_ACCENT = lazy("(?<=[A-Za-z])[\u0300-\u036f]+")


class Word(NamedTuple):
    """A word's terms. `parts` are the stems that stand in the sentence, to be paired up."""

    stems: tuple[str, ...]
    parts: tuple[str, ...]
    letters: tuple[str, ...]
    is_filler: bool = False


@lru_cache(maxsize=200_000)
def analyze(word: str) -> Word:
    """`pre-commit` and `PostgreSQL` count both whole and by their pieces."""
    if is_unspaced(word):
        return Word((word,), (word,), tuple(word))
    if not word.isascii():
        decomposed = unicodedata.normalize("NFD", word)
        word = unicodedata.normalize("NFC", _LATIN_ACCENT.sub("", decomposed))
    stem = _stemmer()
    pieces = _JOINERS.split(word)
    parts = [stem(piece.casefold()) for piece in pieces if piece.lower() not in STOP_WORDS]
    whole = ["-".join(stem(piece.casefold()) for piece in pieces)] if len(pieces) > 1 else []
    humps = [hump.lower() for p in pieces if _IS_CAMEL.search(p) for hump in _HUMP.findall(p)]
    stems = (*whole, *parts, *(stem(hump) for hump in humps if hump not in STOP_WORDS))
    padded = f" {word.casefold()} "
    letters = tuple(padded[at : at + _NGRAM] for at in range(max(len(padded) - _NGRAM + 1, 1)))
    return Word(stems, tuple(parts), letters, _filler_stems().issuperset(stems))


def without_fillers(found: Sequence[str]) -> tuple[str, ...]:
    """The words that say what a text is about."""
    return tuple(word for word in found if not analyze(word).is_filler)


def terms(view: View, found: Sequence[str]) -> list[str]:
    """The terms of a text's words."""
    analyzed = map(analyze, found)
    if view == "pairs":
        return [f"{a} {b}" for a, b in pairwise(part for word in analyzed for part in word.parts)]
    return [term for word in analyzed for term in getattr(word, view)]


def positions(view: View, found: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Each term, after the position of the word that completes it."""
    last = None
    for position, word in enumerate(map(analyze, found)):
        if view != "pairs":
            yield from ((position, term) for term in getattr(word, view))
            continue
        for part in word.parts:
            if last is not None:
                yield position, f"{last} {part}"
            last = part


def sources(view: View, found: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each term with a word that it comes from. A pair comes twice, once for each of its words."""
    if view != "pairs":
        yield from ((term, word) for word in found for term in terms(view, [word]))
        return
    parts = ((part, word) for word in found for part in analyze(word).parts)
    for (a, first), (b, second) in pairwise(parts):
        yield f"{a} {b}", first
        yield f"{a} {b}", second


@cache
def _filler_stems() -> frozenset[str]:
    return frozenset(map(_stemmer(), FILLER_WORDS))


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.snowball import EnglishStemmer  # needs no downloaded data

    return lru_cache(maxsize=200_000)(EnglishStemmer().stem)
