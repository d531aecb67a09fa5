"""What the runs of a skill add up to: verdicts, rates and flaky cases."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from skill_evals.behavior.plan import Arm, Plan, PlannedCase
from skill_evals.behavior.sequential import Count, Decision
from skill_evals.behavior.skill_types import BREAKS_WITHOUT
from skill_evals.behavior.workspace import RunFolder
from skill_evals.harness.config import AgentSpec
from skill_evals.harness.engine import Run
from skill_evals.harness.errors import AgentError
from skill_evals.harness.transcript import Transcript, Usage
from skill_evals.model.score import Score, Status


class ExpectationResult(NamedTuple):
    """One expectation over the runs that gave it a verdict. The evidence is a failing run's."""

    text: str
    passed: bool
    passes: int
    runs: int
    evidence: str


class Suspect(NamedTuple):
    """An expectation that fails now, beside the git base or the stored run `since`.

    The counts include the reruns. `error` is the fault that kept an undecided one from more.
    """

    case: str | int
    expectation: str
    evidence: str
    since: str
    is_at_base: bool
    before: Count
    now: Count
    decision: Decision
    error: AgentError | None = None

    def to_data(self) -> dict[str, object]:
        """The form in `summary.json` and in the report."""
        return {
            "case": self.case,
            "expectation": self.expectation,
            "evidence": self.evidence,
            "since": self.since,
            "outcome": self.decision,
            "before": {"passes": self.before.passes, "runs": self.before.runs},
            "now": {"passes": self.now.passes, "runs": self.now.runs},
        }


class NumberedRun(NamedTuple):
    """A run, with its place among those of its case."""

    arm: Arm
    number: int
    is_rerun: bool
    run: Run


def scores_of(label: str, runs: Iterable[Run]) -> list[Score]:
    """Each run's verdict on an expectation. Two evals may share a name: it holds where both do."""
    found = []
    for run in runs:
        same = [score for score in run.scores or () if score.label == label]
        failed = [score for score in same if score.status == "fail"]
        if failed or (same and all(score.passed for score in same)):
            found.append((failed or same)[0])
    return found


def has_verdict(run: Run) -> bool:
    """Whether a run passed or failed. One check that failed is enough, whatever else is unknown."""
    return run.has_failed or (run.scores is not None and not run.error)


@dataclass(eq=False)
class CaseRuns:
    """The runs of one case in each arm.

    `reruns` are made only after a failure, so they decide the `suspects` and count in no rate.
    """

    planned: PlannedCase
    min_rate: float
    runs: dict[Arm, list[Run]] = field(default_factory=dict)
    reruns: dict[Arm, list[Run]] = field(default_factory=dict)
    suspects: list[Suspect] = field(default_factory=list)

    @property
    def numbered(self) -> Iterator[NumberedRun]:
        """Every run and rerun."""
        for is_rerun, by_arm in ((False, self.runs), (True, self.reruns)):
            for arm, runs in by_arm.items():
                for number, run in enumerate(runs, 1):
                    yield NumberedRun(arm, number, is_rerun, run)

    @property
    def error(self) -> AgentError | None:
        """Why the case has no verdict, if it has none."""
        errors = (run.error for run in self.runs["with_skill"] if run.error)
        return next(errors) if self.status == "error" else None

    @property
    def graded(self) -> list[Run]:
        """The runs with the skill that have a verdict."""
        return list(filter(has_verdict, self.runs["with_skill"]))

    @property
    def passes(self) -> int:
        """How many of those met every expectation."""
        return sum(run.passed for run in self.graded)

    @property
    def is_flaky(self) -> bool:
        """Whether its runs disagree, or its reruns have put a failure down to chance."""
        by_chance = any(suspect.decision == "flaky" for suspect in self.suspects)
        return by_chance or 0 < self.passes < len(self.graded)

    @property
    def status(self) -> Status:
        """The case's verdict. To pass, most of its runs must have been graded in full."""
        if not all(found.passed for found in self.expectations()):
            return "fail"
        runs = self.runs["with_skill"]
        return "pass" if 2 * sum(not run.error for run in runs) > len(runs) else "error"

    @property
    def unknown(self) -> list[str]:
        """The expectations that have no verdict."""
        known = {found.text for found in self.expectations(with_preconditions=True)}
        labels = [check.label for check in self.planned.case.checks]
        labels += [BREAKS_WITHOUT] if self.planned.needs_baseline_failure else []
        return [label for label in dict.fromkeys(labels) if label not in known]

    @property
    def skills_loaded(self) -> list[str]:
        """The skills that the runs with the skill loaded, each once."""
        return list(dict.fromkeys(name for t in self.transcripts() for name in t.skills))

    def transcripts(self, arm: Arm = "with_skill") -> list[Transcript]:
        """The transcripts of one arm."""
        return [run.transcript for run in self.runs[arm] if run.transcript]

    def count(self, label: str, arm: Arm) -> Count:
        """How often an expectation held in one arm, reruns included."""
        scores = scores_of(label, [*self.runs[arm], *self.reruns.get(arm, ())])
        return Count(sum(score.passed for score in scores), len(scores))

    def expectations(
        self, arm: Arm = "with_skill", with_preconditions: bool = False
    ) -> list[ExpectationResult]:
        """The results in one arm, less the preconditions that hold.

        An expectation has one if most runs gave it a verdict, or if the rest could not save it.
        """
        runs = self.runs.get(arm, [])
        found = []
        for text in dict.fromkeys(score.label for run in runs for score in run.scores or ()):
            each = scores_of(text, runs)
            passes = sum(score.passed for score in each)
            is_lost = (passes + len(runs) - len(each)) / len(runs) < self.min_rate
            if not is_lost and 2 * len(each) <= len(runs):
                continue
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
    earlier_rate: float | None = None
    is_recorded: bool = False
    left_out: int = 0

    @property
    def runs(self) -> Iterable[Run]:
        """Every run and rerun of every arm."""
        return (found.run for result in self.results for found in result.numbered)

    @property
    def model(self) -> str:
        """What the agent says that it used, which for an alias or a default may change."""
        named = (run.transcript.model for run in self.runs if run.transcript)
        return next(filter(None, named), self.agent.model)

    @property
    def usage(self) -> Usage:
        """All that it cost, judging included."""
        return sum((run.usage for run in self.runs), Usage())

    @property
    def expectations(self) -> list[ExpectationResult]:
        """The expectations that have a verdict."""
        return [found for result in self.results for found in result.expectations()]

    @property
    def unknown(self) -> int:
        """How many have none."""
        return sum(len(result.unknown) for result in self.results)

    @property
    def pass_rate(self) -> float | None:
        """The share of all expectations that passed. None if not one has a verdict."""
        verdicts = [found.passed for found in self.expectations]
        return sum(verdicts) / (len(verdicts) + self.unknown) if verdicts else None

    def suspects(self, *decisions: Decision) -> Sequence[Suspect]:
        """The suspected regressions that came to one of these."""
        return [s for result in self.results for s in result.suspects if s.decision in decisions]
