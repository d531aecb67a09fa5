"""The checks that need no model: triggers, tool flow, the answer's text and shape, and mocks."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from skill_evals.documents.markdown import markup_in
from skill_evals.harness.errors import AgentError
from skill_evals.harness.transcript import ToolCall, Transcript
from skill_evals.model.tools import tool_name
from skill_evals.suites.agent_case import AnswerFormat, Called, Contains, Loads, ToolFlow
from skill_evals.suites.mocks import Mock, as_text, meets
from skill_evals.util.text import code, count, listed, shorten

# Codex does through its shell what others have tools for.
_BY_PROGRAM = {
    "read": r"(?:cat|head|tail|nl|less|sed\s+-n)\s(?![^|;&]*>)",
    "grep": r"(?:rg(?!\s+--files)|grep|git\s+grep)\s",
    "glob": r"(?:ls|find|fd|tree|rg\s+--files)(?:\s|$)",
    "write": r"(?:cat|echo|printf)\b[^|;&]*[^|;&\d]>\s*(?!/dev/|&)",
    "edit": r"sed\s+-i",
}
_MARKDOWN = {"heading_open", "bullet_list_open", "ordered_list_open", "blockquote_open", "fence"}
_MARKDOWN |= {"table_open", "strong_open", "em_open", "link_open", "code_inline"}


class Grade(NamedTuple):
    """The verdict on one expectation. `value` is what was judged or counted.

    A `quiet` one was not written by the case's author, and is shown only when it fails.
    """

    text: str
    passed: bool
    evidence: str
    value: bool | float | None = None
    quiet: bool = False


def check_loads(check: Loads, transcript: Transcript) -> Grade:
    """Whether the skill was triggered."""
    loaded = list(dict.fromkeys(transcript.skills))
    names = listed([code(name) for name in loaded]) or "no skill"
    evidence = f"{'Loaded' if transcript.sees_tools else 'Chose'} {names}"
    if not loaded and transcript.stopped:
        evidence += f" in its first {count(len(transcript.calls), 'tool call')}"
    return Grade(check.label, any(s in loaded for s in check.skills) == check.expected, evidence)


def check_flow(check: ToolFlow, transcript: Transcript) -> Grade:
    """Other calls may come between. An attempt that was refused still counts as a call."""
    if not transcript.sees_tools:
        message = "this agent shows no tool calls, so their flow cannot be checked"
        raise AgentError("unsupported", message, "Run the case on another agent.")
    calls, missing = transcript.calls, []
    rest = iter(calls)
    for wanted in check.tools:
        if not any(is_call_of(wanted, call) for call in (rest if check.ordered else calls)):
            missing.append(wanted)
    made = [_name(call) + " (refused)" * call.refused for call in calls]
    evidence = f"Called {listed(made, 'then', 20) or 'no tool'}"
    if missing:
        late = any(is_call_of(missing[0], call) for call in calls)
        evidence = f"{code(missing[0])} {'is out of order' if late else 'is missing'}. {evidence}"
    return Grade(check.label, not missing, evidence)


def _name(call: ToolCall) -> str:
    return f"skill({', '.join(call.skills)})" if call.skills else call.tool


def is_call_of(wanted: str, call: ToolCall) -> bool:
    """`wanted` is a tool's name in any spelling, or `name(text in its input)`."""
    spelling, _, detail = wanted.removesuffix(")").partition("(")
    tool, detail = tool_name(spelling), detail.rstrip("*").rstrip(": ")
    if tool == "skill":
        return bool(call.skills) and detail.rpartition(":")[2] in ("", *call.skills)
    command = str(call.input.get("command", "")) if call.tool == "bash" else ""
    by_shell = tool in _BY_PROGRAM and re.search(rf"(?:^|&&|[;\n])\s*{_BY_PROGRAM[tool]}", command)
    is_tool = tool in (call.tool, tool_name(call.native), call.tool.rpartition("__")[2]) or by_shell
    return bool(is_tool) and (not detail or any(detail in as_text(v) for v in call.input.values()))


def check_contains(check: Contains, transcript: Transcript) -> Grade:
    """Letter case is ignored."""
    answer = transcript.answer
    match = re.search(re.escape(check.text), answer, re.IGNORECASE)
    if match:
        evidence = f'"{shorten(answer[max(match.start() - 40, 0) : match.end() + 40], 200)}"'
    else:
        evidence = f'Not in "{shorten(answer, 120)}"'
    return Grade(check.label, bool(match) == check.expected, evidence)


def check_shape(check: AnswerFormat, transcript: Transcript) -> Grade:
    """`text` is any answer that is neither empty, nor JSON, nor one block of code."""
    answer = transcript.answer.strip()
    fenced = re.fullmatch(r"(?s)(`{3,})[^\n`]*\n((?:(?!\1).)*)\1", answer)
    try:
        is_json = isinstance(json.loads(fenced[2] if fenced else answer), (dict, list))
    except (ValueError, RecursionError):
        is_json = False
    markup = markup_in(answer)
    shapes = {
        "text": bool(answer) and not is_json and not fenced,
        "json": is_json,
        "markdown": bool(markup & _MARKDOWN) and not is_json,
        "table": "table_open" in markup,
        "code": "fence" in markup,
    }
    found = listed([shape for shape in shapes if shapes[shape]]) or "empty"
    return Grade(check.label, shapes[check.format], f'It is {found}: "{shorten(answer, 120)}"')


def calls_of(mock: Mock, calls: Sequence[ToolCall]) -> list[ToolCall]:
    """A spy sees every call that it matches, and any other mock those that it decided."""
    if mock.action == "allow":
        return [call for call in calls if mock.matches(call.tool, call.native, call.input)]
    return [call for call in calls if call.mock == mock.name]


def check_called(check: Called, transcript: Transcript, mocks: Sequence[Mock]) -> Grade:
    """How often a mock was called."""
    mock = next(mock for mock in reversed(mocks) if mock.name == check.mock)
    calls = [call for call in calls_of(mock, transcript.calls) if meets(call.input, check.where)]
    times = 0 if check.negated else check.times
    wanted = "at least one" if times is None else str(times or "none")
    shown = [code(as_text(c.input.get("command", c.input))) for c in calls or transcript.calls]
    seen = f"{':' if calls else '. The agent called'} {listed(shown)}" if shown else ""
    evidence = f"Wanted {wanted}, and saw {count(len(calls), 'call')}{seen}"
    return Grade(
        check.label, bool(calls) if times is None else len(calls) == times, evidence, len(calls)
    )
