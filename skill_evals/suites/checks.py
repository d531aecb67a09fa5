"""What a case can expect of an agent's run. `harness.scorers` has a scorer for each kind.

Stored histories know a check by its `label`, so the wording of a label must not change.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from skill_evals.suites.mocks import Predicate
from skill_evals.util.text import code, listed

Comparator = Literal["gte", "gt", "lte", "lt"]


class Check(Protocol):
    """An expectation of a run: any of the kinds below."""

    @property
    def label(self) -> str: ...


@dataclass(frozen=True)
class Loads:
    """A check that the agent loads one of `skills`, or with `expected` false, none of them."""

    skills: tuple[str, ...]
    expected: bool = True

    @property
    def label(self) -> str:
        names = listed([code(name) for name in self.skills], "or", most=99)
        return f"Loads {names}" if self.expected else f"Does not load {names}"


@dataclass(frozen=True)
class ToolFlow:
    """A check that these tools are called. Each is `name` or `name(text in its input)`."""

    tools: tuple[str, ...]
    ordered: bool = False

    @property
    def label(self) -> str:
        names = [code(tool) for tool in self.tools]
        return f"Calls {', then '.join(names) if self.ordered else listed(names, most=99)}"


@dataclass(frozen=True)
class Contains:
    """A check that the answer has this text, or with `expected` false, does not."""

    text: str
    expected: bool = True

    @property
    def label(self) -> str:
        verb = "contains" if self.expected else "does not contain"
        return f"The answer {verb} {code(self.text, 10_000)}"


@dataclass(frozen=True)
class AnswerFormat:
    """A check that the answer is text, json, markdown, a table or code."""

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
    """A check that a mock saw `times` calls, or with None at least one. `negated` wants none."""

    mock: str
    times: int | None
    negated: bool
    where: Mapping[str, Predicate]
    label: str
