"""A Report as data. `references/report.schema.json` describes it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from skill_evals.model.document import Document
from skill_evals.model.findings import Finding
from skill_evals.model.report import Report
from skill_evals.reports.check import summary
from skill_evals.reports.json import FORMAT_VERSION, attributes

if TYPE_CHECKING:
    from skill_evals.model.routing_results import Move, Pair, RoutingResult, TriggerCaseResult


def to_document(report: Report) -> Document:
    """A key for each part that ran."""
    data: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "summary": {
            "skills": report.skill_count,
            "errors": report.errors,
            "warnings": report.warnings,
            "passed": report.passed,
            "profile": report.profile,
            "baselined": report.baselined,
            "fixed": report.fixed,
            "fixable": report.fixable,
        },
        "findings": [finding_data(finding) for finding in report.findings],
        "skipped": dict(report.skipped),
    }
    if report.skills is not None:
        data["skills"] = [
            {"skill": s.skill, "path": s.path, "status": s.status, "checks": dict(s.checks)}
            for s in report.skills
        ]
        data["regressions"] = [{"skill": s.skill, "path": s.path} for s in report.regressions]
    if report.versions:
        keys = "skill path change before after passed renamed_from plugin unreleased"
        versions = report.versions
        changed = [attributes(row, keys) for row in versions.changed]
        data["versions"] = {"base": versions.base, "changed": changed}
        # Left out when empty, so that a stored report of the base itself still verifies.
        if versions.plugins:
            data["versions"]["plugins"] = [attributes(row, keys) for row in versions.plugins]
        if versions.policies:
            data["versions"]["policies"] = [
                attributes(p, "policy reason") for p in versions.policies
            ]
    if report.routing:
        data["routing"] = _routing(report.routing)
    if report.pairs is not None:
        data["pairs"] = [_pair(pair) for pair in report.pairs]
    if report.neighbours is not None:
        data["neighbours"] = [
            {"skill": row.skill, "nearest": [attributes(n, "skill score") for n in row.nearest]}
            for row in report.neighbours
        ]
    if contest := report.contest:
        data["contest"] = {
            "skills": contest.skills,
            "descriptions": [attributes(text, "text spans") for text in contest.descriptions],
            "prompts": [attributes(p, "prompt scores case skill") for p in contest.prompts],
        }
    return summary.document(report)._replace(data=data)


def finding_data(finding: Finding) -> dict[str, Any]:
    """A finding's public fields."""
    return attributes(finding, "rule severity skill path line column message fix")


def _pair(pair: Pair) -> dict[str, Any]:
    return {
        **attributes(pair, "skills score shared_terms bounded warned"),
        **(attributes(pair, "shared_phrases") if pair.shared_phrases else {}),
    }


def _routing(routing: RoutingResult) -> dict[str, Any]:
    keys = "skill trigger self_score routes collision_with collision_score agent passed"
    return {
        "mode": routing.mode,
        "base": routing.base,
        "cases": [_case(case) for case in routing.cases],
        "triggers": [attributes(trigger, keys) for trigger in routing.triggers],
        "changes": [_move(move) for move in routing.changes],
        "accepted": routing.accepted,
    }


def _case(case: TriggerCaseResult) -> dict[str, Any]:
    keys = "skill expected predicted score passed"
    return {
        **attributes(case, "id passed prompt type path line known_hard"),
        **attributes(case, "winner score runner_up margin confident"),
        "assertions": [attributes(assertion, keys) for assertion in case.assertions],
        **attributes(case, "borrowed agent"),
        # Left out with no stored answer, so that a stored report still verifies.
        **(attributes(case, "model scorer_winner") if case.model else {}),
        **(attributes(case, "stale") if case.stale else {}),
    }


def _move(move: Move) -> dict[str, Any]:
    return {
        **attributes(move, "prompt before after confident"),
        "edits": [attributes(edit, "skill added removed hidden") for edit in move.edits],
        **attributes(move, "case agent"),
        **(attributes(move, "model answer") if move.model else {}),
    }
