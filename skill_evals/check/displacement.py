"""A change that takes room in a listing from skills that it did not touch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from skill_evals.catalog.lineup.model import Lineup, LineupEntry
from skill_evals.catalog.lineup.repository import findable_in
from skill_evals.catalog.lineup.states import line_up
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.lint.context import Context
from skill_evals.lint.rules.budget import groups
from skill_evals.model.agents import AGENTS, Agent
from skill_evals.model.findings import FILE_START, Finding, Rule, severities
from skill_evals.util.text import code, listed

if TYPE_CHECKING:
    from skill_evals.model.listing_results import PushedOut
    from skill_evals.vcs.comparison import Comparison

LISTING_DISPLACED = Rule(
    "listing-displaced",
    "routing",
    severities("warning"),
    """A new or longer description pushes that of an unedited skill out of an agent's listing.

    The model then has only that skill's name to go by, or part of a description that it had whole.
    Skills go together as for `listing-budget`.
    """,
    bad="(a new skill in a plugin that just fitted the budget)",
    good="(the same, with other descriptions shortened to make room)",
    from_base=True,
)


def displaced(selection: Selection, comparison: Comparison) -> Iterator[Finding]:
    """A finding for each group of skills and each agent, on the first skill that grew."""
    settings = selection.settings
    if not (selection.is_directory_scan and comparison.changes_listing()):
        return
    context = Context(settings, selection.found, selection.root)

    def lineup(skills: Sequence[Skill], agent: Agent) -> Lineup:
        places = {skill: context.placement(skill) for skill in skills}
        return line_up(findable_in(places, agent, settings, selection.root))

    agents = [agent for agent in AGENTS.values() if agent.id in context.considered]
    for group in groups(context):
        changed = [skill for skill in group.skills if skill in comparison.changed]
        for agent in agents if changed else ():
            if not settings.budgets.get(agent.id, agent.budget):
                continue
            now = lineup(group.skills, agent)
            if not now.excess:
                continue
            earlier = [s for s in group.skills if s not in comparison.changed]
            earlier += filter(
                None, (comparison.renamed.get(s) or comparison.before(s) for s in changed)
            )
            before = lineup(earlier, agent)
            grown, pushed_out = displacement(before, now)
            whole = {e.found.name for e in before.entries if e.state == "listed"}
            victims = [code(s.name) for s in pushed_out if s.name in whole]
            if grown and victims:
                skill = next(e.found.skill for e in now.entries if e.found.name == grown[0])
                message = (
                    f"with {listed([code(name) for name in grown], most=3)} as now, {agent.title} "
                    f"no longer shows the whole description of {listed(victims, most=3)}"
                )
                command = f"skill-evals listing {group.arguments} --agent {agent.id}"
                fix = f"Shorten descriptions to make room. `{command}` shows what is lost."
                node = skill.fields.get("description")
                at = node.span if node else FILE_START
                yield LISTING_DISPLACED.finding(
                    settings.profile, skill.name, skill.path, at, message, fix, agent.id
                )


def displacement(before: Lineup, now: Lineup) -> tuple[tuple[str, ...], tuple[PushedOut, ...]]:
    """The skills that take more room than at the base, and the unedited ones that pay for it."""
    from skill_evals.model.listing_results import PushedOut

    def is_shorter(entry: LineupEntry, was: LineupEntry) -> bool:
        return entry.is_shortened and len(entry.text) < len(was.text)

    earlier = {entry.found.skill.path: entry for entry in before.entries}
    grown = []
    pushed_out = []
    for entry in now.entries:
        was = earlier.get(entry.found.skill.path)
        if entry.size > (was.size if was else 0):
            grown.append(entry.found.name)
        elif was and was.description == entry.description and is_shorter(entry, was):
            pushed_out.append(PushedOut(entry.found.name, len(was.text), len(entry.text)))
    return tuple(grown if pushed_out else ()), tuple(pushed_out)
