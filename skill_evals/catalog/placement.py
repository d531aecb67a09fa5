"""Where a skill stands, as agents see it."""

import os
from typing import NamedTuple

from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.skill import Skill
from skill_evals.model.agents import AGENT_FOLDERS


class Placement(NamedTuple):
    """A skill's place in its project.

    `skills_dir` is the `skills` folder that holds it, else the folder above it. `levels` are the
    folders from there down to its own. `agent_folder` is `.claude` for `.claude/skills`, and so on.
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
    """Where a skill stands. A `skills` folder above `root`, the project's top, does not count."""
    parts = skill.folder.split(os.sep)
    top = len(parts) if skill.is_repository else root.rstrip(os.sep).count(os.sep)
    for at in range(len(parts) - 1, 0, -1):
        is_agents = parts[at - 1] in AGENT_FOLDERS and parts[at] in ("skills", "skill")
        if is_agents or (parts[at] == "skills" and top <= at < len(parts) - 1):
            owner = parts[at - 1] if is_agents else None
            return Placement(os.sep.join(parts[: at + 1]), tuple(parts[at + 1 :]), owner, plugin)
    return Placement(os.path.dirname(skill.folder), (parts[-1],), None, plugin)
