"""Whether the file can be found and read at all."""

from collections.abc import Iterator

from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.documents.hidden_causes import ODD_SPACE, conflict_error, odd_space_error
from skill_evals.documents.source import DROP_BOM, Cause
from skill_evals.documents.yaml.nodes import Fields, Items, Node, Scalar
from skill_evals.lint.context import Context
from skill_evals.lint.prose import body_matches
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.model.agents import FLAWS
from skill_evals.model.findings import severities
from skill_evals.util.regex import lazy
from skill_evals.util.text import visible

_ODD_SPACE = lazy(ODD_SPACE)
_MEANT_AS_LAYOUT = lazy(rf"(?:-|[a-z][\w-]*:)?{ODD_SPACE}")
_CONFLICT_START = lazy(r"<<<<<<<(?<![^\r\n].......) ")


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
    disks ignore letter case, and then be missing on Linux. A name such as SKILL.md.txt or SKILLS.md
    counts where the file's place and frontmatter show that it is meant as a skill.
    """
    if skill.file_name != SKILL_FILE:
        import shlex

        name = skill.file_name
        message = f"the file is called {visible(name)}, and agents look for `{SKILL_FILE}`"
        yield Problem(message, f"In its folder, run `git mv {shlex.quote(name)} {SKILL_FILE}`.")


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


@rule(
    "odd-space",
    severities("warning"),
    column="frontmatter",
    bad="(`version` under `metadata`, indented with no-break spaces from a web page)",
    good=example("metadata:", "  version: 1.0.0"),
)
def odd_space(skill: Skill, context: Context) -> Iterator[Problem]:
    """A no-break space or its like stands in the frontmatter where YAML needs an ordinary one.

    YAML takes it for a part of the key or the value, so the field is not the one that it looks
    like. Such spaces come with text that is copied from a web page or a chat.
    """
    text = skill.source.text
    if text[: skill.frontmatter.end].isascii():
        return
    for offset in sorted(set(_odd_spaces(skill.fields))):
        error = odd_space_error(skill.source, offset)
        yield Problem(error.message, error.fix, error.at)


def _odd_spaces(node: Node) -> Iterator[int]:
    """The offset of the first one in each key, and in each value that was meant as a block."""
    if isinstance(node, Items):
        for item in node.items:
            yield from _odd_spaces(item)
    if not isinstance(node, Fields):
        return
    for key, value in node:
        text = key.source.text
        is_block = isinstance(value, Scalar) and value.plain and "\n" in text[key.end : value.start]
        if key.plain and (match := _ODD_SPACE.search(text, key.start, key.end)):
            yield match.start()
        elif is_block and (match := _MEANT_AS_LAYOUT.match(text, value.start)):
            yield match.end() - 1
        yield from _odd_spaces(value)


@rule(
    "merge-conflict",
    severities("warning"),
    column="body",
    bad="(a body with the lines `<<<<<<< HEAD`, `=======` and `>>>>>>> main`)",
    good=example(),
)
def merge_conflict(skill: Skill, context: Context) -> Iterator[Problem]:
    """The body has a merge conflict that was never resolved.

    The agent is given both sides as its instructions. A conflict in a code block is an example.
    """
    text = skill.source.text
    if "\n>>>>>>> " not in text:
        return
    last_end = text.rfind("\n>>>>>>> ")
    for match in body_matches(skill, _CONFLICT_START):
        if match.start < last_end and match.example is None:
            error = conflict_error(skill.source, match.start)
            yield Problem(error.message, error.fix, error.at)
