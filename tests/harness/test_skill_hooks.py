"""A skill's own hooks are switched off, and nothing else of it is touched."""

import os
import random

import pytest
import yaml

from skill_evals.harness.bundle import Bundle
from skill_evals.harness.errors import AgentError
from skill_evals.harness.skill_hooks import without_hooks
from tests.agents.cases import greeter, report, says
from tests.agents.model import write

SPELLINGS = [
    "hooks: {}",
    "? hooks\n: {}",
    "?\n  hooks\n: {}",
    "'hooks': {}",
    '"ho\\x6fks": {}',
    "!!str hooks: {}",
    "<<: {{hooks: {}}}",
    "hooks: {0}\nhooks: {0}",
]
INNOCENT = [
    "description: Covers branches, hooks:all",
    'description: "Covers branches, hooks: and more"',
    "description: |\n  Covers\n  hooks: and more",
    "metadata:\n  hooks: none",
    "description: Use when: branches, hooks: or tags break",
]


def stripped(frontmatter):
    text = f"---\nname: a\n{frontmatter}\n---\nhooks: in the body\n"
    return without_hooks(Bundle("a", "a", "", {"SKILL.md": text.encode()}))["SKILL.md"].decode()


def test_the_key_goes_however_it_is_written_and_the_rest_stays():
    rng = random.Random(12)
    for _ in range(100):
        lines = [rng.choice(SPELLINGS).format("[1]"), rng.choice(INNOCENT[:4]), "license: MIT"]
        rng.shuffle(lines)
        before = yaml.safe_load("\n".join(["name: a", *lines, ""]))
        _, after, body = stripped("\n".join(lines)).split("---\n")
        assert yaml.safe_load(after) == {"no-hooks": before.pop("hooks"), **before}
        assert body == "hooks: in the body\n"


@pytest.mark.parametrize("field", INNOCENT)
def test_a_skill_with_no_hooks_is_unchanged(field):
    assert stripped(field) == f"---\nname: a\n{field}\n---\nhooks: in the body\n"


def test_invalid_frontmatter_that_may_hold_hooks_is_not_run():
    with pytest.raises(AgentError, match="its hooks may still run"):
        stripped("tags: 'a' b\n? hooks\n: {}")


@pytest.mark.parametrize("key", ["? hooks\n: ", "when_to_use: Use when: asked\nhooks: "])
def test_claude_code_runs_them_only_with_the_shell(lab, key):
    greeter(lab, says("Done"))
    command = f"        - type: command\n          command: touch {lab.root}/hooked"
    hooks = f"\n  PreToolUse:\n    - hooks:\n{command}"
    lab.edit("skills/greeter/SKILL.md", "version:", f"{key}{hooks}\nversion:")
    lab.script(write("card.txt", "x"), "Done.")
    assert report(lab, "claude-code")[0] == 0
    assert not os.path.exists("hooked")
    report(lab, "claude-code", "--allow", "shell")
    assert os.path.exists("hooked")
