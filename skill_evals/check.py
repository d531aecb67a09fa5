"""The main job: lint, versions, routing and overlap, gathered into one Report.

Each part imports what it needs, so `lint` never loads git or the scorer.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.core.errors import UsageError
from skill_evals.core.findings import Finding, Part, by_severity
from skill_evals.core.report import Pair, Report, RoutingResult, SkillResult, VersionsResult

if TYPE_CHECKING:
    from skill_evals.routing.lineup import Lineup
    from skill_evals.vcs.comparison import Comparison

ALL_PARTS: tuple[Part, ...] = ("lint", "versions", "routing", "overlap")
_PAIRS_IN_A_CHECK = 50


@dataclass(frozen=True)
class Job:
    """What to check, besides what the settings say.

    In a `hook`, having nothing to check is no fault: a commit need not touch a skill or a case.
    """

    parts: Collection[Part] = ALL_PARTS
    use_base: bool = True
    untracked: bool = True
    find_cases: bool = True
    accept: bool = False
    hook: bool = False
    most_pairs: int | None = _PAIRS_IN_A_CHECK


def run(selection: Selection, job: Job) -> Report:
    """Check the selected skills. Raises UsageError when the call cannot be used."""
    return _Run(selection, job).report()


@dataclass
class _Run:
    selection: Selection
    job: Job
    findings: list[Finding] = field(default_factory=list)
    skipped: dict[Part, str] = field(default_factory=dict)

    def report(self) -> Report:
        parts = self.job.parts
        comparison = self._compare() if self.job.use_base else None
        try:
            skills = self._lint(comparison) if "lint" in parts else None
            versions = self._versions(comparison, skills) if "versions" in parts else None
            routing = self._routing(comparison) if "routing" in parts else None
        finally:
            if comparison:
                comparison.close()
        pairs = self._overlap() if "overlap" in parts else None
        return Report(
            profile=self.selection.settings.profile,
            skill_count=len(self.selection.skills),
            findings=by_severity(dict.fromkeys(self.findings)),
            skills=skills,
            versions=versions,
            routing=routing,
            pairs=pairs,
            skipped=self.skipped,
            cwd=os.getcwd(),
            root=self.selection.root,
        )

    def _compare(self) -> Comparison | None:
        from skill_evals.vcs.comparison import Comparison
        from skill_evals.vcs.repository import NoBaseError, NoCommitsError

        job, base = self.job, self.selection.settings.base
        try:
            return Comparison(self.selection, base, job.untracked)
        except UsageError as error:
            is_first_commit = job.hook and isinstance(error, NoCommitsError)
            if "versions" not in job.parts:
                can_go_on = base is None
            else:  # a base that exists and cannot be used must not turn the version check green
                can_go_on = base is None and len(job.parts) > 1 and isinstance(error, NoBaseError)
            if not (can_go_on or is_first_commit):
                raise
            if "versions" in job.parts:
                self.skipped["versions"] = error.message
            return None

    def _lint(self, comparison: Comparison | None) -> tuple[SkillResult, ...]:
        from skill_evals.lint.checklist import skill_result
        from skill_evals.lint.engine import lint_catalog, lint_skill

        settings = self.selection.settings

        def passed_at_base(skill: Skill) -> bool:
            if comparison is None or skill not in comparison.changed:
                return False
            before = comparison.before(skill) or comparison.renamed.get(skill)
            return before is not None and not lint_skill(before, settings).failed

        results = []
        for skill in self.selection.skills:
            result = skill_result(lint_skill(skill, settings))
            regressed = result.status == "fail" and passed_at_base(skill)
            results.append(replace(result, regressed=True) if regressed else result)
            self.findings += result.findings
        self.findings += lint_catalog(self.selection.found, settings)
        return tuple(results)

    def _versions(
        self, comparison: Comparison | None, skills: Sequence[SkillResult] | None
    ) -> VersionsResult | None:
        if comparison is None:
            self.skipped.setdefault("versions", "no base was wanted")
            return None
        from skill_evals.releases.rules import VERSION_UNREADABLE
        from skill_evals.releases.versions import check_versions

        result, findings = check_versions(comparison, self.selection.settings.profile)
        # Lint has already said why a version cannot be read.
        told = {
            (f.path, f.line)
            for skill in skills or ()
            for f in skill.findings
            if f.severity == "error"
        }
        self.findings += [
            f for f in findings if f.rule != VERSION_UNREADABLE.id or (f.path, f.line) not in told
        ]
        return result

    @cached_property
    def _lineups(self) -> list[Lineup]:
        from skill_evals.routing.lineup import Lineup

        selection = self.selection
        agents: Sequence[str | None] = selection.settings.agents or [None]
        lineups = [Lineup(selection.catalog, selection.settings, agent) for agent in agents]
        if selection.is_whole_project:
            lineups[0].check_config()
        return lineups

    def _routing(self, comparison: Comparison | None) -> RoutingResult | None:
        from skill_evals.routing.run import Routing, found_cases, named_cases

        selection = self.selection
        routing = Routing(selection, comparison)
        cases = named_cases(selection, selection.settings.cases)
        if not selection.settings.cases and self.job.find_cases:
            cases, routing.findings = found_cases(selection)
        for lineup in self._lineups:
            routing.run(lineup, cases)
        if self.job.accept and routing.failing:
            from skill_evals.suites.accept import mark_known_hard

            mark_known_hard(routing.failing)
            self.job = replace(self.job, accept=False)
            again = self._routing(comparison)
            return again and replace(again, accepted=len(set(routing.failing)))
        self.findings += routing.findings
        result = routing.result()
        if result is None:
            self.skipped["routing"] = "there are no trigger cases, no `triggers:` and no git base"
            if len(self.job.parts) == 1 and not self.job.hook:
                remedy = "Give `--cases` or `--base`, or try `overlap`, which needs neither."
                raise UsageError(f"nothing to route: {self.skipped['routing']}", remedy)
        return result

    def _overlap(self) -> tuple[Pair, ...]:
        from skill_evals.routing.overlap import find_overlaps

        closest: dict[tuple[str, str], tuple[Pair, Finding | None]] = {}
        for lineup in self._lineups:
            found = find_overlaps(lineup, self.selection.skills, self.selection.settings.profile)
            for pair, finding in found:
                if pair.skills not in closest or pair.score > closest[pair.skills][0].score:
                    closest[pair.skills] = pair, finding
        ranked = sorted(closest.values(), key=lambda item: (-item[0].score, item[0].skills))
        self.findings += [finding for _, finding in ranked if finding]
        return tuple(pair for pair, _ in ranked[: self.job.most_pairs])
