"""The JSON of `test`. `references/test-report.schema.json` describes it."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import Any

from skill_evals.behavior.comparison import ArmComparison, comparisons
from skill_evals.behavior.intervals import interval
from skill_evals.behavior.report.failures import failed_runs, hints, transcript_path
from skill_evals.behavior.results import Batch, CaseRuns
from skill_evals.behavior.sequential import REPORTED, Decision
from skill_evals.harness.errors import AgentError
from skill_evals.harness.transcript import Usage
from skill_evals.util.paths import display

FORMAT_VERSION = 1


def report_data(batches: Sequence[Batch], verdict: str, fail_on: str) -> dict[str, Any]:
    """The report. Cases and regressions are flat lists, each with its skill, agent and model."""
    cases = [_case(batch, result) for batch in batches for result in batch.results]
    statuses = Counter(case["status"] for case in cases)
    regressed = _suspects(batches, "regressed")
    return {
        "format_version": FORMAT_VERSION,
        "summary": {
            "verdict": verdict,
            "fail_on": fail_on,
            "cases": len(cases),
            "passed": statuses["pass"],
            "failed": statuses["fail"],
            "errors": statuses["error"],
            "flaky": sum(case["flaky"] for case in cases),
            "regressed": len(regressed),
            "undecided": len(_suspects(batches, "undecided")),
            "usage": sum((batch.usage for batch in batches), Usage()).to_data(),
        },
        "skills": list(map(_skill, batches)),
        "cases": cases,
        "regressed": regressed,
        "suspected": _suspects(batches, *REPORTED),
    }


def _suspects(batches: Sequence[Batch], *decisions: Decision) -> list[dict[str, object]]:
    return [
        {**_about(batch), **suspect.to_data(), "case": str(suspect.case)}
        for batch in batches
        for suspect in batch.suspects(*decisions)
    ]


def _about(batch: Batch) -> dict[str, str]:
    agent = batch.agent.shown_name
    return {"skill": batch.plan.target.label, "agent": agent, "model": batch.model}


def _skill(batch: Batch) -> dict[str, Any]:
    runs = [run.passed for result in batch.results for run in result.graded]
    cases = [result.status == "pass" for result in batch.results]
    return {
        **_about(batch),
        "type": batch.plan.target.type.type,
        "pass_rate": batch.pass_rate and round(batch.pass_rate, 4),
        "case_pass_rate": round(sum(cases) / len(cases), 4) if runs else None,
        "run_pass_rate": round(sum(runs) / len(runs), 4) if runs else None,
        "earlier_pass_rate": batch.earlier_rate and round(batch.earlier_rate, 4),
        "comparisons": list(map(_comparison, comparisons(batch))),
        "usage": batch.usage.to_data(),
        "folder": display(batch.folder.path) if os.path.isdir(batch.folder.path) else None,
    }


def _comparison(found: ArmComparison) -> dict[str, Any]:
    def pair(values: tuple[float, float] | None) -> dict[str, float] | None:
        return values and {"skill": round(values[0], 4), "other": round(values[1], 4)}

    return {
        "against": found.arm,
        "cases": len(found.cases),
        "pass_rate": pair(found.pass_rate),
        "interval": found.interval,
        "tokens": pair(found.tokens),
        "seconds": pair(found.seconds),
        "by_case": [
            {
                "id": str(case.case),
                "pass_rate": pair(case.pass_rate),
                "interval": case.interval,
                "passes": pair((case.runs[0].passes, case.runs[1].passes)),
                "runs": pair((case.runs[0].runs, case.runs[1].runs)),
            }
            for case in found.cases
        ],
    }


def _error(error: AgentError) -> dict[str, str]:
    return {"kind": error.kind, "message": error.message, "remedy": error.remedy}


def _case(batch: Batch, result: CaseRuns) -> dict[str, Any]:
    case = result.planned.case
    error = result.error
    return {
        "id": str(case.id),
        **_about(batch),
        "path": display(case.path),
        "line": case.line,
        "prompt": case.prompt,
        "tags": case.tags,
        "status": result.status,
        "passed": result.status == "pass",
        "flaky": result.is_flaky,
        "runs": len(result.graded),
        "passes": result.passes,
        "interval": interval(result.passes, len(result.graded)) if result.graded else None,
        "expectations": [
            {"text": e.text, "passed": e.passed}
            | {"passes": e.passes, "runs": e.runs, "evidence": e.evidence}
            | {"hints": hints(batch, result, e.text)}
            for e in result.expectations()
        ],
        "no_verdict": result.unknown,
        "skills_loaded": result.skills_loaded,
        "usage": sum((t.usage for t in result.transcripts()), Usage()).to_data(),
        "seconds": round(sum(t.seconds for t in result.transcripts()), 3),
        "error": error and _error(error),
        "faults": [
            {"arm": arm, "run": number, "rerun": is_rerun, **_error(run.error)}
            for arm, number, is_rerun, run in result.numbered
            if run.error
        ],
        "transcripts": [transcript_path(batch, result, found) for found in failed_runs(result)],
    }
