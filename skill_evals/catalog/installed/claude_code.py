"""Where Claude Code finds skills, and what turns them off."""

import os
import sys
from collections.abc import Iterator, Sequence
from functools import partial

from skill_evals.catalog.installed.search import Reach, Search, SettingsFile, path_in, switches
from skill_evals.catalog.lineup.model import PROJECT, USER, Found, Held
from skill_evals.catalog.listing import listed_name
from skill_evals.catalog.skill import Skill
from skill_evals.util.paths import display, is_within

_ADMIN = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}
_REACH = Reach(dot_folders=True)
_BUNDLED_SIZE = 6_320  # its own skills in version 2.1.358, which keep their descriptions
_DEFAULT_FRACTION = 0.01


def search_skills(search: Search) -> None:
    """The admin's, the user's, the project's, their commands, and then the plugins'."""
    home = search.homes[0]
    admin = _ADMIN.get(sys.platform, "/etc/claude-code")
    files = [search.settings(home, "settings.json")]
    files += (
        search.settings(search.cwd, ".claude", f"settings{kind}.json") for kind in ("", ".local")
    )
    # Of the top of a checkout, only the local settings reach its subfolders.
    for top in search.project_folders[1:][-1:]:
        if ".git" in search.entries(top):
            files.append(search.settings(top, ".claude", "settings.local.json"))
    files.append(search.settings(admin, "managed-settings.json"))
    places = [(os.path.join(admin, ".claude"), "admin"), (home, USER)]
    places += ((os.path.join(folder, ".claude"), PROJECT) for folder in search.project_folders)
    for folder, source in places:
        search.add_skills(os.path.join(folder, "skills"), source, _REACH)
    found = search.findable.found
    skills = len(found)
    for folder, source in places:
        _add_commands(search, os.path.join(folder, "commands"), f"{source} command")
    found[skills:] = sorted(found[skills:], key=lambda command: command.name)
    search.hold(partial(_overridden, switches(search, files, "skillOverrides")))
    _add_plugins(search, home, files)
    _read_budget(search, files)


def _add_commands(
    search: Search, place: str, source: str, prefix: str = "", held: Held | None = None
) -> None:
    folder = os.path.dirname(place) if place.endswith(".md") else place

    def name_of(command: Skill) -> str:
        return prefix + display(command.folder, folder).replace("/", ":")

    commands = search.commands_in(place)
    # Of a plugin's commands, only those that describe themselves are listed.
    described = (c for c in commands if not prefix or c.description or c.fields.get("when_to_use"))
    search.add(described, folder, source, name_of, held)


def _overridden(overrides: dict[str, tuple[object, str]], found: Found) -> Held | None:
    value, file = overrides.get(found.name, (None, ""))
    if value not in ("off", "user-invocable-only", "name-only"):
        return None
    reason = f"`skillOverrides` in {file} makes it `{value}`"
    return Held("name-only" if value == "name-only" else "disabled", reason)


def _add_plugins(search: Search, home: str, files: Sequence[SettingsFile]) -> None:
    enabled = switches(search, files, "enabledPlugins")
    plugins = []
    for plugin_id, folder in _plugin_folders(search, home, files, list(enabled)):
        is_on, file = enabled.get(plugin_id, (False, ""))
        reason = f"its plugin is turned off in {file}" if file else "no settings enable its plugin"
        if plugin := search.plugin(folder, plugin_id.rpartition("@")[0] or plugin_id):
            held = plugin.refusal if is_on else Held("disabled", reason)
            plugins.append((plugin, f"plugin {plugin_id}", held))
    for plugin, source, held in plugins:
        for place in plugin.command_places:
            _add_commands(search, place, source, f"{plugin.name}:", held)
    for plugin, source, held in plugins:
        names = {s: f"{plugin.name}:{listed_name(s, search.agent)}" for s in plugin.skills}
        search.add(names, plugin.folder, source, names.__getitem__, held)


def _plugin_folders(
    search: Search, home: str, files: Sequence[SettingsFile], named: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """Each plugin's id, with the folder of its installed version or of its local marketplace."""
    records = search.table(search.settings(home, "plugins", "installed_plugins.json"), "plugins")
    known = search.settings(home, "plugins", "known_marketplaces.json")
    for plugin_id in dict.fromkeys([*named, *records]):
        name, _, market = plugin_id.rpartition("@")
        sources = [search.table(f, "extraKnownMarketplaces", market, "source") for f in files]
        source = next(filter(None, [search.table(known, market, "source"), *sources]), {})
        local = (
            path_in(source.get("path"), search.cwd) if source.get("source") == "directory" else None
        )
        installed = _installed_folder(records.get(plugin_id), search.cwd, home)
        in_place = local and (installed or plugin_id in named) and search.local_plugin(local, name)
        if folder := in_place or installed:
            yield plugin_id, folder


def _installed_folder(records: object, cwd: str, home: str) -> str | None:
    """A plugin may be installed for the user, and at other versions for some projects."""
    for_user = for_project = None
    for record in records if isinstance(records, list) else [records]:
        if isinstance(record, dict) and (folder := path_in(record.get("installPath"), home)):
            project = path_in(record.get("projectPath"), home)
            if project is None:
                for_user = for_user or folder
            elif is_within(cwd, os.path.realpath(project)):
                for_project = folder
    return for_project or for_user


def _read_budget(search: Search, files: Sequence[SettingsFile]) -> None:
    findable = search.findable
    settings = {key: value for file in files for key, value in file.data.items()}
    variables = {key: value for key, (value, _) in switches(search, files, "env").items()}
    fixed = str((os.environ | variables).get("SLASH_COMMAND_TOOL_CHAR_BUDGET", ""))
    fraction = settings.get("skillListingBudgetFraction")
    if fixed.isdecimal() and 0 < len(fixed) < 12 and int(fixed):
        findable.budget = int(fixed)
    elif findable.budget and isinstance(fraction, (int, float)) and 0 < fraction <= 1:
        findable.budget = round(findable.budget * fraction / _DEFAULT_FRACTION)
    if type(limit := settings.get("skillListingMaxDescChars")) is int and limit > 0:
        findable.description_limit = limit
    if settings.get("disableBundledSkills") is not True:
        findable.reserved = _BUNDLED_SIZE
