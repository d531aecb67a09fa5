"""Scorers of what an agent loaded and called, and the one way to match a tool call."""

import re
from collections.abc import Sequence

from skill_evals.harness.errors import AgentError
from skill_evals.harness.scorers.context import RunContext, Scorers
from skill_evals.harness.transcript import ToolCall, Transcript
from skill_evals.model.score import Score, Scorer
from skill_evals.model.tools import tool_name
from skill_evals.suites.checks import Called, Loads, ToolFlow
from skill_evals.suites.mocks import Mock, as_text, meets, without_remarks
from skill_evals.util.text import code, count, listed

# Codex does through its shell what others have tools for.
_BY_PROGRAM = {
    "read": r"(?:cat|head|tail|nl|less|sed\s+-n)\s(?![^|;&]*>)",
    "grep": r"(?:rg(?!\s+--files)|grep|git\s+grep)\s",
    "glob": r"(?:ls|find|fd|tree|rg\s+--files)(?:\s|$)",
    "write": r"(?:cat|echo|printf)\b[^|;&]*[^|;&\d]>\s*(?!/dev/|&)",
    "edit": r"sed\s+-i",
}


def common_tool_name(wanted: str) -> str:
    """The common name of the tool in `name` or `name(text in its input)`."""
    return tool_name(wanted.partition("(")[0])


def is_call_of(wanted: str, call: ToolCall) -> bool:
    """Whether a call is of this tool, in any spelling, with any text in parentheses as input."""
    spelling, _, detail = wanted.removesuffix(")").partition("(")
    detail = detail.rstrip("*").rstrip(": ")
    tool = tool_name(spelling)
    if tool == "skill":
        return bool(call.skills) and detail.rpartition(":")[2] in ("", *call.skills)
    is_named = f"__{call.native.lower()}".endswith(f"__{spelling.strip().lower()}")  # or on MCP
    if not (is_named or tool == call.tool or _also_does(tool, call)):
        return False
    return not detail or any(
        detail in as_text(value) for value in without_remarks(call.tool, call.input).values()
    )


def _also_does(tool: str, call: ToolCall) -> bool:
    """Whether a shell command or a patch does the work of another tool."""
    command = str(call.input.get("command", ""))
    if call.tool == "bash" and tool in _BY_PROGRAM:
        return bool(re.search(rf"(?:^|&&|[;\n])[^\S\n]*{_BY_PROGRAM[tool]}", command))
    return (call.tool, tool) == ("edit", "write") and "\n*** Add File:" in command


def calls_not_shown() -> AgentError:
    """The error for a check of calls on an agent that reports none."""
    message = "this agent shows no tool calls, so their flow cannot be checked"
    return AgentError("unsupported", message, "Run the case on another agent.")


def visible_calls(transcript: Transcript) -> list[ToolCall]:
    """The calls of a run. Raises AgentError if its agent does not show them."""
    if not transcript.sees_tools:
        raise calls_not_shown()
    return transcript.calls


def score_loads(check: Loads, run: RunContext) -> Score:
    """Whether the skill was triggered."""
    transcript = run.transcript
    loaded = list(dict.fromkeys(transcript.skills))
    names = listed([code(name) for name in loaded]) or "no skill"
    evidence = f"{'Loaded' if transcript.sees_tools else 'Chose'} {names}"
    if not loaded and transcript.stopped and transcript.sees_tools:
        done = Transcript("", steps=[c for c in transcript.calls if c.output is not None]).rounds
        evidence += f" in its first {count(done, 'round')} of tool calls"
    was_loaded = any(skill in loaded for skill in check.skills)
    return Score.verdict(check.label, was_loaded == check.expected, evidence)


def score_flow(check: ToolFlow, run: RunContext) -> Score:
    """Whether the tools were called. Others may come between, and a refused attempt counts."""
    calls = visible_calls(run.transcript)
    remaining = iter(calls) if check.ordered else calls
    missing = [tool for tool in check.tools if not any(is_call_of(tool, c) for c in remaining)]
    evidence = f"Called {listed(list(map(_describe, calls)), 'then', 20) or 'no tool'}"
    if missing:
        late = any(is_call_of(missing[0], call) for call in calls)
        evidence = f"{code(missing[0])} {'is out of order' if late else 'is missing'}. {evidence}"
    return Score.verdict(check.label, not missing, evidence)


def _describe(call: ToolCall) -> str:
    name = f"skill({', '.join(call.skills)})" if call.skills else call.tool
    return name + marks_of(call)


def marks_of(call: ToolCall) -> str:
    """What follows a call's name in evidence."""
    marks = (["refused"] if call.refused else []) + (["by a sub-agent"] if call.by_subagent else [])
    return f" ({', '.join(marks)})" if marks else ""


def calls_of(mock: Mock, calls: Sequence[ToolCall]) -> list[ToolCall]:
    """The calls that a mock saw: for a spy all that it matches, else those that it decided."""
    if mock.action == "allow":
        return [call for call in calls if mock.matches(call.tool, call.native, call.input)]
    return [call for call in calls for name in (call.mock, *call.more_mocks) if name == mock.name]


def score_called(check: Called, run: RunContext) -> Score:
    """Whether a mock was called as often as it should be."""
    mock = next(mock for mock in reversed(run.mocks) if mock.name == check.mock)
    every_call = run.transcript.calls
    calls = [call for call in calls_of(mock, every_call) if meets(call.input, check.where)]
    times = 0 if check.negated else check.times
    wanted = "at least one" if times is None else str(times or "none")
    shown = [code(as_text(call.input.get("command", call.input))) for call in calls or every_call]
    seen = f"{':' if calls else '. The agent called'} {listed(shown)}" if shown else ""
    evidence = f"Wanted {wanted}, and saw {count(len(calls), 'call')}{seen}"
    passed = bool(calls) if times is None else len(calls) == times
    return Score.verdict(check.label, passed, evidence, len(calls))


SCORERS: Scorers = {
    Loads: Scorer("triggers", score_loads),
    ToolFlow: Scorer("flow", score_flow),
    Called: Scorer("calls", score_called),
}
