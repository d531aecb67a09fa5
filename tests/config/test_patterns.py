import random

from pathspec import GitIgnoreSpec

from skill_evals.config.patterns import PatternIndex

NAMES = ["a", "b", "a b", "c.md", "!a", "#a"]
PARTS = [*NAMES, "*", "**", "*.md", "?", "[ab]", "\\!a", "a ", " a"]


def test_the_candidates_decide_a_path_as_all_patterns_do():
    chance = random.Random(0)
    matched = 0
    for _ in range(300):
        patterns = [
            chance.choice(["", "", "/", "!"])
            + "/".join(chance.choices(PARTS, k=chance.randint(1, 2)))
            + chance.choice(["", "/"])
            for _ in range(6)
        ]
        index = PatternIndex(patterns)
        whole = GitIgnoreSpec.from_lines(patterns)
        for _ in range(5):
            path = "/".join(chance.choices(NAMES, k=chance.randint(1, 3)))
            some = GitIgnoreSpec.from_lines(patterns[at] for at in index.candidates(path))
            assert some.match_file(path) == whole.match_file(path), (patterns, path)
            matched += whole.match_file(path)

    assert 300 < matched < 1200


def test_a_pattern_is_filed_under_its_rarest_name():
    index = PatternIndex(["skills/a/", "skills/b/", "*.md"])

    assert index.candidates("/top/skills/a/SKILL.md") == [0, 2]
    assert index.candidates("/top/other/c") == [2]
