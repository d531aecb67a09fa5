"""How alike two skills' texts are, for all pairs, in bounded memory."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy import sparse

from skill_evals.routing.scorer.analyzer import analyze, without_fillers
from skill_evals.routing.scorer.index import Space
from skill_evals.routing.scorer.model import Similarity, SkillEntry
from skill_evals.routing.scorer.words import rejoined, words
from skill_evals.util.progress import set_progress

# Stem pairs are left out: a reworded twin shares none, and skills made from one template share all.
STEM_WEIGHT = 0.65
LETTER_WEIGHT = 0.35
NEIGHBOURS = 5
FLOOR = 0.12

_CHUNK = 256
_MAX_TERMS = 8


def similarities(entries: Sequence[SkillEntry], sets: Sequence[frozenset[str]]) -> list[Similarity]:
    """Each entry with its nearest neighbours among those that it is installed with."""
    # Names are left out: twins have different ones, and a family of skills shares a prefix.
    texts = [_content_words(entry.claims) if entry.visible else [] for entry in entries]
    stems, letters = (Space(view, texts, cap_idf=True) for view in ("stems", "letters"))
    rows = [stems.row(at) for at in range(len(entries))]
    spelling = [_spellings(stems, text) for text in texts]
    subjects = [_subjects(stems, entry) for entry in entries]
    refusals = [set(_spellings(stems, _content_words(entry.refusals))) for entry in entries]
    found = []
    for (a, b), cosine in sorted(dict(_nearest(stems, letters, sets)).items()):
        products = {t: round(rows[a][t] * rows[b][t], 6) for t in rows[a].keys() & rows[b].keys()}
        common = sorted(products, key=lambda term: (-products[term], term))
        top = set(common[:_MAX_TERMS])
        shared = [spelling[a][term] for term in common if term in top]
        if not "".join(shared).isascii():
            shared = rejoined([word for term, word in spelling[a].items() if term in top])
        both = ((a, b), (b, a))
        siblings = all(subjects[x] - rows[y].keys() for x, y in both)
        refused = max(_squared_norm(rows[y], refusals[x] - rows[x].keys()) for x, y in both)
        if shared:
            terms = tuple(dict.fromkeys(shared))
            found.append(Similarity(a, b, cosine, siblings, round(refused, 6), shared=terms))
    return found


def _squared_norm(row: Mapping[int, float], columns: set[int]) -> float:
    return sum(row.get(column, 0) ** 2 for column in columns)


def _content_words(sentences: Sequence[str]) -> list[list[str]]:
    return [without_fillers(words(sentence)) for sentence in sentences]


def _spellings(space: Space, text: Sequence[Sequence[str]]) -> dict[int, str]:
    """For each stem's column, in text order, the shortest word that has that stem."""
    found: dict[int, str] = {}
    for word in (word for sentence in text for word in sentence):
        pieces = [word, *word.split("-")] if "-" in word else [word]
        for piece in pieces:
            for stem in analyze(piece).stems:
                column = space.columns.get(stem)
                if column is not None and (column not in found or len(piece) < len(found[column])):
                    found[column] = piece.casefold()
    return found


def _subjects(space: Space, entry: SkillEntry) -> set[int]:
    """The columns of the proper names that a skill is called after: Azure, for azure-deploy."""
    proper = {
        stem
        for claim in entry.claims
        for word in words(claim.partition(" ")[2])  # any word may open a sentence in capitals
        if not word.islower() and word.isascii()
        for stem in analyze(word).stems
    }
    names = (entry.title, *entry.groups)
    named = {stem for name in names for word in words(name) for stem in analyze(word).parts}
    return {space.columns[stem] for stem in named & proper if stem in space.columns}


def _nearest(
    stems: Space, letters: Space, sets: Sequence[frozenset[str]]
) -> Iterator[tuple[tuple[int, int], float]]:
    left = sparse.hstack([stems.rows * STEM_WEIGHT, letters.rows * LETTER_WEIGHT]).tocsr()
    right = sparse.vstack([stems.transposed, letters.transposed]).tocsr()
    not_installed_with = {
        own: np.array([bool(other) and not own & other for other in sets])
        for own in set(sets)
        if own
    }
    for start in range(0, len(sets), _CHUNK):
        set_progress("comparing descriptions", start, len(sets))
        block = (left[start : start + _CHUNK] @ right).toarray().round(6)
        for at, row in enumerate(block, start):
            row[at] = 0
            if sets[at]:
                row[not_installed_with[sets[at]]] = 0
            floor = np.partition(row, -NEIGHBOURS)[-NEIGHBOURS] if len(row) > NEIGHBOURS else 0
            near = np.flatnonzero(row >= max(floor, FLOOR))
            for other in near[np.argsort(-row[near], kind="stable")][:NEIGHBOURS].tolist():
                yield (min(at, other), max(at, other)), min(float(row[other]), 1.0)
