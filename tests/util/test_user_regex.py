import random

import pytest

from skill_evals.util.user_regex import PatternError, compiled


@pytest.mark.parametrize(
    "pattern",
    [
        "(?x)(a{400}) # note\n {400}",
        "(?x)a{2 0 0 0 0 0}",
        "(?x)a{2#note\n00000}",
        "(?x:(a{400})\t{400})",
        "(a{400})(?#note){400}",
        r"\\{200000}",
        "a{0000000000000200000}",
        "(?:" * 18 + "a" + ")+" * 18,
        "(?:" * 11 + "a" + "){2}" * 11,
        "(a{400}[)(]){400}",
        "a{60000}b{60000}",
    ],
)
def test_too_many_copies_are_refused(pattern):
    with pytest.raises(PatternError, match="100,000"):
        compiled(pattern)


@pytest.mark.parametrize(
    "pattern",
    [
        "(a){400}(b){400}",
        "(a{400}) {400}",
        r"\{200000}",
        "[{200000}]",
        "a{0,200000}",
        "(?x)a #{200000}",
    ],
)
def test_what_only_looks_like_them_compiles(pattern):
    assert compiled(pattern).pattern == pattern


def test_no_pattern_that_is_taken_fills_the_memory():
    chance = random.Random(13)
    repeats = ["", "+", "*", "{2}", "{70}", " {70}", "{7 0}", "(?#a){70}", "{70,}?", "#a\n{70}"]
    refused = 0
    for _ in range(150):
        pattern = chance.choice(["a", "[(]", r"\)", r"\\"])
        for _ in range(chance.randrange(1, 7)):
            pattern = (
                f"{chance.choice(['(', '(?:', '(?x:', '(?-x:'])}{pattern}){chance.choice(repeats)}"
            )
        try:
            assert compiled(chance.choice(["", "(?x)"]) + pattern).__sizeof__() < 64 * 2**20
        except PatternError:
            refused += 1
    compiled.cache_clear()
    assert 0 < refused < 75
