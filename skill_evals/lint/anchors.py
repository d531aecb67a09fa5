"""The headings that stand for each of the contract's sections, and how one is recognised."""

import re
from collections.abc import Mapping
from functools import cache

from skill_evals.catalog.skill import Skill
from skill_evals.config import Settings
from skill_evals.util.regex import lazy

HEADINGS: Mapping[str, tuple[str, ...]] = {
    "execution": (
        "workflow",
        "core workflow",
        "default workflow",
        "process",
        "core process",
        "7-step process",
        "usage",
        "basic usage",
        "how to use",
        "quick start",
        "commands",
        "application process",
        "design thinking",
    ),
    "scope": (
        "when to use",
        "when to apply",
        "start behavior",
        "prerequisite",
        "prerequisites",
        "scope",
    ),
    "boundaries": (
        "boundaries",
        "when not to use",
        "not for",
        "constraints",
        "anti-patterns",
        "safety rules",
        "rules",
        "what does not qualify",
    ),
    "output": ("output", "deliverables", "summary"),
    "verification": (
        "verification",
        "quality rules",
        "success criteria",
        "severity handling",
        "validation",
    ),
    "resources": (
        "references",
        "resources",
        "scripts",
        "commands",
        "examples",
        "template",
        "reference files",
        "full compiled document",
    ),
}

# Ahead of the words: an emoji by name, a number, or any symbol. U+2139, the information sign,
# counts as a letter. "2D" and "7-step" are words.
_DECORATION = lazy(r":[a-z0-9_+-]+:|\d+(?![^\W_])|[\W_\u2139]")
_HASHES = lazy(r"^##+[ \t]+(.{1,200})", re.MULTILINE)


def heading_phrases(section: str, settings: Settings) -> tuple[str, ...]:
    """The headings that count for a section: the contract's or the team's, and any extra ones."""
    usual = settings.headings.get(section, HEADINGS[section])
    return usual + settings.extra_headings.get(section, ())


def has_section(skill: Skill, section: str, settings: Settings) -> bool:
    """Whether a heading of level 2 or deeper starts with one of the section's phrases."""
    pattern = _pattern(heading_phrases(section, settings))
    return any(h.level > 1 and _starts_with(pattern, h.text) for h in skill.outline.headings)


def hidden_heading_line(skill: Skill, section: str, settings: Settings) -> int | None:
    """The line of what would be the section's heading, were it not in code or a comment."""
    pattern = _pattern(heading_phrases(section, settings))
    for match in _HASHES.finditer(skill.source.text, skill.frontmatter.body):
        if _starts_with(pattern, match.group(1)):
            return skill.source.span(match.start()).line
    return None


def _starts_with(pattern: re.Pattern[str], heading: str) -> bool:
    at = 0
    while not pattern.match(heading, at):
        decoration = _DECORATION.match(heading, at)
        if decoration is None:
            return False
        at = decoration.end()
    return True


@cache
def _pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"(?:{'|'.join(map(re.escape, phrases))})(?!\w)", re.IGNORECASE)
