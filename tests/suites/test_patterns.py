"""Patterns keep the meaning that their own runner gives them, and globs that of a shell."""

import json
import random
import shutil
import subprocess

import pytest

from skill_evals.suites.patterns import Pattern, matching_paths
from tests.support import unavailable

ATOMS = [
    *("a", "B", "é", "1", "_", " ", "-", ".", "]", "}", "{", "{,2}", "a{e}", r"\.", r"\/", r"\-"),
    *(r"\d", r"\D", r"\w", r"\W", r"\s", r"\S", r"\n", r"\r", r"\A", r"\Z", r"\h", r"\cJ"),
    *(r"\x41", r"\u00e9", r"\p{L}", r"\u{61}", "[^]", "[]", "[a-c]", r"[^\w]", r"[\d-]", "[[a]"),
    *(r"[\W1]", r"[^\D]", r"[\s\S]", r"[\]$]", "[.^]", "[a&&b]", "(a|B)", r"(?<n>a)\k<n>"),
]
EDGES = ["^", "$", r"\b", r"\B", "(?=a)", "(?<!a)", "|"]
LETTERS = "aaBbAZhké1٣_ -.\n\r{}[]$p&"
IN_NODE = """
const cases = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(cases.map(([pattern, flags, text]) => {
  try { return text.search(new RegExp(pattern, flags)); } catch { return null; }
})));
"""


def test_a_javascript_pattern_is_found_where_node_finds_it():
    if not (node := shutil.which("node")):
        unavailable("node is missing")
    rng = random.Random(15)

    def piece():
        if rng.random() < 0.25:
            return rng.choice(EDGES)
        return rng.choice(ATOMS) + rng.choice(["", "", "", "+", "?", "*", "{2}", "+?"])

    cases = [
        (
            "".join(piece() for _ in range(rng.randint(1, 3))),
            "".join(rng.sample("imsu", rng.randrange(3))),
            "".join(rng.choices(LETTERS, k=rng.randrange(1, 14))),
        )
        for _ in range(4000)
    ]
    done = subprocess.run(
        [node, "-e", IN_NODE],
        input=json.dumps(cases),
        env={},
        capture_output=True,
        text=True,
        check=True,
    )
    valid = [
        (case, at)
        for case, at in zip(cases, json.loads(done.stdout), strict=True)
        if at is not None
    ]
    differing = [
        (pattern, flags, text, at)
        for (pattern, flags, text), at in valid
        if [*Pattern(pattern, flags, "javascript").offsets(text), -1][0] != at
    ]
    assert sum(at >= 0 for _, at in valid) > 1000
    assert differing == []


@pytest.mark.parametrize(
    ("pattern", "text", "offsets"),
    [
        (Pattern("a$", syntax="go"), "a\n", []),
        (Pattern("a$"), "a\n", [0]),
        (Pattern("(?m)a$", syntax="go"), "a\na", [0, 2]),
        (Pattern(r"\Q1.5\E\z", syntax="go"), "125 1.5", [4]),
        (Pattern(r"[[:alpha:]$]\d", syntax="go"), "a٣ $1", [3]),
        (Pattern(r"(?i)\x{41}\b", syntax="go"), "aé", [0]),
        (Pattern("(?i)a", syntax="javascript"), "A", [0]),
        (Pattern(r"\ud83d\ude00", syntax="javascript"), "x😀", [1]),
        (Pattern("a.(", "i", "literal"), "ab( A.(", [4]),
    ],
)
def test_each_syntax(pattern, text, offsets):
    assert pattern.offsets(text) == offsets


@pytest.mark.parametrize(
    ("pattern", "fault"),
    [
        (Pattern("(", syntax="javascript"), "is not a regular expression"),
        (Pattern("[a", syntax="javascript"), "is not a regular expression"),
        (Pattern("(a{999}){999}", syntax="javascript"), "repeats something"),
        (Pattern("a", "y", "javascript"), "has the flag `y`"),
    ],
)
def test_a_pattern_that_cannot_be_used_says_why(pattern, fault):
    assert fault in pattern.fault


def test_lookaheads_for_several_things_are_not_tried_at_each_place():
    pattern = Pattern(r"(?is)(?=.*(?:a|b)[cx])(?=[\s\S]*\(d)", syntax="javascript")
    assert pattern.first_offset("a b\n" * 20_000) is None  # or it would be stopped
    assert pattern.first_offset("x (D\nbc") == 0


def test_the_first_match_is_the_first_of_all_matches():
    rng = random.Random(15)
    pieces = ["(?=.*a)", "(?=.*(b|c))", "(?=.*a|b)", "(?=[^c]*b)", "(?!.*c)", ".*", "b", "|"]
    for _ in range(3000):
        pattern = Pattern("".join(rng.choices(pieces, k=rng.randint(1, 3))), rng.choice(["", "s"]))
        text = "".join(rng.choices("abc\n", k=rng.randrange(6)))
        assert pattern.first_offset(text) == [*pattern.offsets(text), None][0]


PATHS = [
    "a.md",
    ".b.md",
    "out/a.md",
    "out/deep/c.txt",
    "[user-id].tsx",
    "line\nbreak.txt",
    "e\u0301.py",
]


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("*.md", ["a.md", ".b.md"]),
        ("./a.md", ["a.md"]),
        ("A.md", []),
        ("out", []),
        ("**/a.md", ["a.md", "out/a.md"]),
        ("out/*", ["out/a.md"]),
        ("out/**", ["out/a.md", "out/deep/c.txt"]),
        ("**.txt", ["out/deep/c.txt", "line\nbreak.txt"]),
        ("out?a.md", []),
        ("out/**/*.{md,t?t}", ["out/a.md", "out/deep/c.txt"]),
        ("[a-c].md", ["a.md"]),
        ("[!a].md", []),
        ("[user-id].tsx", ["[user-id].tsx"]),
        ("é.py", ["e\u0301.py"]),
    ],
)
def test_globs(glob, expected):
    assert matching_paths(glob, PATHS) == expected


def test_any_name_is_a_glob_that_matches_itself():
    rng = random.Random(15)
    for _ in range(1000):
        name = "x" + "".join(rng.choices("ab/*?[]!{},-\\^.(", k=rng.randrange(9)))
        assert name in matching_paths(name, ["other", name])
