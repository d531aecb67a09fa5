"""The plugin that ships a skill: a manifest above it, or an entry of a marketplace."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import takewhile
from typing import Any, NamedTuple

from skill_evals.catalog.manifests import (
    GEMINI_MANIFEST,
    MANIFEST,
    MANIFEST_FOLDERS,
    home_of,
    is_manifest,
    is_portable,
    manifest_problems,
    misnamed_manifest,
    plugin_root,
    written_source,
)
from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import Kind, Tree
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.json_reader import Key
from skill_evals.documents.source import DocumentError
from skill_evals.model.agents import AGENT_FOLDERS
from skill_evals.model.plugin_loaders import MANIFEST_PLACES, MARKETPLACE_PLACES
from skill_evals.util.paths import is_within, upwards

_MARKS = frozenset({*(place.partition("/")[0] for place in MANIFEST_PLACES), ".git"})
# The first that gives a plugin's name or version counts.
_FIRST_MANIFESTS = (*(f"{name}/{MANIFEST}" for name in MANIFEST_FOLDERS), MANIFEST, GEMINI_MANIFEST)
_MANIFESTS_BY_RANK = tuple(dict.fromkeys((*_FIRST_MANIFESTS, *MANIFEST_PLACES)))


class ManifestRecord(NamedTuple):
    """What one file says of a plugin: a whole manifest, or the entry at `keys` of a marketplace."""

    path: str
    document: DataFile
    keys: tuple[Key, ...]
    data: Mapping[str, Any]

    @property
    def version(self) -> str | None:
        """The version as written."""
        if not isinstance(self.data.get("version"), (str, int, float)):
            return None
        span = self.document.span((*self.keys, "version"))
        return self.document.source.text[span.start : span.end].strip('"')


class Plugin:
    """A plugin's folder, and the files that describe it."""

    def __init__(
        self,
        plugins: Plugins,
        folder: str,
        manifests: tuple[str, ...],
        entry: ManifestRecord | None = None,
    ) -> None:
        self.tree = plugins.tree
        self.folder = folder
        self.manifests = manifests
        self._plugins = plugins
        self._entry = entry

    @cached_property
    def name(self) -> str:
        """The name in the first file that gives one, else the folder's."""
        names = (record.data.get("name") for record in self._own_records)
        return next((n for n in names if isinstance(n, str) and n), os.path.basename(self.folder))

    @cached_property
    def records(self) -> list[ManifestRecord]:
        """The manifests that can be read, and then the marketplace entries that point here."""
        if self._entry:
            return [self._entry]
        return self._own_records + self._plugins.entries_for(self.folder)

    @property
    def marks(self) -> set[str]:
        """The names of the files and folders that say which agents it is packaged for."""
        paths = [self._entry.path] if self._entry else self.manifests
        return {part for path in paths for part in path[len(home_of(path)) :].split(os.sep)}

    @property
    def is_agent_plugin(self) -> bool:
        """Whether it follows the Agent Plugins specification."""
        root = os.path.join(self.folder, MANIFEST)
        return any(r.path == root and is_portable(r.data) for r in self._own_records)

    def lists(self, folder: str) -> bool:
        """Whether its `skills` names this skill's folder, or the one above."""
        return not self._listed.isdisjoint((folder, os.path.dirname(folder)))

    @cached_property
    def _listed(self) -> set[str]:
        return {path for record in self._own_records for path in _skill_paths(record, self.folder)}

    @cached_property
    def _own_records(self) -> list[ManifestRecord]:
        records = [self._entry] if self._entry else map(self._plugins.record, self.manifests)
        return list(filter(None, records))


