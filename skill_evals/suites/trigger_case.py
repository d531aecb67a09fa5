"""A prompt and what is expected of it, whichever file it came from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from skill_evals.documents.source import DocumentError
from skill_evals.model.findings import Span

if TYPE_CHECKING:
    from skill_evals.suites.formats.base import Item

Format = Literal["trigger-cases", "trigger-set", "evals", "trigger-evals", "routing-truth"]


class Mention(NamedTuple):
    """A skill's name, where a case file gives it.

    With `is_owner` it stands for the skill that the file is kept with, and the name, which may be
    empty, is only a hint for a file that is kept elsewhere.
    """

    name: str
    at: Span
    is_owner: bool = False


@dataclass(frozen=True)
class TriggerCase:
    """One of `trigger` should take the prompt, and none of `avoid`. `item` is its entry."""

    id: str
    prompt: str
    path: str
    at: Span
    trigger: tuple[Mention, ...] = ()
    avoid: tuple[Mention, ...] = ()
    type: str = "implicit"
    known_hard: bool = False
    format: Format = "trigger-cases"
    expected_output: str = ""
    item: Item | None = field(default=None, compare=False, repr=False)

    @property
    def borrowed(self) -> bool:
        """Whether it was written for a real agent, so that a lexical miss is only a warning."""
        return self.format != "trigger-cases"


class Suite(NamedTuple):
    """A file's sound cases, and a problem for each one that is not."""

    path: str
    cases: tuple[TriggerCase, ...] = ()
    problems: tuple[DocumentError, ...] = ()
    borrowed: bool = False
