"""Pieces of HTML in which users' text stays text."""

from __future__ import annotations

import base64
import hashlib
import os
from collections.abc import Iterable
from html import escape

from skill_evals.util.text import printable


def page(title: str, body: Iterable[str]) -> str:
    """One page that makes no request. Its policy lets no style or script run but its own."""
    style, script = _asset("report.css"), _asset("report.js")
    policy = (
        f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}"
    )
    lines = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<link rel="icon" href="data:,">',
        f"<title>{text(title)}</title><style>{style}</style></head><body><main>",
        f"<h1>{text(title)}</h1>",
        *body,
        f"</main><script>{script}</script></body></html>",
    ]
    return "\n".join(lines) + "\n"


def _asset(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        return file.read()


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def text(words: str) -> str:
    """Text that renders as itself."""
    return escape(printable(words))


def code(words: str) -> str:
    """Text as code."""
    return f"<code>{text(words)}</code>"


def prose(message: str) -> str:
    """One of our messages: what stands between backticks is code."""
    parts = message.split("`")
    if len(parts) % 2 == 0:  # a backtick of the user's own
        return text(message)
    return "".join(code(part) if at % 2 else text(part) for at, part in enumerate(parts))


def badge(kind: str, label: str = "") -> str:
    """A verdict in its colour."""
    return f'<span class="badge {kind.replace(" ", "-").replace(",", "")}">{label or kind}</span>'


def row(cells: Iterable[str], attributes: str = "") -> str:
    """A row of cells that are already escaped."""
    return f"<tr{attributes}>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def table(header: Iterable[str], rows: Iterable[str], name: str) -> str:
    """A table that scrolls. `name` is its id."""
    head = "".join(f"<th>{cell}</th>" for cell in header)
    body = "\n".join(rows)
    table = f'<table id="{name}"><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table>'
    return f'<div class="scroll">{table}</div>'


def folded(title: str, body: str) -> str:
    """A block that opens on a click."""
    return f"<details><summary>{title}</summary>{body}</details>"
