"""Where a skill stands, as agents see it."""

import os
from typing import NamedTuple

from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.skill import Skill
from skill_evals.model.agents import AGENT_FOLDERS


class Placement(NamedTuple):
    """`skills_dir` is the `skills` folder that holds the skill, else the folder above it.

    `levels` are the folders from there down to the skill's own. `agent_folder` is `.claude` for
    the shelf `.claude/skills`, and so on.
    """

    skills_dir: str
    levels: tuple[str, ...]
    agent_folder: str | None
    plugin: Plugin | None

    @property
    def is_loaded_in_place(self) -> bool:
        """Whether agents read the skill right here, with no installer to move it first."""
        in_plugin = self.plugin and self.skills_dir == os.path.join(self.plugin.folder, "skills")
        return bool(self.agent_folder or in_plugin)


def placement(skill: Skill, plugin: Plugin | None, root: str) -> Placement:
    """A folder called `skills` above `root`, the top of the project, is no shelf."""
    parts = skill.folder.split(os.sep)
    top = len(parts) if skill.is_repository else root.rstrip(os.sep).count(os.sep)
    for at in range(len(parts) - 1, 0, -1):
        in_agent_folder = parts[at - 1] in AGENT_FOLDERS
        if in_agent_folder and parts[at] in ("skills", "skill"):
            return Placement(
                os.sep.join(parts[: at + 1]), tuple(parts[at + 1 :]), parts[at - 1], plugin
            )
        if parts[at] == "skills" and top <= at < len(parts) - 1:
            return Placement(os.sep.join(parts[: at + 1]), tuple(parts[at + 1 :]), None, plugin)
    return Placement(os.path.dirname(skill.folder), (parts[-1],), None, plugin)
