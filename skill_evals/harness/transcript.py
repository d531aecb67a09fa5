"""What happened in a run, in one form for every agent."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from typing import Any, Literal

from skill_evals.suites.mocks import Action
from skill_evals.util.text import count, fenced

FORMAT_VERSION = 1

# The stored keys of a tool call, each with the attribute that holds it.
_CALL_KEYS = {
    "tool": "tool",
    "native": "native",
    "input": "input",
    "output": "output",
    "failed": "failed",
    "refused": "refused",
    "action": "action",
    "mock": "mock",
    "rule": "rule",
    "skills": "skills",
}
# These are stored only where they are set.
_OPTIONAL_CALL_KEYS = {
    "round": "round",
    "by_subagent": "by_subagent",
    "more_mocks": "more_mocks",
    "dropped": "dropped",
}


def at_turn_limit(turns: int) -> str:
    """Why a run has `stopped` that came to the end which its case sets."""
    return f"it reached the case's limit of {count(turns, 'turn')}"


@dataclass(frozen=True)
class Usage:
    """Tokens and cost. None is unknown, which is not zero. Input counts cached tokens too."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None

    def __add__(self, other: Usage) -> Usage:
        pairs = zip(astuple(self), astuple(other), strict=True)
        return Usage(*(a if b is None else b if a is None else round(a + b, 8) for a, b in pairs))

    def to_data(self) -> dict[str, Any]:
        """The stored form, which reports and providers use too."""
        return {
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "cost_usd": self.cost_usd,
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Usage:
        """Read the stored form."""
        return cls(data.get("input_tokens"), data.get("output_tokens"), data.get("cost_usd"))

    @property
    def shown(self) -> str:
        """The tokens and the cost in words, as far as they are known."""
        used = [count(self.tokens, "token")] if self.tokens else []
        return " and ".join(used + ([f"${self.cost_usd:.3f}"] if self.cost_usd else []))

    @property
    def tokens(self) -> int | None:
        """Input and output together."""
        return None if self.input_tokens is None else self.input_tokens + (self.output_tokens or 0)


@dataclass
class Message:
    """What the user or the agent said, or what a sub-agent reported to the agent."""

    role: Literal["user", "assistant", "subagent"]
    text: str

    @property
    def title(self) -> str:
        """Its heading in a transcript."""
        return "Sub-agent's report" if self.role == "subagent" else self.role.capitalize()

    def to_data(self) -> dict[str, Any]:
        """The stored form."""
        return {"role": self.role, "text": self.text}


@dataclass
class ToolCall:
    """One call of a tool, with the model's own `input`, and what became of it.

    `tool` is the common name of what the agent calls `native`. `action` is what the `mock` at
    position `rule` did. A `refused` call was outside the run's limits and did not run. `skills` are
    those that the call loaded. Calls that the model made at once have the same `round`, from 1,
    and a sub-agent's have none. In a line of several commands, `more_mocks` stubbed others, and the
    `dropped` ones neither ran nor were mocked.
    """

    tool: str
    native: str
    input: dict[str, Any]
    output: str | None = None
    failed: bool = False
    refused: bool = False
    action: Action = "allow"
    mock: str | None = None
    rule: int | None = None
    skills: list[str] = field(default_factory=list)
    round: int = 0
    by_subagent: bool = False
    more_mocks: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)

    @property
    def marks(self) -> list[str]:
        """What a transcript says of it, after the tool's name."""
        marks: list[str] = [] if self.action == "allow" else [self.action]
        marks += ["refused"] if self.refused else ["failed"] if self.failed and not marks else []
        return marks + (["by a sub-agent"] if self.by_subagent else [])

    def to_data(self) -> dict[str, Any]:
        """The stored form."""
        data = {stored: getattr(self, name) for stored, name in _CALL_KEYS.items()}
        optional = {stored: getattr(self, name) for stored, name in _OPTIONAL_CALL_KEYS.items()}
        return data | {stored: value for stored, value in optional.items() if value}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> ToolCall:
        """Read the stored form."""
        names = _CALL_KEYS | _OPTIONAL_CALL_KEYS
        return cls(**{names[stored]: value for stored, value in data.items()})


Step = Message | ToolCall


