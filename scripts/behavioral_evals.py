#!/usr/bin/env python3
"""Ask a real agent which skill each trigger loads. See references/contracts.md."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.realpath(__file__))))

from skill_evals.cli import run_script

if __name__ == "__main__":
    sys.exit(run_script("behavioral_evals"))
