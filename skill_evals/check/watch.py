"""Checking again whenever a file is saved, with the libraries and unchanged skills still loaded."""

import os
import time
from collections.abc import Callable, Iterable, Iterator

from skill_evals.catalog.observed_tree import ObservedTree
from skill_evals.catalog.selection import Selection
from skill_evals.check.run import CheckOptions, run
from skill_evals.config.loading import CONFIG_NAME
from skill_evals.config.settings import ANSWERS_NAME
from skill_evals.documents.files import noting_reads
from skill_evals.lint.baseline import BASELINE_NAME
from skill_evals.model.report import Report
from skill_evals.suites.eval_folders import files_in_test_folders
from skill_evals.util.checkout import checkout_root, git_folder
from skill_evals.util.errors import SkillEvalsError
from skill_evals.util.paths import is_within
from skill_evals.vcs.comparison import KeptCatalog

_POLL_SECONDS = 0.04
_REST = 5  # times as long as a poll took, so that watching a large catalog leaves the CPU free
_OWN_FILES = (CONFIG_NAME, "pyproject.toml", BASELINE_NAME, ANSWERS_NAME)
_ROOT_FILES = (*_OWN_FILES, ".gitignore", ".gitattributes")
_GIT_FILES = ("HEAD", "logs/HEAD", "index")

_Stamp = tuple[int, int, int] | None
_UNKNOWN = (0, -1, 0)


def watch(
    select: Callable[[], Selection], options: CheckOptions
) -> Iterator[Report | SkillEvalsError]:
    """A report now, and one after each change. Only the first run's errors end the watch.

    `select` must use an `ObservedTree`. With no git base, prompts are compared with the catalog as
    it was at the start.
    """
    started = time.time_ns()
    with noting_reads() as read:
        selection = select()
        report = run(selection, options)
    options = options._replace(
        earlier=selection.catalog, kept_base=KeptCatalog(), fix=False, write_baseline=False
    )
    stamps = _stamps_at(started, {*read, *_watched(selection)}, {})
    yield report
    parsed_at = stamps
    while True:
        started, now = _next_change(stamps)
        skills = selection.catalog.skills
        unchanged = [s for s in skills if now.get(s.path, ()) == parsed_at.get(s.path)]
        result: Report | SkillEvalsError
        with noting_reads() as read:
            try:
                selection = select()
                selection.finder.reuse_parsed(unchanged)
                parsed_at = now
                result = run(selection, options)
            except SkillEvalsError as error:
                result = error
                read.update(now)
        stamps = _stamps_at(started, {*read, *_watched(selection)}, now)
        yield result


def _next_change(stamps: dict[str, _Stamp]) -> tuple[int, dict[str, _Stamp]]:
    """Wait for one. Gives the time and the stamps of a poll just after it."""
    while True:
        started = time.time_ns()
        if any(_stamp(path) != stamp for path, stamp in stamps.items()):
            # This poll may have seen half of a save, and the rest would cost a second run.
            return time.time_ns(), {path: _stamp(path) for path in stamps}
        time.sleep(max(_POLL_SECONDS, _REST * (time.time_ns() - started) / 1e9))


def _watched(selection: Selection) -> Iterator[str]:
    """The paths to poll. A folder's time moves when a file in it is added, removed or renamed."""
    tree = selection.finder.tree
    assert isinstance(tree, ObservedTree)
    top = checkout_root(selection.root)
    project = top or selection.root
    # The folders above the project are listed only for manifests, and change for other reasons.
    yield from (
        path for _, path, _ in tree.answers if path == project or not is_within(project, path)
    )
    yield from selection.paths
    yield from (skill.path for skill in selection.catalog.skills)
    for path in files_in_test_folders(selection):
        yield from (path, os.path.dirname(path))
    yield from (os.path.join(selection.settings.root, name) for name in _ROOT_FILES)
    if top:
        yield from (os.path.join(git_folder(top), name) for name in _GIT_FILES)
    for skill in selection.catalog.skills:  # any edit in a skill needs a new version
        yield from (os.path.join(skill.folder, name) for name in skill.entries if name != ".git")


def _stamps_at(started: int, paths: Iterable[str], known: dict[str, _Stamp]) -> dict[str, _Stamp]:
    """The stamps as they were when a run started. A file saved since then calls for another run."""
    stamps = {}
    ended = time.time_ns()
    for path in paths:
        stamp = known[path] if path in known else _stamp(path)
        stamps[path] = _UNKNOWN if stamp and started < stamp[0] <= ended else stamp
    return stamps


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    # On Linux and macOS a new mode moves the second, and on Windows a save only the first.
    return max(status.st_mtime_ns, status.st_ctime_ns), status.st_size, status.st_ino
