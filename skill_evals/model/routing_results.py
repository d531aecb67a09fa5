"""What the routing and overlap checks found."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from skill_evals.model.inline import Code, Inline, as_plain, separated, with_names
from skill_evals.util.text import listed

Mode = Literal["ranking", "threshold"]


@dataclass(frozen=True)
class Assertion:
    """One expectation of a case: whether `skill` should fire, and whether the scorer agrees."""

    skill: str
    expected: bool
    predicted: bool
    score: float

    @property
    def passed(self) -> bool:
        """Whether the two agree."""
        return self.expected == self.predicted


@dataclass(frozen=True)
class TriggerCaseResult:
    """One prompt, where it routes, and what its file asserts.

    `score` is the winner's, and `margin` its lead. A `borrowed` prompt is from another tool.

    With a `model`, `winner` and the assertions come from its stored answer, and the numbers are
    about `scorer_winner`. A `stale` case has stored answers, of which none holds any more.
    """

    id: str
    prompt: str
    type: str
    path: str
    line: int
    known_hard: bool
    winner: str | None
    score: float
    runner_up: str | None
    margin: float
    confident: bool
    assertions: tuple[Assertion, ...]
    borrowed: bool = False
    agent: str | None = None
    model: str | None = None
    scorer_winner: str | None = None
    stale: bool = False

    @property
    def passed(self) -> bool:
        """Whether every assertion holds."""
        return all(assertion.passed for assertion in self.assertions)

    @property
    def missed_pair(self) -> tuple[str, str | None]:
        """For a case that fails, the skill of its first failed assertion, and the winner."""
        return next(a.skill for a in self.assertions if not a.passed), self.winner

    @property
    def is_unsettled(self) -> bool:
        """Whether it is for `ask`: a close call, or a miss with no match or with a stale answer."""
        if self.model:
            return False
        if self.winner is None or self.confident:
            return not self.passed and (self.winner is None or self.stale)
        return True


@dataclass(frozen=True)
class TriggerResult:
    """A phrase under a skill's `triggers:`, and the skill that ties or beats its owner, if any."""

    skill: str
    trigger: str
    self_score: float
    routes: bool
    collision_with: str | None
    collision_score: float | None
    agent: str | None = None

    @property
    def passed(self) -> bool:
        """Whether the phrase reaches its owner, and its owner alone."""
        return self.routes and self.collision_with is None


@dataclass(frozen=True)
class WordEdit:
    """An edit to a skill's description, as the words of a prompt that it added and removed.

    With `hidden`, the edit took the skill out of the agent's listing.
    """

    skill: str
    added: tuple[str, ...]
    removed: tuple[str, ...]
    hidden: bool = False


@dataclass(frozen=True)
class Move:
    """A prompt whose winner changed since the base. `case` is None for a probe.

    With a `model`, `answer` is where that sends the prompt now.
    """

    prompt: str
    before: str | None
    after: str | None
    confident: bool
    edits: tuple[WordEdit, ...]
    case: str | None = None
    agent: str | None = None
    model: str | None = None
    answer: str | None = None


@dataclass(frozen=True)
class RoutingResult:
    """The result of the routing check.

    With a `base`, `edited` counts the descriptions that differ from it. `accepted` counts the
    cases that this run marked `known_hard`.
    """

    mode: Mode
    cases: tuple[TriggerCaseResult, ...]
    triggers: tuple[TriggerResult, ...]
    base: str | None = None
    edited: int = 0
    changes: tuple[Move, ...] = ()
    accepted: int = 0


@dataclass(frozen=True)
class Pair:
    """Two skills that compete. `bounded` means that one says which prompts are the other's.

    A pair that is `alike` reaches the score for a warning, before any boundary lowers it.
    One with `shared_phrases` is warned about for those, and not for its score.
    """

    skills: tuple[str, str]
    score: float
    shared_terms: tuple[str, ...]
    bounded: bool
    warned: bool
    shared_phrases: tuple[str, ...] = ()
    alike: bool = False


@dataclass(frozen=True)
class Neighbour:
    """A skill near another, with their cosine when names count."""

    skill: str
    score: float


@dataclass(frozen=True)
class Neighbours:
    """A skill and those nearest to it, the nearest first."""

    skill: str
    nearest: tuple[Neighbour, ...]


@dataclass(frozen=True)
class MarkedText:
    """A text, and the start and end of each marked part."""

    text: str
    spans: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class ContestedPrompt:
    """A prompt that two skills come near, with the score of each.

    It is a `case` that is meant for `skill`, if for either, or else a phrase of that skill.
    """

    prompt: str
    scores: tuple[float, float]
    case: str | None
    skill: str | None


@dataclass(frozen=True)
class Contest:
    """Two skills side by side. What their descriptions share is marked."""

    skills: tuple[str, str]
    descriptions: tuple[MarkedText, MarkedText]
    prompts: tuple[ContestedPrompt, ...]


def edit_summary(edits: Sequence[WordEdit]) -> Inline:
    """What edits did to a prompt's words."""
    clauses: list[Inline] = []
    for edit in edits:
        changes = [
            with_names(f"{verb} {listed(['{}'] * len(words))}", *words)
            for verb, words in (("gained", edit.added), ("lost", edit.removed))
            if words
        ]
        otherwise = "is no longer listed" if edit.hidden else "changed in other words"
        clauses.append([Code(edit.skill), " ", separated(changes, ", and ") or otherwise])
    return separated(clauses, "; ") or "The skills around it changed"


def describe_edits(edits: Sequence[WordEdit], mark: Callable[[str], str]) -> str:
    """The `edit_summary` as a sentence, in which `mark` sets off each name and word."""
    return as_plain(edit_summary(edits), mark)
