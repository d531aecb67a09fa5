"""What becomes of each tool call: the run's mocks, and then its limits."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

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
        for rule, mock in enumerate(self._mocks):
            if mock.action != "allow" and mock.matches(call.tool, call.native, call.input):
                if mock.action == "rewrite" and self._refusal(call, mock.rewrite):
                    break
                call.action = mock.action
                call.mock = mock.name
                call.rule = rule
                if mock.action == "stub":
                    return CallDecision(changes={"command": self._stub(call, mock, rule)})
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

    def _stub(self, call: ToolCall, mock: Mock, rule: int) -> str:
        """A command that prints the stub's text from a file, so that no shell ever reads it."""
        output, exit_code = mock.responses[min(self._uses[rule], len(mock.responses) - 1)]
        self._uses[rule] += 1
        self._stubbed[id(call)] = output
        path = Path(self._sandbox.control, f"output-{len(self._stubbed)}")
        path.write_bytes(output.encode("utf-8", "replace"))
        return f"cat {shlex.quote(str(path))}" + (f"; exit {exit_code}" if exit_code else "")
