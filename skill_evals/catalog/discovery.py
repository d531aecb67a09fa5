"""The walk that finds skills, and the data files near them, among which are their cases."""

import os
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from skill_evals.catalog.catalog import Catalog, DiscoveryIssues
from skill_evals.catalog.exclusions import (
    FIXTURE_FOLDERS,
    NEVER_ENTERED,
    TEST_FOLDERS,
    PathPatterns,
    is_excluded_dir,
)
from skill_evals.catalog.file_names import unportable_names
from skill_evals.catalog.manifests import MANIFEST_FOLDERS
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.catalog.tree import Kind, Tree
from skill_evals.config import Settings
from skill_evals.config.settings import CONFIG_NAME
from skill_evals.util.paths import is_within, upwards
from skill_evals.util.regex import lazy
from skill_evals.util.text import letters, misspelt

_CASE_FOLDERS = (*sorted(TEST_FOLDERS), ".test/skills/_routing")
# In these, `skill.md` is a page or a slash command about skills.
_PROSE_FOLDERS = frozenset({"agents", "commands", "doc", "docs", "prompts", "references", "rules"})
# SKILL.md as editors, downloads and typing spoil it. `.bak`, `.tmpl` and the like are meant.
_SKILL_LIKE = lazy(
    r"(?i)\W*(s[a-z]{3,5})(?: copy| ?\(\d\))?(?:[\W_]+(?:md|markdown|mdown|mdx|txt|rtf))+\W*"
)
_DATA_FILE = lazy(r"(?i)\.(?:json[c5l]?|ya?ml)(?:\.txt)?\s*\Z")
_FILE_SUFFIX = lazy(r"\.[A-Za-z]\w*\Z")


class Finder:
    """A search for skills in a tree. A skill that is found twice is one object, read once."""

    def __init__(self, tree: Tree, settings: Settings) -> None:
        self.tree = tree
        self.settings = settings
        self.excludes = PathPatterns(settings.exclude, settings.root)
        self._skills: dict[str, Skill] = {}

    def find(self, roots: Iterable[str], depth: int | None = None) -> Catalog:
        """The catalog at and below these folders, to any depth or to `depth` levels."""
        roots = set(roots)
        walk = _Walk(self, depth, always_ask_git=False)
        walk.run(roots)
        skill_roots = roots & {s.folder for s in walk.skills.values() if not s.is_repository}
        others = (skill.folder for skill in walk.skills.values() if skill.folder not in roots)
        if skill_roots and any(not skill_roots.isdisjoint(upwards(other)) for other in others):
            walk = _Walk(self, depth, always_ask_git=True)
            walk.run(roots)
        return Catalog(walk.skills.values(), walk.data_files, walk.issues)

    def skill_in(self, folder: str, entries: Mapping[str, Kind]) -> Skill | None:
        """The skill that this folder is, even if its file has only nearly the right name."""
        name = SKILL_FILE if SKILL_FILE in entries else _misnamed_file(entries)
        if name is None:
            return None
        if folder not in self._skills:
            self._skills[folder] = Skill(self.tree, folder, entries, name)
        skill = self._skills[folder]
        return skill if name == SKILL_FILE or _is_meant_as_skill(skill) else None

    def data_files_at(self, folder: str) -> list[str]:
        """The data files right in a folder, and in the usual places for tests below it."""
        found = []
        for place in (folder, *(os.path.join(folder, *name.split("/")) for name in _CASE_FOLDERS)):
            with suppress(OSError):
                found += data_files(place, self.tree.entries(place))
        return [path for path in found if not self.excludes.match(path)]

    def reuse_parsed(self, unchanged: Iterable[Skill]) -> None:
        """Reuse what was read of these skills in an earlier run."""
        for earlier in unchanged:
            if skill := self._skills.get(earlier.folder):
                skill.reuse_parsed(earlier)

    def skill_at(self, folder: str) -> Skill | None:
        """The skill in this folder, if there is such a folder and it is one."""
        try:
            return self.skill_in(folder, self.tree.entries(folder))
        except OSError:
            return None

    def leaves_out(self, folder: str, top: str) -> bool:
        """Whether a walk from `top` would pass by `folder`, git's ignore files aside."""
        while folder != top and is_within(folder, top):
            if os.path.basename(folder) in NEVER_ENTERED or self.excludes.match(
                folder, is_folder=True
            ):
                return True
            if is_excluded_dir(self.tree, folder, self.tree.entries(folder)):
                return True
            folder = os.path.dirname(folder)
        return False


def data_files(folder: str, names: Iterable[str]) -> list[str]:
    """The paths of those names that stand for JSON or YAML. What has one may be no file."""
    return [os.path.join(folder, name) for name in names if _DATA_FILE.search(name)]


def _misnamed_file(entries: Mapping[str, Kind]) -> str | None:
    """The entry whose name is nearest to SKILL.md, if any is near."""
    matches = filter(None, map(_SKILL_LIKE.fullmatch, entries))
    names = [match[0] for match in matches if misspelt(match[1], ["skill"])]
    if entries.get("SKILL") == "file":
        names.append("SKILL")
    return min(names, key=lambda name: (name.lower() != "skill.md", name), default=None)


def _stands_for_skills(link: str, in_skills_dir: bool) -> bool:
    return link == "skills" or (in_skills_dir and not _FILE_SUFFIX.search(link))


