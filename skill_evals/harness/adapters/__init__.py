"""The agents that cases can run on."""

import shutil
from collections.abc import Mapping

from skill_evals.harness.adapters.base import Adapter
from skill_evals.harness.adapters.claude_code import ClaudeCode
from skill_evals.harness.adapters.codex import Codex
from skill_evals.harness.adapters.command import CommandAdapter
from skill_evals.harness.adapters.gemini import Gemini
from skill_evals.harness.adapters.opencode import Opencode
from skill_evals.harness.adapters.provider import Provider
from skill_evals.model.agents import AGENT_FOLDERS

ADAPTERS: Mapping[str, type[Adapter]] = {
    "claude-code": ClaudeCode,
    "codex": Codex,
    "gemini": Gemini,
    "opencode": Opencode,
    "command": CommandAdapter,
    "provider": Provider,
}

# The folders that agents load skills from. `.github` holds much else, so a case may use it.
_SKILL_ROOTS = frozenset(adapter.skills_dir.split("/")[0] for adapter in ADAPTERS.values())
AGENT_DIRS = _SKILL_ROOTS | (AGENT_FOLDERS - {".github"})
# No input file may have one of these names: an agent would take settings or skills from it.
RESERVED_NAMES = AGENT_DIRS.union([".git"], *(adapter.reserved for adapter in ADAPTERS.values()))


def default_agent() -> str:
    """The first agent that is installed."""
    installed = (name for name, adapter in ADAPTERS.items() if shutil.which(adapter.program))
    return next(installed, "claude-code")
