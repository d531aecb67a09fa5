import difflib
import random

from skill_evals.lint.hunks import hunks


def test_lines_changed_in_place_or_taken_off_the_top_give_difflibs_hunks():
    chance = random.Random(0)
    for _ in range(300):
        kept = [f"line {number}\n" for number in range(chance.randint(1, 30))]
        old = ["\n"] * chance.choice([0, 0, 2]) + kept
        new = [f"new {line}" if chance.random() < 0.15 else line for line in kept]

        assert list(hunks(old, new)) == list(difflib.unified_diff(old, new))[2:]
