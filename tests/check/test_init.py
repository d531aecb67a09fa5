"""`init`: the files that it offers a repository."""

import json
import os
import sys

import pytest
import yaml

from skill_evals.check import init
from tests.support import actionlint

THINGS = """apple banjo cactus dolphin easel falcon garlic hammock igloo jigsaw kayak lantern mango
nutmeg oyster pretzel quilt radish saddle tulip ukulele violin walnut yacht zebra"""


def test_init_gives_a_passing_set_up_and_never_overwrites(project):
    project.catalog()
    project.commit()
    assert project.run("init").out.count("Wrote ") == 4
    result = project.data("check")
    assert result.findings == []
    assert len(result.json["routing"]["cases"]) == 4
    assert (
        project.process("-m", "pre_commit", "validate-config", ".pre-commit-config.yaml").status
        == 0
    )
    mine = dict.fromkeys(("skill-evals.toml", ".pre-commit-config.yaml"), "# mine\n")
    for name, text in mine.items():
        project.write(name, text)
    again = project.run("init").out
    assert "Wrote" not in again
    assert "id: skill-evals-lint" in again
    assert {name: project.read(name) for name in mine} == mine
    actionlint(project)


def test_init_before_the_first_skill(project):
    said = project.run("init").out
    assert said.count("Wrote ") == 3
    assert "Left out trigger-cases.json. There is no skill" in said


def test_each_skill_gets_a_case_or_is_named(project):
    for thing in THINGS.split():
        project.skill(thing, f'All about the {thing}. Use when asked to "polish the {thing}".')
    for name in ("one", "two"):
        project.skill(name, "Sweep chimneys. Use when soot falls.")
    said = project.run("init").out
    assert [
        c["id"] for c in json.loads(project.read("trigger-cases.json"))["cases"]
    ] == THINGS.split()
    assert "2 skills got no case" in said
    assert "`one` and `two`" in said
    assert project.run("route").status == 0


def test_a_file_that_is_left_out_is_named_with_the_reason(project):
    project.catalog()
    project.write("pyproject.toml", "[tool.skill-evals]\n")
    project.write("skills/deploy/evals.json", {"evals": [{"prompt": "Roll out"}]})
    said = project.run("init").out
    assert "Left out skill-evals.toml. It would hide" in said
    assert "Left out trigger-cases.json. There are cases in skills/deploy/evals.json." in said


def test_hooks_from_a_repository_also_always_run_and_speak(project, monkeypatch):
    monkeypatch.setattr(init, "_origin", lambda: ("https://example.invalid/s.git", "abc"))
    project.run("init")
    [repo] = yaml.safe_load(project.read(".pre-commit-config.yaml"))["repos"]
    assert [(hook["always_run"], hook["verbose"]) for hook in repo["hooks"]] == [(True, True)] * 3


@pytest.fixture
def hooked(project, monkeypatch, tmp_path):
    program = tmp_path / "bin/skill-evals"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m skill_evals "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    project.skill("a", body="Read [the guide](references/guide.md).")
    project.write("skills/a/references/guide.md", "Steep.")
    project.run("init")
    project.commit()
    return project


def test_the_lint_hook_fails_a_commit_that_only_deletes_a_linked_file(hooked):
    hooked.git("rm", "-q", "skills/a/references/guide.md")
    result = hooked.process("-m", "pre_commit", "run", "skill-evals-lint")
    assert result.status == 1
    assert "link-broken" in result.out


def test_a_hook_that_passes_shows_its_warning(hooked):
    hooked.skill("a", extra="licence: MIT")
    hooked.git("add", "-A")
    result = hooked.process("-m", "pre_commit", "run", "skill-evals-lint")
    assert result.status == 0
    assert "key-misspelt" in result.out
