"""Markdown, to commit or to post on a pull request."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from skill_evals.model.document import Document, Figure, Folded, Notes, Paragraph, Table
from skill_evals.model.inline import Badge, Code, Inline, Styled, Text
from skill_evals.reports.markdown_escape import code, escape, prose


class Chunk(NamedTuple):
    """A block with the headings above it. It is valid Markdown with only its first `rows`.

    With `has_items` those are a table's rows or a list's items, and else the parts of a paragraph.
    `section` is the title that the block stands under.
    """

    head: str
    rows: Sequence[str] = ()
    tail: str = ""
    has_items: bool = False
    section: str = ""

    @property
    def text(self) -> str:
        """The whole block."""
        return "".join([self.head, *self.rows, self.tail])

    def under(self, line: str) -> "Chunk":
        """The block after a heading or a tag."""
        return self._replace(head=f"{line}\n\n{self.head}")


def write(document: Document) -> str:
    """The title, the verdict and the sections."""
    return "\n\n".join(chunk.text for chunk in chunks(document)) + "\n"


def chunks(document: Document) -> Iterator[Chunk]:
    """The document, block by block."""
    verdict = Chunk(f"**{document.badge.label}:** {prose(document.headline)}")
    yield verdict.under(f"# {_line(document.title)}")
    for section in document.filled_sections:
        blocks = [*map(Paragraph, section.lead), *section.blocks]
        own = [_chunk(block) for block in blocks if not isinstance(block, Figure)]
        if section.title:
            heading = f"## {_line(section.title)}"
            own[:1] = [own[0].under(heading) if own else Chunk(heading)]
        yield from (chunk._replace(section=section.title) for chunk in own)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table of cells that are already escaped."""
    return _table(header, rows).text


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Chunk:
    head = f"| {' | '.join(header)} |\n{'|---' * len(header)}|"
    return Chunk(head, [f"\n| {' | '.join(row)} |" for row in rows], has_items=True)


def _chunk(block: Paragraph | Table | Notes | Folded) -> Chunk:
    if isinstance(block, Folded):
        chunk = _chunk(block.body).under(f"<details><summary>{prose(block.summary)}</summary>")
        return chunk._replace(tail="\n\n</details>")
    if isinstance(block, Table):
        cells = (list(map(_inline, row)) for row in block.rows)
        chunk = _table(list(map(prose, block.header)), cells)
    elif isinstance(block, Notes):
        items = (item.split("\n") if isinstance(item, str) else [item] for item in block.items)
        rows = ["- " + "\n  - ".join(map(_line, lines)) for lines in items]
        chunk = Chunk("", [*rows[:1], *(f"\n{row}" for row in rows[1:])], has_items=True)
    elif isinstance(block.text, list):
        chunk = Chunk("", list(map(_inline, block.text)))
    else:
        chunk = Chunk("", [_line(block.text)])
    return chunk.under(f"### {_line(block.title)}") if block.title else chunk


def _line(content: Inline) -> str:
    """Content that starts a line. A user's text there must not open a block."""
    if not isinstance(content, str):
        return _inline(content)
    line = _inline(content.strip())
    return line if line[:1].isalpha() or line[:1] in '`"' else f"&#8203;{line}"


def _inline(content: Inline) -> str:
    if isinstance(content, Code):
        return code(content)
    if isinstance(content, str):
        return escape(content) if isinstance(content, Text) else prose(content)
    if isinstance(content, Badge):
        return f"**{content.label}**" if content.tone in ("fail", "warn") else content.label
    if isinstance(content, Styled):
        inner = _inline(content.content)
        if content.style == "struck":
            return f"<del>{inner}</del>"
        return f"**{inner}**" if content.style == "strong" else f" ({inner})"
    return "".join(map(_inline, content))
