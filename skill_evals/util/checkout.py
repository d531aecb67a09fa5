"""Finding a git checkout, and the environment in which to run git there."""

import os

from skill_evals.util.paths import upwards

# A file system monitor is a daemon or a program of the repository's choosing.
GIT_OPTIONS = ("-c", "core.fsmonitor=false")


def checkout_root(path: str) -> str | None:
    """The top folder of the checkout that holds `path`, if one does."""
    folders = upwards(os.path.abspath(path))
    return next((f for f in folders if os.path.exists(os.path.join(f, ".git"))), None)


def git_variables(root: str) -> dict[str, str]:
    """Variables that keep git offline, read-only and pointed at the checkout `root`."""
    variables = {
        "GIT_LITERAL_PATHSPECS": "1",
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_ALLOW_PROTOCOL": "none",  # for a git too old to know GIT_NO_LAZY_FETCH
        "LC_ALL": "C",
    }
    # Git exports these to hooks, where they describe the checkout of the working directory.
    if "GIT_DIR" in os.environ or "GIT_WORK_TREE" in os.environ:
        variables |= {"GIT_DIR": os.path.join(root, ".git"), "GIT_WORK_TREE": root}
    if index := os.environ.get("GIT_INDEX_FILE"):
        here = checkout_root(os.curdir)
        ours = here is not None and os.path.samefile(here, root)
        variables["GIT_INDEX_FILE"] = index if ours else os.path.join(git_folder(root), "index")
    return variables


def git_folder(root: str) -> str:
    """Where git keeps the index of the checkout `root`: a worktree's `.git` is only a pointer."""
    dot_git = os.path.join(root, ".git")
    try:
        with open(dot_git, "rb") as pointer:
            target = os.fsdecode(pointer.read(4096)).removeprefix("gitdir:").strip()
    except OSError:
        return dot_git
    return os.path.normpath(os.path.join(root, target))
