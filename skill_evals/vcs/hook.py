"""What a commit hook is called about."""

import os
from collections.abc import Sequence

from skill_evals.util.checkout import checkout_root
from skill_evals.vcs.changes import STAGED, TRACKED, Difference, stored_differences
from skill_evals.vcs.ci import is_about
from skill_evals.vcs.repository import NoBaseError, Repository
from skill_evals.vcs.snapshot import Snapshot


def hook_snapshot(paths: Sequence[str]) -> Snapshot | None:
    """The files as they are being pushed or committed.

    None outside git, and where a named file has edits of which none is in the commit.
    """
    named = [os.path.realpath(path) for path in paths]
    roots = [checkout_root(path) for path in named or [os.getcwd()]]
    if not all(roots):
        return None
    try:
        repository = Repository(min(filter(None, roots), key=len))  # and not a submodule of it
    except NoBaseError:
        return None
    pushed = os.environ.get("PRE_COMMIT_TO_REF")
    if pushed and is_about(repository, os.curdir) and (commit := repository.commit(pushed)):
        return Snapshot(repository, commit)
    # For a commit, pre-commit has put unstaged edits aside. If it has not, it was asked about them.
    snapshot = Snapshot(repository, TRACKED if os.environ.get("PRE_COMMIT") else STAGED)
    if any(os.path.exists(path) and not snapshot.exists(path) for path in named):
        return None
    edited = set(named).intersection(snapshot.passed_over)
    if edited and repository.commit("HEAD"):
        return snapshot if edited <= {change.path for change in hook_changes(snapshot)} else None
    return snapshot


def hook_changes(snapshot: Snapshot) -> list[Difference]:
    """What this one commit or push changes."""
    repository = snapshot.repository
    is_commit = snapshot.work in (STAGED, TRACKED)
    start = repository.commit("HEAD" if is_commit else os.environ.get("PRE_COMMIT_FROM_REF", ""))
    if start is None:
        return []
    if is_commit:
        return list(stored_differences(repository, start, STAGED))
    fork = repository.query("merge-base", start, snapshot.work) or start
    return list(stored_differences(repository, fork, snapshot.work))
