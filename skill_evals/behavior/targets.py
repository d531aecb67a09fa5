"""The skills to test, each with its cases. All are read and validated before anything runs."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count

from skill_evals.behavior.skill_types import DetectedType, detect
from skill_evals.catalog.lookup import find_skills, selection_at
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.check.unread import warn_of_unread
from skill_evals.config import load_settings
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.source import DocumentError
from skill_evals.harness.adapters import RESERVED_NAMES
from skill_evals.suites import loading
from skill_evals.suites.agent_case import AgentCase, SkillType
from skill_evals.suites.binding import BoundCase, SkillNames, bind
from skill_evals.suites.case_format import CaseContext, Suite
from skill_evals.suites.checks import Loads
from skill_evals.suites.search import SuiteSearch, suites_below
from skill_evals.suites.selection import case_filter
from skill_evals.suites.trigger_case import case_problem
from skill_evals.util.checkout import checkout_root
from skill_evals.util.paths import display, is_within
from skill_evals.util.text import letters, visible
from skill_evals.util.warnings import warn


@dataclass(eq=False)
class Target:
    """A skill to test, and its cases. `bound` has what the router needs of each, by its id."""

    skill: Skill
    selection: Selection
    cases: list[AgentCase] = field(default_factory=list)
    bound: dict[str | int, BoundCase] = field(default_factory=dict)
    forced_type: SkillType | None = None
    declared_type: SkillType | None = None
    _taken: set[str] = field(default_factory=set)

    @property
    def label(self) -> str:
        """What reports call the skill."""
        return self.selection.catalog.label(self.skill)

    @property
    def type(self) -> DetectedType:
        """`--type`, else what the suite declares, else what the skill's text suggests."""
        if self.forced_type:
            return DetectedType(self.forced_type, "`--type` says so")
        if self.declared_type:
            return DetectedType(self.declared_type, "its suite says so")
        return self._detected_type

    @cached_property
    def _detected_type(self) -> DetectedType:
        return detect(self.skill, self.selection.catalog)

    @property
    def version(self) -> str:
        """`plugin@version`, or the skill's own name and version."""
        plugin = self.selection.catalog.plugin(self.skill)
        shipped = next((r.version for r in plugin.records if r.version), None) if plugin else None
        if plugin and shipped:
            return f"{plugin.name}@{shipped}"
        return f"{self.skill.name}@{self.skill.written_version or 'unversioned'}"

    def add(self, case: AgentCase, bound: BoundCase | None = None) -> None:
        """Add a case. Two files may both count from 1, so an id in use gains its file's name."""
        folder, file = case.path.split(os.sep)[-2:]
        stem = f"{folder if file.lower() == 'evals.json' else file.partition('.')[0]}-{case.id}"
        names = chain((case.id, stem), (f"{stem}-{number}" for number in count(2)))
        name = next(name for name in names if str(name) not in self._taken)
        self._taken.add(str(name))
        self.cases.append(replace(case, id=name))
        self.declared_type = self.declared_type or case.declared_type
        if case.declared_type not in (None, self.declared_type):
            cause = f"an earlier file says `{self.declared_type}`"
            warn(f"{display(case.path)}: `skill_type` is not used, since {cause}.")
        if bound:
            self.bound[name] = bound


