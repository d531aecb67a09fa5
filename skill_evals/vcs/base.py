"""Choosing the commit to compare with."""

import os
import re
import shlex
from typing import NamedTuple

from skill_evals.util.checkout import checkout_root, git_folder
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, nearest
from skill_evals.vcs.repository import NoBaseError, NoCommitsError, Repository

# Where CI services put a pull request's target branch, and the checkout that it is about.
_CI_VARIABLES = (
    ("GITHUB_BASE_REF", "GITHUB_WORKSPACE"),
    ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_PROJECT_DIR"),
    ("BITBUCKET_PR_DESTINATION_BRANCH", "BITBUCKET_CLONE_DIR"),
    ("SYSTEM_PULLREQUEST_TARGETBRANCH", "BUILD_SOURCESDIRECTORY"),
    ("BUILDKITE_PULL_REQUEST_BASE_BRANCH", "BUILDKITE_BUILD_CHECKOUT_PATH"),
    ("CHANGE_TARGET", "WORKSPACE"),
)
_USUAL_BRANCHES = ("main", "master", "trunk")
_IN_ACTIONS = "In GitHub Actions, give actions/checkout `fetch-depth: 0`."


class Base(NamedTuple):
    """A git base: its name, the commit that it is at now, and its merge base with the work."""

    name: str
    tip: str
    fork: str


def find_base(repository: Repository, name: str | None) -> Base:
    """Resolve `name`, or with None the pull request's target or the default branch."""
    head = repository.query("rev-parse", "--verify", "-q", "HEAD")
    if head is None:
        raise NoCommitsError("the repository has no commits", "Commit the skills first.")
    name = name or _pull_request_target(repository) or _default_branch(repository)
    tip = repository.commit(name)
    if tip is None:
        message = f"the base {code(name)} is not in this clone"
        raise UsageError(message, _fetch_hint(repository, name))
    # During a merge, the work already holds what is being merged in.
    is_merging = os.path.exists(os.path.join(git_folder(repository.root), "MERGE_HEAD"))
    heads = [head, "MERGE_HEAD"] if is_merging else [head]
    fork = tip if heads == [tip] else repository.query("merge-base", tip, *heads)
    if fork is not None:
        return Base(name, tip, fork)
    # Comparing with the tip instead would blame this branch for what the base changed.
    if _is_shallow(repository):
        message = f"this shallow clone lacks the commit where the work left {code(name)}"
        raise UsageError(message, f"Run `{repository.command('fetch --unshallow')}`. {_IN_ACTIONS}")
    raise UsageError(f"HEAD shares no history with {code(name)}", "Name another with `--base`.")


def _pull_request_target(repository: Repository) -> str | None:
    for branch_variable, checkout_variable in _CI_VARIABLES:
        branch = os.environ.get(branch_variable, "").removeprefix("refs/heads/")
        workspace = os.path.realpath(os.environ.get(checkout_variable) or repository.root)
        if branch and (checkout_root(workspace) or repository.root) == repository.root:
            names = [f"{remote}/{branch}" for remote in _remotes(repository)] + [branch]
            return next((name for name in names if repository.commit(name)), names[0])
    return None


def _default_branch(repository: Repository) -> str:
    remotes = _remotes(repository)
    for remote in remotes:
        head = repository.query("symbolic-ref", "-q", "--short", f"refs/remotes/{remote}/HEAD")
        for name in (head, *(f"{remote}/{branch}" for branch in _USUAL_BRANCHES)):
            if name and repository.commit(f"refs/remotes/{name}"):
                return name
    for branch in _USUAL_BRANCHES:
        if repository.commit(f"refs/heads/{branch}"):
            return branch
    if not remotes:
        return "HEAD"
    remedy = f"Name it with `--base`. {_fetch_hint(repository, f'{remotes[0]}/main')}"
    raise NoBaseError("this clone has no default branch to compare with", remedy)


def _remotes(repository: Repository) -> list[str]:
    names = (repository.query("remote") or "").split()
    return sorted(names, key=lambda name: name != "origin")


def _is_shallow(repository: Repository) -> bool:
    return repository.query("rev-parse", "--is-shallow-repository") == "true"


def _fetch_hint(repository: Repository, name: str) -> str:
    """How to bring a missing base into the clone."""
    remotes = _remotes(repository)
    refs = (repository.query("for-each-ref", "--format=%(refname:short)") or "").split()
    shallow = _is_shallow(repository)
    remote, _, branch = name.partition("/")
    near = next((ref for ref in refs if ref in (branch, f"origin/{name}")), None)
    if not shallow and (near := near or nearest(name, refs, cutoff=0.85)):
        return f"Did you mean `--base {near}`?"
    if not remotes:
        return "Name a branch, tag or commit with `--base`."
    fetch = "fetch --unshallow" if shallow else "fetch"
    if remote in remotes and re.fullmatch(r"[^\s~^:]+", branch):
        refspec = shlex.quote(f"+refs/heads/{branch}:refs/remotes/{name}")
    else:
        remote = remotes[0]
        refspec = f"--tags '+refs/heads/*:refs/remotes/{remote}/*'"
    return f"Run `{repository.command(f'{fetch} {remote} {refspec}')}`. {_IN_ACTIONS}"
