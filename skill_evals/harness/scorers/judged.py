"""The scorer of a criterion in prose."""

import operator
from typing import Any

from skill_evals.harness.scorers.context import RunContext
from skill_evals.model.score import Score, Scorer
from skill_evals.suites.checks import Criterion

_COMPARE = {"gte": operator.ge, "gt": operator.gt, "lte": operator.le, "lt": operator.lt}
_SIGNS = {"gte": ">=", "gt": ">", "lte": "<=", "lt": "<"}


def score_criterion(criterion: Criterion, run: RunContext) -> Score:
    """Whether the judge's verdict is the expected one, or its score reaches the threshold."""
    value, quote, reason = run.verdict_on(criterion)
    evidence = [reason, f'"{quote}"' if quote else ""]
    passed = value == criterion.expected
    if scale := criterion.scale:
        passed = _COMPARE[scale.comparator](value, scale.threshold)
        needs = f"{_SIGNS[scale.comparator]} {scale.threshold:g}"
        evidence.insert(0, f"Scored {value:g}, and needs {needs}.")
    return Score.verdict(criterion.label, passed, " ".join(filter(None, evidence)), value)


SCORERS: dict[type, Scorer[Any, RunContext]] = {
    Criterion: Scorer("judged", score_criterion, needs_judge=True)
}
