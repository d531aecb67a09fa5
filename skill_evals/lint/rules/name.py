"""The `name` field."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from skill_evals.catalog.skill import Skill
from skill_evals.config import Settings
from skill_evals.core.findings import severities
from skill_evals.core.words import code
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.values import absent, not_text

MAX_LENGTH = 64
_SLUG = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")


def _is_valid(name: str) -> bool:
    return len(name) <= MAX_LENGTH and _SLUG.fullmatch(name) is not None


def _proposal(skill: Skill) -> str:
    """The folder's name where that will do, since the two should agree."""
    if _is_valid(skill.folder_name) and not skill.is_repository:
        return skill.folder_name
    slug = "-".join(re.findall(r"[a-z0-9]+", (skill.declared_name or skill.folder_name).lower()))
    return slug if _is_valid(slug) else "my-skill"


@rule(
    "name-missing",
    severities("error"),
    subject="name",
    contract="frontmatter_valid",
    bad=example(without="name"),
    good=example(),
)
def name_missing(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """The frontmatter has no `name`.

    Claude Code and Codex fall back on the folder's name. Gemini CLI and opencode drop the skill.
    """
    if not skill.declared_name and (
        found := absent(skill, "name", f"Set `name: {_proposal(skill)}`.")
    ):
        yield found


@rule(
    "name-not-text",
    severities("error"),
    subject="name",
    contract="frontmatter_valid",
    bad=example("name: [pdf-forms]"),
    good=example(),
)
def name_not_text(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """YAML reads the `name` as a number, a boolean, a list or a mapping.

    An agent that checks the type drops the skill. A name such as 2048 needs quotes.
    """
    if problem := not_text("name", skill.fields.get("name")):
        yield problem


@rule(
    "name-format",
    severities("warning", "error"),
    subject="name",
    contract="frontmatter_valid",
    bad=example("name: PDF Forms"),
    good=example(),
)
def name_format(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """The `name` is not 1 to 64 lower-case letters, digits and single inner hyphens.

    That is the open specification's rule. Local agents are mostly lenient, but Codex drops a
    longer name and uploads refuse other characters.
    """
    node = skill.fields.get("name")
    if node and node.text and not _is_valid(node.text):
        if len(node.text) > MAX_LENGTH:
            message = f"the name has {len(node.text):,} characters, over the limit of {MAX_LENGTH}"
        else:
            message = f"the name {code(node.text)} is not lower-case words joined by hyphens"
        yield Problem(message, f"Use a name such as `{_proposal(skill)}`.", node.span)


@rule(
    "name-folder-mismatch",
    severities("warning"),
    subject="name",
    bad=example("name: form-filler"),
    good=example(),
)
def name_folder_mismatch(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """The `name` differs from the folder that holds the skill.

    Some agents go by the folder and others by the field, so one skill has two names. A skill at
    the top of a repository is exempt, since a clone's folder can have any name.
    """
    node = skill.fields.get("name")
    if not node or not node.text or skill.is_repository:
        return
    name, folder = (unicodedata.normalize("NFC", text) for text in (node.text, skill.folder_name))
    # name-format already proposes the folder's name.
    if name != folder and (_is_valid(name) or not _is_valid(folder)):
        message = f"the name is {code(name)} but the folder is {code(folder)}"
        yield Problem(message, "Change one to match the other.", node.span)
