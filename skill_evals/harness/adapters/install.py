"""Putting skills in a run's folder, with the files outside them that they link to."""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from skill_evals.catalog.skill import SKILL_FILE
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.sandbox import Sandbox
from skill_evals.util.paths import is_within
from skill_evals.util.regex import lazy

# Below an agent's folder or a plugin's, these bring settings, hooks, servers or commands into the
# run. A link must not get a skill what `--allow` withholds.
_ACTIVE = lazy(
    r"(?i)\.|sandbox\.|system\.md|[^/]+\.(?:jsonc?|toml|sb)\Z"
    r"|(?:commands?|agents?|modes?|rules|extensions|policies|monitors|output-styles|workflows"
    r"|skill|node_modules|plugins-under-test)/"
    r"|(?:plugins?|tools?|hooks)/[^/]+\.(?:[cm]?[jt]s|json)\Z"
)
_RULES = lazy(r"(?i)(?:agents|claude|gemini)(?:\.\w+)?\.md\Z")
_WOULD_ACT = "the agent would take it for its own settings, rules or skills"


class SkillCopy(NamedTuple):
    """A skill's `files` in a `folder`. Claude Code has a plugin's skills below a `plugin_root`."""

    skill: Bundle
    folder: str
    files: Mapping[str, bytes]
    plugin_root: str = ""


def install(
    copies: Sequence[SkillCopy], sandbox: Sandbox, reserved: Collection[str]
) -> dict[str, dict[str, str]]:
    """Write the skills. Returns, by skill, why each linked file that is not there is not."""
    folders = {copy.folder for copy in copies}
    left_out = {}
    for copy in copies:
        skill = copy.skill
        left_out[skill.name] = dict(skill.left_out)
        for name, data in skill.linked.items():
            reasons = []
            for path in _paths(copy, name):
                if any(is_within(path, folder) for folder in folders):
                    reasons.append("")  # that skill's own files decide
                    continue
                reasons.append(_objection(path, copy, sandbox.work, reserved))
                if not reasons[-1]:
                    _put_unless_taken(sandbox, path, data, name in skill.executable)
            if all(reasons):
                left_out[skill.name][name] = reasons[0]
        _put_at_place_in_plugin(copy, sandbox)
        sandbox.put(copy.folder, copy.files, skill.executable)
    return left_out


def _paths(copy: SkillCopy, name: str) -> list[str]:
    """Where a linked file is looked for: from the skill's folder, and from its plugin's."""
    skill, folder, _, plugin_root = copy
    starts = [os.path.join(plugin_root, skill.in_plugin), folder] if plugin_root else [folder]
    return list(dict.fromkeys(os.path.normpath(os.path.join(start, name)) for start in starts))


def _objection(path: str, copy: SkillCopy, work: str, reserved: Collection[str]) -> str:
    """Why a linked file cannot be written to this path, if it cannot."""
    skills_dir = os.path.dirname(copy.folder)
    agent_dir = os.path.dirname(skills_dir)
    name = os.path.basename(path)
    if not is_within(path, copy.plugin_root or work):
        return "its path leads out of the run's folder"
    if is_within(path, skills_dir):
        is_active = name == SKILL_FILE
    elif is_within(path, agent_dir):
        inner = os.path.relpath(path, agent_dir)
        is_subagent = copy.plugin_root and inner.startswith("agents/")  # it has no hooks
        is_active = bool(_ACTIVE.match(inner)) and not is_subagent
    else:
        top = os.path.relpath(path, work).partition(os.sep)[0]
        is_active = top.startswith(".") or top.lower() in reserved
    return _WOULD_ACT if is_active or _RULES.match(name) else ""


def _put_at_place_in_plugin(copy: SkillCopy, sandbox: Sandbox) -> None:
    """Serve `${CLAUDE_PLUGIN_ROOT}/...` for a skill that its plugin keeps outside `skills/`."""
    skill, folder, files, plugin_root = copy
    home = os.path.normpath(os.path.join(plugin_root, skill.in_plugin))
    if plugin_root and home != folder and "CLAUDE_PLUGIN_ROOT" in skill.text:
        for name, data in files.items():
            path = os.path.join(home, name)
            if name != SKILL_FILE and not _objection(path, copy, sandbox.work, ()):
                _put_unless_taken(sandbox, path, data, name in skill.executable)


def _put_unless_taken(sandbox: Sandbox, path: str, data: bytes, is_executable: bool) -> None:
    """Write a file where the case has put none, nor a link or a file in the way."""
    folder, name = os.path.split(path)
    if os.path.realpath(path) == path and not os.path.lexists(path):
        with suppress(FileExistsError, NotADirectoryError):
            sandbox.put(folder, {name: data}, [name] if is_executable else ())
