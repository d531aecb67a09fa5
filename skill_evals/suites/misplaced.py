"""Files of cases that the search passes by, for their name or their folder."""

import os
from collections.abc import Iterator

from skill_evals.catalog.discovery import data_files
from skill_evals.catalog.exclusions import FIXTURE_FOLDERS, NEVER_ENTERED, TEST_FOLDERS
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import SKILL_FILE
from skill_evals.catalog.tree import walk
from skill_evals.documents.source import DocumentError
from skill_evals.suites.case_format import Suite
from skill_evals.suites.loading import misplaced_suite, suite_files
from skill_evals.util.paths import display, is_within, upwards
from skill_evals.util.text import visible

_NOT_SEARCHED = TEST_FOLDERS | FIXTURE_FOLDERS


def misplaced_suites(selection: Selection) -> Iterator[Suite]:
    """Each such file that is about this catalog, with no case, and the reason as `unread`."""
    searched = set(suite_files(selection.data_files))
    near = [path for path in selection.data_files if path not in searched]
    below = set(files_in_test_folders(selection)).difference(selection.data_files)
    for path in (*near, *sorted(below)):
        suite = misplaced_suite(selection.finder.tree, path)
        if suite and _is_about(suite, selection, is_below_tests=path in below):
            if suite_files([path]):
                cause = "no cases are looked for in this folder"
                fix = "Move the file up into `tests` or `evals`, or give its path as the cases."
            else:
                cause = (
                    f"no cases are looked for in a file called {visible(os.path.basename(path))}"
                )
                fix = "Give it a name that `docs/routing.md` lists, or give its path as the cases."
            problem = DocumentError("unreadable", f"these cases are not run: {cause}", fix)
            yield Suite(suite.file, suite.format, unread=(problem,))


def files_in_test_folders(selection: Selection) -> Iterator[str]:
    """The data files at any depth of the folders for tests, but for those of sample catalogs."""
    tree = selection.finder.tree
    excludes = selection.finder.excludes
    tops = dict(selection.found.issues.test_folders)
    if selection.is_directory_scan:
        above = {f for path in selection.folders for f in upwards(os.path.dirname(path))}
        inside = (folder for folder in above if is_within(folder, selection.root))
        paths = [os.path.join(folder, name) for folder in inside for name in _NOT_SEARCHED]
        tops |= {path: tree.ignored(path) for path in paths if tree.is_folder(path)}
    ignored: frozenset[str] = frozenset().union(*set(tops.values()))

    def enters(folder: str) -> bool:
        if os.path.basename(folder) in NEVER_ENTERED or folder in ignored:
            return False
        is_sample = any(tree.exists(os.path.join(folder, name)) for name in (SKILL_FILE, "skills"))
        return not is_sample and not excludes.match(folder, is_folder=True)

    for top in tops:
        for folder, entries in walk(tree, top, enters):
            files = data_files(folder, entries)
            yield from (file for file in files if file not in ignored and not excludes.match(file))


def _is_about(suite: Suite, selection: Selection, is_below_tests: bool) -> bool:
    """Whether the file is meant for these skills. A test's fixture may be a case file too."""
    catalog = selection.catalog
    holder = catalog.holder(suite.path)
    if holder and holder.is_repository:  # all the tests of the repository lie within it
        holder = None
    if holder and holder not in selection.skills:
        return False
    names = {mention.name for case in suite.cases for mention in case.trigger + case.avoid}
    if not is_below_tests or any(map(catalog.named, names)):
        return True
    is_fixture = not FIXTURE_FOLDERS.isdisjoint(display(suite.path, selection.root).split("/"))
    return not is_fixture and not any(names) and (holder is not None or not suite.cases)
