"""Where Codex finds skills, and what turns them off."""

import os
from functools import partial

from skill_evals.catalog.installed.search import Reach, Search, SettingsFile, path_in
from skill_evals.catalog.lineup.model import PROJECT, USER, Found, Held
from skill_evals.catalog.listing import listed_name
from skill_evals.util.semver import Version

_REACH = Reach(groups=True, inside_skills=True)
_ORDER = ("bundled", "admin", PROJECT)  # and then the user's and the plugins', by name
# Where it writes, when it installs a plugin, the skills that it makes of the plugin's commands.
_COMMAND_SKILLS = (".codex-plugin", "migrated-command-skills")
_BYTES_OF_A_TOKEN = 4
_MAX_TOKENS = 10_000
_FREE_FOR_ROOTS = 139  # bytes of the table of folders that were seen not to count


def search_skills(search: Search) -> None:
    """Those of every folder and enabled plugin. Equal names are all listed."""
    home = search.homes[0]
    config = search.settings(home, "config.toml")
    is_off = search.value(config, bool, "skills", "bundled", "enabled") is False
    held = Held("disabled", f"{config.shown} turns the bundled skills off") if is_off else None
    search.add_skills(os.path.join(home, "skills", ".system"), "bundled", _REACH, held)
    search.add_skills("/etc/codex/skills", "admin", _REACH)
    for folder in search.homes:
        search.add_skills(os.path.join(folder, "skills"), USER, _REACH)
    is_in_checkout = any(".git" in search.entries(folder) for folder in search.project_folders)
    for folder in search.project_folders[: None if is_in_checkout else 1]:
        for name in search.agent.folders:
            search.add_skills(os.path.join(folder, name, "skills"), PROJECT, _REACH)
    _add_plugins(search, home, config)
    search.hold(partial(_turned_off, config, search.value(config, list, "skills", "config") or []))
    search.hold(partial(_without_description, config))
    search.hold(_linked_file)
    search.findable.found.sort(key=_position)
    _read_budget(search, config)


def _add_plugins(search: Search, home: str, config: SettingsFile) -> None:
    for plugin_id in search.table(config, "plugins"):
        name, _, market = plugin_id.rpartition("@")
        cache = os.path.join(home, "plugins", "cache", market, name)
        versions = [v for v, kind in search.entries(cache).items() if kind != "file"]
        folder = os.path.join(cache, max(versions, key=_recency, default=""))
        is_off = search.value(config, bool, "plugins", plugin_id, "enabled") is False
        plugin = search.plugin(folder, name) if versions or not is_off else None
        if plugin is None:
            continue
        reason = f"its plugin is turned off in {config.shown}"
        held = Held("disabled", reason) if is_off else plugin.refusal
        made = os.path.join(folder, *_COMMAND_SKILLS)
        places = {
            os.path.join(folder, "skills"): plugin.skills,
            made: search.skills_in(made, _REACH),
        }
        for place, skills in places.items():
            names = {s: f"{plugin.name}:{listed_name(s, search.agent)}" for s in skills}
            search.add(names, place, f"plugin {plugin_id}", names.__getitem__, held)


def _recency(version: str) -> tuple[bool, object, str]:
    """Of the versions in its cache it takes `local`, else the highest."""
    parsed = Version.parse(version)
    return version == "local", (parsed.precedence,) if parsed else (), version


def _turned_off(config: SettingsFile, rules: list[object], found: Found) -> Held | None:
    is_on = True
    for rule in rules:
        if isinstance(rule, dict) and isinstance(rule.get("enabled"), bool):
            path = path_in(rule.get("path"), os.path.dirname(config.path))
            is_file = path and os.path.realpath(path) == os.path.realpath(found.skill.path)
            if is_file or rule.get("name") == found.name:
                is_on = rule["enabled"]
    return (
        None if is_on else Held("disabled", f"`[[skills.config]]` in {config.shown} turns it off")
    )


def _without_description(config: SettingsFile, found: Found) -> Held | None:
    features = config.data.get("features")
    if isinstance(features, dict) and features.get("omit_skill_descriptions") is True:
        return Held("name-only", f"{config.shown} sets `omit_skill_descriptions`")
    return None


def _linked_file(found: Found) -> Held | None:
    return Held("refused", "its SKILL.md is a symbolic link") if found.skill.is_link else None


def _position(found: Found) -> tuple[int, str, str]:
    scope = _ORDER.index(found.source) if found.source in _ORDER else len(_ORDER)
    return scope, found.name, found.skill.path


def _read_budget(search: Search, config: SettingsFile) -> None:
    findable = search.findable
    tokens = search.value(config, int, "skills", "max_context_tokens")
    window = search.value(config, int, "model_context_window")
    if tokens and tokens > 0:
        findable.budget = min(tokens, _MAX_TOKENS) * _BYTES_OF_A_TOKEN
    elif window and window > 0:
        findable.budget = max(window * 2 // 100, 1) * _BYTES_OF_A_TOKEN
    # The listing starts with a line for each folder that has skills, and those count too.
    roots = {f.skill.path.removesuffix(f.location) for f in findable.found if not f.held}
    table = sum(len(f"- `r0` = `{root.rstrip('/')}`\n") for root in roots)
    findable.reserved = max(table - _FREE_FOR_ROOTS, 0)
