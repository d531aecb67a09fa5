"""Checking again whenever a file is saved, with the libraries and unchanged skills still loaded."""

import os
import time
from collections.abc import Callable, Iterable, Iterator

from skill_evals.catalog.openai_yaml import OPENAI_YAML
from skill_evals.catalog.selection import Selection
from skill_evals.check.run import CheckOptions, run
from skill_evals.config.loading import CONFIG_NAME
from skill_evals.config.settings import ANSWERS_NAME
from skill_evals.lint.baseline import BASELINE_NAME
from skill_evals.lint.context import Context
from skill_evals.lint.rules.bundled.commands import bundled_files
from skill_evals.model.report import Report
from skill_evals.suites.eval_folders import files_in_test_folders
from skill_evals.suites.loading import suite_files
from skill_evals.util.errors import SkillEvalsError

_POLL_SECONDS = 0.15
_GIT_FILES = (".git/HEAD", ".git/logs/HEAD")
_ROOT_FILES = (CONFIG_NAME, "pyproject.toml", BASELINE_NAME, ANSWERS_NAME, *_GIT_FILES)

_Stamps = dict[str, tuple[int, int, int] | None]


def watch(
    select: Callable[[], Selection], options: CheckOptions
) -> Iterator[Report | SkillEvalsError]:
    """A report now, and one after each change. Only the first run's errors end the watch.

    With no git base, prompts are compared with the catalog as it was at the start.
    """
    selection = select()
    stamps = _stamps(_watched(selection))
    report = run(selection, options)
    options = options._replace(earlier=selection.catalog, fix=False, write_baseline=False)
    yield report
    while True:
        while (now := _stamps(stamps)) == stamps:
            time.sleep(_POLL_SECONDS)
        skills = selection.catalog.skills
        unchanged = [skill for skill in skills if now.get(skill.path, ()) == stamps.get(skill.path)]
        try:
            selection = select()
            selection.finder.reuse_parsed(unchanged)
            stamps = _stamps(_watched(selection))
            yield run(selection, options)
        except SkillEvalsError as error:
            stamps = now
            yield error


def _watched(selection: Selection) -> Iterator[str]:
    """The paths to poll. A folder's time moves when a file in it is added, removed or renamed."""
    catalog = selection.catalog
    settings = selection.settings
    yield from (*selection.paths, *suite_files(selection.data_files), *settings.cases)
    yield from files_in_test_folders(selection)
    yield from (os.path.join(settings.root, name) for name in _ROOT_FILES)
    skills_dirs = {os.path.dirname(s.folder) for s in catalog.skills if not s.is_repository}
    for skills_dir in skills_dirs:  # with the folders that are not skills yet
        yield skills_dir
        yield from (os.path.join(skills_dir, name) for name in os.listdir(skills_dir))
    for skill in catalog.skills:
        names = [*skill.entries, OPENAI_YAML] if "agents" in skill.entries else [*skill.entries]
        yield from (skill.folder, *(os.path.join(skill.folder, n) for n in names if n != ".git"))
    yield from bundled_files(Context(settings, catalog, selection.root))


def _stamps(paths: Iterable[str]) -> _Stamps:
    stamps: _Stamps = {}
    for path in paths:
        try:
            status = os.stat(path)
            stamps[path] = status.st_mtime_ns, status.st_size, status.st_ino
        except OSError:
            stamps[path] = None
    return stamps
