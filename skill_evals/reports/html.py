"""HTML: one page that needs no other file and makes no request."""

import base64
import hashlib
import html
import os
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from skill_evals.model.document import Block, Document, Figure, Folded, Notes, Paragraph, Table
from skill_evals.model.inline import Badge, Code, Inline, Styled, Text
from skill_evals.util.text import printable

_TAGS = {"strong": "b", "small": "small", "struck": "del"}


def write(document: Document, more_style: str = "") -> str:
    """The page, with the style of every report and any of its own."""
    lines = [f'<p class="verdict">{inline([document.badge, " ", document.headline])}</p>']
    for section in document.filled_sections:
        start = len(lines)
        if section.title:
            lines.append(f"<h2>{inline(section.title)}</h2>")
        lines += [f"<p>{inline(line)}</p>" for line in section.lead]
        for block in section.blocks:
            if isinstance(block, (Paragraph, Table, Notes)) and block.title:
                lines.append(f'<h3 class="block">{inline(block.title)}</h3>')
            lines.append(_block(block, f"t{len(lines)}"))
        if section.tight:
            lines[start : start + 2] = ["".join(lines[start : start + 2])]
    blocks = (block for section in document.sections for block in section.blocks)
    styles = dict.fromkeys(block.style for block in blocks if isinstance(block, Figure))
    return _page(document.title, lines, more_style + "".join(styles))


def escape(text: str) -> str:
    """Text that renders as itself."""
    return html.escape(printable(text))


def inline(content: Inline) -> str:
    """Text within a line, with its marks."""
    if isinstance(content, Code):
        return f"<code>{escape(content)}</code>"
    if isinstance(content, str):
        parts = content.split("`")
        if isinstance(content, Text) or len(parts) % 2 == 0:  # a backtick of the user's own
            return escape(content)
        return "".join(inline(Code(p)) if at % 2 else escape(p) for at, p in enumerate(parts))
    if isinstance(content, Badge):
        tone = content.tone.replace(" ", "-").replace(",", "")
        classes = tone if content.is_mark else f"badge {tone}"
        return f'<span class="{classes}">{content.label}</span>'
    if isinstance(content, Styled):
        return f"<{_TAGS[content.style]}>{inline(content.content)}</{_TAGS[content.style]}>"
    return "".join(map(inline, content))


def _block(block: Block, default_id: str) -> str:
    if isinstance(block, Figure):
        return block.html
    if isinstance(block, Folded):
        body = _block(block.body, default_id)
        return f"<details><summary>{inline(block.summary)}</summary>{body}</details>"
    if isinstance(block, Paragraph):
        opening = '<p class="note">' if block.is_note else "<p>"
        return f"{opening}{inline(block.text)}</p>"
    if isinstance(block, Notes):
        opening = '<ul class="fail">' if block.alarming else "<ul>"
        return f"{opening}{''.join(map(_item, block.items))}</ul>"
    head = "".join(f"<th>{escape(cell)}</th>" for cell in block.header)
    body = "\n".join(_rows(block))
    content = f"<thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody>"
    return f'<div class="scroll"><table id="{block.name or default_id}">{content}</table></div>'


def _item(item: Inline) -> str:
    first, *details = item.split("\n") if isinstance(item, str) else [item]
    return f"<li>{inline([first, *(Styled('small', line) for line in details)])}</li>"


def _rows(table: Table) -> Iterator[str]:
    for cells, data in zip_longest(table.rows, table.row_data):
        attributes = "".join(f' data-{key}="{escape(text)}"' for key, text in (data or {}).items())
        yield f"<tr{attributes}>{''.join(f'<td>{inline(cell)}</td>' for cell in cells)}</tr>"


def _page(title: str, body: Iterable[str], more_style: str) -> str:
    """The whole page. Its policy lets no style or script run but the page's own."""
    style = _asset("report.css") + more_style
    script = _asset("report.js")
    policy = "default-src 'none'; img-src data:; "
    policy += f"style-src {_hash(style)}; script-src {_hash(script)}"
    lines = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<link rel="icon" href="data:,">',
        f"<title>{escape(title)}</title><style>{style}</style></head><body><main>",
        f"<h1>{escape(title)}</h1>",
        *body,
        f"</main><script>{script}</script></body></html>",
    ]
    return "\n".join(lines) + "\n"


def _asset(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        return file.read()


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
