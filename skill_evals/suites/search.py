"""The search for suites around a catalog. What it finds and does not run, it names."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from skill_evals.catalog.exclusions import NEVER_ENTERED
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import DiskTree, walk
from skill_evals.documents import limits
from skill_evals.documents.source import DocumentError, decode
from skill_evals.suites.binding import SkillNames, no_owner
from skill_evals.suites.case_format import Suite
from skill_evals.suites.eval_folders import (
    SAMPLE_FOLDERS,
    Place,
    declared_eval_folders,
    files_in_test_folders,
    place_of,
)
from skill_evals.suites.formats.foreign import HOME_MADE, ForeignFormat, foreign_format
from skill_evals.suites.loading import (
    has_telling_name,
    is_named_as_single_case,
    misplaced_suite,
    read_found_suite,
    suite_files,
    unreadable_suite,
)
from skill_evals.util.paths import display, upwards
from skill_evals.util.text import count, listed, visible

_NO_SKILL = ForeignFormat(
    "no skill",
    "nothing says which skill the prompts are for",
    (),
    "Keep each in the skill's folder, or in a folder that is called after the skill.",
)


class PassedOver(NamedTuple):
    """Files or cases that are not run, all for one `cause`. `amount` counts them, in words."""

    name: str
    amount: str
    cause: str
    fix: str
    paths: Sequence[str]

    def message(self, start: str = os.curdir) -> str:
        """What was passed over, and why."""
        names = listed([display(path, start) for path in self.paths], most=3)
        return f"{self.amount} passed over, as {self.cause}: {names}"


def suites_at_hand(selection: Selection) -> Iterator[Suite]:
    """The suites among the files that the search for skills came across. No more is searched."""
    catalog = selection.found
    for path in suite_files(catalog.data_files):
        holder = catalog.holder(path)
        if selection.is_by_name and holder not in selection.skills:
            continue
        suite = read_found_suite(selection.finder.tree, path)
        if suite and not _is_tentative(suite):
            yield suite
        elif suite and holder and place_of(path, holder, selection.root) in ("evals", "tests"):
            yield from suite.by_file


def suites_below(folder: str) -> Iterator[str]:
    """The files with which a suite starts, at any depth of a folder that the user names."""
    tree = DiskTree()
    read: set[str] = set()
    left_out = NEVER_ENTERED | SAMPLE_FOLDERS
    start = os.path.abspath(folder)
    for place, entries in walk(tree, start, lambda below: os.path.basename(below) not in left_out):
        for path in suite_files(os.path.join(place, name) for name in sorted(entries)):
            if path not in read and (suite := read_found_suite(tree, path)):
                read.update(part.path for part in suite.by_file)
                yield path


class SuiteSearch:
    """The `suites` of a catalog, a file each, and the files that are `passed_over`.

    A skill's files are opened only if it `is_wanted`. A file that is found deep in a folder for
    tests, or has a name that other programs use too, counts only if it is about the catalog.
    """

    def __init__(
        self, selection: Selection, is_wanted: Callable[[Skill], bool] = lambda skill: True
    ) -> None:
        self._selection = selection
        self._is_wanted = is_wanted
        self._catalog = selection.catalog
        self._tree = selection.finder.tree
        self._near = set(selection.data_files)
        self._read: set[str] = set()
        self._passed: dict[ForeignFormat, list[str]] = defaultdict(list)
        self.files = sorted(self._near.union(files_in_test_folders(selection)))
        self.suites: list[Suite] = []
        paths = [p for p in self.files if not (skill := self._holder(p)) or is_wanted(skill)]
        for path in suite_files(paths):
            is_searched = path in self._near or self._place(path) != "samples"
            if is_searched and path not in self._read:
                self._open(path)
        for path in paths:
            if path not in self._read:
                self._look_at(path)

    @property
    def passed_over(self) -> list[PassedOver]:
        """The files of prompts that are not run and have no warning, by cause."""
        by_cause: dict[tuple[str, str, str], list[str]] = defaultdict(list)
        for kind, paths in self._passed.items():
            by_cause[kind.name, kind.cause, kind.fix] += filter(self._is_shown, paths)
        return [
            PassedOver(name, count(len(paths), "file"), cause, fix, sorted(paths))
            for (name, cause, fix), paths in sorted(by_cause.items())
            if paths
        ]

    def is_for_cases(self, path: str) -> bool:
        """Whether a file is in a folder for tests that no skill holds, and is no fixture."""
        return self._holder(path) is None and self._place(path) in ("evals", "tests")

    def _skills_of(self, path: str) -> Sequence[Skill]:
        """The skills that a file is for, as far as its path says."""
        holder = self._holder(path)
        return [holder] if holder else SkillNames(path, self._catalog).by_folder

    def _is_shown(self, path: str) -> bool:
        skills = self._skills_of(path)
        return not skills or any(s in self._selected and self._is_wanted(s) for s in skills)

    @cached_property
    def _selected(self) -> frozenset[Skill]:
        return frozenset(self._selection.skills)

    @cached_property
    def _declared(self) -> set[str]:
        return declared_eval_folders(self._selection)

    @cached_property
    def _has_graded_pages(self) -> bool:
        """Whether the project uses the runner whose cases are folders with `graders`."""
        folders = {os.path.dirname(path) for path in suite_files(self.files)}
        return any(self._tree.is_folder(os.path.join(folder, "graders")) for folder in folders)

    def _holder(self, path: str) -> Skill | None:
        """The skill that has the file, unless it is a whole repository, with all of its tests."""
        holder = self._catalog.holder(path)
        return None if holder and holder.is_repository else holder

    def _place(self, path: str) -> Place:
        place = place_of(path, self._holder(path), self._selection.root)
        if place in ("tests", "elsewhere") and not self._declared.isdisjoint(upwards(path)):
            return "evals"
        return place

    def _open(self, path: str) -> None:
        suite = read_found_suite(self._tree, path)
        if suite is None:
            return
        parts = suite.by_file
        if _is_bare_page(suite) and not self._has_graded_pages:
            if self._place(path) == "evals":
                self._passed[HOME_MADE].append(path)
            return
        if path in self._near and not _is_tentative(suite):
            self.suites.append(suite)
        elif self._is_about_catalog(suite):
            self.suites += map(self._without_strays, parts)
        self._read.update(part.path for part in parts)

    def _is_about_catalog(self, suite: Suite) -> bool:
        """Whether the suite is meant for these skills. A test's fixture may be a case file too."""
        path = suite.path
        place = self._place(path)
        holder = self._holder(path)
        names = _names_in(suite)
        names_a_skill = any(map(self._catalog.named, names))
        if place == "samples" or (place == "elsewhere" and (holder or not names_a_skill)):
            return False
        if place == "evals":
            return True
        if _is_bare_page(suite):
            return False
        if holder:
            return names_a_skill or not names
        if not suite.cases and not _is_tentative(suite):
            return True
        return names_a_skill or bool(SkillNames(path, self._catalog).by_folder)

    def _without_strays(self, suite: Suite) -> Suite:
        """The suite less its cases about no skill of the catalog, which are named instead."""
        names = SkillNames(suite.path, self._catalog)
        if not suite.format.is_borrowed:
            return self._if_sound(suite)
        strays = [case for case in suite.cases if case.about and not names.owners(case)]
        if not strays:
            return suite
        in_project = SkillNames(suite.path, self._selection.project)
        lost = {c.about[0].name: c.about[0] for c in strays if not in_project.owners(c)}
        named = [mention for mention in lost.values() if mention.name and mention.is_owner]
        if len(named) < len(lost):
            self._passed[_NO_SKILL].append(suite.path)
        return suite._replace(
            cases=tuple(case for case in suite.cases if not case.about or names.owners(case)),
            unread=(*suite.unread, *(no_owner(mention, self._catalog) for mention in named)),
        )

    def _if_sound(self, suite: Suite) -> Suite:
        """A fixture of ours, unless it is no use here. It may be a test of some other program."""
        if not suite.cases:
            return suite.format.passed_over(suite.file) if suite.problems else suite
        if any(map(self._selection.project.named, _names_in(suite))):
            return suite
        self._passed[_NO_SKILL].append(suite.path)
        return Suite(suite.file, suite.format)

    def _look_at(self, path: str) -> None:
        """Name a file that no reader was given or took, if it holds prompts."""
        is_searched = path in self._near or self._place(path) != "samples"
        if not (is_searched and suite_files([path])):
            suite = misplaced_suite(self._tree, path)
            if suite and self._is_misplaced(suite):
                self.suites.append(_with_warning(suite))
                return
        if not self._may_be_foreign(path):
            return
        with suppress(DocumentError):
            text = decode(self._tree.read(path, limits.SKILL_BYTES), "replace").text
            if kind := foreign_format(path, text):
                self._passed[kind].append(path)
                return
        is_named_so = suite_files([path]) and not (path in self._near and has_telling_name(path))
        if is_named_so and self._place(path) == "evals" and self._skills_of(path):
            if broken := unreadable_suite(self._tree, path):
                self.suites.append(broken)
            else:
                self._passed[HOME_MADE].append(path)

    def _is_misplaced(self, suite: Suite) -> bool:
        holder = self._holder(suite.path)
        if holder and holder not in self._selected:
            return False
        names = _names_in(suite)
        if suite.path in self._near or any(map(self._catalog.named, names)):
            return True
        if self._place(suite.path) == "samples":
            return False
        return self._place(suite.path) == "evals" or (not names and bool(holder or not suite.cases))

    def _may_be_foreign(self, path: str) -> bool:
        name = os.path.basename(path).lower()
        place = self._place(path)
        if is_named_as_single_case(name) or name.endswith(".md") or place == "samples":
            return False
        is_suggestive = re.search("eval|trigger|promptfoo|criteria", name)
        holder = self._holder(path)
        if place == "evals" and not (holder and os.path.dirname(path) == holder.folder):
            return True
        return bool(place != "elsewhere" and is_suggestive) or "promptfoo" in name


