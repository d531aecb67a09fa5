"""A catalog as one agent lists it: who competes, with which text, and against whom."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import starmap

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.lineup.model import Lineup
from skill_evals.catalog.lineup.repository import is_read_by, is_too_deep
from skill_evals.catalog.listing import Listing, listing
from skill_evals.catalog.placement import placement
from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.sets import SetFinder
from skill_evals.catalog.skill import Skill
from skill_evals.config import Settings
from skill_evals.model.agents import AGENTS, Agent
from skill_evals.model.findings import FILE_START, Span
from skill_evals.routing.scorer.clauses import splitter
from skill_evals.routing.scorer.model import SkillEntry
from skill_evals.routing.scorer.router import Router
from skill_evals.util.cache import cached


class RoutingCatalog:
    """The skills that compete for prompts in one agent's listing.

    Entries are in label order, so that ties break alike everywhere. Copies of a skill are one.
    `shown` overrules what the skills' own files say: the agent lists no skill that it lacks.
    """

    def __init__(
        self,
        catalog: Catalog,
        settings: Settings,
        agent: str | None = None,
        shown: Mapping[Skill, Listing] | None = None,
    ) -> None:
        self.catalog = catalog
        self.agent = agent
        self._settings = settings
        self._set_finder = SetFinder(catalog, settings)
        self._agent_spec = AGENTS[agent] if agent else None
        self._shown = _installed(catalog, agent) if shown is None else shown
        labelled = sorted(self._labelled(), key=lambda item: item[0])
        names = frozenset(name for skill in catalog.skills for name in _names(skill))
        self.copies = [copies for _, copies in labelled]
        listed = [self._listed(label, copies) for label, copies in labelled]
        texts = [(entry.claims[0], entry.names) for entry in listed]
        split = cached(
            lambda: ("clauses", texts, sorted(names)),
            lambda: list(starmap(splitter(names), texts)),
        )
        self.entries = [
            entry._replace(claims=tuple(claims), refusals=tuple(refusals))
            for entry, (claims, refusals) in zip(listed, split, strict=True)
        ]
        self.position = {skill: at for at, copies in enumerate(self.copies) for skill in copies}
        self.router = Router(self.entries)
        self._pools: dict[frozenset[str], frozenset[int]] = {}

    def label(self, entry: int | None) -> str | None:
        """What reports call an entry."""
        return None if entry is None else self.entries[entry].label

    def skill(self, entry: int) -> Skill:
        """The copy whose text is scored."""
        return self.copies[entry][0]

    def listing(self, skill: Skill) -> Listing:
        """A skill's line in this agent's listing."""
        agent = self._agent_spec
        if self._shown is not None:
            return self._shown.get(skill) or listing(skill, agent)._replace(visible=False)
        if agent is None:
            return listing(skill, None)
        place = placement(skill, self.catalog.plugin(skill), self._settings.root)
        is_found = is_read_by(agent, skill, place) and not is_too_deep(agent, skill, place)
        line = listing(skill, agent)
        return line._replace(visible=line.visible and is_found)

    def description_at(self, entry: int) -> Span:
        """Where the scored text is in that copy."""
        node = self.skill(entry).fields.get("description")
        return node.span if node else FILE_START

    def pool(self, entries: Iterable[int]) -> frozenset[int] | None:
        """All that are installed with any of these. None stands for the whole catalog."""
        memberships = [self.sets[entry] for entry in entries]
        if not memberships or not all(memberships):
            return None
        return self.pool_of(frozenset().union(*memberships))

    def pool_of(self, names: frozenset[str]) -> frozenset[int]:
        """The entries of these sets, and those in no set, which are taken to be everywhere."""
        if names not in self._pools:
            members = (at for at, sets in enumerate(self.sets) if not sets or sets & names)
            self._pools[names] = frozenset(members)
        return self._pools[names]

    @cached_property
    def sets(self) -> Sequence[frozenset[str]]:
        """For each entry, the config's sets that it is in."""
        return [frozenset().union(*map(self._set_finder.of, copies)) for copies in self.copies]

    def is_allowed(self, first: int, second: int) -> bool:
        """Whether the config dismisses this pair."""
        sides = self._allowed_sides
        return any((pair, 1 - side) in sides.get(second, ()) for pair, side in sides.get(first, ()))

    @cached_property
    def _allowed_sides(self) -> dict[int, set[tuple[int, int]]]:
        """For an entry, the pairs of `allow-overlap` that name it, each with the side that does."""
        sides = defaultdict(set)
        for pair, members in enumerate(self._settings.allow_overlap):
            for side, member in enumerate(members):
                for skill in self._set_finder.meant_by(member):
                    sides[self.position[skill]].add((pair, side))
        return sides

    def _labelled(self) -> Iterable[tuple[str, list[Skill]]]:
        by_name = defaultdict(list)
        for skill in self.catalog.skills:
            by_name[skill.name].append(skill)
        for name, namesakes in by_name.items():
            groups = self._as_copies(namesakes) if len(namesakes) > 1 else [namesakes]
            for copies in groups:
                yield (name if len(groups) == 1 else self.catalog.label(copies[0])), copies

    def _as_copies(self, namesakes: list[Skill]) -> list[list[Skill]]:
        """Group skills of one name that read the same, or are an agent's copy of another."""
        groups: dict[tuple[str, ...], list[Skill]] = {}
        first_keys: dict[Plugin | None, tuple[str, ...]] = {}  # of each plugin, and of them all
        for skill in sorted(namesakes, key=lambda skill: _agent_folder(skill) is not None):
            key = tuple(skill.description.split())
            plugin = self.catalog.plugin(skill)
            if key not in groups and _agent_folder(skill):
                key = first_keys.get(plugin, key)
            if key not in groups:
                first_keys.setdefault(plugin, key)
                first_keys.setdefault(None, key)
            groups.setdefault(key, []).append(skill)
        priority = partial(_copy_priority, agent=self._agent_spec)
        shown = {skill for skill in namesakes if self._shown and self.listing(skill).visible}
        return [
            sorted(copies, key=lambda skill: (skill not in shown, priority(skill)))
            for copies in groups.values()
        ]

    def _listed(self, label: str, copies: list[Skill]) -> SkillEntry:
        """The entry with its whole description as one claim."""
        name, description, visible = self.listing(copies[0])
        names = tuple(dict.fromkeys(name for skill in copies for name in _names(skill)))
        groups = tuple(dict.fromkeys(g for skill in copies for g in self.catalog.groups(skill)))
        return SkillEntry(
            label, name, (description,), (), names=names, groups=groups, visible=visible
        )


