"""What a hook judges: the files that are being committed or pushed, whatever else is on disk."""

import os
from collections import defaultdict
from collections.abc import Mapping
from itertools import takewhile

from skill_evals.catalog.tree import DiskTree, Kind
from skill_evals.documents.files import no_such_file
from skill_evals.util.paths import upwards
from skill_evals.vcs.changes import (
    LINK_MODE,
    STAGED,
    SUBMODULE_MODE,
    TRACKED,
    GitObject,
    stored_differences,
    unstaged_differences,
)
from skill_evals.vcs.repository import Repository


class Snapshot(DiskTree):
    """The disk, with each file that differs from the `work` hidden, or read from git.

    A link that is on disk leads where it does there. Close the `repository` after use.
    """

    def __init__(self, repository: Repository, work: str) -> None:
        self.repository = repository
        self.work = work
        self._hidden: set[str] = set()
        self._stored: dict[str, tuple[Repository, str]] = {}
        self._restored: dict[str, dict[str, Kind]] = defaultdict(dict)
        self._overlay(repository, work)

    @property
    def passed_over(self) -> list[str]:
        """The paths whose state on disk is not judged."""
        return sorted({*self._hidden, *self._stored})

    def entries(self, folder: str) -> Mapping[str, Kind]:
        real = os.path.realpath(folder)
        restored = self._restored.get(real, {})
        entries: Mapping[str, Kind] = {}
        if not self._is_hidden(folder) and (os.path.isdir(folder) or not restored):
            entries = super().entries(folder)
        elif not restored:
            raise FileNotFoundError(folder)
        shown = {
            n: kind for n, kind in entries.items() if os.path.join(real, n) not in self._hidden
        }
        return shown | restored

    def is_folder(self, path: str) -> bool:
        if os.path.realpath(path) in self._restored:
            return True
        return os.path.isdir(path) and not self._is_hidden(path)

    def exists(self, path: str) -> bool:
        real = os.path.realpath(path)
        if real in self._stored or real in self._restored:
            return True
        return os.path.exists(path) and not self._is_hidden(path)

    def read(self, path: str, limit: int) -> bytes:
        if stored := self._stored.get(os.path.realpath(path)):
            repository, object_id = stored
            return repository.read(object_id, limit)
        if self._is_hidden(path):
            raise no_such_file()
        return super().read(path, limit)

    def _is_hidden(self, path: str) -> bool:
        if not self._hidden:
            return False
        folder, name = os.path.split(path)
        spellings = (path, os.path.join(os.path.realpath(folder), name), os.path.realpath(path))
        return any(not self._hidden.isdisjoint(upwards(spelling)) for spelling in spellings)

    def _overlay(self, repository: Repository, work: str) -> None:
        wanted = {path: staged for path, staged, _ in unstaged_differences(repository, "normal")}
        if work not in (STAGED, TRACKED):
            wanted |= {path: old for path, old, _ in stored_differences(repository, work, STAGED)}
        for path, stored in wanted.items():
            if stored is None:
                self._hidden.add(path)
            elif stored.mode == SUBMODULE_MODE:
                submodule = repository.submodule(path)
                if submodule and submodule.commit(stored.id):
                    self._overlay(submodule, TRACKED if work == TRACKED else stored.id)
            elif work != TRACKED and stored.mode != LINK_MODE:
                self._restore(repository, path, stored)

    def _restore(self, repository: Repository, path: str, stored: GitObject) -> None:
        self._stored[path] = repository, stored.id
        for place in takewhile(lambda place: place != repository.root, upwards(path)):
            folder, name = os.path.split(place)
            self._restored[folder][name] = "file" if place == path else "folder"
