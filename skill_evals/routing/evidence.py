"""Which pairs of skills an edit has set against each other, and how good the evidence is.

A probe that changes hands is weak evidence by itself: often the two skills only have a word or two
in common. Copied phrases, a labelled case, and an edit that reads like the other skill are better.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from skill_evals.routing.diff import Clash
from skill_evals.routing.edits import Edits
from skill_evals.routing.scorer.model import (
    Nearness,
    Phrase,
    SharedPhrases,
    SkillEntry,
    are_together,
)
from skill_evals.routing.scorer.neighbours import nearness
from skill_evals.routing.scorer.phrases import (
    STRETCH,
    phrase_index,
    size,
    tokens,
    without_references,
)
from skill_evals.routing.scorer.vocabulary import stems_of

NEAR = 0.2  # the cosine between what an edit added and another skill
VERY_NEAR = 0.4
NEAREST = 3  # with more than one prompt or phrase at stake, the other need only be among so many
FEW_WORDS = 2
MANY_PROMPTS = 3


class Evidence(IntEnum):
    """The grounds for a conflict, from the weakest. All but the first deserve a warning."""

    WORDS = 0  # the two have some words in common
    NEAR = 1  # and what the edit added reads like the other skill, or wins many of its prompts
    CASE = 2  # a labelled prompt is at stake
    COPY = 3  # the edit copies the other's phrases


class Conflict(NamedTuple):
    """An edited or new entry, one whose prompts or phrases it claims, and the grounds."""

    rival: int
    owner: int
    is_new: bool
    clashes: tuple[Clash, ...]
    copied: tuple[Phrase, ...]
    evidence: Evidence
    cosine: float

    @property
    def is_warned(self) -> bool:
        """Whether there is more to it than words in common."""
        return self.evidence > Evidence.WORDS

    @property
    def is_copy(self) -> bool:
        """Whether the copied phrases are the grounds."""
        return self.evidence == Evidence.COPY

    @property
    def weight(self) -> float:
        """A sort key: the kind of evidence, and then how near the two are."""
        return self.evidence + self.cosine / 2


def find_conflicts(edits: Edits, clashes: Sequence[Clash]) -> list[Conflict]:
    """The conflicts behind these clashes, and those of copied phrases, the best founded first."""
    if not edits.edited:
        return []
    entries = without_references(edits.after.entries)
    earlier = without_references(edits.before.entries)
    before = {at: earlier[edits.was[at]] if at in edits.was else None for at in edits.edited}
    gains = {at: _gained(entries[at], old) for at, old in before.items()}
    by_pair: dict[tuple[int, int], dict[frozenset[str], Clash]] = defaultdict(dict)
    for clash in clashes:
        # The words may be those of a skill's name, which the rival only refers to.
        if 2 * len(_stems(clash.added) & gains[clash.rival]) >= len(_stems(clash.added)):
            by_pair[clash.rival, clash.owner].setdefault(_stems([clash.prompt]), clash)
    sets = edits.after.sets
    copies = {
        (shared.first, shared.second): shared
        for shared in phrase_index(tuple(entries)).copied(before)
        if are_together(sets[shared.first], sets[shared.second])
    }
    pairs = sorted(by_pair.keys() | copies.keys())
    if not pairs:
        return []
    near = nearness(entries, gains, pairs, sets)

    def names(pair: tuple[int, int]) -> tuple[frozenset[str], frozenset[str]]:
        return _stems([entries[pair[0]].title]), _stems([entries[pair[1]].title])

    found: list[Conflict] = []
    for rival, of_rival in groupby(pairs, lambda pair: pair[0]):
        candidates = [
            _Candidate(p, names(p), list(by_pair[p].values()), copies.get(p), near[p])
            for p in of_rival
        ]
        found += _conflicts(candidates, is_new=rival not in edits.was)
    return sorted(found, key=lambda conflict: -conflict.weight)


class _Candidate(NamedTuple):
    pair: tuple[int, int]
    names: tuple[frozenset[str], frozenset[str]]  # as stems
    clashes: Sequence[Clash]
    copy: SharedPhrases | None
    near: Nearness

    @property
    def phrases(self) -> tuple[Phrase, ...]:
        return self.copy.phrases if self.copy else ()

    @property
    def at_stake(self) -> set[frozenset[str]]:
        """The prompts and the copied items of several words, as stems, so that each counts once."""
        texts = [clash.prompt for clash in self.clashes] + self._items
        return {_stems([text]) for text in texts}

    @property
    def is_direct(self) -> bool:
        """Whether something of the owner's own is at stake.

        The rival's phrases were only guessed to be the owner's, and a name is often just cited.
        """
        return bool(self._items) or any(
            clash.source in ("case", "phrase")
            or (clash.source == "name" and _stems([clash.prompt]) <= self.names[0])
            for clash in self.clashes
        )

    @property
    def _items(self) -> list[str]:
        return [phrase.text for phrase in self.phrases if phrase.is_item and phrase.size > 1]


def _conflicts(candidates: Sequence[_Candidate], is_new: bool) -> Iterator[Conflict]:
    """One rival's conflicts, less those that only come of the words taken from another owner."""
    weighed = [(_evidence(candidate, is_new), candidate) for candidate in candidates]
    taken: set[str] = set()
    for grounds, candidate in sorted(weighed, key=lambda w: (-w[0], -w[1].near.cosine)):
        clashes = tuple(candidate.clashes)
        words = _stems([word for clash in clashes for word in clash.added])
        words |= _stems([phrase.text for phrase in candidate.phrases])
        if grounds < Evidence.CASE and words <= taken:
            continue
        words |= candidate.near.shared
        is_slight = grounds == Evidence.NEAR and size(words - taken) <= FEW_WORDS
        evidence = Evidence.WORDS if is_slight else grounds
        if evidence > Evidence.WORDS:
            taken |= words
        elif len(clashes) < 2 and all(clash.is_weak for clash in clashes):
            continue  # one item of two words may mean something else out of its sentence
        cosine = candidate.near.cosine
        yield Conflict(*candidate.pair, is_new, clashes, candidate.phrases, evidence, cosine)


