"""Two skills side by side: the phrases that they share, and the prompts that they contest."""

from collections.abc import Iterator, Sequence

from skill_evals.model.routing_results import Contest, ContestedPrompt, MarkedText
from skill_evals.routing.assertions import resolve_case
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.probes import probes
from skill_evals.routing.scorer.model import Query, Ranking
from skill_evals.routing.scorer.phrases import common_spans
from skill_evals.suites.binding import BoundCase

CONTEST_SHARE = 0.5  # of the winner's score
_PLACES = 3


def contest(catalog: RoutingCatalog, pair: tuple[int, int], cases: Sequence[BoundCase]) -> Contest:
    """The two descriptions, and which of these cases and of their own phrases both come near."""
    first, second = pair
    return Contest(
        skills=(catalog.entries[first].label, catalog.entries[second].label),
        descriptions=(_marked(catalog, first, second), _marked(catalog, second, first)),
        prompts=tuple(_contested(catalog, pair, cases)),
    )


def _marked(catalog: RoutingCatalog, at: int, other: int) -> MarkedText:
    """A description, with the phrases that it claims and the other claims too."""
    text = " ".join(catalog.listing(catalog.skill(at)).description.split())
    claimed = text
    for clause in catalog.entries[at].refusals:
        claimed = claimed.replace(clause, ";" * len(clause), 1)
    return MarkedText(text, tuple(common_spans(claimed, catalog.entries[other].claims)))


def _contested(
    catalog: RoutingCatalog, pair: tuple[int, int], cases: Sequence[BoundCase]
) -> Iterator[ContestedPrompt]:
    """Cases come first, and then the closest."""
    sources: dict[str, tuple[Query, str | None, int | None]] = {}
    for resolved in (resolve_case(case, catalog) for case in cases):
        meant = [at for _, entries in resolved.trigger for at in entries if at in pair]
        if not set(resolved.query.wanted).isdisjoint(pair):
            query = resolved.query._replace(wanted=pair)
            sources[query.prompt.casefold()] = query, resolved.case.id, next(iter(meant), None)
    for at in pair:
        for probe in probes(catalog.entries[at]):
            query = Query(probe.prompt, pair, catalog.pool([at]))
            sources.setdefault(probe.prompt.casefold(), (query, None, at))
    rankings = catalog.router.rank([query for query, _, _ in sources.values()])
    found = [
        (*source, ranking)
        for source, ranking in zip(sources.values(), rankings, strict=True)
        if _is_contested(pair, ranking, meant=source[2])
    ]
    found.sort(key=lambda row: (row[1] is None, -_closeness(pair, row[3])))
    for query, case, meant_for, ranking in found:
        scores = round(ranking.score(pair[0]), 4), round(ranking.score(pair[1]), 4)
        yield ContestedPrompt(query.prompt, scores, case, catalog.label(meant_for))


def _is_contested(pair: tuple[int, int], ranking: Ranking, meant: int | None) -> bool:
    if ranking.winner not in pair:
        return False
    is_near = set(pair) <= set(ranking.top[:_PLACES]) and _closeness(pair, ranking) >= CONTEST_SHARE
    return is_near or meant not in (None, ranking.winner)


def _closeness(pair: tuple[int, int], ranking: Ranking) -> float:
    low, high = sorted(map(ranking.score, pair))
    return low / high
