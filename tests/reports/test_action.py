"""The Action's steps under bash, as a runner starts them, with each system's layout of Python."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import ROOT, actionlint

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
TOO_OLD = "#!/bin/sh\nprintf False\n"
STORE_STUB = "#!/bin/sh\necho 'Python was not found' >&2\nexit 49\n"
SILENT_STUB = "#!/bin/sh\n"


def python_with(scripts):
    """A Python whose environments have this folder. Their pip only links to the real program."""
    program = Path(sys.executable).with_name("skill-evals")
    return f"""#!{sys.executable}
import os, sys
if "venv" not in sys.argv:
    os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
folder = os.path.join(sys.argv[-1], "{scripts}")
os.makedirs(folder)
with open(os.path.join(folder, "pip"), "w") as pip:
    pip.write('#!/bin/sh\\ntest -f "$3/action.yml" && ln -s "{program}" "${{0%/*}}/skill-evals"')
os.chmod(pip.name, 0o755)
"""


class Runner:
    """A job whose folders have a space and a backslash in their names."""

    def __init__(self, project, folder):
        self.project = project
        self.folder = folder / "D a\\_temp"
        self.summary = project.write(self.folder / "summary", "Earlier step.\n")
        project.link(self.folder / "action", ROOT)
        for tool in ("git", "ln"):
            project.link(self.folder / "path" / tool, shutil.which(tool))

    def has(self, **programs):
        for name, text in programs.items():
            self.project.write(self.folder / "path" / name, text).chmod(0o755)

    def run(self, **inputs):
        """The last step that ran."""
        values = {f"inputs.{name}": inputs.get(name, "") for name in ACTION["inputs"]}
        for step in ACTION["runs"]["steps"]:
            output = self.project.write(self.folder / "output", "")
            env = os.environ | {
                "PATH": str(self.folder / "path"),
                "RUNNER_TEMP": str(self.folder),
                "GITHUB_ACTION_PATH": str(self.folder / "action"),
                "GITHUB_OUTPUT": str(output),
                "GITHUB_STEP_SUMMARY": str(self.summary),
            }
            env |= {name: values[text.strip("${ }")] for name, text in step.get("env", {}).items()}
            bash = [shutil.which("bash"), "--noprofile", "--norc", "-eo", "pipefail"]
            done = subprocess.run(
                [*bash, "-c", step["run"]], env=env, capture_output=True, text=True, check=False
            )
            if done.returncode:
                break
            for line in output.read_text().splitlines():
                name, _, value = line.partition("=")
                values[f"steps.{step['id']}.outputs.{name}"] = value
        return done


@pytest.fixture
def runner(project, tmp_path):
    project.skill("a", under="my skills", body="See [it](references/gone.md).")
    project.branch()
    return Runner(project, tmp_path)


@pytest.mark.parametrize(
    "programs",
    [
        pytest.param({"python3": python_with("bin"), "python": TOO_OLD}, id="unix"),
        pytest.param({"python3": TOO_OLD, "python": python_with("bin")}, id="old python3"),
        pytest.param({"python3": python_with("Scripts")}, id="windows with python3"),
        pytest.param({"python": python_with("Scripts")}, id="windows"),
        pytest.param({"python3": STORE_STUB, "python": python_with("Scripts")}, id="store"),
        pytest.param({"python3": SILENT_STUB, "python": python_with("Scripts")}, id="silent"),
    ],
)
def test_it_annotates_and_writes_the_summary(runner, programs):
    runner.has(**programs)
    done = runner.run(path="my skills", base="main", agents="codex,gemini")
    assert done.stderr == ""
    assert done.returncode == 1
    assert done.stdout.startswith("::error file=my skills/a/SKILL.md,")
    assert runner.summary.read_text().startswith("Earlier step.\n\n# Skill compliance report")


def test_it_says_when_no_python_will_do(runner):
    runner.has(python3=TOO_OLD)
    done = runner.run()
    assert done.returncode == 2
    assert done.stdout.startswith("::error::skill-evals needs Python 3.10 or newer")


def test_an_input_is_never_shell_code(runner):
    runner.has(python3=python_with("bin"))
    assert "no such file or folder: $(touch x) y" in runner.run(path="$(touch x) y").stderr


@pytest.mark.parametrize("system", ["ubuntu-latest", "windows-latest"])
def test_it_passes_actionlint(project, system):
    project.commit()
    project.write("action/action.yml", (ROOT / "action.yml").read_text())
    inputs = {"path": "skills", "profile": "strict", "base": "main", "agents": "codex"}
    job = {"runs-on": system, "steps": [{"uses": "./action", "with": inputs}]}
    project.write(".github/workflows/a.yml", {"on": "push", "jobs": {"a": job}})
    actionlint(project)


def test_its_steps_pass_actionlint(project):
    """actionlint reads no step of an action, so they are given to it as a workflow's."""
    project.commit()
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "windows-latest", "steps": ACTION["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": job}}
    project.write(".github/workflows/a.yml", workflow)
    actionlint(project)
