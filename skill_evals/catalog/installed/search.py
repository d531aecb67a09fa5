"""The means by which each agent's module looks: folders, settings files and plugins."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.discovery import Finder
from skill_evals.catalog.lineup.model import Findable, Found, Held
from skill_evals.catalog.listing import listed_name
from skill_evals.catalog.packages import Package, Packages
from skill_evals.catalog.skill import SKILL_FILE, CommandFile, Skill
from skill_evals.catalog.tree import Kind
from skill_evals.documents import limits
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.json5_reader import Json5Document
from skill_evals.documents.toml_reader import TomlDocument
from skill_evals.model.agents import Agent
from skill_evals.model.plugin_loaders import LOADERS
from skill_evals.util.checkout import checkout_root
from skill_evals.util.paths import display, is_within, upwards
from skill_evals.util.text import code

_MAX_DEPTH = 6
_NEVER_ENTERED = frozenset({".git", "node_modules"})


class Reach(NamedTuple):
    """Where below a folder of skills an agent looks, besides right in it."""

    groups: bool = False
    inside_skills: bool = False
    dot_folders: bool = False


class SettingsFile(NamedTuple):
    """An agent's settings. A file that is missing or damaged has none."""

    path: str
    data: Mapping[str, Any]

    @property
    def shown(self) -> str:
        """Its path, for a message."""
        return code(from_home(self.path), 200)


def from_home(path: str) -> str:
    """A path as people know it: from the working directory if it is below, else from `~`."""
    home = os.path.expanduser("~")
    if is_within(path, os.getcwd()) or not is_within(path, home):
        return display(path)
    return f"~/{display(path, home)}"


class Search:
    """One agent's search, which fills `findable`."""

    def __init__(self, agent: Agent, finder: Finder) -> None:
        self.agent = agent
        self.findable = Findable(agent, agent.budget, agent.description_limit)
        self.homes = [home.path for home in agent.homes]
        self.cwd = os.getcwd()
        self._finder = finder
        self._tree = finder.tree
        self._seen: set[str] = set()

    @property
    def project_folders(self) -> list[str]:
        """From the working directory up to the top of its checkout, or else to the user's home."""
        top = checkout_root(self.cwd)
        home = os.path.realpath(os.path.expanduser("~"))
        folders = []
        for folder in upwards(self.cwd):
            if folder == home:
                break
            folders.append(folder)
            if folder == top:
                break
        return folders

    def settings(self, *parts: str) -> SettingsFile:
        """A file of JSON, with comments or without, or of TOML. A damaged one is named."""
        path = os.path.join(*parts)
        parse = TomlDocument if path.endswith(".toml") else Json5Document
        file = DataFile(path, parse, limit=limits.DATA_BYTES, optional=True)
        if file.exists and not isinstance(file.data, dict) and (file.error or file.text.strip()):
            # The parser's own words could quote a key or a token that the file holds.
            is_syntax = file.error is None or file.error.cause == "syntax"
            form = "TOML" if parse is TomlDocument else "JSON object"
            cause = f"it is no valid {form}" if is_syntax or not file.error else file.error.message
            line = file.error.at.line if file.error else 1
            self.findable.problems.append(f"{from_home(path)}:{line} is not read: {cause}")
        return SettingsFile(path, file.data if isinstance(file.data, dict) else {})

    def table(self, file: SettingsFile, *keys: str) -> Mapping[str, Any]:
        """The table under these keys. A value of another kind is named, and counts as empty."""
        table: Mapping[str, Any] = self.value(file, dict, *keys) or {}
        return table

    def value(self, file: SettingsFile, kind: type, *keys: str) -> Any:
        """The value under these keys, or None. One of another kind is named."""
        value: Any = file.data
        for at, key in enumerate(keys, 1):
            value = value.get(key)
            if value is None:
                return None
            if not isinstance(value, kind if at == len(keys) else dict):
                setting = code(".".join(keys[:at]))
                problem = f"{setting} in {from_home(file.path)} is not read: it has the wrong type"
                self.findable.problems.append(problem)
                return None
        return value

    def entries(self, folder: str) -> Mapping[str, Kind]:
        """What is in a folder. One that is there and cannot be listed is named."""
        try:
            return self._tree.entries(folder)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return {}
        except OSError as error:
            self.findable.problems.append(f"{from_home(folder)} is not read: {error.strerror}")
            return {}

    def add_skills(self, folder: str, source: str, reach: Reach, held: Held | None = None) -> None:
        """Add the skills of a folder. Of equal names, those added earlier are kept."""
        self.add(self.skills_in(folder, reach), folder, source, held=held)

    def add(
        self,
        skills: Iterable[Skill],
        folder: str,
        source: str,
        name_of: Callable[[Skill], str] | None = None,
        held: Held | None = None,
    ) -> None:
        """Add skills that are in a folder. A file that links lead to is taken once."""
        found = self.findable.found
        precedence = 0 if self.agent.equal_names == "either" else len(found)
        for skill in skills:
            real = self._tree.resolve(skill.path)
            if real not in self._seen:
                self._seen.add(real)
                name = name_of(skill) if name_of else listed_name(skill, self.agent)
                location = display(skill.path, folder)
                found.append(Found(skill, name, source, precedence, location, held))

    def hold(self, reason_for: Callable[[Found], Held | None]) -> None:
        """Apply a switch of the user's to all that were found."""
        found = self.findable.found
        found[:] = [item._replace(held=item.held or reason_for(item)) for item in found]

    def skills_in(self, folder: str, reach: Reach, depth: int = 1) -> Iterator[Skill]:
        """The skills below a folder, in the order of their paths."""
        for name in sorted(self.entries(folder).keys() - _NEVER_ENTERED):
            path = os.path.join(folder, name)
            if (name.startswith(".") and not reach.dot_folders) or not self._tree.is_folder(path):
                continue
            skill = self._finder.skill_in(path, self.entries(path))
            if skill and (depth == 1 or skill.file_name == SKILL_FILE):
                yield skill
            goes_on = reach.inside_skills if skill else reach.groups
            leads_back = is_within(self._tree.resolve(folder), self._tree.resolve(path))
            if goes_on and depth < _MAX_DEPTH and not leads_back:
                yield from self.skills_in(path, reach, depth + 1)

    def commands_in(self, path: str, depth: int = _MAX_DEPTH) -> Iterator[CommandFile]:
        """The Markdown file at a path, or those down to a depth below it."""
        if path.endswith(".md") and not self._tree.is_folder(path):
            yield from [CommandFile(self._tree, path)] if self._tree.exists(path) else []
        elif depth:
            for name in sorted(self.entries(path)):
                yield from self.commands_in(os.path.join(path, name), depth - 1)

    def plugin(self, folder: str, name: str) -> "InstalledPlugin | None":
        """The plugin that was installed in a folder under this name. If it is gone, say so."""
        if not self._tree.is_folder(folder):
            problem = f"the plugin {code(name)} is not read: {from_home(folder)} is gone"
            self.findable.problems.append(problem)
            return None
        return InstalledPlugin(self._finder, self.agent, folder, name)

    def local_plugin(self, marketplace: str, name: str) -> str | None:
        """The folder of a plugin in a marketplace on this disk."""
        packages = Packages(Catalog([]), [marketplace], self._finder.settings, marketplace)
        own = (m for m in packages.marketplaces if m.loader.agent == self.agent.id)
        sources = (m.source(e) for m in own for e in m.entries if e.data.get("name") == name)
        return next(sources, None)


