"""95% intervals of a pass rate, and of the difference between two."""

import math

_Z = 1.959964


def interval(passes: float, runs: float) -> tuple[float, float]:
    """Wilson's interval, which stays honest at 0 of 3 and at 3 of 3."""
    centre = (passes + _Z**2 / 2) / (runs + _Z**2)
    spread = _Z * math.sqrt(passes * max(runs - passes, 0) / runs + _Z**2 / 4) / (runs + _Z**2)
    return round(max(centre - spread, 0), 4), round(min(centre + spread, 1), 4)


def difference_interval(
    rates: tuple[float, float], runs: tuple[float, float]
) -> tuple[float, float]:
    """Newcombe's interval for the first rate less the second, made of their Wilson intervals."""
    first, second = rates
    first_low, first_high = interval(first * runs[0], runs[0])
    second_low, second_high = interval(second * runs[1], runs[1])
    below = math.hypot(first - first_low, second_high - second)
    above = math.hypot(first_high - first, second - second_low)
    return round(first - second - below, 4), round(first - second + above, 4)
