"""Where Gemini CLI finds skills, and what turns them off."""

import os
import re
from fnmatch import fnmatchcase

from skill_evals.catalog.installed.search import Reach, Search, SettingsFile, from_home, path_in
from skill_evals.catalog.lineup.model import PROJECT, USER, Held
from skill_evals.util.paths import is_within
from skill_evals.util.text import code


def search_skills(search: Search) -> None:
    """The working directory's, the user's, and then the extensions'."""
    home = search.homes[0]
    files = [search.settings(home, "settings.json")]
    distrust = _distrust(search, home, files[0])
    project = search.project_folders[:1]
    if distrust is None:
        files += (search.settings(folder, ".gemini", "settings.json") for folder in project)
    for folder in project:
        for name in search.agent.folders:
            search.add_skills(os.path.join(folder, name, "skills"), PROJECT, Reach(), distrust)
    for folder in reversed(search.homes):
        search.add_skills(os.path.join(folder, "skills"), USER, Reach())
    _add_extensions(search, os.path.join(home, "extensions"))
    off = {
        str(name).lower(): Held("disabled", f"`skills.disabled` in {file.shown} names it")
        for file in files
        for name in search.value(file, list, "skills", "disabled") or ()
    }
    search.hold(lambda found: off.get(found.name.lower()))
    switched = {file.shown: search.value(file, bool, "skills", "enabled") for file in files}
    deciding = [file for file in switched if switched[file] is not None]
    if deciding and not switched[deciding[-1]]:
        search.hold(lambda found: Held("disabled", f"{deciding[-1]} turns all skills off"))


def _distrust(search: Search, home: str, settings: SettingsFile) -> Held | None:
    """Why the project's skills are not loaded. The rule with the longest path decides."""
    is_asked = search.value(settings, bool, "security", "folderTrust", "enabled") is not False
    if not is_asked or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return None
    file = search.settings(home, "trustedFolders.json")
    for written in sorted(file.data, key=len, reverse=True):
        folder = os.path.realpath(path_in(written, home) or home)
        level = file.data[written]
        if is_within(search.cwd, os.path.dirname(folder) if level == "TRUST_PARENT" else folder):
            is_refused = level == "DO_NOT_TRUST"
            return Held("disabled", f"{file.shown} distrusts this folder") if is_refused else None
    search.findable.notes.append("A project's skills are loaded only once you trust its folder.")
    return None


def _add_extensions(search: Search, top: str) -> None:
    enablement = search.settings(top, "extension-enablement.json")
    for entry, kind in sorted(search.entries(top).items()):
        if kind == "file":
            continue
        folder = os.path.join(top, entry)
        install = search.settings(folder, ".gemini-extension-install.json").data
        if install.get("type") == "link":
            folder = path_in(install.get("source"), top) or folder
        manifest = search.settings(folder, "gemini-extension.json")
        name = manifest.data.get("name")
        held = None
        if not (re.fullmatch(r"[A-Za-z0-9-]+", str(name or "")) and manifest.data.get("version")):
            file = code(from_home(manifest.path), 200)
            held = Held("refused", f"{file} gives its extension no valid `name` and `version`")
        elif not _is_enabled(search.value(enablement, list, str(name), "overrides"), search.cwd):
            held = Held("disabled", f"{enablement.shown} turns its extension off here")
        search.add_skills(
            os.path.join(folder, "skills"), f"extension {name or entry}", Reach(), held
        )


def _is_enabled(overrides: list[object] | None, cwd: str) -> bool:
    """The last rule whose path matches the working directory decides. `!` turns off."""
    here = cwd.replace(os.sep, "/").rstrip("/") + "/"
    rules = [rule for rule in map(str, overrides or ()) if fnmatchcase(here, rule.lstrip("!"))]
    return not (rules and rules[-1].startswith("!"))
