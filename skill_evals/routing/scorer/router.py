"""Ranking skills for prompts: the cosine, the effect of naming a skill, and confidence."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from skill_evals.routing.scorer.mentions import MentionKind, Mentions
from skill_evals.routing.scorer.model import Query, Ranking, Similarity, SkillEntry
from skill_evals.util.cache import cached, digest
from skill_evals.util.progress import set_progress

if TYPE_CHECKING:
    from skill_evals.routing.scorer.index import Index, Scores

# Naming a skill closes this share of the gap between its cosine and 1.
NAMING_BOOST: Mapping[MentionKind, float] = {
    "call": 0.9,
    "command": 0.35,
    "name": 0.2,
    "phrase": 0.1,
    "word": 0.01,
}
CALL_PENALTY = 0.25

_CHUNK = 256  # prompts at a time: memory stays flat however many there are
_DECIMALS = 6  # scores are compared after rounding, so machines agree on ties
TOP = 5


def is_confident(scores: Sequence[float], reliance: float) -> bool:
    """Whether the first score leads widely enough to trust.

    A lead is worth less when it rests on one word, and when two rivals are close rather than one.
    The factors were fitted to labelled prompts, for 95% right: see `docs/routing.md`.
    """
    second, third, *_ = sorted([*scores[1:], 0.0, 0.0], reverse=True)
    lead = scores[0] * (1 - 0.4 * reliance) - 1.25 * second - 0.3 * third
    return round(scores[0], _DECIMALS) >= 0.08 and round(lead, _DECIMALS) >= 0.016


def largest_shares(shares: Mapping[str, float]) -> dict[str, float]:
    """The shares that still show at three decimals, the largest first."""
    ordered = sorted(shares.items(), key=lambda item: (-round(item[1], 6), item[0]))
    return {word: round(share, 4) for word, share in ordered if share >= 0.0005}


@lru_cache(maxsize=2)  # the base's outlasts each save of a watch
def _index_of(entries: tuple[SkillEntry, ...]) -> Index:
    set_progress("loading the scorer")
    from skill_evals.routing.scorer.index import Index

    set_progress("indexing descriptions")
    return Index(entries)


class Router:
    """Scores prompts against entries. The index is built on the first prompt, and only then."""

    def __init__(self, entries: Sequence[SkillEntry]) -> None:
        self.entries = entries

    @cached_property
    def index(self) -> Index:
        """The TF-IDF vectors."""
        return _index_of(tuple(self.entries))

    @cached_property
    def mentions(self) -> Mentions:
        """The names that prompts may call entries by."""
        return Mentions(self.entries)

    def rank(self, queries: Sequence[Query], top: int = TOP) -> list[Ranking]:
        """A ranking for each query. A tie goes to the earlier entry."""
        if not self.entries or not queries:
            return [Ranking((), {}, False) for _ in queries]

        def key() -> object:
            pools = {query.pool for query in queries}
            digests = {pool: None if pool is None else digest(sorted(pool)) for pool in pools}
            return "rank", top, [(q.prompt, q.wanted, digests[q.pool]) for q in queries]

        found = self._cached(key, lambda: self._rank_all(queries, top))
        return [Ranking(tuple(best), dict(scores), confident) for best, scores, confident in found]

    def shares(self, prompt: str, entry: int) -> dict[str, float]:
        """What each of the prompt's words adds to an entry's cosine."""
        key = ("shares", prompt, entry)
        return dict(self._cached(lambda: key, lambda: self.index.shares(prompt, entry)))

    def lead_words(self, prompt: str, rival: int, entry: int | None) -> dict[str, float]:
        """The words that give `rival` more than they give `entry`, the largest lead first."""
        ours = {} if entry is None else self.shares(prompt, entry)
        theirs = self.shares(prompt, rival)
        return largest_shares({word: share - ours.get(word, 0.0) for word, share in theirs.items()})

    def similarities(self, sets: Sequence[frozenset[str]]) -> list[Similarity]:
        """Each entry with those most like it. `sets` says which are installed together."""

        def compute() -> list[Similarity]:
            set_progress("loading the scorer")
            from skill_evals.routing.scorer.similarity import similarities

            return similarities(self.entries, sets)

        found = self._cached(lambda: ("pairs", list(map(sorted, sets))), compute)
        return [
            Similarity._make((*numbers, tuple(shared), tuple(phrases)))
            for *numbers, shared, phrases in found
        ]

    def neighbours(self, sets: Sequence[frozenset[str]]) -> list[list[tuple[int, float]]]:
        """For each entry, the nearest with names counted, and their cosines."""

        def compute() -> object:
            from skill_evals.routing.scorer.neighbours import neighbours

            return neighbours(self.entries, sets)

        found = self._cached(lambda: ("neighbours", list(map(sorted, sets))), compute)
        return [[(other, cosine) for other, cosine in nearest] for nearest in found]

    def _cached(self, key: Callable[[], object], compute: Callable[[], Any]) -> Any:
        """The cached result, so that a run with no changed description or case loads no scorer."""
        return cached(lambda: (self._digest, key()), compute)

    @cached_property
    def _digest(self) -> str:
        return digest(list(map(tuple, self.entries)))

    def _rank_all(self, queries: Sequence[Query], top: int) -> list[object]:
        found: list[object] = []
        for start in range(0, len(queries), _CHUNK):
            chunk = queries[start : start + _CHUNK]
            rows = self.index.cosines([query.prompt for query in chunk])
            set_progress("routing prompts", start, len(queries))
            for query, row in zip(chunk, rows, strict=True):
                best, scores, confident = self._rank(query, row, top)
                found.append((best, list(scores.items()), confident))
        return found

    def named(self, query: Query) -> dict[int, MentionKind]:
        """The competing entries that the prompt names. A hidden one can only be called."""
        return {
            entry: how
            for entry, how in self.mentions.find(query.prompt).items()
            if (self.entries[entry].visible or how == "call")
            and (query.pool is None or entry in query.pool)
        }

    def _rank(self, query: Query, cosines: Scores, top: int) -> Ranking:
        import numpy as np

        named = self.named(query)
        scores = cosines.copy()
        for entry, how in named.items():
            scores[entry] += NAMING_BOOST[how] * (1 - scores[entry])
        if called := [entry for entry, how in named.items() if how == "call"]:
            kept = scores[called]
            scores = np.maximum(scores - CALL_PENALTY, 0)
            scores[called] = kept
        scores = np.minimum(scores, 1).round(_DECIMALS)
        competing = scores
        if query.pool is not None:
            competing = np.zeros_like(scores)
            members = np.fromiter(query.pool, int, len(query.pool))
            competing[members] = scores[members]
        floor = np.partition(competing, -top)[-top] if len(competing) > top else 0
        near = np.flatnonzero((competing >= floor) & (competing > 0))
        best = near[np.argsort(-competing[near], kind="stable")][:top].tolist()
        # Ordinary words that happen to be a name may tip a verdict, but they make none sure.
        evidence = [
            scores[entry] if called or named.get(entry) == "command" else cosines[entry]
            for entry in best
        ]
        # Reliance costs as much as all the rest, so it is computed only where it can matter.
        could_be = bool(best) and is_confident(evidence, reliance=0)
        confident = could_be and is_confident(evidence, self.index.reliance(query.prompt, best[0]))
        known = {entry: float(scores[entry]) for entry in (*best, *query.wanted)}
        return Ranking(tuple(best), known, bool(confident))