def _evidence(candidate: _Candidate, is_new: bool) -> Evidence:
    near = candidate.near
    phrases = candidate.phrases
    # Skills for two products are often made from one template, and still do not compete.
    is_template = is_new and near.siblings
    if any(phrase.is_quoted and phrase.size > 1 for phrase in phrases):
        return Evidence.COPY
    if candidate.copy and not is_template:
        is_long = sum(p.size for p in phrases if p.is_item) >= STRETCH and near.cosine >= NEAR
        if candidate.copy.is_list or (is_long and near.rank == 1):
            return Evidence.COPY
    if any(clash.is_clear for clash in candidate.clashes):
        return Evidence.CASE
    taken = [clash for clash in candidate.clashes if clash.kind == "taken"]
    is_contest = _is_near(candidate) or (candidate.is_direct and len(taken) >= MANY_PROMPTS)
    return Evidence.NEAR if is_contest and not is_template else Evidence.WORDS


def _is_near(candidate: _Candidate) -> bool:
    """Whether the edit reads like the owner. The less is at stake, the nearer it has to be."""
    near = candidate.near
    if near.cosine < (NEAR if candidate.is_direct else VERY_NEAR):
        return False
    at_stake = candidate.at_stake
    if len(at_stake) > 1:
        return near.rank <= NEAREST
    owner = candidate.names[1]
    return near.rank == 1 and any(size(stems) > FEW_WORDS or owner <= stems for stems in at_stake)


def _gained(entry: SkillEntry, old: SkillEntry | None) -> frozenset[str]:
    return frozenset(Counter(stems_of(entry)) - Counter(stems_of(old) if old else ()))


def _stems(texts: Sequence[str]) -> frozenset[str]:
    return frozenset(token.stem for text in texts for token in tokens(text))
