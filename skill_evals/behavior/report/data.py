"""The JSON of `test`. `references/test-report.schema.json` describes it."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import Any

from skill_evals.behavior.results import Batch, CaseRuns, interval
from skill_evals.harness.transcript import Usage
from skill_evals.util.paths import display

FORMAT_VERSION = 1


def report_data(batches: Sequence[Batch], verdict: str) -> dict[str, Any]:
    """The report. Cases and regressions are flat lists, each with its skill, agent and model."""
    cases = [_case(batch, result) for batch in batches for result in batch.results]
    statuses = Counter(case["status"] for case in cases)
    regressed = [
        {**_about(batch), **regression.to_data(), "case": str(regression.case)}
        for batch in batches
        for regression in batch.regressions
    ]
    return {
        "format_version": FORMAT_VERSION,
        "summary": {
            "verdict": verdict,
            "cases": len(cases),
            "passed": statuses["pass"],
            "failed": statuses["fail"],
            "errors": statuses["error"],
            "flaky": sum(case["flaky"] for case in cases),
            "regressed": len(regressed),
            "usage": sum((batch.usage for batch in batches), Usage()).to_data(),
        },
        "skills": list(map(_skill, batches)),
        "cases": cases,
        "regressed": regressed,
    }


def _about(batch: Batch) -> dict[str, str]:
    agent = batch.agent.shown_name
    return {"skill": batch.plan.target.label, "agent": agent, "model": batch.model}


def _skill(batch: Batch) -> dict[str, Any]:
    def pair(values: tuple[float, float] | None) -> dict[str, float] | None:
        return values and {"skill": round(values[0], 4), "other": round(values[1], 4)}

    verdicts = [found.passed for found in batch.expectations]
    return {
        **_about(batch),
        "type": batch.plan.target.type.type,
        "pass_rate": round(sum(verdicts) / len(verdicts), 4) if verdicts else None,
        "earlier_pass_rate": batch.earlier_rate and round(batch.earlier_rate, 4),
        "comparisons": [
            {
                "against": found.arm,
                "cases": found.cases,
                "pass_rate": pair(found.pass_rate),
                "tokens": pair(found.tokens),
                "seconds": pair(found.seconds),
            }
            for found in batch.comparisons
        ],
        "usage": batch.usage.to_data(),
        "folder": display(batch.folder.path) if os.path.isdir(batch.folder.path) else None,
    }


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
            for e in result.expectations()
        ],
        "skills_loaded": result.skills_loaded,
        "usage": sum((t.usage for t in result.transcripts()), Usage()).to_data(),
        "seconds": round(sum(t.seconds for t in result.transcripts()), 3),
        "error": error and {"kind": error.kind, "message": error.message, "remedy": error.remedy},
    }
