"""The words behind a score."""

from collections.abc import Sequence

from skill_evals.model.explanation import Expectation, Explanation, Ranked
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.scorer.analyzer import terms
from skill_evals.routing.scorer.model import Pool, Query, Ranking
from skill_evals.routing.scorer.router import largest_shares
from skill_evals.routing.scorer.vocabulary import content_words, lacking
from skill_evals.routing.scorer.words import words


def explain(
    catalog: RoutingCatalog,
    prompt: str,
    expected: Sequence[int],
    pool: Pool,
    top: int,
    shown: Sequence[int] = (),
) -> Explanation:
    """The ranking for a prompt, and what the best of the `expected` entries lacks.

    It has rows for the entries that are to be `shown`, or else for the `top` ones.
    """
    query = Query(prompt, (*expected, *shown), pool)
    (ranking,) = catalog.router.rank([query], top=max(len(catalog.entries), 1))
    entry = max(expected, key=ranking.score, default=None)
    places = {at: place for place, at in enumerate(ranking.top, 1)}
    chosen = {*(shown or ranking.top[:top]), *([] if entry is None else [entry])}
    listed = sorted(chosen, key=lambda at: (at not in places, places.get(at, at)))
    named = catalog.router.named(query)
    rows = []
    for at in listed:
        score = ranking.score(at)
        shares = catalog.router.shares(prompt, at) if score else {}
        row = Ranked(
            skill=catalog.entries[at].label,
            rank=places.get(at),
            score=round(score, 4),
            words=largest_shares(shares),
            named=named.get(at),
            adjustment=round(score - sum(shares.values()), 4) + 0.0,  # never -0.0
        )
        rows.append(row)
    return Explanation(
        prompt=prompt,
        agent=catalog.agent,
        has_words=bool(words(prompt)),
        winner=catalog.label(ranking.winner),
        score=round(ranking.score(ranking.winner), 4),
        runner_up=catalog.label(ranking.runner_up),
        margin=round(ranking.margin, 4),
        confident=ranking.confident,
        ranking=tuple(rows),
        expect=None if entry is None else _expectation(catalog, prompt, ranking, entry),
    )


def _expectation(catalog: RoutingCatalog, prompt: str, ranking: Ranking, at: int) -> Expectation:
    entry = catalog.entries[at]
    rival = None if ranking.winner == at else ranking.winner
    lacks = lacking(prompt, entry)
    refused = {stem for clause in entry.refusals for stem in terms("stems", words(clause))}
    stems = content_words(prompt)
    return Expectation(
        skill=entry.label,
        wins=ranking.winner == at,
        visible=entry.visible,
        lacks=lacks,
        turned_away=tuple(word for word in lacks if not refused.isdisjoint(stems.get(word, ()))),
        rival=catalog.label(rival),
        rival_words={} if rival is None else catalog.router.lead_words(prompt, rival, at),
    )
