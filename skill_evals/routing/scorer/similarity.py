"""How alike two skills' texts are, for all pairs, in bounded memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from skill_evals.routing.scorer.analyzer import analyze, without_fillers
from skill_evals.routing.scorer.boundaries import has_boundary
from skill_evals.routing.scorer.index import Space, Text
from skill_evals.routing.scorer.model import KEPT_ENTRIES, Similarity, SkillEntry, are_together
from skill_evals.routing.scorer.phrases import phrase_index, without_references
from skill_evals.routing.scorer.words import rejoined, words
from skill_evals.util.progress import set_progress

# Stem pairs are left out: a reworded twin shares none, and skills made from one template share all.
STEM_WEIGHT = 0.65
LETTER_WEIGHT = 0.35
NEIGHBOURS = 5
FLOOR = 0.12
# Refusals that cover this much of another skill are about it, named or not.
REFUSED = 0.1

_CHUNK = 256
_MAX_TERMS = 8


def similarities(entries: Sequence[SkillEntry], sets: Sequence[frozenset[str]]) -> list[Similarity]:
    """Each entry with the nearest that it is installed with, and any that has its phrases."""
    # Names are left out: twins have different ones, and a family of skills shares a prefix.
    texts = [sentence_words(entry.claims) if entry.visible else () for entry in entries]
    stems, letters = (Space(view, texts, cap_idf=True) for view in ("stems", "letters"))
    rows = [stems.row(at) for at in range(len(entries))]
    vocabulary = list(stems.columns)
    subjects = [_columns(stems, _subjects(entry)) for entry in entries]
    refusals = [_columns(stems, _spellings(sentence_words(entry.refusals))) for entry in entries]
    near = nearest(stems, letters, sets, NEIGHBOURS, FLOOR)
    cosines = {(min(a, b), max(a, b)): cosine for a, b, cosine in near}
    set_progress("comparing phrases")
    lists = {
        (shared.first, shared.second): shared.phrases
        for shared in phrase_index(tuple(without_references(entries))).shared()
        if shared.is_list and are_together(sets[shared.first], sets[shared.second])
    }
    cosines |= {pair: _cosine(stems, letters, *pair) for pair in lists.keys() - cosines.keys()}
    found = []
    for (a, b), cosine in sorted(cosines.items()):
        common = rows[a].keys() & rows[b].keys()
        products = sorted((-round(rows[a][term] * rows[b][term], 6), term) for term in common)
        top = [vocabulary[term] for _, term in products[:_MAX_TERMS]]
        spelling = _spellings(texts[a])
        shared = [spelling[stem] for stem in top]
        if not "".join(shared).isascii():
            shared = rejoined([word for stem, word in spelling.items() if stem in top])
        both = ((a, b), (b, a))
        siblings = all(subjects[x] - rows[y].keys() for x, y in both)
        bounded = any(
            has_boundary(entries[x], entries[y], _covers(refusals[x] - rows[x].keys(), rows[y]))
            for x, y in both
            if entries[x].refusals
        )
        phrases = lists.get((a, b), ())
        # Skills for two products are often made from one template.
        if siblings and not any(phrase.is_quoted for phrase in phrases):
            phrases = ()
        if shared:
            terms = tuple(dict.fromkeys(shared))
            found.append(
                Similarity(a, b, cosine, siblings, bounded, terms, tuple(p.text for p in phrases))
            )
    return found


def are_siblings(space: Space, entries: Sequence[SkillEntry], first: int, second: int) -> bool:
    """Whether each of the two is named for a product that the other never mentions."""
    both = ((first, second), (second, first))
    return all(_columns(space, _subjects(entries[x])) - space.row(y).keys() for x, y in both)


def _cosine(stems: Space, letters: Space, first: int, second: int) -> float:
    views = ((stems, STEM_WEIGHT), (letters, LETTER_WEIGHT))
    products = (s.rows[first].multiply(s.rows[second]).sum() * weight for s, weight in views)
    return round(float(sum(products)), 6)


def _covers(refused: set[int], row: Mapping[int, float]) -> bool:
    return round(sum(row.get(column, 0) ** 2 for column in refused), 6) >= REFUSED


@lru_cache(maxsize=2 * KEPT_ENTRIES)
def sentence_words(sentences: tuple[str, ...]) -> Text:
    """The words of each sentence, fillers aside."""
    return tuple(without_fillers(words(sentence)) for sentence in sentences)


def _columns(space: Space, stems: Iterable[str]) -> set[int]:
    return {space.columns[stem] for stem in stems if stem in space.columns}


@lru_cache(maxsize=2 * KEPT_ENTRIES)
def _spellings(text: Text) -> Mapping[str, str]:
    """For each stem, in text order, the shortest word that has it."""
    found: dict[str, str] = {}
    for word in (word for sentence in text for word in sentence):
        pieces = [word, *word.split("-")] if "-" in word else [word]
        for piece in pieces:
            for stem in analyze(piece).stems:
                if stem not in found or len(piece) < len(found[stem]):
                    found[stem] = piece.casefold()
    return found


@lru_cache(maxsize=KEPT_ENTRIES)
def _subjects(entry: SkillEntry) -> frozenset[str]:
    """The stems of the proper names that a skill is called after: Azure, for azure-deploy."""
    proper = {
        stem
        for claim in entry.claims
        for word in words(claim.partition(" ")[2])  # any word may open a sentence in capitals
        if not word.islower() and word.isascii()
        for stem in analyze(word).stems
    }
    names = (entry.title, *entry.groups)
    named = {stem for name in names for word in words(name) for stem in analyze(word).parts}
    return frozenset(named & proper)


def nearest(
    stems: Space, letters: Space, sets: Sequence[frozenset[str]], most: int, least: float
) -> Iterator[tuple[int, int, float]]:
    """Each entry with up to `most` others and their cosines, from `least` up, the nearest first."""
    left = sparse.hstack([stems.rows * STEM_WEIGHT, letters.rows * LETTER_WEIGHT]).tocsr()
    right = sparse.vstack([stems.transposed, letters.transposed]).tocsr()
    not_installed_with = {
        own: np.array([not are_together(own, other) for other in sets]) for own in set(sets) if own
    }
    for start in range(0, len(sets), _CHUNK):
        set_progress("comparing descriptions", start, len(sets))
        block = (left[start : start + _CHUNK] @ right).toarray().round(6)
        for at, row in enumerate(block, start):
            row[at] = 0
            if sets[at]:
                row[not_installed_with[sets[at]]] = 0
            floor = np.partition(row, -most)[-most] if len(row) > most else 0
            near = np.flatnonzero(row >= max(floor, least))
            for other in near[np.argsort(-row[near], kind="stable")][:most].tolist():
                yield at, other, min(float(row[other]), 1.0)
