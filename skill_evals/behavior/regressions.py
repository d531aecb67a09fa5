"""Which failures may be regressions, and running their cases again until that is settled."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from skill_evals.behavior.plan import Arm
from skill_evals.behavior.results import CaseRuns, ExpectationResult, Suspect
from skill_evals.behavior.sequential import Count, against_base, against_history
from skill_evals.behavior.skill_types import BREAKS_WITHOUT
from skill_evals.harness.engine import Run

_MAX_FAULTS = 2

# Makes the rerun of this number in each of these arms. It gives nothing if it cannot.
Rerun = Callable[[int, tuple[Arm, ...]], Mapping[Arm, Run]]


class StoredPass(NamedTuple):
    """The run of the history in which an expectation passed."""

    run: str
    held: Count


@dataclass
class RegressionTest:
    """The test of one case. Where the case was run at the `base`, that decides, and else `stored`.

    `level` is the significance at which an expectation has regressed.
    """

    result: CaseRuns
    stored: Mapping[str, StoredPass]
    base: str
    level: float

    def __post_init__(self) -> None:
        self._has_base = "old_skill" in self.result.runs
        failed = (found for found in self.result.expectations() if not found.passed)
        self.result.suspects = [self._look(found) for found in failed if self._is_suspect(found)]

    @property
    def undecided(self) -> list[Suspect]:
        """The suspects that need more runs."""
        return [suspect for suspect in self.result.suspects if suspect.decision == "undecided"]

    def settle(self, rerun: Rerun, limit: int) -> None:
        """Rerun the case until all is decided, `limit` is reached, or faults get in the way."""
        result = self.result
        failed = {found.text: found for found in result.expectations()}
        faults = 0
        for number in range(1, limit + 1):
            runs = rerun(number, self.arms) if self.undecided else {}
            for arm, run in runs.items():
                result.reruns.setdefault(arm, []).append(run)
            result.suspects = [
                self._look(failed[s.expectation]) if s.decision == "undecided" else s
                for s in result.suspects
            ]
            error = next((run.error for run in runs.values() if run.error), None)
            faults += bool(error)
            if error and (error.is_fatal or faults == _MAX_FAULTS):
                result.suspects = [
                    s._replace(error=error) if s.decision == "undecided" else s
                    for s in result.suspects
                ]
                return
            if not runs:
                return

    @property
    def arms(self) -> tuple[Arm, ...]:
        """The arms of a rerun."""
        if self._has_base:
            return "with_skill", "old_skill"
        if any(suspect.expectation == BREAKS_WITHOUT for suspect in self.undecided):
            return "without_skill", "with_skill"
        return ("with_skill",)

    def _is_suspect(self, found: ExpectationResult) -> bool:
        """A failure at the base clears nothing yet, since that may be chance too."""
        return found.text != BREAKS_WITHOUT if self._has_base else found.text in self.stored

    def _look(self, found: ExpectationResult) -> Suspect:
        now = self.result.count(found.text, "with_skill")
        if self._has_base:
            since = self.base
            before = self.result.count(found.text, "old_skill")
            decision = against_base(before, now, self.level)
        else:
            since, before = self.stored[found.text]
            decision = against_history(before, now, self.level)
        return Suspect(
            case=self.result.planned.case.id,
            expectation=found.text,
            evidence=found.evidence,
            since=since,
            is_at_base=self._has_base,
            before=before,
            now=now,
            decision=decision,
        )
