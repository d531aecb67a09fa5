"""What becomes of each tool call: the run's mocks, and then its limits."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from skill_evals.harness.mocks.shell_line import Offsets, commands_in
from skill_evals.harness.sandbox import Sandbox
from skill_evals.harness.transcript import ToolCall
from skill_evals.suites.mocks import Mock
from skill_evals.util.paths import is_within

SHELL_IS_OFF = "The shell is switched off in this test, so the command did not run."
OUT_OF_BOUNDS = "This test allows no file outside the working folder."
_PATH_KEYS = ("file_path", "path", "dir_path", "notebook_path")


class CallDecision(NamedTuple):
    """Block a call with the message `deny`, or replace fields of its input, or neither."""

    deny: str = ""
    changes: dict[str, Any] | None = None


class CallPolicy:
    """Decides each call of a run. The first mock that matches and has an action wins."""

    def __init__(self, mocks: Sequence[Mock], has_shell: bool, sandbox: Sandbox) -> None:
        self._mocks = mocks
        self._has_shell = has_shell
        self._sandbox = sandbox
        self._uses: Counter[int] = Counter()
        self._stubbed: dict[int, str] = {}

    def decide(self, call: ToolCall) -> CallDecision:
        """Decide, and note on the call what was done."""
        if (rule := self._rule_for(call, call.input)) is not None:
            mock = self._mocks[rule]
            if mock.action != "rewrite" or not self._refusal(call, mock.rewrite):
                call.action = mock.action
                call.mock = mock.name
                call.rule = rule
                if mock.action == "stub":
                    return CallDecision(changes={"command": self._stubbed_line(call, rule)})
                if call.tool == "bash" and "command" in mock.rewrite:
                    call.dropped = self._not_taken(call, str(call.input.get("command", "")), rule)
                return CallDecision(mock.message, dict(mock.rewrite) or None)
        refusal = self._refusal(call)
        call.refused = bool(refusal)
        return CallDecision(refusal)

    def was_honoured(self, call: ToolCall, output: str, failed: bool) -> bool:
        """Whether a call's result is the one that its mock should have given."""
        if call.action == "deny":
            return failed
        # Agents cut long output, and strip colours and the like.
        words = self._stubbed.get(id(call), "").split()
        return all(word in output for word in words[:5] if word.isprintable() and len(word) < 80)

    def _refusal(self, call: ToolCall, replaced: Collection[str] = ()) -> str:
        """Why the limits forbid a call. What a mock has `replaced` is the test's, and exempt."""
        if call.tool == "bash" and not self._has_shell and "command" not in replaced:
            return SHELL_IS_OFF
        arguments = {key: value for key, value in call.input.items() if key not in replaced}
        return "" if self._is_in_bounds(call.tool, arguments) else OUT_OF_BOUNDS

    def _is_in_bounds(self, tool: str, arguments: Mapping[str, Any]) -> bool:
        """Whether a call keeps to the sandbox. No skill's `allowed-tools` can widen this rule."""
        if tool not in ("read", "glob", "grep", "write", "edit"):
            return True
        box = self._sandbox
        # Long results are kept outside `work`, where they must be readable.
        bounds = [box.work, box.scratch] if tool in ("write", "edit") else [box.top]
        written = [str(arguments[key]) for key in _PATH_KEYS if arguments.get(key)]
        written += [str(arguments.get("pattern"))] if tool == "glob" else []
        expanded = (re.sub(r"^~(?=/|$)", box.home, path).replace("\0", "") for path in written)
        paths = [os.path.realpath(os.path.join(box.work, path)) for path in expanded]
        return all(any(is_within(path, folder) for folder in bounds) for path in paths)

    def _rule_for(self, call: ToolCall, arguments: Mapping[str, Any]) -> int | None:
        """The position of the mock that decides a call with this input."""
        acting = ((rule, mock) for rule, mock in enumerate(self._mocks) if mock.action != "allow")
        return next((r for r, m in acting if m.matches(call.tool, call.native, arguments)), None)

    def _rules_of(self, call: ToolCall, spans: Sequence[Offsets]) -> list[int | None]:
        """The same for each command of its line, as if that had been sent alone."""
        line = call.input["command"]
        return [self._rule_for(call, call.input | {"command": line[a:b]}) for a, b in spans]

    def _stubbed_line(self, call: ToolCall, rule: int) -> str:
        """The line with stubs for the commands that they take. The others run, if they may."""
        line = str(call.input.get("command", ""))
        spans = commands_in(line) or []
        rules = self._rules_of(call, spans)
        are_stubs = all(r is None or self._mocks[r].action == "stub" for r in rules)
        if not (rule in rules and len(set(rules)) > 1 and are_stubs and self._has_shell):
            call.dropped = self._not_taken(call, line, rule)
            return self._stub(call, rule)
        pieces = []
        at = 0
        for (start, end), taken in zip(spans, rules, strict=True):
            if taken is not None:
                call.dropped += self._not_taken(call, line[start:end], taken)
                # A later command may never be reached, so only the first is held to its output.
                pieces += [line[at:start], f"({self._stub(call, taken, is_reached=not start)})"]
                at = end
        call.more_mocks = [self._mocks[r].name for r in rules if r is not None]
        call.more_mocks.remove(self._mocks[rule].name)
        return "".join([*pieces, line[at:]])

    def _not_taken(self, call: ToolCall, line: str, rule: int) -> list[str]:
        """What else is lost where a mock takes the place of all of `line`."""
        spans = commands_in(line, split_pipes=True)
        if spans is None:
            return [line] if re.search(r"[;&|\n]", line.strip()) else []
        commands = [line[start:end] for start, end in spans]
        mock = self._mocks[rule]
        others = [
            command
            for command in commands
            if not mock.matches(call.tool, call.native, call.input | {"command": command})
        ]
        return others if len(others) < len(commands) else []  # else it is a mock of several

    def _stub(self, call: ToolCall, rule: int, is_reached: bool = True) -> str:
        """A command that prints the stub's text from a file, so that no shell ever reads it."""
        responses = self._mocks[rule].responses
        output, exit_code = responses[min(self._uses[rule], len(responses) - 1)]
        self._uses[rule] += 1
        if is_reached:
            self._stubbed[id(call)] = output
        path = Path(self._sandbox.control, f"output-{self._uses.total()}")
        path.write_bytes(output.encode("utf-8", "replace"))
        return f"cat {shlex.quote(str(path))}" + (f"; exit {exit_code}" if exit_code else "")
