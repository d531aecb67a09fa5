"""Workflow commands, which GitHub Actions shows as annotations on a pull request."""

from __future__ import annotations

from skill_evals.core.report import Report
from skill_evals.core.words import printable
from skill_evals.reports.summary import from_root, verdict

_COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}


def write(report: Report) -> str:
    """A line a finding, with paths from the repository, and then the counts."""
    lines = [
        f"::{_COMMANDS[f.severity]} file={_property(from_root(report, f.path))},line={f.line},"
        f"col={f.column},title={_property(f.rule)}::{_data(f.message)}%0A{_data(f.fix)}"
        for f in report.findings
    ]
    return "\n".join([*lines, f"{': '.join(verdict(report))}."]) + "\n"


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
