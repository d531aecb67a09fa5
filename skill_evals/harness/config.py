"""What a conversation with an agent is given."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Event

from skill_evals.harness.bundle import Bundle
from skill_evals.suites.agent_case import InputFile
from skill_evals.suites.checks import Command
from skill_evals.suites.mocks import Mock


@dataclass(frozen=True)
class AgentSpec:
    """An agent and a model, which is the agent's own choice when empty.

    `command` is the program of the agents `command` and `provider`. A provider is sent `platform`.
    """

    name: str
    model: str = ""
    command: tuple[str, ...] = ()
    platform: str = ""

    @property
    def shown_name(self) -> str:
        """What reports call it."""
        return self.platform or self.name

    @property
    def label(self) -> str:
        """`codex`, or `codex/gpt-5.5`."""
        return "/".join(filter(None, (self.shown_name, self.model)))


@dataclass(frozen=True)
class AgentConfig:
    """The agent, skills, files and limits of one conversation.

    With `tools` false the agent can only answer. With `watched`, no call may go unseen. `allow` has
    the tools beyond files and skills, `env` the variables to pass on, and `cancel` ends the agent.
    `setup`, `instructions` and `variables` are the case's, and `globs` the files that it checks.
    With `ends_at_max_turns`, that limit is where the run ends, and to reach it is no error.
    """

    agent: AgentSpec
    skills: Sequence[Bundle] = ()
    files: Sequence[InputFile] = ()
    mocks: Sequence[Mock] = ()
    watched: bool = False
    tools: bool = True
    allow: Collection[str] = ()
    env: Sequence[str] = ()
    timeout: float = 300
    max_turns: int = 30
    ends_at_max_turns: bool = False
    max_cost: float | None = None
    cancel: Event = field(default_factory=Event)
    setup: Sequence[Command] = ()
    instructions: str = ""
    variables: Mapping[str, str] = field(default_factory=dict)
    globs: Sequence[str] = ()
