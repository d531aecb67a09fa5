"""The JSON of a run: see `references/truth-results.schema.json`. It has no times in it."""

from skill_evals.harness.transcript import Usage
from skill_evals.reports.json import attributes
from skill_evals.truth.results import CaseResult, Evaluation
from skill_evals.truth.store.truth_file import FORMAT_VERSION
from skill_evals.util.paths import display

_GATE_KEYS = "name minimum value measured status reason"


def versioned(skill: str, **data: object) -> dict[str, object]:
    """What every output starts with."""
    return {"format_version": FORMAT_VERSION, "skill": skill, **data}


def evaluation_data(evaluation: Evaluation) -> dict[str, object]:
    """A run as JSON. `skipped` counts all cases with no verdict, `errors` among them."""
    summary = {
        "total": len(evaluation.cases),
        "passed": evaluation.count("pass"),
        "failed": evaluation.count("fail"),
        "skipped": evaluation.count("skip") + evaluation.count("error"),
        "errors": evaluation.count("error"),
        "mode": evaluation.mode,
        "fell_back": evaluation.fell_back,
        "answers": evaluation.agent or "replay",
        **usage_data(evaluation.usage),
    }
    return versioned(
        evaluation.skill,
        passed=evaluation.passed,
        summary=summary,
        metrics=dict(evaluation.metrics),
        gates=[attributes(gate, _GATE_KEYS) for gate in evaluation.gates],
        cases=[case_data(case, evaluation.agent is not None) for case in evaluation.cases],
        routing=[case_data(case, with_response=False) for case in evaluation.routing],
        warnings=list(evaluation.warnings),
    )


def usage_data(usage: Usage) -> dict[str, object]:
    """The key `usage`, if an agent or a judge has told of any."""
    return {} if usage == Usage() else {"usage": usage.to_data()}


def case_data(case: CaseResult, with_response: bool) -> dict[str, object]:
    """A case as JSON, `with_response` if the answer is fresh and so is kept nowhere else."""
    scores = {}
    for name, score in case.scores.items():
        value = None if score.value is None else round(score.value, 4)
        scores[name] = {"status": score.status, "value": value, "details": list(score.details)}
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
        **({"hints": list(case.hints)} if case.hints else {}),
        **({"transcript": display(case.transcript_path)} if case.transcript_path else {}),
        **({"response": case.response} if with_response else {}),
    }
