"""The output formats. Each has one writer, a module of its name, which does its own escaping."""

from __future__ import annotations

import os
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from skill_evals.model.report import Report
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, listed

if TYPE_CHECKING:
    from skill_evals.model.document import Document
    from skill_evals.reports.terminal import Style


class OutputFormat(NamedTuple):
    """An output format: the file `suffix` that asks for it, and its `layout` for a Report.

    A layout is a module of `reports.check`, whose `to_document` fills only what the format reads.
    """

    suffix: str | None
    layout: str


_FORMATS = {
    "text": OutputFormat(None, "console"),
    "json": OutputFormat(".json", "data"),
    "markdown": OutputFormat(".md", "compliance"),
    "html": OutputFormat(".html", "page"),
    "sarif": OutputFormat(".sarif", "outcomes"),
    "github": OutputFormat(None, "outcomes"),
    "junit": OutputFormat(".xml", "outcomes"),
}
FORMATS = tuple(_FORMATS)


def render(report: Report, format: str = "text") -> str:
    """The report in one of the formats of `--format`. The same report gives the same text.

    `sarif` and `github` also look at the files that the findings are in, as they are now.
    """
    if format not in _FORMATS:
        raise UsageError(f"there is no format {code(format)}", f"Use {listed(FORMATS, 'or', 99)}.")
    return write(report, format)


def write(
    result: Report | Document,
    format: str,
    style: Style | None = None,
    warn: Callable[[str], None] | None = None,
) -> str:
    """The result of any command in a format. `style` is for text, and `warn` hears of a cut."""
    if format == "text":  # a Report's text shows source lines, so it has a writer of its own
        writer = _layout(format) if isinstance(result, Report) else _writer(format)
        return str(writer.write(result, style) if style else writer.write(result))
    document = document_for(result, format)
    if format == "sarif":
        return str(_writer(format).write(document, warn))
    text = str(_writer(format).write(document))
    if format != "markdown" or not isinstance(result, Report):
        return text
    from skill_evals.reports.check.stamp import stamped, without_base

    return stamped(text, write(document_for(without_base(result), format), format))


def document_for(result: Report | Document, format: str) -> Document:
    """The result as the writer of a format other than text takes it."""
    document: Document = (
        _layout(format).to_document(result) if isinstance(result, Report) else result
    )
    return document


def _writer(format: str) -> ModuleType:
    return import_module(f"{__name__}.{format}")


def _layout(format: str) -> ModuleType:
    return import_module(f"{__name__}.check.{_FORMATS[format].layout}")


def format_by_suffix(path: str) -> str | None:
    """The format that a file's name asks for."""
    suffix = os.path.splitext(path)[1].lower()
    return next((name for name, format in _FORMATS.items() if format.suffix == suffix), None)
