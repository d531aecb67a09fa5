"""What changed in each plugin: its skills, its other files, or only its version."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.skill import Skill
from skill_evals.model.agents import AGENT_FOLDERS
from skill_evals.releases.plugin_files import PluginFiles
from skill_evals.util.checkout import checkout_root
from skill_evals.util.paths import display, upwards
from skill_evals.vcs.comparison import Comparison


@dataclass
class PluginChange:
    """Changed `skills`, the names of `deleted` ones, and the paths in it of other `files`."""

    skills: list[Skill] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)

    @property
    def needs_bump(self) -> bool:
        """Whether some of it has no other version to ship under."""
        return bool(self.files) or any(not skill.version for skill in self.skills)

    @property
    def names(self) -> list[str]:
        """What to name as changed: all that needs the bump, or else the rest."""
        unversioned = [skill.name for skill in self.skills if not skill.version]
        return [*unversioned, *self.files] or [
            *(skill.name for skill in self.skills),
            *self.deleted,
        ]


def plugin_changes(
    comparison: Comparison, catalog: Catalog, skills: Collection[Skill]
) -> dict[Plugin, PluginChange]:
    """The plugins that ship these changed skills, and those that changed in any other way."""
    finder = _ChangeFinder(comparison, catalog)
    for skill in skills:
        for plugin in dict.fromkeys(finder.plugins_of(skill)):
            finder.change_of(plugin).skills.append(skill)
    selection = comparison.selection
    if selection.is_directory_scan and not selection.is_by_name:
        finder.add_deleted_skills()
        finder.add_files()
    return dict(finder.changes.values())


class _ChangeFinder:
    def __init__(self, comparison: Comparison, catalog: Catalog) -> None:
        self.changes: dict[tuple[str, str], tuple[Plugin, PluginChange]] = {}
        self._comparison = comparison
        self._catalog = catalog
        self._plugins = catalog.plugins

    def change_of(self, plugin: Plugin) -> PluginChange:
        key = os.path.realpath(plugin.folder), plugin.name
        return self.changes.setdefault(key, (plugin, PluginChange()))[1]

    def plugins_of(self, skill: Skill) -> Iterator[Plugin]:
        """Its own, and those that take it in through a link or as a submodule."""
        folder = os.path.realpath(skill.folder)
        places = list(self._links_to.get(folder, ()))
        own = self._catalog.plugin(skill)
        checkout = checkout_root(folder)
        if own is None and checkout and checkout != self._comparison.root:
            places.append(checkout)
        others = (self._plugins.at_or_above(os.path.dirname(place)) for place in places)
        return filter(None, (own, *others))

    def add_deleted_skills(self) -> None:
        for skill in self._comparison.deleted:
            was_shipped = self._comparison.plugins_before.above(skill)
            for plugin in self._holding(skill.folder) if was_shipped else ():
                if was_shipped and plugin.name == was_shipped.name:
                    self.change_of(plugin).deleted.append(skill.name)

    def add_files(self) -> None:
        outside = [path for path, holder in self._comparison.holders.items() if holder is None]
        changed: dict[Plugin, list[str]] = defaultdict(list)
        for path in outside:
            if not self._comparison.selection.finder.excludes.match(path):
                for plugin in self._holding(path):
                    changed[plugin].append(path)
        touched = set(outside)
        for plugin in dict.fromkeys([*changed, *self._skills_by_plugin] if outside else ()):
            files = PluginFiles(plugin, self._skills_by_plugin.get(plugin, ()))
            top = os.path.realpath(plugin.folder)
            used = [display(path, top) for path in changed.get(plugin, ()) if files.is_used(path)]
            records = [r for r in plugin.records if os.path.realpath(r.path) in touched]
            before = self._comparison.plugin_before(plugin) if records else None
            if files.loads_otherwise_than(before):
                used.append(display(records[0].path, plugin.folder))
            if used or (before and _versions(before) != _versions(plugin)):
                self.change_of(plugin).files += dict.fromkeys(used)

    def _holding(self, path: str) -> list[Plugin]:
        """The nearest plugins above a real path. Entries of a marketplace may share a folder."""
        # A plugin.json in `.claude-plugin` or its like does not make that folder a plugin.
        parent = f"/{display(path, self._comparison.root)}".rpartition("/")[0]
        start = self._comparison.root + parent.partition("/.")[0]
        nearest = self._plugins.at_or_above(os.path.normpath(start))
        for folder in upwards(os.path.dirname(path)):
            if folder in self._by_real_folder:
                return self._by_real_folder[folder]
            if nearest and folder == nearest.folder:
                return [nearest] if self._comparison.is_searched(folder) else []
            if os.path.basename(folder) in AGENT_FOLDERS:
                break
        return []

    @cached_property
    def _skills_by_plugin(self) -> dict[Plugin, list[Skill]]:
        skills = defaultdict(list)
        for skill in self._catalog.skills:
            if plugin := self._catalog.plugin(skill):
                skills[plugin].append(skill)
        return dict(skills)

    @cached_property
    def _by_real_folder(self) -> dict[str, list[Plugin]]:
        plugins = defaultdict(list)
        for plugin in self._skills_by_plugin:
            plugins[os.path.realpath(plugin.folder)].append(plugin)
        return dict(plugins)

    @cached_property
    def _links_to(self) -> dict[str, list[str]]:
        """For a skill's real folder, the other paths under which it changed."""
        links = defaultdict(list)
        for folder in sorted(set(filter(None, self._comparison.holders.values()))):
            if (real := os.path.realpath(folder)) != folder:
                links[real].append(folder)
        return links


def _versions(plugin: Plugin) -> list[object]:
    return [record.data.get("version") for record in plugin.records]
