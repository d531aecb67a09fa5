"""The agents that cases can run on."""

from __future__ import annotations

import shutil
from collections.abc import Mapping

from skill_evals.harness.adapters.base import Adapter
from skill_evals.harness.adapters.claude_code import ClaudeCode
from skill_evals.harness.adapters.codex import Codex
from skill_evals.harness.adapters.command import Command
from skill_evals.harness.adapters.gemini import Gemini
from skill_evals.harness.adapters.opencode import Opencode
from skill_evals.harness.adapters.provider import Provider

ADAPTERS: Mapping[str, type[Adapter]] = {
    "claude-code": ClaudeCode,
    "codex": Codex,
    "gemini": Gemini,
    "opencode": Opencode,
    "command": Command,
    "provider": Provider,
}


def usual_agent() -> str:
    """The first that is installed."""
    installed = (name for name, kind in ADAPTERS.items() if shutil.which(kind.program))
    return next(installed, "claude-code")
