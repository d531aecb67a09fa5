"""A case as a real agent runs it: what to say, what to set up, and what to check afterwards."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from skill_evals.suites.checks import (
    Check,
    Checker,
    Command,
    Contains,
    Criterion,
    FileExists,
    Loads,
    Matches,
)
from skill_evals.suites.mocks import Mock

SkillType = Literal["task", "discipline", "orchestrator"]
SKILL_TYPES: tuple[SkillType, ...] = ("task", "discipline", "orchestrator")


class InputFile(NamedTuple):
    """A file of the run's folder. `path` is relative, with forward slashes."""

    path: str
    content: bytes
    is_executable: bool = False


class Unhonoured(NamedTuple):
    """A grader or setting of a case that a run does not carry out.

    `part` names it, as in "the grader `tone`", and `reason` follows a colon, as in "the type
    `code` is not supported". One that `blocks` keeps the case from running, and so from passing.
    The others cannot turn a failure into a pass, such as a weight or the model, and are only named.
    """

    part: str
    reason: str
    blocks: bool = True


class Persona(NamedTuple):
    """A simulated user."""

    persona: str
    done_when: str | None = None
    max_turns: int | None = None


@dataclass(frozen=True)
class AgentCase:
    """A prompt for an agent, and the checks on its run.

    With `invoked` the skill is called by name, and otherwise the agent must choose it. `path` and
    `line` say where the case is written, and `purpose` is its picture of success. A case that
    `needs_catalog` is about several skills. One that `is_verbatim` gets no checks but its own.
    `skill_folder` is set where the case names its skill by path.

    `setup` runs in order, after the `files` are written and before the agent starts. `follow_ups`
    are the user's further messages. `instructions` are added to the agent's system prompt, and
    `env` to its variables, whose names must start with `EVAL_`. `timeout`, in seconds, and
    `max_turns` are for one answer, and take the place of the defaults. The case is not run without
    the values of `--allow` that it `needs`. Commands need `shell` without saying so.
    """

    id: str | int
    prompt: str
    checks: tuple[Check, ...]
    format: str = ""
    path: str = ""
    line: int = 1
    name: str = ""
    tags: tuple[str, ...] = ()
    invoked: bool = False
    files: tuple[InputFile, ...] = ()
    purpose: str = ""
    run_baseline: bool = False
    declared_type: SkillType | None = None
    user: Persona | None = None
    mocks: tuple[Mock, ...] = ()
    spy: bool = False
    needs_catalog: bool = False
    is_verbatim: bool = False
    skill_folder: str = ""
    setup: tuple[Command, ...] = ()
    follow_ups: tuple[str, ...] = ()
    instructions: str = ""
    env: tuple[tuple[str, str], ...] = ()
    timeout: float | None = None
    max_turns: int | None = None
    needs: tuple[str, ...] = ()
    unhonoured: tuple[Unhonoured, ...] = ()
    companions: tuple[str, ...] = ()  # the folders of skills to install beside its own

    @property
    def commands(self) -> list[Command]:
        """What it runs besides the agent: its setup and its checkers."""
        return [*self.setup, *(c.command for c in self.checks if isinstance(c, Checker))]

    @property
    def globs(self) -> list[str]:
        """The files that its checks look at. Those whose content counts come first."""
        sources = (c.source for c in self.checks if isinstance(c, (Contains, Matches, Criterion)))
        read = [source.path for source in sources if source and source.kind == "file"]
        return [*read, *(check.path for check in self.checks if isinstance(check, FileExists))]

    @property
    def is_trigger_only(self) -> bool:
        """Whether all that matters is which skill is loaded."""
        return bool(self.checks) and all(isinstance(check, Loads) for check in self.checks)

    @property
    def should_trigger(self) -> bool | None:
        """Whether some skill should be chosen. None if the case does not test the choice."""
        wanted = [check.expected for check in self.checks if isinstance(check, Loads)]
        return any(wanted) if wanted else None
