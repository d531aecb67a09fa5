"""The skills nearest to each skill, and to what an edit added. Names count here, twice."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from skill_evals.routing.scorer.index import TITLE_WEIGHT, Space, Text
from skill_evals.routing.scorer.model import Nearness, SkillEntry, are_together
from skill_evals.routing.scorer.similarity import are_siblings, nearest, sentence_words

SHOWN = 3
_FLOOR = 0.05


def neighbours(
    entries: Sequence[SkillEntry], sets: Sequence[frozenset[str]]
) -> list[list[tuple[int, float]]]:
    """For each entry, the nearest of those that it is installed with, and their cosines."""
    texts = _named_texts(entries)
    stems, letters = (Space(view, texts, cap_idf=True) for view in ("stems", "letters"))
    found = defaultdict(list)
    for at, other, cosine in nearest(stems, letters, sets, SHOWN, _FLOOR):
        found[at].append((other, cosine))
    return [found[at] for at in range(len(entries))]


def nearness(
    entries: Sequence[SkillEntry],
    gains: Mapping[int, frozenset[str]],
    pairs: Sequence[tuple[int, int]],
    sets: Sequence[frozenset[str]],
) -> dict[tuple[int, int], Nearness]:
    """For each pair, how near the stems that the first has gained are to the second."""
    space = Space("stems", _named_texts(entries), cap_idf=True)
    others_of = defaultdict(list)
    for edited, other in pairs:
        others_of[edited].append(other)
    found = {}
    for edited, others in others_of.items():
        row = space.row(edited)
        columns = {stem: space.columns.get(stem, -1) for stem in sorted(gains[edited])}
        gained = {stem: row[column] for stem, column in columns.items() if column in row}
        length = float(np.linalg.norm(list(gained.values()))) or 1.0
        cosines = (space.cosines([gained])[0] / length).round(6)
        cosines[edited] = 0
        if sets[edited]:
            cosines[[not are_together(sets[edited], other) for other in sets]] = 0
        for other in others:
            theirs = space.row(other)
            found[edited, other] = Nearness(
                cosine=float(cosines[other]),
                rank=int((cosines > cosines[other]).sum()) + 1,
                shared=frozenset(stem for stem in gained if columns[stem] in theirs),
                siblings=are_siblings(space, entries, edited, other),
            )
    return found


def _named_texts(entries: Sequence[SkillEntry]) -> list[Text]:
    return [
        sentence_words((entry.title,) * TITLE_WEIGHT + entry.claims) if entry.visible else ()
        for entry in entries
    ]
