"""One conversation with an agent, from a fresh folder to a transcript with no secret in it."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import replace

from skill_evals.harness.adapters import ADAPTERS, AGENT_DIRS
from skill_evals.harness.adapters.program import HOOKS_OFF_REMEDY, CodingAgent
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.config import AgentConfig
from skill_evals.harness.errors import AgentError
from skill_evals.harness.recorder import CallEvent, Listener, Recorder
from skill_evals.harness.sandbox import Sandbox
from skill_evals.harness.transcript import ToolCall, Transcript
from skill_evals.util.secrets import Redactor

UNSUPPORTED_MOCKS_REMEDY = "Run this case on another agent, or change its mocks."
_probing = threading.Lock()
_hook_verified: set[tuple[str, float]] = set()  # programs whose hook has been seen to run


class Conversation(AbstractContextManager["Conversation"]):
    """An agent in a fresh folder, which is removed on leaving the `with`.

    `listener` gets each call as it is made, and the call waits until the listener returns.
    """

    def __init__(self, config: AgentConfig, listener: Listener | None = None) -> None:
        if config.watched:
            check_hooks(config)
        self._listener = listener
        adapter_class = ADAPTERS[config.agent.name]
        log = Recorder(config, adapter_class.common_name, self._notify)
        self._raw = log.transcript
        with ExitStack() as stack:
            self._sandbox = stack.enter_context(closing(Sandbox(AGENT_DIRS)))
            self._sandbox.init_repo()
            self._sandbox.put_inputs((file.path, file.content) for file in config.files)
            self.adapter = stack.enter_context(closing(adapter_class(config, self._sandbox, log)))
            self.adapter.prepare()
            self._redactor = Redactor(self.adapter.secrets)
            self._stack = stack.pop_all()

    def __exit__(self, _kind: object, error: object, _trace: object) -> None:
        self._stack.close()
        if isinstance(error, AgentError):
            raise AgentError(error.kind, self._redactor.text(error.message), error.remedy) from None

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
            self.adapter.answer(text, invoke, lambda: stop_reason(self._raw))
        finally:
            self._raw.seconds = round(self._raw.seconds + time.monotonic() - started, 3)

    @property
    def transcript(self) -> Transcript:
        """All that has happened so far."""
        return Transcript.from_data(self._redactor.data(self._raw.to_data()))

    def outputs(self) -> dict[str, bytes]:
        """The files that the agent made or changed."""
        files = self._sandbox.outputs().items()
        return {self._redactor.text(name): self._redactor.content(data) for name, data in files}

    def _notify(self, event: CallEvent) -> None:
        if self._listener:
            call = ToolCall.from_data(self._redactor.data(event.call.to_data()))
            self._listener(event._replace(call=call))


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
        bare = replace(config, skills=(), files=(), mocks=(), watched=False, tools=False)
        with Conversation(bare) as probe:
            assert isinstance(probe.adapter, CodingAgent)
            probe.adapter.only_probing = True
            probe.say("Reply with OK.")
        if not probe.adapter.hook_has_run:
            message = f"{adapter_class.title} skips the hook that mocks need"
            raise AgentError("unsupported", message, HOOKS_OFF_REMEDY)
        _hook_verified.add(program)
