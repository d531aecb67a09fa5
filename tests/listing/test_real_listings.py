"""`listing --installed` beside what the real agent programs send to the scripted model."""

import html
import random
import re

import pytest

from tests.listing.worlds import SET_UP, World

COMMANDS = {
    "claude-code": ("claude", "--print", "Hello"),
    "codex": ("codex", "exec", "--disable=omit_skill_descriptions", "Hello"),
    "gemini": ("gemini", "--prompt", "Hello"),
    "opencode": ("opencode", "run", "--title=test", "Hello"),
    "copilot": ("copilot", "--prompt", "Hello"),
}
# Skills for each folder, so that the budget is overrun.
FILLER = {"claude-code": 22, "codex": 10, "copilot": 3}
OURS = re.compile(
    r"(?:(?:kit|box|near|tools):|same-|own-|odd-|[bz]\d|kit-|box-|near-|folder-|\.dot-).*|command|linked|added"
)


def sent_listing(agent, text):
    """The name and the description of each line that is not the agent's own."""
    if agent == "claude-code":
        block = text.partition("for use with the Skill tool:")[2]
        lines = re.findall(r"(?m)^- (\S+?)(?: \(\S+\))?(?:: (.*))?$", block)
    elif agent == "codex":
        lines = re.findall(r"(?m)^- (\S+): (?:(.*) )?\(file: ", text)
    else:
        block = re.search(r"(?s)<available_skills>\s*<skill>.*?</available_skills>", text)[0]
        lines = re.findall(r"(?s)<name>(.*?)</name>\s*<description>(.*?)</description>", block)
        for names in re.findall(r"\(invoke by name\): (.*)", block):
            lines += [(name, "") for name in names.split(", ")]
    return sorted((name, html.unescape(text)) for name, text in lines if OURS.fullmatch(name))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("agent", COMMANDS)
def test_the_listing_is_what_the_model_is_sent(lab, monkeypatch, record_property, agent, seed):
    world = World(lab, random.Random(f"{agent} {seed}"))
    is_overrun = seed % 2 == 0 and agent in FILLER
    world.build(FILLER[agent] if is_overrun else 0)
    variables = SET_UP[agent](world) or {}
    for name, value in (variables | {"GEMINI_CLI_NO_RELAUNCH": "true"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir("sub")
    done = lab.program(*COMMANDS[agent])
    assert done.returncode == 0, done.stderr
    sent = sent_listing(agent, max((request.text for request in lab.model.requests), key=len))

    [listing] = lab.data("listing", "--installed", "--agent", agent).json["listings"]
    assert listing["problems"] == []
    assert bool(listing["excess"]) == is_overrun
    rows = [row for row in listing["skills"] if row["source"] != "bundled"]
    assert {"shadowed", "disabled"} & {row["state"] for row in rows}
    shown = [row for row in rows if row["state"] in ("listed", "cut", "name-only")]
    undecided = [row for row in shown if "no dependable order" in row["reason"]]
    for name, text in sent:  # where we do not say which copy is kept, any of them will do
        if any((row["name"], row["text"]) == (name, text) for row in undecided):
            shown = [row for row in shown if row["name"] != name or row["text"] == text]
    predicted = sorted((row["name"], row["text"]) for row in shown)
    assert [name for name, _ in predicted] == [name for name, _ in sent]
    if not is_overrun:
        assert predicted == sent
    pairs = [(ours, real) for (_, ours), (_, real) in zip(predicted, sent, strict=True)]
    assert all(ours.startswith(real) or real.startswith(ours) for ours, real in pairs)
    errors = [abs(len(ours) - len(real)) for ours, real in pairs if ours != real]
    record_property("cuts", f"{len(errors)} of {len(pairs)} differ, by {max(errors, default=0)}")
    assert max(errors, default=0) <= 4 if agent == "codex" else len(errors) <= 3
