"""Whether the frontmatter is there, and says one thing to every YAML parser."""

from collections.abc import Iterator
from functools import cache

from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import Edit
from skill_evals.documents.yaml.quoting import is_readable, quoted
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.model.agents import CODEX_KEYS, FLAWS, TEXT_KEYS
from skill_evals.model.findings import severities
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

_PROSE_KEYS = ("description", "compatibility", *TEXT_KEYS)
_BLANKS = lazy(r"---([ \t]+)")


@rule(
    "frontmatter-missing",
    severities("error"),
    column="frontmatter",
    contract="frontmatter_valid",
    blocking=True,
    fixable=True,
    bad="# PDF forms\n" + example(),
    good=example(body="# PDF forms"),
)
def frontmatter_missing(skill: Skill, context: Context) -> Iterator[Problem]:
    """The file does not start with a block between two `---` lines.

    The name and description live in that block. Even a blank line above it hides it from agents.
    """
    if (error := skill.problem) and error.cause == "no-frontmatter":
        start = error.at.start
        only_blanks = start > 0 and not skill.source.text[:start].strip()
        edits = (Edit(0, start, ""),) if only_blanks else ()
        yield Problem(error.message, error.fix, error.at, edits=edits)


@rule(
    "frontmatter-syntax",
    severities("error"),
    column="frontmatter",
    contract="frontmatter_valid",
    blocking=True,
    fixable=True,
    bad=example("description: Fill PDF forms. Use when: given a form."),
    good=example('description: "Fill PDF forms. Use when: given a form."'),
)
def frontmatter_syntax(skill: Skill, context: Context) -> Iterator[Problem]:
    """The frontmatter is not valid YAML.

    The usual cause is a colon and a space in an unquoted description. Some agents repair that one
    slip; installers, uploads and strict loaders drop the skill.
    """
    if (error := skill.problem) and error.cause == "syntax":
        keys = sorted((field.key for field in skill.fields), key=lambda key: key.start)
        ends = [*(key.start for key in keys[1:]), skill.frontmatter.end]
        edits = (
            edit
            for key, end in zip(keys, ends, strict=False)
            if key.value in _PROSE_KEYS and not is_readable(key, end)
            for edit in quoted(key, end)
        )
        yield Problem(error.message, error.fix, error.at, edits=tuple(edits))


@rule(
    "delimiter-blanks",
    severities("warning"),
    column="frontmatter",
    by_agent=True,
    fixable=True,
    bad="(a space after the opening `---`)",
    good=example(),
)
def delimiter_blanks(skill: Skill, context: Context) -> Iterator[Problem]:
    """A space or tab follows one of the two `---` lines.

    Older versions of Gemini CLI then skip the skill or, after the closing line, load it with an
    empty body. Version 0.72.0 takes both.
    """
    found = [m for at in (0, skill.frontmatter.end) if (m := _BLANKS.match(skill.source.text, at))]
    if found:
        flaw = "blank-after-closing" if found[0].start() else "blank-after-opening"
        edits = tuple(Edit(match.start(1), match.end(1), "") for match in found)
        at = skill.source.span(*found[0].span(1))
        yield Problem("a blank follows `---`", "Delete it.", at, FLAWS[flaw], edits=edits)


@rule(
    "duplicate-key",
    severities("error"),
    column="frontmatter",
    contract="frontmatter_valid",
    by_agent=True,
    bad=example("version: 1.0.0", "version: 1.1.0"),
    good=example("version: 1.1.0"),
)
def duplicate_key(skill: Skill, context: Context) -> Iterator[Problem]:
    """A key is set twice.

    Some agents take the last value and others refuse the file. A merge often leaves this behind.
    """
    if not skill.frontmatter.repeats:
        return
    written = cache(lambda line: skill.source.line(line).strip())  # a line may hold thousands
    for first, second in skill.frontmatter.repeats:
        lines = f"lines {first.span.line} and {second.span.line}"
        message = f"{code(first.value)} is set twice, on {lines}"
        same = written(first.span.line) == written(second.span.line)
        kind = "repeated" if same else "conflicting"
        effects = FLAWS[f"{kind}-codex-key" if first.value in CODEX_KEYS else f"{kind}-key"]
        yield Problem(message, "Keep one of the two.", second.span, effects, first.value)
