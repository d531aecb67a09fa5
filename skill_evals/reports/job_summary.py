"""Markdown to add to a job's summary. GitHub shows nothing of a step's that is over 1 MiB."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import TYPE_CHECKING

from skill_evals.reports import document_for, markdown, write
from skill_evals.reports.markdown import Chunk
from skill_evals.reports.markdown_escape import prose
from skill_evals.util.files import append_output
from skill_evals.util.paths import display
from skill_evals.util.text import listed, shorten

if TYPE_CHECKING:
    from skill_evals.model.document import Document
    from skill_evals.model.report import Report

MAX_BYTES = 1024 * 1024

_OPENING_BYTES = 4096  # what each block gets before any gets more
_REMEDY = "`--format markdown --output report.md` writes the whole report."


def append_summary(path: str, result: Report | Document, warn: Callable[[str], None]) -> None:
    """Add as much of the result as the file has room for. `warn` is told if that is not all."""
    earlier = _content(path)
    # Without a blank line, the title could be taken for more of the earlier text's last block.
    is_open = earlier and not earlier.endswith((b"\n\n", b"\n\r\n"))
    gap = "" if not is_open else "\n" if earlier.endswith(b"\n") else "\n\n"
    room = MAX_BYTES - 1 - len(earlier) - earlier.count(b"\n") - _size(gap)
    text = write(result, "markdown")
    if _size(text) > room:
        text = abridged(document_for(result, "markdown"), room)
        outcome = "is cut short in" if text else "has no room in"
        warn(f"The summary {outcome} {display(path)}, which must stay under 1 MiB. {_REMEDY}")
    if text:
        append_output(path, _encoded(gap + text))


def abridged(document: Document, room: int) -> str:
    """The document in `room` bytes, with a last line on what is missing. Empty if nothing fits."""
    chunks = list(markdown.chunks(document))
    costs = [_costs(chunk) for chunk in chunks]
    budget = room
    while True:
        kept = _rows_to_keep(costs, budget)
        blocks = [_cut(chunk, rows) for chunk, rows in zip(chunks, kept, strict=False)]
        text = "\n\n".join([*blocks, _note(chunks, kept)]) + "\n"
        if _size(text) <= room:
            return text
        if not kept:
            return ""
        # The lines that tell of the cuts need room too.
        spent = sum(cost[rows] for cost, rows in zip(costs, kept, strict=False))
        budget = spent - (_size(text) - room)


def _costs(chunk: Chunk) -> list[int]:
    """A block's size with no rows, with one, with two and so on."""
    return list(accumulate(map(_size, chunk.rows), initial=_size(f"{chunk.head}{chunk.tail}\n\n")))


def _rows_to_keep(costs: Sequence[Sequence[int]], budget: int) -> list[int]:
    """How many rows each block keeps, as far as blocks are kept at all.

    Each gets its opening rows, so that one long list hides no other. What is left goes to the
    earliest, as a report puts the gravest first.
    """
    kept = []
    for cost in costs:
        rows = bisect_right(cost, min(budget, cost[0] + _OPENING_BYTES)) - 1
        is_last = budget < min(cost[-1], cost[0] + _OPENING_BYTES)
        if rows > 0 or not is_last:
            kept.append(rows)
            budget -= cost[rows]
        if is_last:
            break
    for index, cost in enumerate(costs[: len(kept)]):
        budget += cost[kept[index]]
        kept[index] = bisect_right(cost, budget) - 1
        budget -= cost[kept[index]]
    return kept


def _cut(chunk: Chunk, rows: int) -> str:
    if rows == len(chunk.rows):
        return chunk.text
    missing = f"{len(chunk.rows) - rows:,} more" if chunk.has_items else "The rest"
    start = "".join([chunk.head, *chunk.rows[:rows]]).rstrip()
    return f"{start}\n\n*{missing} left out.*{chunk.tail}".lstrip()


def _note(chunks: Sequence[Chunk], kept: Sequence[int]) -> str:
    shown = {chunk.section for chunk in chunks[: len(kept)]}
    cut = [chunk for chunk, rows in zip(chunks, kept, strict=False) if rows < len(chunk.rows)]
    sections = dict.fromkeys(chunk.section for chunk in (*cut, *chunks[len(kept) :]))
    parts = [
        f'{"part" if title in shown else "all"} of "{shorten(title, 60)}"'
        for title in sections
        if title
    ]
    if "" in sections:
        parts.insert(0, "part of the report")
    missing = listed(parts) if kept and parts else "the details" if kept else "the whole report"
    return f"**Left out, as a summary must stay under 1 MiB:** {prose(missing)}. {_REMEDY}"


def _content(path: str) -> bytes:
    if os.path.isfile(path):  # a pipe or a terminal holds nothing
        with suppress(OSError), open(path, "rb") as file:
            return file.read(MAX_BYTES)
    return b""


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _size(text: str) -> int:
    """The bytes that a runner uploads for this text: on Windows, it adds a CR to each line."""
    return len(_encoded(text)) + text.count("\n")
