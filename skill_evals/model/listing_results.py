"""The result of `listing`: what each agent shows its model of the skills."""

from dataclasses import dataclass
from typing import Literal

State = Literal["listed", "cut", "name-only", "hidden", "disabled", "shadowed", "refused"]


@dataclass(frozen=True)
class ListedSkill:
    """A skill in one agent's listing, under the name that the agent gives it.

    `text` is as much of `description` as the model gets, and `size` the room that the whole entry
    needs. `reason` explains any state but a plain `listed`. Past a cut lie the `lost_triggers` and
    the `lost_boundaries`, which are its "for X, see Y" and "not for" clauses.
    """

    name: str
    path: str
    source: str
    state: State
    reason: str
    size: int
    text: str
    description: str
    lost_triggers: tuple[str, ...] = ()
    lost_boundaries: tuple[str, ...] = ()


@dataclass(frozen=True)
class MovedCase:
    """A case's prompt, with its winner among whole descriptions and among those that are shown.

    It `is_broken` if the first is a skill that the case expects, and the second is not.
    """

    id: str
    prompt: str
    before: str | None
    after: str | None
    is_broken: bool


@dataclass(frozen=True)
class PushedOut:
    """A skill whose description is as at the base, and of which the model now gets less."""

    name: str
    shown_before: int
    shown_now: int


@dataclass(frozen=True)
class AgentListing:
    """One agent's listing. It needs the room `size`, of which `reserved` is the agent's own.

    With a `base`, `grown` names the skills that are new or longer, where they push others out.
    `notes` say what is assumed, and `problems` which files could not be read.
    """

    agent: str
    budget: int | None
    size: int
    reserved: int
    skills: tuple[ListedSkill, ...]
    moved_cases: tuple[MovedCase, ...] = ()
    base: str | None = None
    grown: tuple[str, ...] = ()
    pushed_out: tuple[PushedOut, ...] = ()
    notes: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()

    @property
    def excess(self) -> int:
        """How many characters must go for all to fit."""
        return max(self.size - self.budget, 0) if self.budget else 0
