"""The work in a checkout beside its base: which skills changed, and what each was before."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.discovery import Finder
from skill_evals.catalog.plugins import Plugin, Plugins
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.util.checkout import checkout_root
from skill_evals.util.files import is_draft
from skill_evals.util.paths import is_within, real_paths, upwards
from skill_evals.vcs.base import find_base
from skill_evals.vcs.changes import ON_DISK, STAGED, TRACKED, Changes
from skill_evals.vcs.commit_tree import CommitTree
from skill_evals.vcs.links import through_links
from skill_evals.vcs.renames import match_renames
from skill_evals.vcs.repository import NoBaseError, Repository
from skill_evals.vcs.snapshot import Snapshot

_LISTING_FILES = (SKILL_FILE.lower(), "openai.yaml", "plugin.json", "marketplace.json")


class KeptCatalog:
    """The catalog at the base, which one run of a watch leaves for the next."""

    key: object = None
    catalog: Catalog
    repository: Repository | None = None  # that its skills read through


class Comparison:
    """The selected skills against the commit where the work left its base. Close it after use."""

    def __init__(
        self,
        selection: Selection,
        base: str | None,
        untracked: bool = True,
        reports: Collection[str] = (),
        after_push: bool = True,
        kept: KeptCatalog | None = None,
    ) -> None:
        paths = [os.path.realpath(path) for path in selection.paths]
        if len({checkout_root(path) for path in paths}) > 1:
            message = "the paths are not all in one git repository"
            raise NoBaseError(message, "Check one repository at a time.")
        self.selection = selection
        self._kept = kept
        self.repository = Repository(paths[0])
        self._tree = selection.finder.tree
        work = ON_DISK if untracked else TRACKED
        if isinstance(self._tree, Snapshot) and self._tree.repository.root == self.repository.root:
            work = self._tree.work
        commit = "HEAD" if work in (ON_DISK, TRACKED, STAGED) else work
        self.base = find_base(self.repository, base, commit, after_push)
        changes = Changes(self.repository, self.base.fork, work)
        self.unread_submodules = changes.unread_submodules
        written = set(map(os.path.realpath, reports))  # what this tool writes is no change
        self._paths = {p for p in changes.paths - written if not is_draft(os.path.basename(p))}

    def close(self) -> None:
        """End the git processes."""
        self.repository.close()
        if self._kept and self._kept.repository:
            self._kept.repository.close()

    @property
    def root(self) -> str:
        """The top of the checkout."""
        return self.repository.root

    def is_searched(self, folder: str) -> bool:
        """Whether a skill in this real folder would be selected."""
        if not (self.selection.covers(folder) and self._tree.is_folder(folder)):
            return False
        return not self.selection.finder.leaves_out(folder, self._root_of(folder))

    @cached_property
    def finder(self) -> Finder:
        """Finds skills as they were at the base."""
        return Finder(CommitTree(self.repository, self.base.fork), self.selection.settings)

    @cached_property
    def changed(self) -> Mapping[Skill, list[str]]:
        """Each selected skill that differs, with its changed files as paths within it.

        A file belongs to the nearest skill above it, so a nested skill does not change its parent.
        It also belongs to each skill that reaches it through a link.
        """
        files = defaultdict(list)
        for path, folder in self.holders.items():
            if folder and (skill := self._by_real_folder.get(_nfc(folder))):
                files[skill].append(path[len(folder) + 1 :].replace(os.sep, "/"))
        return {skill: files[skill] for skill in self.selection.skills if skill in files}

    @cached_property
    def holders(self) -> Mapping[str, str | None]:
        """Each changed file, also as links lead to it, with the folder of its skill."""
        paths = sorted(self._paths | through_links(self.repository, self._paths))
        return {path: self._holder(path) for path in paths}

    def _holder(self, path: str) -> str | None:
        for folder in upwards(path):
            if _nfc(folder) in self._by_real_folder or self._is_skill(folder):
                return folder
            if folder == self.root:
                break
        return None

    @cached_property
    def _by_real_folder(self) -> Mapping[str, Skill]:
        real = real_paths(skill.folder for skill in self.selection.skills)
        return {_nfc(real[skill.folder]): skill for skill in self.selection.skills}

    @cached_property
    def renamed(self) -> Mapping[Skill, Skill]:
        """New skills that look like a deleted one, each with the skill that it was."""
        return match_renames([s for s in self.changed if not self.before(s)], self._gone)

    @cached_property
    def deleted(self) -> list[Skill]:
        """The skills that were at the selected paths and are gone, renames aside."""
        moved = set(self.renamed.values())
        return [s for s in self._gone if s not in moved and self.selection.covers(s.folder)]

    def changes_listing(self) -> bool:
        """Whether any change could alter what agents list. Most are to bodies and other files."""
        by_path = {skill.path: skill for skill in self.selection.catalog.skills}
        if self._paths and any(skill.is_link for skill in by_path.values()):
            return True
        for path in self._paths:
            now = by_path.get(path)
            if now and now.description and (before := self.before(now)):
                if _listing_source(before) != _listing_source(now):
                    return True
            elif os.path.basename(path).lower() in _LISTING_FILES or not os.path.isfile(path):
                return True
        return False

    @cached_property
    def catalog(self) -> Catalog:
        """The skills that competed at the base."""
        selection, kept = self.selection, self._kept
        if kept is None:
            return self._sharing_unchanged(selection.catalog_in(self.finder))
        # This one shares nothing with the disk, where a save could come in the middle of a run.
        paths = [skill.path for skill in selection.catalog.skills]
        key = self.base.fork, selection.settings, selection.paths, paths
        if kept.key != key:
            kept.catalog = selection.catalog_in(self.finder)
            kept.key, kept.repository = key, self.repository
        return kept.catalog

    def _sharing_unchanged(self, base: Catalog) -> Catalog:
        """Spare the base's skills a reading where the file on disk is the same."""
        now = {skill.path: skill for skill in self.selection.catalog.skills}
        for skill in base.skills:
            same = now.get(skill.path)
            is_unchanged = skill.path not in self._paths
            if same and is_unchanged and self.finder.tree.resolve(skill.path) == skill.path:
                skill.reuse_parsed(same)
        return base

    def before(self, skill: Skill) -> Skill | None:
        """The skill in the same folder at the base."""
        return _skill_in(self.finder, os.path.realpath(skill.folder))

    def plugin_before(self, plugin: Plugin) -> Plugin | None:
        """The plugin at the base: in the same folder, or the marketplace's entry of its name."""
        folder = os.path.realpath(plugin.folder)
        old = self.plugins_before.at_or_above(folder)
        if old and old.folder == folder and plugin.manifests:
            return old
        entry = self.plugins_before.entry_named(plugin.name, folder)
        return entry and Plugin(self.plugins_before, folder, (), entry)

    @cached_property
    def plugins_before(self) -> Plugins:
        """The plugins as they were at the base."""
        return Plugins(self.finder.tree)

    def at_tip(self, skill: Skill) -> Skill | None:
        """The skill in the same folder on the base as it is today."""
        return _skill_in(self._tip_finder, os.path.realpath(skill.folder))

    @cached_property
    def _tip_finder(self) -> Finder:
        if self.base.tip == self.base.fork:
            return self.finder
        return Finder(CommitTree(self.repository, self.base.tip), self.selection.settings)

    @cached_property
    def _gone(self) -> list[Skill]:
        files = sorted(path for path in self._paths if os.path.basename(path) == SKILL_FILE)
        folders = [os.path.dirname(path) for path in files if not self._tree.exists(path)]
        folders = [folder for folder in folders if not self.selection.finder.skill_at(folder)]
        skills = filter(None, (_skill_in(self.finder, folder) for folder in folders))
        return [s for s in skills if not self.finder.leaves_out(s.folder, self._root_of(s.folder))]

    def _root_of(self, folder: str) -> str:
        roots = (os.path.realpath(path) for path in self.selection.folders)
        return next((root for root in roots if is_within(folder, root)), self.repository.root)

    def _is_skill(self, folder: str) -> bool:
        """Whether a skill of the catalog is in this folder, or was. A test fixture is not one."""
        path = os.path.join(folder, SKILL_FILE)
        if self._tree.exists(path) or os.path.islink(path):
            finder = self.selection.finder
        elif path in self._paths and self.finder.tree.is_folder(folder):
            finder = self.finder
        else:
            return False
        return not finder.leaves_out(folder, self._root_of(folder))


def _listing_source(skill: Skill) -> object:
    """All of a file that a listing is made from."""
    text = skill.source.text[: skill.frontmatter.body]
    without_version = re.sub(r"(?m)^[ \t]*version: *[\w.\"'+-]+", "", text)
    return skill.source.bom, bool(skill.problem), without_version


def _skill_in(finder: Finder, folder: str) -> Skill | None:
    return finder.skill_at(folder) or finder.skill_at(_nfc(folder))


def _nfc(path: str) -> str:
    """The path composed, as git stores it. macOS may list an accented name decomposed."""
    return unicodedata.normalize("NFC", path)