class TargetLoader:
    """Gathers `targets`, `problems` with the path of each, and the files that it `passed_over`.

    Evals may name `shared_mocks`.
    """

    def __init__(self, config: str | None = None, shared_mocks: Sequence[str] = ()) -> None:
        self.problems: list[tuple[str, DocumentError]] = []
        self.passed_over: list[str] = []
        self._config = config
        self._searches: dict[Selection, SuiteSearch] = {}
        self._projects: dict[str, Selection] = {}
        self._context = CaseContext(reserved=RESERVED_NAMES, shared_mocks=shared_mocks)
        self._targets: dict[str, Target] = {}
        self._seen: set[object] = set()

    @property
    def targets(self) -> list[Target]:
        """The targets, in the order in which they were named."""
        return list(self._targets.values())

    def load(self, words: Sequence[str]) -> None:
        """Load what each word names: a skill, a folder of skills or of cases, or a case file."""
        files = [word for word in words if _is_case_file(word)]
        named: list[Target] = []
        for word in (word for word in words if word not in files):
            cases = _case_folder(word, self._config)
            files += cases
            if not cases:
                selection, skills = find_skills(word, self._config)
                named += [self._target(skill, selection) for skill in skills]
        # Files that are named beside one skill are about it, and take the place of its own.
        has_own = not (files and len(named) == 1)
        if has_own:
            self._load_own(named)
        for file in map(os.path.abspath, files):
            self._load_file(file, named)
        if has_own:
            self._load_strays()
        self._check_skills()

    def _check_skills(self) -> None:
        """Name what cannot be read of the skills. One that no agent loads is not worth a run."""
        for selection in dict.fromkeys(target.selection for target in self.targets):
            own = [target for target in self.targets if target.selection is selection]
            unloadable = {t.skill: why for t in own if t.cases and (why := _load_problem(t.skill))}
            self.problems += [(skill.path, why) for skill, why in unloadable.items()]
            warn_of_unread(selection, (t.skill for t in own if t.skill not in unloadable))

    def _target(self, skill: Skill, selection: Selection) -> Target:
        return self._targets.setdefault(os.path.realpath(skill.folder), Target(skill, selection))

    def _load_own(self, targets: Sequence[Target]) -> None:
        for selection in dict.fromkeys(target.selection for target in targets):
            chosen = {target.skill for target in targets if target.selection is selection}
            search = self._searches[selection] = SuiteSearch(selection, chosen.__contains__)
            for suite in search.suites:
                self._add_suite(suite, selection, chosen)
            for passed in search.passed_over:
                self.passed_over += passed.paths
                warn(f"{passed.message()}. {passed.fix}")
            known = {suite.path for suite in search.suites}.union(self.passed_over)
            for path in search.files:
                is_own = selection.catalog.holder(path) in chosen and path in selection.data_files
                if os.path.basename(path) == "evals.json" and is_own and path not in known:
                    self.passed_over.append(path)
                    warn(f"{display(path)} is not run, since it has no form that is read here.")
        for target in targets:
            for path in loading.single_case_files(target.skill.folder, include_top_level=False):
                self._load_single_case(path, only=target.skill)

    def _load_strays(self) -> None:
        """Load the files of one case that lie among the skills, or name them."""
        told = self._seen | {path for path, _ in self.problems}
        for selection, search in self._searches.items():
            for path in filter(_is_meant_as_case, sorted(set(search.files) - told)):
                case, _ = loading.read_single_case(path, self._context)
                is_ours = case and os.path.realpath(case.skill_folder) in self._targets
                is_broken = case is None and loading.is_named_as_single_case(path)
                if is_ours and loading.is_named_as_single_case(path) and search.is_for_cases(path):
                    self._load_single_case(path)
                elif is_ours or (is_broken and not selection.is_partial):
                    self.passed_over.append(path)
                    cause = "only a sound `*.skilltest.yaml` in its skill, `evals` or `tests` is"
                    warn(f"{display(path)} is not run: {cause}. Give its path to run it.")

    def _load_file(self, path: str, named: Sequence[Target]) -> None:
        if loading.is_single_case(path):
            self._load_single_case(path)
            return
        suites = loading.read_named_suite(path).by_file
        if named:
            selection = named[0].selection
            chosen = [target.skill for target in named]
        elif any(suite.cases for suite in suites):
            selection = self._selection_around(path)
            chosen = list(selection.catalog.skills)
        else:
            self.problems += [(suite.path, p) for suite in suites for p in suite.problems]
            return
        for suite in suites:
            self._add_suite(suite, selection, dict.fromkeys(chosen), is_named=True)

    def _selection_around(self, path: str) -> Selection:
        selection = selection_at([path], self._config)
        if selection.skills and not selection.skills[0].is_repository:
            return selection
        nearby = os.curdir if is_within(path, os.getcwd()) else os.path.dirname(path)
        top = checkout_root(path) or nearby
        if top not in self._projects:
            self._projects[top] = Selection([top], load_settings([top], self._config))
        return self._projects[top]

    def _load_single_case(self, path: str, only: Skill | None = None) -> None:
        if path in self._seen:
            return
        case, problems = loading.read_single_case(path, self._context)
        self.problems += [(path, problem) for problem in problems]
        if case and (only is None or os.path.samefile(case.skill_folder, only.folder)):
            self._seen.add(path)
            skill_file = os.path.join(case.skill_folder, "SKILL.md")
            selection, skills = find_skills(skill_file, self._config)
            self._target(skills[0], selection).add(case)

    def _add_suite(
        self, suite: Suite, selection: Selection, chosen: Collection[Skill], is_named: bool = False
    ) -> None:
        """Add the chosen skills' cases. Another's file counts only where it speaks of them."""
        candidates = list(chosen) if is_named else ()
        cases, problems = bind(suite, selection.catalog, candidates)
        names = SkillNames(suite.path, selection.catalog, candidates)
        ours = [(case, owner) for case in cases if (owner := _owner(case, chosen))]
        for bound, owner in ours:
            # The suites of two skills may share a file.
            key = (suite.path, bound.case.at, bound.owners[0].folder if bound.owners else None)
            if key not in self._seen:
                self._seen.add(key)
                context = self._context._replace(
                    skill_folder=owner.folder,
                    loads=list(load_checks(bound)),
                    skills_of=names.skills_of,
                    project=selection.root,
                )
                case, case_problems = suite.agent_case(bound.case, context)
                problems += case_problems
                if case:
                    self._target(owner, selection).add(
                        case, bound if bound.case.is_labelled else None
                    )
        problems += _repeated_ids(suite)
        holder = selection.catalog.holder(suite.path)
        is_own = is_named or holder in chosen or any(skill in chosen for skill in names.by_folder)
        if is_own or ours or not (selection.is_partial or names.by_folder):
            distinct = {(problem.at, problem.message): problem for problem in problems}
            self.problems += [(suite.path, distinct[key]) for key in sorted(distinct)]
            _warn_of(suite, besides=problems)
            if suite.unread and not suite.cases:
                self.passed_over.append(suite.path)


