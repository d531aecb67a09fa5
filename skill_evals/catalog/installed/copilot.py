"""Where Copilot CLI finds skills, and what turns them off."""

import os
from collections.abc import Iterator

from skill_evals.catalog.installed.search import Reach, Search, SettingsFile, path_in, switches
from skill_evals.catalog.lineup.model import PROJECT, USER, Held

_REACH = Reach(groups=True)


def search_skills(search: Search) -> None:
    """The project's, the user's, the plugins', and then commands. The first of a name is kept."""
    home = search.homes[0]
    files = [search.settings(home, name) for name in ("config.json", "settings.json")]
    for name in search.agent.folders:
        for folder in search.project_folders:
            search.add_skills(os.path.join(folder, name, "skills"), PROJECT, _REACH)
    for folder in search.homes:
        search.add_skills(os.path.join(folder, "skills"), USER, _REACH)
    plugins = []
    for plugin_id, folder, held in _plugins(search, files):
        if plugin := search.plugin(folder, plugin_id.partition("@")[0]):
            plugins.append((plugin, f"plugin {plugin_id}", held or plugin.refusal))
            search.add(plugin.skills, folder, f"plugin {plugin_id}", held=held or plugin.refusal)
    more = os.environ.get("COPILOT_SKILLS_DIRS", "").split(",")
    more += (path for file in files for path in search.value(file, list, "skillDirectories") or ())
    for path in filter(None, (path_in(written, search.cwd) for written in more)):
        search.add_skills(path, "added folder", _REACH)
    for folder in search.project_folders:
        place = os.path.join(folder, ".claude", "commands")
        search.add(search.commands_in(place, depth=1), place, f"{PROJECT} command")
    for plugin, source, held in plugins:
        for place in plugin.command_places:
            search.add(search.commands_in(place, depth=1), plugin.folder, source, held=held)
    off = {
        str(name): Held("disabled", f"`disabledSkills` in {file.shown} names it")
        for file in files
        for name in search.value(file, list, "disabledSkills") or ()
    }
    search.hold(lambda found: off.get(found.name))


def _plugins(search: Search, files: list[SettingsFile]) -> Iterator[tuple[str, str, Held | None]]:
    """Each plugin's id and folder. Those of a marketplace on this disk are read in place."""
    folders: dict[str, str] = {}
    enabled: dict[str, tuple[object, str]] = {}
    for record in search.value(files[0], list, "installedPlugins") or ():
        if isinstance(record, dict) and (path := path_in(record.get("cache_path"), search.cwd)):
            plugin_id = "@".join(
                str(record[key]) for key in ("name", "marketplace") if record.get(key)
            )
            folders[plugin_id] = path
            enabled[plugin_id] = record.get("enabled", True), files[0].shown
    if "enabledPlugins" in files[1].data:  # then that alone decides
        enabled = dict.fromkeys(enabled, (False, files[1].shown))
    enabled |= switches(search, files, "enabledPlugins")
    for plugin_id, (is_on, file) in enabled.items():
        name, _, market = plugin_id.rpartition("@")
        source = search.table(files[1], "extraKnownMarketplaces", market, "source")
        local = (
            path_in(source.get("path"), search.cwd) if source.get("source") == "directory" else None
        )
        if folder := folders.get(plugin_id) or (local and search.local_plugin(local, name)):
            reason = f"its plugin is not enabled in {file}"
            yield plugin_id, folder, None if is_on else Held("disabled", reason)
