#!/usr/bin/env python3
"""Set up `.venv` and run the tests. Arguments go to pytest."""

import subprocess
import sys

from _environment import PYTHON, ROOT, prepare

if __name__ == "__main__":
    try:
        prepare("all,test")
        command = [str(PYTHON), "-m", "pytest", "--numprocesses=auto", *sys.argv[1:]]
        sys.exit(subprocess.call(command, cwd=ROOT))
    except KeyboardInterrupt:
        sys.exit(130)
