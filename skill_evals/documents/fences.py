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
    """The offsets of the opening line's start and the closing line's end."""

    start: int
    end: int
    language: str


def plain_fences(text: str, start: int) -> tuple[list[Fence], int]:
    """The fences from `start`, and the offset from which only the parser can tell."""
    fences: list[Fence] = []
    opened, opened_at, language, done = "", 0, "", start
    for match in _MARK.finditer(text, start):
        if match.start() < done:  # a second mark on one line
            continue
        line_start = (
            max(
                text.rfind("\n", done, match.start()),
                text.rfind("\r", done, match.start()),
                start - 1,
            )
            + 1
        )
        rest_of_line = _LINE.match(text, match.end())
        assert rest_of_line is not None  # it matches nothing at worst
        mark, before, rest = match.group(), text[line_start : match.start()], rest_of_line.group()
        done = rest_of_line.end()
        if opened:
            if (
                mark.startswith(opened)
                and before in ("", " ", "  ", "   ")
                and not rest.strip(" \t")
            ):
                fences.append(Fence(opened_at, done, language))
                opened = ""
        elif before.strip(_CONTAINERS) or (mark[0] == "`" and "`" in rest):
            continue  # within a sentence, or a code span
        elif before or mark == "<!--":
            return fences, line_start
        else:
            opened, opened_at, language = mark, line_start, rest.strip().partition(" ")[0].lower()
    if opened:
        fences.append(Fence(opened_at, len(text), language))
    return fences, len(text)
