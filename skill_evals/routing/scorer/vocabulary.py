"""Which of a prompt's words a skill has, in any form."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from skill_evals.routing.scorer.analyzer import analyze
from skill_evals.routing.scorer.model import KEPT_SENTENCES, SkillEntry
from skill_evals.routing.scorer.words import rejoined, words

_MAX_WORDS = 12


def stems_of(entry: SkillEntry) -> list[str]:
    """The stems of an entry's scored text."""
    text = (entry.title, *entry.claims) if entry.visible else ()
    return [stem for part in text for word in words(part) for stem in analyze(word).stems]


@lru_cache(maxsize=256)
def stem_set(entry: SkillEntry) -> frozenset[str]:
    """The same stems, kept for the many prompts that are held against one entry."""
    return frozenset(stems_of(entry))


@lru_cache(maxsize=KEPT_SENTENCES)
def content_words(prompt: str) -> Mapping[str, tuple[str, ...]]:
    """The prompt's words, fillers aside, each once and with its stems."""
    analyzed = {word.casefold(): analyze(word) for word in words(prompt)}
    return {word: terms.stems for word, terms in analyzed.items() if not terms.is_filler}


def lacking(prompt: str, entry: SkillEntry) -> tuple[str, ...]:
    """The prompt's words that the entry has in no form."""
    has = stem_set(entry)
    return display_words(w for w, stems in content_words(prompt).items() if has.isdisjoint(stems))


def display_words(found: Iterable[str]) -> tuple[str, ...]:
    """A few words for a message, from words in the prompt's order."""
    return tuple(rejoined(list(found))[:_MAX_WORDS])
