"""Building a Transcript from an agent's stream and its hook, which may each report a call."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from skill_evals.harness.bundle import Bundle
from skill_evals.harness.config import AgentConfig
from skill_evals.harness.transcript import Message, Step, ToolCall, Transcript

_OPENING_LINES = 5
_TARGET_KEYS = ("command", "file_path", "path", "dir_path")


class CallEvent(NamedTuple):
    """A call as it is made, or once it `has_result`. Turns count from 1, and calls from 0."""

    call: ToolCall
    has_result: bool
    model: str
    turn: int
    position: int


Listener = Callable[[CallEvent], None]
ToolNamer = Callable[[str, Mapping[str, Any]], str]


class Recorder:
    """Adds an agent's messages, calls and loaded skills to its transcript."""

    def __init__(self, config: AgentConfig, common_name: ToolNamer, listener: Listener) -> None:
        self.transcript = Transcript(config.agent.shown_name, config.agent.model)
        self._skills = config.skills
        self._common_name = common_name
        self._listener = listener
        self._by_id: dict[str, ToolCall] = {}
        self._positions: dict[int, tuple[int, int]] = {}
        self._turn = 0
        self._round = 0
        self.is_mid_round = False

    def asked(self, text: str) -> None:
        """Record the user's next message."""
        self.transcript.steps.append(Message("user", text))
        self._turn += 1
        self._by_id.clear()
        self.end_round()

    def end_round(self) -> None:
        """Note that the model is asked again, so that its next call starts a round."""
        self.is_mid_round = False

    def said(self, text: str, is_piece: bool = False) -> None:
        """Record a message of the agent, or the next piece of one."""
        last = next(step for step in reversed(self.transcript.steps) if not _is_subagents(step))
        if is_piece and isinstance(last, Message) and last.role == "assistant":
            last.text += text
        elif text.strip():
            self.transcript.steps.append(Message("assistant", text))

    def reported(self, text: str) -> None:
        """Record what a sub-agent has handed back."""
        if text.strip():
            self.transcript.steps.append(Message("subagent", text))

    def find(self, call_id: str) -> ToolCall | None:
        """The call of this turn that has this id."""
        return self._by_id.get(call_id)

    def called(
        self, call_id: str, native: str, arguments: Mapping[str, Any], by_subagent: bool = False
    ) -> ToolCall:
        """The call with this id, which is recorded when it is first reported."""
        if call_id not in self._by_id:
            tool = self._common_name(native, arguments)
            call = ToolCall(tool, native, dict(arguments), by_subagent=by_subagent)
            if not by_subagent:
                self._round += 0 if self.is_mid_round else 1
                self.is_mid_round = True
                call.round = self._round
            self._positions[id(call)] = self._turn, len(self._by_id)
            self._by_id[call_id] = call
            self.transcript.steps.append(call)
            self._notify(call, has_result=False)
        return self._by_id[call_id]

    def returned(self, call: ToolCall, output: str, failed: bool) -> None:
        """Record a call's result. Only the first counts."""
        if call.output is None:
            call.output = output
            call.failed = failed
            call.skills = [self.loaded(name) for name in self._loaded_by(call, output)]
            self._notify(call, has_result=True)

    def loaded(self, spelling: str) -> str:
        """Record that a skill has reached the model, under its folder's name, and return that."""
        bare = spelling.rpartition(":")[2].lstrip("/")
        names = [s.name for s in self._skills if s.name == bare]
        names += [s.name for s in self._skills if s.declared_name in (bare, spelling)]
        name = names[0] if names else spelling
        if self.transcript.skills[-1:] != [name]:
            self.transcript.skills.append(name)
        return name

    def _notify(self, call: ToolCall, has_result: bool) -> None:
        turn, position = self._positions[id(call)]
        self._listener(CallEvent(call, has_result, self.transcript.model, turn, position))

    def _loaded_by(self, call: ToolCall, output: str) -> Iterator[str]:
        if call.tool == "skill":
            if not call.failed:
                yield str(call.input.get("skill") or call.input.get("name"))
            return
        # Codex has no skill tool, and any agent may read the file. To list it is not to load it.
        if call.tool in ("bash", "read", "grep"):
            target = " ".join(str(call.input.get(key, "")) for key in _TARGET_KEYS)
            yield from (skill.name for skill in self._skills if _shows(skill, target, output))


def _is_subagents(step: Step) -> bool:
    return step.role == "subagent" if isinstance(step, Message) else step.by_subagent


def _shows(skill: Bundle, target: str, output: str) -> bool:
    """Whether a call on `target` has shown the model a skill's instructions.

    A glob or a search does not name SKILL.md, and may hit a line of it, so there it takes several.
    """
    lines = skill.body or ("description:",)
    if "SKILL.md" in target:
        has_text = any(line in output for line in lines)
    else:
        has_text = bool(skill.body) and all(line in output for line in lines[:_OPENING_LINES])
    if not has_text:
        return False
    by_path = re.search(rf"{os.sep}{re.escape(skill.name)}(?![\w-])", target)
    by_name = re.search(rf"name:\s*[\"']?{re.escape(skill.declared_name)}(?![\w-])", output)
    return bool(by_path or by_name)
