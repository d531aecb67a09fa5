"""The plugin that ships a skill: a manifest above it, or an entry of a marketplace."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import Kind, Tree
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.json_reader import Key
from skill_evals.model.agents import AGENT_FOLDERS
from skill_evals.util.paths import is_within

MANIFEST = "plugin.json"
MANIFEST_FOLDERS = (".claude-plugin", ".codex-plugin", ".cursor-plugin")
MARKETPLACE = (".claude-plugin", "marketplace.json")
GEMINI_MANIFEST = "gemini-extension.json"
_MARKS = frozenset({*MANIFEST_FOLDERS, MANIFEST, GEMINI_MANIFEST, ".git"})
# A manifest right in the plugin's folder is one of Agent Plugins if its `$schema` starts so.
_AGENT_PLUGINS = "https://agent-plugins.org/schemas/"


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
        entries = self._plugins.entries_above(self.folder)
        return self._own_records + [entry for folder, entry in entries if folder == self.folder]

    @property
    def marks(self) -> set[str]:
        """The names of the files and folders that say which agents it is packaged for."""
        parts = {part for path in self.manifests for part in path[len(self.folder) :].split(os.sep)}
        return parts or {MARKETPLACE[0]}

    @property
    def is_agent_plugin(self) -> bool:
        """Whether it follows the Agent Plugins specification."""
        return os.path.join(self.folder, MANIFEST) in self.manifests

    def lists(self, folder: str) -> bool:
        """Whether its `skills` names this skill's folder, or the one above."""
        places = (folder, os.path.dirname(folder))
        return any(p in places for r in self._own_records for p in _skill_paths(r, self.folder))

    @cached_property
    def _own_records(self) -> list[ManifestRecord]:
        records = [self._entry] if self._entry else map(self._plugins.record, self.manifests)
        return list(filter(None, records))


class Plugins:
    """The plugins of one tree, looked up with each folder and manifest read once."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._by_folder: dict[str, Plugin | None] = {}
        self._by_entry: dict[tuple[str, tuple[Key, ...]], Plugin] = {}
        self._entries: dict[str, list[tuple[str, ManifestRecord]]] = {}
        self._listings: dict[str, Mapping[str, Kind]] = {}

    def above(self, skill: Skill) -> Plugin | None:
        """The plugin that holds the skill, within its repository."""
        if _MARKS.isdisjoint(skill.entries) and os.path.basename(skill.folder) not in AGENT_FOLDERS:
            skills_dir = os.path.dirname(skill.folder)  # as usual, the skill is no plugin itself
            return self.at_or_above(skills_dir) or self._from_marketplace(skill.folder, skills_dir)
        self._listings.setdefault(skill.folder, skill.entries)
        return self.at_or_above(skill.folder) or self._from_marketplace(skill.folder, skill.folder)

    def at_or_above(self, folder: str) -> Plugin | None:
        """The nearest plugin with a manifest."""
        if folder not in self._by_folder:
            manifests = tuple(self._manifests(folder))
            parent = self._parent(folder)
            above = self.at_or_above(parent) if parent and not manifests else None
            self._by_folder[folder] = Plugin(self, folder, manifests) if manifests else above
        return self._by_folder[folder]

    def entries_above(self, folder: str) -> list[tuple[str, ManifestRecord]]:
        """The entries of the marketplaces at and above a folder, each with its source folder."""
        if folder not in self._entries:
            here = list(self._marketplace(folder))
            parent = self._parent(folder)
            above = self.entries_above(parent) if parent else []
            self._entries[folder] = here + above if here else above
        return self._entries[folder]

    def record(self, path: str) -> ManifestRecord | None:
        """A JSON file's object, unless it cannot be read."""
        file = DataFile(path, read=self.tree.read)
        return ManifestRecord(path, file, (), file.data) if isinstance(file.data, dict) else None

    def _listing(self, folder: str) -> Mapping[str, Kind]:
        if folder not in self._listings:
            try:
                self._listings[folder] = self.tree.entries(folder)
            except OSError:
                self._listings[folder] = {}
        return self._listings[folder]

    def _parent(self, folder: str) -> str | None:
        """What is in an agent's own folder, such as `.claude`, is no part of a plugin around it."""
        parent, name = os.path.split(folder)
        is_top = ".git" in self._listing(folder) or parent == folder or name in AGENT_FOLDERS
        return None if is_top else parent

    def _manifests(self, folder: str) -> Iterator[str]:
        entries = self._listing(folder)
        for name in MANIFEST_FOLDERS:
            if name in entries and MANIFEST in self._listing(os.path.join(folder, name)):
                yield os.path.join(folder, name, MANIFEST)
        record = self.record(os.path.join(folder, MANIFEST)) if MANIFEST in entries else None
        if record and str(record.data.get("$schema")).startswith(_AGENT_PLUGINS):
            yield record.path
        if GEMINI_MANIFEST in entries:
            yield os.path.join(folder, GEMINI_MANIFEST)

    def _marketplace(self, folder: str) -> Iterator[tuple[str, ManifestRecord]]:
        has_folder = MARKETPLACE[0] in self._listing(folder)
        market = self.record(os.path.join(folder, *MARKETPLACE)) if has_folder else None
        if market is None or not isinstance(market.data.get("plugins"), list):
            return
        metadata = market.data.get("metadata")
        prefix = metadata.get("pluginRoot") if isinstance(metadata, dict) else None
        for index, entry in enumerate(market.data["plugins"]):
            source = entry.get("source") if isinstance(entry, dict) else None
            if isinstance(source, str):
                root = prefix if isinstance(prefix, str) and not source.startswith(".") else ""
                path = os.path.normpath(os.path.join(folder, root, source))
                yield path, ManifestRecord(market.path, market.document, ("plugins", index), entry)

    def _from_marketplace(self, folder: str, start: str) -> Plugin | None:
        for source, entry in self.entries_above(start):
            if is_within(folder, source):
                listed = list(_skill_paths(entry, source)) or [os.path.join(source, "skills")]
                if folder == source or any(is_within(folder, path) for path in listed):
                    plugin = Plugin(self, source, (), entry)
                    return self._by_entry.setdefault((entry.path, entry.keys), plugin)
        return None


def _skill_paths(record: ManifestRecord, folder: str) -> Iterator[str]:
    value = record.data.get("skills")
    for path in value if isinstance(value, list) else [value]:
        if isinstance(path, str):
            yield os.path.normpath(os.path.join(folder, path))
