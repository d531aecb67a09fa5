"""Where hooks for Claude Code are written: a skill's frontmatter, and the files of a plugin."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import Tree
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.json_reader import JsonDocument, Key
from skill_evals.documents.source import DocumentError, Source
from skill_evals.documents.yaml.data import YamlData
from skill_evals.lint.context import Context
from skill_evals.lint.rule import LintRule, Problem
from skill_evals.model.agents import Effect
from skill_evals.model.findings import Span
from skill_evals.model.hooks import DEFAULT_FILE, EVENTS

_CLAUDE_PLUGIN = ".claude-plugin"

Keys = tuple[Key, ...]


class HookSet(NamedTuple):
    """The value that should map events to hooks, at `keys` of a document.

    `skill` is None for the hooks of a plugin itself.
    """

    path: str
    document: DataFile | YamlData
    keys: Keys
    events: Any
    tree: Tree
    skill: Skill | None
    plugin: Plugin | None

    @property
    def root(self) -> str:
        """The folder that `${CLAUDE_PLUGIN_ROOT}` stands for in these hooks."""
        return self.plugin.folder if self.plugin else os.path.dirname(self.path)

    @property
    def is_file(self) -> bool:
        """Whether the hooks have a file to themselves."""
        return self.skill is None and not os.path.dirname(self.path).endswith(_CLAUDE_PLUGIN)

    def groups(self) -> Iterator[tuple[Keys, dict[str, Any]]]:
        """Each matcher group of a known event. Its keys start with the event."""
        for event, groups in self.events.items() if isinstance(self.events, dict) else ():
            if event in EVENTS:
                yield from _mappings_in(groups, (event,))

    def handlers(self) -> Iterator[tuple[Keys, dict[str, Any]]]:
        """Each handler of those groups."""
        for keys, group in self.groups():
            yield from _mappings_in(group.get("hooks"), (*keys, "hooks"))

    def commands(self) -> Iterator[tuple[Keys, str]]:
        """The command line of each handler that has one."""
        for keys, handler in self.handlers():
            if isinstance(command := handler.get("command"), str):
                args = handler.get("args")
                words = [command, *map(str, args)] if isinstance(args, list) else [command]
                yield (*keys, "command"), " ".join(words)

    def span(self, keys: Keys) -> Span:
        """Where the value at `keys` below the events is."""
        return self.document.span((*self.keys, *keys))

    def problem(
        self, keys: Keys, message: str, fix: str, effects: tuple[Effect, ...], subject: str
    ) -> Problem:
        """A problem of the value at `keys`."""
        if self.skill:
            return Problem(message, fix, self.span(keys), effects, subject)
        # The engine words the effects only for a skill.
        message += "".join(f": Claude Code would {effect.how}" for effect in effects)
        return Problem(message, fix, self.span(keys), subject=subject, path=self.path)


def _mappings_in(items: object, keys: Keys) -> Iterator[tuple[Keys, dict[str, Any]]]:
    if isinstance(items, list):
        yield from (((*keys, n), item) for n, item in enumerate(items) if isinstance(item, dict))


def skill_hooks(skill: Skill, context: Context) -> list[HookSet]:
    """The hooks in a skill's frontmatter, if it has any."""
    node = skill.fields.get("hooks")
    if node is None or node.is_blank:
        return []
    try:
        document = YamlData(Source(skill.source.text[: skill.frontmatter.end]))
    except DocumentError:  # a repeated key, which has a rule of its own
        return []
    hooks = HookSet(
        path=skill.path,
        document=document,
        keys=("hooks",),
        events=document.data["hooks"],
        tree=skill.tree,
        skill=skill,
        plugin=context.placement(skill).plugin,
    )
    return [hooks]


@lru_cache(maxsize=1)
def plugin_hooks(catalog: Catalog) -> list[HookSet]:
    """The hooks of the catalog's plugins for Claude Code, with skills or without."""
    folders = (os.path.dirname(f) for f in catalog.data_files if _may_hold_hooks(f))
    holders = {folder.removesuffix(os.sep + _CLAUDE_PLUGIN) for folder in folders}
    plugins = [*map(catalog.plugin, catalog.skills), *map(catalog.plugins.at_or_above, holders)]
    found = {
        (hooks.path, hooks.keys): hooks
        for plugin in filter(None, dict.fromkeys(plugins))
        if _CLAUDE_PLUGIN in plugin.marks
        for hooks in _hooks_of(plugin)
    }
    return sorted(found.values(), key=lambda hooks: hooks.path)


def _may_hold_hooks(path: str) -> bool:
    folder, name = os.path.split(path)
    return "hooks" in name or os.path.basename(folder) in (_CLAUDE_PLUGIN, DEFAULT_FILE[0])


def claude_settings(plugin: Plugin, key: str) -> Iterator[tuple[DataFile, Keys, Any]]:
    """Each value that the plugin's manifests for Claude Code give a key, or list under it."""
    for record in plugin.records:
        if os.path.basename(os.path.dirname(record.path)) != _CLAUDE_PLUGIN:
            continue
        value = record.data.get(key)
        if isinstance(value, list):
            yield from ((record.document, (*record.keys, key, n), v) for n, v in enumerate(value))
        elif value is not None:
            yield record.document, (*record.keys, key), value


def _hooks_of(plugin: Plugin) -> Iterator[HookSet]:
    def hook_set(file: DataFile, keys: Keys, events: object) -> HookSet:
        return HookSet(file.path, file, keys, events, tree=plugin.tree, skill=None, plugin=plugin)

    paths = [os.path.join(plugin.folder, *DEFAULT_FILE)]
    for manifest, keys, value in claude_settings(plugin, "hooks"):
        if isinstance(value, str):
            paths.append(os.path.normpath(os.path.join(plugin.folder, value)))
        elif isinstance(value, dict):
            yield hook_set(manifest, keys, value)
    for path in paths:
        if plugin.tree.exists(path) and not plugin.tree.is_folder(path):
            file = _read_hooks_file(plugin.tree, path)
            events = file.data.get("hooks") if isinstance(file.data, dict) else None
            yield hook_set(file, ("hooks",), events)


def _read_hooks_file(tree: Tree, path: str) -> DataFile:
    """A file of hooks. A repeated key is its error only if that loses hooks."""
    file = DataFile(path, JsonDocument, read=tree.read)
    error = file.error
    if error and error.cause == "repeated-key" and file.source.text[error.at.start] not in "[{":
        return DataFile(path, partial(JsonDocument, strict=False), read=tree.read)
    return file


def also_on_plugins(
    check: Callable[[HookSet, Context], Iterable[Problem]],
) -> Callable[[LintRule], LintRule]:
    """Make a rule on skills also run `check` on the hooks of each plugin."""

    def on_plugins(context: Context) -> Iterator[tuple[Skill | None, Problem]]:
        if "claude-code" in context.considered:
            for hooks in plugin_hooks(context.catalog):
                yield from ((None, problem) for problem in check(hooks, context))

    return lambda rule: replace(rule, catalog_check=on_plugins)