class _EntryIndex:
    """A marketplace's entries, each with its source folder, indexed by the folders they name."""

    def __init__(self, entries: Iterable[tuple[str, ManifestRecord]]) -> None:
        self.entries = list(entries)
        self.by_source: dict[str, list[ManifestRecord]] = {}
        self.by_name: dict[str, ManifestRecord] = {}
        self._first_at: dict[str, int] = {}
        self._first_around: dict[str, int] = {}
        for index, (source, entry) in enumerate(self.entries):
            self.by_source.setdefault(source, []).append(entry)
            if isinstance(name := entry.data.get("name"), str):
                self.by_name.setdefault(name, entry)
            self._first_at.setdefault(source, index)
            for path in list(_skill_paths(entry, source)) or [os.path.join(source, "skills")]:
                if is_within(path, source) or is_within(source, path):
                    self._first_around.setdefault(max(path, source, key=len), index)

    def shipping(self, folder: str) -> tuple[str, ManifestRecord] | None:
        """The first entry that has this skill's folder as its source, or among its skills."""
        found = [self._first_at.get(folder), *map(self._first_around.get, upwards(folder))]
        first = min((index for index in found if index is not None), default=None)
        return None if first is None else self.entries[first]


class Plugins:
    """The plugins of one tree, looked up with each folder and manifest read once."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._by_folder: dict[str, Plugin | None] = {}
        self._by_skill: dict[str, Plugin | None] = {}
        self._by_entry: dict[tuple[str, tuple[Key, ...]], Plugin] = {}
        self._indexes: dict[str, tuple[_EntryIndex, ...]] = {}
        self._listings: dict[str, Mapping[str, Kind]] = {}
        self._files: dict[str, DataFile] = {}
        self._problems: dict[str, list[DocumentError]] = {}

    def above(self, skill: Skill) -> Plugin | None:
        """The plugin that holds the skill, within its repository."""
        if skill.folder not in self._by_skill:
            start = self.start_for(skill)
            plugin = self.at_or_above(start) or self._from_marketplace(skill.folder, start)
            self._by_skill[skill.folder] = plugin
        return self._by_skill[skill.folder]

    def start_for(self, skill: Skill) -> str:
        """The first folder that may be the skill's plugin. As a rule it is no plugin itself."""
        if _MARKS.isdisjoint(skill.entries) and os.path.basename(skill.folder) not in AGENT_FOLDERS:
            return os.path.dirname(skill.folder)
        self._listings.setdefault(skill.folder, skill.entries)
        return skill.folder

    def at_or_above(self, folder: str) -> Plugin | None:
        """The nearest plugin with a manifest."""
        passed = []
        plugin = None
        for place in self._upwards(folder):
            if place in self._by_folder:
                plugin = self._by_folder[place]
                break
            passed.append(place)
            if manifests := tuple(self._manifests(place)):
                plugin = Plugin(self, place, manifests)
                break
        self._by_folder.update(dict.fromkeys(passed, plugin))
        return plugin

    def entries_above(self, folder: str) -> list[tuple[str, ManifestRecord]]:
        """The entries of the marketplaces at and above a folder, each with its source folder."""
        return [entry for index in self._indexes_above(folder) for entry in index.entries]

    def entries_for(self, folder: str) -> list[ManifestRecord]:
        """Those of `entries_above` whose source is this folder."""
        indexes = self._indexes_above(folder)
        return [entry for index in indexes for entry in index.by_source.get(folder, ())]

    def entry_named(self, name: str, folder: str) -> ManifestRecord | None:
        """The first of `entries_above` that has this name."""
        entries = (index.by_name.get(name) for index in self._indexes_above(folder))
        return next(filter(None, entries), None)

    def files_above(self, folders: Iterable[str]) -> list[str]:
        """The manifests and marketplaces that speak for these folders, usable or not.

        So does one that is misnamed, and a file or dead link in place of their folder.
        """
        files: set[str] = set()
        seen: set[str] = set()
        for folder in folders:
            if plugin := self.at_or_above(folder):
                files.update(plugin.manifests)
            for place in takewhile(lambda place: place not in seen, self._upwards(folder)):
                seen.add(place)
                files.update(self.marketplaces_in(place))
                for name in self.listing(place).keys() & MANIFEST_FOLDERS:
                    files.update(self._stand_ins(os.path.join(place, name)))
        return sorted(files)

    def file(self, path: str) -> DataFile:
        """A manifest or a marketplace."""
        if path not in self._files:
            self._files[path] = DataFile(path, read=self.tree.read)
        return self._files[path]

    def problems(self, path: str) -> list[DocumentError]:
        """Why one of `files_above` cannot be used, in whole or in part."""
        if os.path.basename(path) in MANIFEST_FOLDERS:
            message = "this is no folder, so agents find no manifest in it"
            return [DocumentError("unreadable", message, "Put the folder in its place.")]
        if path not in self._problems:
            misnamed = misnamed_manifest(self.tree, path)
            self._problems[path] = [misnamed] if misnamed else manifest_problems(self.file(path))
        return self._problems[path]

    def record(self, path: str) -> ManifestRecord | None:
        """A JSON file's object, unless it has none. `problems` then says why."""
        file = self.file(path)
        return ManifestRecord(path, file, (), file.data) if isinstance(file.data, dict) else None

    def file_at(self, folder: str, place: str) -> str | None:
        """The path of a place such as `.plugin/plugin.json`, if the folder has it so spelt."""
        for name in place.split("/"):
            if name not in self.listing(folder):
                return None
            folder = os.path.join(folder, name)
        return folder

    def marketplaces_in(self, folder: str) -> list[str]:
        """The marketplaces, of any agent, whose sources start from this folder."""
        paths = (self.file_at(folder, place) for place in MARKETPLACE_PLACES)
        return [path for path in paths if path and is_manifest(self.tree, path)]

    def listing(self, folder: str) -> Mapping[str, Kind]:
        """What is in a folder. Nothing, if it is not one."""
        if folder not in self._listings:
            try:
                self._listings[folder] = self.tree.entries(folder)
            except (OSError, ValueError):
                self._listings[folder] = {}
        return self._listings[folder]

    def _upwards(self, start: str) -> Iterator[str]:
        """What is in an agent's own folder, such as `.claude`, is no part of a plugin around it."""
        for folder in upwards(start):
            yield folder
            if os.path.basename(folder) in AGENT_FOLDERS or ".git" in self.listing(folder):
                return

    def _manifests(self, folder: str) -> Iterator[str]:
        for place in _MANIFESTS_BY_RANK:
            path = self.file_at(folder, place)
            if path and (place != MANIFEST or self._is_root_manifest(folder, path)):
                yield path

    def _is_root_manifest(self, folder: str, path: str) -> bool:
        return is_manifest(self.tree, path) or bool(self.entries_for(folder))

    def _stand_ins(self, folder: str) -> list[str]:
        if not self.tree.is_folder(folder):
            return [folder]
        paths = (os.path.join(folder, name) for name in self.listing(folder))
        return [path for path in paths if misnamed_manifest(self.tree, path)]

    def _entries(self, folder: str) -> Iterator[tuple[str, ManifestRecord]]:
        for market in filter(None, map(self.record, self.marketplaces_in(folder))):
            for entry in entries_of(market):
                if (source := written_source(entry.data)) is not None:
                    root = "" if source.startswith(".") else plugin_root(market.data)
                    yield os.path.normpath(os.path.join(folder, root, source)), entry

    def _indexes_above(self, folder: str) -> tuple[_EntryIndex, ...]:
        if folder not in self._indexes:
            above: tuple[_EntryIndex, ...] = ()
            for place in reversed(list(self._upwards(folder))):
                if place not in self._indexes:
                    here = list(self._entries(place))
                    self._indexes[place] = (_EntryIndex(here), *above) if here else above
                above = self._indexes[place]
        return self._indexes[folder]

    def _from_marketplace(self, folder: str, start: str) -> Plugin | None:
        for index in self._indexes_above(start):
            if found := index.shipping(folder):
                source, entry = found
                plugin = Plugin(self, source, (), entry)
                return self._by_entry.setdefault((entry.path, entry.keys), plugin)
        return None


def entries_of(marketplace: ManifestRecord) -> Iterator[ManifestRecord]:
    """The items of a marketplace's `plugins` that are objects."""
    entries = marketplace.data.get("plugins")
    for index, entry in enumerate(entries if isinstance(entries, list) else ()):
        if isinstance(entry, dict):
            yield marketplace._replace(keys=("plugins", index), data=entry)


def _skill_paths(record: ManifestRecord, folder: str) -> Iterator[str]:
    value = record.data.get("skills")
    for path in value if isinstance(value, list) else [value]:
        if isinstance(path, str):
            yield os.path.normpath(os.path.join(folder, path))
