"""The changes that landed on a branch, one for each commit of its first-parent line."""

import os
from collections.abc import Collection
from typing import NamedTuple

from skill_evals.vcs.changes import Difference, raw_difference
from skill_evals.vcs.repository import Repository


class Landing(NamedTuple):
    """A commit, with what it changed on the branch. A merge changes all that it brought in."""

    time: int
    differences: list[Difference]


def landings(repository: Repository, tip: str, places: Collection[str], most: int) -> list[Landing]:
    """The last commits up to `tip` that changed something in these places, oldest first."""
    walk = ("--first-parent", "-m", "--root", "--no-show-signature", f"--max-count={most}")
    shown = ("-z", "--raw", "--no-abbrev", "--no-renames", "--no-color", "--format=%ct")
    paths = sorted(os.path.relpath(place, repository.root) for place in places)
    command = ("log", "--no-follow", *walk, *shown, tip, "--", *paths)
    records = iter(repository.records(*command))
    found: list[Landing] = []
    for record in records:
        if record.lstrip().startswith(":"):
            found[-1].differences.append(raw_difference(repository, record, next(records)))
        else:
            found.append(Landing(int(record), []))
    return found[::-1]


def commit_time(repository: Repository, commit: str) -> int:
    """When a commit was made, in seconds since 1970."""
    return int((repository.query("rev-list", "-1", "--timestamp", commit, "--") or "0").split()[0])
