"""Comments in a SKILL.md that silence a rule."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import Source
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

VERBS = ("ignore", "ignore-file")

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


class Silenced:
    """The rules and lines that a skill's comments silence, for looking up many findings."""

    def __init__(self, comments: Iterable[Suppression]) -> None:
        self._everywhere: set[str] = set()
        self._lines: dict[str, list[range]] = defaultdict(list)  # in order, and none overlaps
        for comment in comments:
            if comment.verb in VERBS:
                for rule in comment.rules:
                    self._add(rule, comment.lines)

    def covers(self, rule: str, line: int | None) -> bool:
        """Whether a rule is silenced on a line of the SKILL.md or, with none, in another file."""
        if rule in self._everywhere:
            return True
        if line is None:
            return False
        ranges = self._lines.get(rule, ())
        at = bisect_right(ranges, line, key=lambda lines: lines.start)
        return at > 0 and line in ranges[at - 1]

    def _add(self, rule: str, lines: range | None) -> None:
        ranges = self._lines[rule]
        if lines is None:
            self._everywhere.add(rule)
        elif ranges and lines.start < ranges[-1].stop:
            ranges[-1] = range(ranges[-1].start, max(ranges[-1].stop, lines.stop))
        else:
            ranges.append(lines)


def suppressions(skill: Skill) -> list[Suppression]:
    """The skill's comments. One that is only quoted, in a code block or span, is not one."""
    if "skill-evals:" not in skill.source.text:
        return []
    found = []
    field_ends = _field_ends(skill)
    for match, at, before in _comments(skill.source):
        in_body = at.start >= skill.frontmatter.body
        if in_body != (match.group(1) == "<!--"):
            continue
        if in_body and (before.backticks % 2 == 1 or _is_fenced(skill, at)):
            continue
        if match.group(2) == "ignore-file":
            lines = None
        elif before.has_text:  # it trails the line that it is about
            lines = range(at.line, at.line + 1)
        else:
            lines = _lines_below(skill, at, field_ends)
        rules = tuple(match.group(3).replace(",", " ").split())
        found.append(Suppression(match.group(2), rules, lines, at))
    return found


class _LineSoFar(NamedTuple):
    backticks: int = 0
    has_text: bool = False


def _comments(source: Source) -> Iterator[tuple[re.Match[str], Span, _LineSoFar]]:
    """Each comment, with what its line holds before it. A line of many is read once."""
    before = _LineSoFar()
    read = 0
    for match in _COMMENT.finditer(source.text):
        at = source.span(*match.span())
        line_start = at.start - at.column + 1
        if line_start > read:
            before = _LineSoFar()
        text = source.text[max(line_start, read) : at.start]
        read = at.start
        has_text = before.has_text or bool(text.strip())
        before = _LineSoFar(before.backticks + text.count("`"), has_text)
        yield match, at, before


def _is_fenced(skill: Skill, at: Span) -> bool:
    block = skill.outline.example_at(at.line)
    return block is not None and block.language is not None


def _field_ends(skill: Skill) -> dict[int, int]:
    """For each line with a key of the frontmatter, the line on which its values end."""
    ends = ((key.span.line, skill.source.span(value.end).line) for key, value in skill.fields)
    return dict(sorted(ends))


def _lines_below(skill: Skill, at: Span, field_ends: Mapping[int, int]) -> range:
    """The lines from a comment to the end of the line, block or field that follows it."""
    source = skill.source
    blank = _BLANK.match(source.text, source.line_span(at.line).end)
    line = source.span(blank.end() if blank else at.end).line
    if at.start >= skill.frontmatter.body:
        block = skill.outline.example_at(line)
        return range(at.line, (block.last if block else line) + 1)
    return range(at.line, field_ends.get(line, line) + 1)
