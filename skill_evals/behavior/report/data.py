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
    """Cases and regressions stand in flat lists, each with its skill, agent and model."""
    cases = [_case(batch, case) for batch in batches for case in batch.cases]
    tally = Counter(case["status"] for case in cases)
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
            "passed": tally["pass"],
            "failed": tally["fail"],
            "errors": tally["error"],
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
    passed, total = sum(found.passed for found in batch.expectations), len(batch.expectations)

    def pair(values: tuple[float, float] | None) -> dict[str, float] | None:
        return values and {"skill": round(values[0], 4), "other": round(values[1], 4)}

    return {
        **_about(batch),
        "type": batch.plan.target.type.type,
        "pass_rate": round(passed / total, 4) if total else None,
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


def _case(batch: Batch, case: CaseRuns) -> dict[str, Any]:
    scenario, fault, runs = case.case.scenario, case.fault, len(case.graded)
    transcripts = [run.transcript for run in case.runs["with_skill"] if run.transcript]
    return {
        "id": str(scenario.id),
        **_about(batch),
        "path": display(scenario.path),
        "line": scenario.line,
        "prompt": scenario.prompt,
        "tags": scenario.tags,
        "status": case.status,
        "passed": case.status == "pass",
        "flaky": case.is_flaky,
        "runs": runs,
        "passes": case.passes,
        "interval": interval(case.passes, runs) if runs else None,
        "expectations": [
            {
                "text": e.text,
                "passed": e.passed,
                "passes": e.passes,
                "runs": e.runs,
                "evidence": e.evidence,
            }
            for e in case.expectations()
        ],
        "skills_loaded": list(dict.fromkeys(name for t in transcripts for name in t.skills)),
        "usage": sum((t.usage for t in transcripts), Usage()).to_data(),
        "seconds": round(sum(t.seconds for t in transcripts), 3),
        "error": fault and {"kind": fault.kind, "message": fault.message, "remedy": fault.remedy},
    }
