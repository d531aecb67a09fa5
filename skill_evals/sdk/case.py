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
    """A statement for the judge to find true or false. Made by `boolean`."""

    criterion: str
    expected: bool = True
    name: str | None = None
    type: Literal["boolean"] = "boolean"


@dataclass(frozen=True)
class NumericEval:
    """A criterion for the judge to score. Made by `numeric`."""

    criterion: str
    min: float
    max: float
    threshold: float
    comparator: Comparator = ">="
    name: str | None = None
    type: Literal["numeric"] = "numeric"


@dataclass(frozen=True)
class MockRefEval:
    """A check on the calls that a mock saw. Made by `called` or `not_called`."""

    type: Literal["called", "not_called"]
    mock: str | ToolSpy
    times: int | None = None
    where: Mapping[str, object] | None = None
    name: str | None = None


@dataclass(frozen=True)
class OutputEval:
    """Checks on the answer and the run's files. Made by `output`."""

    contains: Sequence[str] = ()
    not_contains: Sequence[str] = ()
    format: str | None = None
    matches: Sequence[str] = ()
    not_matches: Sequence[str] = ()
    files: Sequence[Mapping[str, object]] = ()
    script: str | None = None
    type: Literal["output"] = "output"


@dataclass(frozen=True)
class FlowEval:
    """Checks on the tool calls. Made by `flow`."""

    expected_tools: Sequence[str] = ()
    expected_sequence: bool = False
    forbidden_tools: Sequence[str] = ()
    max_calls: int | None = None
    type: Literal["flow"] = "flow"


Eval = BooleanEval | NumericEval | MockRefEval | OutputEval | FlowEval


@dataclass(frozen=True)
class SimulatedUser:
    """A model that plays the user. Made by `user`."""

    persona: str
    done_when: str | None = None
    max_turns: int | None = None


def _caller() -> tuple[str, int]:
    frame = sys._getframe(2)  # above this and the dataclass's own `__init__`
    return frame.f_code.co_filename, frame.f_lineno


@dataclass
class TestCase:
    """A case: `skill` is a folder, from the working directory, and `input` the first message.

    Each of `files` is a path from the skill or the working directory, or `{"path", "content"}`.
    """

    __test__ = False  # pytest would collect it

    skill: str | os.PathLike[str]
    input: str
    evals: Sequence[Eval]
    name: str | None = None
    user: SimulatedUser | None = None
    mocks: Sequence[ToolSpy] = ()
    spy: bool = False
    files: Sequence[str | os.PathLike[str] | Mapping[str, str | bytes]] = ()
    _origin: tuple[str, int] = field(default_factory=_caller, init=False, repr=False, compare=False)


def boolean(criterion: str, *, expected: bool = True, name: str | None = None) -> BooleanEval:
    """An eval: the judge's verdict on a statement must be `expected`."""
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
    """An eval: the judge's score, from `min` to `max`, must be `comparator` to `threshold`."""
    return NumericEval(criterion, min, max, threshold, comparator, name)


def called(
    mock: str | ToolSpy,
    *,
    times: int | None = None,
    where: Mapping[str, object] | None = None,
    name: str | None = None,
) -> MockRefEval:
    """An eval: a mock, or the mock of this name, saw `times` calls, or else at least one."""
    return MockRefEval("called", mock, times, where, name)


def not_called(
    mock: str | ToolSpy, *, where: Mapping[str, object] | None = None, name: str | None = None
) -> MockRefEval:
    """An eval: a mock saw no call, not even an attempt that was blocked."""
    return MockRefEval("not_called", mock, where=where, name=name)


def output(
    *,
    contains: Sequence[str] = (),
    not_contains: Sequence[str] = (),
    format: Literal["text", "json", "markdown", "table", "code"] | None = None,
    matches: Sequence[str] = (),
    not_matches: Sequence[str] = (),
    files: Sequence[Mapping[str, object]] = (),
    script: str | os.PathLike[str] | None = None,
) -> OutputEval:
    """Evals that need no judge, as under `output` in `evals.json`. Each item gets an outcome."""
    return OutputEval(
        contains=contains,
        not_contains=not_contains,
        format=format,
        matches=matches,
        not_matches=not_matches,
        files=files,
        script=None if script is None else os.fspath(script),
    )


def flow(
    *,
    expected_tools: Sequence[str] = (),
    expected_sequence: bool = False,
    forbidden_tools: Sequence[str] = (),
    max_calls: int | None = None,
) -> FlowEval:
    """Evals of the tool calls, as under `flow` in `evals.json`."""
    return FlowEval(expected_tools, expected_sequence, forbidden_tools, max_calls)


def user(
    persona: str, *, done_when: str | None = None, max_turns: int | None = None
) -> SimulatedUser:
    """A simulated user, who goes on until `done_when` holds or the agent has had `max_turns`."""
    return SimulatedUser(persona, done_when, max_turns)
