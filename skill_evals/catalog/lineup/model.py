"""What an agent finds, before and after it has made a listing of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.model.agents import Agent

if TYPE_CHECKING:  # lint should not pay for defining the results of `listing`
    from skill_evals.model.listing_results import State

USER = "user"
PROJECT = "project"


class Held(NamedTuple):
    """A state that a skill is in for a reason outside its own file."""

    state: State
    reason: str


class Found(NamedTuple):
    """A skill where an agent finds it, under the name that it gives it.

    Of equal names, the lowest `precedence` is kept. `location` is the path that the listing shows.
    """

    skill: Skill
    name: str
    source: str
    precedence: int = 0
    location: str = ""
    held: Held | None = None

    @property
    def is_of_plugin(self) -> bool:
        """Whether a plugin ships it. Claude Code lists such a skill whatever its `paths`."""
        return self.source.startswith("plugin ")


@dataclass
class Findable:
    """All that one agent finds, in the order of its listing, and the room that it has for that.

    `reserved` is what the agent itself takes of the budget.
    """

    agent: Agent
    budget: int | None
    description_limit: int | None
    found: list[Found] = field(default_factory=list)
    reserved: int = 0
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass
class LineupEntry:
    """A skill in the listing. `text` is as much of `description` as the model gets."""

    found: Found
    description: str
    state: State = "listed"
    reason: str = ""
    text: str = ""
    size: int = 0
    shadowed_by: Found | None = None

    @property
    def is_shown(self) -> bool:
        """Whether the model gets its name at least."""
        return self.state in ("listed", "name-only") or (self.state == "cut" and bool(self.text))

    @property
    def is_shortened(self) -> bool:
        """Whether it is in the listing, or would be, with less than its whole description."""
        return self.state in ("cut", "name-only") and self.text != self.description


class Lineup(NamedTuple):
    """One agent's listing. `size` is the room that all of it would need."""

    findable: Findable
    entries: list[LineupEntry]
    size: int

    @property
    def excess(self) -> int:
        """How many characters must go for all to fit."""
        budget = self.findable.budget
        return max(self.size - budget, 0) if budget else 0
