"""The folders in which people keep cases, which the search for skills does not enter.

Sample catalogs, fixtures, input files and results are left out. Deep in `tests`, a file counts only
if it is in a skill or names one. `lint` alone reads only the top of these folders.
"""

import os
from collections.abc import Iterator, Mapping
from typing import Literal

from skill_evals.catalog.discovery import data_files
from skill_evals.catalog.exclusions import FIXTURE_FOLDERS, NEVER_ENTERED, TEST_FOLDERS
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.catalog.tree import Kind, Tree, walk
from skill_evals.suites.case_format import texts_at
from skill_evals.suites.loading import suite_files
from skill_evals.util.paths import display, is_within, upwards

EVAL_FOLDERS = frozenset({"evals", "eval"})
# What a case is given, and what a run wrote, may be anything.
SAMPLE_FOLDERS = FIXTURE_FOLDERS | {"fixture", "files", "inputs", "outputs", "results", "runs"}


Place = Literal["evals", "tests", "samples", "elsewhere"]


def place_of(path: str, holder: Skill | None, root: str) -> Place:
    """The kind of folder that a file is in. A skill's own folder counts as one for evals."""
    top = holder.folder if holder else root
    folders = display(path, top).split("/")[:-1] if is_within(path, top) else []
    start = next((at for at, f in enumerate(folders) if f in TEST_FOLDERS | EVAL_FOLDERS), None)
    if not FIXTURE_FOLDERS.isdisjoint(folders):
        return "samples"
    if start is None or (holder and start > 0):
        return "evals" if holder and not folders else "elsewhere"
    if any(f in SAMPLE_FOLDERS or f.endswith("-workspace") for f in folders[start:]):
        return "samples"
    return "tests" if EVAL_FOLDERS.isdisjoint(folders[start : start + 2]) else "evals"


def declared_eval_folders(selection: Selection) -> set[str]:
    """The folders that plugins name under `experimental.evals`."""
    catalog = selection.catalog
    plugins = filter(None, set(map(catalog.plugin, catalog.skills)))
    return {
        folder
        for plugin in plugins
        for record in plugin.records
        for name in texts_at(dict(record.data), "experimental", "evals")
        if is_within(folder := os.path.normpath(os.path.join(plugin.folder, name)), plugin.folder)
        and folder != plugin.folder
        and "\0" not in name
    }


def files_in_test_folders(selection: Selection) -> Iterator[str]:
    """The files that may be cases at any depth of those folders, but for sample catalogs'."""
    tree = selection.finder.tree
    excludes = selection.finder.excludes
    tops = dict(selection.found.issues.test_folders)
    if others := _top_folders(selection).difference(tops):
        tops |= dict.fromkeys(others, tree.ignored(selection.root))
    ignored: frozenset[str] = frozenset().union(*set(tops.values()))
    whole_cases: set[str] = set()

    def enters(folder: str) -> bool:
        parent, name = os.path.split(folder)
        if name in NEVER_ENTERED or folder in ignored or folder in tops or parent in whole_cases:
            return False
        return not _is_sample_catalog(tree, folder) and not excludes.match(folder, is_folder=True)

    for top in sorted(tops):
        if top in ignored or excludes.match(top, is_folder=True):
            continue
        for folder, entries in walk(tree, top, enters):
            paths = [os.path.join(folder, name) for name in entries]
            files = sorted({*data_files(folder, entries), *suite_files(paths)})
            if folder != top and _is_whole_case(entries):
                whole_cases.add(folder)
            yield from (file for file in files if file not in ignored and not excludes.match(file))


def _top_folders(selection: Selection) -> set[str]:
    """Those in each skill of the catalog, and in each folder above one or above a path."""
    tree = selection.finder.tree
    skills = selection.catalog.skills
    names = TEST_FOLDERS | FIXTURE_FOLDERS | EVAL_FOLDERS
    paths = {os.path.join(s.folder, name) for s in skills for name in names & s.entries.keys()}
    starts = {os.path.dirname(path) for path in (*selection.paths, *(s.folder for s in skills))}
    above = {folder for start in starts for folder in upwards(start)}.union(selection.folders)
    inside = (folder for folder in above if is_within(folder, selection.root))
    paths.update(os.path.join(folder, name) for folder in inside for name in names)
    paths |= declared_eval_folders(selection)
    holding = above.union(skill.folder for skill in skills).difference(selection.folders)
    return set(filter(tree.is_folder, paths - holding))


def _is_whole_case(entries: Mapping[str, Kind]) -> bool:
    """Whether all that is below the folder belongs to the one case that it is."""
    return "case.yaml" in entries or "prompt.md" in entries


def _is_sample_catalog(tree: Tree, folder: str) -> bool:
    skills = os.path.join(folder, "skills")
    try:
        below = [os.path.join(skills, name) for name in tree.entries(skills)]
    except OSError:
        below = []
    return any(tree.exists(os.path.join(place, SKILL_FILE)) for place in (folder, *below))
