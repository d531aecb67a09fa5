"""What an entry costs in each agent's listing, and who gets the room when there is too little."""

from bisect import bisect_right
from collections.abc import Sequence

from skill_evals.catalog.lineup.model import PROJECT, USER, Found, LineupEntry
from skill_evals.model.agents import Agent

_CODEX_TOKEN = 4  # bytes. Codex rounds each line up to whole tokens.


def cost(agent: Agent, found: Found, text: str) -> int:
    """The room that a skill takes with this much of its description."""
    name = found.name
    if agent.id == "claude-code":
        return len(f"- {_with_alias(found)}: {_angles_escaped(text)}\n" if text else f"- {name}\n")
    if agent.id == "codex":
        line = f"- {name}: {text and text + ' '}(file: r0/{found.location})\n"
        return -(-len(line.encode("utf-8", "replace")) // _CODEX_TOKEN) * _CODEX_TOKEN
    if agent.id == "copilot":
        import html

        location = USER if found.source == USER else PROJECT  # each entry says which
        return len(name + html.escape(text) + location) - len(PROJECT) + agent.overhead
    return len(name) + len(text) + agent.overhead


def fit(agent: Agent, entries: Sequence[LineupEntry], room: int) -> None:
    """Shorten the entries, which are in the agent's order, as it does to fit them in `room`."""
    if agent.past_budget == "cuts evenly":
        _cut_evenly(agent, entries, room)
    elif agent.id == "copilot":
        _keep_the_first(entries, room)
    else:
        _keep_what_fits(agent, entries, room)


def _keep_what_fits(agent: Agent, entries: Sequence[LineupEntry], room: int) -> None:
    """Every name stays. Each description in turn stays if there is still room for it."""
    bare = [cost(agent, entry.found, "") for entry in entries]
    room += 1 - sum(bare)  # the last line needs no line end
    for entry, least in zip(entries, bare, strict=True):
        if entry.size - least <= room:
            room -= entry.size - least
        elif entry.text:
            _leave_name(entry)


def _keep_the_first(entries: Sequence[LineupEntry], room: int) -> None:
    """From the first entry that does not fit, only names are given."""
    for entry in entries:
        room -= entry.size
        if room < 0:
            _leave_name(entry)


def _cut_evenly(agent: Agent, entries: Sequence[LineupEntry], room: int) -> None:
    """Short descriptions stay whole, and the others share the rest. Then whole skills go."""

    def size_at(length: int) -> int:
        return sum(cost(agent, entry.found, entry.text[:length]) for entry in entries)

    if size_at(0) > room:
        for entry in entries:
            _leave_name(entry)
            if (least := cost(agent, entry.found, "")) <= room:
                room -= least
            else:
                entry.state = "cut"
                entry.reason = "the budget has no room even for its name"
        return
    longest = max(len(entry.text) for entry in entries)
    length = bisect_right(range(longest + 1), room, key=size_at) - 1
    for entry in entries:
        if length == 0 and entry.text:
            _leave_name(entry)
        elif len(entry.text) > length:
            entry.state = "cut"
            entry.reason = f"the budget leaves each description {length:,} characters"
            entry.text = entry.text[:length]


def _leave_name(entry: LineupEntry) -> None:
    if entry.state != "name-only":
        entry.state = "name-only"
        entry.reason = "the budget has no room for its description"
        entry.text = ""


def _with_alias(found: Found) -> str:
    """Claude Code adds a `name` that is not the folder's."""
    prefix, colon, name = found.name.rpartition(":")
    declared = found.skill.declared_name
    return found.name if declared in (None, name) else f"{found.name} ({prefix}{colon}{declared})"


def _angles_escaped(text: str) -> str:
    return text.replace("<", "&lt;").replace(">", "&gt;")
