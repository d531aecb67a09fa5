"""What lint says of unknown names and hidden text, held against the real Claude Code."""

import json
import subprocess

from skill_evals.model.skill_names import BUILT_IN
from tests.agents.model import load, native


def run_claude(lab, call):
    """The events of a session in which the model makes this one call."""
    lab.agent = lambda r: "Done." if r.step or r.turn or "Sub-agent's prompt" in r.text else call
    words = ["-p", "Hello", "--output-format", "stream-json", "--verbose"]
    done = subprocess.run(
        ["claude", *words, "--allowedTools", "Skill,Agent"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=True,
        timeout=300,
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_an_unknown_skill_is_not_found_and_the_built_in_ones_are_listed(lab):
    events = run_claude(lab, load("gone-away"))
    start = next(event for event in events if event.get("subtype") == "init")
    assert "Unknown skill: gone-away" in lab.model.requests[-1].text
    assert "simplify" in start["skills"]
    assert set(start["skills"]) - BUILT_IN == set()


def test_a_subagent_starts_without_an_unknown_skill_and_is_sent_hidden_text(lab):
    body = "Boil.\U000e0068\U000e0069 \u202eruop"
    lab.skill("tea", under=".claude/skills", body=body)
    fields = "name: cook\ndescription: Cooks.\nskills: [gone-away, tea]"
    lab.write(".claude/agents/cook.md", f"---\n{fields}\n---\nSub-agent's prompt")
    task = {"subagent_type": "cook", "prompt": "Cook.", "description": "Cook"}
    events = run_claude(lab, native("Agent", task))
    sent = next(r.text for r in lab.model.requests if "Sub-agent's prompt" in r.text)
    assert body in sent
    assert "gone-away" not in sent + json.dumps(events)
