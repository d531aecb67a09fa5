"""Prompts drawn from a description, so that an edit can be judged in a catalog with no cases."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from skill_evals.routing.scorer.lists import before_the_list, items
from skill_evals.routing.scorer.model import KEPT_ENTRIES, SkillEntry
from skill_evals.routing.scorer.words import FILLER_WORDS, words


class Probe(NamedTuple):
    """A prompt drawn from a description.

    Two words from a list are weak: out of their sentence they may mean anything.
    """

    prompt: str
    is_weak: bool = False
    is_name: bool = False


@lru_cache(maxsize=KEPT_ENTRIES)
def probes(entry: SkillEntry) -> Sequence[Probe]:
    """The opening sentence, quoted phrases, the items of every list, and the name."""
    if not entry.visible:
        return []
    found = [p for at, text in enumerate(entry.claims) for p in _phrases(text, is_opening=at == 0)]
    if _word_count(name := entry.title.replace("-", " ")) > 1:
        found.append(Probe(name, is_name=True))
    distinct: dict[str, Probe] = {}
    for probe in found:
        distinct.setdefault(probe.prompt.casefold(), probe)
    return list(distinct.values())


def _phrases(claim: str, is_opening: bool) -> Iterator[Probe]:
    if is_opening and _word_count(opening := before_the_list(claim)) > 1:
        yield Probe(opening, _word_count(opening) < 3)
    for item in items(claim):
        least = 1 if item.is_quoted else 2
        if (length := _word_count(item.text)) >= least:
            yield Probe(item.text, is_weak=length == least)


def _word_count(phrase: str) -> int:
    return sum(word.lower() not in FILLER_WORDS for word in words(phrase))
