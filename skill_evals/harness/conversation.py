"""One conversation with an agent, from a fresh folder to a transcript with no secret in it."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import replace

from skill_evals.harness.adapters import ADAPTERS, AGENT_DIRS
from skill_evals.harness.adapters.base import likely_keys
from skill_evals.harness.adapters.program import HOOKS_OFF_REMEDY, CodingAgent
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.commands import Finished, run_command
from skill_evals.harness.config import AgentConfig
from skill_evals.harness.errors import AgentError
from skill_evals.harness.recorder import CallEvent, Listener, Recorder
from skill_evals.harness.run_files import FolderWatch, RunFiles
from skill_evals.harness.sandbox import Sandbox
from skill_evals.harness.transcript import ToolCall, Transcript
from skill_evals.suites.checks import Command
from skill_evals.util.secrets import Redactor
from skill_evals.util.text import code

UNSUPPORTED_MOCKS_REMEDY = "Run this case on another agent, or change its mocks."
_probing = threading.Lock()
_hook_verified: set[tuple[str, float]] = set()  # programs whose hook has been seen to run


class Conversation(AbstractContextManager["Conversation"]):
    """An agent in a fresh folder, which is removed on leaving the `with`.

    `listener` gets each call as it is made, and the call waits until the listener returns. `raw`
    is the transcript before its secrets are hidden.
    """

    def __init__(self, config: AgentConfig, listener: Listener | None = None) -> None:
        if config.watched:
            check_hooks(config)
        self._config = config
        self._listener = listener
        adapter_class = ADAPTERS[config.agent.name]
        log = Recorder(config, adapter_class.common_name, self._notify)
        self.raw = log.transcript
        with ExitStack() as stack:
            self._sandbox = stack.enter_context(closing(Sandbox(AGENT_DIRS)))
            self._sandbox.init_repo()
            self._sandbox.put_inputs(config.files)
            self._set_up()
            self.adapter = stack.enter_context(closing(adapter_class(config, self._sandbox, log)))
            self.adapter.prepare()
            self.redactor = Redactor(self.adapter.secrets)
            self._watch = FolderWatch(self._sandbox.work, {".git", *AGENT_DIRS}, config.globs)
            self._stack = stack.pop_all()

    def _set_up(self) -> None:
        for command in self._config.setup:
            finished = run_command(command, "", self._sandbox, self._config)
            if finished.exit_code:
                summary = _redacted(finished, Redactor(likely_keys(os.environ))).summary
                message = f"the setup command {code(command.shown)} {summary}"
                raise AgentError("other", message, "Fix it. It gets none of your credentials.")

    def __exit__(self, _kind: object, error: object, _trace: object) -> None:
        self._stack.close()
        if isinstance(error, AgentError):
            raise AgentError(error.kind, self.redactor.text(error.message), error.remedy) from None

    def say(
        self,
        text: str,
        invoke: Bundle | None = None,
        stop_reason: Callable[[Transcript], str] = lambda transcript: "",
    ) -> None:
        """Send the user's next message, and wait for the answer or for a reason to stop."""
        self.adapter.log.asked(text)
        started = time.monotonic()
        try:
            self.adapter.answer(text, invoke, lambda: stop_reason(self.raw))
        finally:
            self.raw.seconds = round(self.raw.seconds + time.monotonic() - started, 3)

    @property
    def transcript(self) -> Transcript:
        """All that has happened so far."""
        return Transcript.from_data(self.redactor.data(self.raw.to_data()))

    def files(self) -> RunFiles:
        """What the folder holds now, with its secrets: `redactor` hides them."""
        return self._watch.files()

    def run_checker(self, command: Command, answer: str) -> Finished:
        """Run a command on what the agent has left, with its answer on standard input."""
        finished = run_command(command, answer, self._sandbox, self._config)
        return _redacted(finished, self.redactor)

    def _notify(self, event: CallEvent) -> None:
        if self._listener:
            call = ToolCall.from_data(self.redactor.data(event.call.to_data()))
            self._listener(event._replace(call=call))


def _redacted(finished: Finished, redactor: Redactor) -> Finished:
    exit_code, stdout, stderr = finished
    return Finished(exit_code, redactor.text(stdout), redactor.text(stderr))


def check_hooks(config: AgentConfig) -> None:
    """Refuse mocks that the agent cannot honour, before the case starts.

    An agent skips a hook in silence. So it is first started with no tools, and ended when its
    hook calls, which is before it has asked its model anything.
    """
    adapter_class = ADAPTERS[config.agent.name]
    if reason := adapter_class.unsupported_reason(config):
        raise AgentError("unsupported", f"{adapter_class.title} {reason}", UNSUPPORTED_MOCKS_REMEDY)
    path = os.path.realpath(adapter_class.locate(config.agent))
    program = path, os.path.getmtime(path)
    with _probing:
        if program in _hook_verified:
            return
        bare = replace(config, skills=(), files=(), setup=(), mocks=(), watched=False, tools=False)
        with Conversation(bare) as probe:
            assert isinstance(probe.adapter, CodingAgent)
            probe.adapter.only_probing = True
            probe.say("Reply with OK.")
        if not probe.adapter.hook_has_run:
            message = f"{adapter_class.title} skips the hook that mocks need"
            raise AgentError("unsupported", message, HOOKS_OFF_REMEDY)
        _hook_verified.add(program)
