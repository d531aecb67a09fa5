"""`trace_expectations`: limits on what an agent did on its way to a fresh answer."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from skill_evals.harness.scorers.tools import common_tool_name, is_call_of
from skill_evals.harness.transcript import Transcript, Usage
from skill_evals.model import tools
from skill_evals.model.score import Score
from skill_evals.truth.scoring.inputs import Answer, Expectations
from skill_evals.util.text import code, count

TRACE_TABLES = ("trace_expectations", "token_budget")
# Keys that ai-dev-kit's files have. A replay is not held to any trace, so only a fresh run says so.
_UNCHECKED = ("banned_patterns", "call_order", "forbidden_patterns")
FOREIGN_TRACE_KEYS = (*_UNCHECKED, "optional_tools")


def score_trace(expected: Expectations, answer: Answer) -> Score | None:
    """The share of the limits that the run kept to."""
    if answer.transcript is None:
        return None
    limits = expected.trace
    scores = list(_tools(answer.transcript, limits))
    scores += _tokens(answer.transcript.usage, limits.get("token_budget") or {})
    for pattern in limits.get("expected_files") or ():
        found = any(fnmatchcase(f"/{path}", f"*/{pattern}") for path in answer.files)
        scores.append(Score.verdict(pattern, found, f"no file like {code(pattern)} was written"))
    for key in _UNCHECKED:
        if limits.get(key):
            scores.append(Score.skipped(f"`{key}` is not checked"))
    faults = [score.evidence for score in scores if score.status == "fail"]
    notes = [score.evidence for score in scores if score.status == "skip"]
    total = len(scores) - len(notes)
    return Score.from_failures(faults, total, notes) if total else Score.skipped(*notes)


def _tools(transcript: Transcript, expected: Mapping[str, Any]) -> Iterator[Score]:
    required = expected.get("required_tools") or ()
    banned = dict.fromkeys(expected.get("banned_tools") or (), 0)
    limits = {**(expected.get("tool_limits") or {}), **banned}
    if not transcript.sees_tools:
        if required or limits:
            yield Score.skipped("this agent does not report its tool calls")
        return

    def uses(tool: str) -> int:
        return sum(is_call_of(tool, call) for call in transcript.calls)

    for tool in required:
        excused = f"{code(tool)} is not required, since"
        if common_tool_name(tool) in ("read", "skill"):  # the run itself has it read the skill
            yield Score.skipped(f"{excused} the skill is loaded by name")
        elif not uses(tool) and common_tool_name(tool) not in tools.NAMES:
            yield Score.skipped(f"{excused} the agent is not given it")
        else:
            yield Score.verdict(tool, uses(tool) > 0, f"{code(tool)} was never called")
    for tool, most in limits.items():
        evidence = f"{code(tool)} had {count(uses(tool), 'call')}; the limit is {most}"
        yield Score.verdict(tool, uses(tool) <= most, evidence)


def _tokens(usage: Usage, budget: Mapping[str, int]) -> Iterator[Score]:
    used = {"total": usage.tokens, "input": usage.input_tokens, "output": usage.output_tokens}
    for kind, spent in used.items():
        if (most := budget.get(f"max_{kind}")) is None:
            continue
        if spent is None:
            yield Score.skipped(f"this agent does not report its {kind} tokens")
        else:
            evidence = f"{spent:,} {kind} tokens were used; the limit is {most:,}"
            yield Score.verdict(kind, spent <= most, evidence)
