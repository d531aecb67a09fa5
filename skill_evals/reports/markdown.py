"""Markdown, to commit or to post on a pull request."""

from collections.abc import Iterable, Iterator, Sequence

from skill_evals.model.document import Block, Document, Folded, Notes, Paragraph, Table
from skill_evals.model.inline import Badge, Code, Inline, Styled, Text
from skill_evals.reports.markdown_escape import code, escape, prose


def write(document: Document) -> str:
    """The title, the verdict and the sections."""
    verdict = f"**{document.badge.label}:** {prose(document.headline)}"
    blocks = [f"# {_line(document.title)}", verdict]
    for section in document.filled_sections:
        if section.title:
            blocks.append(f"## {_line(section.title)}")
        blocks += map(_line, section.lead)
        blocks += (text for block in section.blocks for text in _block(block))
    return "\n\n".join(blocks) + "\n"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table of cells that are already escaped."""
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    lines.insert(1, "|---" * len(header) + "|")
    return "\n".join(lines)


def _block(block: Block) -> Iterator[str]:
    if isinstance(block, (Paragraph, Table, Notes)) and block.title:
        yield f"### {_line(block.title)}"
    if isinstance(block, Paragraph):
        yield _line(block.text)
    elif isinstance(block, Table):
        yield table(list(map(prose, block.header)), (list(map(_inline, row)) for row in block.rows))
    elif isinstance(block, Notes):
        items = (item.split("\n") if isinstance(item, str) else [item] for item in block.items)
        yield "\n".join("- " + "\n  - ".join(map(_line, lines)) for lines in items)
    elif isinstance(block, Folded):
        yield f"<details><summary>{prose(block.summary)}</summary>"
        yield from _block(block.body)
        yield "</details>"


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
        return f"**{inner}**" if content.style == "strong" else f" ({inner})"
    return "".join(map(_inline, content))
