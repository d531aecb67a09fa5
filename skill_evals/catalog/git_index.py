"""What git holds of the files on disk. That is what others get, whatever this disk says.

git is run directly, because importing GitPython would double the time of a small lint.
"""

import os
from collections.abc import Mapping

from skill_evals.util.checkout import GIT_OPTIONS, checkout_root, git_variables
from skill_evals.util.paths import composed


def list_files(root: str, *options: str) -> list[str]:
    """The records of `git ls-files` in a checkout. Nothing, if git is missing or fails."""
    import subprocess

    try:
        done = subprocess.run(
            ["git", *GIT_OPTIONS, "ls-files", "-z", *options],
            cwd=root,
            env=os.environ | git_variables(root),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        )
    except (OSError, subprocess.CalledProcessError):
        return []
    return os.fsdecode(done.stdout).split("\0")[:-1]


class GitIndex:
    """The modes and line ends of tracked files. Each kind is listed once a checkout, on demand."""

    def __init__(self) -> None:
        self._listings: dict[tuple[str, str], Mapping[str, str]] = {}

    def mode(self, path: str) -> str | None:
        """A file's mode, such as `100755`, unless git does not track it."""
        return self._columns(path, "--stage").partition(" ")[0] or None

    def ships_lf(self, path: str) -> bool:
        """Whether git stores the file with LF, and no attribute turns that to CRLF for everyone."""
        columns = self._columns(path, "--eol")
        return columns.startswith("i/lf") and "eol=crlf" not in columns

    def _columns(self, path: str, option: str) -> str:
        root = checkout_root(path)
        if root is None:
            return ""
        if (root, option) not in self._listings:
            records = (record.partition("\t") for record in list_files(root, option))
            self._listings[root, option] = {composed(name): shown for shown, _, name in records}
        name = os.path.relpath(path, root).replace(os.sep, "/")
        return self._listings[root, option].get(composed(name), "")
