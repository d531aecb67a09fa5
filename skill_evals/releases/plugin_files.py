"""Which of a plugin's files outside its skills do something for its users."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from skill_evals.catalog.exclusions import NEVER_ENTERED
from skill_evals.catalog.manifests import GEMINI_MANIFEST, MARKETPLACE
from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import walk
from skill_evals.documents import limits
from skill_evals.documents.source import DocumentError, decode
from skill_evals.releases.shipped import is_cache
from skill_evals.util.paths import display, upwards
from skill_evals.util.regex import lazy

# What some agent loads from a plugin without being told to.
_COMPONENT_FOLDERS = ("agents", "commands", "hooks", "monitors", "output-styles", "rules")
_COMPONENT_FILES = (
    ".app.json",
    ".lsp.json",
    ".mcp.json",
    "hooks.json",
    "mcp.json",
    "settings.json",
)
_COMPONENTS = frozenset({*_COMPONENT_FOLDERS, *_COMPONENT_FILES, "bin", "skills"})
# The keys of a manifest or an entry that say what is loaded. The others describe the plugin.
_COMPONENT_KEYS = (
    *("agents", "apps", "commands", "contextFileName", "dependencies", "hooks", "lspServers"),
    *("mcpServers", "monitors", "outputStyles", "rules", "userConfig"),
)
_FOR_MAINTAINERS = lazy(
    r"(?i)(?:^|/)(?:(?:__)?tests?(?:__)?|evals?|fixtures|\.[^/]+)/"
    r"|(?:^|/)(?:readme|licen[cs]e|changelog|\.git|test_)[^/]*$|[._](?:test|spec)\.\w+$"
)
_NOT_RUN = lazy(
    r"(?i)^(?:docs?|examples?|benchmarks?|evaluations)/|^\.|\.(?:png|jpe?g|gif|svg|webp|ico|lock)$"
    r"|^(?:[^/]*\.(?:md|txt|toml|ya?ml|json)|[^/.]+)$"
)
# A path from the plugin's top, or one that goes up from the file that names it.
_NAMED_PATH = lazy(
    r"""(?:(?:PLUGIN_ROOT|extensionPath)\}?\\?"?/|(?<![\w./])(?=\.\./))([\w./@-]{1,300})"""
)


class PluginFiles:
    """The files of one plugin. `skills` are those that it ships."""

    def __init__(self, plugin: Plugin, skills: Sequence[Skill]) -> None:
        self._plugin = plugin
        self._skills = skills
        self._top = os.path.realpath(plugin.folder)

    def is_used(self, path: str) -> bool:
        """Whether agents load the file at this real path, or something that they load names it.

        In a folder of the plugin's own, so is any but documents, pictures and tooling. At the top
        of a repository most files have nothing to do with the plugin.
        """
        name = display(path, self._top)
        if is_cache(name):
            return False
        if name in _COMPONENTS or (name == "GEMINI.md" and GEMINI_MANIFEST in self._entries):
            return True
        if _FOR_MAINTAINERS.search(name):
            return path in self._named
        if name.partition("/")[0] in _COMPONENTS:
            return True
        if self._has_own_folder and not _NOT_RUN.search(name):
            return True
        return not self._named.isdisjoint(upwards(path)) or self._is_imported(path)

    def loads_otherwise_than(self, before: Plugin | None) -> bool:
        """Whether its manifests now name other components. Added skills count by themselves."""
        return before is not None and _components(before) != _components(self._plugin)

    @cached_property
    def _entries(self) -> frozenset[str]:
        tree = self._plugin.tree
        return frozenset(tree.entries(self._top) if tree.is_folder(self._top) else ())

    @cached_property
    def _has_own_folder(self) -> bool:
        has_marketplace = self._plugin.tree.exists(os.path.join(self._top, *MARKETPLACE))
        return ".git" not in self._entries and not has_marketplace

    @cached_property
    def _named(self) -> set[str]:
        """The files and folders that its manifests, skills and components name."""
        named = {self._resolved(self._top, path) for path in _paths(_components(self._plugin))}
        for file, text in self._loaded_texts():
            for match in _NAMED_PATH.finditer(text):
                is_relative = match[0].startswith("../")
                named.add(
                    self._resolved(os.path.dirname(file) if is_relative else self._top, match[1])
                )
        return named - set(upwards(self._top))

    def _loaded_texts(self) -> Iterator[tuple[str, str]]:
        yield from ((os.path.realpath(skill.path), skill.source.text) for skill in self._skills)
        yield os.path.join(self._top, "manifest"), str(_components(self._plugin))
        files = [os.path.join(self._top, name) for name in _COMPONENT_FILES]
        for name in _COMPONENT_FOLDERS:
            top = os.path.join(self._top, name)
            for folder, entries in walk(self._plugin.tree, top, _is_entered):
                files += (os.path.join(folder, entry) for entry in entries)
        yield from ((file, self._text(file)) for file in files)

    def _is_imported(self, path: str) -> bool:
        """Whether a named file in its folder or the one above has its name in a path or import."""
        folders = {os.path.dirname(path), os.path.dirname(os.path.dirname(path))} - {self._top}
        stem = re.escape(os.path.splitext(os.path.basename(path))[0])
        use = re.compile(rf"(?:/|\b(?:import|from|source) (?:[\w.]*\.)?){stem}(?![\w-])")
        importers = (file for file in self._named if os.path.dirname(file) in folders)
        return any(use.search(self._text(file)) for file in importers)

    def _text(self, path: str) -> str:
        with suppress(DocumentError):
            return decode(self._plugin.tree.read(path, limits.SKILL_BYTES), "replace").text
        return ""

    @staticmethod
    def _resolved(start: str, path: str) -> str:
        return os.path.normpath(os.path.join(start, path.rstrip(".")))


def _is_entered(folder: str) -> bool:
    return os.path.basename(folder) not in NEVER_ENTERED


def _components(plugin: Plugin) -> list[dict[str, object]]:
    tables = ({k: r.data[k] for k in _COMPONENT_KEYS if r.data.get(k)} for r in plugin.records)
    return list(filter(None, tables))


def _paths(components: list[dict[str, object]]) -> Iterator[str]:
    for table in components:
        for value in table.values():
            items = value if isinstance(value, list) else [value]
            yield from (item for item in items if isinstance(item, str))
