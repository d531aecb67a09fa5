"""Choosing the commit to compare with."""

import os
import re
import shlex
from contextlib import suppress
from typing import NamedTuple

from skill_evals.util.checkout import git_folder
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, nearest
from skill_evals.util.warnings import warn
from skill_evals.vcs.ci import is_about, read_pipeline
from skill_evals.vcs.repository import NoBaseError, NoCommitsError, Repository

_USUAL_BRANCHES = ("main", "master", "trunk")
# Work is merged into these, so each push to one is a change of its own.
_SHARED_BRANCHES = (*_USUAL_BRANCHES, "develop", "development", "dev", "next")


class Base(NamedTuple):
    """A git base: its name, the commit that it is at now, and its merge base with the work."""

    name: str
    tip: str
    fork: str
    is_tag: bool = False


class _Candidate(NamedTuple):
    """A base as people call it, and as git is asked for it: a tag may have a branch's name."""

    name: str
    revision: str


def find_base(
    repository: Repository, name: str | None, work: str = "HEAD", after_push: bool = False
) -> Base:
    """Resolve `name`, or with None find the base of the commit `work`.

    With `after_push`, CI on the default branch compares with where that was before the push.
    """
    head = repository.query("rev-parse", "--verify", "-q", work)
    if head is None:
        raise NoCommitsError("the repository has no commits", "Commit the skills first.")
    name, revision = _named(repository, name) if name else _detected(repository, head, after_push)
    tip = repository.commit(revision)
    if tip is None:
        message = f"the base {code(name)} is not in this clone"
        raise UsageError(message, _fetch_hint(repository, name))
    # During a merge, the work already holds what is being merged in.
    is_merging = os.path.exists(os.path.join(git_folder(repository.root), "MERGE_HEAD"))
    heads = [head, "MERGE_HEAD"] if is_merging and work == "HEAD" else [head]
    fork = tip if heads == [tip] else repository.query("merge-base", tip, *heads)
    if fork is not None:
        return Base(name, tip, fork, is_tag=revision.startswith("refs/tags/"))
    # Comparing with the tip instead would blame this branch for what the base changed.
    if _is_shallow(repository):
        message = f"this shallow clone lacks the commit where the work left {code(name)}"
        raise UsageError(message, f"Run `{repository.command('fetch --unshallow')}`. {_in_ci()}")
    raise UsageError(f"HEAD shares no history with {code(name)}", "Name another with `--base`.")


def _named(repository: Repository, name: str) -> _Candidate:
    """What git takes the name for. That is the tag, where a branch has the name too."""
    refs = [f"refs/{kind}/{name}" for kind in ("tags", "heads", "remotes")]
    listed = "" if "\0" in name else repository.query("for-each-ref", "--format=%(refname)", *refs)
    found = [ref for ref in refs if ref in (listed or "").split()]
    if len(found) > 1 and len(set(map(repository.commit, found))) > 1:
        warn(f"the base {code(name)} is taken for {code(found[0])}, not for {code(found[1])}.")
    return _Candidate(name, found[0] if found else name)


def _detected(repository: Repository, head: str, after_push: bool) -> _Candidate:
    pipeline = read_pipeline(repository)
    target = _branch(repository, pipeline.target) if pipeline.target else None
    if pipeline.parent and not (target and repository.commit(target.revision) == pipeline.parent):
        return _commit(pipeline.parent)
    if target:
        return target
    if os.environ.get("PRE_COMMIT_FROM_REF") and is_about(repository, os.curdir):
        return _base_of_push(repository, head)
    if not pipeline.default_branch:
        return _default_branch(repository)
    if after_push and pipeline.branch == pipeline.default_branch and pipeline.before.strip("0"):
        if repository.commit(pipeline.before):
            return _commit(pipeline.before)
        warn(f"the push is not checked, since this clone lacks the commit before it. {_in_ci()}")
    default = _branch(repository, pipeline.default_branch)
    if repository.commit(default.revision) is None:
        message = f"the default branch {code(default.name)} is not in this clone"
        raise NoBaseError(message, _fetch_hint(repository, default.name))
    return default


def _base_of_push(repository: Repository, head: str) -> _Candidate:
    """Where pre-commit says that the push starts, unless it carries on a branch of its own.

    One bump covers such a branch, so its base is where it left the nearest shared one.
    """
    start = _commit(os.environ["PRE_COMMIT_FROM_REF"])
    branch = os.environ.get("PRE_COMMIT_REMOTE_BRANCH", "").removeprefix("refs/heads/")
    if not branch:
        return start
    names = [f"{r}/{name}" for r in _remotes(repository) for name in _SHARED_BRANCHES]
    shared = [_Candidate(name, f"refs/remotes/{name}") for name in names]
    with suppress(NoBaseError):
        shared.insert(0, _default_branch(repository))
    pushed_to = f"refs/remotes/{os.environ.get('PRE_COMMIT_REMOTE_NAME')}/{branch}"
    if branch in _SHARED_BRANCHES or pushed_to == shared[0].revision:
        return start
    candidates = [candidate for candidate in shared if repository.commit(candidate.revision)]
    if not candidates or repository.commit(pushed_to) is None:
        candidates.append(start)

    def commits_ahead(candidate: _Candidate) -> int:
        return int(repository.query("rev-list", "--count", f"{candidate.revision}..{head}") or 0)

    return min(candidates, key=commits_ahead)


def _commit(revision: str) -> _Candidate:
    is_id = re.fullmatch(r"[0-9a-f]{40,}", revision)
    return _Candidate(revision[:12] if is_id else revision, revision)


def _branch(repository: Repository, branch: str) -> _Candidate:
    """A branch on a remote, else a local one."""
    names = [f"{remote}/{branch}" for remote in _remotes(repository)]
    candidates = [_Candidate(name, f"refs/remotes/{name}") for name in names]
    candidates.append(_Candidate(branch, f"refs/heads/{branch}"))
    return next((c for c in candidates if repository.commit(c.revision)), candidates[0])


def _default_branch(repository: Repository) -> _Candidate:
    remotes = _remotes(repository)
    for remote in remotes:
        head = repository.query("symbolic-ref", "-q", f"refs/remotes/{remote}/HEAD")
        for ref in (head, *(f"refs/remotes/{remote}/{branch}" for branch in _USUAL_BRANCHES)):
            if ref and repository.commit(ref):
                return _Candidate(ref.removeprefix("refs/remotes/"), ref)
    for branch in _USUAL_BRANCHES:
        if repository.commit(f"refs/heads/{branch}"):
            return _Candidate(branch, f"refs/heads/{branch}")
    if not remotes:
        return _Candidate("HEAD", "HEAD")
    remedy = f"Name it with `--base`. {_fetch_hint(repository, f'{remotes[0]}/main')}"
    raise NoBaseError("this clone has no default branch to compare with", remedy)


def _in_ci() -> str:
    if os.environ.get("GITLAB_CI"):
        return 'In GitLab CI, set `GIT_DEPTH: "0"` and fetch the base in the job.'
    return "In GitHub Actions, give actions/checkout `fetch-depth: 0`."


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
    return f"Run `{repository.command(f'{fetch} {remote} {refspec}')}`. {_in_ci()}"
