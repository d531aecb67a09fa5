"""Code fences found without the Markdown parser, in a text plain enough to leave no doubt.

A fence at the very start of a line opens or closes a block whatever comes before it. Most skills
have only such fences, and lint needs to know no more than whether a line is in one.
"""

from typing import NamedTuple

from skill_evals.util.regex import lazy

_MARK = lazy(r"[`~<](?:(?<=`)``+|(?<=~)~~+|(?<=<)!--)")  # a set of first characters searches fast
_LINE = lazy(r"[^\r\n]*")
_CONTAINERS = " \t>-+*.)0123456789"


class Fence(NamedTuple):
    """A fenced code block, from the start of its opening line to the end of its closing line."""

    start: int
    end: int
    language: str


def plain_fences(text: str, start: int) -> tuple[list[Fence], int]:
    """The fences from `start`, and the offset from which only the parser can tell."""
    fences: list[Fence] = []
    opening = ""  # the mark of the last fence, while that is open
    line_end = start
    for match in _MARK.finditer(text, start):
        at = match.start()
        if at < line_end:  # a second mark on one line
            continue
        line_break = max(text.rfind("\n", line_end, at), text.rfind("\r", line_end, at))
        line_start = max(line_break + 1, start)
        rest_of_line = _LINE.match(text, match.end())
        assert rest_of_line is not None  # it matches nothing at worst
        line_end = rest_of_line.end()
        mark = match.group()
        before, rest = text[line_start:at], text[match.end() : line_end]
        if opening:
            is_alone = before in ("", " ", "  ", "   ") and not rest.strip(" \t")
            if is_alone and mark.startswith(opening):
                fences[-1] = fences[-1]._replace(end=line_end)
                opening = ""
        elif before.strip(_CONTAINERS) or (mark[0] == "`" and "`" in rest):
            continue  # within a sentence, or a code span
        elif before or mark == "<!--":
            return fences, line_start
        else:
            opening = mark
            fences.append(Fence(line_start, len(text), rest.strip().partition(" ")[0].lower()))
    return fences, len(text)
