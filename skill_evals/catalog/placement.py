"""Where a skill stands, as agents see it."""

import os
import re
from typing import NamedTuple

from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import Tree
from skill_evals.documents import limits
from skill_evals.documents.source import DocumentError, decode
from skill_evals.model.agents import AGENT_FOLDERS
from skill_evals.util.regex import lazy

ANY_AGENT_FOLDER = "|".join(
    map(re.escape, sorted(AGENT_FOLDERS | {".copilot", ".config/opencode"}))
)
# An installer that takes one skill's folder and nothing else, and the advice to do so by hand.
_FOLDER_INSTALLER = lazy(
    r"\b(?:npx|bunx|dlx) +(?:-y +)?(?:skills(?:@\w+)? +add|add-skill|openskills +install)\b"
    r"|\bgh skills? install\b|skill-installer"
)
_COPY_BY_HAND = lazy(rf"\bcp +-\w*[rRa].{{0,200}}(?:{ANY_AGENT_FOLDER})/skills")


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


def read_readme(tree: Tree, root: str) -> str:
    """The text of the project's README.md, if it has one."""
    try:
        data = tree.read(os.path.join(root, "README.md"), limits.SKILL_BYTES)
    except DocumentError:
        return ""
    return decode(data, "replace").text


def installs_folders_alone(readme: str, place: Placement) -> bool:
    """Whether a README offers a way to install that takes nothing but the folders of skills."""
    by_hand = not place.plugin and _COPY_BY_HAND.search(readme)
    return bool(by_hand or _FOLDER_INSTALLER.search(readme))
