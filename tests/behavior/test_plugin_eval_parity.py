"""One suite gets the same verdicts from `claude plugin eval` and from `test`."""

import json
import subprocess

import pytest

from tests.agents.cases import report
from tests.agents.model import load, native, shell, steps
from tests.support import skill_text

SCAFFOLD = r"""
echo seed > seed.in
echo old-text > edit.in
printf '\357\273\277marked\r\nx' > marked.in
ln -s seed.in link.in
"""


def exists(path, **more):
    return {"type": "file_exists", "path": path, **more}


def regex(pattern, file=None, **more):
    target = {"target": {"source": "file", "path": file}} if file else {}
    return {"type": "regex", "pattern": pattern, **target, **more}


def used(tool, **more):
    return {"type": "tool_used", "tool": tool, **more}


def order(before, after):
    return {"type": "tool_order", "before": before, "after": after}


def writes(text):
    return {"tool": "Write", "input_match": text}


TRIGGER_CHECKS = {
    "Loads `greeter` or `other`": used("Skill"),
    "Loads `greeter`": used("Skill", input_match=r'"skill"\s*:\s*"(?:[\w-]+:)?greeter"'),
    "Does not load `greeter`": used("Skill", input_match="greeter", min=0, max=0),
    "Loads `other`": used("Skill", input_match="other"),
    "Does not load `other`": used("Skill", input_match="other", min=0, max=0),
}
GRADERS = [
    *map(exists, ("out/card.txt", "*.txt", "card.txt", "**/card.txt", "**/top.md", "**.txt")),
    *map(exists, ("out/**", "out", "*.cfg", "to?.md", "TOP.md", "seed.in", "edit.in", "**/*.js")),
    exists("**/SKILL.md"),
    *(exists(path, exists=False) for path in ("top.md", "seed.in", "none", "out")),
    *map(regex, ("Hello", "hello", "^world", r"café\b", r"caf\W", "Hello.world", "Hello[^]world")),
    regex("hello", flags="i"),
    regex("^world", flags="m"),
    regex("Hello.world", flags="s"),
    *(regex(text, match="not_contains") for text in ("Hello", "Goodbye")),
    *(regex("o", match=f"count:{number}") for number in (0, 1, 2, 3)),
    regex("z", match="count:0"),
    regex("seed", "seed.in"),
    regex("seed", "link.in"),
    regex("new", "edit.in"),
    regex("old", "edit.in"),
    regex("Ada$", "out/card.txt"),
    regex("^marked$", "marked.in", flags="m"),
    regex("x", "none", match="not_contains"),
    regex("Bob", "out/card.txt", match="not_contains"),
    regex(r"^\.hid\.cfg\nnode_modules/a.js\nout/card.txt\ntop.md$", target="files"),
    *(regex(text, target="files") for text in ("edit", "Dear")),
    *(regex(text, target="trace") for text in ("PROMPT-WORD", '"name":"Write"', "old-text")),
    *(regex(text, target="trace") for text in (r'"command":"cat seed', r"Ada\\n", "Hello")),
    *TRIGGER_CHECKS.values(),
    used("Skill", input_match=r'"skill":"cards:greeter"', min=1, max=1),
    used("Skill", input_match="greeter", min=2),
    used("Grep", min=0, max=0),
    used("Edit"),
    used("Read", min=1, max=1),
    used("Bash", input_match=r'^\{"command":"cat'),
    used("Write", input_match="DEAR"),
    *(used("Write", min=least, max=most) for least, most in ((5, 5), (6, 9), (0, 4))),
    order("Skill", "Write"),
    order("Write", "Read"),
    order("Skill", "Grep"),
    order("Grep", "Skill"),
    order("Write", "Write"),
    order(writes("card"), writes("top")),
    order(writes("card"), "Write"),
]


def write(path, text):
    return native("Write", {"file_path": path, "content": text})


BUSY = steps(
    load("cards:greeter"),
    native("Read", {"file_path": "edit.in"}),
    write("edit.in", "new"),
    write("out/card.txt", "Dear Ada\n"),
    *(write(path, "x") for path in ("top.md", ".hid.cfg", "node_modules/a.js")),
    shell("cat seed.in"),
    "Hello\nworld café",
)


