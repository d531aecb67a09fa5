"""Places in a body that a pattern matches. Markdown is parsed only to confirm such a suspect."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import islice

from skill_evals.catalog.skill import Skill
from skill_evals.documents.markdown import Example
from skill_evals.model.findings import Span
from skill_evals.util.regex import lazy

_CONTEXT = 300  # characters of the line on either side
_BLOCK = 3000
_MOST = 2000
_TICKS = lazy(r"`+")
_LINE_END = lazy(r"[\r\n]")


class Spot:
    """A stretch of a skill's body, with its line and whether it is code."""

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
        text = self.skill.source.text[max(self.start - _CONTEXT, 0) : self.start]
        return text[max(text.rfind("\n"), text.rfind("\r")) + 1 :]

    @cached_property
    def after(self) -> str:
        """The rest of the line."""
        return _LINE_END.split(self.skill.source.text[self.end : self.end + _CONTEXT], 1)[0]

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
        first, last = source.line_span(self.example.first), source.line_span(self.example.last)
        return source.text[max(first.start, self.start - _BLOCK) : min(last.end, self.end + _BLOCK)]

    @property
    def in_span(self) -> bool:
        """Whether a code span is open here."""
        opened = ""
        for run in _TICKS.findall(self.before):
            opened = "" if run == opened else opened or run
        return bool(opened)

    @property
    def in_code(self) -> bool:
        """Whether it is in a code span or a block."""
        return self.in_span or self.example is not None


def spots(skill: Skill, pattern: re.Pattern[str], group: int = 0) -> list[Spot]:
    """The matches in the body."""
    matches = pattern.finditer(skill.source.text, skill.frontmatter.body)
    return [Spot(skill, *match.span(group)) for match in islice(matches, _MOST)]
