"""Which runs to make, and which skills each is given."""

import json
import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from skill_evals.behavior.skill_types import for_orchestrator, named_skills
from skill_evals.behavior.targets import Target
from skill_evals.catalog.discovery import Finder
from skill_evals.catalog.plugins import Plugins
from skill_evals.catalog.sets import SetFinder
from skill_evals.catalog.skill import Skill
from skill_evals.harness.bundle import Bundle, digest_of, read_bundle
from skill_evals.harness.commands import command_digest
from skill_evals.harness.scorers.tools import common_tool_name
from skill_evals.harness.settings import RunSettings
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.checks import Check, Loads, ToolOrder, ToolUse
from skill_evals.suites.mocks import Condition, Mock, Predicate

# The names of skill-creator's folders.
Arm = Literal["with_skill", "without_skill", "old_skill"]


@dataclass(frozen=True)
class RunOptions:
    """How the cases are run. An expectation passes if it holds in `min_rate` of the `runs`.

    `stored` is the name of the run to `resume` or `regrade`, which by default is the latest.
    """

    runs: int = 1
    min_rate: float = 1.0
    catalog: bool = False
    without_skill: bool = False
    base: str | None = None
    workspace: str | None = None
    note: str = ""
    resume: bool = False
    regrade: bool = False
    stored: str | None = None


@dataclass(frozen=True, eq=False)
class PlannedCase:
    """A case, with the other skills that stand beside the one under test.

    `key` is the same for as long as the agent is asked the same thing on the same terms. With
    `needs_baseline_failure`, the run without the skill must fail. `beside` has the skills that
    `others` were read from.
    """

    case: AgentCase
    others: Sequence[Bundle]
    arms: tuple[Arm, ...]
    key: str
    needs_baseline_failure: bool
    beside: Sequence[Skill] = ()

    def for_arm(self, arm: Arm) -> AgentCase:
        """The case for one arm. A skill that is not there cannot be expected to load."""
        if arm != "without_skill":
            return self.case
        checks = tuple(check for check in self.case.checks if not _needs_a_skill(check))
        return replace(self.case, checks=checks)


def _needs_a_skill(check: Check) -> bool:
    if isinstance(check, ToolUse):
        return check.least > 0 and common_tool_name(check.call.tool) == "skill"
    if isinstance(check, ToolOrder):
        return any(common_tool_name(call.tool) == "skill" for call in check.calls)
    return isinstance(check, Loads)


@dataclass(frozen=True, eq=False)
class Plan:
    """All that is run for one skill. `old` is None if there is no base, or the skill is new."""

    target: Target
    skill: Bundle
    old: Bundle | None
    cases: Sequence[PlannedCase]

    def skill_for(self, arm: Arm) -> Bundle | None:
        """The form of the skill that an arm gets."""
        return {"with_skill": self.skill, "old_skill": self.old}.get(arm)


class Planner:
    """Makes each skill's Plan. It reads a skill once, so an edit during the run changes nothing."""

    def __init__(self, settings: RunSettings, options: RunOptions) -> None:
        self._settings = settings
        self._options = options
        self._bundles: dict[tuple[str, bool], Bundle] = {}

    def plan(self, target: Target) -> Plan:
        """The runs of one skill."""
        skill = target.skill
        kind = target.type.type
        old = _at_base(target, self._options.base) if self._options.base else None
        catalog = target.selection.catalog
        invoked = named_skills(skill.source.text, skill, catalog) if kind == "orchestrator" else []
        names = [other.name for other in invoked]
        neighbours = cache(lambda: _neighbours(target))
        cases = []
        for case in target.cases:
            in_catalog = self._options.catalog or case.needs_catalog
            others = [*invoked, *neighbours()] if in_catalog else invoked
            others = [*filter(None, map(catalog.holder, case.companions)), *others]
            is_task = not case.is_trigger_only
            beside = list({other.name: other for other in reversed(others)}.values())
            bundles = [self._read(other, target, whole=is_task) for other in beside]
            has_baseline = is_task and (self._options.without_skill or case.run_baseline)
            arms: tuple[Arm, ...] = ("without_skill",) if has_baseline else ()
            arms += ("with_skill", "old_skill") if old else ("with_skill",)
            must_fail = kind == "discipline" and case.run_baseline and has_baseline
            key = self._key(case, in_catalog)
            graded = for_orchestrator(case, names) if kind == "orchestrator" else case
            cases.append(PlannedCase(graded, bundles, arms, key, must_fail, beside))
        return Plan(target, self._read(skill, target, whole=True), old, cases)

    def _read(self, skill: Skill, target: Target, whole: bool) -> Bundle:
        if (skill.folder, whole) not in self._bundles:
            plugin = target.selection.catalog.plugin(skill)
            self._bundles[skill.folder, whole] = read_bundle(skill, plugin, whole)
        return self._bundles[skill.folder, whole]

    def _key(self, case: AgentCase, in_catalog: bool) -> str:
        """The digest by which a stored history knows a case.

        Expectations are left out: a new one does not cut a case off from its history. A term that
        is added must be absent at its default, and none may change its place or its keys.
        """
        mocks = [_mock_key(m) for m in (*self._settings.mocks, *case.mocks) if m.action != "allow"]
        user = case.user and [case.user.persona, case.user.done_when, case.user.max_turns]
        allowed = sorted(set(self._settings.allow))
        terms = [case.prompt, case.invoked, in_catalog, allowed, mocks, user]
        later = {
            "setup": [command_digest(command) for command in case.setup],
            "follow_ups": case.follow_ups,
            "instructions": case.instructions,
            "env": case.env,
        }
        terms += [{name: value} for name, value in later.items() if value]
        files = {file.path: file.content for file in case.files}
        return digest_of({"": json.dumps(terms, sort_keys=True).encode(), **files})


def _mock_key(mock: Mock) -> list[object]:
    return [
        mock.tool,
        [_condition_key(condition) for condition in mock.text],
        {name: _condition_key(condition) for name, condition in mock.fields.items()},
        [[response.output, response.exit_code] for response in mock.responses],
        mock.message,
        mock.rewrite,
    ]


def _condition_key(test: Predicate) -> dict[str, str | None]:
    assert isinstance(test, Condition)  # only mocks from files get a history
    return {"equals": test.equals, "contains": test.contains, "pattern": test.pattern}


def _neighbours(target: Target) -> list[Skill]:
    """The catalog, or where the config has `sets`, those that are installed with the skill."""
    skill = target.skill
    catalog = target.selection.catalog
    sets = SetFinder(catalog, target.selection.settings)
    own = sets.of(skill)
    found = [s for s in catalog.skills if s.name != skill.name and (not own or own & sets.of(s))]
    named = {s for case in target.bound.values() for s in case.skills if s.name != skill.name}
    home = catalog.plugin(skill)
    # Of skills with one name, the first is installed.
    return sorted(
        {*found, *named}, key=lambda s: (s not in named, catalog.plugin(s) is not home, s.path)
    )


def _at_base(target: Target, name: str) -> Bundle | None:
    from skill_evals.vcs.base import find_base
    from skill_evals.vcs.commit_tree import CommitTree
    from skill_evals.vcs.repository import Repository

    with closing(Repository(target.skill.folder)) as repository:
        tree = CommitTree(repository, find_base(repository, name).tip)
        finder = Finder(tree, target.selection.settings)
        skill = finder.skill_at(os.path.realpath(target.skill.folder))
        return read_bundle(skill, Plugins(tree).above(skill)) if skill else None