class InstalledPlugin:
    """A plugin's folder, as one agent loads it."""

    def __init__(self, finder: Finder, agent: Agent, folder: str, name: str) -> None:
        self.folder = folder
        self._finder = finder
        self._packages = Packages(Catalog([]), [folder], finder.settings, folder)
        loader = next(loader for loader in LOADERS if loader.agent == agent.id)
        own = [package for package in self._packages.at(folder) if package.loader is loader]
        named = (p for p in own if p.entry and p.entry.data.get("name") == name)
        alone = Package(loader, folder, is_target=True, manifest_path=None, manifest=None)
        self._package = next(named, own[0]._replace(entry=None) if own else alone)
        declared = self._package.manifest and self._package.manifest.data.get("name")
        self.name = declared if isinstance(declared, str) and declared else name

    @property
    def refusal(self) -> Held | None:
        """Why the agent does not load it."""
        package = self._package
        if package.manifest_path and package.manifest is None:
            file = code(from_home(package.manifest_path), 200)
            return Held("refused", f"its plugin's manifest, {file}, cannot be read")
        if package.loader.needs_manifest and package.manifest is None:
            return Held("refused", "its plugin has no manifest")
        return None

    @property
    def skills(self) -> list[Skill]:
        """Its skills, in the order of their paths."""
        folders = sorted(self._packages.skills_of(self._package))
        return list(filter(None, map(self._finder.skill_at, folders)))

    @property
    def command_places(self) -> list[str]:
        """The files and folders with its commands."""
        return self._package.places("commands")


def switches(search: Search, files: Iterable[SettingsFile], key: str) -> dict[str, tuple[Any, str]]:
    """A table that later files override entry by entry: each value, and the file that gave it."""
    return {
        name: (value, file.shown)
        for file in files
        for name, value in search.table(file, key).items()
    }


def path_in(value: object, folder: str) -> str | None:
    """A path that a setting gives, from a folder or from `~`."""
    if not isinstance(value, str) or not value or "\0" in value:
        return None
    return os.path.normpath(os.path.join(folder, os.path.expanduser(value)))