def _names_in(suite: Suite) -> set[str]:
    cases = (case for part in suite.by_file for case in part.cases)
    mentions = (mention for case in cases for mention in (*case.about, *case.trigger, *case.avoid))
    return {mention.name for mention in mentions if mention.name and not mention.is_pattern}


def _is_bare_page(suite: Suite) -> bool:
    """Whether it is a prompt in Markdown with nothing beside it, as any page could be."""
    return suite.path.lower().endswith(".md") and not suite.linked


def _is_tentative(suite: Suite) -> bool:
    """Whether other programs have files of its name too."""
    return not has_telling_name(suite.path)


def _with_warning(suite: Suite) -> Suite:
    if suite_files([suite.path]):
        cause = "no cases are looked for in this folder"
        fix = "Move the file out of the fixtures, or give its path as the cases."
    else:
        cause = f"no cases are looked for in a file called {visible(os.path.basename(suite.path))}"
        fix = "Give it a name that `docs/routing.md` lists, or give its path as the cases."
    problem = DocumentError("unreadable", f"these cases are not run: {cause}", fix)
    return Suite(suite.file, suite.format, unread=(problem,))


def passed_over_note(paths: Iterable[str]) -> str:
    """The end of a message that says that there are no cases: the files that gave none."""
    names = listed([display(path) for path in dict.fromkeys(paths)], most=8)
    return f". Passed over: {names}" if names else ""
