"""The routing check: cases, declared triggers and the effect of edits, for each agent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import usage_error
from skill_evals.model.findings import FILE_START, Finding, Span
from skill_evals.model.routing_results import (
    Mode,
    Move,
    RoutingResult,
    TriggerCaseResult,
    TriggerResult,
)
from skill_evals.routing.answers.file import StoredAnswer
from skill_evals.routing.answers.verdicts import ModelVerdicts, with_stale_note
from skill_evals.routing.assertions import ResolvedCase, judge_trigger, resolve_case, score_case
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.messages import Messages
from skill_evals.routing.misses import FindingKey, Miss, key_of
from skill_evals.routing.rules import PROMPT_MISSED
from skill_evals.routing.scorer.model import Query
from skill_evals.suites.binding import BoundCase, bind
from skill_evals.suites.loading import read_named_suite
from skill_evals.suites.rules import CASES_PASSED_OVER, findings_of
from skill_evals.suites.search import PassedOver, SuiteSearch
from skill_evals.suites.trigger_case import TriggerCase
from skill_evals.util.text import count

if TYPE_CHECKING:
    from skill_evals.routing.edits import Edits
    from skill_evals.routing.evidence import Conflict
    from skill_evals.vcs.comparison import Comparison


def cases_of(selection: Selection) -> list[BoundCase]:
    """The cases that the settings name, or else those that are found."""
    files = selection.settings.cases
    return (named_cases(selection, files) if files else found_cases(selection))[0]


def named_cases(
    selection: Selection, paths: Sequence[str], only_ours: bool = False
) -> tuple[list[BoundCase], list[Finding]]:
    """The cases of files that were asked for, and their unread keys. A problem is a UsageError."""
    cases = []
    findings: list[Finding] = []
    for path in dict.fromkeys(paths):
        for suite in read_named_suite(path, only_ours).by_file:
            found, problems = bind(suite, selection.catalog, selection.skills)
            if problems:
                raise usage_error([(suite.path, problem) for problem in problems])
            cases += found
            holder = selection.catalog.holder(suite.path)
            findings += findings_of(suite, (), holder, selection.settings.profile)
    findings += _passed_over_findings(_unlabelled(cases, selection), selection)
    return [bound for bound in cases if bound.case.is_labelled], findings


def found_cases(selection: Selection) -> tuple[list[BoundCase], list[Finding]]:
    """The cases of the files found near the catalog. A problem in one is a finding."""
    catalog = selection.catalog
    selected = set(selection.skills)
    cases: list[BoundCase] = []
    findings: list[Finding] = []
    search = SuiteSearch(selection)
    for suite in search.suites:
        found, problems = bind(suite, catalog)
        if len(problems) > len(suite.problems):  # a name may be that of a skill outside the paths
            problems = bind(suite, selection.project)[1]
        cases += found
        holder = catalog.holder(suite.path)
        if not selection.is_partial or holder in selected or holder is None:
            findings += findings_of(suite, problems, holder, selection.settings.profile)
    passed_over = [*search.passed_over, *_unlabelled(cases, selection)]
    findings += _passed_over_findings(passed_over, selection)
    return [bound for bound in cases if bound.case.is_labelled], findings


def _unlabelled(cases: Sequence[BoundCase], selection: Selection) -> list[PassedOver]:
    """The files of the selected skills' cases that only an agent can be tested with."""
    selected = set(selection.skills)
    own = (bound.case for bound in cases if not selected.isdisjoint(bound.owners))
    paths = [case.path for case in own if not case.is_labelled]
    cause = "no trigger label names a skill of this catalog"
    fix = "`skill-evals test` runs them. `references/runner-formats.md` lists the trigger labels."
    subject = count(len(paths), "case")
    return [PassedOver("no label", subject, cause, fix, sorted(set(paths)))] if paths else []


def _passed_over_findings(found: Sequence[PassedOver], selection: Selection) -> Iterator[Finding]:
    profile = selection.settings.profile
    for passed in found:
        message = passed.message(selection.root)
        path = passed.paths[0]
        yield CASES_PASSED_OVER.finding(
            profile, None, path, FILE_START, message, passed.fix, passed.name
        )


def declared_triggers(
    catalog: RoutingCatalog, skills: Sequence[Skill], only: frozenset[int] | None = None
) -> Iterator[tuple[Skill, Span, TriggerResult]]:
    """Each phrase under these skills' `triggers:`, with its verdict."""
    phrases: dict[tuple[int, str], tuple[Skill, Span]] = {}
    for skill in skills:
        owner = catalog.position[skill]
        if catalog.entries[owner].visible:
            for node in skill.triggers:
                phrases.setdefault((owner, node.text or ""), (skill, node.span))
    ordered = sorted(phrases, key=lambda key: key[0])
    queries = [Query(text, (owner,), only or catalog.pool([owner])) for owner, text in ordered]
    for key, ranking in zip(ordered, catalog.router.rank(queries), strict=True):
        yield *phrases[key], judge_trigger(*key, ranking, catalog)


def _is_clear(resolved: ResolvedCase, result: TriggerCaseResult, catalog: RoutingCatalog) -> bool:
    """Whether a verdict rests on more than a close call. An unlisted skill cannot win at all."""
    expected = [at for _, entries in resolved.trigger for at in entries]
    is_unlisted = bool(expected) and not any(catalog.entries[at].visible for at in expected)
    return result.confident or bool(result.model) or is_unlisted


