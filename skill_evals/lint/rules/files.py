"""Whether the file can be found and read at all."""

from collections.abc import Iterator

from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.documents.source import DROP_BOM, Cause
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.model.agents import FLAWS
from skill_evals.model.findings import severities
from skill_evals.util.text import code


def _read_problem(skill: Skill, cause: Cause) -> Iterator[Problem]:
    """The skill's reading problem, if it has this cause."""
    if skill.problem and skill.problem.cause == cause:
        yield Problem(skill.problem.message, skill.problem.fix, skill.problem.at)


@rule(
    "file-unreadable",
    severities("error"),
    column="file",
    contract="frontmatter_valid",
    blocking=True,
    bad="(SKILL.md is a link to a file that does not exist)",
    good=example(),
)
def file_unreadable(skill: Skill, context: Context) -> Iterator[Problem]:
    """SKILL.md is a broken link, a folder, or a file that may not be read.

    Agents pass over such a skill without a word.
    """
    return _read_problem(skill, "unreadable")


@rule(
    "file-encoding",
    severities("error"),
    column="file",
    contract="frontmatter_valid",
    blocking=True,
    bad="(a SKILL.md saved as UTF-16)",
    good=example(),
)
def file_encoding(skill: Skill, context: Context) -> Iterator[Problem]:
    """SKILL.md is not UTF-8.

    Agents read it as UTF-8 whatever it was saved in, so they lose the skill or garble its text.
    """
    return _read_problem(skill, "encoding")


@rule(
    "over-limit",
    severities("error"),
    column="file",
    contract="frontmatter_valid",
    blocking=True,
    bad="(a SKILL.md of 3 MiB)",
    good=example(),
)
def over_limit(skill: Skill, context: Context) -> Iterator[Problem]:
    """SKILL.md is too large, or its YAML is too deep or expands too far, to be checked.

    The limits are far above any real skill. They keep one file from stalling a run.
    """
    return _read_problem(skill, "limit")


@rule(
    "file-name",
    severities("error"),
    column="file",
    contract="frontmatter_valid",
    bad="(a skill whose file is called skill.md)",
    good=example(),
)
def file_name(skill: Skill, context: Context) -> Iterator[Problem]:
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
    column="file",
    by_agent=True,
    fixable=True,
    bad="(a SKILL.md saved as UTF-8 with BOM)",
    good=example(),
)
def byte_order_mark(skill: Skill, context: Context) -> Iterator[Problem]:
    """The file starts with a UTF-8 byte-order mark.

    Most agents ignore it. Codex takes it for text ahead of the frontmatter, and skips the skill.
    """
    if skill.source.bom:
        message = "the file starts with a byte-order mark"
        fix = "Save it as UTF-8 without BOM."
        yield Problem(message, fix, effects=FLAWS["bom"], edits=(DROP_BOM,))
