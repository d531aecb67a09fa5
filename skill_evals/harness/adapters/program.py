"""What the four coding agents share: a stream of JSON events, and a hook before each tool call."""

import json
import math
import os
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, ClassVar, NoReturn

from skill_evals.documents.data_file import DataFile
from skill_evals.documents.json5_reader import Json5Document
from skill_evals.documents.limits import MIB
from skill_evals.harness.adapters.base import Adapter, likely_keys
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.config import AgentConfig
from skill_evals.harness.errors import AgentError, over_budget
from skill_evals.harness.mocks.hook_server import HOOK_SECONDS, HookServer
from skill_evals.harness.mocks.policy import CallDecision, CallPolicy
from skill_evals.harness.process import BASE_VARIABLES, Process
from skill_evals.harness.recorder import Recorder
from skill_evals.harness.sandbox import Sandbox
from skill_evals.harness.transcript import ToolCall, at_turn_limit
from skill_evals.model.tools import GRANTS
from skill_evals.util.secrets import secrets_in
from skill_evals.util.text import code, count, shorten

Json = dict[str, Any]

HOOKS_OFF_REMEDY = "Check that no policy of your organisation turns its hooks off."
_MAX_STATE_BYTES = 256 * MIB


class _EnoughSeenError(Exception):
    """Ends a turn early, once its result is known."""


