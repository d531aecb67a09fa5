"""A scratch project with real files and real git, and the command line run inside it."""

import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

from skill_evals import cli

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the public data in ../shared")

BODY = """
# Title

## When to use
Now.

## Workflow
Do it.

## Boundaries
None.

## Output
A file.

## Verification
Look.
"""

DESCRIPTIONS = {
    "pdf-forms": 'Fill in the fields of a PDF form. Use when the user says "fill this form", '
    "has a tax return to complete, or needs a visa application filled.",
    "spreadsheets": "Build Excel workbooks with formulas and pivot tables. Use when the user wants "
    "a budget sheet or needs CSV data charted.",
    "deploy": "Ship a service to Kubernetes. Use when the user wants to roll out a release, "
    "roll back a deployment, or scale pods.",
    "commit-messages": "Draft a git commit message from the staged diff. Use when committing.",
}


def unavailable(reason):
    """Skip a test whose program is missing. In CI, where all are installed, fail it."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def skill_text(
    name, description="Does a thing. Use when asked.", version="1.0.0", extra="", body=BODY
):
    lines = [f"name: {name}", f"description: {json.dumps(description, ensure_ascii=False)}"]
    if version is not None:
        lines.append(f"version: {version}")
    if extra:
        lines.append(extra)
    return "---\n" + "\n".join(lines) + "\n---\n" + body


def case(id, prompt, trigger=(), avoid=(), **more):
    expected = {"trigger": list(trigger), "avoid": list(avoid)}
    return {"id": id, "prompt": prompt, "expected": expected, **more}


def interruptible(*words):
    """The program, started so that Ctrl-C reaches it even where the test runner ignores that."""
    code = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "from skill_evals.cli import main; sys.exit(main())"
    )
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [sys.executable, "-c", code, *words], stdout=pipe, stderr=pipe, text=True
    )


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def findings(self):
        return self.json["findings"]

    @property
    def rules(self):
        return [finding["rule"] for finding in self.findings]


def captured(function, *arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = function(*arguments)
    return Result(status, out.getvalue(), err.getvalue())


class Project:
    def __init__(self, root):
        self.root = Path(root)

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, (dict, list)):
            content = json.dumps(content, indent=2, ensure_ascii=False)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def edit(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new, 1))

    def remove(self, path):
        shutil.rmtree(self.root / path)

    def link(self, path, target):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).symlink_to(target)

    def skill(self, name, *arguments, under="skills", **options):
        return self.write(f"{under}/{name}/SKILL.md", skill_text(name, *arguments, **options))

    def catalog(self, **options):
        for name, description in DESCRIPTIONS.items():
            self.skill(name, description, **options)

    def cases(self, *cases, path="trigger-cases.json"):
        return self.write(path, {"cases": list(cases)})

    def git(self, *words, check=True):
        done = subprocess.run(
            ["git", *words], cwd=self.root, capture_output=True, text=True, check=False
        )
        assert not (check and done.returncode), done.stderr
        return done

    def commit(self, message="Change"):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def branch(self):
        """Commit to main, and leave it for a feature branch."""
        self.commit("Base")
        self.git("checkout", "-q", "-b", "feature")

    def run(self, *words):
        return captured(cli.main, [str(word) for word in words])

    def data(self, *words):
        return self.run(*words, "--format", "json")

    def script(self, name, *words):
        return captured(cli.run_script, name, [str(word) for word in words])

    def process(self, *words, **options):
        """Python in a process of its own."""
        command = [sys.executable, *map(str, words)]
        done = subprocess.run(command, capture_output=True, check=False, **options)
        return Result(done.returncode, done.stdout.decode(), done.stderr.decode())


def actionlint(project):
    program = shutil.which("actionlint") or unavailable("actionlint is not installed")
    done = subprocess.run([program], cwd=project.root, capture_output=True, text=True, check=False)
    assert done.returncode == 0
    assert done.stdout == ""
