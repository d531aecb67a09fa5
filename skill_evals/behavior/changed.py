"""`--changed`: the cases that the work since the git base can affect, and why."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from skill_evals.behavior.base import GitBase
from skill_evals.behavior.plan import Planner
from skill_evals.behavior.targets import Target
from skill_evals.behavior.workspace import SUFFIX
from skill_evals.model.agents import AGENTS
from skill_evals.routing.assertions import resolve_case
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.diff import diff_routing
from skill_evals.routing.edits import Edits
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.loading import read_found_suite
from skill_evals.suites.trigger_case import TriggerCase
from skill_evals.util.paths import display, upwards
from skill_evals.util.text import code, listed

_SETTINGS_FILE = "skilltest.yaml"


class CaseReason(NamedTuple):
    """A case that is run or skipped, and why."""

    skill: str
    case: str | int
    reason: str


class ChangedCases(NamedTuple):
    """What `--changed` chose. `untested` has the skills that changed and have no cases."""

    base: str
    run: list[CaseReason]
    skipped: list[CaseReason]
    untested: list[str]


def keep_changed(
    targets: Sequence[Target], planner: Planner, agents: Sequence[str], caseless: Collection[Target]
) -> ChangedCases:
    """Leave each target only the cases that the change can affect."""
    changes = ChangedCases(planner.base(targets[0].selection).name, [], [], [])
    for selection in dict.fromkeys(target.selection for target in targets):
        own = [target for target in targets if target.selection is selection]
        effects = _Effects(own, planner, agents)
        decided = [(target, list(effects.on_cases(target))) for target in own]
        for target, reasons in decided:
            target.cases = [case for case, reason in reasons if reason]
            for case, reason in reasons:
                choice = CaseReason(target.label, case.id, reason or _why_skipped(target, case))
                (changes.run if reason else changes.skipped).append(choice)
            if target in caseless and effects.is_edited(target):
                changes.untested.append(target.label)
    return changes


def _why_skipped(target: Target, case: AgentCase) -> str:
    reason = "no file of the skill or the case has changed, nor one that they need"
    return f"{reason}, and no edit moves the prompt" if case.id in target.bound else reason


def _have_changed(paths: Sequence[str]) -> str:
    return f"{listed([code(display(path), 200) for path in paths], most=3)} changed"


class _Effects:
    """What the change does to the targets of one selection."""

    def __init__(self, targets: Sequence[Target], planner: Planner, agents: Sequence[str]) -> None:
        self._targets = targets
        self._planner = planner
        self._agents = agents
        self._selection = targets[0].selection
        self._base: GitBase = planner.base(self._selection)
        self._by_holder = defaultdict(list)
        for path, folder in self._base.comparison.holders.items():
            if SUFFIX + os.sep not in path:  # results that git does not ignore
                self._by_holder[folder].append(path)
        self._labels_at_base = cache(self._read_labels_at_base)

    def is_edited(self, target: Target) -> bool:
        """Whether a file in the skill's own folder has changed."""
        return os.path.realpath(target.skill.folder) in self._by_holder

    def on_cases(self, target: Target) -> Iterator[tuple[AgentCase, str]]:
        """Each case as it is to be run, and why. One with no reason is not affected."""
        own = self._by_holder.get(os.path.realpath(target.skill.folder), [])
        is_new = self._base.before(target.skill) is None
        for case in target.cases:
            if is_new:
                yield case, "the skill is new"
            elif paths := own or self._changed_of(target, case):
                yield case, _have_changed(paths)
            elif needed := self._planner.changed_files(target, case.companions):
                yield case, f"{_have_changed(needed)}, which the skill links to or invokes"
            elif case.id in target.bound and case.prompt in self._moved:
                # Only beside the other skills can an agent show where the prompt goes.
                yield replace(case, needs_catalog=True), self._moved[case.prompt]
            else:
                yield case, ""

    def _changed_of(self, target: Target, case: AgentCase) -> list[str]:
        """The changed files outside the skill that the case is made of."""
        changed = self._base.changed([c.script for c in case.commands if c.script])
        if self._base.changed([case.path]) and not self._is_as_before(target, case):
            changed.append(case.path)
        names = {_SETTINGS_FILE, *(os.path.basename(file.path) for file in case.files)}
        changed += [
            path for path in self._by_holder.get(None, ()) if os.path.basename(path) in names
        ]
        if case.files or case.is_verbatim or not case.is_trigger_only:
            above = upwards(os.path.realpath(case.path))
            changed += [path for folder in above for path in self._beside_cases.get(folder, ())]
        return list(dict.fromkeys(changed))

    def _is_as_before(self, target: Target, case: AgentCase) -> bool:
        """Whether this is a plain trigger case which an edit of its file has left alone."""
        bound = target.bound.get(case.id)
        is_plain = bound and not bound.case.borrowed and case.is_trigger_only
        return bool(bound and is_plain and _label(bound.case) in self._labels_at_base(case.path))

    def _read_labels_at_base(self, path: str) -> set[object]:
        tree = self._base.comparison.finder.tree
        suite = read_found_suite(tree, path) if tree.exists(path) else None
        return set(map(_label, suite.cases)) if suite else set()

    @cached_property
    def _beside_cases(self) -> dict[str, list[str]]:
        """Changed graders and fixtures, by the nearest folder that has cases and no skill."""
        files = {os.path.realpath(case.path) for t in self._targets for case in t.cases}
        skills = (os.path.realpath(skill.folder) for skill in self._selection.catalog.skills)
        of_cases = {folder for file in files for folder in upwards(file)}
        of_cases -= {folder for skill in skills for folder in upwards(skill)}
        found = defaultdict(list)
        for path in self._by_holder.get(None, ()):
            nearest = next((folder for folder in upwards(path) if folder in of_cases), None)
            if nearest and path not in files:
                found[nearest].append(path)
        return found

    @cached_property
    def _moved(self) -> dict[str, str]:
        """The prompts that the routing diff says an edit may have moved, each with its words."""
        cases = [bound for target in self._targets for bound in target.bound.values()]
        if not self._base.changes_listing:
            return {}
        settings = self._selection.settings
        found: dict[str, str] = {}
        for agent in (None, *(agent for agent in self._agents if agent in AGENTS)):
            before = RoutingCatalog(self._base.catalog, settings, agent)
            after = RoutingCatalog(self._selection.catalog, settings, agent)
            edits = Edits(before, after, self._base.comparison.renamed)
            diff = diff_routing(edits, cases, [resolve_case(c, after) for c in cases], "ranking")
            for move, _ in diff.moves:
                old, new = (
                    code(name) if name else "no skill" for name in (move.before, move.after)
                )
                found.setdefault(move.prompt, f"an edit may move the prompt from {old} to {new}")
            for clash in diff.clashes:
                rival = code(after.entries[clash.rival].label)
                found.setdefault(clash.prompt, f"{rival} has gained words of the prompt")
            for position in diff.broken:
                found.setdefault(cases[position].case.prompt, "an edit makes it fail in `route`")
        return found


def _label(case: TriggerCase) -> object:
    """All of a trigger case that an agent's run depends on."""
    sides = (tuple(mention.name for mention in side) for side in (case.trigger, case.avoid))
    return case.prompt, *sides
