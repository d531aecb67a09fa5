"""The lint part of a run: rules, the team's policy and, if asked for, repairs."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from skill_evals.catalog.observed_tree import Observation, ObservedTree
from skill_evals.catalog.packages import manifest_paths
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import Edit
from skill_evals.lint.checklist import skill_result
from skill_evals.lint.context import Context
from skill_evals.lint.engine import (
    Hit,
    LintResult,
    active_rules,
    catalog_hits,
    error_rules,
    skill_hits,
)
from skill_evals.lint.policy import Policy
from skill_evals.lint.rule import LintRule
from skill_evals.lint.rules import RULES
from skill_evals.lint.suppression import SUPPRESSION_INVALID
from skill_evals.model.findings import Finding, Profile
from skill_evals.model.report import SkillResult
from skill_evals.util.processes import ProcessBatch, processes_for

if TYPE_CHECKING:
    from skill_evals.lint.fixes import Repair

_TASK = "checking skills"
_SUPPRESSION_RULE = LintRule(**{**vars(SUPPRESSION_INVALID), "column": "body"})
_BY_ID = {rule.id: rule for rule in (*RULES, _SUPPRESSION_RULE)}


def lint_batch(
    skills: Sequence[Skill], hits: Callable[[Skill], list[Hit]], profile: Profile
) -> ProcessBatch[Skill]:
    """The hits of each skill as plain data, shared among processes where that pays."""
    processes = _processes_for(skills, profile)
    return ProcessBatch(_TASK, lambda skill: _packed(hits(skill)), skills, processes)


def _processes_for(skills: Sequence[Skill], profile: Profile) -> int:
    # The contract parses every body, which costs ten times all that `basic` does.
    return processes_for(len(skills), per_process=100 if profile == "basic" else 40)


def _packed(hits: Sequence[Hit]) -> list[Any]:
    """Plain data. The first item has the excerpts, so that a line is there only once."""
    excerpts: dict[str, int] = {}
    rows = []
    for _, finding, edits in hits:
        number = excerpts.setdefault(finding.excerpt, len(excerpts))
        rows.append(
            (tuple((vars(finding) | {"excerpt": ""}).values()), number, [*map(tuple, edits)])
        )
    return [list(excerpts), *rows] if rows else []


def unpacked(packed: list[Any]) -> list[Hit]:
    """The hits that a result of `lint_batch` stands for."""
    hits = []
    for fields, number, edits in packed[1:]:
        finding = replace(Finding(*fields), excerpt=packed[0][number])
        hits.append(Hit(_BY_ID[finding.rule], finding, tuple(Edit(*edit) for edit in edits)))
    return hits


class Linter:
    """The linter of the selected skills. `fixable` counts the findings so far with a repair."""

    def __init__(self, selection: Selection, policy: Policy) -> None:
        self.fixable = 0
        self._selection = selection
        self._policy = policy
        self._rules = active_rules(selection.settings)
        self._context = Context(
            selection.settings,
            selection.found,
            selection.root,
            is_directory_scan=selection.is_directory_scan,
            paths=() if selection.found.lineups else selection.paths,
        )

    def start(self) -> None:
        """Set other processes to work, if the catalog is large. Call `close` afterwards."""
        selection = self._selection
        tree = selection.finder.tree
        self._observed = tree if isinstance(tree, ObservedTree) else None
        self._cache = None
        if self._observed and selection.cache_folder and selection.is_directory_scan:
            from skill_evals.lint.cache import LintCache

            self._cache = LintCache(selection, self._observed)
        kept = self._cache.kept if self._cache else {}
        self._stale = [skill for skill in selection.skills if skill not in kept]
        processes = _processes_for(selection.skills, selection.settings.profile)
        work = [None, *self._stale]
        self._batch = ProcessBatch(_TASK, self._packed_and_seen, work, processes)

    def close(self) -> None:
        """End those processes."""
        self._batch.close()

    def hits(self, skill: Skill) -> list[Hit]:
        """What the rules on one skill find, at the team's levels."""
        return self._hits(skill, self._context, self._rules)

    def _hits(self, skill: Skill, context: Context, rules: Sequence[LintRule]) -> list[Hit]:
        hits = skill_hits(skill, context, rules)
        hits += [Hit(_SUPPRESSION_RULE, f) for f in self._policy.invalid_suppressions(skill)]
        return list(self._under_policy(hits, skill))

    def results(
        self, is_hidden: Callable[[Finding], bool]
    ) -> tuple[list[SkillResult], list[Finding]]:
        """A row for each skill, and the findings that are about no selected skill's SKILL.md."""
        selection = self._selection
        packed, of_catalog = self._packed_hits()
        shared: dict[int | None, list[Hit]] = defaultdict(list)
        for number, hit in zip(of_catalog[0], unpacked(of_catalog[1]), strict=True):
            shared[number].append(hit)
        rows = []
        for at, skill in enumerate(selection.skills):
            outcome = LintResult(skill, selection.settings, unpacked(packed[skill]) + shared[at])
            if hidden := {hit[1:] for hit in outcome.reported if is_hidden(hit.finding)}:
                outcome = outcome._replace(hits=[h for h in outcome.hits if h[1:] not in hidden])
            self.fixable += sum(bool(hit.edits) for hit in outcome.reported)
            rows.append(skill_result(outcome))
        return rows, [hit.finding for hit in shared[None] if not is_hidden(hit.finding)]

    def case_file_findings(self) -> Iterator[Finding]:
        """Faults of form in the case files near the skills."""
        selection = self._selection
        if not selection.found.data_files:
            return
        from skill_evals.suites.rules import findings_of
        from skill_evals.suites.search import suites_at_hand

        for suite in suites_at_hand(selection):
            holder = selection.found.holder(suite.path)
            yield from findings_of(suite, suite.problems, holder, selection.settings.profile)

    def repairs(self) -> list[Repair]:
        """The text of each skill that can be repaired."""
        from skill_evals.lint.fixes import repair

        def reported(skill: Skill) -> Sequence[Hit]:
            return LintResult(skill, self._selection.settings, self.hits(skill)).reported

        return list(filter(None, (repair(skill, reported) for skill in self._selection.skills)))

    def errors_of(self, skill: Skill, context: Context) -> list[Finding]:
        """The errors of a skill in another tree."""
        settings = self._selection.settings
        outcome = LintResult(skill, settings, self._hits(skill, context, error_rules(settings)))
        return [finding for finding in outcome.findings if finding.severity == "error"]

    def _packed_and_seen(self, skill: Skill | None) -> tuple[Sequence[Any], list[Observation]]:
        """The hits of a skill, or with None of the catalog, and what was asked of the disk."""
        log = self._observed.log if self._observed else []
        known = len(log)
        return _packed(self.hits(skill)) if skill else self._of_catalog(), log[known:]

    def _of_catalog(self) -> tuple[list[int | None], list[Any]]:
        """The hits of the rules on the whole catalog, and which selected skill each is about."""
        numbers = {skill: at for at, skill in enumerate(self._selection.skills)}
        places: list[int | None] = []
        hits = []
        for skill, found in catalog_hits(self._context, self._rules):
            if skill in numbers or not self._selection.is_by_name or self._is_their_manifest(found):
                for hit in self._under_policy([found], skill):
                    places.append(numbers.get(skill) if skill else None)
                    hits.append(hit)
        return places, _packed(hits)

    def _packed_hits(self) -> tuple[dict[Skill, list[Any]], Sequence[Any]]:
        results = self._batch.results()
        for _, seen in results:
            if self._observed:
                self._observed.add(seen)
        of_catalog, *of_skills = (packed for packed, _ in results)
        fresh = dict(zip(self._stale, of_skills, strict=True))
        if self._cache is None:
            return fresh, of_catalog
        self._cache.save(fresh)
        return self._cache.kept | fresh, of_catalog

    def _is_their_manifest(self, hit: Hit) -> bool:
        """Whether a hit is in a manifest or marketplace that speaks for a selected skill."""
        return os.path.abspath(hit.finding.path) in self._their_manifests

    @cached_property
    def _their_manifests(self) -> set[str]:
        return set(manifest_paths(self._selection.reported_on))

    def _under_policy(self, hits: Sequence[Hit], skill: Skill | None) -> Iterator[Hit]:
        for hit in hits:
            if finding := self._policy.apply(hit.finding, skill):
                yield hit._replace(finding=finding)
