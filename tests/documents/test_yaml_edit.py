"""Edits change the data as asked, and nothing else in the text."""

import json
import random
import re
from contextlib import suppress

import pytest
import yaml

from skill_evals.documents.source import DocumentError, Source, decode
from skill_evals.documents.yaml import edit as yaml_edit
from skill_evals.documents.yaml.data import YamlData


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "a:\n  - x\n"),
        ("# only a note", "# only a note\na:\n  - x\n"),
        ("---\n# note\n", "---\n# note\na:\n  - x\n"),
        ("a: []  # none yet\nb: 1\n", "a:  # none yet\n  - x\nb: 1\n"),
        ("a:\nb: 1\n", "a:\n  - x\nb: 1\n"),
        ("a: # soon\n", "a: # soon\n  - x\n"),
        ("a: null\n...\n", "a:\n  - x\n...\n"),
        ("a:\n- y  # why\n\n# next\nb: 1\n", "a:\n- y  # why\n- x\n\n# next\nb: 1\n"),
        ("a:\n    -   y", "a:\n    -   y\n    - x\n"),
        ("a: [y, z]  # two\n", "a: [y, z, x]  # two\n"),
        ("{b: 1}\n", "{b: 1, a: [x]}\n"),
        ("a:\r\n  - y\r\n", "a:\r\n  - y\r\n  - x\r\n"),
        ("é: &s [1]\na:\n  - *s\n", "é: &s [1]\na:\n  - *s\n  - x\n"),
        ("a:\n  - |\n    😀\n\nb: 1\n", "a:\n  - |\n    😀\n  - x\n\nb: 1\n"),
    ],
)
def test_append(before, after):
    assert yaml_edit.append(Source(before), ["a"], ["x"]).text == after


@pytest.mark.parametrize(
    ("before", "index", "after"),
    [
        ("a:\n  # one\n  - x\n  # two\n  - y\n", 0, "a:\n  # one\n  # two\n  - y\n"),
        ("a:  # list\n  - k: 1\n    l: 2\nb: 1\n", 0, "a: []  # list\nb: 1\n"),
        ("a: [x, y, z]\n", 1, "a: [x, z]\n"),
        ("a: [x, y]\n", 1, "a: [x]\n"),
        ("a: [x]\n", 0, "a: []\n"),
    ],
)
def test_remove(before, index, after):
    assert yaml_edit.remove(Source(before), ["a"], index).text == after


def test_put_keeps_the_comment_beside_a_value():
    source = Source("a:\n  - s: old  # why\n    t: 1\n")
    assert yaml_edit.put(source, ["a", 0, "s"], "new").text == "a:\n  - s: new  # why\n    t: 1\n"


def test_the_encoding_stays():
    source = decode("a: []\r\n".encode("utf-16"))
    assert yaml_edit.append(source, ["a"], ["é"]).encode() == "a:\r\n  - é\r\n".encode("utf-16")


@pytest.mark.parametrize(
    "text", ["a: &s\n  - y\nb: *s\n", "b: &s [y]\na: *s\n", "a: text\n", "- 1\n"]
)
def test_an_edit_that_would_change_something_else_is_refused(text):
    with pytest.raises(DocumentError, match="`a` cannot be edited"):
        yaml_edit.append(Source(text), ["a"], ["x"])


PIECES = ["a", "no", "1e3", "0o7", "~", ": ", " #", "- ", "\n", "\r\n", "\t", " ", "'", '"', "```"]
PIECES += [
    "---",
    "...",
    "é",
    "😀",
    "\x85",
    "\u2028",
    "\x00",
    "\\",
    "{",
    "]",
    ",",
    "*x",
    "2026-01-02",
    "=",
]


def value(chance, depth=0):
    kind = chance.randrange(6 if depth < 2 else 4)
    if kind == 4:
        return [value(chance, depth + 1) for _ in range(chance.randrange(3))]
    if kind == 5:
        return {key: value(chance, depth + 1) for key in chance.sample("pqr", chance.randrange(3))}
    if kind == 3:
        return chance.choice([None, True, 0, 0.5, 1e-7])
    return "".join(chance.choices(PIECES, k=chance.randrange(5)))


@pytest.mark.parametrize("seed", range(60))
def test_any_run_of_edits_gives_the_right_data_and_keeps_the_comments(seed):
    chance = random.Random(seed)
    start = chance.choice(["a: []", "a:\n- 1\n      # deep", "a: [1]", "a:\n   - 1", "a:"])
    text = f"# top\nz: 1  # side\n{start}\n# middle\nm:\n  k: 1\n# end\n"
    source = Source(text.replace("\n", chance.choice(["\n", "\r\n"])))
    data = yaml.safe_load(text)
    for _ in range(10):
        new = value(chance)
        action = chance.randrange(3)
        if action == 0:
            source = yaml_edit.append(source, ["a"], [new])
            data["a"] = [*(data["a"] or []), new]
        elif action == 1:
            key = chance.choice("kl")
            source = yaml_edit.put(source, ["m", key], new)
            data["m"][key] = new
        elif data["a"]:
            index = chance.randrange(len(data["a"]))
            source = yaml_edit.remove(source, ["a"], index)
            del data["a"][index]
        assert yaml.safe_load(source.text) == YamlData(source).data == data
    assert [word for word in source.text.split() if word in ("top", "side", "middle", "end")] == [
        "top",
        "side",
        "middle",
        "end",
    ]


def commented(chance, data):
    """The data as YAML, with a numbered comment on and between lines where one can stand."""
    text = yaml.safe_dump(data, default_flow_style=chance.choice([False, None, True]), width=20)
    lines = text.split("\n")[:-1]
    for number in range(len(lines)):
        trial = list(lines)
        trial[number] += chance.choice(["  ", "\n", "\n    "]) + f"# c{number}."
        with suppress(yaml.YAMLError):
            if yaml.safe_load("\n".join(trial) + "\n") == data:
                lines = trial
    return Source("\n".join([*lines, ""]).replace("\n", chance.choice(["\n", "\r\n"])))


@pytest.mark.parametrize("seed", range(150))
def test_updates_and_removals_keep_every_comment(seed):
    def entry():
        words = ["x", "a # b", 1, None, [], {}, ["y", "z"], {"k": 1, "l": [2]}, "two\nlines\n"]
        return json.loads(json.dumps({k: chance.choice(words) for k in chance.sample("pqrs", 3)}))

    def comments():
        return sorted(re.findall(r"# c\d+\.", source.text))

    chance = random.Random(seed)
    data = {"a": [entry() for _ in range(4)], "z": 1}
    source = commented(chance, data)
    before = comments()
    data["a"] = [chance.choice([old, old | entry()]) for old in data["a"]] + [entry()]
    source = yaml_edit.update(source, ["a"], lambda _: data["a"])
    assert yaml.safe_load(source.text) == data
    gone = chance.sample(range(5), chance.randint(1, 5))
    source = yaml_edit.remove_all(source, ["a"], gone)
    assert yaml.safe_load(source.text)["a"] == [e for i, e in enumerate(data["a"]) if i not in gone]
    assert comments() == before
