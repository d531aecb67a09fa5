"""Each command that edits users' files, against saves, signals and other runs."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from skill_evals.harness.bundle import find_bundle
from tests.support import case

TESTS = ".test/skills/deploy"
CANDIDATE = "candidates:\n- {id: c, status: approved, prompt: p, response: r}\n"
CASES = (
    'test_cases:\n- {id: one, inputs: {prompt: a}, outputs: {response: "```python\\n1\\n```"}}\n'
)
FIXABLE = "---\nname: {}\ndescription: Use when: asked\n---\nBody.\n"
ANSWER = ["--mode", "local", "--prompt", "New?", "--response", "```python\n2\n```"]
AGENT = ["--command", "echo Hello", "--headless"]
HISTORY = "skills/deploy-test-workspace/history/snapshots.json"
BASELINE = "skill-evals-baseline.json"

# A command, a file that it writes, and what someone saves there meanwhile.
EDITS = {
    "bump": (["bump", "deploy", "pdf-forms", "patch"], "skills/pdf-forms/SKILL.md", "Mine.\n"),
    "new changelog": (["bump", "deploy", "patch"], "skills/deploy/CHANGELOG.md", "Mine.\n"),
    "fix": (["lint", "--fix"], "skills/b/SKILL.md", "Mine.\n"),
    "accept": (["route", "--accept"], "trigger-cases.json", {"Mine.": 1}),
    "baseline": (["lint", "--write-baseline"], BASELINE, {"Mine.": 1}),
    "init": (["init"], ".pre-commit-config.yaml", "# Mine.\n"),
    "truth init": (["truth", "a", "init"], ".test/skills/a/manifest.yaml", "# Mine.\n"),
    "promote": (["truth", "deploy", "promote"], f"{TESTS}/candidates.yaml", "# Mine.\n"),
    "review": (
        ["truth", "deploy", "review", "--reject", "c"],
        f"{TESTS}/candidates.yaml",
        "# Mine.\n",
    ),
    "add": (
        ["truth", "deploy", "add", "--trust", *ANSWER],
        f"{TESTS}/ground_truth.yaml",
        "# Mine.\n",
    ),
    "scorers": (
        ["truth", "deploy", "scorers", "update", "--add-guideline", "G"],
        f"{TESTS}/manifest.yaml",
        "# Mine.\n",
    ),
    "truth baseline": (
        ["truth", "deploy", "baseline", "--mode", "local"],
        ".test/baselines/deploy/baseline.yaml",
        "# Mine.\n",
    ),
    "history": (["test", "deploy", *AGENT], HISTORY, {"Mine.": 1}),
}


@pytest.fixture
def repository(project):
    project.catalog()
    for name in "ab":
        project.write(f"skills/{name}/SKILL.md", FIXABLE.format(name))
    project.cases(case("c", "scale pods", ["pdf-forms"]))
    project.write(BASELINE, {"format_version": 1, "findings": []})
    project.write(f"{TESTS}/candidates.yaml", CANDIDATE)
    project.write(f"{TESTS}/ground_truth.yaml", CASES)
    greets = {"id": 1, "prompt": "Hi", "assertions": [{"type": "contains", "value": "Hello"}]}
    project.write("skills/deploy/tests/evals.json", {"evals": [greets]})
    project.write(HISTORY, {"snapshots": []})
    return project


def snapshot(project):
    return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", EDITS)
def test_a_save_during_an_edit_is_kept_and_so_is_the_edit(repository, monkeypatch, name):
    words, path, mine = EDITS[name]
    file = repository.root / path
    saved = []
    fsync = os.fsync

    def save_once_there_is_a_draft(descriptor):
        if not saved and list(file.parent.glob(".*.tmp")):
            old = file.read_text() if file.exists() else ""
            saved.append(
                old + mine if isinstance(mine, str) else json.dumps(mine | json.loads(old))
            )
            file.write_text(saved[0])
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", save_once_there_is_a_draft)
    assert repository.run(*words).status < 2
    assert "Mine." in file.read_text()
    assert (file.read_text() == saved[0]) == name.endswith("init")
    assert list(repository.root.rglob(".skill-evals*")) == []


def test_accept_marks_the_case_that_failed_wherever_it_is_by_then(repository, monkeypatch):
    failing = [case(name, "scale pods", ["pdf-forms"]) for name in "cd"]
    repository.cases(*failing)
    saves = [
        [
            case("e", "fill this form", ["pdf-forms"]),
            case("d", "scale pods", ["deploy"]),
            failing[0],
        ]
    ]
    fsync = os.fsync
    monkeypatch.setattr(
        os, "fsync", lambda fd: repository.cases(*saves.pop()) if saves else fsync(fd)
    )
    repository.run("route", "--accept")
    cases = json.loads(repository.read("trigger-cases.json"))["cases"]
    assert [entry["id"] for entry in cases if entry.get("known_hard")] == ["c"]


def signalled(project, number, function, words):
    """The command in a process that gets a signal at its first call of `os.FUNCTION`."""
    code = f"""
import os, signal, sys, threading
from skill_evals.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
threading.Thread(target=threading.Event().wait, daemon=True).start()
real = os.{function}
def once(*arguments):
    os.{function} = real
    real(*arguments)
    os.kill(os.getpid(), {int(number)})
os.{function} = once
sys.exit(main())
"""
    return project.process("-c", code, *words, "--no-cache")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
@pytest.mark.parametrize(
    ("name", "function", "files"),
    [
        ("bump", "replace", 4),
        ("bump", "fsync", 4),
        ("fix", "replace", 2),
        ("promote", "replace", 2),
        ("init", "replace", 3),
        ("truth init", "replace", 3),
    ],
)
def test_a_signal_ends_the_run_once_every_file_is_written(
    repository, name, function, files, number
):
    before = snapshot(repository)
    result = signalled(repository, number, function, EDITS[name][0])
    assert result.status in (-number, 130)
    assert len(snapshot(repository).items() - before.items()) == files


def test_the_draft_of_a_killed_run_is_no_part_of_the_skill_and_the_next_run_removes_it(repository):
    repository.commit()
    digest = find_bundle("deploy").digest
    signalled(repository, signal.SIGKILL, "fsync", ["bump", "deploy", "patch"])
    assert len(list(Path("skills/deploy").glob(".*.tmp"))) == 1
    assert repository.data("versions").json["versions"]["changed"] == []
    assert find_bundle("deploy").digest == digest
    assert repository.run("bump", "deploy", "patch").status == 0
    assert list(Path("skills/deploy").glob(".*.tmp")) == []


def test_runs_at_one_time_take_turns(repository):
    command = [sys.executable, "-m", "skill_evals", "bump", "deploy", "patch"]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(8)]
    assert [run.wait() for run in runs] == [0] * 8
    assert "version: 1.0.8" in repository.read("skills/deploy/SKILL.md")
    assert repository.read("skills/deploy/CHANGELOG.md").count("## 1.0.") == 8
