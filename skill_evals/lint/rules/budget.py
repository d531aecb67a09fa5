"""The whole listing: the room that each agent gives it, and who is shadowed in it."""

import os
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from skill_evals.catalog.lineup.model import Findable, Lineup, LineupEntry
from skill_evals.catalog.lineup.repository import findable_in, user_folders
from skill_evals.catalog.lineup.states import line_up
from skill_evals.catalog.sets import SetFinder
from skill_evals.catalog.skill import Skill
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, catalog_rule, example
from skill_evals.model.agents import AGENTS, Agent
from skill_evals.model.findings import FILE_START, severities
from skill_evals.util.paths import display
from skill_evals.util.text import code, count, listed


@catalog_rule(
    "listing-budget",
    severities("warning"),
    column="description",
    bad="(300 skills in one folder, each with a description of 300 characters)",
    good=example(),
)
def listing_budget(context: Context) -> Iterator[tuple[Skill | None, Problem]]:
    """The skills that are installed together do not fit an agent's listing.

    Past its budget an agent drops or cuts descriptions without a word. Skills go together by the
    config's `sets`, else by plugin, else by folder. A budget follows the model's context window:
    set yours under `budgets` in the config.
    """
    if not context.is_directory_scan:
        return
    for agent, lineup in context.catalog.lineups.items():
        if lineup.excess:
            yield None, _overrun(lineup, "the installed skills", f"--installed --agent {agent}")
    for group in () if context.catalog.lineups else groups(context):
        for facts in AGENTS.values():
            if facts.id in context.considered:
                yield from _overruns(facts, group, context)


@catalog_rule(
    "skill-shadowed",
    severities("warning"),
    column="name",
    bad="(a `tidy` in ~/.claude/skills, and another in the project's .claude/skills)",
    good=example(),
)
def skill_shadowed(context: Context) -> Iterator[tuple[Skill | None, Problem]]:
    """A skill that is installed elsewhere has the same name, and the agent keeps only that one.

    Claude Code keeps the user's, and Gemini CLI and Copilot keep the project's. Copies of one
    text are left alone. This needs `--installed`, or the user's folder among the PATHs.
    """
    losses: dict[tuple[Skill, Skill], list[str]] = defaultdict(list)
    for lineup in _with_users_skills(context):
        for entry in lineup.entries:
            skill, kept = entry.found.skill, entry.shadowed_by
            is_from_elsewhere = kept and (
                kept.source != entry.found.source or context.catalog.lineups
            )
            if kept and is_from_elsewhere and kept.skill.source.text != skill.source.text:
                losses[skill, kept.skill].append(lineup.findable.agent.title)
    for (skill, kept_skill), agents in losses.items():
        other = code(display(kept_skill.path), 200)
        message = f"{other} has the same name: {listed(agents)} would load only that"
        node = skill.fields.get("name")
        at = node.span if node else FILE_START
        yield skill, Problem(message, "Rename or remove one of them.", at)


class Group(NamedTuple):
    """Skills that are installed together, and the arguments of `listing` that show them."""

    title: str
    arguments: str
    skills: list[Skill]


def groups(context: Context) -> list[Group]:
    """By the config's sets, else by plugin, else by folder."""
    found: dict[tuple[str, str], Group] = {}
    sets = SetFinder(context.catalog, context.settings)
    for skill in context.catalog.skills:
        place = context.placement(skill)
        keys = [("in", place.skills_dir)]
        if context.settings.sets:
            keys = [("of the set", n) for n in sorted(sets.of(skill) or context.settings.sets)]
        elif place.plugin:
            keys = [("of the plugin", place.plugin.name)]
        for kind, name in keys:
            if (kind, name) not in found:
                shown = f"{display(name, context.root)}/" if kind == "in" else name
                folder = display(
                    place.plugin.folder if place.plugin else place.skills_dir, context.root
                )
                words = ["--set", name] if context.settings.sets else [folder]
                found[kind, name] = Group(f"the skills {kind} {code(shown)}", shlex.join(words), [])
            found[kind, name].skills.append(skill)
    return list(found.values())


def _with_users_skills(context: Context) -> Iterable[Lineup]:
    catalog = context.catalog
    homes = tuple(folder + os.sep for folder in user_folders())
    if catalog.lineups or not any(skill.folder.startswith(homes) for skill in catalog.skills):
        return catalog.lineups.values()
    agents = (agent for agent in AGENTS.values() if agent.id in context.considered)
    return (line_up(_findable(agent, catalog.skills, context)) for agent in agents)


def _findable(agent: Agent, skills: Sequence[Skill], context: Context) -> Findable:
    places = {skill: context.placement(skill) for skill in skills}
    return findable_in(places, agent, context.settings, context.root)


def _overruns(agent: Agent, group: Group, context: Context) -> Iterator[tuple[None, Problem]]:
    is_set = agent.id in context.settings.budgets
    budgets = {"": context.settings.budgets.get(agent.id, agent.budget)}
    if agent.small_budget and not is_set and agent.id in context.targets(group.skills[0]):
        budgets[" with a 200k-token model"] = agent.small_budget
    for when, budget in budgets.items():
        if budget:
            findable = _findable(agent, group.skills, context)
            findable.budget = budget
            if (lineup := line_up(findable)).excess:
                yield (
                    None,
                    _overrun(lineup, group.title, f"{group.arguments} --agent {agent.id}", when),
                )
                return


def _overrun(lineup: Lineup, title: str, arguments: str, when: str = "") -> Problem:
    agent = lineup.findable.agent
    entries = [entry for entry in lineup.entries if entry.size]
    lengths = {id(e): len(e.description[: agent.description_limit]) for e in entries}
    largest = sorted(entries, key=lambda entry: -lengths[id(entry)])[:3]
    names = listed([f"{code(e.found.skill.name)} ({lengths[id(e)]:,})" for e in largest])
    message = (
        f"{title} need about {lineup.size:,} characters in the listing of {agent.title}, which has "
        f"{lineup.findable.budget:,}{when}: {_loss(entries, lengths)}. The largest are {names}"
    )
    fix = (
        f"See what is lost with `skill-evals listing {arguments}`. Shorten descriptions, split the "
        "catalog, or set `sets` or `budgets` in the config."
    )
    skill = largest[0].found.skill
    node = skill.fields.get("description")
    at = node.span._replace(end=node.start) if node else FILE_START
    size = sum(lengths.values()) + len(entries) * agent.overhead  # a rename is no growth
    return Problem(message, fix, at, subject=f"{agent.id} {title}", path=skill.path, size=size)


def _loss(entries: Sequence[LineupEntry], lengths: Mapping[int, int]) -> str:
    shortened = [entry for entry in entries if len(entry.text) < lengths[id(entry)]]
    if not any(entry.text for entry in entries):
        return "every description would be dropped"
    number = count(len(shortened), "description")
    if length := max((len(entry.text) for entry in shortened), default=0):
        return f"{number} would be cut to about {length} characters"
    return f"about {number} would be dropped"
