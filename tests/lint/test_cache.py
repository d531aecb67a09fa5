"""The kept hits of single skills. No edit may make them differ from a run with no cache."""

import os
import random

import pytest

from skill_evals.lint import run
from skill_evals.util import processes

NAMES = ["tide-chart", "tide-table", "log-entry", "knot-guide"]
LINES = [
    "See [it](references/a.md).",
    "Read [this](../tide-table/references/a.md) and [that](../log-entry/SKILL.md#steps).",
    "Follow [the notes](../../shared/notes.md).",
    "```sh\n./scripts/run.sh\n```",
    "Invoke `boat:tide-chart`, then `boat:first-mate`.",
    "For dates, see tide-tables.",
    "Use the `inner` skill below.",
    "It costs $1 a day.",
    "<!-- skill-evals: ignore-file link-broken -->",
    "## Steps",
]
FILES = {
    "skills/{}/references/a.md": ["", "[gone](b.md)", "un\u202eseen", "Invoke `boat:gone-away`."],
    "skills/{}/references/b.md": [""],
    "skills/{}/docs/a.md": [""],
    "skills/{}/scripts/run.sh": ["#!/bin/sh\n", "#!/bin/sh\r\n"],
    "skills/{}/agents/openai.yaml": ["interface: 3", "policy:\n  allow_implicit_invocation: false"],
    "skills/{}/inner/SKILL.md": ["---\nname: inner\ndescription: Within.\n---\n"],
    "shared/notes.md": ["", "un\u202eseen"],
    "commands/first-mate.md": ["---\ndescription: Ahoy.\n---\n"],
    ".claude-plugin/plugin.json": ['{"name": "boat"}', '{"name": "ship"}', "{"],
    ".gitignore": ["references/", "commands/"],
    ".gitattributes": ["*.sh text eol=crlf", "*.sh text eol=lf"],
    "skill-evals.toml": ['agents = ["codex"]', '[rules]\nlink-broken = "info"', 'exclude = ["k*"]'],
}


class Editor:
    def __init__(self, project, chance):
        self.project = project
        self.chance = chance
        for name in NAMES:
            self.body(name)
        for _ in range(30):
            self.file(chance.choice(NAMES))
        project.commit()

    def body(self, name):
        body = "\n\n".join(self.chance.sample(LINES, self.chance.randint(2, len(LINES))))
        declared = self.chance.choice([name] * 8 + ["tide-tables"])
        text = f"---\nname: {declared}\ndescription: About {name}.\n---\n{body}\n"
        self.project.write(f"skills/{name}/SKILL.md", text)

    def file(self, name):
        pattern = self.chance.choice(list(FILES))
        path = self.project.root / pattern.format(name)
        is_removed = os.path.lexists(path) and self.chance.random() < 0.4
        path.unlink(missing_ok=True)
        if not is_removed:
            self.project.write(path, self.chance.choice(FILES[pattern]).encode())

    def link(self, name):
        path = self.project.root / f"skills/{name}/references/a.md"
        path.unlink(missing_ok=True)
        self.project.link(path, self.chance.choice(["../../../shared/notes.md", "b.md", "gone"]))

    def mode(self, name):
        for script in self.project.root.glob("skills/*/scripts/run.sh"):
            script.chmod(self.chance.choice([0o644, 0o755]))

    def stage(self, name):
        self.project.git("add", "-A")

    def rename(self, name):
        old, new = (self.project.root / "skills" / n for n in (name, f"{name}s"))
        if old.exists() and not new.exists():
            old.rename(new)
        elif new.exists() and not old.exists():
            new.rename(old)

    def edit(self):
        edits = [*[self.body] * 3, *[self.file] * 5, self.link, self.mode, self.stage, self.rename]
        self.chance.choice(edits)(self.chance.choice(NAMES))


@pytest.mark.parametrize("is_forked", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_random_edits_give_the_same_bytes_with_and_without_it(
    project, monkeypatch, seed, is_forked
):
    editor = Editor(project, random.Random(f"{seed} {is_forked}"))
    if is_forked:  # what another process reads must count too
        monkeypatch.setattr(run, "processes_for", lambda *_, **__: 2)
        monkeypatch.setattr(processes.ProcessBatch, "_claim_chunks", claims_if_child())
    results = set()
    for _ in range(40):
        editor.edit()
        result = project.run("lint", "--format", "json")
        assert result == project.run("lint", "--format", "json", "--no-cache")
        results.add(result.out)
    assert len(results) > 10


def claims_if_child():
    parent = os.getpid()
    claim = processes.ProcessBatch._claim_chunks
    return lambda batch: iter(()) if os.getpid() == parent else claim(batch)


@pytest.fixture
def linted(monkeypatch):
    names = []
    hits = run.skill_hits
    monkeypatch.setattr(run, "skill_hits", lambda s, *rest: names.append(s.name) or hits(s, *rest))
    return names


def test_an_edit_to_a_skill_md_costs_that_skill_alone(project, linted):
    project.catalog()
    project.commit()
    project.run("lint")
    linted.clear()
    project.run("check", "--no-base")
    assert linted == []
    project.skill("deploy", "Ship it. Use when it is ready.", body="New.")
    project.run("lint")
    assert linted == ["deploy"]


def test_a_skill_follows_the_text_of_the_one_around_it(project):
    project.write(".claude/skills/outer/inner/SKILL.md", FILES["skills/{}/inner/SKILL.md"][0])
    outer = "---\nname: outer\ndescription: Around.\n---\n"
    project.write(".claude/skills/outer/SKILL.md", outer)
    project.commit()
    assert project.data("lint").rules == ["folder-depth"]
    project.write(".claude/skills/outer/SKILL.md", outer + "Then read inner.\n")
    assert project.data("lint").rules == []


def test_a_page_that_is_no_longer_read_may_take_the_report(project):
    project.skill("deploy", body="See [it](notes.md).")
    project.write("skills/deploy/notes.md", "")
    project.commit()
    project.run("lint")
    project.skill("deploy", body="Nothing.")
    assert project.run("lint", "--output", "skills/deploy/notes.md").status == 0
