"""The skills of a repository as an agent would find them, once they are all installed."""

import os
from collections.abc import Iterable, Mapping

from skill_evals.catalog.lineup.model import PROJECT, USER, Findable, Found, Held
from skill_evals.catalog.listing import listed_name
from skill_evals.catalog.placement import Placement, placement
from skill_evals.catalog.plugins import Plugins
from skill_evals.catalog.skill import Skill
from skill_evals.config import Settings
from skill_evals.model.agents import AGENTS, Agent, loses
from skill_evals.util.paths import display
from skill_evals.util.text import code


def findable_in(
    places: Mapping[Skill, Placement], agent: Agent, settings: Settings, root: str
) -> Findable:
    """These skills, less those that lie in other agents' folders."""
    budget = settings.budgets.get(agent.id, agent.budget) or None
    findable = Findable(agent, budget, agent.description_limit)
    homes = tuple(folder + os.sep for folder in user_folders())
    shown = {folder: display(folder, root) for folder in {p.skills_dir for p in places.values()}}
    for skill, place in places.items():
        if is_read_by(agent, skill, place):
            is_users = skill.path.startswith(homes)
            findable.found.append(_found(agent, skill, place, is_users, shown[place.skills_dir]))
    in_place = {f.name: f for f in reversed(findable.found) if f.source in (USER, PROJECT)}
    findable.found = [_unless_copied(found, in_place.get(found.name)) for found in findable.found]
    findable.found.sort(key=lambda found: (found.precedence, found.name))
    return findable


def places_of(skills: Iterable[Skill], plugins: Plugins, root: str) -> dict[Skill, Placement]:
    """Where each skill stands."""
    return {skill: placement(skill, plugins.above(skill), root) for skill in skills}


def user_folders() -> set[str]:
    """The folders of skills in the user's home."""
    return {os.path.join(home.path, "skills") for agent in AGENTS.values() for home in agent.homes}


def is_read_by(agent: Agent, skill: Skill, place: Placement) -> bool:
    """Whether a skill is in no other agent's folder, or is linked to from one of this agent's."""
    if place.agent_folder is None or not agent.folders or place.agent_folder in agent.folders:
        return True
    project = os.path.dirname(os.path.dirname(place.skills_dir))
    real = skill.tree.resolve(skill.path)
    own = (
        os.path.join(project, f, "skills", *place.levels, skill.file_name) for f in agent.folders
    )
    return any(skill.tree.resolve(path) == real for path in own)


def is_too_deep(agent: Agent, skill: Skill, place: Placement) -> bool:
    """Whether the skill is in a grouping folder that the agent does not enter."""
    if len(place.levels) < 2 or not (place.is_loaded_in_place and loses(agent, "too-deep")):
        return False
    return not (place.plugin and place.plugin.lists(skill.folder))


def _found(agent: Agent, skill: Skill, place: Placement, is_users: bool, source: str) -> Found:
    name = listed_name(skill, agent)
    folders = len(agent.folders)
    precedence = 2 * folders + 1
    if place.agent_folder or is_users:
        source = USER if is_users else PROJECT
        is_first = is_users == (agent.equal_names == "the user's")
        own = agent.folders.index(place.agent_folder) if place.agent_folder in agent.folders else 0
        precedence = 0 if agent.equal_names == "either" else own if is_first else folders + own
    elif place.plugin:
        source = f"plugin {place.plugin.name}"
        name = f"{place.plugin.name}:{name}" if agent.prefixes_plugins else name
    held = None
    if is_too_deep(agent, skill, place):
        held = Held(
            "refused", "it lies in a folder that groups skills, which the agent does not enter"
        )
    return Found(skill, name, source, precedence, "/".join((*place.levels, skill.file_name)), held)


def _unless_copied(found: Found, copy: Found | None) -> Found:
    """A skill that also lies in the agent's own folder is only the source of that copy."""
    if copy is None or found.source in (USER, PROJECT):
        return found
    reason = f"the agent loads its copy, {code(display(copy.skill.path), 200)}"
    return found._replace(held=Held("shadowed", reason))
