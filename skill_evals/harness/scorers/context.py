"""What a scorer may look at."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from skill_evals.harness.judges.base import Verdict
from skill_evals.harness.transcript import Transcript
from skill_evals.model.score import Scorer
from skill_evals.suites.checks import Criterion
from skill_evals.suites.mocks import Mock


class RunContext(NamedTuple):
    """A finished run, the mocks that applied to it, and the judge's verdicts on it."""

    transcript: Transcript
    mocks: Sequence[Mock]
    verdict_on: Callable[[Criterion], Verdict]


# The Scorer of each kind of check.
Scorers = dict[type, Scorer[Any, RunContext]]
