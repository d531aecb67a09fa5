"""The sequential test that tells a regression from chance. It is asked again after each rerun.

`docs/agent-tests.md` states the method, and `tests/behavior/test_sequential.py` measures it.
"""

import math
from typing import Literal, NamedTuple

# `undecided` asks for more runs. `failing` holds on neither side, so it has not regressed.
Decision = Literal["regressed", "flaky", "failing", "undecided"]
REPORTED: tuple[Decision, ...] = ("regressed", "flaky", "undecided")

FALSE_ALARMS = 0.05
MAX_RERUNS = 15
# A suspect is cleared once no change is this much likelier than a fall between these rates.
_CLEARING_ODDS = 20
_BEFORE_A_FALL = 0.9
_AFTER_A_FALL = 0.1
# History cannot be run again, so its agent is taken to have failed at least this often.
_ASSUMED_FAILURES = 0.3


class Count(NamedTuple):
    """In how many of its runs an expectation held."""

    passes: int
    runs: int

    @property
    def failures(self) -> int:
        """In how many it did not."""
        return self.runs - self.passes


def significance(expectations: int, runs: int) -> float:
    """The level for each of so many expectations. More runs buy a stricter one."""
    return FALSE_ALARMS / (max(expectations, 1) * runs)


def fisher(before: Count, now: Count) -> float:
    """Fisher's exact test, one-sided: the chance of so few passes `now` if nothing had changed."""
    passes = before.passes + now.passes
    ways = (
        math.comb(now.runs, k) * math.comb(before.runs, passes - k) for k in range(now.passes + 1)
    )
    return sum(ways) / math.comb(before.runs + now.runs, passes)


def against_base(base: Count, now: Count, level: float) -> Decision:
    """The decision where both sides can be run again."""
    chance = fisher(base, now)
    if chance <= level:
        return "regressed"
    if chance <= FALSE_ALARMS or not _is_cleared(base, now):
        return "undecided"
    return "flaky" if base.passes or now.passes else "failing"


def against_history(stored: Count, now: Count, level: float) -> Decision:
    """The decision on what passed before. One pass clears it, unless the stored runs were many."""
    if not now.passes:
        by_chance = max(_ASSUMED_FAILURES, stored.failures / max(stored.runs, 1)) ** now.runs
        return "regressed" if by_chance <= level else "undecided"
    chance = fisher(stored, now)
    if chance <= level:
        return "regressed"
    return "undecided" if chance <= FALSE_ALARMS and stored.runs > 1 else "flaky"


def _is_cleared(base: Count, now: Count) -> bool:
    """Wald's lower bound, on the ratio of the likelihoods of a fall and of one common rate."""
    if not (base.runs and now.runs):
        return False
    both = Count(base.passes + now.passes, base.runs + now.runs)
    unchanged = _log_likelihood(both, both.passes / both.runs)
    fallen = _log_likelihood(base, _BEFORE_A_FALL) + _log_likelihood(now, _AFTER_A_FALL)
    return unchanged - fallen >= math.log(_CLEARING_ODDS)


def _log_likelihood(count: Count, rate: float) -> float:
    terms = ((count.passes, rate), (count.failures, 1 - rate))
    return sum(times * math.log(chance) for times, chance in terms if times)
