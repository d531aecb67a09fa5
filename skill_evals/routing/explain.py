"""The words behind a score."""

from __future__ import annotations

from collections.abc import Sequence

from skill_evals.model.explanation import Expectation, Explanation, Ranked
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.scorer.analyzer import analyze
from skill_evals.routing.scorer.model import Query, Ranking
from skill_evals.routing.scorer.router import largest
from skill_evals.routing.scorer.vocabulary import content_words, lacking
from skill_evals.routing.scorer.words import words


def explain(
    routing_catalog: RoutingCatalog,
    prompt: str,
    expected: Sequence[int],
    pool: frozenset[int] | None,
    top: int,
) -> Explanation:
    """The ranking for a prompt, and what the best of the `expected` entries lacks."""
    query = Query(prompt, tuple(expected), pool)
    (ranking,) = routing_catalog.router.rank([query], top=max(len(routing_catalog.entries), 1))
    entry = max(expected, key=ranking.score, default=None)
    listed = list(ranking.top[:top])
    if entry is not None and entry not in listed:
        listed.append(entry)
    named = routing_catalog.router.named(query)
    rows = []
    for at in listed:
        score = ranking.score(at)
        shares = routing_catalog.router.shares(prompt, at) if score else {}
        rank = ranking.top.index(at) + 1 if at in ranking.top else None
        adjustment = round(score - sum(shares.values()), 4) + 0.0
        label = routing_catalog.entries[at].label
        rows.append(
            Ranked(label, rank, round(score, 4), largest(shares), named.get(at), adjustment)
        )
    return Explanation(
        prompt=prompt,
        agent=routing_catalog.agent,
        has_words=bool(words(prompt)),
        winner=routing_catalog.label(ranking.winner),
        score=round(ranking.score(ranking.winner), 4),
        runner_up=routing_catalog.label(ranking.runner_up),
        margin=round(ranking.margin, 4),
        confident=ranking.confident,
        ranking=tuple(rows),
        expect=None if entry is None else _expectation(routing_catalog, prompt, ranking, entry),
    )


def _expectation(
    routing_catalog: RoutingCatalog, prompt: str, ranking: Ranking, at: int
) -> Expectation:
    entry = routing_catalog.entries[at]
    rival = None if ranking.winner == at else ranking.winner
    lacks = lacking(prompt, entry)
    refused = {
        s for clause in entry.refusals for word in words(clause) for s in analyze(word).stems
    }
    stems = content_words(prompt)
    return Expectation(
        skill=entry.label,
        wins=ranking.winner == at,
        visible=entry.visible,
        lacks=lacks,
        turned_away=tuple(word for word in lacks if not refused.isdisjoint(stems.get(word, ()))),
        rival=routing_catalog.label(rival),
        rival_words={} if rival is None else routing_catalog.router.lead_words(prompt, rival, at),
    )
