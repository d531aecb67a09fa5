#!/usr/bin/env python3
"""Install the pinned agent programs that the tests drive, into `.venv/tools/agents`.

They come from npm, take about 1.4 GB, and are put on nobody's PATH.
"""

import shutil
import subprocess
import sys

from _environment import ROOT

PINNED = (
    "@anthropic-ai/claude-code@2.1.358",
    "@openai/codex@0.177.3",
    "@google/gemini-cli@0.72.0",
    "opencode-ai@1.19.5",
    "@github/copilot@1.0.102",
)

if __name__ == "__main__":
    folder = ROOT / ".venv" / "tools" / "agents"
    folder.mkdir(parents=True, exist_ok=True)
    npm = shutil.which("npm") or sys.exit("The agent programs need Node.js 20 or later, and npm.")
    flags = ("--ignore-scripts", "--save-exact", "--no-audit", "--no-fund", "--loglevel=error")
    sys.exit(subprocess.call([npm, "install", "--prefix", str(folder), *flags, *PINNED]))
