"""What each agent does with a skill. Loaders change, so each entry says what it was taken from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

# Something about a skill's file that makes some agents pass it by.
Flaw = Literal["bom", "no-name", "long-name", "no-description", "repeated-key", "no-frontmatter"]


@dataclass(frozen=True)
class Agent:
    """How one agent lists skills for its model."""

    id: str
    title: str
    source: str
    folders: tuple[str, ...] = ()
    goes_by_folder: bool = False
    drops: frozenset[Flaw] = frozenset()
    hidden_by: Literal["frontmatter", "openai.yaml"] | None = None
    description_limit: int | None = None
    appends_when_to_use: bool = False
    strips_tags: bool = False


_NEEDS_BOTH: frozenset[Flaw] = frozenset({"no-name", "no-description", "no-frontmatter"})

AGENTS: Mapping[str, Agent] = {
    agent.id: agent
    for agent in (
        Agent(
            "claude-code",
            "Claude Code",
            "runs of version 2.1.358",
            folders=(".claude",),
            goes_by_folder=True,
            hidden_by="frontmatter",
            description_limit=1536,
            appends_when_to_use=True,
        ),
        Agent(
            "codex",
            "Codex",
            "runs of version 0.177.3, with descriptions in the listing",
            folders=(".agents", ".codex"),
            drops=frozenset(
                {"bom", "long-name", "no-description", "repeated-key", "no-frontmatter"}
            ),
            hidden_by="openai.yaml",
            description_limit=1024,
        ),
        Agent(
            "gemini",
            "Gemini CLI",
            "runs of version 0.72.0",
            folders=(".gemini", ".agents"),
            drops=_NEEDS_BOTH,
        ),
        Agent(
            "opencode",
            "opencode",
            "runs of version 1.19.5",
            folders=(".opencode", ".claude", ".agents"),
            drops=_NEEDS_BOTH | {"repeated-key"},
        ),
        Agent(
            "copilot",
            "Copilot",
            "the source of VS Code at 004b38b6",
            folders=(".github", ".claude", ".agents"),
            goes_by_folder=True,
            drops=frozenset({"no-description", "no-frontmatter"}),
            hidden_by="frontmatter",
            description_limit=1024,
            strips_tags=True,
        ),
        Agent(
            "cursor",
            "Cursor",
            "its documentation",
            folders=(".cursor", ".agents", ".claude", ".codex"),
            goes_by_folder=True,
            drops=_NEEDS_BOTH,
            hidden_by="frontmatter",
        ),
        Agent(
            "claude-ai",
            "claude.ai",
            "its documentation of August 2026",
            drops=_NEEDS_BOTH | {"long-name"},
            description_limit=1024,
        ),
        Agent(
            "spec",
            "the open specification",
            "agentskills/agentskills at 69ef37e9",
            drops=_NEEDS_BOTH | {"bom", "long-name"},
            description_limit=1024,
        ),
    )
}
