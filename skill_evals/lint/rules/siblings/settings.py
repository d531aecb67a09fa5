"""Settings and sub-agents that name a skill which is not there."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from skill_evals.catalog.exclusions import PathPatterns
from skill_evals.catalog.manifests import MANIFEST_FOLDERS
from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import walk
from skill_evals.documents import limits
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.frontmatter import read_frontmatter
from skill_evals.documents.json5_reader import Json5Document
from skill_evals.documents.source import DocumentError, Source, decode
from skill_evals.documents.yaml.nodes import Items
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, catalog_rule, example
from skill_evals.lint.rules.siblings.cues import PLACEHOLDER
from skill_evals.lint.rules.siblings.names import RepositoryNames, repository_names
from skill_evals.lint.rules.siblings.unknown import unknown_name
from skill_evals.model.agents import AGENTS
from skill_evals.model.findings import FILE_START, Span, severities
from skill_evals.model.skill_names import SKILL_SETTINGS, UNKNOWN_IN_SUBAGENT, SkillSetting
from skill_evals.util.regex import lazy

_NAME = r"/?(?:([\w-]{1,64}):)?([\w-]{1,64})"
_PLAIN = lazy(_NAME)
_RULE = lazy(rf"Skill\({_NAME}(?: [^()]*)?\)")  # after a blank come the arguments
_SETTINGS_FILES = tuple(
    os.path.basename(setting.file) + ending for setting in SKILL_SETTINGS for ending in ("", "c")
)
_CLAUDE_FOLDER = ".claude"


class _NamedSkill(NamedTuple):
    plugin: str
    name: str
    at: Span


@catalog_rule(
    "setting-skill-unknown",
    severities("warning"),
    column="file",
    bad="(a .claude/settings.json that allows `Skill(pdf-form)`, beside the skill pdf-forms)",
    good=example(),
)
def setting_skill_unknown(context: Context) -> Iterator[tuple[Skill | None, Problem]]:
    """An agent's settings, or a sub-agent's `skills`, name a skill that is not there.

    The entry does nothing, and no agent says so: a renamed skill is no longer allowed, denied or
    turned off, and a sub-agent starts without it. The files are `.claude/settings.json`,
    `.gemini/settings.json`, `opencode.json` and the sub-agents of `.claude` and of plugins.

    Patterns, other people's plugins and agents' built-in skills are left alone. So is a name that
    may be a personal skill or an installed plugin's, unless a skill here has nearly that name or
    the entries beside it are skills of the repository.
    """
    names = repository_names(context)
    for path in context.catalog.data_files:
        if path.endswith(_SETTINGS_FILES):
            yield from ((None, problem) for problem in _in_settings(path, context, names))
    if context.is_directory_scan and "claude-code" in context.considered:
        for path in _subagents(context):
            yield from ((None, problem) for problem in _in_subagent(path, context, names))


def _in_settings(path: str, context: Context, names: RepositoryNames) -> Iterator[Problem]:
    plain = path.replace(os.sep, "/").removesuffix("c")  # `.jsonc` is read as `.json` is
    settings = [s for s in SKILL_SETTINGS if plain.endswith(f"/{s.file}")]
    settings = [setting for setting in settings if setting.agent in context.considered]
    if not settings:
        return
    file = _read_settings(path, context)
    if file.error and "skill" in file.text.lower():
        message = f"the skills that these settings name cannot be checked: {file.error.message}"
        yield Problem(message, file.error.fix, file.error.at, path=path)
    for setting in settings:
        yield from _in_setting(file, setting, context, names)


def _read_settings(path: str, context: Context) -> DataFile:
    """Agents allow comments, but only the reader of plain JSON keeps positions."""
    read = context.catalog.plugins.tree.read
    file = DataFile(path, limit=limits.CONFIG_BYTES, read=read)
    if file.error:
        lenient = DataFile(path, Json5Document, limit=limits.CONFIG_BYTES, read=read)
        return file if lenient.error else lenient
    return file


def _in_setting(
    file: DataFile, setting: SkillSetting, context: Context, names: RepositoryNames
) -> Iterator[Problem]:
    path = file.path
    value = file.data
    for key in setting.keys:
        value = value.get(key) if isinstance(value, dict) else None
    if not isinstance(value, (list, dict)):
        return
    entries = []
    for index, written in enumerate(value):
        pattern = _RULE if setting.in_rules else _PLAIN
        if isinstance(written, str) and (match := pattern.fullmatch(written.strip())):
            at = file.span((*setting.keys, written if isinstance(value, dict) else index))
            if at == FILE_START:
                at = file.source.span(max(file.source.text.find(f'"{written}"'), 0))
            entries.append(_NamedSkill((match[1] or "").lower(), match[2].lower(), at))
    has_own = context.catalog.plugins.tree.is_folder(os.path.join(os.path.dirname(path), "skills"))
    is_closed = has_own and not setting.turns_off and not _enables_plugins(file)
    loss = f"in {AGENTS[setting.agent].title} this entry {setting.loss}"
    yield from _unknown(entries, is_closed, loss, path, names)


def _enables_plugins(settings: DataFile) -> bool:
    enabled = settings.data.get("enabledPlugins") if isinstance(settings.data, dict) else None
    return isinstance(enabled, dict) and any(enabled.values())


def _unknown(
    entries: Sequence[_NamedSkill], is_closed: bool, loss: str, path: str, names: RepositoryNames
) -> Iterator[Problem]:
    """The problems of one list. If it `is_closed`, it can only mean skills of the repository."""
    bare = {entry.name for entry in entries if not entry.plugin}
    strangers = {name for name in bare if not names.is_known(name)}
    is_of_siblings = is_closed or sum(map(names.is_skill, bare)) >= len(strangers)
    for plugin, name, at in entries:
        if plugin:
            is_stale = names.lacks(plugin, name)
        else:
            is_stale = name in strangers and (is_of_siblings or names.is_tied(name))
        if is_stale and not PLACEHOLDER.search(name):
            message, fix = unknown_name(name, plugin, names, loss)
            yield Problem(message, fix, at, subject=name, path=path)


def _subagents(context: Context) -> Iterator[str]:
    """The sub-agents of the plugins and the `.claude` folders that the search came across."""
    catalog = context.catalog
    excludes = PathPatterns(context.settings.exclude, context.settings.root)
    homes = set()
    for place in map(context.placement, catalog.skills):
        if place.plugin:
            homes.add(place.plugin.folder)
        if place.agent_folder == _CLAUDE_FOLDER:
            homes.add(os.path.dirname(place.skills_dir))
    for folder in set(map(os.path.dirname, catalog.data_files)):
        if os.path.basename(folder) in MANIFEST_FOLDERS:
            homes.add(os.path.dirname(folder))
    homes.add(os.path.join(context.root, _CLAUDE_FOLDER))
    for home in sorted(homes):
        top = os.path.join(home, "agents")
        for folder, entries in walk(catalog.plugins.tree, top, lambda folder: True):
            paths = (os.path.join(folder, name) for name in sorted(entries) if name.endswith(".md"))
            yield from (path for path in paths if not excludes.match(path))


def _in_subagent(path: str, context: Context, names: RepositoryNames) -> Iterator[Problem]:
    plugins = context.catalog.plugins
    with suppress(DocumentError):
        source = decode(plugins.tree.read(path, limits.SKILL_BYTES), "replace")
        if "\nskills" in source.text or "\rskills" in source.text:
            home = path.rpartition(f"{os.sep}agents{os.sep}")[0]
            if plugin := plugins.at_or_above(home):
                has_others = any(record.data.get("dependencies") for record in plugin.records)
            else:
                has_others = _enables_plugins(
                    _read_settings(os.path.join(home, "settings.json"), context)
                )
            entries = list(_preloaded(source))
            yield from _unknown(entries, not has_others, UNKNOWN_IN_SUBAGENT, path, names)


def _preloaded(source: Source) -> Iterator[_NamedSkill]:
    """The names under `skills`: a list, or one text with commas."""
    value = read_frontmatter(source).fields.get("skills")
    for node in value.items if isinstance(value, Items) else filter(None, [value]):
        for written in (node.text or "").split(","):
            if match := _PLAIN.fullmatch(written.strip()):
                yield _NamedSkill((match[1] or "").lower(), match[2].lower(), node.span)
