"""What a rule may know besides the skill: the settings, the catalog, and who the skill is for."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.packages import Packages
from skill_evals.catalog.placement import Placement, placement
from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import Kind, Tree
from skill_evals.config import Settings
from skill_evals.model.agents import AGENTS, DEFAULT_AGENTS
from skill_evals.util.paths import composed


class Context:
    """The state that a run's rules share. `is_directory_scan` is false if files were named.

    `paths` are the files and folders whose plugins are checked too, besides those of the skills.
    """

    def __init__(
        self,
        settings: Settings,
        catalog: Catalog,
        root: str,
        is_directory_scan: bool = True,
        paths: Sequence[str] = (),
    ) -> None:
        self.settings = settings
        self.catalog = catalog
        self.root = root
        self.is_directory_scan = is_directory_scan
        self.paths = paths
        self._placements: dict[Skill, Placement] = {}
        self._by_casefold: dict[str, dict[str, str]] = {}
        self._listings = {skill.folder: skill.entries for skill in catalog.skills}

    @cached_property
    def considered(self) -> frozenset[str]:
        """The agents whose losses are reported."""
        return frozenset(self.settings.agents) or DEFAULT_AGENTS

    @cached_property
    def packages(self) -> Packages:
        """The run's plugins, as each agent would install them."""
        return Packages(self.catalog, self.paths, self.settings, self.root)

    def considered_for(self, skill: Skill | None) -> frozenset[str]:
        """The same for one skill. An installed one concerns only the agents that find it."""
        return frozenset(self._finders.get(skill, self.considered)) if skill else self.considered

    @cached_property
    def _finders(self) -> Mapping[Skill, set[str]]:
        finders: dict[Skill, set[str]] = {}
        for agent, lineup in self.catalog.lineups.items():
            for entry in lineup.entries:
                finders.setdefault(entry.found.skill, set()).add(agent)
        return finders

    def targets(self, skill: Skill) -> frozenset[str]:
        """The agents that the user named, else those that the skill is plainly made for."""
        if self.settings.agents:
            return self.considered_for(skill)
        place = self.placement(skill)
        marks = {place.agent_folder, *(place.plugin.marks if place.plugin else ())}
        if "agents" in skill.entries:
            agent_files = self.listing(skill, os.path.join(skill.folder, "agents"))
            marks.update(agent_files.keys() & {"openai.yaml"})
        return frozenset(agent.id for agent in AGENTS.values() if not marks.isdisjoint(agent.marks))

    def placement(self, skill: Skill) -> Placement:
        """The skill's place among skills directories, agents' folders and plugins."""
        if skill not in self._placements:
            self._placements[skill] = placement(skill, self.catalog.plugin(skill), self.root)
        return self._placements[skill]

    def listing(self, skill: Skill, folder: str) -> Mapping[str, Kind]:
        """What is in a folder of the skill's tree. Nothing, if it is not one."""
        if folder == skill.folder:
            return skill.entries
        return self._entries(skill.tree, folder)

    def entries(self, folder: str) -> Mapping[str, Kind]:
        """The same for a rule that walks the catalog's tree. Each folder is listed once a run."""
        return self._entries(self.catalog.plugins.tree, folder)

    def _entries(self, tree: Tree, folder: str) -> Mapping[str, Kind]:
        if folder not in self._listings:
            try:
                self._listings[folder] = tree.entries(folder)
            except (OSError, ValueError):
                self._listings[folder] = {}
        return self._listings[folder]

    def spelling(self, skill: Skill, folder: str, name: str) -> str | None:
        """The entry of a folder that has this name in any letter case."""
        if folder not in self._by_casefold:
            entries = sorted(self.listing(skill, folder), reverse=True)
            self._by_casefold[folder] = {composed(entry).casefold(): entry for entry in entries}
        return self._by_casefold[folder].get(composed(name).casefold())
