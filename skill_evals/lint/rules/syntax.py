"""Whether the frontmatter is there, and says one thing to every YAML parser."""

from __future__ import annotations

from collections.abc import Iterator

from skill_evals.catalog.skill import Skill
from skill_evals.config import Settings
from skill_evals.core.findings import severities
from skill_evals.core.words import code
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.files import unreadable


@rule(
    "frontmatter-missing",
    severities("error"),
    subject="frontmatter",
    contract="frontmatter_valid",
    blocking=True,
    bad="# PDF forms\n" + example(),
    good=example(body="# PDF forms"),
)
def frontmatter_missing(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """The file does not start with a block between two `---` lines.

    The name and description live in that block. Even a blank line above it hides it from agents.
    """
    return unreadable(skill, "no-frontmatter")


@rule(
    "frontmatter-syntax",
    severities("error"),
    subject="frontmatter",
    contract="frontmatter_valid",
    blocking=True,
    bad=example("description: Fill PDF forms. Use when: given a form."),
    good=example('description: "Fill PDF forms. Use when: given a form."'),
)
def frontmatter_syntax(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """The frontmatter is not valid YAML.

    The usual cause is a colon and a space in an unquoted description. Some agents repair that one
    slip; installers, uploads and strict loaders drop the skill.
    """
    return unreadable(skill, "syntax")


@rule(
    "duplicate-key",
    severities("error"),
    subject="frontmatter",
    contract="frontmatter_valid",
    bad=example("version: 1.0.0", "version: 1.1.0"),
    good=example("version: 1.1.0"),
)
def duplicate_key(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """A key is set twice.

    Some agents take the last value and others refuse the file. A merge often leaves this behind.
    """
    for first, second in skill.frontmatter.repeats:
        message = (
            f"{code(first.value)} is set twice, on lines {first.span.line} and {second.span.line}"
        )
        yield Problem(message, "Keep one of the two.", second.span)
