"""What all agents share: a fresh folder, a transcript, and a program run under a time limit."""

import os
import selectors
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from skill_evals.harness.adapters.install import SkillCopy, install
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.config import AgentConfig, AgentSpec
from skill_evals.harness.errors import AgentError, classify_error
from skill_evals.harness.mocks.hook_server import HookServer
from skill_evals.harness.process import Process, find_program
from skill_evals.harness.recorder import Recorder
from skill_evals.harness.sandbox import Sandbox
from skill_evals.model.tools import tool_name
from skill_evals.util.errors import CancelledError
from skill_evals.util.secrets import secrets_in
from skill_evals.util.text import code

_POLL_SECONDS = 0.05
_MIN_KEY_LENGTH = 12


def likely_keys(data: object) -> list[str]:
    """The longer secrets. A short one may be a word, so it is hidden only where it is passed on."""
    return [value for value in secrets_in(data) if len(value) >= _MIN_KEY_LENGTH]


class Adapter(ABC):
    """One conversation with one agent. `secrets` gathers what must not be stored or shown.

    A subclass declares the folder that it loads skills from, the `reserved` names in the working
    folder from which it takes settings or hooks, and its `tools`, each with its common name.
    """

    title: ClassVar[str]
    program: ClassVar[str] = ""
    install: ClassVar[str] = "Check the command."
    log_in: ClassVar[str] = "Check its key or log-in."
    skills_dir: ClassVar[str] = ".agents/skills"
    reserved: ClassVar[tuple[str, ...]] = ()
    tools: ClassVar[Mapping[str, str]] = {}
    reports_cost: ClassVar[bool] = False
    reports_tokens: ClassVar[bool] = True
    always_has_shell: ClassVar[bool] = False
    always_offers_shell: ClassVar[bool] = False  # so that a refused attempt can be seen
    shows_calls: ClassVar[bool] = False

    def __init__(self, config: AgentConfig, sandbox: Sandbox, log: Recorder) -> None:
        self.config = config
        self.sandbox = sandbox
        self.log = log
        self.path = self.locate(config.agent)
        self.env = {**os.environ, **config.variables}
        self.secrets = likely_keys(os.environ)
        self.session = ""
        self.is_finished = False
        self.left_out: dict[str, dict[str, str]] = {}  # by skill, why a linked file is not there
        log.transcript.sees_tools = self.shows_calls

    @classmethod
    def locate(cls, agent: AgentSpec) -> str:
        """The program's path. Raises AgentError if it is not installed."""
        return find_program(cls.program or agent.command[0], cls.install)

    @classmethod
    def common_name(cls, native: str, arguments: Mapping[str, Any]) -> str:
        """What cases call the tool of this call."""
        return cls.tools.get(native) or tool_name(native)

    @classmethod
    def has_tool(cls, tool: str) -> bool:
        """Whether any `--allow` gets a run the tool of this common name."""
        return tool in cls.tools.values()

    @classmethod
    def unsupported_reason(cls, config: AgentConfig) -> str:
        """Why the agent cannot honour these mocks, if it cannot."""
        return "shows no tool calls, and has no hook" if config.watched else ""

    def prepare(self) -> None:
        """Put the skills in place, and write the settings."""
        copies = [self.copy_of(skill) for skill in self.config.skills]
        self.left_out = install(copies, self.sandbox, self.reserved)

    def copy_of(self, skill: Bundle) -> SkillCopy:
        """Where a skill goes, and in what form."""
        folder = os.path.join(self.sandbox.work, self.skills_dir, skill.name)
        return SkillCopy(skill, folder, skill.files)

    @abstractmethod
    def answer(self, text: str, invoke: Bundle | None, stop_reason: Callable[[], str]) -> None:
        """Say `text`, calling the skill `invoke` by name, and record all that follows.

        When `stop_reason` gives a reason, the rest of the answer is not needed.
        """

    def close(self) -> None:  # noqa: B027
        """Release what `prepare` took."""

    def classify(self, output: str, status: object = None) -> AgentError:
        """The error that the program's own text describes."""
        return classify_error(self.title, output, status, self.log_in)

    def timed_out(self) -> AgentError:
        """The error for an answer that takes too long."""
        message = f"{self.title} gave no answer within {self.config.timeout:g} s"
        return AgentError("timeout", message, "Raise `--timeout` (the setting `timeout_secs`).")

    def follow(
        self,
        process: Process,
        read: Callable[[str], None],
        on_poll: Callable[[], None] = lambda: None,
        hook_server: HookServer | None = None,
    ) -> int:
        """Give each line to `read` until the program exits. Time in callbacks is not its time."""
        left = self.config.timeout
        with selectors.DefaultSelector() as selector:
            selector.register(process, selectors.EVENT_READ)
            if hook_server:
                selector.register(hook_server, selectors.EVENT_READ)
            while True:
                started = time.monotonic()
                selector.select(_POLL_SECONDS)
                status = process.status
                lines = process.lines(last=status is not None)
                left -= time.monotonic() - started
                if self.config.cancel.is_set():
                    raise CancelledError
                for line in lines:
                    read(line)
                on_poll()
                if status is not None:
                    return status
                if left <= 0:
                    raise self.timed_out()
                if process.at_end and process.fileno() in selector.get_map():
                    selector.unregister(process)

    def output_of(self, argv: Sequence[str], text: str, cwd: str) -> str:
        """What a plain program prints for this input."""
        lines: list[str] = []
        with Process(argv, text, cwd, self.env) as process:
            if status := self.follow(process, lines.append):
                output = process.stderr().strip() or "\n".join(lines)
                name = code(os.path.basename(argv[0]))
                raise self.classify(f"{name} exited with {status}. {output}")
        return "\n".join(lines).strip()
