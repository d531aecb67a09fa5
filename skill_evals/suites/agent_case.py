"""A case as a real agent runs it: what to say, what to set up, and what to check afterwards.

Stored histories know a check by its `label`, so the wording of a label must not change.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from skill_evals.suites.mocks import Mock, Predicate
from skill_evals.util.text import code, listed

SkillType = Literal["task", "discipline", "orchestrator"]
SKILL_TYPES: tuple[SkillType, ...] = ("task", "discipline", "orchestrator")
Comparator = Literal["gte", "gt", "lte", "lt"]


@dataclass(frozen=True)
class Loads:
    """The agent loads one of `skills`, or with `expected` false, none of them."""

    skills: tuple[str, ...]
    expected: bool = True

    @property
    def label(self) -> str:
        names = listed([code(name) for name in self.skills], "or", most=99)
        return f"Loads {names}" if self.expected else f"Does not load {names}"


@dataclass(frozen=True)
class ToolFlow:
    """These tools are called. Each is `name` or `name(text in its input)`."""

    tools: tuple[str, ...]
    ordered: bool = False

    @property
    def label(self) -> str:
        names = [code(tool) for tool in self.tools]
        return f"Calls {', then '.join(names) if self.ordered else listed(names, most=99)}"


@dataclass(frozen=True)
class Contains:
    """The answer has this text, or with `expected` false, does not."""

    text: str
    expected: bool = True

    @property
    def label(self) -> str:
        verb = "contains" if self.expected else "does not contain"
        return f"The answer {verb} {code(self.text, 10_000)}"


@dataclass(frozen=True)
class AnswerFormat:
    """The answer is text, json, markdown, a table or code."""

    format: str

    @property
    def label(self) -> str:
        return f"The answer has the format {code(self.format)}"


class Scale(NamedTuple):
    """The range of a score, and what passes."""

    low: float
    high: float
    threshold: float
    comparator: Comparator = "gte"


@dataclass(frozen=True)
class Criterion:
    """A statement for the judge, whose verdict must be `expected`. With a scale, it is scored."""

    text: str
    expected: bool = True
    scale: Scale | None = None
    name: str | None = None

    @property
    def label(self) -> str:
        return self.name or self.text


@dataclass(frozen=True)
class Called:
    """A mock saw `times` calls, or with None at least one. `negated` wants none."""

    mock: str
    times: int | None
    negated: bool
    where: Mapping[str, Predicate]
    label: str


Check = Loads | ToolFlow | Contains | AnswerFormat | Criterion | Called


class InputFile(NamedTuple):
    """A file of the run's folder. `path` is relative, with forward slashes."""

    path: str
    content: bytes


class Persona(NamedTuple):
    """A simulated user."""

    persona: str
    done_when: str | None = None
    max_turns: int | None = None


@dataclass(frozen=True)
class AgentCase:
    """With `invoked`, the skill is called by name. Otherwise the agent must choose it.

    `path` and `line` say where the case is written, and `purpose` is its picture of success.
    """

    id: str | int
    prompt: str
    checks: tuple[Check, ...]
    format: str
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

    @property
    def is_trigger_only(self) -> bool:
        """Whether all that matters is which skill is loaded."""
        return bool(self.checks) and all(isinstance(check, Loads) for check in self.checks)

    @property
    def should_trigger(self) -> bool | None:
        """Whether some skill should be chosen. None if the case does not test the choice."""
        wanted = [check.expected for check in self.checks if isinstance(check, Loads)]
        return any(wanted) if wanted else None
