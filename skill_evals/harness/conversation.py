"""One conversation with an agent, from a fresh folder to a transcript with no secret in it."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from skill_evals.harness.adapters import ADAPTERS, AGENT_DIRS
from skill_evals.harness.adapters.program import CodingAgent
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.config import AgentConfig
from skill_evals.harness.errors import AgentError
from skill_evals.harness.recorder import Event, Listener, Recorder
from skill_evals.harness.sandbox import Sandbox
from skill_evals.harness.transcript import ToolCall, Transcript
from skill_evals.util.secrets import Redactor

_probing = threading.Lock()
_hooked: set[tuple[str, float]] = set()  # programs whose hook has been seen to run


class Conversation:
    """Use it in a `with`, which removes the folder. `listener` hears of each call as it is made,
    and the call waits until the listener returns."""

    def __init__(self, config: AgentConfig, listener: Listener | None = None) -> None:
        if config.watched:
            check_hooks(config)
        agent, self._listener = config.agent, listener
        self._raw = Transcript(agent.shown_name, agent.model)
        with ExitStack() as stack:
            self._sandbox = Sandbox(AGENT_DIRS)
            stack.callback(self._sandbox.close)
            self._sandbox.init_repo()
            self._sandbox.give(config.files)
            kind = ADAPTERS[agent.name]
            self._log = Recorder(self._raw, config.skills, kind.common_name, self._tell)
            self.adapter = kind(config, self._sandbox, self._log)
            stack.callback(self.adapter.close)
            self.adapter.prepare()
            self._redactor = Redactor(self.adapter.secrets)
            self._stack = stack.pop_all()

    def __enter__(self) -> Conversation:
        return self

    def __exit__(self, _kind: object, error: object, _trace: object) -> None:
        self._stack.close()
        if isinstance(error, AgentError):
            raise AgentError(error.kind, self._redactor.text(error.message), error.remedy) from None

    def say(
        self,
        text: str,
        invoke: Bundle | None = None,
        is_settled: Callable[[Transcript], str] = lambda transcript: "",
    ) -> None:
        """Send the user's next message, and wait for the answer or until it is settled."""
        self._log.asked(text)
        started = time.monotonic()
        try:
            self.adapter.answer(text, invoke, lambda: is_settled(self._raw))
        finally:
            self._raw.seconds = round(self._raw.seconds + time.monotonic() - started, 3)

    @property
    def transcript(self) -> Transcript:
        """All that has happened so far."""
        return Transcript.from_data(self._redactor.data(self._raw.to_data()))

    def outputs(self) -> dict[str, bytes]:
        """The files that the agent made or changed."""
        files, clean = self._sandbox.outputs(), self._redactor
        return {clean.text(name): clean.content(data) for name, data in files.items()}

    def _tell(self, event: Event) -> None:
        if self._listener:
            call = ToolCall.from_data(self._redactor.data(event.call.to_data()))
            self._listener(event._replace(call=call))


def check_hooks(config: AgentConfig) -> None:
    """Refuse mocks that the agent cannot honour, before the case starts.

    An agent skips a hook in silence. So it is first started with no tools, and ended when its
    hook calls, which is before it has asked its model anything.
    """
    kind = ADAPTERS[config.agent.name]
    remedy = "Run this case on another agent, or change its mocks."
    if unsupported_reason := kind.unsupported_reason(config):
        raise AgentError("unsupported", f"{kind.title} {unsupported_reason}", remedy)
    path = os.path.realpath(kind.locate(config.agent))
    program = path, os.path.getmtime(path)
    with _probing:
        if program in _hooked:
            return
        bare = replace(config, skills=(), files=(), mocks=(), watched=False, tools=False)
        with Conversation(bare) as probe:
            assert isinstance(probe.adapter, CodingAgent)
            probe.adapter.only_probing = True
            probe.say("Reply with OK.")
        if not probe.adapter.hook_has_run:
            remedy = "Check that no policy of your organisation turns its hooks off."
            raise AgentError("unsupported", f"{kind.title} skips the hook that mocks need", remedy)
        _hooked.add(program)