def cards(lab, graders, max_turns):
    """A plugin with two skills and one case."""
    lab.write("cards/.claude-plugin/plugin.json", {"name": "cards", "version": "1.0.0"})
    for name in ("greeter", "other"):
        lab.write(f"cards/skills/{name}/SKILL.md", skill_text(name))
    lab.write("cards/evals/greet/setup.sh", SCAFFOLD)
    execution = {"prompt": "Greet PROMPT-WORD", "max_turns": max_turns}
    case = {
        "schema_version": "1.1",
        "name": "greet",
        "runs": 1,
        "context": {"scaffold_script": "setup.sh"},
        "execution": execution | {"allowed_tools": ["Read", "Glob", "Write", "Skill"]},
        "graders": graders,
    }
    lab.write("cards/evals/greet/case.yaml", case)


def both_verdicts(lab):
    """Ours and the real runner's, by name."""
    _, data = report(lab, "claude-code", "--allow", "shell", skill="./cards")
    options = "--trust-plugin --ablation none --scaffold --no-publish --allow-tools Write"
    argv = ["claude", "plugin", "eval", "cards", *options.split(), "--json", "theirs.json"]
    subprocess.run(argv, capture_output=True, check=False, timeout=300)
    (ours,) = data["cases"]
    (theirs,) = json.loads(lab.read("theirs.json"))["cases"][0]["arms"]["with"]
    assert ours["error"] is None
    return (
        {found["text"]: found["passed"] for found in ours["expectations"]},
        {found["name"]: found["passed"] for found in theirs["graders"]},
    )


@pytest.mark.parametrize("agent", [BUSY, steps("Goodbye")], ids=["busy", "idle"])
def test_each_deterministic_grader(lab, agent):
    cards(lab, [{"name": f"g{at}", **grader} for at, grader in enumerate(GRADERS)], max_turns=20)
    lab.agent = agent

    ours, theirs = both_verdicts(lab)

    # A grader that only asks whether a skill is loaded becomes a trigger check, under its label.
    for label, grader in TRIGGER_CHECKS.items():
        ours[f"g{GRADERS.index(grader)}"] = ours.pop(label)
    assert ours == theirs
    assert len(theirs) == len(GRADERS)
    assert set(theirs.values()) == {True, False}


def test_a_run_is_graded_as_it_stands_at_the_cases_turn_limit(lab):
    graders = [
        used("Glob", min=2, max=2, name="twice"),
        used("Glob", input_match="third", name="late"),
    ]
    cards(lab, graders, max_turns=2)
    lab.script(*(native("Glob", {"pattern": text}) for text in ("a", "b", "third")), "Done.")
    ours, theirs = both_verdicts(lab)
    assert ours == theirs == {"twice": True, "late": False}


def test_a_disallowed_command_does_not_run_and_others_do(lab):
    lab.write("cards/.claude-plugin/plugin.json", {"name": "cards"})
    lab.write("cards/skills/greeter/SKILL.md", skill_text("greeter"))
    lab.write("cards/evals/a/prompt.md", "---\ndisallowed_tools: ['Bash(touch no:*)']\n---\nGo")
    for name in ("no", "yes"):
        lab.write(
            f"cards/evals/a/graders/{name}.md", f"---\ntype: file_exists\npath: {name}\n---\n"
        )
    lab.script(shell("true && touch no"), shell("touch yes"), "Done.")
    _, data = report(lab, "claude-code", "--allow", "shell", skill="./cards")
    assert [found["passed"] for found in data["cases"][0]["expectations"]] == [False, True]


def test_a_scaffold_may_be_written_in_the_case(lab):
    cards(lab, [regex("seed", "seed.in", name="made")], max_turns=2)
    lab.edit("cards/evals/greet/case.yaml", '"setup.sh"', json.dumps(SCAFFOLD))
    assert report(lab, "claude-code", "--allow", "shell", skill="./cards")[0] == 0
