"""A tree of files: the disk here, or a commit in `vcs`. Both go by the same absolute paths."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Literal, Protocol

from skill_evals.catalog.git_index import GitIndex, list_files
from skill_evals.documents.files import read_file
from skill_evals.util.checkout import checkout_root, git_folder

Kind = Literal["file", "folder", "link"]


class Tree(Protocol):
    """A tree of files, as far as discovery and the checks may ask about it."""

    def entries(self, folder: str) -> Mapping[str, Kind]:
        """What is in a folder, by exact name. Raises OSError."""

    def is_folder(self, path: str) -> bool:
        """Whether `path` leads to a folder, through any links."""

    def exists(self, path: str) -> bool:
        """Whether `path` leads to anything."""

    def resolve(self, path: str) -> str:
        """`path` with its links followed."""

    def read(self, path: str, limit: int) -> bytes:
        """A file of at most `limit` bytes. Raises DocumentError."""

    def ignored(self, folder: str) -> frozenset[str]:
        """The files and folders below `folder` that are no part of its repository."""

    def is_worktree(self, folder: str) -> bool:
        """Whether `folder` is a second checkout of some repository."""

    def is_executable(self, path: str) -> bool:
        """Whether a file may be run by those who get it from the repository."""

    def ships_crlf(self, path: str) -> bool:
        """Whether they get the CRLF that a file has here, or this checkout put it there."""


class DiskTree:
    """The files as they are now."""

    @cached_property
    def _index(self) -> GitIndex:
        return GitIndex()

    def entries(self, folder: str) -> Mapping[str, Kind]:
        with os.scandir(folder) as found:
            return {
                entry.name: "link" if entry.is_symlink() else "folder" if entry.is_dir() else "file"
                for entry in found
            }

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def exists(self, path: str) -> bool:
        return os.path.exists(path)

    def resolve(self, path: str) -> str:
        return os.path.realpath(path)

    def read(self, path: str, limit: int) -> bytes:
        return read_file(path, limit)

    def ignored(self, folder: str) -> frozenset[str]:
        if folder not in self._ignored:
            self._ignored[folder] = self._ask_git_for_ignored(folder)
        return self._ignored[folder]

    @cached_property
    def _ignored(self) -> dict[str, frozenset[str]]:
        return {}

    def _ask_git_for_ignored(self, folder: str) -> frozenset[str]:
        # Only git knows all its ignore files, and that a tracked file is never ignored. Without
        # git, nothing is left out: more is checked, never less.
        root = checkout_root(folder)
        if root is None:
            return frozenset()
        options = ("--others", "--ignored", "--exclude-standard", "--directory")
        names = list_files(root, *options, "--", os.path.relpath(folder, root))
        paths = frozenset(os.path.normpath(os.path.join(root, name)) for name in names)
        return frozenset() if folder in paths else paths

    def is_worktree(self, folder: str) -> bool:
        return os.path.exists(os.path.join(git_folder(folder), "commondir"))

    def is_executable(self, path: str) -> bool:
        mode = self._index.mode(os.path.realpath(path))
        return mode == "100755" if mode else os.access(path, os.X_OK)

    def ships_crlf(self, path: str) -> bool:
        return not self._index.ships_lf(os.path.realpath(path))


def walk(
    tree: Tree,
    top: str,
    enters: Callable[[str], bool],
    entries_of: Callable[[str], Mapping[str, Kind]] | None = None,
) -> Iterator[tuple[str, Mapping[str, Kind]]]:
    """Each folder that can be listed, with its entries, in path order and through no link.

    `entries_of` takes the place of `tree.entries`.
    """
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        try:
            entries = (entries_of or tree.entries)(folder)
        except OSError:
            continue
        yield folder, entries
        below = (os.path.join(folder, name) for name, kind in entries.items() if kind == "folder")
        waiting += sorted(filter(enters, below), reverse=True)
