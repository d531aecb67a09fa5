"""Regex matches in a skill's body. Markdown is parsed only when a match needs confirming."""

import re
from functools import cached_property

from skill_evals.catalog.skill import Skill
from skill_evals.documents.markdown import Example
from skill_evals.model.findings import Span
from skill_evals.util.regex import lazy

_LINE_CHARS = 300  # characters of the line on either side
_BLOCK_CHARS = 3000
_TICKS = lazy(r"`+")
_LINE_END = lazy(r"[\r\n]")


class BodyMatch:
    """Matched text in a skill's body, with the rest of its line and whether it is in code."""

    def __init__(self, skill: Skill, start: int, end: int) -> None:
        self.skill = skill
        self.start = start
        self.end = end
        self.text = skill.source.text[start:end]

    @property
    def span(self) -> Span:
        """Where it is."""
        return self.skill.source.span(self.start, self.end)

    @cached_property
    def before(self) -> str:
        """The line up to here."""
        text = self.skill.source.text[max(self.start - _LINE_CHARS, 0) : self.start]
        return text[max(text.rfind("\n"), text.rfind("\r")) + 1 :]

    @cached_property
    def after(self) -> str:
        """The rest of the line."""
        return _LINE_END.split(self.skill.source.text[self.end : self.end + _LINE_CHARS], 1)[0]

    @cached_property
    def example(self) -> Example | None:
        """The code block or comment that it is in."""
        return self.skill.example_at(self.start)

    @property
    def block_text(self) -> str:
        """The part of that block which is near."""
        if self.example is None:
            return ""
        source = self.skill.source
        step = self.start - self.start % _BLOCK_CHARS  # neighbours get one text, to search once
        start = max(source.line_span(self.example.first).start, step - _BLOCK_CHARS)
        end = min(source.line_span(self.example.last).end, step + 2 * _BLOCK_CHARS)
        return source.text[start:end]

    @property
    def in_code_span(self) -> bool:
        """Whether a code span is open here."""
        opened = ""
        for run in _TICKS.findall(self.before):
            opened = "" if run == opened else opened or run
        return bool(opened)

    @property
    def in_code(self) -> bool:
        """Whether it is in a code span or a block."""
        return self.in_code_span or self.example is not None


def body_matches(skill: Skill, pattern: re.Pattern[str], group: int = 0) -> list[BodyMatch]:
    """The pattern's matches in the body."""
    matches = pattern.finditer(skill.source.text, skill.frontmatter.body)
    return [BodyMatch(skill, m.start(group), m.end(group)) for m in matches]
