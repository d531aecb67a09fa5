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
    def tokens(self) -> int | None:
        """Input and output together."""
        return None if self.input_tokens is None else self.input_tokens + (self.output_tokens or 0)


@dataclass
class Message:
    """What the user or the agent said."""

    role: Literal["user", "assistant"]
    text: str

    def to_data(self) -> dict[str, Any]:
        """The stored form."""
        return {"role": self.role, "text": self.text}


@dataclass
class ToolCall:
    """One call of a tool, with the model's own `input`, and what became of it.

    `tool` is the common name of what the agent calls `native`. `action` is what the `mock` at
    position `rule` did. A `refused` call was outside the run's limits and did not run. `skills` are
    those that the call loaded.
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

    def to_data(self) -> dict[str, Any]:
        """The stored form."""
        return {stored: getattr(self, name) for stored, name in _CALL_KEYS.items()}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> ToolCall:
        """Read the stored form."""
        return cls(**{_CALL_KEYS[stored]: value for stored, value in data.items()})


Step = Message | ToolCall


@dataclass
class Transcript:
    """The messages and tool calls of a run. `skills` has those that were loaded, in order.

    `stopped` says why the run was cut short. Unless `sees_tools`, the program reports no calls.
    """

    agent: str
    model: str = ""
    steps: list[Step] = field(default_factory=list)
    skills: list[str] = field(default_factory=list)
    usage: Usage = Usage()
    seconds: float = 0.0
    stopped: str = ""
    sees_tools: bool = True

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
    def answer(self) -> str:
        """The last thing that the agent said to the last message."""
        steps = self.turns[-1][1] if self.turns else []
        return next((s.text for s in reversed(steps) if isinstance(s, Message)), "")

    @property
    def dialogue(self) -> list[Message]:
        """The conversation as the user saw it: one answer a turn, and no tool calls."""
        messages = []
        for prompt, steps in self.turns:
            answer = "\n\n".join(step.text for step in steps if isinstance(step, Message))
            messages += [Message("user", prompt), Message("assistant", answer)]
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
        )

    def to_markdown(self) -> str:
        """The content of `transcript.md`. All that was said stands in code fences."""
        blocks = ["# Transcript"]
        for step in self.steps:
            if isinstance(step, Message):
                title = "Eval Prompt" if len(blocks) == 1 else step.role.capitalize()
                blocks += [f"## {title}", fenced(step.text)]
                continue
            marks = "" if step.action == "allow" else f", {step.action}"
            if step.refused:
                marks += ", refused"
            elif step.failed and not marks:
                marks = ", failed"
            name = re.sub(r"[^\w.-]", "-", step.tool)
            arguments = json.dumps(step.input, indent=2, ensure_ascii=False)
            blocks += [f"## Tool: `{name}`{marks}", fenced(arguments)]
            blocks += [fenced(step.output)] if step.output else []
        facts = {"agent": self.agent, "model": self.model, "skills loaded": ", ".join(self.skills)}
        lines = [f"{key}: {value or 'none'}" for key, value in facts.items()]
        lines += [f"stopped early: {self.stopped}"] if self.stopped else []
        return "\n\n".join([*blocks, "## Run", fenced("\n".join(lines))]) + "\n"
