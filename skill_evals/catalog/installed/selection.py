"""The installed skills as a Selection, so that lint and routing work on them."""

import os
from collections.abc import Sequence
from functools import cached_property

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.discovery import Finder
from skill_evals.catalog.installed import claude_code, codex, copilot, cursor, gemini, opencode
from skill_evals.catalog.installed.search import Search
from skill_evals.catalog.lineup.model import Lineup
from skill_evals.catalog.lineup.states import line_up
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import CommandFile, Skill
from skill_evals.catalog.tree import DiskTree
from skill_evals.config import Settings
from skill_evals.model.agents import AGENTS
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, listed

_SEARCHES = {
    "claude-code": claude_code.search_skills,
    "codex": codex.search_skills,
    "gemini": gemini.search_skills,
    "opencode": opencode.search_skills,
    "copilot": copilot.search_skills,
    "cursor": cursor.search_skills,
}


class InstalledSelection(Selection):
    """What the agents find from the working directory. Commands compete, and are not reported on.

    Without `agents` in the settings, those are taken that have a folder in the user's home.
    """

    def __init__(self, settings: Settings, names: Sequence[str] = ()) -> None:
        self._names = names
        self.settings = settings._replace(agents=_agents(settings), paths=(), exclude=())
        self.finder = Finder(DiskTree(), self.settings)
        self.paths = [os.getcwd()]
        self.folders = []
        self.idle_paths = []
        self.lineups = {agent: self._line_up(agent) for agent in self.settings.agents}
        entries = [entry for lineup in self.lineups.values() for entry in lineup.entries]
        everything = list(dict.fromkeys(entry.found.skill for entry in entries))
        self.catalog = self.project = self._catalog(everything)
        # What the user has turned off for every agent can harm nobody.
        in_use = dict.fromkeys(e.found.skill for e in entries if e.state != "disabled")
        self.found = self._catalog(
            [skill for skill in in_use if not isinstance(skill, CommandFile)]
        )
        self.skills = self.catalog.select(names) if names else self.found.skills
        self.is_by_name = bool(names)
        self.is_directory_scan = True

    def reread(self) -> Selection:
        return InstalledSelection(self.settings, self._names)

    @cached_property
    def data_files(self) -> list[str]:
        return sorted({*self.catalog.data_files, *self.finder.data_files_at(os.getcwd())})

    @property
    def is_whole_project(self) -> bool:
        return False

    @property
    def problems(self) -> list[str]:
        """The agents' files that could not be read."""
        told = (problem for lineup in self.lineups.values() for problem in lineup.findable.problems)
        return list(dict.fromkeys(told))

    def _line_up(self, agent: str) -> Lineup:
        search = Search(AGENTS[agent], self.finder)
        _SEARCHES[agent](search)
        findable = search.findable
        if agent in self.settings.budgets:
            findable.budget = self.settings.budgets[agent] or None
            findable.reserved = 0
        return line_up(findable)

    def _catalog(self, skills: Sequence[Skill]) -> Catalog:
        folders = (skill.folder for skill in skills if not isinstance(skill, CommandFile))
        catalog = Catalog(
            skills, (f for folder in folders for f in self.finder.data_files_at(folder))
        )
        catalog.lineups = self.lineups
        return catalog


def _agents(settings: Settings) -> tuple[str, ...]:
    known = listed([code(agent) for agent in _SEARCHES], "or")
    for agent in settings.agents:
        if agent not in _SEARCHES:
            raise UsageError(f"nothing is installed for {code(agent)}", f"Name {known}.")
    agents = settings.agents or tuple(filter(_is_set_up, _SEARCHES))
    if not agents:
        raise UsageError("no agent is set up in this home", f"Name one with `--agent`: {known}.")
    return agents


def _is_set_up(agent: str) -> bool:
    """Whether it has a folder of its own. Some also read `.agents`, and those of other agents."""
    own = [home for home in AGENTS[agent].homes if agent.partition("-")[0] in "".join(home).lower()]
    return any(os.path.isdir(home.path) for home in own if home.name != ".agents")
