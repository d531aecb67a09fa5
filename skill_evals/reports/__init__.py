"""One Report, many renderings. Each writer does its own escaping."""

from __future__ import annotations

from importlib import import_module

from skill_evals.model.report import Report
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, listed

_WRITERS = {
    "text": "check.terminal",
    "json": "json",
    "markdown": "check.compliance",
    "html": "check.page",
    "sarif": "sarif",
    "github": "github",
    "junit": "junit",
}
FORMATS = tuple(_WRITERS)


def render(report: Report, format: str = "text") -> str:
    """The report in one of the formats of `--format`. The same report gives the same text."""
    if format not in _WRITERS:
        raise UsageError(f"there is no format {code(format)}", f"Use {listed(FORMATS, 'or', 99)}.")
    text: str = import_module(f"{__name__}.{_WRITERS[format]}").write(report)
    return text
