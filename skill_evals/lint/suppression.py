"""Comments in a SKILL.md that silence a rule."""

import re
from typing import NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.model.findings import Rule, Span, severities
from skill_evals.util.regex import lazy

SUPPRESSION_INVALID = Rule(
    "suppression-invalid",
    "lint",
    severities("error"),
    """A `skill-evals:` comment names no rule, or one that does not exist.

    It would silence nothing. `ignore` covers its own line and the next, or a code block that starts
    there; `ignore-file` covers the whole file. In the frontmatter, write it after `#`.
    """,
    bad="<!-- skill-evals: ignore link-borken -->",
    good="<!-- skill-evals: ignore link-broken -- the build makes this file -->",
)

_COMMENT = lazy(
    r"(<!--|#)[ \t]*skill-evals:[ \t]*([\w-]*)(.{0,400}?)(?: --(?!>)|-->|$)", re.MULTILINE
)
_BLANK = lazy(r"\s*")


class Suppression(NamedTuple):
    """A `skill-evals:` comment. `lines` is None for the whole file, and `verb` may be a typo."""

    verb: str
    rules: tuple[str, ...]
    lines: range | None
    at: Span


def suppressions(skill: Skill) -> list[Suppression]:
    """The skill's comments. One that is only quoted, in a code block or span, is not one."""
    if "skill-evals:" not in skill.source.text:
        return []
    found = []
    for match in _COMMENT.finditer(skill.source.text):
        at = skill.source.span(*match.span())
        in_body = at.start >= skill.frontmatter.body
        if in_body != (match.group(1) == "<!--") or (in_body and _is_quoted(skill, at)):
            continue
        rules = tuple(match.group(3).replace(",", " ").split())
        lines = None if match.group(2) == "ignore-file" else _covered_lines(skill, at)
        found.append(Suppression(match.group(2), rules, lines, at))
    return found


def _is_quoted(skill: Skill, at: Span) -> bool:
    block = skill.outline.example_at(at.line)
    in_span = skill.source.line(at.line)[: at.column - 1].count("`") % 2 == 1
    return in_span or (block is not None and block.language is not None)


def _covered_lines(skill: Skill, at: Span) -> range:
    source = skill.source
    if source.line(at.line)[: at.column - 1].strip():  # it trails the line that it is about
        return range(at.line, at.line + 1)
    blank = _BLANK.match(source.text, source.line_span(at.line).end)
    line = source.span(blank.end() if blank else at.end).line
    if at.start >= skill.frontmatter.body:
        block = skill.outline.example_at(line)
        return range(at.line, (block.last if block else line) + 1)
    ends = (source.span(value.end).line for key, value in skill.fields if key.span.line == line)
    return range(at.line, max(ends, default=line) + 1)
