"""For `why`: the skills that a prompt cannot reach, since the model is not shown them."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.lineup.model import Lineup, LineupEntry
from skill_evals.catalog.lineup.repository import findable_in, places_of
from skill_evals.catalog.lineup.states import line_up
from skill_evals.catalog.listing import awaited_paths, awaiting
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.model.agents import AGENTS
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.scorer.model import Pool, Query, SkillEntry
from skill_evals.routing.scorer.router import Router
from skill_evals.util.text import code


def at_start(selection: Selection, agent: str | None) -> RoutingCatalog:
    """Who competes for the first prompt of a session, when no file has been touched yet."""
    catalog = selection.catalog
    routing = RoutingCatalog(catalog, selection.settings, agent)
    waiting = _waiting(catalog)
    if not (waiting and agent and AGENTS[agent].hides_until_paths):
        return routing
    shown = {skill: routing.listing(skill) for skill in catalog.skills if skill not in waiting}
    return RoutingCatalog(catalog, selection.settings, agent, shown)


class ListingNotes:
    """Why the expected skill, or the one that would win if all were listed whole, is not."""

    def __init__(self, selection: Selection, routing: RoutingCatalog) -> None:
        self._skills = selection.catalog.skills
        self._routing = routing
        self._waiting = _waiting(selection.catalog)
        self._lineups = _lineups(selection, routing.agent)
        self._entries = {e.found.skill: e for lineup in self._lineups for e in lineup.entries}

    def on(self, prompt: str, expected: Sequence[int], pool: Pool) -> Iterator[str]:
        """The notes for one prompt."""
        routing = self._routing
        (ranking,) = routing.router.rank([Query(prompt, pool=pool)])
        winner = None if ranking.winner is None else routing.skill(ranking.winner)
        if winner and routing.agent is None and winner in self._waiting:
            yield f"Claude Code does not list {code(winner.name)} {awaiting(winner)}."
        if not self._lineups:
            return
        best = self._best_if_all_were_listed(prompt)
        for skill in dict.fromkeys(filter(None, (best, *map(routing.skill, expected)))):
            why_not = skill is not winner and _why_not(skill, self._entries.get(skill), routing)
            if why_not:
                lead = "matches best, but " if skill is best else ""
                yield f"{code(skill.name)} {lead}{why_not}."

    def _best_if_all_were_listed(self, prompt: str) -> Skill | None:
        entries = self._entries
        if all(skill in entries and entries[skill].state == "listed" for skill in self._skills):
            return None
        (ranking,) = self._whole.rank([Query(prompt)])
        return None if ranking.winner is None else self._skills[ranking.winner]

    @cached_property
    def _whole(self) -> Router:
        """A shadowed skill counts as one of its own here, and not as a copy of its namesake."""
        entries = [
            SkillEntry(
                s.path, s.name, (s.description,), (), names=(s.name,), groups=(), visible=True
            )
            for s in self._skills
        ]
        return Router(entries)


def _waiting(catalog: Catalog) -> set[Skill]:
    """The skills that Claude Code lists only once a file is touched. A plugin's never wait."""
    return {skill for skill in catalog.skills if awaited_paths(skill) and not catalog.plugin(skill)}


def _lineups(selection: Selection, agent: str | None) -> list[Lineup]:
    catalog = selection.catalog
    if catalog.lineups or agent is None:
        return list(catalog.lineups.values())
    settings = selection.settings
    places = places_of(catalog.skills, catalog.plugins, selection.root)
    findable = findable_in(places, AGENTS[agent], settings, selection.root)
    findable.budget = None  # which skills of a repository are installed together is not known
    return [line_up(findable)]


def _why_not(skill: Skill, entry: LineupEntry | None, routing: RoutingCatalog) -> str | None:
    shown = routing.skill(routing.position[skill])
    is_listed = routing.listing(shown).visible and shown.description == skill.description
    if entry and entry.is_shortened and routing.agent:
        return f"is not shown whole: {entry.reason}"
    if is_listed:
        return None
    if entry is None:
        return "lies in the folder of another agent"
    return f"is {entry.state}: {entry.reason}" if entry.reason else None
