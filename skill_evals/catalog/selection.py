"""From the PATH arguments to the skills to report on, and the catalog that they compete in."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.discovery import Finder, data_files
from skill_evals.catalog.exclusions import TEST_FOLDERS
from skill_evals.catalog.observed_tree import ObservedTree
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.catalog.tree import DiskTree, Tree
from skill_evals.config import Settings
from skill_evals.util.cache import default_folder
from skill_evals.util.checkout import checkout_root
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import as_on_disk, display, is_within, upwards
from skill_evals.util.progress import set_progress
from skill_evals.util.text import listed


class Selection:
    """The skills that a run reports on, with its settings and the catalog around them.

    With `touched`, the paths are files that a commit touches rather than a user's choice: one
    that belongs to no skill, or to a skill that is left out, is passed over.
    """

    def __init__(
        self,
        paths: Sequence[str],
        settings: Settings,
        names: Sequence[str] = (),
        touched: bool = False,
        tree: Tree | None = None,
    ) -> None:
        self._arguments = paths, settings, names, touched, tree
        self.settings = settings
        self.finder = Finder(tree or (ObservedTree() if settings.cache else DiskTree()), settings)
        self.paths = list(map(_meant_path, as_on_disk(paths))) or list(
            settings.paths or [os.getcwd()]
        )
        self.folders = [path for path in self.paths if os.path.isdir(path)]
        self.idle_paths: list[str] = []  # neither in a skill nor above one
        set_progress("finding skills")
        self.found = self._find(touched)
        self.skills = self.found.select(names) if names else self.found.skills
        self.is_by_name = bool(names)
        if not self.skills and not touched:
            raise self._nothing_found()

    def reread(self) -> Selection:
        """The same selection, from the files as they are now."""
        return Selection(*self._arguments)

    @cached_property
    def is_directory_scan(self) -> bool:
        """Whether folders of skills were searched, rather than skills named one by one."""
        singles = {skill.folder for skill in self.found.skills if not skill.is_repository}
        return self.folders == self.paths and singles.isdisjoint(self.folders)

    @cached_property
    def cache_folder(self) -> str | None:
        """Where results may be kept: never in what is being checked."""
        folder = default_folder() if self.settings.cache else None
        checked = map(os.path.realpath, filter(None, (*self.folders, checkout_root(self.root))))
        inside = folder and any(is_within(os.path.realpath(folder), top) for top in checked)
        return None if inside else folder

    @cached_property
    def root(self) -> str:
        """The folder that a report which travels takes its paths from."""
        common = os.path.commonpath(self.paths)
        folder = common if os.path.isdir(common) else os.path.dirname(common)
        return checkout_root(folder) or (os.getcwd() if is_within(folder, os.getcwd()) else folder)

    @cached_property
    def catalog(self) -> Catalog:
        """The skills that compete for a prompt. A skill named alone still has its neighbours."""
        if not self._neighbour_folders:
            return self.found
        return _merged(self.catalog_in(self.finder), self.found)

    @cached_property
    def data_files(self) -> list[str]:
        """The JSON and YAML files among the skills, and of the folders above up to the top."""
        above = {folder for path in self.folders for folder in upwards(os.path.dirname(path))}
        found = (self.finder.data_files_at(f) for f in above if is_within(f, self.root))
        return sorted(set(self.catalog.data_files).union(*found))

    @cached_property
    def project(self) -> Catalog:
        """Every skill of the project, of which the paths may cover only a part."""
        if self.is_whole_project:
            return self.catalog
        return self.finder.find(self.settings.paths or [self.root])

    @cached_property
    def reported_on(self) -> Catalog:
        """What was found, or only the skills that were chosen from it by name."""
        return Catalog(self.skills) if self.is_by_name else self.found

    @property
    def is_partial(self) -> bool:
        """Whether some skills of the catalog are not to be reported on."""
        return len(self.skills) < len(self.catalog.skills)

    @property
    def is_whole_project(self) -> bool:
        """Whether the search took in every skill that the config can speak of."""
        top = self.settings.root if self.settings.has_file else self.root
        places = self.settings.paths or [top]
        return all(any(is_within(place, folder) for folder in self.folders) for place in places)

    def covers(self, folder: str) -> bool:
        """Whether a skill that was in this real folder would have been selected."""
        roots = (os.path.realpath(path) for path in self.folders)
        return not self.is_by_name and any(is_within(folder, root) for root in roots)

    def catalog_in(self, finder: Finder) -> Catalog:
        """The same places as `catalog` in another tree."""
        wide = [folder for folder, depth in self._neighbour_folders.items() if depth is None]
        near = [folder for folder, depth in self._neighbour_folders.items() if depth is not None]
        deep = finder.find(filter(finder.tree.is_folder, [*self.folders, *wide]))
        return _merged(deep, finder.find(filter(finder.tree.is_folder, near), depth=1))

    @cached_property
    def _neighbour_folders(self) -> dict[str, int | None]:
        """Where the neighbours of skills that were named one by one are, and how deep to look."""
        if self.is_directory_scan:
            return {}
        places: dict[str, int | None] = {}
        folders = set(self.folders)
        for skill in self.found.skills:
            if skill.is_repository or folders.intersection(upwards(os.path.dirname(skill.folder))):
                continue
            if any(is_within(skill.folder, path) for path in self.settings.paths):
                places |= dict.fromkeys(self.settings.paths)
            elif (root := checkout_root(skill.folder)) and not self._is_left_out(skill, root):
                places[root] = None
            elif skill.folder != os.getcwd() and is_within(skill.folder, os.getcwd()):
                places[os.getcwd()] = None
            else:
                places.setdefault(os.path.dirname(skill.folder), 1)
        return places

    def _find(self, touched: bool) -> Catalog:
        files = [path for path in self.paths if not os.path.isdir(path)]
        for path in files:
            if not os.path.lexists(path) and not touched:
                raise UsageError(f"no such file or folder: {display(path)}", "Check the path.")
        walked = self.finder.find(self.folders)
        if not walked.skills and len(self.paths) == 1 == len(self.folders):
            around = self._owner(self.folders[0])  # a folder inside a skill stands for the skill
            if around and not around.is_repository:
                self.paths = self.folders = [around.folder]
                return self.finder.find(self.folders)
        starts = dict.fromkeys(map(os.path.dirname, files))
        owners = {start: self._owner(start) for start in starts}
        named_data = [data for path in files for data in self._named_data_file(path, touched)]
        if touched:
            chosen = [
                s for s in owners.values() if s and not self._is_left_out(s, self.settings.root)
            ]
        else:
            chosen = [*filter(None, owners.values()), *self._owners_of_empty_folders(walked)]
            unowned = (path for path in files if not owners[os.path.dirname(path)])
            self.idle_paths += unowned
        skills = _by_real_path(chosen)
        if not skills and not named_data:
            return walked
        beside = self.finder.find(s.folder for s in skills.values() if not s.is_repository)
        walked.issues.linked_files += (skill for skill in skills.values() if skill.is_link)
        walked.issues.unportable += beside.issues.unportable
        walked.issues.test_folders |= beside.issues.test_folders
        skills |= _by_real_path(walked.skills)
        data = {*walked.data_files, *beside.data_files, *named_data}
        return Catalog(skills.values(), data, walked.issues)

    def _named_data_file(self, path: str, touched: bool) -> list[str]:
        """The path, if it may be a manifest or a case file that belongs to the catalog."""
        folder, name = os.path.split(path)
        found = data_files(folder, [name])
        if found and touched:
            is_there = self.finder.tree.exists(path) or os.path.islink(path)
            if not is_there or self.finder.excludes.match(path):
                return []
            home = os.path.dirname(folder) if os.path.basename(folder) in TEST_FOLDERS else folder
            return [] if self.finder.leaves_out(home, self.settings.root) else found
        return found

    def _owners_of_empty_folders(self, walked: Catalog) -> Iterator[Skill]:
        """The skills that folders inside them stand for. Any other folder with none is idle."""
        if len(self.paths) == 1:
            return
        holding = {folder for skill in walked.skills for folder in upwards(skill.folder)}
        for folder in self.folders:
            # Its skills may be links to those of another path.
            if folder not in holding and not self.finder.find([folder]).skills:
                around = self._owner(folder)
                if around and not around.is_repository:
                    yield around
                else:
                    self.idle_paths.append(folder)

    def _owner(self, start: str) -> Skill | None:
        for folder in upwards(start):
            skill = self.finder.skill_at(folder)
            if skill or os.path.exists(os.path.join(folder, ".git")):
                return skill
        return None

    def _is_left_out(self, skill: Skill, top: str) -> bool:
        if self.finder.excludes.match(skill.path):
            return True
        if not self.settings.paths:
            return self.finder.leaves_out(skill.folder, top)
        tops = [path for path in self.settings.paths if is_within(skill.folder, path)]
        return all(self.finder.leaves_out(skill.folder, path) for path in tops)

    def _nothing_found(self) -> UsageError:
        if unreadable := self.found.issues.unreadable:
            folder, reason = next(iter(unreadable.items()))
            return UsageError(f"cannot list {display(folder)}: {reason}", "Check its permissions.")
        places = listed([display(path) for path in self.paths], "or", most=3)
        where = "the working directory" if places == "." else places
        remedy = (
            f"A skill is a folder with a {SKILL_FILE}. Folders that git ignores, dependencies, "
            "test fixtures and the config's `exclude` are searched only when named as a path."
        )
        loose = (path for path in self.found.issues.loose_files if "readme" not in path.lower())
        if page := min(loose, default=None):
            folder = display(page[:-3])
            remedy = f"Agents load no loose file: move {display(page)} to {folder}/{SKILL_FILE}."
        return UsageError(f"no skill found in {where}", remedy)


def _meant_path(path: str) -> str:
    """A SKILL.md that is a folder stands for its skill, as the file would."""
    is_odd = os.path.basename(path) == SKILL_FILE and os.path.isdir(path)
    return os.path.dirname(path) if is_odd else path


def _by_real_path(skills: Iterable[Skill]) -> dict[str, Skill]:
    return {skill.tree.resolve(skill.path): skill for skill in skills}


def _merged(first: Catalog, second: Catalog) -> Catalog:
    skills = _by_real_path(first.skills + second.skills)
    return Catalog(skills.values(), {*first.data_files, *second.data_files})
