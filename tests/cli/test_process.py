"""What only a real process shows: imports, pipes, signals and locales."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support import ROOT, case, interruptible

SCRIPTS = ROOT / "scripts"
PROGRAM = ("-m", "skill_evals")


@pytest.mark.parametrize(
    "words",
    [
        (*PROGRAM, "--help"),
        (*PROGRAM, "check", "--help"),
        (*PROGRAM, "lint", "--profile", "strict"),
        (*PROGRAM, "bump", "deploy", "patch"),
        (*PROGRAM, "rules"),
        (SCRIPTS / "validate_skill_contract.py", "--markdown", "report.md"),
        (SCRIPTS / "bump_skill_version.py", "skills/deploy", "patch"),
    ],
    ids=lambda words: " ".join(os.path.basename(word) for word in words),
)
def test_the_quick_commands_import_nothing_heavy(project, words):
    project.catalog()
    project.commit()
    result = project.process("-X", "importtime", *words)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in result.err.splitlines()}
    assert result.status == 0
    assert "skill_evals" in imported
    assert not imported & {"sklearn", "nltk", "git", "numpy", "scipy", "jsonschema"}


def test_the_scripts_run_from_a_clone_and_start_from_the_working_directory(project, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    project.catalog()
    project.branch()
    project.write("skills/deploy/new.md", "")
    assert project.process(SCRIPTS / "check_skill_versions.py", "--base", "main").status == 1


def test_output_does_not_depend_on_the_hash_seed_or_the_locale(project):
    project.catalog()
    project.skill("café", "Füllt PDF forms, tax returns — 表单。")
    project.cases(case("é", "fill the 表单 form", ["deploy"]))
    project.branch()
    project.edit("skills/deploy/SKILL.md", "Ship", "Fill a PDF form and ship")
    ascii_only = {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONHASHSEED": "1",
    }
    first, second = (
        project.process(
            *PROGRAM, "check", "--format", "json", "--no-cache", env=os.environ | variables
        )
        for variables in (ascii_only, {"PYTHONHASHSEED": "2"})
    )
    assert first == second
    assert first.status == 1
    text = project.process(*PROGRAM, "lint", env=os.environ | ascii_only)
    assert text.err == ""
    assert "caf\\xe9" in text.out


def test_a_closed_pipe_ends_quietly_with_the_runs_own_status(project):
    project.write("skills/a/SKILL.md", "")
    for words, status in ((["lint"], 1), (["--help"], 0)):
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run(
            [sys.executable, *PROGRAM, *words], stdout=writer, stderr=subprocess.PIPE, check=False
        )
        os.close(writer)
        assert done.returncode == status
        assert done.stderr == b""


def test_ctrl_c_ends_quietly(project):
    project.catalog()
    os.mkfifo("cases.json")
    running = interruptible("route", "--cases", "cases.json")
    with open("cases.json", "w"):  # returns once the program has opened it too
        running.send_signal(signal.SIGINT)
    assert running.communicate(timeout=120) == ("", "")
    assert running.returncode == 130


def test_a_missing_package_or_git_is_explained(project, monkeypatch):
    monkeypatch.delenv("SKILL_EVALS_DEBUG")
    project.skill("a")
    project.commit()
    result = project.process("-S", SCRIPTS / "validate_skill_contract.py")
    assert result.status == 2
    assert "lacks the package `yaml`" in result.err
    result = project.process(*PROGRAM, "versions", env=os.environ | {"PATH": ""})
    assert result.status == 2
    assert "git is not installed" in result.err
