"""Which runs to make, and which skills each is given."""

import json
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal

from skill_evals.behavior.base import GitBase
from skill_evals.behavior.installation import Installer, Needs
from skill_evals.behavior.sequential import MAX_RERUNS
from skill_evals.behavior.skill_types import for_orchestrator
from skill_evals.behavior.targets import Target
from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.harness.bundle import Bundle, digest_of
from skill_evals.harness.commands import command_digest
from skill_evals.harness.scorers.tools import common_tool_name
from skill_evals.harness.settings import TRIGGER_WINDOW, RunSettings
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.checks import Check, Loads, ToolOrder, ToolUse
from skill_evals.suites.mocks import Condition, Mock, Predicate

# The names of skill-creator's folders.
Arm = Literal["with_skill", "without_skill", "old_skill"]


@dataclass(frozen=True)
class RunOptions:
    """How the cases are run. An expectation passes if it holds in `min_rate` of the `runs`.

    `stored` is the name of the run to `resume` or `regrade`, which by default is the latest. With
    `compares`, the skill is also run at the git `base`, which is detected if it has no name.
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
    compares: bool = False
    max_reruns: int = MAX_RERUNS
    fail_on: Literal["failure", "regression"] = "failure"


@dataclass(frozen=True, eq=False)
class PlannedCase:
    """A case, with the other skills that stand beside the one under test.

    `key` is the same for as long as the agent is asked the same thing on the same terms. With
    `needs_baseline_failure`, the run without the skill must fail. `beside` has the skills that
    `others` were read from, and `old_others` those at the base.
    """

    case: AgentCase
    others: Sequence[Bundle]
    arms: tuple[Arm, ...]
    key: str
    needs_baseline_failure: bool
    beside: Sequence[Skill] = ()
    old_others: Sequence[Bundle] = ()

    def others_for(self, arm: Arm) -> Sequence[Bundle]:
        """The other skills that an arm gets."""
        return self.old_others if arm == "old_skill" else self.others

    @cached_property
    def others_digest(self) -> str:
        """A hash that changes when any of `others` does."""
        return digest_of({other.name: other.digest.encode() for other in self.others})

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
    """All that is run for one skill. `old` is None if there is no `base`, or the skill is new."""

    target: Target
    skill: Bundle
    old: Bundle | None
    cases: Sequence[PlannedCase]
    base: str = ""

    def skill_for(self, arm: Arm) -> Bundle | None:
        """The form of the skill that an arm gets."""
        return {"with_skill": self.skill, "old_skill": self.old}.get(arm)


class Planner:
    """Makes each skill's Plan. Once it has looked at a git base, it must be closed."""

    def __init__(self, settings: RunSettings, options: RunOptions) -> None:
        self._settings = settings
        self.options = options
        self._bases = ExitStack()
        self._installer = cache(Installer)
        self.base = cache(self._base)
        self.changed_files = cache(self._changed_files)
        self._is_as_at_base = cache(self._installs_the_same)

    def close(self) -> None:
        """End the git processes."""
        self._bases.close()

    def plan(self, target: Target) -> Plan:
        """The runs of one skill."""
        skill = target.skill
        kind = target.type.type
        installer = self._installer(target.selection.catalog)
        base = self.base(target.selection) if self.options.compares else None
        old = base.before(skill) if base else None
        names = [other.name for other in installer.sequenced(skill, target)]
        cases = []
        for case in target.cases:
            in_catalog = self.options.catalog or case.needs_catalog
            needs = Needs(in_catalog, not case.is_trigger_only, case.companions)
            beside, others = installer.installation(skill, target, needs)
            has_baseline = needs.is_task and (self.options.without_skill or case.run_baseline)
            planned = PlannedCase(
                case=for_orchestrator(case, names) if kind == "orchestrator" else case,
                others=others,
                arms=("without_skill", "with_skill") if has_baseline else ("with_skill",),
                key=self._key(case, in_catalog),
                needs_baseline_failure=kind == "discipline" and case.run_baseline and has_baseline,
                beside=beside,
            )
            if base and old and not self._is_as_at_base(target, needs):
                then = self._installer(base.catalog).installation(old, target, needs)
                planned = replace(
                    planned, arms=(*planned.arms, "old_skill"), old_others=then.others
                )
            cases.append(planned)
        old_bundle = self._installer(base.catalog).bundle(old, target) if base and old else None
        bundle = installer.bundle(skill, target)
        return Plan(target, bundle, old_bundle, cases, base.name if base else "")

    def _base(self, selection: Selection) -> GitBase:
        return self._bases.enter_context(closing(GitBase(selection, self.options.base)))

    def _changed_files(self, target: Target, companions: tuple[str, ...] = ()) -> list[str]:
        """What has changed of the skill's files, those it links to, and the skills it needs."""
        base = self.base(target.selection)
        sides: list[tuple[Catalog, Skill | None]] = [(target.selection.catalog, target.skill)]
        if base.has_deletions or base.changes_listing:  # what it needed may no longer be found
            sides.append((base.catalog, base.before(target.skill)))
        paths: set[str] = set()
        for catalog, skill in sides:
            if skill:
                installer = self._installer(catalog)
                needed = [*installer.invoked(skill, target), *installer.companions(companions)]
                paths.update(path for one in (skill, *needed) for path in installer.paths(one))
        return base.changed(sorted(paths))

    def _installs_the_same(self, target: Target, needs: Needs) -> bool:
        """Whether a run at the base would be given all that it is given now."""
        base = self.base(target.selection)
        if self.changed_files(target, needs.companions):
            return False
        if not needs.in_catalog:
            return True
        if base.changes_listing:
            return False
        installer = self._installer(target.selection.catalog)
        beside = installer.installation(target.skill, target, needs).beside
        folders = tuple(other.folder for other in beside)
        return not (needs.is_task and self.changed_files(target, folders))

    def _key(self, case: AgentCase, in_catalog: bool) -> str:
        """The digest by which a stored history knows a case.

        Expectations are left out: a new one does not cut a case off from its history. A term that
        is added must be absent at its default, and none may change its place or its keys.
        """
        mocks = [_mock_key(m) for m in (*self._settings.mocks, *case.mocks) if m.action != "allow"]
        user = case.user and [case.user.persona, case.user.done_when, case.user.max_turns]
        allowed = sorted(set(self._settings.allow))
        terms = [case.prompt, case.invoked, in_catalog, allowed, mocks, user]
        window = self._settings.trigger_window
        later = {
            "setup": [command_digest(command) for command in case.setup],
            "follow_ups": case.follow_ups,
            "instructions": case.instructions,
            "env": case.env,
            "trigger_window": case.is_trigger_only and window != TRIGGER_WINDOW and window,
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
