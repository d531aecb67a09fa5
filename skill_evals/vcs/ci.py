"""What a CI service says of the branch that the work is for."""

import os
from typing import Any, NamedTuple

from skill_evals.documents.data_file import DataFile
from skill_evals.util.checkout import checkout_root
from skill_evals.util.warnings import warn
from skill_evals.vcs.repository import Repository


class Pipeline(NamedTuple):
    """What is known of the run. Each is empty if the service does not say.

    `target` is the branch of a pull request or merge queue, and `parent` the commit that the queue
    put the work on. After a push, `branch` was at the commit `before`.
    """

    target: str = ""
    parent: str = ""
    default_branch: str = ""
    branch: str = ""
    before: str = ""


# Under the variable with each service's checkout, those with the facts of a Pipeline.
_VARIABLES = (
    ("GITHUB_WORKSPACE", Pipeline(target="GITHUB_BASE_REF")),
    (
        "CI_PROJECT_DIR",
        Pipeline(
            target="CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
            default_branch="CI_DEFAULT_BRANCH",
            branch="CI_COMMIT_BRANCH",
            before="CI_COMMIT_BEFORE_SHA",
        ),
    ),
    ("CI_PROJECT_DIR", Pipeline(target="CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME")),
    ("BITBUCKET_CLONE_DIR", Pipeline(target="BITBUCKET_PR_DESTINATION_BRANCH")),
    ("BUILD_SOURCESDIRECTORY", Pipeline(target="SYSTEM_PULLREQUEST_TARGETBRANCH")),
    (
        "BUILDKITE_BUILD_CHECKOUT_PATH",
        Pipeline(
            target="BUILDKITE_PULL_REQUEST_BASE_BRANCH",
            default_branch="BUILDKITE_PIPELINE_DEFAULT_BRANCH",
        ),
    ),
    ("WORKSPACE", Pipeline(target="CHANGE_TARGET")),
)


def read_pipeline(repository: Repository) -> Pipeline:
    """What the services whose checkout this is say. The first to give a fact is believed."""
    said = [
        Pipeline(*(os.environ.get(variable, "") if variable else "" for variable in variables))
        for checkout, variables in _VARIABLES
        if is_about(repository, os.environ.get(checkout))
    ]
    has_target = any(pipeline.target for pipeline in said)
    if not has_target and is_about(repository, os.environ.get("GITHUB_WORKSPACE")):
        said.insert(0, _github_event())
    facts = (next(filter(None, values), "") for values in zip(*said, strict=True))
    return Pipeline(*(fact.removeprefix("refs/heads/") for fact in facts))


def is_about(repository: Repository, folder: str | None) -> bool:
    """Whether what is said of the checkout in a folder holds for this one, and not for another."""
    return folder is None or checkout_root(os.path.realpath(folder)) in (None, repository.root)


def _github_event() -> Pipeline:
    path = os.environ.get("GITHUB_EVENT_PATH")
    if not path:
        return Pipeline()
    event = DataFile(path)
    if event.error:
        if os.environ.get("GITHUB_EVENT_NAME") == "merge_group":
            event.error.fix = "It holds the merge queue's base. Name that with `--base`."
            raise event.error.fatal(path)
        warn(f"{event.error.located(path)}. The base is found without GitHub's event.")
    queue_target = _text(event.data, "merge_group", "base_ref")
    return Pipeline(
        target=queue_target or _text(event.data, "pull_request", "base", "ref"),
        parent=_text(event.data, "merge_group", "base_sha"),
        default_branch=_text(event.data, "repository", "default_branch"),
        branch=_text(event.data, "ref"),
        before=_text(event.data, "before"),
    )


def _text(data: Any, *keys: str) -> str:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, str) else ""
