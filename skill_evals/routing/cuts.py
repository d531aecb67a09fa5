"""What a listing's cuts cost: phrases and clauses that the model never reads, and moved cases."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.lineup.model import Lineup, LineupEntry
from skill_evals.catalog.listing import Listing
from skill_evals.config import Settings
from skill_evals.model.listing_results import MovedCase
from skill_evals.routing.catalog import RoutingCatalog, as_shown
from skill_evals.routing.probes import probes
from skill_evals.routing.scorer.clauses import split_clauses
from skill_evals.routing.scorer.model import Query, SkillEntry
from skill_evals.suites.binding import BoundCase


class Losses(NamedTuple):
    """The trigger phrases and boundary clauses of a description that are not shown whole."""

    triggers: tuple[str, ...] = ()
    boundaries: tuple[str, ...] = ()


def losses(entry: LineupEntry, names: Container[str]) -> Losses:
    """What falls past an entry's cut. `names` are those of all skills. This needs no scorer."""
    if not entry.is_shortened:
        return Losses()
    skill = entry.found.skill
    own = (skill.name, skill.declared_name or skill.name)
    claims, refusals = split_clauses(entry.description, own, names)
    nameless = SkillEntry("", "", claims, refusals, names=(), groups=(), visible=True)
    phrases = [probe.prompt for probe in probes(nameless)]

    def is_lost(text: str) -> bool:
        return text in entry.description and text.rstrip(".;)") not in entry.text

    return Losses(tuple(filter(is_lost, phrases)), tuple(filter(is_lost, refusals)))


def moved_cases(
    catalog: Catalog, settings: Settings, lineup: Lineup, cases: Sequence[BoundCase]
) -> list[MovedCase]:
    """The cases whose winner the cuts change, the broken ones first."""
    whole = {
        entry.found.skill: Listing(entry.found.name, entry.description, visible=True)
        for entry in lineup.entries
        if entry.is_shown or entry.is_shortened
    }
    queries = [Query(bound.case.prompt) for bound in cases]
    winners = []
    for shown in (whole, as_shown(lineup)):
        routing = RoutingCatalog(catalog, settings, lineup.findable.agent.id, shown)
        winners.append([routing.label(ranking.winner) for ranking in routing.router.rank(queries)])
    moved = []
    for bound, before, after in zip(cases, *winners, strict=True):
        expected = {routing.label(routing.position[s]) for t in bound.trigger for s in t.skills}
        if before != after:
            is_broken = before in expected and after not in expected
            moved.append(MovedCase(bound.case.id, bound.case.prompt, before, after, is_broken))
    return sorted(moved, key=lambda case: not case.is_broken)
