"""What the scorer takes and gives. All of it is plain data, with no file behind it."""

from collections.abc import Mapping
from typing import NamedTuple

Pool = frozenset[int] | None  # the entries that compete, or None for all


class SkillEntry(NamedTuple):
    """A skill as the agent lists it.

    `title` and `claims` are the scored text. `names` and `groups` are what a prompt may call it
    by. One that is not `visible` scores only when it is called.
    """

    label: str
    title: str
    claims: tuple[str, ...]
    refusals: tuple[str, ...]
    names: tuple[str, ...]
    groups: tuple[str, ...]
    visible: bool


class Query(NamedTuple):
    """A prompt, the entries whose scores are needed, and those that compete, if not all do."""

    prompt: str
    wanted: tuple[int, ...] = ()
    pool: Pool = None


class Ranking(NamedTuple):
    """The best entries for a prompt, in order. `scores` covers these and the wanted ones.

    An entry with a score of 0 is never in `top`.
    """

    top: tuple[int, ...]
    scores: Mapping[int, float]
    confident: bool

    @property
    def winner(self) -> int | None:
        """The entry in first place."""
        return self.top[0] if self.top else None

    @property
    def runner_up(self) -> int | None:
        """The entry in second place."""
        return self.top[1] if len(self.top) > 1 else None

    @property
    def margin(self) -> float:
        """The winner's lead."""
        return self.score(self.winner) - self.score(self.runner_up)

    def score(self, entry: int | None) -> float:
        """The score of an entry that is near the top or was wanted. No entry scores 0."""
        return 0.0 if entry is None else self.scores[entry]


class Similarity(NamedTuple):
    """Two entries and their cosine.

    `siblings` are each named for a product that the other never mentions, as are aws-deploy and
    azure-deploy. `refused` is how much of one the other's refusals cover.
    """

    first: int
    second: int
    cosine: float
    siblings: bool
    refused: float
    shared: tuple[str, ...]
