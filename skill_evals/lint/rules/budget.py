"""The whole listing against the room that each agent gives it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from skill_evals.catalog.listing import listing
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
    for title, skills in _groups(context):
        folder = context.placement(skills[0]).agent_folder
        for agent in AGENTS.values():
            if agent.id in context.considered and folder in (None, *agent.folders):
                yield from _overrun(agent, title, skills, context)


def _groups(context: Context) -> list[tuple[str, list[Skill]]]:
    groups: dict[tuple[str, str], list[Skill]] = defaultdict(list)
    sets = SetFinder(context.catalog, context.settings)
    for skill in context.catalog.skills:
        place = context.placement(skill)
        if context.settings.sets:
            for name in sorted(sets.of(skill) or context.settings.sets):
                groups["of the set", name].append(skill)
        elif place.plugin:
            groups["of the plugin", place.plugin.name].append(skill)
        else:
            groups["in", place.skills_dir].append(skill)
    titled = []
    for (kind, name), skills in groups.items():
        shown = f"{display(name, context.root)}/" if kind == "in" else name
        titled.append((f"the skills {kind} {code(shown)}", skills))
    return titled


def _overrun(
    agent: Agent, title: str, skills: Sequence[Skill], context: Context
) -> Iterator[tuple[Skill | None, Problem]]:
    budget = context.settings.budgets.get(agent.id, agent.budget)
    if not budget:
        return
    entries = {e.name: (skill, e) for skill in skills if (e := listing(skill, agent)).visible}
    fixed = sum(len(name) + agent.overhead for name in entries)
    lengths = {name: len(entries[name][1].description) for name in sorted(entries)}
    size = fixed + sum(lengths.values())
    small_budget = None if agent.id in context.settings.budgets else agent.small_budget
    when = ""
    if size <= budget and small_budget and agent.id in context.targets(skills[0]):
        budget = small_budget
        when = " with a 200k-token model"
    if size <= budget:
        return
    largest = sorted(lengths, key=lambda name: -lengths[name])[:3]
    message = (
        f"{title} need about {size:,} characters in the listing of {agent.title}, which has "
        f"{budget:,}{when}: {_loss(agent, list(lengths.values()), budget - fixed)}. "
        "The largest are " + listed([f"{code(name)} ({lengths[name]:,})" for name in largest])
    )
    fix = "Shorten descriptions, split the catalog, or set `sets` or `budgets` in the config."
    skill = entries[largest[0]][0]
    node = skill.fields.get("description")
    at = node.span._replace(end=node.start) if node else FILE_START
    unnamed = size - sum(map(len, entries))  # so that a rename is no growth
    yield (
        None,
        Problem(message, fix, at, subject=f"{agent.id} {title}", path=skill.path, size=unnamed),
    )


def _loss(agent: Agent, lengths: Sequence[int], room: int) -> str:
    if room <= 0:
        return "every description would be dropped"
    if agent.past_budget == "drops descriptions":
        kept = sum(total <= room for total in accumulate(lengths))
        return f"about {count(len(lengths) - kept, 'description')} would be dropped"
    # Short descriptions stay whole, and the others share what is left.
    for position, length in enumerate(sorted(lengths)):
        others = len(lengths) - position
        if length * others > room:
            break
        room -= length
    return f"{count(others, 'description')} would be cut to about {room // others} characters"
