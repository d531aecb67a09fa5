"""The result of `why`: one prompt's ranking, and the words behind it."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Ranked:
    """One skill's row in a ranking. Its score is the sum of `words` and `adjustment`.

    The adjustment comes from the prompt naming this skill, in the way that `named` gives, or
    calling another. A skill with a score of 0 has no rank.
    """

    skill: str
    rank: int | None
    score: float
    words: Mapping[str, float]
    named: str | None
    adjustment: float


@dataclass(frozen=True)
class Expectation:
    """The diagnosis for an expected skill: why it does not win.

    `turned_away` holds those of the words that it `lacks` which it has in a "not for" clause.
    """

    skill: str
    wins: bool
    visible: bool
    lacks: tuple[str, ...]
    turned_away: tuple[str, ...]
    rival: str | None
    rival_words: Mapping[str, float]


@dataclass(frozen=True)
class Explanation:
    """The explanation of one prompt: where it routes, and why. `notes` say who is not listed.

    `case` is the id of the case that the prompt was taken from, if any.
    """

    prompt: str
    agent: str | None
    has_words: bool
    winner: str | None
    score: float
    runner_up: str | None
    margin: float
    confident: bool
    ranking: tuple[Ranked, ...]
    expect: Expectation | None
    notes: tuple[str, ...] = ()
    case: str | None = None
