"""How versions have moved on the base: with each change, or in releases that follow changes."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.skill import Skill
from skill_evals.documents import limits
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.frontmatter import read_frontmatter
from skill_evals.documents.source import DocumentError, decode
from skill_evals.releases.plugins import versioned_records
from skill_evals.releases.shipped import may_ship
from skill_evals.util.cache import cached
from skill_evals.util.paths import display, is_within, upwards
from skill_evals.vcs.changes import Difference, GitObject
from skill_evals.vcs.comparison import Comparison
from skill_evals.vcs.history import Landing, landings

COMMITS = 200
# Past this many skills of one commit, its first few speak for all.
_SKILLS_OF_A_COMMIT = 5


class Versioned(NamedTuple):
    """A skill or plugin: the real file with its version, and its name if that is a marketplace."""

    file: str
    entry: str = ""


class Habit(NamedTuple):
    """Counts of the last commits that changed skills with a version, or raised one.

    `streak` counts the changes in a row, up to the newest, that came with their bump. A release
    raises a version that unbumped changes were waiting for, and a bare one changes no skill itself.
    `waiting` has the times of the changes that still wait, by file and entry.
    """

    bumped: int = 0
    unbumped: int = 0
    streak: int = 0
    releases: int = 0
    bare_releases: int = 0
    waiting: Mapping[str, list[int]] = {}

    @property
    def is_per_release(self) -> bool:
        """Whether changes land unbumped as a rule, and not by the odd slip."""
        if self.is_per_change:
            return False
        if self.bare_releases >= 2:
            return self.unbumped >= 2 * self.bumped
        if self.releases >= 2:
            return self.unbumped >= 4 * self.bumped
        return self.bare_releases == 1 and self.bumped == 0 and self.unbumped >= 3

    @property
    def is_per_change(self) -> bool:
        """Whether changes come with their bump as a rule, or have of late."""
        return self.streak >= 5 or self.bumped >= max(self.unbumped, 3)

    def waiting_for(self, unit: Versioned) -> list[int]:
        """When each change landed that no version of this skill or plugin has yet."""
        return self.waiting.get("#".join(unit), [])


def versioned(unit: Skill | Plugin) -> Versioned:
    """Where a skill or plugin that has a version keeps it."""
    if isinstance(unit, Skill):
        return Versioned(os.path.realpath(unit.path))
    record = versioned_records(unit)[0]
    return Versioned(os.path.realpath(record.path), unit.name if record.keys else "")


def read_habit(comparison: Comparison, ships_under: Mapping[str, Versioned]) -> Habit:
    """The habit on the base, for the skills in these real folders."""
    root = comparison.root
    inside = {folder: unit for folder, unit in ships_under.items() if is_within(folder, root)}
    fork = comparison.base.fork

    def compute() -> Habit:
        files = (*inside, *(unit.file for unit in inside.values() if is_within(unit.file, root)))
        tops = {os.path.join(root, display(file, root).partition("/")[0]) for file in files}
        places = tops if len(tops) <= 50 else [root]
        found = landings(comparison.repository, fork, places, COMMITS) if inside else []
        return _HabitReader(comparison, inside).read(found)

    # A shallow clone has less history under the same commit.
    depth = comparison.repository.query("rev-list", "--first-parent", "--count", fork)
    return Habit(*cached(lambda: ("habit", fork, depth, sorted(inside.items())), compute))


class _HabitReader:
    def __init__(self, comparison: Comparison, ships_under: Mapping[str, Versioned]) -> None:
        self._repository = comparison.repository
        self._ships_under = ships_under
        self._by_file: dict[str, set[Versioned]] = defaultdict(set)
        for unit in ships_under.values():
            self._by_file[unit.file].add(unit)
        self._versions = cache(self._read_versions)

    def read(self, found: Sequence[Landing]) -> Habit:
        bumped = unbumped = streak = releases = bare_releases = 0
        waiting: dict[Versioned, list[int]] = {}
        for landing in found:
            changed, raised = self._changed_and_raised(landing)
            if not raised.isdisjoint(waiting):
                releases += 1
                bare_releases += raised.isdisjoint(changed)
            if changed and 2 * len(changed & raised) >= len(changed):
                bumped += 1
                streak += 1
            elif changed:
                unbumped += 1
                streak = 0
            for unit in changed:
                waiting.setdefault(unit, []).append(landing.time)
            for unit in raised:
                waiting.pop(unit, None)
        times = {"#".join(unit): waiting[unit] for unit in waiting}
        return Habit(bumped, unbumped, streak, releases, bare_releases, times)

    def _changed_and_raised(self, landing: Landing) -> tuple[set[Versioned], set[Versioned]]:
        """Whose skills a commit changed, and whose version. A first version is no change."""
        changed = {unit for d in landing.differences if (unit := self._owner(d.path))}
        raised: set[Versioned] = set()
        holders = [d for d in landing.differences if d.path in self._by_file]
        skills = [d for d in holders if d.path.lower().endswith(".md")]
        for difference in skills[_SKILLS_OF_A_COMMIT:]:
            changed -= self._by_file[difference.path]
        for difference in {*holders} - {*skills[_SKILLS_OF_A_COMMIT:]}:
            old, new = (self._versions(difference.path, side) for side in difference[1:])
            for unit in self._by_file[difference.path]:
                if old.get(unit.entry) is None or self._is_only_a_bump(difference):
                    changed.discard(unit)
                if old.get(unit.entry) != new.get(unit.entry):
                    raised.add(unit)
        return changed, raised

    def _owner(self, path: str) -> Versioned | None:
        folder = next((f for f in upwards(path) if f in self._ships_under), None)
        return self._ships_under[folder] if folder and may_ship(display(path, folder)) else None

    def _is_only_a_bump(self, difference: Difference) -> bool:
        """Whether a SKILL.md changed in no line but its version's."""
        if not difference.path.lower().endswith(".md"):
            return False
        old, new = (set(self._content(side).splitlines()) for side in difference[1:])
        return bool(old ^ new) and all(b"version" in line for line in old ^ new)

    def _read_versions(self, path: str, stored: GitObject | None) -> dict[str, object]:
        """The versions in a file, by the name of their entry."""
        if path.lower().endswith(".md"):
            fields = read_frontmatter(decode(self._content(stored), "replace")).fields
            node = fields.get("version") or fields.get("metadata", "version")
            return {"": node.raw} if node else {}
        data = DataFile(path, read=lambda path, limit: self._content(stored)).data
        if not isinstance(data, dict):
            return {}
        entries = data["plugins"] if isinstance(data.get("plugins"), list) else []
        named = {str(e.get("name")): e.get("version") for e in entries if isinstance(e, dict)}
        return {**named, "": data.get("version")}

    def _content(self, stored: GitObject | None) -> bytes:
        try:
            return self._repository.read(stored.id, limits.DATA_BYTES) if stored else b""
        except DocumentError:
            return b""