@dataclass
class RoutingCheck:
    """The routing check, with its results so far. `failing` holds our own cases that fail.

    With no `comparison`, edits are those since the catalog `earlier`, if one is given.
    A fresh one of the stored `answers` replaces the scorer's verdict.
    """

    selection: Selection
    comparison: Comparison | None
    earlier: Catalog | None = None
    answers: Sequence[StoredAnswer] = ()
    model_verdicts: list[ModelVerdicts] = field(default_factory=list)
    cases: list[TriggerCaseResult] = field(default_factory=list)
    triggers: list[TriggerResult] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    failing: list[TriggerCase] = field(default_factory=list)
    misses: dict[FindingKey, Miss] = field(default_factory=dict)
    edited: int = 0

    @property
    def mode(self) -> Mode:
        """How cases are judged."""
        return "threshold" if self.selection.settings.threshold else "ranking"

    @property
    def passed_over(self) -> str:
        """The end of a message that says that there are no cases: the files that gave none."""
        return "".join(f"; {finding.message}" for finding in self._notes)

    @property
    def _notes(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.rule == CASES_PASSED_OVER.id]

    def result(self) -> RoutingResult | None:
        """What was checked, or None if there was nothing to check."""
        base = "the start" if self.earlier else None
        if self.comparison:
            base = self.comparison.base.name
        if not (self.cases or self.triggers or base or len(self.findings) > len(self._notes)):
            return None
        return RoutingResult(
            self.mode, tuple(self.cases), tuple(self.triggers), base, self.edited, tuple(self.moves)
        )

    def run(self, catalog: RoutingCatalog, cases: Sequence[BoundCase]) -> None:
        """Check one agent's catalog. Everything competes; only the selected skills are reported."""
        selection = self.selection
        messages = Messages(catalog, selection.settings.profile, self.mode)
        verdicts = ModelVerdicts(catalog, self.answers, selection.settings.profile, self.mode)
        self.model_verdicts.append(verdicts)
        selected = {catalog.position[skill] for skill in selection.skills}
        resolved_cases = [resolve_case(case, catalog) for case in cases]
        edits = self._edits(catalog)
        changes = None
        conflicts: list[Conflict] = []
        if edits:
            from skill_evals.routing.diff import diff_routing
            from skill_evals.routing.evidence import find_conflicts

            changes = diff_routing(edits, cases, resolved_cases, self.mode)
            conflicts = find_conflicts(edits, changes.clashes)
        warned = {(conflict.rival, conflict.owner) for conflict in conflicts if conflict.is_warned}
        rankings = catalog.router.rank([case.query for case in resolved_cases])
        for position, (resolved, ranking) in enumerate(zip(resolved_cases, rankings, strict=True)):
            broken = changes.broken.get(position) if changes else None
            about = {*resolved.query.wanted, *(ranking.top[:1] if broken else ())}
            if selection.is_partial and not about & selected:
                continue
            result = score_case(resolved, ranking, catalog, self.mode)
            result = verdicts.case(resolved, ranking, result, is_broken=bool(broken))
            is_clear = _is_clear(resolved, result, catalog)
            if broken and result.borrowed and not (is_clear or broken.is_clear):
                # A close call on both sides breaks nothing, unless there is other evidence.
                broken = broken if (ranking.winner, broken.old) in warned else None
            if edits:
                broken = verdicts.broken(cases[position], result, edits, broken)
            if result.model:
                finding = verdicts.finding(resolved, result, broken)
            else:
                finding = with_stale_note(messages.case(resolved, ranking, result, broken), result)
            self._record(resolved.case, result, finding, is_clear)
        for skill, at, verdict in declared_triggers(catalog, selection.skills):
            self.triggers.append(verdict)
            if not verdict.passed:
                self.findings.append(messages.trigger(skill, at, verdict))
        if edits and changes:
            self.edited = max(self.edited, len(edits.edited) + len(edits.removed))
            whole = not selection.is_partial
            moves = [move for move, entries in changes.moves if whole or entries & selected]
            self.moves += map(verdicts.move, moves)
            conflicts = [c for c in conflicts if {c.rival, c.owner} & selected]
            conflicts = [c for c in conflicts if not catalog.is_allowed(c.rival, c.owner)]
            self.findings += map(messages.conflict, verdicts.conflicts(conflicts))

    def _record(
        self, case: TriggerCase, result: TriggerCaseResult, finding: Finding | None, is_clear: bool
    ) -> None:
        self.cases.append(result)
        if finding:
            self.findings.append(finding)
        if finding and finding.rule == PROMPT_MISSED.id:
            self.misses[key_of(finding)] = Miss(result, is_clear)
        if not (result.passed or result.known_hard or result.borrowed):
            self.failing.append(case)

    def _edits(self, catalog: RoutingCatalog) -> Edits | None:
        comparison = self.comparison
        if not (comparison.changes_listing() if comparison else self.earlier):
            return None
        from skill_evals.routing.edits import Edits

        earlier = comparison.catalog if comparison else self.earlier
        assert earlier is not None
        before = RoutingCatalog(earlier, self.selection.settings, catalog.agent)
        return Edits(before, catalog, comparison.renamed if comparison else {})