def _is_meant_as_skill(skill: Skill) -> bool:
    """Whether a file of nearly the right name is a skill, and not a page about skills."""
    in_skills_dir = os.path.basename(os.path.dirname(skill.folder)) == "skills"
    if skill.folder_name in _PROSE_FOLDERS and not in_skills_dir:
        return False
    if skill.file_name.lower() == "skill.md":
        return bool(skill.declared_name or skill.description) or in_skills_dir
    # SKILLS.md may list the skills of a category.
    if in_skills_dir and letters(skill.file_name).startswith("skillmd"):
        return True
    has_fields = bool(skill.declared_name and skill.description)
    is_placed = in_skills_dir or skill.is_repository or skill.declared_name == skill.folder_name
    return has_fields and is_placed


class _Folder(NamedTuple):
    path: str  # as the user reaches it
    real: str
    root: str
    level: int
    ignored: frozenset[str]


class _Walk:
    """One walk of a tree. Real folders precede links, so a skill goes by its own path."""

    def __init__(self, finder: Finder, depth: int | None, always_ask_git: bool) -> None:
        self._always_ask_git = always_ask_git
        self.skills: dict[str, Skill] = {}  # by the real path of the file
        self.data_files: list[str] = []
        self.issues = DiscoveryIssues()
        self._finder = finder
        self._tree = finder.tree
        self._depth = depth
        self._seen: set[str] = set()
        self._folders: list[_Folder] = []
        self._links: deque[_Folder] = deque()

    def run(self, roots: Iterable[str]) -> None:
        # The deepest root goes first: a folder that was named is not left out by the one above.
        for root in sorted(set(roots), key=lambda path: (-len(path), path)):
            place = _Folder(root, self._tree.resolve(root), root, 0, self._ignored(root))
            if place.real == root:
                self._descend(place)
            else:
                self._links.append(place)
        while self._links:
            self._descend(self._links.popleft())
        for skill in self.issues.linked_files:
            target = skill.path if skill.file_problem else self._tree.resolve(skill.path)
            self.skills.setdefault(target, skill)

    def _ignored(self, root: str) -> frozenset[str]:
        """What git ignores. Asking takes a process, and in a skill matters only for a second."""
        skill = None if self._always_ask_git else self._finder.skill_at(root)
        return frozenset() if skill and not skill.is_repository else self._tree.ignored(root)

    def _descend(self, place: _Folder) -> None:
        self._folders.append(place)
        while self._folders:
            place = self._folders.pop()
            if place.real in self._seen:
                continue
            self._seen.add(place.real)
            try:
                entries = self._tree.entries(place.path)
            except OSError as error:
                self.issues.unreadable[place.path] = error.strerror or str(error)
            else:
                self._visit(place, entries)

    def _visit(self, place: _Folder, entries: Mapping[str, Kind]) -> None:
        if place.level and ".git" in entries:
            if self._tree.is_worktree(place.path):
                return
            place = place._replace(ignored=self._tree.ignored(place.path))
        self.issues.unportable += self._paths(place, unportable_names(entries))
        if place.level and is_excluded_dir(self._tree, place.path, entries):
            name = os.path.basename(place.path)
            if name in TEST_FOLDERS:
                self._collect_data_files(place, entries)
            if name in TEST_FOLDERS or name in FIXTURE_FOLDERS:
                self.issues.test_folders[place.path] = place.ignored
            return
        self._collect_data_files(place, entries)
        self._note_known_names(place, entries)
        skill = self._finder.skill_in(place.path, entries)
        if not skill and os.path.basename(place.path) == "skills":
            pages = (n for n in entries if entries[n] != "folder" and n.lower().endswith(".md"))
            self.issues.loose_files += self._paths(place, pages)
        if skill and (place.level == 0 or not self._is_excluded(place, skill.path)):
            if skill.is_link:
                self.issues.linked_files.append(skill)
            else:
                self.skills[os.path.join(place.real, skill.file_name)] = skill
        if skill or place.level != self._depth:  # a skill at the last level is searched in full
            self._queue_folders(place, entries)

    def _collect_data_files(self, place: _Folder, entries: Mapping[str, Kind]) -> None:
        paths = data_files(place.path, entries)
        self.data_files += [path for path in paths if not self._is_excluded(place, path)]

    def _paths(self, place: _Folder, names: Iterable[str]) -> list[str]:
        paths = (os.path.join(place.path, name) for name in names)
        return [path for path in paths if not self._is_excluded(place, path)]

    def _note_known_names(self, place: _Folder, entries: Mapping[str, Kind]) -> None:
        for name in entries.keys() & {CONFIG_NAME, *MANIFEST_FOLDERS}:
            path = os.path.join(place.path, name)
            if self._is_excluded(place, path):
                continue
            if name == CONFIG_NAME:
                self.issues.configs.append(path)
            elif not self._tree.is_folder(path):
                self.issues.manifest_folders.append(path)

    def _queue_folders(self, place: _Folder, entries: Mapping[str, Kind]) -> None:
        is_skills_dir = os.path.basename(place.path) == "skills"
        folders = []
        for name in sorted(name for name, kind in entries.items() if kind != "file"):
            path = os.path.join(place.path, name)
            if name in NEVER_ENTERED or self._is_excluded(place, path, is_folder=True):
                continue
            real = f"{place.real}{os.sep}{name}"
            below = _Folder(path, real, place.root, place.level + 1, place.ignored)
            if entries[name] == "folder":
                folders.append(below)
            elif self._tree.is_folder(path):
                real = self._tree.resolve(path)
                if not is_within(self._tree.resolve(place.root), real):  # a link back up
                    self._links.append(below._replace(real=real))
            elif _stands_for_skills(name, is_skills_dir) and not self._tree.exists(path):
                self.issues.dead_links.append(path)
        self._folders.extend(reversed(folders))

    def _is_excluded(self, place: _Folder, path: str, is_folder: bool = False) -> bool:
        excludes = self._finder.excludes
        if path in place.ignored:
            return True
        return excludes.match(path, is_folder) and not excludes.match(place.root, is_folder=True)
