"""What a scorer is given: an answer, and all that it is held to."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from skill_evals.harness.transcript import Transcript
from skill_evals.model.score import Score
from skill_evals.truth.snippets.blocks import Block

# A score for each criterion, from the criteria, the prompt and the answer. Raises SkillEvalsError.
AnswerJudge = Callable[[Sequence[str], str, str], Sequence[Score]]


class ExpectedPattern(NamedTuple):
    """A regular expression, and how often it must match. `place` is its file and line."""

    pattern: str
    min_count: int = 1
    max_count: int | None = None
    description: str = ""
    place: str = ""


class Forbidden(NamedTuple):
    """An API that code must not use, in one `language` or in any.

    `label` is what the user wrote, and `place` is where.
    """

    label: str
    pattern: str
    reason: str = ""
    language: str = ""
    place: str = ""


@dataclass(frozen=True)
class Expectations:
    """What an answer is held to, by its case and by the manifest."""

    facts: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    patterns: tuple[ExpectedPattern, ...] = ()
    guidelines: tuple[str, ...] = ()
    trace: Mapping[str, Any] = field(default_factory=dict)
    default_guidelines: tuple[str, ...] = ()
    forbidden: tuple[Forbidden, ...] = ()


@dataclass(frozen=True)
class Answer:
    """An answer and its code, of which some blocks `ran` on Databricks.

    Only a fresh one has a `transcript`, and the `files` that the agent wrote.
    """

    prompt: str
    text: str
    blocks: Sequence[Block] = ()
    ran: Collection[Block] = ()
    transcript: Transcript | None = None
    files: Sequence[str] = ()
    judge: AnswerJudge | None = None