def _warn_of(suite: Suite, besides: Sequence[DocumentError] = ()) -> None:
    said = {problem.at for problem in besides}
    for problem in suite.unread:
        if problem.at not in said:
            warn(f"{problem.located(suite.path)}. {problem.fix}")


def _load_problem(skill: Skill) -> DocumentError | None:
    """Why no agent would find the skill's file."""
    if skill.file_name != SKILL_FILE:
        message = f"the file is called {visible(skill.file_name)}, so no agent would load it"
        return DocumentError("unreadable", message, f"Rename it to `{SKILL_FILE}`.")
    problem = skill.file_problem
    return problem if problem and problem.cause == "unreadable" else None


def _is_case_file(word: str) -> bool:
    is_data = word.lower().endswith((".json", ".yaml", ".yml"))
    return is_data or (os.path.isfile(word) and bool(loading.suite_files([word])))


def _is_meant_as_case(path: str) -> bool:
    return "skilltest" in letters(os.path.basename(path)) and os.path.isfile(path)


def _case_folder(word: str, config: str | None) -> list[str]:
    """The case files in a folder that is no skill. Its other YAML files are passed over."""
    if not os.path.isdir(word) or os.path.exists(os.path.join(word, "SKILL.md")):
        return []
    if selection_at([word], config).skills:
        return []
    cases = []
    for path in loading.single_case_files(word):
        if loading.is_single_case(path):
            cases.append(path)
        elif error := DataFile(path).error:
            warn(f"{error.located(path)}. If it is a case, it is not run.")
    return cases or list(suites_below(word))


def _owner(case: BoundCase, chosen: Collection[Skill]) -> Skill | None:
    if case.owners:
        return next((skill for skill in case.owners if skill in chosen), None)
    sides = case.trigger[:1] if case.case.borrowed and case.trigger else case.trigger + case.avoid
    return next((skill for side in sides for skill in side.skills if skill in chosen), None)


def load_checks(case: BoundCase) -> Iterator[Loads]:
    """The checks for what a case says of triggering."""
    trigger = () if case.case.outranks else case.trigger
    for side, expected in ((trigger, True), (case.avoid, False)):
        if names := dict.fromkeys(skill.name for target in side for skill in target.skills):
            yield Loads(tuple(names), expected)


def _repeated_ids(suite: Suite) -> Iterator[DocumentError]:
    uses: Counter[str] = Counter()
    for case in suite.cases:
        uses[case.id] += 1
        if uses[case.id] > 1:
            message = ": an earlier case has this id"
            yield case_problem(case.id, message, "Give each its own.", case.at)


def filter_cases(targets: Sequence[Target], tags: Sequence[str], ids: Sequence[str]) -> None:
    """Keep the cases that have any of these tags, and any of these ids."""
    is_chosen = case_filter([case for target in targets for case in target.cases], ids, tags)
    for target in targets:
        target.cases = list(filter(is_chosen, target.cases))


def shard(targets: Sequence[Target], index: int, total: int) -> None:
    """Keep every `total`th case, counted across skills, starting with number `index`."""
    position = 0
    for target in sorted(targets, key=lambda target: target.label):
        everything = target.cases
        target.cases = everything[(index - 1 - position) % total :: total]
        position += len(everything)
