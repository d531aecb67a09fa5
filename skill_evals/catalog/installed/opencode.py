"""Where opencode finds skills, and what turns them off."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import partial

from skill_evals.catalog.installed.search import Reach, Search, SettingsFile, path_in
from skill_evals.catalog.lineup.model import PROJECT, USER, Found, Held

_OWN = Reach(groups=True, inside_skills=True)
_OTHERS = _OWN._replace(dot_folders=True)
_EXTERNAL = "OPENCODE_DISABLE_EXTERNAL_SKILLS"
# The variables that turn off what lies in another agent's folder.
_SWITCHES = {
    ".claude": (_EXTERNAL, "OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS"),
    ".agents": (_EXTERNAL,),
}
_CONFIGS = ("opencode.json", "opencode.jsonc")


def search_skills(search: Search) -> None:
    """Those of its own folders, of Claude Code's and of `.agents`, and of `skills.paths`."""
    places = [(folder, USER) for folder in search.homes]
    places += (
        (os.path.join(folder, name), PROJECT)
        for folder in search.project_folders
        for name in search.agent.folders
    )
    for folder, source in sorted(places, key=lambda place: bool(_switched_off(place[0]))):
        if os.path.basename(folder) in _SWITCHES:
            search.add_skills(
                os.path.join(folder, "skills"), source, _OTHERS, _switched_off(folder)
            )
        else:
            for name in ("skills", "skill"):
                search.add_skills(os.path.join(folder, name), source, _OWN)
    files = _config_files(search)
    lists = [paths for file in files if (paths := search.value(file, list, "skills", "paths"))]
    for written in lists[-1] if lists else ():
        if folder_of_skills := path_in(written, search.cwd):
            search.add_skills(folder_of_skills, "skills.paths", _OWN)
    search.hold(partial(_denied, _permissions(files)))
    search.findable.found.sort(key=lambda found: found.name)


def _switched_off(folder: str) -> Held | None:
    for variable in _SWITCHES.get(os.path.basename(folder), ()):
        if os.environ.get(variable, "").lower() in ("1", "true"):
            return Held("disabled", f"`{variable}` is set")
    return None


def _config_files(search: Search) -> list[SettingsFile]:
    """In the order in which they override each other."""
    paths = [os.path.join(search.homes[0], name) for name in ("config.json", *_CONFIGS)]
    paths += filter(None, [path_in(os.environ.get("OPENCODE_CONFIG"), search.cwd)])
    outermost_first = search.project_folders[::-1]
    folders = [*outermost_first, *(os.path.join(folder, ".opencode") for folder in outermost_first)]
    paths += (
        os.path.join(folder, name) for folder in (*folders, search.homes[1]) for name in _CONFIGS
    )
    return list(map(search.settings, paths))


def _permissions(files: Sequence[SettingsFile]) -> dict[str, tuple[object, str]]:
    """For each pattern of skills' names, what is permitted and in which file."""
    rules: dict[str, tuple[object, str]] = {}
    for file in files:
        permission = file.data.get("permission")
        by_tool = permission if isinstance(permission, dict) else {"*": permission}
        for tool, value in by_tool.items():
            if value and fnmatchcase("skill", tool):
                by_name = value if isinstance(value, dict) else {"*": value}
                rules |= {pattern: (action, file.shown) for pattern, action in by_name.items()}
    return rules


def _denied(rules: dict[str, tuple[object, str]], found: Found) -> Held | None:
    """The last pattern that matches decides."""
    matching = [rules[pattern] for pattern in rules if fnmatchcase(found.name, pattern)]
    if matching and matching[-1][0] == "deny":
        return Held("disabled", f"`permission` in {matching[-1][1]} denies it")
    return None
