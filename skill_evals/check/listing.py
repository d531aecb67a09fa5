"""`listing`: what each agent shows of the skills, what its cuts cost, and who caused them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.lineup.model import Lineup, LineupEntry
from skill_evals.catalog.lineup.repository import findable_in, places_of
from skill_evals.catalog.lineup.states import line_up
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.sets import SetFinder
from skill_evals.catalog.skill import Skill
from skill_evals.check.displacement import displacement
from skill_evals.model.agents import AGENTS, DEFAULT_AGENTS, Agent
from skill_evals.model.listing_results import AgentListing, ListedSkill
from skill_evals.routing.cuts import losses, moved_cases
from skill_evals.suites.binding import BoundCase
from skill_evals.util.cache import cache_in
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.warnings import warn

if TYPE_CHECKING:
    from skill_evals.vcs.comparison import Comparison


def listings(selection: Selection, in_set: str | None, use_base: bool) -> list[AgentListing]:
    """The listing of each agent that the settings name, or else of the usual ones."""
    agents = selection.settings.agents or [agent for agent in AGENTS if agent in DEFAULT_AGENTS]
    with cache_in(selection.cache_folder), ExitStack() as stack:
        lister = _Lister(selection, in_set, use_base, stack)
        return [lister.listing(AGENTS[agent]) for agent in agents]


class _Lister:
    def __init__(
        self, selection: Selection, in_set: str | None, use_base: bool, stack: ExitStack
    ) -> None:
        self._selection = selection
        self._settings = selection.settings
        self._catalog = selection.catalog
        self._in_set = in_set
        self._use_base = use_base and not self._catalog.lineups
        self._stack = stack
        skills = self._catalog.skills
        self._names = {
            name for skill in skills for name in (skill.name, skill.declared_name) if name
        }
        is_whole = selection.is_directory_scan and not selection.is_by_name
        self._reported = set(skills if is_whole else selection.skills)

    def listing(self, agent: Agent) -> AgentListing:
        lineup = self._catalog.lineups.get(agent.id) or self._line_up(agent, self._catalog)
        findable = lineup.findable
        is_cut = any(entry.is_shortened for entry in lineup.entries)
        cases = self._cases if is_cut else []
        moved = moved_cases(self._catalog, self._settings, lineup, cases) if cases else ()
        result = AgentListing(
            agent=agent.id,
            budget=findable.budget,
            size=lineup.size,
            reserved=findable.reserved,
            skills=tuple(self._row(e) for e in lineup.entries if e.found.skill in self._reported),
            moved_cases=tuple(moved),
            notes=(*findable.notes, *self._assumptions(lineup)),
            problems=tuple(dict.fromkeys(findable.problems)),
        )
        comparison = self._comparison if lineup.excess or self._settings.base else None
        if comparison is None:
            return result
        before = self._line_up(agent, self._selection.catalog_in(comparison.finder))
        grown, pushed_out = displacement(before, lineup)
        return replace(result, base=comparison.base.name, grown=grown, pushed_out=pushed_out)

    def _line_up(self, agent: Agent, catalog: Catalog) -> Lineup:
        skills: Sequence[Skill] = catalog.skills
        if self._in_set is not None:
            sets = SetFinder(catalog, self._settings)
            skills = [s for s in skills if self._in_set in (sets.of(s) or self._settings.sets)]
        root = self._selection.root
        places = places_of(skills, catalog.plugins, root)
        return line_up(findable_in(places, agent, self._settings, root))

    def _row(self, entry: LineupEntry) -> ListedSkill:
        lost = losses(entry, self._names)
        return ListedSkill(
            name=entry.found.name,
            path=display(entry.found.skill.path),
            source=entry.found.source,
            state=entry.state,
            reason=entry.reason,
            size=entry.size,
            text=entry.text,
            description=entry.description,
            lost_triggers=lost.triggers,
            lost_boundaries=lost.boundaries,
        )

    def _assumptions(self, lineup: Lineup) -> Iterator[str]:
        agent = lineup.findable.agent
        if not lineup.entries:
            return
        if agent.assumptions and (lineup.excess or agent.id != "claude-code"):
            yield agent.assumptions
        if agent.id not in self._settings.budgets and lineup.findable.budget == agent.budget:
            small = agent.small_budget
            if small and lineup.size > small:
                yield f"With a 200k-token model the budget is {small:,}: set yours under `budgets`."
        sources = {entry.found.source for entry in lineup.entries}
        if lineup.excess and not self._catalog.lineups:
            plugins = sum(source.startswith("plugin ") for source in sources)
            together = f"All {plugins:,} plugins are taken as installed. " if plugins > 1 else ""
            yield f"{together}A user's other skills, and the agent's own, take room too."

    @cached_property
    def _cases(self) -> list[BoundCase]:
        from skill_evals.routing.run import found_cases, named_cases

        named = self._settings.cases
        bound, findings = (
            named_cases(self._selection, named) if named else found_cases(self._selection)
        )
        for finding in findings:
            if finding.severity != "info":
                warn(f"{finding.location}: {finding.message}. {finding.fix}")
        return bound

    @cached_property
    def _comparison(self) -> Comparison | None:
        if not self._use_base:
            return None
        from skill_evals.vcs.comparison import Comparison

        try:
            return self._stack.enter_context(
                closing(Comparison(self._selection, self._settings.base))
            )
        except UsageError:
            if self._settings.base:
                raise
            return None
