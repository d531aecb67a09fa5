"""A checkout and the few git commands that are run in it. None of them writes or fetches."""

from __future__ import annotations

import os
import shlex
from typing import TYPE_CHECKING

from skill_evals.documents.files import check_size
from skill_evals.util.checkout import GIT_OPTIONS, checkout_root, git_variables
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.text import shorten

if TYPE_CHECKING:
    from git import Git


class NoBaseError(UsageError):
    """There is nothing to compare with. `check` says so and carries on, unless given a base."""


class NoCommitsError(NoBaseError):
    """The repository has no commit yet."""


class MissingObjectsError(UsageError):
    """A partial clone lacks something that was to be read."""


class Repository:
    """The checkout that holds a path. `root` has its links resolved."""

    def __init__(self, path: str) -> None:
        root = checkout_root(os.path.realpath(path))
        if root is None:
            remedy = "Versions are compared with a commit: run `git init` and commit the skills."
            raise NoBaseError("the skills are not in a git repository", remedy)
        self.root = root
        self._by_process = {os.getpid(): _open(root)}
        self._submodules: dict[str, Repository] = {}

    def close(self) -> None:
        """End the processes that read objects."""
        self._git.clear_cache()
        for submodule in self._submodules.values():
            submodule.close()

    def path(self, name: str) -> str:
        """The absolute path of a name that git printed."""
        return os.path.normpath(os.path.join(self.root, name))

    def submodule(self, folder: str) -> Repository | None:
        """The submodule in a folder, if it is checked out."""
        if folder not in self._submodules and os.path.exists(os.path.join(folder, ".git")):
            self._submodules[folder] = Repository(folder)
        return self._submodules.get(folder)

    def query(self, *arguments: str) -> str | None:
        """The answer of a command that says no by exiting with 1."""
        status, output, stderr = self._run(arguments)
        if status > 1:
            raise self._failure(arguments, stderr)
        return None if status else output.strip()

    def records(self, *arguments: str) -> list[str]:
        """The output of a command that was given `-z`, which keeps any file name whole."""
        status, output, stderr = self._run(arguments)
        if status:
            raise self._failure(arguments, stderr)
        return output.split("\0")[:-1]

    def commit(self, revision: str) -> str | None:
        """The id of the commit that a branch, tag or other revision names."""
        if revision.startswith("-") or "\0" in revision:
            return None
        status, output, _ = self._run(("rev-parse", "--verify", "-q", f"{revision}^{{commit}}"))
        return None if status else output.strip()

    def read(self, name: str, limit: int | None = None) -> bytes:
        """A stored file or folder. Long-lived processes serve them all. Raises DocumentError."""
        try:
            if limit is not None:
                check_size(self._git.get_object_header(name)[2], limit)
            return self._git.get_object_data(name)[3]
        except (ValueError, OSError):
            raise self._missing_objects() from None

    def command(self, words: str) -> str:
        """A git command that works when it is pasted where the user stands."""
        here = checkout_root(os.path.realpath(os.curdir)) == self.root
        return f"git {words}" if here else f"git -C {shlex.quote(display(self.root))} {words}"

    @property
    def _git(self) -> Git:
        """A forked process gets its own, since two cannot read objects through one pipe."""
        if os.getpid() not in self._by_process:
            self._by_process[os.getpid()] = _open(self.root)
        return self._by_process[os.getpid()]

    def _run(self, arguments: tuple[str, ...]) -> tuple[int, str, str]:
        status, output, stderr = self._git.execute(
            ["git", *GIT_OPTIONS, *arguments],
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
        )
        return status, os.fsdecode(output), stderr

    def _failure(self, arguments: tuple[str, ...], stderr: str) -> UsageError:
        if "promisor" in stderr or "lazy fetching" in stderr:
            return self._missing_objects()
        message = f"`git {arguments[0]}` failed: {shorten(stderr, 400).rstrip('.')}"
        return UsageError(message, f"Repair the repository until `{self.command('status')}` works.")

    def _missing_objects(self) -> UsageError:
        fetch = self.command("fetch --refetch --no-filter")
        message = "this clone lacks the files of the base commit, and checks never fetch"
        return MissingObjectsError(message, f"Run `{fetch}`, or clone without `--filter`.")


def _open(root: str) -> Git:
    try:
        from git import Git
    except ImportError as error:
        if error.name == "git":
            raise
        # GitPython refuses to load when it finds no git program.
        raise NoBaseError("git is not installed", "Install it, and put it on PATH.") from None
    git = Git(root)
    git.update_environment(**git_variables(root))
    return git
