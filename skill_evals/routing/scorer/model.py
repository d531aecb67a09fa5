"""What the scorer takes and gives. All of it is plain data, with no file behind it."""

from collections.abc import Mapping
from typing import NamedTuple

Pool = frozenset[int] | None  # the entries that compete, or None for all


def are_together(first: frozenset[str], second: frozenset[str]) -> bool:
    """Whether members of these sets are ever installed together. No set stands for all."""
    return not (first and second) or not first.isdisjoint(second)


# What is worked out of one entry is kept for so many: the base and each save share most of theirs.
KEPT_ENTRIES = 2048
KEPT_SENTENCES = 8 * KEPT_ENTRIES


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
    azure-deploy. With `bounded`, one says where the line between the two is.
    `phrases` is a list of them that the two have in common, if there is one.
    """

    first: int
    second: int
    cosine: float
    siblings: bool
    bounded: bool
    shared: tuple[str, ...]
    phrases: tuple[str, ...]


class Phrase(NamedTuple):
    """Words that two entries have in one order, as one of them writes them.

    `size` counts the words. With `is_item` it is a whole item of a list in either, and with
    `is_quoted` both put it in quotes.
    """

    text: str
    size: float
    is_item: bool
    is_quoted: bool


class SharedPhrases(NamedTuple):
    """The phrases that two entries have and no third. `share` is of the shorter of the two."""

    first: int
    second: int
    phrases: tuple[Phrase, ...]
    share: float

    @property
    def is_list(self) -> bool:
        """Whether they are too many for chance: a list of triggers, or most of a description."""
        quoted = [phrase.size for phrase in self.phrases if phrase.is_quoted]
        items = [phrase.size for phrase in self.phrases if phrase.is_item]
        long_items = [size for size in items if size > 1]
        return (
            (len(quoted) >= 2 and sum(quoted) >= 3)
            or len(long_items) >= (2 if sum(long_items) >= 8 else 3)
            or len(items) >= 5
            or (self.share >= 0.5 and sum(phrase.size for phrase in self.phrases) >= 6)
        )


class Nearness(NamedTuple):
    """How near the stems that an edit added are to another entry, the `rank`-th nearest to them."""

    cosine: float
    rank: int
    shared: frozenset[str]
    siblings: bool
