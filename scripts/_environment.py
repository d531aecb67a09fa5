"""The virtual environment `.venv` that the two set-up commands share. Standard library only."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / "python"


def prepare(extras: str) -> None:
    """Install the project into `.venv` with these extras, unless that has been done already."""
    if sys.version_info[:2] < (3, 10):  # noqa: UP036
        sys.exit(f"skill-evals needs Python 3.10 or newer, and this is {sys.version.split()[0]}.")
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    receipt = VENV / f"installed-{extras}"
    if receipt.is_file() and receipt.read_text() == digest:
        return
    print("Installing into .venv. This takes a few minutes, once.", flush=True)
    if subprocess.call([sys.executable, "-m", "venv", str(VENV)]):
        sys.exit("Python could not make an environment. On Debian or Ubuntu, install python3-venv.")
    install = ["install", "--quiet", "--disable-pip-version-check", "--editable", f".[{extras}]"]
    if subprocess.call([str(PYTHON), "-m", "pip", *install], cwd=ROOT):
        sys.exit("The installation failed. pip has given the reason above.")
    receipt.write_text(digest)
