"""What a run finds. Passed, failed and not checked are three outcomes; an error is a fourth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from skill_evals.harness.transcript import Usage
from skill_evals.model.score import CaseRef, Score, Status

Mode = Literal["databricks", "local", "dry_run"]
MODES: tuple[Mode, ...] = ("databricks", "local", "dry_run")


class SyntaxCheck(NamedTuple):
    """The syntax of one statement or cell. `skip` is unverified."""

    status: Status
    message: str = ""
    line: int = 1


@dataclass(frozen=True)
class Execution:
    """What became of some code. `skip` means that it was not run, and `error` then says why.

    A service that failed is no outcome of the code: an executor raises ServiceError for that.
    """

    status: Literal["pass", "fail", "skip"]
    output: str = ""
    error: str = ""
    rows: Sequence[Sequence[str | None]] = ()
    seconds: float = 0.0
    compute: Mapping[str, str] = field(default_factory=dict)
    language: str = ""
    line: int = 1

    @property
    def success(self) -> bool:
        """Whether it ran without an error."""
        return self.status == "pass"


@dataclass(frozen=True)
class CaseResult:
    """One case's scores. `sent` is what a dry run would send, and `notes` what it would skip."""

    id: str
    prompt: str
    path: str
    line: int
    scores: Mapping[str, Score]
    response: str | None = None
    executions: tuple[Execution, ...] = ()
    sent: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()  # what the terms of the agent's run may have to do with a failure
    transcript_path: str | None = None

    @property
    def status(self) -> Status:
        """The worst status of its scores."""
        found = {score.status for score in self.scores.values()}
        order: tuple[Status, ...] = ("error", "fail", "pass")
        return next((status for status in order if status in found), "skip")

    @property
    def passed(self) -> bool | None:
        """Whether it passed, or None if it has no verdict."""
        return {"pass": True, "fail": False}.get(self.status)


@dataclass(frozen=True)
class Gate:
    """A minimum for a metric's mean over the `measured` cases. `reason` is why there are none."""

    name: str
    minimum: float
    value: float | None
    measured: int
    status: Status
    reason: str = ""


@dataclass(frozen=True)
class Evaluation:
    """A skill's cases, scored. `agent` wrote the answers; with None, they are a replay.

    `routing` has the routing cases that concern the skill. `warnings` are for all to see.
    """

    skill: str
    mode: Mode
    agent: str | None
    cases: tuple[CaseResult, ...]
    routing: tuple[CaseResult, ...]
    metrics: Mapping[str, float]
    gates: tuple[Gate, ...]
    warnings: tuple[str, ...] = ()
    fell_back: bool = False
    root: str = field(default=".", compare=False)
    manifest: str = field(default="", compare=False)
    usage: Usage = field(default=Usage(), compare=False)  # of the agent and the judge together

    @property
    def errors(self) -> list[Score]:
        """The scores that could not be given."""
        scores = (score for case in self.cases + self.routing for score in case.scores.values())
        return [score for score in scores if score.status == "error"]

    @property
    def checked(self) -> bool:
        """Whether any case got a verdict. A run that checked nothing does not pass."""
        return any(case.passed is not None for case in self.cases)

    @property
    def passed(self) -> bool:
        """Whether something was checked, every check could run, and no gate failed."""
        return self.checked and not self.errors and all(g.status != "fail" for g in self.gates)

    def count(self, status: Status) -> int:
        """The number of cases with this outcome."""
        return sum(case.status == status for case in self.cases)


def cases_by_ref(evaluation: Evaluation) -> list[tuple[CaseRef, CaseResult]]:
    """A skill's own cases and then its routing cases, which may have the same ids."""
    suites = {"cases": evaluation.cases, "routing": evaluation.routing}
    return [(CaseRef(suite, case.id), case) for suite, cases in suites.items() for case in cases]
