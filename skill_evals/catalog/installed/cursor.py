"""Where Cursor finds skills, by its documentation."""

import os

from skill_evals.catalog.installed.search import Reach, Search
from skill_evals.catalog.lineup.model import PROJECT, USER


def search_skills(search: Search) -> None:
    """The working directory's and the user's, in its own folder and in those of other agents."""
    reach = Reach(groups=True)
    for folder in search.project_folders[:1]:
        for name in search.agent.folders:
            search.add_skills(os.path.join(folder, name, "skills"), PROJECT, reach)
    for folder in search.homes:
        search.add_skills(os.path.join(folder, "skills"), USER, reach)
    search.findable.notes.append("Its plugins and its switches are not read.")
