"""The expected values are what GitHub's `upload-sarif` action computes for these files."""

import random

import pytest

from skill_evals.reports.line_hash import line_hashes

LAST = "c129715d7a2bc9a3:1"  # of an empty last line
FILES = {
    "empty": (b"", LAST),
    "blanks": (
        b"name: a\n\tb c\n \n",
        f"186ce80da88dd306:1 1c1fd0fe64d367d4:1 3c5bef55b72b93c9:1 {LAST}",
    ),
    "a blank between CR and LF": (
        b"a\r\nb\rc\r \nd",
        "da815e20fd1432a5:1 7637b694ce51cabe:1 f8ac93a55d88711a:1 6bf49ae9d59c5bc1:1 "
        "a23a3dc5e078b07b:1",
    ),
    "half a surrogate pair": (
        f"{'x' * 99}😀\n😀é".encode(),
        "52b56201ffb65de5:1 bc519d3e21e1c9d5:1",
    ),
    "byte-order mark": (b"\xef\xbb\xbf---\n", f"1a092d1b49b53cf:1 {LAST}"),
    "repeats": (
        b"one of many lines that are alike\n" * 6,
        "5b556172b340280d:1 5b556172b340280d:2 5b556172b340280d:3 c488188ea631f13f:1 "
        f"f1bc196ffa6a84bb:1 bbf04a346ed13a47:1 {LAST}",
    ),
    "unlike lines of one hash": (
        b"aZ" + b"x" * 98 + b"\nb5" + b"x" * 98,
        "998b8ee8a14b4057:1 998b8ee8a14b4057:2",
    ),
    "not UTF-8": (b"caf\xe9\n\xf0\x9f!", "ff72f512da45ddf6:1 d49b25734b49ff3d:1"),
    "UTF-16": (
        "\ufeffa\r\nb".encode("utf-16-le"),
        "b3bad2d6a74ed9cc:1 5411fe58aead5a73:1 9c1902381de81e91:1",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_each_line_has_the_hash_that_github_gives_it(name):
    content, expected = FILES[name]
    assert line_hashes(content, range(1, 20)) == dict(enumerate(expected.split(), 1))


def test_repeats_count_on_lines_that_were_not_asked_for():
    assert line_hashes(FILES["repeats"][0], {3}) == {3: "5b556172b340280d:3"}


@pytest.mark.parametrize("seed", range(20))
def test_a_hash_outlasts_indentation_line_ends_and_lines_above(seed):
    chance = random.Random(seed)
    lines = [f"{n}{''.join(chance.choices('ab é😀', k=chance.randrange(80)))}" for n in range(30)]
    before = line_hashes("\n".join(lines).encode(), range(1, 31))
    edited = chance.choice(["\r\n", "\r"]).join(f"\t{line} " for line in ["new", *lines])
    after = line_hashes(edited.encode(), range(2, 32))
    assert list(after.values()) == list(before.values())
    assert len(set(before.values())) == 30
