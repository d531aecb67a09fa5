"""What the runs of a skill add up to: rates, flaky cases, and regressions."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from skill_evals.behavior.plan import Arm, Plan, PlannedCase
from skill_evals.behavior.workspace import RunFolder
from skill_evals.harness.config import AgentSpec
from skill_evals.harness.engine import Run
from skill_evals.harness.errors import AgentError
from skill_evals.harness.transcript import Transcript, Usage
from skill_evals.model.score import Status

_Z = 1.959964


def interval(passes: int, runs: int) -> tuple[float, float]:
    """Wilson's 95% interval, which stays honest at 0 of 3 and at 3 of 3."""
    centre = (passes + _Z**2 / 2) / (runs + _Z**2)
    spread = _Z * math.sqrt(passes * (runs - passes) / runs + _Z**2 / 4) / (runs + _Z**2)
    return round(max(centre - spread, 0), 4), round(min(centre + spread, 1), 4)


class ExpectationResult(NamedTuple):
    """One expectation over all runs. The evidence is that of a failing run, if there is one."""

    text: str
    passed: bool
    passes: int
    runs: int
    evidence: str


class Regression(NamedTuple):
    """An expectation that fails now, and passed in the run or at the git base `since`."""

    case: str | int
    expectation: str
    evidence: str
    since: str

    def to_data(self) -> dict[str, object]:
        """The form in `summary.json` and in the report."""
        return {
            "case": self.case,
            "expectation": self.expectation,
            "evidence": self.evidence,
            "since": self.since,
        }


class ArmComparison(NamedTuple):
    """The skill beside another arm, as means over the cases and expectations that both have."""

    arm: Arm
    cases: int
    pass_rate: tuple[float, float]
    tokens: tuple[float, float] | None
    seconds: tuple[float, float]


@dataclass(eq=False)
class CaseRuns:
    """The runs of one case in each arm."""

    planned: PlannedCase
    min_rate: float
    runs: dict[Arm, list[Run]] = field(default_factory=dict)

    @property
    def error(self) -> AgentError | None:
        """Why some run has no verdict."""
        return next((run.error for runs in self.runs.values() for run in runs if run.error), None)

    @property
    def graded(self) -> list[Run]:
        """The runs with the skill that have a verdict."""
        return [run for run in self.runs["with_skill"] if run.scores is not None]

    @property
    def passes(self) -> int:
        """How many of those met every expectation."""
        return sum(run.passed for run in self.graded)

    @property
    def is_flaky(self) -> bool:
        """Whether its runs disagree."""
        return 0 < self.passes < len(self.graded)

    @property
    def status(self) -> Status:
        """The case's verdict. An error in any run leaves it with none."""
        if self.error:
            return "error"
        return "pass" if all(found.passed for found in self.expectations()) else "fail"

    @property
    def skills_loaded(self) -> list[str]:
        """The skills that the runs with the skill loaded, each once."""
        return list(dict.fromkeys(name for t in self.transcripts() for name in t.skills))

    def transcripts(self, arm: Arm = "with_skill") -> list[Transcript]:
        """The transcripts of one arm."""
        return [run.transcript for run in self.runs[arm] if run.transcript]

    def expectations(
        self, arm: Arm = "with_skill", with_preconditions: bool = False
    ) -> list[ExpectationResult]:
        """The results in one arm, less the preconditions that hold. After an error, none."""
        runs = [] if self.error else [run.scores or [] for run in self.runs.get(arm, ())]
        found = []
        for text in dict.fromkeys(score.label for scores in runs for score in scores):
            # Two evals may share a name. Then it holds where both do.
            by_run = ([score for score in scores if score.label == text] for scores in runs)
            each = [min(same, key=lambda score: score.passed) for same in by_run if same]
            passes = sum(score.passed for score in each)
            worst = min(each, key=lambda score: score.passed)
            if with_preconditions or not (worst.is_precondition and worst.passed):
                passed = passes / len(each) >= self.min_rate
                found.append(ExpectationResult(text, passed, passes, len(each), worst.evidence))
        return found


@dataclass(eq=False)
class Batch:
    """One skill on one agent and model.

    `earlier_rate` is the pass rate that the same expectations had before, if any had a verdict.
    `left_out` counts the cases that a run which is graded again never had.
    """

    plan: Plan
    agent: AgentSpec
    workspace: str
    folder: RunFolder
    results: list[CaseRuns] = field(default_factory=list)
    regressions: list[Regression] = field(default_factory=list)
    earlier_rate: float | None = None
    is_recorded: bool = False
    left_out: int = 0

    @property
    def runs(self) -> Iterable[Run]:
        """Every run of every arm."""
        return (run for result in self.results for runs in result.runs.values() for run in runs)

    @property
    def model(self) -> str:
        """What the agent says that it used, which for an alias or a default may change."""
        named = (run.transcript.model for run in self.runs if run.transcript)
        return next(filter(None, named), self.agent.model)

    @property
    def usage(self) -> Usage:
        """All that it cost, judging included."""
        return sum((run.usage for run in self.runs), Usage())

    @cached_property
    def expectations(self) -> list[ExpectationResult]:
        """The expectations of all cases that have a verdict."""
        return [found for result in self.results for found in result.expectations()]

    @property
    def comparisons(self) -> list[ArmComparison]:
        """The comparisons with the skill at the base, and with no skill."""
        arms: tuple[Arm, ...] = ("old_skill", "without_skill")
        by_arm = {arm: [r for r in self.results if arm in r.runs and not r.error] for arm in arms}
        return [_compare(results, arm) for arm, results in by_arm.items() if results]


def _compare(results: Sequence[CaseRuns], arm: Arm) -> ArmComparison:
    rates: list[tuple[float, float]] = []
    for result in results:
        other = {found.text: found.passes / found.runs for found in result.expectations(arm)}
        shared = [found for found in result.expectations() if found.text in other]
        rates += [(found.passes / found.runs, other[found.text]) for found in shared]
    ours = [transcript for result in results for transcript in result.transcripts()]
    theirs = [transcript for result in results for transcript in result.transcripts(arm)]
    tokens = [[t.usage.tokens for t in ts if t.usage.tokens is not None] for ts in (ours, theirs)]
    return ArmComparison(
        arm=arm,
        cases=len(results),
        pass_rate=(fmean(rate for rate, _ in rates), fmean(rate for _, rate in rates)),
        tokens=(fmean(tokens[0]), fmean(tokens[1])) if all(tokens) else None,
        seconds=(fmean(t.seconds for t in ours), fmean(t.seconds for t in theirs)),
    )
