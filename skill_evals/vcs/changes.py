"""Which files differ from a commit: on disk, as staged, or in another commit."""

from collections.abc import Iterator
from typing import NamedTuple

from skill_evals.vcs.repository import Repository

SUBMODULE_MODE = "160000"
LINK_MODE = "120000"

# The work that is compared is one of these, or the id of a commit.
ON_DISK = "on disk"
TRACKED = "on disk, without untracked files"
STAGED = "staged"

_RAW_DIFF = ("-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")


class GitObject(NamedTuple):
    """What git stores for a file, a link or a submodule."""

    mode: str
    id: str


class Difference(NamedTuple):
    """A path that differs. A side is None where the path is absent, or is only on disk."""

    path: str
    old: GitObject | None
    new: GitObject | None


class UnreadSubmodule(NamedTuple):
    """A changed submodule that is not checked out, or else lacks `missing_commit`."""

    folder: str
    missing_commit: str | None


def stored_differences(repository: Repository, commit: str, work: str) -> Iterator[Difference]:
    """From a commit to what is `STAGED`, or to another commit.

    Rename detection is off, so a file that moved counts for both of its folders.
    """
    if work == STAGED:
        command = ("diff-index", *_RAW_DIFF, "--cached", "--ita-invisible-in-index", commit, "--")
    else:
        command = ("diff-tree", *_RAW_DIFF, "-r", commit, work, "--")
    records = repository.records(*command)
    for header, name in zip(records[::2], records[1::2], strict=True):
        yield raw_difference(repository, header, name)


def raw_difference(repository: Repository, header: str, name: str) -> Difference:
    """An entry of git's `--raw` output."""
    old_mode, new_mode, old_id, new_id, _ = header.lstrip("\n:").split()
    return Difference(repository.path(name), _stored(old_mode, old_id), _stored(new_mode, new_id))


def unstaged_differences(repository: Repository, untracked: str) -> Iterator[Difference]:
    """From what is staged to the disk. `untracked` is git's `--untracked-files`.

    `git diff` would rewrite the index when a file was only touched, which `git status` does not.
    """
    options = ("-z", "--porcelain=v2", "--no-renames", "--ignore-submodules=none")
    for record in repository.records("status", *options, f"--untracked-files={untracked}"):
        if record.startswith("? "):
            yield Difference(repository.path(record[2:]), None, None)
        elif record.startswith("u "):  # in conflict
            *_, our_mode, _, _, _, our_id, _, name = record.split(" ", 10)
            yield Difference(repository.path(name), _stored(our_mode, our_id), None)
        elif record.startswith("1 "):
            _, state, _, _, staged_mode, _, _, staged_id, name = record.split(" ", 8)
            if not state.endswith("."):
                yield Difference(repository.path(name), _stored(staged_mode, staged_id), None)


class Changes:
    """The absolute `paths` in which the work differs from a commit, those in submodules too."""

    def __init__(self, repository: Repository, commit: str, work: str) -> None:
        self.paths: set[str] = set()
        self.unread_submodules: list[UnreadSubmodule] = []
        self._add(repository, commit, work)

    def _add(self, repository: Repository, commit: str, work: str) -> None:
        is_on_disk = work in (ON_DISK, TRACKED)
        stored = stored_differences(repository, commit, STAGED if is_on_disk else work)
        differences = {difference.path: difference for difference in stored}
        if is_on_disk:
            for path, staged, _ in unstaged_differences(
                repository, "all" if work == ON_DISK else "no"
            ):
                differences.setdefault(path, Difference(path, staged, staged))
        for path, old, new in differences.values():
            if new and new.mode == SUBMODULE_MODE:
                old_commit = old.id if old and old.mode == SUBMODULE_MODE else None
                self._add_submodule(repository, path, old_commit, work if is_on_disk else new.id)
            else:
                self.paths.add(path)

    def _add_submodule(self, parent: Repository, folder: str, old: str | None, work: str) -> None:
        submodule = parent.submodule(folder)
        commits = [commit for commit in (old, work) if commit and commit not in (ON_DISK, TRACKED)]
        missing = next((c for c in commits if submodule and not submodule.commit(c)), None)
        if submodule is None or missing:
            self.paths.add(folder)
            self.unread_submodules.append(UnreadSubmodule(folder, missing))
        elif old is None:
            self.paths.update([folder, *map(submodule.path, submodule.records("ls-files", "-z"))])
        else:
            self._add(submodule, old, work)


def _stored(mode: str, object_id: str) -> GitObject | None:
    return GitObject(mode, object_id) if object_id.strip("0") else None
