"""Scorers that count and order tool calls by pattern.

Patterns are mostly written for Claude Code, so another agent's call is also tried in its words.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from skill_evals.harness.adapters.claude_code import ClaudeCode
from skill_evals.harness.errors import AgentError
from skill_evals.harness.scorers.context import RunContext, Scorers, offsets, times_wanted
from skill_evals.harness.scorers.tools import common_tool_name, is_call_of, marks_of, visible_calls
from skill_evals.harness.transcript import ToolCall
from skill_evals.model.score import Score, Scorer
from skill_evals.model.tools import NAMES
from skill_evals.suites.checks import Budget, CallPattern, ToolOrder, ToolUse
from skill_evals.suites.mocks import as_text
from skill_evals.util.text import code, count, listed

CLAUDE_NAMES = {common: native for native, common in ClaudeCode.tools.items()}
_COPILOT_NAMES = {"read": "view", "write": "create", "agent": "task"}
_PATCHED_FILE = r"(?ms)^\*\*\* (?:Add|Update|Delete) File: ([^\n]*)\n(.*?)(?=^\*\*\* [ADEU]|\Z)"
_SHOWN_KEYS = ("command", "file_path", "path", "pattern", "url", "query")


def own_calls(run: RunContext) -> list[ToolCall]:
    """The calls, less the one by which some agents load a skill that the test called by name."""
    calls = visible_calls(run.transcript)
    if not (run.skill and run.invoked):
        return calls
    asked = next((c for c in calls if c.skills == [run.skill.name] and _only_loads(c)), None)
    return [call for call in calls if call is not asked]


def _only_loads(call: ToolCall) -> bool:
    return bool(call.skills) and not re.search(r"[;&|>`\n]|\$\(", str(call.input.get("command")))


def is_meant(wanted: CallPattern, call: ToolCall, run: RunContext) -> bool:
    """Whether a call is one of those that a pattern means."""
    if wanted.tool and not _is_of_tool(wanted, wanted.tool, call, run):
        return False
    if pattern := wanted.tool_pattern:
        tools = [tool for tool in NAMES if _is_of_tool(wanted, tool, call, run)]
        names = [table.get(t, t) for table in (CLAUDE_NAMES, _COPILOT_NAMES) for t in tools]
        names += tools if tools == ["skill"] else [*tools, call.native]
        if not any(offsets(pattern, name) for name in names):
            return False
    if not (wanted.input or wanted.fields):
        return True
    return any(
        (not wanted.input or offsets(wanted.input, as_text(given)))
        and all(key in given and offsets(p, as_text(given[key])) for key, p in wanted.fields)
        for given in inputs_of(call, run)
    )


def _is_of_tool(wanted: CallPattern, tool: str, call: ToolCall, run: RunContext) -> bool:
    common = common_tool_name(tool)
    is_plain = "(" not in tool
    if common == "skill" and is_plain and call.tool == "skill":
        return True  # an attempt that loaded nothing counts too
    if not is_call_of(tool, call):
        return False
    if common == "skill":
        return not is_plain or wanted.counts_shell or not run.is_claude_code
    if run.works_in_shell and _only_loads(call):
        return not is_plain or bool(wanted.input or wanted.fields)
    by_shell = call.tool == "bash" and common != "bash" and common in NAMES
    return not by_shell or wanted.counts_shell or run.works_in_shell


def inputs_of(call: ToolCall, run: RunContext) -> Iterator[dict[str, Any]]:
    """A call's input as Claude Code would have written it, in each likely form, and as it is."""
    command = str(call.input.get("command", ""))
    if not run.is_claude_code:
        plugin = run.skill.plugin if run.skill else None
        for name in call.skills:
            yield from [{"skill": f"{plugin}:{name}"}] if plugin else []
            yield {"skill": name}
        for path, body in re.findall(_PATCHED_FILE, command) if call.tool != "bash" else ():
            added = "".join(re.findall(r"(?m)^\+(.*\n)", body))
            removed = "".join(re.findall(r"(?m)^-(.*\n)", body))
            change = {"old_string": removed, "new_string": added}
            yield from _with_path(path, {"content": added} if call.tool == "write" else change)
    yield call.input
    if path := call.input.get("file_path") or call.input.get("dir_path"):
        yield from _with_path(str(path), {k: v for k, v in call.input.items() if k != "file_path"})
    if run.works_in_shell and any(is_call_of(tool, call) for tool in ("read", "write", "edit")):
        with suppress(ValueError):
            words = shlex.split(command.partition("\n")[0])[1:] if call.tool == "bash" else []
            for word in words:
                yield from _with_path(word.lstrip(">"), {})


def _with_path(path: str, rest: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Claude Code's paths are absolute, and Copilot's key is `path`."""
    for written in dict.fromkeys((path if path.startswith("/") else f"/{path}", path)):
        yield {"file_path": written, **rest}
        yield {"path": written, **rest}


def _described(calls: Sequence[ToolCall], joiner: str = "and") -> str:
    def describe(call: ToolCall) -> str:
        detail = ", ".join(call.skills) or next(filter(None, map(call.input.get, _SHOWN_KEYS)), "")
        detail = re.sub(r"/\S{0,300}/skill-evals-\w{1,40}/work/", "", str(detail))
        name = "skill" if call.skills else call.tool
        shown = code(f"{name}({detail})" if detail else name, 60)
        return shown + marks_of(call)

    return listed(list(map(describe, calls)), joiner, 8) or "no tool"


def score_tool_use(check: ToolUse, run: RunContext) -> Score:
    """Whether the number of such calls is within its bounds."""
    every_call = own_calls(run)
    calls = [call for call in every_call if is_meant(check.call, call, run)]
    evidence = (
        f"Wanted {times_wanted(check.least, check.most)}, and saw {count(len(calls), 'call')}"
    )
    evidence += (
        f": {_described(calls)}" if calls else f". The agent called {_described(every_call)}"
    )
    passed = check.least <= len(calls) and (check.most is None or len(calls) <= check.most)
    return Score.verdict(check.label, passed, evidence, len(calls))


def score_tool_order(check: ToolOrder, run: RunContext) -> Score:
    """Whether the calls were made in order."""
    calls = own_calls(run)
    called = f"Called {_described(calls, 'then')}"
    last = -1
    for wanted in check.calls:
        found = [at for at, call in enumerate(calls) if is_meant(wanted, call, run)]
        later = [at for at in (found[:1] if check.mode == "first" else found) if at > last]
        if not later:
            fault = "is out of order" if found else "is missing"
            return Score.verdict(check.label, False, f"{wanted.shown} {fault}. {called}")
        last = later[0]
    if check.mode == "exact" and len(calls) != len(check.calls):
        return Score.verdict(check.label, False, f"There are other calls too. {called}")
    return Score.verdict(check.label, True, called)


def score_budget(check: Budget, run: RunContext) -> Score:
    """Whether the run kept within its budget."""
    used: float | None = run.transcript.seconds
    if check.measure == "tokens":
        used = run.transcript.usage.tokens
    elif check.measure == "failed calls":
        used = sum(call.failed for call in visible_calls(run.transcript))
    if used is None:
        message = "this agent reports no tokens, so they cannot be checked"
        raise AgentError("unsupported", message, "Run the case on another agent.")
    return Score.verdict(check.label, used <= check.most, f"It took {used:,.12g}", used)


SCORERS: Scorers = {
    ToolUse: Scorer("flow", score_tool_use),
    ToolOrder: Scorer("flow", score_tool_order),
    Budget: Scorer("budget", score_budget),
}
