"""Plugins as each agent would install them: the manifest and entry it reads, and what it loads."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.exclusions import PathPatterns, is_excluded_dir
from skill_evals.catalog.manifests import (
    MARKETPLACE,
    home_of,
    is_manifest,
    is_portable,
    misnamed_manifest,
    plugin_root,
    written_source,
)
from skill_evals.catalog.plugins import ManifestRecord, Plugins, entries_of
from skill_evals.catalog.skill import SKILL_FILE
from skill_evals.catalog.templates import is_set_aside
from skill_evals.config import Settings
from skill_evals.documents.json_reader import Key
from skill_evals.model.plugin_loaders import LOADERS, PORTABLE_MANIFEST, ROOT_MANIFEST, PluginLoader
from skill_evals.util.paths import is_within, upwards


def manifest_paths(catalog: Catalog) -> list[str]:
    """The manifests and marketplaces that the search came across, and those above its skills."""
    plugins = catalog.plugins
    tree = plugins.tree
    found = (f for f in catalog.data_files if is_manifest(tree, f) or misnamed_manifest(tree, f))
    above = plugins.files_above({plugins.start_for(skill) for skill in catalog.skills})
    return sorted({*found, *above, *catalog.issues.manifest_folders})


class WrittenPath(NamedTuple):
    """A path as a manifest or an entry gives it under `key`, at `keys` of the file."""

    key: str
    record: ManifestRecord
    keys: tuple[Key, ...]
    text: str


class Marketplace:
    """A marketplace as one agent reads it. It `is_target` if it is made for that agent."""

    def __init__(self, loader: PluginLoader, record: ManifestRecord, is_target: bool) -> None:
        self.loader = loader
        self.record = record
        self.is_target = is_target
        self.folder = home_of(record.path)
        self.entries = list(entries_of(record))

    @cached_property
    def names(self) -> set[str]:
        """The names of its entries."""
        return {str(entry.data.get("name")) for entry in self.entries}

    def prefix(self, source: str) -> str:
        """What the agent puts before a source."""
        reads = self.loader.plugin_root
        is_read = reads == "all sources" or (reads == "bare sources" and not source.startswith("."))
        return plugin_root(self.record.data) if is_read else ""

    def source(self, entry: ManifestRecord) -> str | None:
        """The folder that an entry names, if it names one on this disk."""
        source = written_source(entry.data)
        if source is None or is_url(source):
            return None
        return os.path.normpath(os.path.join(self.folder, self.prefix(source), source))


class Package(NamedTuple):
    """A plugin as one agent installs it. `manifest` is None if it has none that can be read."""

    loader: PluginLoader
    folder: str
    is_target: bool
    manifest_path: str | None
    manifest: ManifestRecord | None
    marketplace: Marketplace | None = None
    entry: ManifestRecord | None = None

    def written_paths(self, key: str) -> Iterator[WrittenPath]:
        """The paths that the agent reads under a key, which may be dotted."""
        if key not in self.loader.paths:
            return
        manifest = self.manifest
        if manifest and os.path.dirname(manifest.path) == self.folder:
            manifest = None if is_portable(manifest.data) else manifest
        entry = self.entry if self.loader.reads_entry_paths else None
        for record in filter(None, (manifest, entry)):
            value: object = record.data
            for part in key.split("."):
                value = value.get(part) if isinstance(value, Mapping) else None
            for below, text in _strings(value, key):
                yield WrittenPath(key, record, (*record.keys, *key.split("."), *below), text)

    def places(self, key: str) -> list[str]:
        """The files and folders from which the agent loads `skills`, `commands` or `agents`."""
        written = [path for path in self.written_paths(key) if not self.ignores(path)]
        places = [self.resolve(path.text) for path in written]
        is_restricted = self.marketplace is not None and self.marketplace.folder == self.folder
        is_restricted &= any(path.record is self.entry for path in written)
        if not places or (key == "skills" and self.loader.adds_skills and not is_restricted):
            places.append(os.path.join(self.folder, key))
        return list(dict.fromkeys(places))

    def resolve(self, text: str) -> str:
        """Where a written path leads."""
        return os.path.normpath(os.path.join(self.folder, text))

    def ignores(self, path: WrittenPath) -> bool:
        """Whether the agent passes over the path, as if it were not written."""
        if self.loader.bare_paths != "ignored":
            return False
        return not path.text.startswith("./") or path.text == "./" or ".." in path.text.split("/")


def is_url(text: str) -> bool:
    """Whether a path or source is the address of something remote."""
    return "://" in text or text.startswith("git@")


def _fixed_start(pattern: str) -> str:
    """The folder that holds all which a pattern of skills, or the path of a SKILL.md, can match."""
    start, star, _ = pattern.partition("*")
    return os.path.dirname(start) if star else start.removesuffix(os.sep + SKILL_FILE)


def _strings(value: object, key: str) -> Iterator[tuple[tuple[Key, ...], str]]:
    if isinstance(value, str):
        yield (), value
    elif isinstance(value, list):
        yield from (((at,), item) for at, item in enumerate(value) if isinstance(item, str))
    elif isinstance(value, dict) and key == "commands":
        for name, command in value.items():
            if isinstance(command, dict) and isinstance(command.get("source"), str):
                yield (name, "source"), command["source"]


class Packages:
    """The plugins that a run answers for: those in its paths, and those around them.

    A marketplace above is read whole, but only its entries for these plugins are `answered_for`.
    """

    def __init__(
        self, catalog: Catalog, paths: Sequence[str], settings: Settings, root: str
    ) -> None:
        self.root = root
        self.plugins: Plugins = catalog.plugins
        self.tree = self.plugins.tree
        self._catalog = catalog
        self._settings = settings
        self._paths = set(paths)
        self._excludes = PathPatterns(settings.exclude, settings.root)
        self._by_folder: dict[str, list[Package]] = {}
        self._starts = {
            path if self.tree.is_folder(path) else os.path.dirname(path) for path in paths
        }
        self._starts = {start for start in self._starts if not self._is_fixture(start)}

    @cached_property
    def files(self) -> list[str]:
        """The manifests and marketplaces, usable or not."""
        above = self.plugins.files_above(self._starts)
        return sorted({*manifest_paths(self._catalog), *above})

    @cached_property
    def marketplaces(self) -> list[Marketplace]:
        """Each marketplace that can be read, once for each agent that would read it."""
        found = []
        paths = (path for path in self._files_in_use if os.path.basename(path) == MARKETPLACE[1])
        for folder in dict.fromkeys(map(home_of, paths)):
            present = self.plugins.marketplaces_in(folder)
            for loader in LOADERS:
                places = (
                    p for p in loader.marketplaces if self.plugins.file_at(folder, p) in present
                )
                place = next(places, None)
                path = place and self.plugins.file_at(folder, place)
                if path and (record := self.plugins.record(path)):
                    found.append(Marketplace(loader, record, self._is_target(loader, place)))
        return found

    @cached_property
    def folders(self) -> list[str]:
        """The plugins' folders."""
        around = {above for start in self._starts for above in upwards(start)}
        around |= self.with_skills
        sources = (s for s in self.sources if s in around or self.covers(s))
        described = (home_of(p) for p in self._files_in_use if not p.endswith(MARKETPLACE[1]))
        return sorted({*described, *filter(self.tree.is_folder, sources)})

    @cached_property
    def with_skills(self) -> set[str]:
        """The folders that have one of the run's skills at or below them."""
        found: set[str] = set()
        for skill in self._catalog.skills:
            found.update(takewhile(lambda folder: folder not in found, upwards(skill.folder)))
        return found

    @cached_property
    def known_folders(self) -> frozenset[str]:
        """The same, to look one up."""
        return frozenset(self.folders)

    @cached_property
    def sources(self) -> Mapping[str, list[tuple[Marketplace, ManifestRecord]]]:
        """The entries of the marketplaces, by the folder that they name."""
        found = defaultdict(list)
        for marketplace in self.marketplaces:
            for entry in marketplace.entries:
                if source := marketplace.source(entry):
                    found[source].append((marketplace, entry))
        return dict(found)

    @cached_property
    def all(self) -> list[Package]:
        """The packages of `folders`, and of every entry of a marketplace that the paths cover."""
        listed = (
            s for s, by in self.sources.items() if any(self.covers(m.record.path) for m, _ in by)
        )
        return [
            package for folder in sorted({*self.folders, *listed}) for package in self.at(folder)
        ]

    def at(self, folder: str) -> list[Package]:
        """The packages of one folder: for each agent, one for each entry or else one by itself."""
        if folder not in self._by_folder:
            is_plugin = self.tree.is_folder(folder) and not self._excludes.match(folder, True)
            packages = (p for loader in LOADERS for p in self._packages(loader, folder))
            self._by_folder[folder] = list(packages) if is_plugin else []
        return self._by_folder[folder]

    def covers(self, path: str) -> bool:
        """Whether a file or folder is in the run's paths, and not excluded."""
        return not self._paths.isdisjoint(upwards(path)) and not self._excludes.match(path)

    def reaches(self, folder: str) -> bool:
        """Whether the run's paths hold a folder, or any part of it."""
        return folder in self._around_paths or not self._paths.isdisjoint(upwards(folder))

    @cached_property
    def _around_paths(self) -> set[str]:
        return {above for path in self._paths for above in upwards(path)}

    def answered_for(self, marketplace: Marketplace) -> list[ManifestRecord]:
        """The entries that the run answers for."""
        if self.covers(marketplace.record.path):
            return marketplace.entries
        return [e for e in marketplace.entries if marketplace.source(e) in self.known_folders]

    def skills_of(self, package: Package) -> Iterator[str]:
        """The folders in which the agent finds the package's skills, with links not followed."""
        loader = package.loader
        default = os.path.join(package.folder, "skills")
        places = package.places("skills")
        if places == [default] and not self.tree.exists(default):
            has_own = SKILL_FILE in self.plugins.listing(package.folder)
            yield from [package.folder] if has_own and loader.finds_root_skills else []
        for place in map(_fixed_start, places) if loader.takes_globs else places:
            if is_within(place, package.folder):
                yield from self.skills_in(place, loader)

    def skills_in(self, place: str, loader: PluginLoader) -> Iterator[str]:
        """The skills that an agent finds at one path: that folder itself, or those in it."""
        waiting = [place]
        while waiting:
            folder = waiting.pop()
            entries = self.plugins.listing(folder)
            if SKILL_FILE in entries:
                yield folder
            elif folder == place or loader.finds_groups:
                for name, kind in entries.items():
                    below = os.path.join(folder, name)
                    if kind == "folder" and name not in (".git", "node_modules"):
                        waiting.append(below)
                    elif kind == "link" and SKILL_FILE in self.plugins.listing(below):
                        yield below

    @cached_property
    def _files_in_use(self) -> list[str]:
        """`files`, less the misnamed ones, and the samples inside a skill or among templates."""
        return [
            p for p in self.files if is_manifest(self.tree, p) and not self.is_sample(home_of(p))
        ]

    def is_sample(self, folder: str) -> bool:
        """Whether a plugin that nothing lists or names is in a skill, or among templates."""
        if folder in self._paths or self.plugins.entries_for(folder):
            return False
        top = next((above for above in upwards(folder) if above in self._paths), folder)
        holder = self._catalog.holder(os.path.dirname(folder))
        return is_set_aside(folder, top) or bool(holder and not holder.is_repository)

    def _is_fixture(self, start: str) -> bool:
        """Whether a named file lies where a search of the project would not look."""
        if start in self._paths:
            return False
        for folder in upwards(start):
            entries = self.plugins.listing(folder)
            if ".git" in entries or folder == self._settings.root:
                break
            if is_excluded_dir(self.tree, folder, entries) or self._excludes.match(folder, True):
                return True
        return False

    def _is_target(self, loader: PluginLoader, place: str | None) -> bool:
        named = self._settings.agents
        return loader.agent in named if named else place in loader.own

    def _packages(self, loader: PluginLoader, folder: str) -> Iterable[Package]:
        place, path = next(self._manifests(loader, folder), (None, None))
        manifest = self.plugins.record(path) if path else None
        alone = Package(loader, folder, self._is_target(loader, place), path, manifest)
        listed = [
            alone._replace(marketplace=m, entry=entry, is_target=alone.is_target or m.is_target)
            for m, entry in self.sources.get(folder, ())
            if m.loader is loader
        ]
        return listed or ([alone] if path else [])

    def _manifests(self, loader: PluginLoader, folder: str) -> Iterator[tuple[str, str]]:
        for place in loader.manifests:
            is_at_root = place in (ROOT_MANIFEST, PORTABLE_MANIFEST)
            path = self.plugins.file_at(folder, ROOT_MANIFEST if is_at_root else place)
            if path and is_at_root:
                record = self.plugins.record(path)
                if place == PORTABLE_MANIFEST and not (record and is_portable(record.data)):
                    continue
                if folder not in self.sources and not is_manifest(self.tree, path):
                    continue
            if path:
                yield place, path
