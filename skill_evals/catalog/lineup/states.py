"""From what an agent finds to its listing: faults, switches, equal names, and then the budget."""

from collections import defaultdict
from collections.abc import Sequence

from skill_evals.catalog.lineup.budget import cost, fit
from skill_evals.catalog.lineup.model import Findable, Found, Held, Lineup, LineupEntry
from skill_evals.catalog.listing import (
    awaited_paths,
    awaiting,
    own_hiding,
    refusal,
    whole_description,
)
from skill_evals.catalog.skill import SKILL_FILE, CommandFile
from skill_evals.model.agents import Agent
from skill_evals.util.paths import display
from skill_evals.util.text import code, count


def line_up(findable: Findable) -> Lineup:
    """The listing that the agent makes."""
    agent = findable.agent
    entries = [_entry(agent, found) for found in findable.found]
    spare = _settle_equal_names(agent, entries)
    shown = [entry for entry in entries if entry.is_shown]
    for entry in shown:
        _write(entry, findable)
    shown = [entry for entry in shown if id(entry) not in spare]
    size = findable.reserved + sum(entry.size for entry in shown)
    if findable.budget and shown and size > findable.budget:
        fit(agent, shown, findable.budget - findable.reserved)
    return Lineup(findable, entries, size)


def _entry(agent: Agent, found: Found) -> LineupEntry:
    entry = LineupEntry(found, whole_description(found.skill, agent))
    if held := _held(agent, found):
        entry.state, entry.reason = held
    return entry


def _held(agent: Agent, found: Found) -> Held | None:
    skill = found.skill
    is_command = isinstance(skill, CommandFile)
    if found.held and found.held.state != "name-only":
        return found.held
    if skill.file_name != SKILL_FILE and not is_command:
        return Held("refused", f"its file is called {code(skill.file_name)}")
    if reason := skill.file_problem and skill.file_problem.message:
        return Held("refused", reason)
    if not is_command and (reason := refusal(skill, agent)):
        return Held("refused", reason)
    if reason := own_hiding(skill, agent):
        return Held("hidden", reason)
    if agent.hides_until_paths and awaited_paths(skill) and not found.is_of_plugin:
        return Held("hidden", f"it is not listed {awaiting(skill)}")
    return found.held


def _settle_equal_names(agent: Agent, entries: Sequence[LineupEntry]) -> set[int]:
    """Mark who is shadowed. Where that cannot be told, give the ids of all but one of each name."""
    by_name = defaultdict(list)
    for entry in entries if agent.equal_names != "all" else ():
        # In Claude Code, a skill that is hidden leaves its name to the next.
        if entry.is_shown or (entry.state == "hidden" and agent.id != "claude-code"):
            by_name[entry.found.name].append(entry)
    spare: set[int] = set()
    for namesakes in by_name.values():
        first, *others = sorted(namesakes, key=lambda entry: entry.found.precedence)
        tied = [e for e in others if e.found.precedence == first.found.precedence]
        if all(e.found.skill.source.text == first.found.skill.source.text for e in tied):
            tied = []
        for entry in (first, *tied) if tied else ():
            namesakes_in_words = count(len(tied) + 1, "skill")
            entry.reason = (
                f"of {namesakes_in_words} of this name one is kept, in no dependable order"
            )
        spare.update(map(id, tied))
        for entry in others[len(tied) :]:
            entry.state = "shadowed"
            entry.shadowed_by = first.found
            entry.reason = f"{code(display(first.found.skill.path), 200)} has its name, and is kept"
    return spare


def _write(entry: LineupEntry, findable: Findable) -> None:
    limit = findable.description_limit
    if entry.state == "listed":
        entry.text = entry.description[:limit]
        if entry.text != entry.description:
            entry.state = "cut"
            entry.reason = f"a description is cut at {limit:,} characters"
    entry.size = cost(findable.agent, entry.found, entry.text)
