"""A case built in code. It has the fields of a case file, and is checked as one."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from skill_evals.sdk.mocks import ToolSpy

Comparator = Literal[">=", ">", "<=", "<", "gte", "gt", "lte", "lt"]


@dataclass(frozen=True)
class BooleanEval:
    """Made by `boolean`."""

    criterion: str
    expected: bool = True
    name: str | None = None
    type: Literal["boolean"] = "boolean"


@dataclass(frozen=True)
class NumericEval:
    """Made by `numeric`."""

    criterion: str
    min: float
    max: float
    threshold: float
    comparator: Comparator = ">="
    name: str | None = None
    type: Literal["numeric"] = "numeric"


@dataclass(frozen=True)
class MockRefEval:
    """Made by `called` or `not_called`."""

    type: Literal["called", "not_called"]
    mock: str | ToolSpy
    times: int | None = None
    where: Mapping[str, object] | None = None
    name: str | None = None


Eval = BooleanEval | NumericEval | MockRefEval


@dataclass(frozen=True)
class SimulatedUser:
    """Made by `user`."""

    persona: str
    done_when: str | None = None
    max_turns: int | None = None


def _caller() -> tuple[str, int]:
    frame = sys._getframe(2)  # above this and the dataclass's own `__init__`
    return frame.f_code.co_filename, frame.f_lineno


@dataclass
class TestCase:
    """`skill` is a folder, from the working directory, and `input` is the first user message."""

    __test__ = False  # pytest would collect it

    skill: str | os.PathLike[str]
    input: str
    evals: Sequence[Eval]
    name: str | None = None
    user: SimulatedUser | None = None
    mocks: Sequence[ToolSpy] = ()
    spy: bool = False
    _origin: tuple[str, int] = field(default_factory=_caller, init=False, repr=False, compare=False)


def boolean(criterion: str, *, expected: bool = True, name: str | None = None) -> BooleanEval:
    """The judge's verdict on a statement must be `expected`."""
    return BooleanEval(criterion, expected, name)


def numeric(
    criterion: str,
    *,
    min: float,
    max: float,
    threshold: float,
    comparator: Comparator = ">=",
    name: str | None = None,
) -> NumericEval:
    """The judge's score, from `min` to `max`, must stand to `threshold` as `comparator` says."""
    return NumericEval(criterion, min, max, threshold, comparator, name)


def called(
    mock: str | ToolSpy,
    *,
    times: int | None = None,
    where: Mapping[str, object] | None = None,
    name: str | None = None,
) -> MockRefEval:
    """A mock, or the mock of this name, saw exactly `times` calls, or else at least one."""
    return MockRefEval("called", mock, times, where, name)


def not_called(
    mock: str | ToolSpy, *, where: Mapping[str, object] | None = None, name: str | None = None
) -> MockRefEval:
    """It saw none, not even an attempt that was blocked."""
    return MockRefEval("not_called", mock, None, where, name)


def user(
    persona: str, *, done_when: str | None = None, max_turns: int | None = None
) -> SimulatedUser:
    """A simulated user, who goes on until `done_when` holds or the agent has had `max_turns`."""
    return SimulatedUser(persona, done_when, max_turns)
