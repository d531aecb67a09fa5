"""Whether the file can be found and read at all."""

from __future__ import annotations

from collections.abc import Iterator

from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.config import Settings
from skill_evals.core.findings import Rule, severities
from skill_evals.core.words import code
from skill_evals.documents.text import Cause
from skill_evals.lint.rule import Problem, example, rule

FOLDER_UNREADABLE = Rule(
    "folder-unreadable",
    "lint",
    severities("warning"),
    """A folder could not be listed, so any skill in it went unchecked.

    If it holds no skills, add it to `exclude` in the config.
    """,
    bad="(a folder that only another user may open)",
    good="(a folder that can be listed)",
)


def unreadable(skill: Skill, cause: Cause) -> Iterator[Problem]:
    """The skill's reading problem, if it has this cause."""
    if skill.problem and skill.problem.cause == cause:
        yield Problem(skill.problem.message, skill.problem.fix, skill.problem.at)


@rule(
    "file-unreadable",
    severities("error"),
    subject="file",
    contract="frontmatter_valid",
    blocking=True,
    bad="(SKILL.md is a link to a file that does not exist)",
    good=example(),
)
def file_unreadable(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """SKILL.md is a broken link, a folder, or a file that may not be read.

    Agents pass over such a skill without a word.
    """
    return unreadable(skill, "unreadable")


@rule(
    "file-encoding",
    severities("error"),
    subject="file",
    contract="frontmatter_valid",
    blocking=True,
    bad="(a SKILL.md saved as UTF-16)",
    good=example(),
)
def file_encoding(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """SKILL.md is not UTF-8.

    Agents read it as UTF-8 whatever it was saved in, so they lose the skill or garble its text.
    """
    return unreadable(skill, "encoding")


@rule(
    "over-limit",
    severities("error"),
    subject="file",
    contract="frontmatter_valid",
    blocking=True,
    bad="(a SKILL.md of 3 MiB)",
    good=example(),
)
def over_limit(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """SKILL.md is too large, or its YAML is too deep or expands too far, to be checked.

    The limits are far above any real skill. They keep one file from stalling a run.
    """
    return unreadable(skill, "limit")


@rule(
    "file-name",
    severities("error"),
    subject="file",
    contract="frontmatter_valid",
    bad="(a skill whose file is called skill.md)",
    good=example(),
)
def file_name(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """The file is not spelt SKILL.md.

    Agents look for exactly that name. The skill may load on the author's macOS or Windows, whose
    disks ignore letter case, and then be missing on Linux.
    """
    if skill.file_name != SKILL_FILE:
        message = f"the file is called {code(skill.file_name)}, and agents look for `{SKILL_FILE}`"
        yield Problem(message, f"In its folder, run `git mv {skill.file_name} {SKILL_FILE}`.")


@rule(
    "byte-order-mark",
    severities("warning"),
    subject="file",
    bad="(a SKILL.md saved as UTF-8 with BOM)",
    good=example(),
)
def byte_order_mark(skill: Skill, settings: Settings) -> Iterator[Problem]:
    """The file starts with a UTF-8 byte-order mark.

    Most agents ignore it. Codex takes it for text ahead of the frontmatter, and skips the skill.
    """
    if skill.source.bom:
        message = "the file starts with a byte-order mark, so Codex skips the skill"
        yield Problem(message, "Save the file as UTF-8 without BOM.")
