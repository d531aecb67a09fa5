"""All the checks of a case on one run."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from skill_evals.harness.judges.base import Verdict
from skill_evals.harness.scorers import checks
from skill_evals.harness.scorers.checks import Grade
from skill_evals.harness.transcript import Transcript
from skill_evals.suites.agent_case import (
    AnswerFormat,
    Called,
    Check,
    Contains,
    Criterion,
    Loads,
    ToolFlow,
)
from skill_evals.suites.mocks import Mock

_COMPARE = {"gte": operator.ge, "gt": operator.gt, "lte": operator.le, "lt": operator.lt}
_SIGNS = {"gte": ">=", "gt": ">", "lte": "<=", "lt": "<"}


def grade(
    wanted: Sequence[Check],
    transcript: Transcript,
    judge: Callable[[Sequence[Criterion]], Sequence[Verdict]],
    mocks: Sequence[Mock] = (),
) -> list[Grade]:
    """A grade for each check, in order. The judge is asked once, and only if there is prose."""
    plain = [None if isinstance(c, Criterion) else _plain(c, transcript, mocks) for c in wanted]
    criteria = [check for check in wanted if isinstance(check, Criterion)]
    verdicts = judge(criteria) if criteria else []
    judged = map(_judged, criteria, verdicts)
    return [found or next(judged) for found in plain]


def _plain(
    check: Loads | ToolFlow | Contains | AnswerFormat | Called,
    transcript: Transcript,
    mocks: Sequence[Mock],
) -> Grade:
    if isinstance(check, Loads):
        return checks.check_loads(check, transcript)
    if isinstance(check, ToolFlow):
        return checks.check_flow(check, transcript)
    if isinstance(check, Contains):
        return checks.check_contains(check, transcript)
    if isinstance(check, AnswerFormat):
        return checks.check_shape(check, transcript)
    return checks.check_called(check, transcript, mocks)


def _judged(criterion: Criterion, verdict: Verdict) -> Grade:
    said, scale = [verdict.reason, f'"{verdict.quote}"' * bool(verdict.quote)], criterion.scale
    passed = verdict.value == criterion.expected
    if scale:
        passed = _COMPARE[scale.comparator](verdict.value, scale.threshold)
        needs = f"{_SIGNS[scale.comparator]} {scale.threshold:g}"
        said.insert(0, f"Scored {verdict.value:g}, and needs {needs}.")
    return Grade(criterion.label, passed, " ".join(filter(None, said)), verdict.value)
