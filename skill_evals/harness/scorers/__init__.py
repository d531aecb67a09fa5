"""From a transcript to a Score for each check of its case."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from skill_evals.harness.judges.base import Verdict
from skill_evals.harness.scorers import judged, text, tools
from skill_evals.harness.scorers.context import RunContext
from skill_evals.harness.transcript import Transcript
from skill_evals.model.score import Score, Scorer
from skill_evals.suites.checks import Check, Criterion
from skill_evals.suites.mocks import Mock

# The Scorer of each kind of check.
SCORERS: Mapping[type, Scorer[Any, RunContext]] = {
    **tools.SCORERS,
    **text.SCORERS,
    **judged.SCORERS,
}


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
