"""A commit as a Tree, so the catalog at the base is read by the same code as the one on disk."""

import errno
import os
import re
from collections.abc import Mapping
from itertools import takewhile
from typing import NamedTuple

from skill_evals.catalog.tree import Kind
from skill_evals.documents.files import broken_link, no_such_file, not_a_file
from skill_evals.util.paths import is_within, upwards
from skill_evals.vcs.repository import Repository

_KINDS: Mapping[bytes, Kind] = {b"40000": "folder", b"160000": "folder", b"120000": "link"}
_SUBMODULE = b"160000"
_MAX_LINKS = 40


class _Entry(NamedTuple):
    """An object of a repository. That of a checkout or a submodule is a commit."""

    kind: Kind
    id: str
    repository: Repository
    is_checkout: bool = False

    def read(self, limit: int | None = None) -> bytes:
        return self.repository.read(self.id, limit)


class CommitTree:
    """The files of a commit, under the paths that they have in the checkout.

    A folder is read when it is first entered, so a small change costs little in a large catalog.
    """

    def __init__(self, repository: Repository, commit: str) -> None:
        self._root = repository.root
        self._entry = re.compile(rb"(\d+) ([^\0]+)\0(.{%d})" % (len(commit) // 2), re.DOTALL)
        self._objects = {self._root: _Entry("folder", commit, repository, is_checkout=True)}
        self._folders: dict[str, dict[str, Kind]] = {}

    def entries(self, folder: str) -> Mapping[str, Kind]:
        real = self.resolve(folder)
        if self._kind(real) != "folder":
            raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), folder)
        return self._list(real)

    def is_folder(self, path: str) -> bool:
        return self._kind(self.resolve(path)) == "folder"

    def exists(self, path: str) -> bool:
        return self._kind(self.resolve(path)) in ("file", "folder")

    def resolve(self, path: str) -> str:
        if self._kind(path) in ("file", "folder"):
            return path
        drive, rest = os.path.splitdrive(path)
        here = drive + os.sep
        parts = rest.split(os.sep)[::-1]
        hops = 0
        while parts and hops < _MAX_LINKS:
            here = os.path.normpath(os.path.join(here, parts.pop()))
            if self._kind(here) == "link":
                target = os.fsdecode(self._objects[here].read())
                parts += target.split("/")[::-1]
                here = os.sep if target.startswith("/") else os.path.dirname(here)
                hops += 1
            elif not is_within(here, self._root):  # above the checkout, links are the disk's
                here = os.path.realpath(here)
        return here if hops < _MAX_LINKS else path

    def read(self, path: str, limit: int) -> bytes:
        real = self.resolve(path)
        kind = self._kind(real)
        if kind == "file":
            return self._objects[real].read(limit)
        if kind == "folder":
            raise not_a_file("a folder")
        if self._kind(path) == "link":
            raise broken_link("loops" if kind else "leads nowhere")
        raise no_such_file()

    def ignored(self, folder: str) -> frozenset[str]:
        return frozenset()

    def is_worktree(self, folder: str) -> bool:
        return False

    def _kind(self, path: str) -> Kind | None:
        """What is at a path that passes through no link."""
        if path not in self._objects and is_within(path, self._root):
            unknown = takewhile(lambda folder: folder not in self._objects, upwards(path))
            for parent in reversed([os.path.dirname(folder) for folder in unknown]):
                if parent in self._objects and self._objects[parent].kind == "folder":
                    self._list(parent)
        return self._objects[path].kind if path in self._objects else None

    def _list(self, folder: str) -> dict[str, Kind]:
        if folder not in self._folders:
            entries: dict[str, Kind] = {}
            self._folders[folder] = entries
            _, tree, repository, is_checkout = self._objects[folder]
            if is_checkout and folder != self._root:
                submodule = repository.submodule(folder)
                if submodule is None or submodule.commit(tree) is None:
                    return entries
                repository = submodule
            if is_checkout:
                entries[".git"] = "folder"
            for mode, raw, digest in self._entry.findall(repository.read(f"{tree}^{{tree}}")):
                name = os.fsdecode(raw)
                entries[name] = _KINDS.get(mode, "file")
                entry = _Entry(entries[name], digest.hex(), repository, mode == _SUBMODULE)
                self._objects[os.path.join(folder, name)] = entry
        return self._folders[folder]
