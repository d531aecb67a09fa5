"""The skill beside the base, or beside no skill: by case, and over all cases."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from skill_evals.behavior.intervals import difference_interval
from skill_evals.behavior.plan import Arm
from skill_evals.behavior.results import Batch, CaseRuns, has_verdict, scores_of
from skill_evals.behavior.sequential import Count
from skill_evals.harness.engine import Run

Pair = tuple[float, float]


class CaseComparison(NamedTuple):
    """One case in two arms, the skill's first, on the `expectations` that both have.

    `pass_rate` is the share of those that a run met, and `runs` counts the runs that met them all.
    """

    case: str | int
    expectations: int
    pass_rate: Pair
    runs: tuple[Count, Count]

    @property
    def interval(self) -> Pair:
        """The 95% interval of the difference in `pass_rate`."""
        return _interval([self])


class ArmComparison(NamedTuple):
    """The same as means over all expectations, with the tokens and the time of a run."""

    arm: Arm
    cases: Sequence[CaseComparison]
    pass_rate: Pair
    interval: Pair
    tokens: Pair | None
    seconds: Pair


def comparisons(batch: Batch) -> list[ArmComparison]:
    """The comparisons with the skill at the base, and with no skill."""
    arms: tuple[Arm, ...] = ("old_skill", "without_skill")
    found = []
    for arm in arms:
        by_result = {r: case for r in batch.results if (case := _compare_case(r, arm))}
        if by_result:
            found.append(_compare(arm, list(by_result), list(by_result.values())))
    return found


def _compare_case(result: CaseRuns, arm: Arm) -> CaseComparison | None:
    other = {found.text: found for found in result.expectations(arm)}
    shared = [found for found in result.expectations() if found.text in other]
    if not shared or result.error:
        return None
    ours = fmean(found.passes / found.runs for found in shared)
    theirs = fmean(other[found.text].passes / other[found.text].runs for found in shared)
    labels = [found.text for found in shared]
    counts = _meeting(labels, result.runs["with_skill"]), _meeting(labels, result.runs[arm])
    if not all(count.runs for count in counts):
        return None
    return CaseComparison(result.planned.case.id, len(shared), (ours, theirs), counts)


def _meeting(labels: Sequence[str], runs: Sequence[Run]) -> Count:
    graded = list(filter(has_verdict, runs))
    met = [[s.passed for label in labels for s in scores_of(label, [run])] for run in graded]
    return Count(sum(sum(verdicts) == len(labels) for verdicts in met), len(graded))


def _compare(
    arm: Arm, results: Sequence[CaseRuns], cases: Sequence[CaseComparison]
) -> ArmComparison:
    ours = [transcript for result in results for transcript in result.transcripts()]
    theirs = [transcript for result in results for transcript in result.transcripts(arm)]
    tokens = [[t.usage.tokens for t in ts if t.usage.tokens is not None] for ts in (ours, theirs)]
    return ArmComparison(
        arm=arm,
        cases=cases,
        pass_rate=(_mean(cases, 0), _mean(cases, 1)),
        interval=_interval(cases),
        tokens=(fmean(tokens[0]), fmean(tokens[1])) if all(tokens) else None,
        seconds=(fmean(t.seconds for t in ours), fmean(t.seconds for t in theirs)),
    )


def _mean(cases: Sequence[CaseComparison], side: int) -> float:
    total = sum(case.expectations for case in cases)
    return sum(case.pass_rate[side] * case.expectations for case in cases) / total


def _interval(cases: Sequence[CaseComparison]) -> Pair:
    rates = _mean(cases, 0), _mean(cases, 1)
    return difference_interval(rates, (_sample_size(cases, 0), _sample_size(cases, 1)))


def _sample_size(cases: Sequence[CaseComparison], side: int) -> float:
    """Kish's effective number of runs. The expectations of one run tend to fail together."""
    total = sum(case.expectations for case in cases)
    return total**2 / sum(case.expectations**2 / case.runs[side].runs for case in cases)
