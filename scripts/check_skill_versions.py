#!/usr/bin/env python3
"""Check the versions and changelogs of changed skills. See references/contracts.md."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.realpath(__file__))))

from skill_evals.cli import run_script

if __name__ == "__main__":
    sys.exit(run_script("check_skill_versions"))