class CodingAgent(Adapter):
    """A coding agent's program. A subclass writes its settings and command, and reads events."""

    shows_calls = True
    variables: ClassVar[str]  # patterns of those that carry its log-in
    prompt_event: ClassVar[str] = "UserPromptSubmit"
    tool_event: ClassVar[str] = "PreToolUse"

    def __init__(self, config: AgentConfig, sandbox: Sandbox, log: Recorder) -> None:
        super().__init__(config, sandbox, log)
        self.env = self.forwarded_env(os.environ, BASE_VARIABLES, *config.env)
        self.env |= {"HOME": sandbox.home, "TMPDIR": sandbox.scratch, "NO_COLOR": "1"}
        self.env |= config.variables
        self.hook_server = HookServer(sandbox.control)
        self.has_shell = config.tools and ("shell" in config.allow or self.always_has_shell)
        self.policy = CallPolicy(config.mocks, self.has_shell, sandbox)
        self.only_probing = False
        self.decided: set[int] = set()

    def _start_turn(self) -> None:
        self.hook_has_run = self.has_answered = False
        self.failure: tuple[str, object] | None = None  # the program's text, and any HTTP status
        self.last_retry: tuple[str, object] | None = None
        self.rounds = 0
        self.hook_server.lock_shells()

    @classmethod
    def unsupported_reason(cls, config: AgentConfig) -> str:
        return ""

    @abstractmethod
    def command(self) -> Sequence[str]:
        """The arguments for the next turn. The prompt goes to standard input."""

    @abstractmethod
    def read(self, event: Json) -> None:
        """Take in one event of the stream."""

    def invocation(self, skill: Bundle, text: str) -> str:
        """The prompt that calls a skill by name."""
        return f'Use the skill "{skill.declared_name}" for this request.\n\n{text}'

    def drain_usage(self, process: Process) -> None:
        """Learn what an unfinished program has spent, before it is ended."""

    def read_session_log(self) -> None:
        """Record what only the program's own files tell, once it has ended."""

    def close(self) -> None:
        self.hook_server.close()

    def forwarded_env(self, given: Mapping[str, object], *more: str) -> dict[str, str]:
        """Those of these variables that the program needs."""
        patterns = " ".join((self.variables, *more)).split()
        found = {k: str(v) for k, v in given.items() if any(fnmatchcase(k, p) for p in patterns)}
        self.secrets += secrets_in(found)
        return found

    def read_user_json(self, path: str) -> Json:
        """A file of the user's, if it exists, to take a log-in from. Its secrets are noted."""
        if not os.path.exists(path):
            return {}
        data = DataFile(path, Json5Document, limit=_MAX_STATE_BYTES).required().data
        self.secrets += likely_keys(data)
        return data if isinstance(data, dict) else {}

    def offered_tools(self) -> list[str]:
        """The tools that the run allows. A watched run has the shell too, for its stubs."""
        grants = {None, *self.config.allow}
        if self.has_shell or self.config.watched:
            grants.add("shell")
        return [native for native, common in self.tools.items() if GRANTS.get(common) in grants]

    def put_json(self, path: str, data: object) -> str:
        """Write a file in the new home, and give its path."""
        self.sandbox.put(self.sandbox.home, {path: json.dumps(data).encode()})
        return os.path.join(self.sandbox.home, path)

    def put_instructions(self, path: str) -> None:
        """Write the case's instructions to the file in the new home that holds a user's rules."""
        if text := self.config.instructions:
            self.sandbox.put(self.sandbox.home, {path: text.encode("utf-8", "replace")})

    def hooks(self, *more: str, per_second: int = 1) -> Json:
        """The `hooks` setting, whose form three of the four share."""
        hook = {"type": "command", "command": self.hook_server.command}
        entry = [{"hooks": [hook | {"timeout": HOOK_SECONDS * per_second}]}]
        return dict.fromkeys((self.prompt_event, self.tool_event, *more), entry)

    def answer(self, text: str, invoke: Bundle | None, stop_reason: Callable[[], str]) -> None:
        # No agent takes an empty prompt. A space of no width is as empty to a model.
        prompt = self.invocation(invoke, text) if invoke else text if text.strip() else "\u200b"
        self._start_turn()

        def check() -> None:
            if self.hook_server.is_broken:
                raise self.hook_error("our hook failed, and blocked a call")
            cost = self.log.transcript.usage.cost_usd
            if cost and cost > (self.config.max_cost or math.inf) and not self.has_answered:
                raise over_budget()
            if not self.has_answered and not self.failure and (reason := stop_reason()):
                self.log.transcript.stopped = reason
                raise _EnoughSeenError

        def decide(event: Json) -> Json:
            for line in process.lines():  # what was said before the call comes before it
                self._read_line(line)
            check()
            reply = self.on_hook_event(event)
            check()  # a call that only the hook has told of may be one too many
            return reply

        def on_poll() -> None:
            check()
            self.hook_server.serve(decide)

        argv = [self.path, *self.command()]
        try:
            with Process(argv, prompt, self.sandbox.work, self.env) as process:
                try:
                    status = self.follow(process, self._read_line, on_poll, self.hook_server)
                    self.check_exit(status, process.stderr())
                except _EnoughSeenError:
                    self.drain_usage(process)
                except AgentError:
                    self.drain_usage(process)
                    raise
        finally:
            self.read_session_log()

    def _read_line(self, line: str) -> None:
        try:
            event = json.loads(line)
        except ValueError:
            return  # a warning among the events
        try:
            self.read(event if isinstance(event, dict) else {})
        except (KeyError, TypeError, AttributeError):
            message = f"{self.title} printed an event of an unknown form: {shorten(line, 200)}"
            remedy = "Use a version that `docs/agent-tests.md` lists."
            raise AgentError("protocol", message, remedy) from None

    def check_exit(self, status: int, stderr: str) -> None:
        """Raise the error of a program that has exited without an answer."""
        if self.failure:
            raise self.classify(*self.failure)
        if status or not self.has_answered:
            lines = [line for line in stderr.splitlines() if not line.startswith(("WARN", " "))]
            ending = f"exited with {status}" if status else "ended without an answer"
            raise self.classify(f"it {ending}. {' '.join(lines[-3:])}")
        if self.config.watched and not self.hook_has_run:  # Codex shows no call that was blocked
            raise self.hook_error("it skipped our hook")

    def timed_out(self) -> AgentError:
        return self.classify(*self.last_retry) if self.last_retry else super().timed_out()

    def end_at_limit(self) -> NoReturn:
        """End a run that has had the turns which its case gives it."""
        self.log.transcript.stopped = at_turn_limit(self.config.max_turns)
        raise _EnoughSeenError

    def count_round(self, is_over: bool = False) -> None:
        """Count a round of the agent's own calls, which starts or `is_over`, against the limit."""
        self.rounds += 1
        last = self.config.max_turns if is_over else self.config.max_turns + 1
        if self.config.ends_at_max_turns and self.rounds >= last:
            self.end_at_limit()
        if self.rounds > self.config.max_turns:
            message = f"{self.title} did not finish in {count(self.config.max_turns, 'turn')}"
            remedy = "Raise `--max-turns` (the setting `max_agent_turns`)."
            raise AgentError("limit", message, remedy)

    def on_hook_event(self, event: Json) -> Json:
        """The reply to an event of the hook."""
        self.hook_has_run = True
        if self.only_probing:
            raise _EnoughSeenError
        if event.get("hook_event_name") == "SubagentStop":
            self.log.reported(event.get("last_assistant_message") or "")
        if event.get("hook_event_name") != self.tool_event:
            return {}
        call = self.hooked_call(event)
        self.decided.add(id(call))
        decision = self.policy.decide(call) if self.config.tools else CallDecision("Use no tools.")
        if decision.deny:
            self.log.returned(call, decision.deny, failed=True)
        return self.reply(call, decision)

    def hooked_call(self, event: Json) -> ToolCall:
        """The call that the hook asks about."""
        arguments = event.get("tool_input")
        arguments = arguments if isinstance(arguments, dict) else {"input": arguments}
        by_subagent = bool(event.get("agent_id"))
        return self.log.called(event["tool_use_id"], event["tool_name"], arguments, by_subagent)

    def reply(self, call: ToolCall, decision: CallDecision) -> Json:
        """A decision as the program takes it."""
        if decision.deny:
            output: Json = {"permissionDecision": "deny", "permissionDecisionReason": decision.deny}
        elif decision.changes:
            output = {"permissionDecision": "allow", "updatedInput": call.input | decision.changes}
        else:
            return {}
        return {"hookSpecificOutput": {"hookEventName": self.tool_event, **output}}

    def returned(self, call: ToolCall, output: str, failed: bool, ran: bool = True) -> None:
        """Record a call's result, which must agree with what was decided for it."""
        if self.config.watched and ran and id(call) not in self.decided:
            raise self.hook_error(f"it skipped our hook for {code(call.tool)}")
        if ran and not self.policy.was_honoured(call, output, failed):
            error = self.hook_error(f"it did not honour the mock {code(str(call.mock))}")
            call.action = "allow"
            call.mock = call.rule = None
            raise error
        if not ran and call.action in ("stub", "rewrite"):
            raise self.hook_error(f"it refused the mock {code(str(call.mock))}: {shorten(output)}")
        self.log.returned(call, output, failed)

    def shell_variables(self) -> dict[str, str]:
        """The variables of the commands that the agent runs, but not of the agent itself."""
        return self.hook_server.shell_lock() if self.config.watched else {}

    def hook_error(self, what: str) -> AgentError:
        """The error for a run whose mocks cannot be trusted."""
        return AgentError("protocol", f"{self.title} was stopped: {what}", HOOKS_OFF_REMEDY)
