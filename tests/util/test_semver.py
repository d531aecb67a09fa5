import random
from itertools import pairwise

import pytest

from skill_evals.util.semver import STEPS, Version

ASCENDING = (
    "1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0-beta.2 1.0.0-beta.11 1.0.0 1.9 1.10 v2"
)


def test_precedence():
    for low, high in pairwise(map(Version.parse, ASCENDING.split())):
        assert low.precedence < high.precedence
    assert Version.parse("1.2.0+a").precedence == Version.parse("1.2").precedence


@pytest.mark.parametrize("text", ["0.0.0", "1.2.3-rc.1+build.05", "10.20.30-0a"])
def test_semver(text):
    assert Version.parse(text).is_semver


@pytest.mark.parametrize("text", ["1.2", "v1.2.3", "01.2.3", "1.2.3-01"])
def test_readable_but_not_semver(text):
    assert not Version.parse(text).is_semver


@pytest.mark.parametrize(
    "text", ["", "1.2.٣", "1.2.3\n", "1.2.3.4", "1.2.3-", "latest", "9" * 5000]
)
def test_not_a_version(text):
    assert Version.parse(text) is None


@pytest.mark.parametrize(
    ("before", "step", "after"),
    [
        ("1.2.3", "major", "2.0.0"),
        ("1.2.3", "minor", "1.3.0"),
        ("1.2.3+build", "patch", "1.2.4"),
        ("1.2.3-rc.1", "patch", "1.2.3"),
        ("1.2.3-rc.1", "minor", "1.3.0"),
        ("v1.9", "minor", "v1.10"),
        ("1.9", "patch", "1.9.1"),
    ],
)
def test_bumped(before, step, after):
    assert Version.parse(before).bumped(step).text == after


def test_a_bump_always_increases():
    rng = random.Random(1)
    for _ in range(500):
        numbers = ".".join(str(rng.choice([0, 0, 1, 9, 10])) for _ in range(rng.randint(1, 3)))
        version = Version.parse(numbers + rng.choice(["", "-rc.1", "+b"]))
        bumped = version.bumped(rng.choice(STEPS))
        assert Version.parse(bumped.text).precedence > version.precedence
