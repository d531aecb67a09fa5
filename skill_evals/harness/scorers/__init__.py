"""From a transcript to a Score for each check of its case."""

import operator
from collections.abc import Callable, Sequence
from functools import cache

from skill_evals.harness.judges.base import Verdict
from skill_evals.harness.scorers import text, tools
from skill_evals.harness.scorers.context import RunContext
from skill_evals.harness.transcript import Transcript
from skill_evals.model.score import Score, Scorer
from skill_evals.suites.checks import Check, Criterion
from skill_evals.suites.mocks import Mock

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


SCORERS = tools.SCORERS | text.SCORERS
SCORERS[Criterion] = Scorer("judged", score_criterion, needs_judge=True)


def needs_judge(checks: Sequence[Check]) -> bool:
    """Whether scoring these calls a model."""
    return any(SCORERS[type(check)].needs_judge for check in checks)


def score_checks(
    checks: Sequence[Check],
    transcript: Transcript,
    judge: Callable[[Sequence[Criterion]], Sequence[Verdict]],
    mocks: Sequence[Mock] = (),
) -> list[Score]:
    """A score for each check, in order. The judge is asked once, after all that is free."""
    criteria = [check for check in checks if isinstance(check, Criterion)]

    @cache
    def verdicts() -> dict[int, Verdict]:
        return dict(zip(map(id, criteria), judge(criteria), strict=True))

    run = RunContext(transcript, mocks, lambda criterion: verdicts()[id(criterion)])
    free_first = sorted(checks, key=lambda check: needs_judge([check]))
    scores = {id(check): SCORERS[type(check)].score(check, run) for check in free_first}
    return [score for check in checks if (score := scores[id(check)])]
