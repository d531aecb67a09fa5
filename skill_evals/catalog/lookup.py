"""From a path, a name or `plugin:skill` to skills, in the project or installed for an agent."""

import glob
import os
from collections.abc import Iterator, Sequence

from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.config import load_settings
from skill_evals.model.agents import AGENTS
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display, is_within
from skill_evals.util.text import code, listed, suggest


def agent_homes() -> list[str]:
    """The folders in which agents keep what the user has installed."""
    return list(dict.fromkeys(home.path for agent in AGENTS.values() for home in agent.homes))


def is_installed(skill: Skill) -> bool:
    """Whether the skill lies in an agent's own folder, where nothing of ours belongs."""
    return any(is_within(skill.folder, home) for home in agent_homes())


def selection_at(paths: Sequence[str], config: str | None = None) -> Selection:
    """The skills in these folders, of which there may be none."""
    return Selection(paths, load_settings(paths, config), touched=True)


def find_skills(word: str, config: str | None = None) -> tuple[Selection, Sequence[Skill]]:
    """The skills that a word means, and the selection that has their catalog."""
    is_path = os.sep in word or word in (os.curdir, os.pardir) or os.path.isfile(word)
    if is_path or (os.path.isdir(word) and selection_at([word], config).skills):
        selection = Selection([word], load_settings([word], config))
        return selection, selection.skills
    selection = selection_at([], config)
    if found := selection.catalog.named(word):
        originals = [skill for skill in found if "/." not in f"/{display(skill.folder)}"] or found
        if len(originals) > 1:
            places = listed([code(selection.catalog.label(skill)) for skill in originals], "or")
            raise UsageError(f"several skills are called {code(word)}", f"Name one: {places}.")
        return selection, originals
    if folder := next(_installed(word), None):
        return find_skills(folder, config)
    known = [selection.catalog.label(skill) for skill in selection.skills]
    message = f"no skill is called {code(word)}, here or among those installed"
    raise UsageError(message, suggest(word, known, choices(known)))


def choices(labels: Sequence[str]) -> str:
    """The remedy that lists the skills at hand."""
    names = listed([code(label) for label in labels], "or", most=15)
    return f"Name {names}." if names else "Give the path of a skill's folder."


def _installed(word: str) -> Iterator[str]:
    """The folders of installed skills of this name. A plugin's newest version comes first."""
    plugin, _, name = map(glob.escape, word.rpartition(":"))
    in_plugins = [f"plugins/cache/*/{plugin or '*'}/*/skills", f"extensions/{plugin or '*'}/skills"]
    for skills_dir in in_plugins if plugin else ["skills", *in_plugins]:
        for home in agent_homes():
            files = glob.glob(f"{glob.escape(home)}/{skills_dir}/{name}/SKILL.md")
            yield from sorted(map(os.path.dirname, files), key=_recency, reverse=True)


def _recency(folder: str) -> tuple[bool, list[int], float]:
    root = os.path.dirname(os.path.dirname(folder))
    numbers = [int(part) for part in os.path.basename(root).split(".") if part.isdecimal()]
    is_current = not os.path.exists(os.path.join(root, ".orphaned_at"))
    return is_current, numbers if len(numbers) > 1 else [], os.path.getmtime(root)
