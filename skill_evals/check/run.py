"""The main job: lint, versions, routing and overlap, gathered into one Report.

Each part imports what it needs, so `lint` never loads git or the scorer.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.sets import SetFinder
from skill_evals.catalog.skill import Skill
from skill_evals.check.baseline_history import CommittedSkills
from skill_evals.check.displacement import displaced
from skill_evals.check.name_changes import name_findings
from skill_evals.check.registry import BY_ID
from skill_evals.check.unread import unread_findings
from skill_evals.lint.baseline import Baseline
from skill_evals.lint.context import Context
from skill_evals.lint.policy import Policy
from skill_evals.lint.rules.plugins.manifests import manifest_versions_differ
from skill_evals.lint.run import Linter
from skill_evals.model.findings import ALL_PARTS, Finding, Part, by_severity
from skill_evals.model.report import Report, SkillResult
from skill_evals.suites.rules import CASE_FILE_RULES
from skill_evals.util.cache import cache_in
from skill_evals.util.edits import FileEdits, edit_files
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import is_within
from skill_evals.util.progress import set_progress

if TYPE_CHECKING:
    from skill_evals.lint.fixes import Repair
    from skill_evals.model.routing_results import Contest, Neighbours, Pair, RoutingResult
    from skill_evals.model.version_results import VersionsResult
    from skill_evals.routing.catalog import RoutingCatalog
    from skill_evals.routing.misses import FindingKey, Miss
    from skill_evals.vcs.comparison import Comparison, KeptCatalog

_PAIRS_IN_A_CHECK = 50


class CheckOptions(NamedTuple):
    """The options of one check, besides its settings.

    In a `hook`, having nothing to check is no fault: a commit need not touch a skill or a case.
    With `after_push`, CI on the default branch checks what the push changed.
    Without `use_policy`, neither levels, comments nor the baseline apply.
    """

    parts: Collection[Part] = ALL_PARTS
    use_base: bool = True
    untracked: bool = True
    after_push: bool = True
    find_cases: bool = True
    accept: bool = False
    hook: bool = False
    max_pairs: int | None = _PAIRS_IN_A_CHECK
    fix: bool = False
    use_policy: bool = True
    use_baseline: bool = True
    write_baseline: bool = False
    reports: Collection[str] = ()
    earlier: Catalog | None = None
    kept_base: KeptCatalog | None = None


def run(selection: Selection, options: CheckOptions) -> Report:
    """Check the selected skills. Raises UsageError when the call cannot be used."""
    with cache_in(selection.cache_folder):
        fixed = edit_files(partial(_fix, selection)) if options.fix else 0
        if fixed:
            selection = selection.reread()
        if options.write_baseline:
            _write_baseline(selection, options)
        with closing(CommittedSkills(selection)) as history:
            use_baseline = options.use_baseline and options.use_policy
            baseline = (
                Baseline(selection.settings, selection.found, history) if use_baseline else None
            )
            return replace(_Check(selection, options, baseline).report(), fixed=fixed)


def repairs(selection: Selection) -> list[Repair]:
    """What `--fix` would write."""
    return Linter(selection, Policy(selection.settings, BY_ID)).repairs()


def _fix(selection: Selection, edits: FileEdits) -> int:
    """Plan the repairs of the skills as they are now, and give their number."""
    found = repairs(selection.reread())
    for repair in found:
        edits.put(repair.skill.path, repair.skill.source.encode(), repair.source.encode())
    return sum(repair.changes for repair in found)


def _write_baseline(selection: Selection, options: CheckOptions) -> None:
    whole = _Check(selection, options, baseline=None)
    findings = whole.report().findings

    def write(edits: FileEdits) -> None:
        with closing(CommittedSkills(selection)) as history:
            baseline = Baseline(selection.settings, selection.found, history, to_write=True)
            content = baseline.rewritten(findings, whole.looked_for)
        edits.put(baseline.path, baseline.stored.file.content, content)

    edit_files(write)


class _Check:
    """One run of the parts, and their findings so far."""

    def __init__(
        self, selection: Selection, options: CheckOptions, baseline: Baseline | None
    ) -> None:
        self.selection = selection
        self.settings = selection.settings
        self.options = options
        self.policy = Policy(self.settings, BY_ID)
        self.baseline = baseline
        self.findings: list[Finding] = []
        self.skipped: dict[Part, str] = {}
        self.fixable = 0
        self._seen: set[Finding] = set()
        self._misses: dict[FindingKey, Miss] = {}

    def report(self) -> Report:
        parts = self.options.parts
        if self.selection.found.lineups and not self.selection.skills:
            raise UsageError(
                "no skill is installed", "`listing --installed` shows any that are off."
            )
        if (self.settings.sets or self.settings.allow_overlap) and self.selection.is_whole_project:
            SetFinder(self.selection.found, self.settings).check()
        with ExitStack() as stack:
            linter = Linter(self.selection, self.policy)
            if "lint" in parts:  # first, so that it runs beside the other parts
                linter.start()
                stack.callback(linter.close)
            comparison = self._compare() if self.options.use_base else None
            if comparison:
                stack.callback(comparison.close)
            routing = self._routing(comparison) if "routing" in parts else None
            if comparison and set(parts) >= {"lint", "routing"}:
                self._add(displaced(self.selection, comparison))
            pairs = self._overlap() if "overlap" in parts else None
            skills = self._lint(linter, comparison) if "lint" in parts else None
            versions = self._versions(comparison) if "versions" in parts else None
            if comparison and "versions" in parts:
                self._add(
                    name_findings(self.selection, comparison, self.options.reports, self.findings)
                )
            self._add(unread_findings(self.selection, parts, comparison, self.findings))
        if self.baseline:
            self._add(self.baseline.stale(self.looked_for))
        if self._misses and not self.options.write_baseline:
            from skill_evals.routing.misses import MAX_MISSES, with_misses_folded

            most = MAX_MISSES if len(parts) > 1 else None
            self.findings = with_misses_folded(self.findings, self._misses, most)
        is_overlap = set(parts) == {"overlap"}
        return Report(
            profile=self.settings.profile,
            skill_count=len(self.selection.skills),
            findings=by_severity(self.findings),
            skills=skills,
            versions=versions,
            routing=routing,
            pairs=pairs,
            skipped=self.skipped,
            baselined=self.baseline.hidden if self.baseline else 0,
            fixable=self.fixable,
            rules=[BY_ID[rule] for rule in sorted({finding.rule for finding in self.findings})],
            cwd=os.getcwd(),
            root=self.selection.root,
            neighbours=self._neighbours() if is_overlap else None,
            contest=self._contest() if is_overlap else None,
        )

    def looked_for(self, rule_id: str, path: str) -> bool:
        """Whether this run would have found a rule's faults in a file."""
        selection = self.selection
        if rule := BY_ID.get(rule_id):
            is_active = self.settings.profile in rule.severities or rule_id in self.settings.rules
            # Lint and routing each find some of the faults in case files.
            parts = {"lint", "routing"} if rule in CASE_FILE_RULES else {rule.part}
            if not is_active or not parts.issubset(self.options.parts):
                return False
        if selection.is_directory_scan and not selection.is_by_name:
            return any(is_within(path, folder) for folder in selection.folders)
        needs_catalog = getattr(rule, "catalog_check", None)
        return not needs_catalog and selection.found.holder(path) in selection.skills

    def _is_hidden(self, finding: Finding) -> bool:
        return self.baseline is not None and self.baseline.hides(finding)

    def _add(self, findings: Iterable[Finding]) -> None:
        """Take in what the team's policy and baseline leave. Two parts may find the same."""
        for found in findings:
            if found not in self._seen:
                self._seen.add(found)
                skill = self.selection.found.holder(os.path.abspath(found.path))
                finding = self.policy.apply(found, skill) if self.options.use_policy else found
                if finding and not self._is_hidden(finding):
                    self.findings.append(finding)

    def _compare(self) -> Comparison | None:
        from skill_evals.vcs.comparison import Comparison
        from skill_evals.vcs.repository import NoBaseError, NoCommitsError

        set_progress("asking git")
        options = self.options
        base = self.settings.base
        try:
            return Comparison(
                self.selection,
                base,
                options.untracked,
                options.reports,
                options.after_push,
                options.kept_base,
            )
        except UsageError as error:
            is_first_commit = options.hook and isinstance(error, NoCommitsError)
            can_go_on = base is None
            if "versions" in options.parts:
                # A base that exists and cannot be used must not turn the version check green.
                can_go_on &= len(options.parts) > 1 and isinstance(error, NoBaseError)
                self.skipped["versions"] = error.message
            if not (can_go_on or is_first_commit):
                raise
            return None

    def _lint(self, linter: Linter, comparison: Comparison | None) -> tuple[SkillResult, ...]:
        rows, others = linter.results(self._is_hidden)
        self.findings += [finding for row in rows for finding in row.findings] + others
        self.fixable = linter.fixable
        self._add(linter.case_file_findings())

        def passed_at_base(skill: Skill) -> bool:
            if comparison is None or skill not in comparison.changed:
                return False
            before = comparison.before(skill) or comparison.renamed.get(skill)
            if before is None:
                return False
            context = Context(self.settings, Catalog([before]), self.selection.root)
            errors = linter.errors_of(before, context)
            return all(self.baseline and self.baseline.has(error) for error in errors)

        return tuple(
            replace(row, regressed=True) if row.status == "fail" and passed_at_base(skill) else row
            for skill, row in zip(self.selection.skills, rows, strict=True)
        )

    def _versions(self, comparison: Comparison | None) -> VersionsResult | None:
        if comparison is None:
            self.skipped.setdefault("versions", "no base was wanted")
            return None
        from skill_evals.releases.rules import VERSION_MISMATCH, VERSION_UNREADABLE
        from skill_evals.releases.versions import check_versions

        set_progress("checking versions")
        result, findings, _ = check_versions(comparison)
        # Lint may already have said why a version cannot be read.
        reported = {(f.path, f.line) for f in self.findings if f.severity == "error"}
        unreadable = VERSION_UNREADABLE.id
        self._add(f for f in findings if f.rule != unreadable or (f.path, f.line) not in reported)
        # Of lint's warning and this error on the same version, the error stays.
        differing = {
            (f.path, f.line, f.column) for f in self.findings if f.rule == VERSION_MISMATCH.id
        }
        self.findings = [
            f
            for f in self.findings
            if f.rule != manifest_versions_differ.id or (f.path, f.line, f.column) not in differing
        ]
        return result

    @cached_property
    def _routing_catalogs(self) -> list[RoutingCatalog]:
        from skill_evals.routing.catalog import RoutingCatalog

        set_progress("reading descriptions")
        agents: Sequence[str | None] = self.settings.agents or [None]
        return [RoutingCatalog(self.selection.catalog, self.settings, agent) for agent in agents]

    def _routing(self, comparison: Comparison | None) -> RoutingResult | None:
        from skill_evals.routing.answers.file import AnswersFile, answers_path
        from skill_evals.routing.run import RoutingCheck, found_cases, named_cases

        stored = AnswersFile(answers_path(self.settings), self.selection.finder.tree)
        routing = RoutingCheck(self.selection, comparison, self.options.earlier, stored.answers)
        cases, routing.findings = named_cases(self.selection, self.settings.cases)
        if not self.settings.cases and self.options.find_cases:
            cases, routing.findings = found_cases(self.selection)
        for routing_catalog in self._routing_catalogs:
            routing.run(routing_catalog, cases)
        if self.options.accept and routing.failing:
            from skill_evals.suites.accept import mark_known_hard

            accepted = mark_known_hard(routing.failing)
            self.options = self.options._replace(accept=False)
            again = self._routing(comparison)
            return again and replace(again, accepted=accepted)
        self._add(routing.findings)
        self._misses = routing.misses
        result = routing.result()
        if result is None:
            self.skipped["routing"] = "there are no trigger cases, no `triggers:` and no git base"
            if len(self.options.parts) == 1 and not self.options.hook:
                remedy = "Give `--cases` or `--base`, or try `overlap`, which needs neither."
                cause = self.skipped["routing"] + routing.passed_over
                raise UsageError(f"nothing to route: {cause}", remedy)
        return result

    def _overlap(self) -> tuple[Pair, ...]:
        from skill_evals.routing.overlap import find_overlaps

        skills = self.selection.skills
        limit = self.options.max_pairs
        closest: dict[tuple[str, str], tuple[Pair, Finding | None]] = {}
        for catalog in self._routing_catalogs:
            for pair, finding in find_overlaps(catalog, skills, self.settings.profile, limit):
                if pair.skills not in closest or pair.score > closest[pair.skills][0].score:
                    closest[pair.skills] = pair, finding
        ranked = sorted(closest.values(), key=lambda item: (-item[0].score, item[0].skills))
        self._add(finding for _, finding in ranked if finding)
        return tuple(pair for pair, _ in ranked[:limit])

    def _neighbours(self) -> tuple[Neighbours, ...]:
        """With several agents, a skill's neighbours in the first that lists it near any."""
        from skill_evals.routing.overlap import nearest_neighbours

        found: dict[str, Neighbours] = {}
        for catalog in self._routing_catalogs:
            for row in nearest_neighbours(catalog, self.selection.skills):
                if row.skill not in found or not found[row.skill].nearest:
                    found[row.skill] = row
        return tuple(found.values())

    def _contest(self) -> Contest | None:
        catalog = self._routing_catalogs[0]
        selected = sorted({catalog.position[skill] for skill in self.selection.skills})
        if len(selected) != 2 or not (self.selection.is_by_name or self.selection.is_partial):
            return None
        from skill_evals.routing.contest import contest
        from skill_evals.routing.run import cases_of

        return contest(catalog, (selected[0], selected[1]), cases_of(self.selection))
