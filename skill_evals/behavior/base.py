"""The skills as they were where the work left its base, and which of their files have changed."""

import os
from collections.abc import Iterable
from functools import cached_property

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.util.paths import upwards


class GitBase:
    """The branch point, as `check` takes it. With no `name` it is detected. Close it after use.

    Git says what has changed, so what it ignores, and line ends that it converts, do not count.
    """

    def __init__(self, selection: Selection, name: str | None) -> None:
        from skill_evals.vcs.comparison import Comparison

        self._selection = selection
        self.comparison = Comparison(selection, name or selection.settings.base)
        self.name = self.comparison.base.name

    def close(self) -> None:
        """End the git processes."""
        self.comparison.close()

    @cached_property
    def catalog(self) -> Catalog:
        """The catalog as it was."""
        return self._selection.catalog_in(self.comparison.finder)

    @cached_property
    def changes_listing(self) -> bool:
        """Whether any change could alter what agents list."""
        return self.comparison.changes_listing()

    @cached_property
    def has_deletions(self) -> bool:
        """Whether any file is gone."""
        return not all(map(os.path.exists, self.comparison.holders))

    def before(self, skill: Skill) -> Skill | None:
        """The skill that was in the same folder."""
        return self._by_folder.get(skill.folder) or self.comparison.before(skill)

    def changed(self, paths: Iterable[str]) -> list[str]:
        """Those of these files that were edited, added or deleted, or whose link or folder was."""
        changed = self.comparison.holders
        return [
            path
            for path in paths
            if any(place in changed for place in (os.path.realpath(path), *upwards(path)))
        ]

    @cached_property
    def _by_folder(self) -> dict[str, Skill]:
        return {skill.folder: skill for skill in self.catalog.skills}
