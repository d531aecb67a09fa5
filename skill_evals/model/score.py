"""The outcome of one check on one case, for `test`, the SDK and `truth` alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeVar

# `error` means that the check could not run, and `skip` that it had nothing to go by.
Status = Literal["pass", "fail", "error", "skip"]
_Case = TypeVar("_Case")
_Run = TypeVar("_Run")


class CaseRef(NamedTuple):
    """A case's identity. An id is unique only within its suite."""

    suite: str
    id: str


@dataclass(frozen=True)
class Score:
    """One check's status, what it measured, and its evidence in `details`.

    `bad_input` lays an error to the case and not to a service. A precondition was not written by
    the case's author, and is shown only when it fails.
    """

    status: Status
    value: float | None = None
    details: tuple[str, ...] = ()
    bad_input: bool = False
    label: str = ""
    is_precondition: bool = False

    @classmethod
    def verdict(cls, label: str, passed: bool, evidence: str, value: float | None = None) -> Score:
        """A pass or a failure. `value` is what was counted, or what the judge said."""
        return cls("pass" if passed else "fail", value, (evidence,), label=label)

    @classmethod
    def from_failures(
        cls, faults: Sequence[str], total: int = 0, notes: Sequence[str] = ()
    ) -> Score:
        """The share of `total` checks that found no fault. With no total, all or nothing."""
        value = 1 - len(faults) / total if total else float(not faults)
        return cls("fail" if faults else "pass", value, (*faults, *notes))

    @classmethod
    def skipped(cls, *reasons: str) -> Score:
        """A skipped check: nothing was measured."""
        return cls("skip", None, reasons)

    @classmethod
    def error(cls, *causes: str, bad_input: bool = False) -> Score:
        """A check that could not run. The value is 0, so that an error never raises a mean."""
        return cls("error", 0.0, causes, bad_input)

    @property
    def passed(self) -> bool:
        """Whether the check ran and held."""
        return self.status == "pass"

    @property
    def evidence(self) -> str:
        """The details as one text."""
        return "\n".join(self.details)


@dataclass(frozen=True)
class Scorer(Generic[_Case, _Run]):
    """A named function from what a case expects, and its run, to a Score.

    It gives None where it does not apply. `purpose` says when it passes.
    """

    name: str
    score: Callable[[_Case, _Run], Score | None]
    purpose: str = ""
    reported_as: str = ""
    needs_judge: bool = False

    @property
    def metric(self) -> str:
        """The name of its scores."""
        return self.reported_as or self.name
