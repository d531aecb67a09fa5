"""Which runs to make, and which skills each is given."""

import json
import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Literal

from skill_evals.behavior.skill_types import for_orchestrator, named_skills
from skill_evals.behavior.targets import Target
from skill_evals.catalog.discovery import Finder
from skill_evals.catalog.plugins import Plugins
from skill_evals.catalog.sets import SetFinder
from skill_evals.catalog.skill import Skill
from skill_evals.harness.bundle import Bundle, digest_of, read_bundle
from skill_evals.harness.settings import RunSettings
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.checks import Loads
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
    `needs_breach`, the run without the skill must fail.
    """

    scenario: AgentCase
    others: Sequence[Bundle]
    arms: tuple[Arm, ...]
    key: str
    needs_breach: bool

    def for_arm(self, arm: Arm) -> AgentCase:
        """A skill that is not there cannot be expected to load."""
        if arm != "without_skill":
            return self.scenario
        checks = tuple(check for check in self.scenario.checks if not isinstance(check, Loads))
        return replace(self.scenario, checks=checks)


@dataclass(frozen=True, eq=False)
class Plan:
    """All that is run for one skill. `old` is None if there is no base, or the skill is new."""

    target: Target
    skill: Bundle
    old: Bundle | None
    cases: Sequence[PlannedCase]

    def subject(self, arm: Arm) -> Bundle | None:
        """The form of the skill that an arm gets."""
        return {"with_skill": self.skill, "old_skill": self.old}.get(arm)


class Planner:
    """Each skill is read once, so an edit during the run changes nothing in it."""

    def __init__(self, settings: RunSettings, options: RunOptions) -> None:
        self._settings, self._options = settings, options
        self._bundles: dict[tuple[str, bool], Bundle] = {}

    def plan(self, target: Target) -> Plan:
        """The runs of one skill."""
        options, skill, kind = self._options, target.skill, target.type.type
        catalog, cases = target.selection.catalog, []
        old = _at_base(target, options.base) if options.base else None
        invoked = named_skills(skill.source.text, skill, catalog) if kind == "orchestrator" else []
        neighbours: list[Skill] | None = None
        for case in target.scenarios:
            names = [other.name for other in invoked]
            scenario = for_orchestrator(case, names) if kind == "orchestrator" else case
            in_catalog = options.catalog or case.needs_catalog
            if in_catalog and neighbours is None:
                neighbours = _neighbours(target)
            others = [*invoked, *((neighbours or ()) if in_catalog else ())]
            bundles = {
                s.name: self._read(s, target, not case.is_trigger_only) for s in others[::-1]
            }
            unaided = (options.without_skill or case.run_baseline) and not case.is_trigger_only
            arms: list[Arm] = ["without_skill"] if unaided else []
            arms += ["with_skill", "old_skill"] if old else ["with_skill"]
            needs_breach = kind == "discipline" and case.run_baseline and unaided
            key = self._key(case, in_catalog)
            cases.append(
                PlannedCase(scenario, list(bundles.values()), tuple(arms), key, needs_breach)
            )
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
        mocks = [
            _mock_terms(m) for m in (*self._settings.mocks, *case.mocks) if m.action != "allow"
        ]
        user = case.user and [case.user.persona, case.user.done_when, case.user.max_turns]
        allowed = sorted(set(self._settings.allow))
        terms = [case.prompt, case.invoked, in_catalog, allowed, mocks, user]
        files = {file.path: file.content for file in case.files}
        return digest_of({"": json.dumps(terms, sort_keys=True).encode(), **files})


def _mock_terms(mock: Mock) -> list[object]:
    return [
        mock.tool,
        [_condition_terms(condition) for condition in mock.text],
        {name: _condition_terms(condition) for name, condition in mock.fields.items()},
        [[response.output, response.exit_code] for response in mock.responses],
        mock.message,
        mock.rewrite,
    ]


def _condition_terms(condition: Predicate) -> dict[str, str | None]:
    assert isinstance(condition, Condition)  # only mocks from files get a history
    return {
        "equals": condition.equals,
        "contains": condition.contains,
        "pattern": condition.pattern,
    }


def _neighbours(target: Target) -> list[Skill]:
    """The catalog, or where the config has `sets`, those that are installed with the skill."""
    skill, catalog = target.skill, target.selection.catalog
    sets = SetFinder(catalog, target.selection.settings)
    own, home = sets.of(skill), catalog.plugin(skill)
    found = [s for s in catalog.skills if s.name != skill.name and (not own or own & sets.of(s))]
    named = {s for case in target.bound.values() for s in case.skills if s.name != skill.name}
    # Of namesakes, the first is installed.
    return sorted(
        {*found, *named}, key=lambda s: (s not in named, catalog.plugin(s) is not home, s.path)
    )


def _at_base(target: Target, name: str) -> Bundle | None:
    from skill_evals.vcs.base import find_base
    from skill_evals.vcs.commit_tree import CommitTree
    from skill_evals.vcs.repository import Repository

    with closing(Repository(target.skill.folder)) as repository:
        tree = CommitTree(repository, find_base(repository, name).tip)
        skill = Finder(tree, target.selection.settings).skill_at(
            os.path.realpath(target.skill.folder)
        )
        return read_bundle(skill, Plugins(tree).above(skill)) if skill else None