@dataclass
class Transcript:
    """The messages and tool calls of a run. `skills` has those that were loaded, in order.

    `stopped` says why the run was cut short. Unless `sees_tools`, the program reports no calls.
    `left_out` has a sentence on the files that a skill links to and the run did not have.
    """

    agent: str
    model: str = ""
    steps: list[Step] = field(default_factory=list)
    skills: list[str] = field(default_factory=list)
    usage: Usage = Usage()
    seconds: float = 0.0
    stopped: str = ""
    sees_tools: bool = True
    left_out: list[str] = field(default_factory=list)

    @property
    def calls(self) -> list[ToolCall]:
        """The tool calls, attempts included."""
        return [step for step in self.steps if isinstance(step, ToolCall)]

    @property
    def turns(self) -> list[tuple[str, list[Step]]]:
        """Each message of the user, with all that the agent did about it."""
        found: list[tuple[str, list[Step]]] = []
        for step in self.steps:
            if isinstance(step, Message) and step.role == "user":
                found.append((step.text, []))
            elif found:
                found[-1][1].append(step)
        return found

    @property
    def rounds(self) -> int:
        """The rounds of the agent's own calls. Release 0.1.0 stored none, and counted each call."""
        own = [call.round for call in self.calls if not call.by_subagent]
        return max(own, default=0) or len(own)

    @property
    def answer(self) -> str:
        """All that the agent said to the last message, before its tool calls and after them."""
        return self.dialogue[-1].text if self.turns else ""

    @property
    def last_message(self) -> str:
        """The end of `answer`: what it said last, with no tool call between."""
        return next(reversed(_said(self.turns[-1][1])), "") if self.turns else ""

    @property
    def dialogue(self) -> list[Message]:
        """The conversation as the user saw it: one answer a turn, and no tool calls."""
        messages = []
        for prompt, steps in self.turns:
            messages += [Message("user", prompt), Message("assistant", "\n\n".join(_said(steps)))]
        return messages

    def to_data(self) -> dict[str, Any]:
        """The content of `transcript.json`."""
        return {
            "format_version": FORMAT_VERSION,
            "agent": self.agent,
            "model": self.model,
            "steps": [step.to_data() for step in self.steps],
            "skills": self.skills,
            "usage": self.usage.to_data(),
            "seconds": self.seconds,
            "stopped": self.stopped,
            "sees_tools": self.sees_tools,
            **({"left_out": self.left_out} if self.left_out else {}),
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Transcript:
        """Read the stored form. Raises KeyError, TypeError or AttributeError on anything else."""
        return cls(
            agent=data["agent"],
            model=data["model"],
            steps=[
                Message(step["role"], step["text"]) if "role" in step else ToolCall.from_data(step)
                for step in data["steps"]
            ],
            skills=data["skills"],
            usage=Usage.from_data(data["usage"]),
            seconds=data["seconds"],
            stopped=data["stopped"],
            sees_tools=data["sees_tools"],
            left_out=data.get("left_out", []),
        )

    def to_markdown(self) -> str:
        """The content of `transcript.md`. All that was said stands in code fences."""
        blocks = ["# Transcript"]
        for step in self.steps:
            if isinstance(step, Message):
                title = "Eval Prompt" if len(blocks) == 1 else step.title
                blocks += [f"## {title}", fenced(step.text)]
                continue
            marks = "".join(f", {mark}" for mark in step.marks)
            name = re.sub(r"[^\w.-]", "-", step.tool)
            arguments = json.dumps(step.input, indent=2, ensure_ascii=False)
            blocks += [f"## Tool: `{name}`{marks}", fenced(arguments)]
            blocks += [fenced(step.output)] if step.output else []
        facts = {"agent": self.agent, "model": self.model, "skills loaded": ", ".join(self.skills)}
        lines = [f"{key}: {value or 'none'}" for key, value in facts.items()]
        lines += [f"stopped early: {self.stopped}"] if self.stopped else []
        lines += self.left_out
        return "\n\n".join([*blocks, "## Run", fenced("\n".join(lines))]) + "\n"


def _said(steps: list[Step]) -> list[str]:
    return [step.text for step in steps if isinstance(step, Message) and step.role == "assistant"]
