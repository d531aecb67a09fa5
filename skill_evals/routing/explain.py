"""The words behind a score."""

from __future__ import annotations

from collections.abc import Sequence

from skill_evals.model.explanation import Expectation, Explanation, Ranked
from skill_evals.routing.catalog import Lineup
from skill_evals.routing.scorer.analyzer import analyze
from skill_evals.routing.scorer.model import Query, Ranking
from skill_evals.routing.scorer.router import largest
from skill_evals.routing.scorer.vocabulary import lacking, telling_words
from skill_evals.routing.scorer.words import words


def explain(
    lineup: Lineup, prompt: str, expected: Sequence[int], pool: frozenset[int] | None, top: int
) -> Explanation:
    """The ranking for a prompt, and what the best of the `expected` entries lacks."""
    query = Query(prompt, tuple(expected), pool)
    (ranking,) = lineup.router.rank([query], top=max(len(lineup.entries), 1))
    entry = max(expected, key=ranking.score, default=None)
    listed = list(ranking.top[:top])
    if entry is not None and entry not in listed:
        listed.append(entry)
    named = lineup.router.named(query)
    rows = []
    for at in listed:
        score = ranking.score(at)
        shares = lineup.router.shares(prompt, at) if score else {}
        rank = ranking.top.index(at) + 1 if at in ranking.top else None
        adjustment = round(score - sum(shares.values()), 4) + 0.0
        label = lineup.entries[at].label
        rows.append(
            Ranked(label, rank, round(score, 4), largest(shares), named.get(at), adjustment)
        )
    return Explanation(
        prompt=prompt,
        agent=lineup.agent,
        has_words=bool(words(prompt)),
        winner=lineup.label(ranking.winner),
        score=round(ranking.score(ranking.winner), 4),
        runner_up=lineup.label(ranking.runner_up),
        margin=round(ranking.margin, 4),
        confident=ranking.confident,
        ranking=tuple(rows),
        expect=None if entry is None else _expectation(lineup, prompt, ranking, entry),
    )


def _expectation(lineup: Lineup, prompt: str, ranking: Ranking, at: int) -> Expectation:
    entry = lineup.entries[at]
    rival = None if ranking.winner == at else ranking.winner
    lacks = lacking(prompt, entry)
    refused = {
        s for clause in entry.refusals for word in words(clause) for s in analyze(word).stems
    }
    stems = telling_words(prompt)
    return Expectation(
        skill=entry.label,
        wins=ranking.winner == at,
        visible=entry.visible,
        lacks=lacks,
        turned_away=tuple(word for word in lacks if not refused.isdisjoint(stems.get(word, ()))),
        rival=lineup.label(rival),
        rival_words={} if rival is None else lineup.router.lead_words(prompt, rival, at),
    )
