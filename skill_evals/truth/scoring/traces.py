"""`trace_expectations`: limits on what an agent did on its way to a fresh answer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from skill_evals.model import tools
from skill_evals.truth.results import Score
from skill_evals.util.text import code, count

# Whether a check holds, or None if that cannot be told, and what to say unless it does.
_Check = tuple[bool | None, str]


class Answer(NamedTuple):
    """What an agent said and did. `calls` is None if its program tells of none."""

    text: str
    calls: Sequence[str] | None
    tokens: Mapping[str, int]
    files: Sequence[str]


def check_trace(answer: Answer, expected: Mapping[str, Any]) -> Score:
    """The share of the checks that hold."""
    checks = [*_tools(answer.calls, expected), *_others(answer, expected)]
    faults = [text for holds, text in checks if holds is False]
    notes = [text for holds, text in checks if holds is None]
    total = len(checks) - len(notes)
    return Score.of(faults, total, notes) if total else Score.unchecked(*notes)


def _tools(calls: Sequence[str] | None, expected: Mapping[str, Any]) -> Iterator[_Check]:
    required = expected.get("required_tools") or ()
    banned = dict.fromkeys(expected.get("banned_tools") or (), 0)
    limits = {**(expected.get("tool_limits") or {}), **banned}
    if calls is None:
        yield from [(None, "this agent does not report its tool calls")] * bool(required or limits)
        return

    def uses(tool: str) -> int:
        name = tools.tool_name(tool)
        return sum(tools.tool_name(call) == name or call.endswith(f"__{tool}") for call in calls)

    for tool in required:
        if tools.tool_name(tool) in ("read", "skill"):  # the run itself has it read the skill
            yield None, f"{code(tool)} is not required, since the skill is loaded by name"
        elif not uses(tool) and tools.tool_name(tool) not in tools.NAMES:
            yield None, f"{code(tool)} is not required, since the agent is not given it"
        else:
            yield uses(tool) > 0, f"{code(tool)} was never called"
    for tool, most in limits.items():
        yield (
            uses(tool) <= most,
            f"{code(tool)} had {count(uses(tool), 'call')}; the limit is {most}",
        )


def _others(answer: Answer, expected: Mapping[str, Any]) -> Iterator[_Check]:
    for kind in ("total", "input", "output"):
        most, spent = (
            (expected.get("token_budget") or {}).get(f"max_{kind}"),
            answer.tokens.get(kind),
        )
        if most is not None and spent is None:
            yield None, f"this agent does not report its {kind} tokens"
        elif most is not None:
            yield spent <= most, f"{spent:,} {kind} tokens were used; the limit is {most:,}"
    for pattern in expected.get("expected_files") or ():
        found = any(fnmatchcase(f"/{path}", f"*/{pattern}") for path in answer.files)
        yield found, f"no file like {code(pattern)} was written"
