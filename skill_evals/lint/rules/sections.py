"""The sections that the contract asks of a body."""

import re
from collections.abc import Iterator

from skill_evals.catalog.skill import Skill
from skill_evals.config import Settings
from skill_evals.lint.anchors import has_section, heading_phrases, hidden_heading_line
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.model.findings import severities
from skill_evals.util.regex import lazy

_REQUIRED = severities(contract="error")
_ADVISED = severities(contract="warning", strict="error")
_BOUNDARY_WORDS = lazy(r"\b(?:skip\s+this\s+skill|do\s+not\s+use|not\s+for)\b", re.IGNORECASE)
_BARE = example(body="# PDF forms")
_OR_REFERENCE = "A skill that is only for look-up can set `skill-type: reference`."


def has_steps(skill: Skill, settings: Settings) -> bool:
    """Whether the body shows how the work is done."""
    return skill.outline.has_numbered_list or has_section(skill, "execution", settings)


def _missing(skill: Skill, context: Context, section: str, purpose: str) -> Problem:
    message = f"the body has no {section} section"
    if section == "execution":
        message = "the body has no workflow section and no numbered list"
    if line := hidden_heading_line(skill, section, context.settings):
        message += f": the heading on line {line} is inside a code block or comment"
    heading = heading_phrases(section, context.settings)[0].capitalize()
    fix = f"Add a section such as `## {heading}` {purpose}"
    return Problem(message, fix, skill.source.span(skill.frontmatter.body))


@rule(
    "no-workflow-section",
    _REQUIRED,
    column="sections",
    contract="execution_anchor_present",
    bad=_BARE,
    good=example(body="## Workflow\nList the fields, then fill each one."),
)
def no_workflow_section(skill: Skill, context: Context) -> Iterator[Problem]:
    """A workflow skill has no section of steps and no numbered list.

    The agent is told what the skill is for, but not what to do. A reference skill is exempt.
    """
    if skill.skill_type == "workflow" and not has_steps(skill, context.settings):
        yield _missing(skill, context, "execution", f"with the steps. {_OR_REFERENCE}")


@rule(
    "no-scope-section",
    _ADVISED,
    column="sections",
    contract="scope_anchor_present",
    bad=_BARE,
    good=example(body="## When to use\nThe PDF has fields that can be filled."),
)
def no_scope_section(skill: Skill, context: Context) -> Iterator[Problem]:
    """No section says when the skill applies.

    An agent that has loaded the skill cannot confirm that it chose well.
    """
    if not has_section(skill, "scope", context.settings):
        yield _missing(skill, context, "scope", "that says when it applies.")


@rule(
    "no-boundaries-section",
    _ADVISED,
    column="sections",
    contract="boundaries_anchor_present",
    bad=_BARE,
    good=example(body="## Boundaries\nNever sign on the user's behalf."),
)
def no_boundaries_section(skill: Skill, context: Context) -> Iterator[Problem]:
    """Nothing says what the skill is not for.

    In place of a section, the words "skip this skill", "do not use" or "not for" will do,
    anywhere in the file.
    """
    has_boundaries = has_section(skill, "boundaries", context.settings)
    if not has_boundaries and not _BOUNDARY_WORDS.search(skill.source.text):
        yield _missing(skill, context, "boundaries", "that says what it is not for.")


@rule(
    "no-output-section",
    _REQUIRED,
    column="sections",
    contract="output_anchor_present",
    bad=_BARE,
    good=example(body="## Output\nThe filled PDF, beside the blank one."),
)
def no_output_section(skill: Skill, context: Context) -> Iterator[Problem]:
    """A workflow skill does not say what it delivers.

    The agent cannot tell when it has finished. A reference skill is exempt.
    """
    if skill.skill_type == "workflow" and not has_section(skill, "output", context.settings):
        yield _missing(skill, context, "output", f"that says what it delivers. {_OR_REFERENCE}")


@rule(
    "no-verification-section",
    _ADVISED,
    column="sections",
    contract="verification_anchor_present",
    bad=_BARE,
    good=example(body="## Verification\nReopen the PDF and read each field back."),
)
def no_verification_section(skill: Skill, context: Context) -> Iterator[Problem]:
    """No section says how to check the result.

    The agent reports success without having looked.
    """
    if not has_section(skill, "verification", context.settings):
        yield _missing(skill, context, "verification", "that says how to check the result.")
