"""A Scorecard for a terminal, a pull request or a browser."""

from __future__ import annotations

from collections.abc import Iterator

from skill_evals.model.document import Document, Notes, Section, Table
from skill_evals.reports import html as tags
from skill_evals.reports import markdown_escape as markup
from skill_evals.reports.check.terminal import Style, joined, padded
from skill_evals.util.text import printable

_TONES = {"PASS": "good", "FAIL": "error", "ERROR": "warning", "FLAKY": "warning", "SKIP": "dim"}
_BADGES = {"PASS": "pass", "FAIL": "fail", "ERROR": "warn", "FLAKY": "warn", "SKIP": "na"}


def _filled(section: Section) -> list[Table | Notes]:
    return [b for b in section.blocks if (b.rows if isinstance(b, Table) else b.items)]


def _sections(card: Document) -> list[Section]:
    return [section for section in card.sections if section.lead or _filled(section)]


def text(card: Document, style: Style) -> str:
    """The verdict comes first, for programs that read one line."""
    blocks = [[f"{style.paint(card.verdict, _TONES[card.verdict])}: {printable(card.headline)}"]]
    for section in _sections(card):
        title = [style.paint(section.title, "bold")] if section.title else []
        blocks.append([*title, *map(printable, section.lead)])
        for block in _filled(section):
            tone = "error" if isinstance(block, Notes) and block.alarming else "bold"
            lines = _grid(block, style) if isinstance(block, Table) else _bullets(block)
            blocks.append([*([style.paint(block.title, tone)] if block.title else []), *lines])
    return joined(blocks)


def _grid(table: Table, style: Style) -> Iterator[str]:
    columns = [padded(column, 60) for column in zip(table.header, *table.rows, strict=True)]
    for number, row in enumerate(zip(*columns, strict=True)):
        cells = [*row[:-1], row[-1].rstrip()]
        painted = (style.paint(c, _TONES.get(c.strip(), "") if number else "dim") for c in cells)
        yield f"  {'  '.join(painted)}".rstrip()


def _bullets(notes: Notes) -> Iterator[str]:
    for item in notes.items:
        first, *details = item.split("\n")
        yield f"  - {printable(first)}"
        yield from (f"    {printable(line)}" for line in details)


def markdown(card: Document) -> str:
    """Every line starts with words of ours or with a mark, so no text of a user's opens a block."""
    blocks = [f"# {_inline(card.title)}", f"**{card.verdict}:** {markup.prose(card.headline)}"]
    for section in _sections(card):
        blocks += [f"## {_inline(section.title)}"] * bool(section.title)
        blocks += map(_inline, section.lead)
        for block in _filled(section):
            blocks += [f"### {_inline(block.title)}"] * bool(block.title)
            if isinstance(block, Table):
                rows = ([_markdown_cell(cell) for cell in row] for row in block.rows)
                blocks.append(markup.table(list(map(markup.prose, block.header)), rows))
            else:
                items = ("\n  - ".join(map(_inline, item.split("\n"))) for item in block.items)
                blocks.append("\n".join(f"- {item}" for item in items))
    return "\n\n".join(blocks) + "\n"


def _inline(words: str) -> str:
    line = markup.prose(words.strip())
    return line if line[:1].isalpha() or line[:1] in '`"' else f"&#8203;{line}"


def _markdown_cell(cell: str) -> str:
    return f"**{cell}**" if cell in ("FAIL", "ERROR", "FLAKY") else markup.prose(cell)


def html(card: Document) -> str:
    """One page that needs no other file."""
    verdict = tags.badge(_BADGES[card.verdict], card.verdict)
    lines = [f'<p class="verdict">{verdict} {tags.prose(card.headline)}</p>']
    for section in _sections(card):
        lines += [f"<h2>{tags.prose(section.title)}</h2>"] * bool(section.title)
        lines += [f"<p>{tags.prose(line)}</p>" for line in section.lead]
        for block in _filled(section):
            lines += [f'<h3 class="block">{tags.prose(block.title)}</h3>'] * bool(block.title)
            if isinstance(block, Table):
                rows = (tags.row(map(_html_cell, row)) for row in block.rows)
                lines.append(tags.table(map(tags.text, block.header), rows, f"t{len(lines)}"))
            else:
                tone = ' class="fail"' if block.alarming else ""
                lines.append(f"<ul{tone}>{''.join(map(_html_item, block.items))}</ul>")
    return tags.page(card.title, lines)


def _html_cell(cell: str) -> str:
    return tags.badge(_BADGES[cell], cell) if cell in _BADGES else tags.prose(cell)


def _html_item(item: str) -> str:
    first, *details = map(tags.prose, item.split("\n"))
    return f"<li>{first}{''.join(f'<small>{line}</small>' for line in details)}</li>"
