"""Means over the cases, and the gates that they must reach."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from skill_evals.model.score import Score, Status
from skill_evals.truth.results import CaseResult, Gate
from skill_evals.truth.scoring import registry

# `syntax_valid` and `routing_accuracy` stand for these.
_COVERED = (*registry.SYNTAX, "routing_precision", "routing_recall")
_ROUNDING = 1e-9


def metrics_of(cases: Sequence[CaseResult]) -> dict[str, float]:
    """The mean of each metric that was measured. An error counts as 0."""
    found = {name: _measured(cases, name) for name in registry.METRICS}
    return {name: round(_mean(scores), 4) for name, scores in found.items() if scores}


def gates_of(
    cases: Sequence[CaseResult], minimums: Mapping[str, float], reasons: Mapping[str, str]
) -> tuple[Gate, ...]:
    """The manifest's gates. Any other metric must be perfect, so that no failure is missed."""
    ungated = [name for name in registry.METRICS if name not in minimums and name not in _COVERED]
    others = {name: 1.0 for name in ungated if _measured(cases, name)}
    gates = []
    for name, minimum in {**minimums, **others}.items():
        scores = _measured(cases, name)
        if not scores:
            reason = reasons.get(name, "no case has anything for it to check")
            gates.append(Gate(name, minimum, value=None, measured=0, status="skip", reason=reason))
            continue
        mean = _mean(scores)
        status: Status = "pass" if mean + _ROUNDING >= minimum else "fail"
        if any(score.status == "error" for score in scores):
            status = "error"
        gates.append(Gate(name, minimum, round(mean, 4), len(scores), status))
    return tuple(gates)


def _measured(cases: Sequence[CaseResult], name: str) -> list[Score]:
    scores = (case.scores.get(name) for case in cases)
    return [score for score in scores if score and score.value is not None]


def _mean(scores: Sequence[Score]) -> float:
    return fmean(score.value or 0.0 for score in scores)
