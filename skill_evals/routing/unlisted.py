"""For `why`: the skills that a prompt cannot reach, since the model is not shown them."""

from collections.abc import Iterator, Mapping, Sequence

from skill_evals.catalog.lineup.model import Lineup, LineupEntry
from skill_evals.catalog.lineup.repository import findable_in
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
    waiting = set(filter(awaited_paths, catalog.skills))
    if not (waiting and agent and AGENTS[agent].hides_until_paths):
        return routing
    shown = {skill: routing.listing(skill) for skill in catalog.skills if skill not in waiting}
    return RoutingCatalog(catalog, selection.settings, agent, shown)


def notes_on_listing(
    selection: Selection, routing: RoutingCatalog, prompt: str, expected: Sequence[int], pool: Pool
) -> Iterator[str]:
    """Why the expected skill, or the one that would win if all were listed whole, is not."""
    (ranking,) = routing.router.rank([Query(prompt, pool=pool)])
    winner = None if ranking.winner is None else routing.skill(ranking.winner)
    if winner and routing.agent is None and awaited_paths(winner):
        yield f"Claude Code does not list {code(winner.name)} {awaiting(winner)}."
    lineups = _lineups(selection, routing.agent)
    entries = {e.found.skill: e for lineup in lineups for e in lineup.entries}
    if lineups:
        about = [routing.skill(entry) for entry in expected]
        best = _best_if_all_were_listed(selection, prompt, entries)
        for skill in dict.fromkeys(filter(None, (best, *about))):
            if skill is not winner and (why_not := _why_not(skill, entries.get(skill), routing)):
                lead = "matches best, but " if skill is best else ""
                yield f"{code(skill.name)} {lead}{why_not}."


def _lineups(selection: Selection, agent: str | None) -> list[Lineup]:
    catalog = selection.catalog
    if catalog.lineups or agent is None:
        return list(catalog.lineups.values())
    settings = selection.settings
    findable = findable_in(catalog.plugins, catalog.skills, AGENTS[agent], settings, selection.root)
    findable.budget = None  # which skills of a repository are installed together is not known
    return [line_up(findable)]


def _best_if_all_were_listed(
    selection: Selection, prompt: str, entries: Mapping[Skill, LineupEntry]
) -> Skill | None:
    """A shadowed skill counts as one of its own here, and not as a copy of its namesake."""
    skills = selection.catalog.skills
    if all(skill in entries and entries[skill].state == "listed" for skill in skills):
        return None
    whole = [
        SkillEntry(s.path, s.name, (s.description,), (), names=(s.name,), groups=(), visible=True)
        for s in skills
    ]
    (ranking,) = Router(whole).rank([Query(prompt)])
    return None if ranking.winner is None else skills[ranking.winner]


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
