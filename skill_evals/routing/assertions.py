"""What it takes for a case or a declared trigger to pass. See `references/contracts.md`."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.model.routing_results import Assertion, Mode, TriggerCaseResult, TriggerResult
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.scorer.model import Query, Ranking
from skill_evals.suites.binding import BoundCase, NamedSkills
from skill_evals.suites.trigger_case import TriggerCase
from skill_evals.util.paths import display

WINNER_FLOOR = 0.05
MATCH_NOTHING_FLOOR = 0.30
TRIGGER_FLOOR = 0.20
THRESHOLDS: Mapping[str, float] = {
    "explicit": 0.20,
    "negative": 0.30,
    "contextual": 0.12,
    "implicit": 0.10,
}

NamedEntries = tuple[tuple[str, tuple[int, ...]], ...]


class ResolvedCase(NamedTuple):
    """A case resolved in one routing catalog: each name with the entries that it means there."""

    case: TriggerCase
    trigger: NamedEntries
    avoid: NamedEntries
    query: Query


def resolve_case(
    bound: BoundCase,
    catalog: RoutingCatalog,
    position: Callable[[Skill], int | None] | None = None,
    only: frozenset[int] | None = None,
) -> ResolvedCase:
    """Resolve a case's skills to entries of `catalog`.

    `position` finds a skill that comes from another catalog. With `only`, no other entry exists.
    """
    find = position or catalog.position.get

    def entries_of(targets: Sequence[NamedSkills]) -> NamedEntries:
        found = [(t.name, {at for s in t.skills if (at := find(s)) is not None}) for t in targets]
        if only is not None:
            found = [(name, entries & only) for name, entries in found if entries & only]
        return tuple((name, tuple(sorted(entries))) for name, entries in found)

    trigger = entries_of(bound.trigger)
    avoid = entries_of(bound.avoid)
    wanted = tuple(entry for _, entries in trigger + avoid for entry in entries)
    pool = only or catalog.pool(entry for _, entries in trigger or avoid for entry in entries)
    if pool is not None and not pool.issuperset(wanted):
        pool = pool.union(wanted)
    return ResolvedCase(bound.case, trigger, avoid, Query(bound.case.prompt, wanted, pool))


def score_case(
    trial: ResolvedCase, ranking: Ranking, catalog: RoutingCatalog, mode: Mode
) -> TriggerCaseResult:
    """A case's verdict."""
    case = trial.case
    return TriggerCaseResult(
        id=case.id,
        prompt=case.prompt,
        type=case.type,
        path=display(case.path),
        line=case.at.line,
        known_hard=case.known_hard,
        winner=catalog.label(ranking.winner),
        score=round(ranking.score(ranking.winner), 4),
        runner_up=catalog.label(ranking.runner_up),
        margin=round(ranking.margin, 4),
        confident=ranking.confident,
        assertions=assertions(trial, ranking, catalog, mode),
        borrowed=case.borrowed,
        agent=catalog.agent,
    )


def assertions(
    trial: ResolvedCase, ranking: Ranking, catalog: RoutingCatalog, mode: Mode
) -> tuple[Assertion, ...]:
    """The verdict on each skill name in the case."""
    case = trial.case
    best = ranking.score(ranking.winner)
    wins = best >= WINNER_FLOOR and any(ranking.winner in entries for _, entries in trial.trigger)
    avoided = [entry for _, entries in trial.avoid for entry in entries]

    def fires(entries: Sequence[int], score: float, expected: bool) -> bool:
        if case.borrowed and not expected:
            return ranking.confident and ranking.winner in entries
        if case.outranks:
            return score > max(map(ranking.score, avoided), default=0.0)
        if case.top_k:
            return not set(entries).isdisjoint(ranking.top[: case.top_k])
        if mode == "threshold" and not case.borrowed:
            return score >= THRESHOLDS[case.type]
        if expected:
            return wins
        return score > 0 and score >= (best if trial.trigger else MATCH_NOTHING_FLOOR)

    named = [(*item, True) for item in trial.trigger] + [(*item, False) for item in trial.avoid]
    if not named and case.borrowed:  # no skill at all should fire
        named = [(catalog.label(ranking.winner) or "any skill", ranking.top[:1], False)]
    found = []
    for name, entries, expected in named:
        score = max(map(ranking.score, entries), default=0.0)
        found.append(Assertion(name, expected, fires(entries, score, expected), round(score, 4)))
    return tuple(found)


def judge_trigger(
    owner: int, phrase: str, ranking: Ranking, catalog: RoutingCatalog
) -> TriggerResult:
    """A declared phrase's verdict."""
    score = ranking.score(owner)
    rival = next((entry for entry in ranking.top if entry != owner), None)
    collides = rival is not None and ranking.score(rival) >= score
    return TriggerResult(
        skill=catalog.entries[owner].label,
        trigger=phrase,
        self_score=round(score, 4),
        routes=score >= TRIGGER_FLOOR,
        collision_with=catalog.label(rival) if collides else None,
        collision_score=round(ranking.score(rival), 4) if collides else None,
        agent=catalog.agent,
    )