def as_shown(lineup: Lineup) -> dict[Skill, Listing]:
    """The lines of a listing, with its cuts."""
    return {
        entry.found.skill: Listing(entry.found.name, entry.text, entry.is_shown)
        for entry in lineup.entries
    }


def _installed(catalog: Catalog, agent: str | None) -> Mapping[Skill, Listing] | None:
    """What the agent lists of installed skills. With None, all that some agent lists, whole."""
    if not catalog.lineups:
        return None
    if agent:
        return as_shown(catalog.lineups[agent])
    entries = (entry for lineup in catalog.lineups.values() for entry in lineup.entries)
    return {
        e.found.skill: Listing(e.found.name, e.description, True) for e in entries if e.is_shown
    }


def _names(skill: Skill) -> tuple[str, str]:
    return skill.name, skill.declared_name or skill.name


def _agent_folder(skill: Skill) -> str | None:
    """`.claude` for a skill right under `.claude/skills`, and likewise for any dot folder."""
    parts = skill.folder.split(os.sep)[-3:]
    in_skills_dir = len(parts) == 3 and parts[1] in ("skills", "skill")
    return parts[0] if in_skills_dir and parts[0].startswith(".") else None


def _copy_priority(skill: Skill, agent: Agent | None) -> int:
    """A sort key: first the copy that the agent loads, then the one outside any agent's folder."""
    folder = _agent_folder(skill)
    if agent and folder in agent.folders:
        return agent.folders.index(folder) - len(agent.folders)
    return int(folder is not None)
