"""The report for programs. `references/report.schema.json` describes it."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from skill_evals.core.findings import Finding
from skill_evals.core.report import Report

if TYPE_CHECKING:
    from skill_evals.core.routing_results import CaseResult, RoutingResult

FORMAT_VERSION = 1


def dumps(data: object, pretty: bool = True) -> str:
    """JSON with its text unescaped, and a final line end."""
    return json.dumps(data, indent=2 if pretty else None, ensure_ascii=False) + "\n"


def write(report: Report) -> str:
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
        data["versions"] = asdict(report.versions)
    if report.routing:
        data["routing"] = _routing(report.routing)
    if report.pairs is not None:
        data["pairs"] = [asdict(pair) for pair in report.pairs]
    return dumps(data)


def finding_data(finding: Finding) -> dict[str, Any]:
    """A finding's public fields."""
    keys = ("rule", "severity", "skill", "path", "line", "column", "message", "fix")
    return {key: getattr(finding, key) for key in keys}


def _routing(routing: RoutingResult) -> dict[str, Any]:
    return {
        "mode": routing.mode,
        "base": routing.base,
        "cases": [_case(case) for case in routing.cases],
        "triggers": [{**asdict(trigger), "passed": trigger.passed} for trigger in routing.triggers],
        "changes": [asdict(move) for move in routing.changes],
        "accepted": routing.accepted,
    }


def _case(case: CaseResult) -> dict[str, Any]:
    assertions = [{**vars(assertion), "passed": assertion.passed} for assertion in case.assertions]
    return {"id": case.id, "passed": case.passed, **vars(case), "assertions": assertions}
