#!/usr/bin/env python3
"""Set up `.venv`, and check the sample catalog before and after a careless pull request."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from _environment import BIN, PYTHON, ROOT, prepare

# Each is a skill, some words of it, and what they become.
EDITS = (
    ("commit-messages", "Use when the user", "Use when: the user"),
    ("pdf-text", "a report.", "a report, or to complete a tax form with their details."),
    ("sql-indexes", "- Index a foreign key", "- Index every foreign key"),
)


def show(python: Path) -> int:
    """Run the demonstration in a scratch repository. It succeeds if the edits are caught."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        shutil.copytree(ROOT / "assets" / "sample-catalog", folder / "skills")
        shutil.copy(ROOT / "assets" / "sample-trigger-cases.json", folder)
        ours = ("GIT_", "SKILL_EVALS_")
        env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

        def git(*words: str) -> None:
            identity = ("-c", "user.name=sample", "-c", "user.email=sample@example.invalid")
            subprocess.run(
                ["git", *identity, *words], cwd=folder, env=env, check=True, capture_output=True
            )

        def run(*words: str) -> int:
            print(f"\n$ skill-evals {' '.join(words)}\n", flush=True)
            return subprocess.call([str(python), "-m", "skill_evals", *words], cwd=folder, env=env)

        git("init")
        git("checkout", "-b", "main")
        git("add", ".")
        git("commit", "-m", "Add the sample catalog")
        print("\n== The sample catalog, copied from assets/ into a scratch repository.")
        clean = run("check", "--profile", "strict", "--base", "main")

        git("checkout", "-b", "careless")
        print("\n== A careless branch: a stray colon, a greedy description, and a forgotten bump.")
        bumped = run("bump", "commit-messages", "pdf-text", "patch", "-m", "Reworded.")
        for skill, old, new in EDITS:
            path = folder / "skills" / skill / "SKILL.md"
            path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
        careless = run("check", "--profile", "strict", "--base", "main")
    return 0 if (clean, bumped, careless) == (0, 0, 1) else 1


def main() -> int:
    """Install, demonstrate, and say what to do next."""
    if shutil.which("git") is None:
        sys.exit("skill-evals needs git, which is not on PATH.")
    prepare("all")
    status = show(PYTHON)
    if status == 0:
        program = os.path.relpath(BIN / "skill-evals")
        print("\n== Those failures were planted. Now try your own skills:")
        print(f"\n    {program} check PATH")
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
