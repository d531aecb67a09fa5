"""Prompts drawn from a description, so that an edit can be judged in a catalog with no cases."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skill_evals.routing.scorer.model import SkillEntry
from skill_evals.routing.scorer.words import FILLER_WORDS, words
from skill_evals.util.regex import lazy

_QUOTED = lazy(
    r'"([^"]{2,200})"|“([^”]{2,200})”|「([^」]{2,200})」'
    r"|(?<!\w)['‘](\w(?:[^'’]|(?<=\w)['’](?=\w)){1,200})['’](?!\w)"
)
_CUE = lazy(
    r"\b(?:(?:use|invoke|load|activate|apply|trigger)\w*(?: (?:this|it|skill|proactively|only))*"
    r" (?:when|whenever|for|to|if|on|before|after)"
    r"|triggers?(?: include| phrases|(?=:))|when the user)\b:?"
    r"|当|适用于|用于",
    re.IGNORECASE,
)
_SEPARATOR = lazy(r"[;:，；、()]|,(?!\d)|\s[—–-]+\s|\s(?:or|and) (?:when|for|if)\s|时使用")
_PREAMBLE = lazy(
    r"^(?:\W*(?:or|and|also|when|whenever|for|if|e\.g\.|such as|including)\s+)*"
    r"(?:(?:the |a )?(?:users?|you|someone|they)\s+)?"
    r"(?:(?:explicitly )?(?:wants?|needs?|asks?|asked|mentions?|says?|requests?)"
    r"(?: to| for| about)?\s+)?",
    re.IGNORECASE,
)
_LONGEST_CLAUSE = 10  # words


class Probe(NamedTuple):
    """A prompt drawn from a description.

    Two words from a list are weak: out of their sentence they may mean anything.
    """

    prompt: str
    is_weak: bool = False


def probes(entry: SkillEntry) -> list[Probe]:
    """Quoted phrases, "use when" clauses and their items, the opening sentence, and the name."""
    if not entry.visible:
        return []
    found = [p for at, text in enumerate(entry.claims) for p in _phrases(text, is_opening=at == 0)]
    if _word_count(name := entry.title.replace("-", " ")) > 1:
        found.append(Probe(name))
    distinct = {probe.prompt.casefold(): probe for probe in reversed(found)}
    return list(reversed(distinct.values()))


def _phrases(claim: str, is_opening: bool) -> Iterator[Probe]:
    for match in _QUOTED.finditer(claim):
        phrase = _trimmed(match.group(match.lastindex or 0))
        if _word_count(phrase):
            yield Probe(phrase, _word_count(phrase) < 2)
    unquoted = _QUOTED.sub(";", claim)
    cue = _CUE.search(unquoted)
    before_cue = unquoted[: cue.start()] if cue else unquoted
    if is_opening and _word_count(opening := _trimmed(before_cue.split(";")[0])) > 1:
        yield Probe(opening, _word_count(opening) < 3)
    if cue:
        for item in _SEPARATOR.split(unquoted[cue.end() :]):
            phrase = _trimmed(_PREAMBLE.sub("", item.strip()))
            if _word_count(phrase) > 1:
                yield Probe(phrase, _word_count(phrase) < 3)
        clause = _trimmed(_PREAMBLE.sub("", unquoted[cue.end() :].strip()))
        if ";" not in clause and 1 < _word_count(clause) <= _LONGEST_CLAUSE:
            yield Probe(clause, _word_count(clause) < 3)


def _trimmed(phrase: str) -> str:
    return phrase.strip(" ,.;:—–-。，")


def _word_count(phrase: str) -> int:
    return sum(word.lower() not in FILLER_WORDS for word in words(phrase))
