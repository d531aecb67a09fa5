"""The JSON of a run: see `references/truth-results.schema.json`. It has no times in it."""

from skill_evals.reports.json import attributes
from skill_evals.truth.results import CaseResult, Evaluation
from skill_evals.truth.store.truth_file import FORMAT_VERSION
from skill_evals.util.paths import display


def versioned(skill: str, **data: object) -> dict[str, object]:
    """What every output starts with."""
    return {"format_version": FORMAT_VERSION, "skill": skill, **data}


def evaluation_data(evaluation: Evaluation) -> dict[str, object]:
    """`skipped` counts all cases with no verdict, and `errors` those of them that broke down."""
    summary = {
        "total": len(evaluation.cases),
        "passed": evaluation.count("pass"),
        "failed": evaluation.count("fail"),
        "skipped": evaluation.count("skip") + evaluation.count("error"),
        "errors": evaluation.count("error"),
        "mode": evaluation.mode,
        "fell_back": evaluation.fell_back,
        "answers": evaluation.agent or "replay",
    }
    return versioned(
        evaluation.skill,
        passed=evaluation.passed,
        summary=summary,
        metrics=dict(evaluation.metrics),
        gates=[
            attributes(g, "name minimum value measured status reason") for g in evaluation.gates
        ],
        cases=[case_data(case, evaluation.agent is not None) for case in evaluation.cases],
        routing=[case_data(case, False) for case in evaluation.routing],
        warnings=list(evaluation.warnings),
    )


def case_data(case: CaseResult, with_response: bool) -> dict[str, object]:
    """A fresh answer is kept nowhere else, so it is given."""
    scores = {
        name: {
            "status": score.status,
            "value": None if score.value is None else round(score.value, 4),
            "details": list(score.details),
        }
        for name, score in case.scores.items()
    }
    blocks = [attributes(done, "language line status output error") for done in case.executions]
    return {
        "id": case.id,
        "passed": case.passed,
        "status": case.status,
        "path": display(case.path),
        "line": case.line,
        "scores": scores,
        "blocks": blocks,
        **({"would_send": list(case.sent)} if case.sent else {}),
        **({"response": case.response} if with_response else {}),
    }
