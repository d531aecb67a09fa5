"""Searching the tracked files of a checkout, with one git process for any number of words."""

from collections.abc import Collection
from contextlib import closing

from skill_evals.vcs.repository import Repository

# Git tries each word on each line, and a command line has a limit.
_MAX_WORDS = 200


def tracked_files_with(path: str, words: Collection[str]) -> list[str]:
    """The tracked text files, as they are on disk, that may hold one of the words."""
    patterns = sorted(words) if len(words) <= _MAX_WORDS else [""]
    options = ("-l", "-z", "-I", "-F", "--no-color", "--no-recurse-submodules")
    arguments = [argument for pattern in patterns for argument in ("-e", pattern)]
    with closing(Repository(path)) as repository:
        names = (repository.query("grep", *options, *arguments) or "").split("\0")[:-1]
    return list(map(repository.path, names))
