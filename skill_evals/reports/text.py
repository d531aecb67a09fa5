"""Text, for a terminal or a CI log."""

from collections.abc import Iterator

from skill_evals.model.document import Block, Document, Folded, Notes, Paragraph, Table
from skill_evals.model.inline import Badge, Inline, as_plain
from skill_evals.reports.terminal import PLAIN, Style, joined, padded
from skill_evals.util.text import printable

_COLOURS = {"pass": "good", "fail": "error", "warn": "warning", "na": "dim"}


def write(document: Document, style: Style = PLAIN) -> str:
    """The verdict, first for programs that read one line, and then the sections."""
    verdict = style.paint(document.badge.label, _colour(document.badge))
    blocks = [[f"{verdict}: {printable(document.headline)}"]]
    for section in document.filled_sections:
        title = [style.paint(section.title, "bold")] if section.title else []
        blocks.append([*title, *(printable(as_plain(line)) for line in section.lead)])
        blocks += [list(_block(block, style)) for block in section.blocks]
    return joined(blocks)


def _block(block: Block, style: Style) -> Iterator[str]:
    if isinstance(block, Folded):
        block = block.body._replace(title=block.summary)
    if isinstance(block, (Paragraph, Table, Notes)) and block.title:
        is_alarming = isinstance(block, Notes) and block.alarming
        yield style.paint(block.title, "error" if is_alarming else "bold")
    if isinstance(block, Paragraph):
        yield printable(as_plain(block.text))
    elif isinstance(block, Table):
        yield from _grid(block, style)
    elif isinstance(block, Notes):
        for item in block.items:
            first, *details = as_plain(item).split("\n")
            yield f"  - {printable(first)}"
            yield from (f"    {printable(line)}" for line in details)


def _grid(table: Table, style: Style) -> Iterator[str]:
    rows = [table.header, *table.rows]
    columns = [padded(list(map(as_plain, column)), 60) for column in zip(*rows, strict=True)]
    for row, (*texts, last) in zip(rows, zip(*columns, strict=True), strict=True):
        colours = ("dim" if row is table.header else _colour(cell) for cell in row)
        yield f"  {'  '.join(map(style.paint, [*texts, last.rstrip()], colours))}".rstrip()


def _colour(cell: Inline) -> str:
    return _COLOURS.get(cell.tone, "") if isinstance(cell, Badge) else ""
