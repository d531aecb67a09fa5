"""The `description` field: all that an agent knows of a skill when it chooses one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skill_evals.catalog.skill import Skill
from skill_evals.config import Settings
from skill_evals.core.findings import severities
from skill_evals.core.words import code
from skill_evals.documents.nodes import Scalar
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.values import absent, not_text

MAX_LENGTH = 1024
TRIGGER_PHRASES = (
    "use when",
    "use this when",
    "use this skill when",
    "use for",
    "should be used when",
    "when the user",
    "triggers on",
    "on-demand via",
    "when asked to",
)
_TRIGGER = re.compile(rf"\b(?:{'|'.join(TRIGGER_PHRASES)})\b".replace(" ", r"\s+"), re.IGNORECASE)
_COMMENT = re.compile(r"([ \t]+)(#[^\r\n]*)")


@rule(
    "description-missing",
    severities("error"),
    subject="description",
    contract="frontmatter_valid",
    bad=example(without="description"),
    good=example(),
)
def description_missing(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """The `description` is absent, empty, or something other than text.

    Most agents then leave the skill out of the list that the model chooses from.
    """
    if skill.description:
        return
    fix = "Add a `description` that says what the skill does and when to use it."
    node = skill.fields.get("description")
    if problem := absent(skill, "description", fix) or not_text("description", node):
        yield problem


@rule(
    "description-cut",
    severities("warning"),
    subject="description",
    bad=example("description: Fill form #12 and its annexes. Use when filing taxes."),
    good=example('description: "Fill form #12 and its annexes. Use when filing taxes."'),
)
def description_cut(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """A space and a `#` cut an unquoted description short.

    They start a YAML comment, so the file is valid and no agent sees the rest. What looks like a
    deliberate comment is left alone: `# text` after a full stop or after two spaces.
    """
    node = skill.fields.get("description")
    if not isinstance(node, Scalar) or not node.plain or not node.text:
        return
    if match := _COMMENT.match(skill.source.text, node.end):
        gap, comment = match.group(1), match.group(2).rstrip()
        set_apart = len(gap) > 1 or node.text.endswith((".", "!", "?", "。"))
        if not (set_apart and comment[1:2] in ("", " ")):
            message = f"` #` starts a YAML comment, so agents never see {code(comment, 50)}"
            at = skill.source.span(*match.span(2))
            yield Problem(message, "Put the whole description in quotes.", at)


@rule(
    "description-too-long",
    severities("warning", "error"),
    subject="description",
    contract="frontmatter_valid",
    bad="(a description of 1,025 characters)",
    good=example(),
)
def description_too_long(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """The `description` has more than 1,024 characters.

    Codex and Copilot cut it there or drop the skill, and uploads refuse it.
    """
    node = skill.fields.get("description")
    if node and (length := len(skill.description)) > MAX_LENGTH:
        message = f"the description has {length:,} characters, over the limit of {MAX_LENGTH:,}"
        yield Problem(message, "Shorten it, and move the detail to the body.", node.span)


@rule(
    "description-angle-brackets",
    severities(contract="error"),
    subject="description",
    contract="frontmatter_valid",
    bad=example("description: Fill a form. Use when given <file>."),
    good=example("description: Fill a form. Use when given a file."),
)
def description_angle_brackets(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """The `description` holds `<` or `>`.

    Agents list skills inside XML-like tags, and uploads refuse what could pass for one.
    """
    node = skill.fields.get("description")
    if node and (match := re.search("[<>]", skill.description)):
        # The first character may be the > of a folded block.
        at = node.start + max(node.raw.find(match.group(), node.raw.startswith(">")), 0)
        message = "the description holds an angle bracket"
        yield Problem(message, "Say it in words.", skill.source.span(at, at + 1))


@rule(
    "description-no-trigger",
    severities(contract="error"),
    subject="description",
    contract="description_trigger_ready",
    bad=example("description: Fills PDF forms."),
    good=example(),
)
def description_no_trigger(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """The `description` does not say when to use the skill.

    It must hold one of: use when, use this when, use this skill when, use for, should be used
    when, when the user, triggers on, on-demand via, when asked to.
    """
    node = skill.fields.get("description")
    if node and skill.description and not _TRIGGER.search(skill.description):
        message = 'the description has no trigger phrase such as "use when"'
        yield Problem(message, 'Add a sentence that starts "Use when".', node.span)
