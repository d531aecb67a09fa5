"""Mocks built in code. After a run, each holds the calls that it saw."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from skill_evals.documents.json_reader import json_path
from skill_evals.documents.schema import violations, without_nulls
from skill_evals.model.tools import tool_name
from skill_evals.sdk import matchers
from skill_evals.sdk.errors import SkilltestUsageError
from skill_evals.suites.mocks import Mock, as_text, meets, mock_violations, read_mock
from skill_evals.util.text import listed, shorten

Pattern = str | re.Pattern[str]
Where = Mapping[str, object]


class ToolCall(BaseModel):
    """A call as the model made it, before any rewrite."""

    tool: str | None = None
    input: Any = None
    action: str
    mock: str | None = None
    platform: str
    model: str

    @property
    def mocked(self) -> bool:
        """Whether it was stubbed, denied or rewritten."""
        return self.action != "allow"

    @property
    def command(self) -> str | None:
        """The command line of a shell call."""
        command = self.input.get("command") if isinstance(self.input, dict) else None
        return command if isinstance(command, str) else None


class ToolSpy:
    """Records calls; made by `spy`. Reading it before a run ends is an error, not a false pass."""

    def __init__(self, mock: Mock) -> None:
        self._mock = mock
        self._calls: list[ToolCall] | None = None
        self._others: Sequence[ToolCall] = ()

    @property
    def calls(self) -> list[ToolCall]:
        """The calls of the last run, in order."""
        if self._calls is None:
            remedy = "Put it in `mocks`, and read it once the run has ended."
            raise SkilltestUsageError("this mock is not bound to a finished run", remedy)
        return list(self._calls)

    @property
    def called(self) -> bool:
        """Whether it saw any call."""
        return bool(self.calls)

    @property
    def call_count(self) -> int:
        """How many it saw."""
        return len(self.calls)

    def where(self, **criteria: object) -> ToolSpy:
        """A view of the calls whose input meets these. `tool` stands for the tool's name."""
        tool = criteria.pop("tool", None)
        tool = tool_name(tool) if isinstance(tool, str) else tool
        name = matchers.predicates(None if tool is None else {"tool": tool})
        fields = matchers.predicates(criteria)
        view = ToolSpy(self._mock)
        kept = [c for c in self.calls if meets({"tool": c.tool}, name) and meets(c.input, fields)]
        bind(view, kept, self.calls or self._others)
        return view

    def assert_called(self) -> None:
        """Assert at least one call."""
        self._expect(self.called, "at least one call")

    def assert_called_once(self) -> None:
        """Assert exactly one call."""
        self.assert_called_times(1)

    def assert_called_times(self, times: int) -> None:
        """Assert exactly this many calls."""
        self._expect(self.call_count == times, f"exactly {times}")

    def assert_not_called(self) -> None:
        """Assert that there was no call."""
        self._expect(not self.called, "no calls")

    def assert_called_with(self, **criteria: object) -> None:
        """Assert at least one call that `where` would keep."""
        wanted = ", ".join(f"{key}={value!r}" for key, value in criteria.items())
        self._expect(self.where(**criteria).called, f"a call with {wanted}")

    def _expect(self, holds: bool, wanted: str) -> None:
        if not holds:
            calls = self.calls or self._others
            seen = [f"{c.tool}({shorten(c.command or as_text(c.input))})" for c in calls]
            shown = f"{':' if self.called else '; other calls:'} {listed(seen)}" if seen else ""
            raise AssertionError(f"expected {wanted}, got {self.call_count}{shown}")


class ToolMock(ToolSpy):
    """A mock that holds the calls that it decided. Made by `stub`, `deny` or `rewrite`."""


def bind(spy: ToolSpy, calls: list[ToolCall] | None, others: Sequence[ToolCall] = ()) -> None:
    """Give a mock its calls, or with None take them away."""
    spy._calls = calls
    spy._others = others


def declared(spy: ToolSpy, position: str | int) -> Mock:
    """A mock for the engine. One with no name goes by its position."""
    if not isinstance(spy, ToolSpy):
        remedy = "Make it with `spy`, `stub`, `deny` or `rewrite`."
        raise SkilltestUsageError(f"`mocks` holds {shorten(repr(spy))}", remedy)
    kind = "mock" if isinstance(spy, ToolMock) else "spy"
    return replace(spy._mock, name=spy._mock.name or f"{kind}_{position}")


def _build(
    action: Mapping[str, object],
    contains: str | None,
    tool: str | None,
    pattern: Pattern | None,
    where: Where | None,
    name: str | None,
) -> Mock:
    """A Mock, checked as the same mock in a file would be."""
    builder = next(iter(action), "spy")
    if not where and contains is None and tool is None and pattern is None:
        remedy = "Give it `contains`, `tool`, `pattern` or `where`."
        raise SkilltestUsageError(f"`{builder}` would match every call", remedy)
    match = {"tool": tool, "contains": contains, "pattern": "."}  # the real pattern may have flags
    data = without_nulls({"name": name, "match": match}) | dict(action)
    if faults := list(violations({"mocks": [data]}, "test-settings")) or list(
        mock_violations([data])
    ):
        path, message, fix = faults[0]
        raise SkilltestUsageError(f"`{builder}`: {json_path(path[2:])} {message}", fix)
    del data["match"]["pattern"]
    mock = read_mock(data, 0)
    text = (*mock.text, *([] if pattern is None else [matchers.matching(pattern).matches]))
    return replace(mock, name=name or "", text=text, fields=matchers.predicates(where))


def spy(
    *,
    tool: str | None = None,
    contains: str | None = None,
    pattern: Pattern | None = None,
    where: Where | None = None,
    name: str | None = None,
) -> ToolSpy:
    """Watch the calls that meet all of these, and change none."""
    return ToolSpy(_build({}, contains, tool, pattern, where, name))


def stub(
    contains: str | None = None,
    *,
    output: str | None = None,
    exit_code: int | None = None,
    responses: Sequence[str | Mapping[str, str | int]] | None = None,
    tool: str | None = None,
    pattern: Pattern | None = None,
    where: Where | None = None,
    name: str | None = None,
) -> ToolMock:
    """Answer a shell command in place of running it.

    `responses` answers successive calls, each with a text or `{"output", "exit_code"}`. The last
    one repeats.
    """
    is_single = output is not None or exit_code is not None
    if is_single == (responses is not None) or isinstance(responses, (str, Mapping)):
        remedy = "Give it either `output`, with or without `exit_code`, or a list of `responses`."
        raise SkilltestUsageError("`stub` does not know what to answer", remedy)
    single = without_nulls({"output": output, "exit_code": exit_code})
    answers = [dict(item) if isinstance(item, Mapping) else item for item in responses or ()]
    action = {"stub": single if is_single else answers}
    return ToolMock(_build(action, contains, tool, pattern, where, name))


def deny(
    contains: str | None = None,
    *,
    message: str,
    tool: str | None = None,
    pattern: Pattern | None = None,
    where: Where | None = None,
    name: str | None = None,
) -> ToolMock:
    """Block a call, and give the model `message` as its result."""
    return ToolMock(_build({"deny": message}, contains, tool, pattern, where, name))


def rewrite(
    contains: str | None = None,
    *,
    input: Mapping[str, Any],
    tool: str | None = None,
    pattern: Pattern | None = None,
    where: Where | None = None,
    name: str | None = None,
) -> ToolMock:
    """Replace these fields of a call's input, and let it run."""
    fields = dict(input) if isinstance(input, Mapping) else input
    return ToolMock(_build({"rewrite": fields}, contains, tool, pattern, where, name))
