"""The skills that were found together, and looking one up by name."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from skill_evals.catalog.lineup.model import Lineup
from skill_evals.catalog.plugins import Plugin, Plugins
from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import DiskTree
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display, upwards
from skill_evals.util.text import code, suggest

_MAX_SUGGESTIONS = 50


class DiscoveryIssues:
    """What the search for skills came across that lint should look at."""

    def __init__(self) -> None:
        self.unreadable: dict[str, str] = {}  # folders that could not be listed, with the reason
        self.dead_links: list[str] = []  # a `skills` folder, or in one
        self.configs: list[str] = []  # files with the config's name
        self.test_folders: dict[str, frozenset[str]] = {}  # not entered; with what git ignores
        self.manifest_folders: list[str] = []  # `.claude-plugin` and its like, that are no folders
        self.loose_files: list[str] = []  # Markdown right in a `skills` folder
        self.unportable: list[str] = []  # names that Windows cannot check out
        self.linked_files: list[Skill] = []  # SKILL.md is a link, even to a skill that was found


class Catalog:
    """A set of skills in path order, the data files near them, and the issues of the search."""

    def __init__(
        self,
        skills: Iterable[Skill],
        data_files: Iterable[str] = (),
        issues: DiscoveryIssues | None = None,
    ) -> None:
        self.skills = tuple(sorted(skills, key=lambda skill: skill.folder.split(os.sep)))
        self.data_files = tuple(sorted(data_files))
        self.issues = issues or DiscoveryIssues()
        self.lineups: Mapping[str, Lineup] = {}  # by agent, if the skills are those installed
        self._suggestions = 0

    @cached_property
    def plugins(self) -> Plugins:
        """The plugins of the skills' tree."""
        return Plugins(self.skills[0].tree if self.skills else DiskTree())

    def named(self, name: str) -> Sequence[Skill]:
        """The skills that answer to `name`: by folder, else by `name` field or `plugin:name`."""
        return self._by_folder.get(name) or self._by_alias.get(name, ())

    def select(self, names: Iterable[str]) -> tuple[Skill, ...]:
        """The skills of these names, in catalog order. An unknown name is an error."""
        chosen: set[Skill] = set()
        for name in names:
            if not self.named(name):
                raise UsageError(f"no skill is called {code(name)}", self.suggest(name))
            chosen.update(self.named(name))
        return tuple(skill for skill in self.skills if skill in chosen)

    def holder(self, path: str) -> Skill | None:
        """The nearest skill whose folder holds `path`."""
        return next(filter(None, map(self._by_path.get, upwards(path))), None)

    def suggest(self, name: str) -> str:
        """The remedy for a name that no skill has."""
        self._suggestions += 1  # each one searches the whole catalog, so only the first few get one
        known = self._by_folder if self._suggestions <= _MAX_SUGGESTIONS else ()
        return suggest(name, known, "Use the name of a skill's folder.")

    def label(self, skill: Skill) -> str:
        """The skill's name, qualified where others in the catalog share it."""
        return self._labels[skill]

    def plugin(self, skill: Skill) -> Plugin | None:
        """The plugin that ships the skill."""
        return self.plugins.above(skill)

    def groups(self, skill: Skill) -> tuple[str, ...]:
        """What may stand before the colon in `plugin:name`. The plugin's own name comes first."""
        plugin = self.plugin(skill)
        group = _group_name(skill)
        return (plugin.name, group) if plugin and plugin.name != group else (group,)

    @cached_property
    def _by_folder(self) -> Mapping[str, list[Skill]]:
        found = defaultdict(list)
        for skill in self.skills:
            found[skill.name].append(skill)
        return found

    @cached_property
    def _by_path(self) -> Mapping[str, Skill]:
        return {skill.folder: skill for skill in self.skills}

    @cached_property
    def _by_alias(self) -> Mapping[str, list[Skill]]:
        found = defaultdict(list)
        for skill in self.skills:
            names = {skill.folder_name, skill.declared_name or skill.name}
            qualified = {f"{group}:{name}" for group in self.groups(skill) for name in names}
            for alias in names | qualified | {self.label(skill)}:
                found[alias].append(skill)
        return found

    @cached_property
    def _labels(self) -> Mapping[Skill, str]:
        labels = {}
        for name, namesakes in self._by_folder.items():
            if len(namesakes) == 1:
                labels[namesakes[0]] = name
                continue
            qualified = {skill: f"{self.groups(skill)[0]}:{name}" for skill in namesakes}
            uses = Counter(qualified.values())
            common = os.path.commonpath([skill.folder for skill in namesakes])
            for skill, label in qualified.items():
                labels[skill] = label if uses[label] == 1 else display(skill.folder, common)
        return labels


def _group_name(skill: Skill) -> str:
    """The plugin or group that a skill is filed under: `ops` for `ops/skills/deploy`."""
    *_, above, parent, _own = ["", "", *skill.folder.rsplit(os.sep, 3)]
    return above if parent == "skills" else parent
