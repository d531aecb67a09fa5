"""What becomes of each tool call: the run's mocks, and then its limits."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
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
    changes: Mapping[str, Any] | None = None


class CallPolicy:
    """The first mock that matches and has an action decides."""

    def __init__(self, mocks: Sequence[Mock], has_shell: bool, sandbox: Sandbox) -> None:
        self._mocks, self._has_shell, self._sandbox = mocks, has_shell, sandbox
        self._uses: Counter[int] = Counter()
        self._stubbed: dict[int, str] = {}

    def decide(self, call: ToolCall) -> CallDecision:
        """Decide, and note on the call what was done."""
        for rule, mock in enumerate(self._mocks):
            if mock.action != "allow" and mock.matches(call.tool, call.native, call.input):
                if mock.action == "rewrite" and self._refusal(call, mock.rewrite):
                    break
                call.action, call.mock, call.rule = mock.action, mock.name, rule
                if mock.action == "stub":
                    return CallDecision(changes={"command": self._stub(call, mock, rule)})
                return CallDecision(mock.message, mock.rewrite or None)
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
        """What a mock has `replaced` is the test's own doing, and beyond the limits."""
        if call.tool == "bash" and not self._has_shell and "command" not in replaced:
            return SHELL_IS_OFF
        arguments = {key: value for key, value in call.input.items() if key not in replaced}
        return OUT_OF_BOUNDS * self._strays(call.tool, arguments)

    def _strays(self, tool: str, arguments: Mapping[str, Any]) -> bool:
        """A skill's `allowed-tools` can widen an agent's own rules for files, but not this one."""
        sandbox = self._sandbox
        bounds = {
            **dict.fromkeys(
                ("read", "glob", "grep"), (sandbox.top,)
            ),  # long results are kept there
            **dict.fromkeys(("write", "edit"), (sandbox.work, sandbox.scratch)),
        }.get(tool)
        written = [str(arguments[key]) for key in _PATH_KEYS if arguments.get(key)]
        written += [str(arguments.get("pattern"))] * (tool == "glob")
        starts = (re.sub(r"^~(?=/|$)", sandbox.home, path).replace("\0", "") for path in written)
        paths = [os.path.realpath(os.path.join(sandbox.work, path)) for path in starts]
        return bounds is not None and not all(any(is_within(p, b) for b in bounds) for p in paths)

    def _stub(self, call: ToolCall, mock: Mock, rule: int) -> str:
        """The text goes through a file, so no shell ever reads it."""
        output, exit_code = mock.responses[min(self._uses[rule], len(mock.responses) - 1)]
        self._uses[rule] += 1
        self._stubbed[id(call)] = output
        path = os.path.join(self._sandbox.control, f"output-{len(self._stubbed)}")
        with open(path, "wb") as file:
            file.write(output.encode("utf-8", "replace"))
        return f"cat {shlex.quote(path)}" + f"; exit {exit_code}" * bool(exit_code)
