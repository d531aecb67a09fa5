"""A commit as a Tree, so the catalog at the base is read by the same code as the one on disk."""

from __future__ import annotations

import errno
import os
from collections.abc import Mapping

from skill_evals.catalog.tree import Kind
from skill_evals.core.paths import is_within
from skill_evals.documents.files import broken_link, check_size, no_such_file, not_a_file
from skill_evals.vcs.repository import Repository

_KINDS: Mapping[str, Kind] = {"040000": "folder", "160000": "folder", "120000": "link"}
_MOST_LINKS = 40


class CommitTree:
    """The files of a commit, under the paths that they have in the checkout."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository = repository
        self._root = repository.root
        self._folders: dict[str, dict[str, Kind]] = {self._root: {".git": "folder"}}
        self._blobs: dict[str, str] = {}
        self._links: set[str] = set()
        for record in repository.records("ls-tree", "-r", "-t", "-z", commit):
            details, _, name = record.partition("\t")
            mode, _, blob = details.split()
            path = os.path.join(self._root, name.replace("/", os.sep))
            folder, base_name = os.path.split(path)
            kind = self._folders[folder][base_name] = _KINDS.get(mode, "file")
            if kind == "folder":
                self._folders[path] = {}
            else:
                self._blobs[path] = blob
            if kind == "link":
                self._links.add(path)

    def entries(self, folder: str) -> Mapping[str, Kind]:
        try:
            return self._folders[self.resolve(folder)]
        except KeyError:
            raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), folder) from None

    def is_folder(self, path: str) -> bool:
        return self.resolve(path) in self._folders

    def exists(self, path: str) -> bool:
        real = self.resolve(path)
        return real in self._folders or (real in self._blobs and real not in self._links)

    def resolve(self, path: str) -> str:
        if path in self._folders or (path in self._blobs and path not in self._links):
            return path
        drive, rest = os.path.splitdrive(path)
        here, parts, hops = drive + os.sep, rest.split(os.sep)[::-1], 0
        while parts and hops < _MOST_LINKS:
            here = os.path.normpath(os.path.join(here, parts.pop()))
            if here in self._links:
                target = os.fsdecode(self._repository.blob(self._blobs[here]))
                parts += target.split("/")[::-1]
                here, hops = os.sep if target.startswith("/") else os.path.dirname(here), hops + 1
            elif not is_within(here, self._root):  # above the checkout, links are the disk's
                here = os.path.realpath(here)
        return here if hops < _MOST_LINKS else path

    def read(self, path: str, limit: int) -> bytes:
        real = self.resolve(path)
        if real in self._folders:
            raise not_a_file("a folder")
        if real in self._links:
            raise broken_link("loops")
        if real not in self._blobs:
            raise broken_link("leads nowhere") if path in self._links else no_such_file()
        check_size(self._repository.blob_size(self._blobs[real]), limit)
        return self._repository.blob(self._blobs[real])

    def ignored(self, folder: str) -> frozenset[str]:
        return frozenset()

    def is_worktree(self, folder: str) -> bool:
        return False
