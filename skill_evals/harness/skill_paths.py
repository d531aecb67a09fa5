"""A skill's `paths`, which hide it on Claude Code until a matching file is touched.

It is hidden from `/name` too. A plugin's skill is listed whatever its `paths`.
"""

from dataclasses import replace

from skill_evals.catalog.skill import SKILL_FILE
from skill_evals.documents.frontmatter import read_frontmatter
from skill_evals.documents.source import decode
from skill_evals.harness.bundle import Bundle
from skill_evals.model.agents import AGENTS

_KEY = "paths"


def honours_paths(agent: str, in_plugin: bool) -> bool:
    """Whether `paths` keep a skill from this agent's model."""
    return agent in AGENTS and AGENTS[agent].hides_until_paths and not in_plugin


def callable_by_name(skill: Bundle, agent: str) -> Bundle:
    """The skill as it is once a matching file has been touched: that key is renamed."""
    if not honours_paths(agent, bool(skill.plugin)):
        return skill
    source = decode(skill.files.get(SKILL_FILE, b""), "replace")
    field = read_frontmatter(source).fields.by_key.get(_KEY)
    if field is None:
        return skill
    lifted = source.replaced(field.key.start, field.key.end, f"no-{_KEY}")
    return replace(skill, files={**skill.files, SKILL_FILE: lifted.encode()})
