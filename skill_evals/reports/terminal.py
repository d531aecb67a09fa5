"""Colour, columns and safe lines, for a terminal or a CI log."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from skill_evals.util.text import printable

_COLOURS = {
    "error": "1;31",
    "warning": "1;33",
    "info": "1;36",
    "good": "1;32",
    "bold": "1",
    "dim": "2",
}
MAX_ROWS = 20


class Style(NamedTuple):
    """How text is shown. Unless `whole`, a long list of things that are not errors is cut.

    If `brief`, what passes is counted and not listed.
    """

    colour: bool = False
    whole: bool = False
    brief: bool = False

    def paint(self, text: str, tone: str) -> str:
        """Text in a tone. This is also where users' text is made harmless."""
        text = printable(text)
        return f"\x1b[{_COLOURS[tone]}m{text}\x1b[0m" if self.colour and tone in _COLOURS else text

    def cut(self, lines: Sequence[str], most: int = MAX_ROWS) -> list[str]:
        """The first of many rows, and how to see the rest."""
        if self.whole or len(lines) <= most + 1:
            return list(lines)
        rest = f"  ... and {len(lines) - most:,} more: --all lists them"
        return [*lines[:most], self.paint(rest, "dim")]


PLAIN = Style()


def joined(blocks: Sequence[Sequence[str]]) -> str:
    """Blocks of lines, a blank line apart."""
    lines = "\n\n".join("\n".join(block) for block in blocks if block).split("\n")
    # CI runners take commands from log lines such as `::error` and `##[group]`.
    safe = (line.replace("::", ": :", 1) if line.lstrip()[:2] == "::" else line for line in lines)
    return "\n".join(safe).replace("##[", "## [") + "\n"


def width(text: str) -> int:
    """The columns that text takes up."""
    spacing = (c for c in text if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)


def padded(texts: Sequence[str], most: int = 44) -> list[str]:
    """Texts as a column."""
    texts = [printable(text) for text in texts]
    widest = min(max(map(width, texts), default=0), most)
    return [text + " " * (widest - width(text)) for text in texts]
