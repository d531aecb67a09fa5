"""Workflow commands, which GitHub Actions shows as annotations on a pull request."""

from __future__ import annotations

from skill_evals.model.findings import Finding
from skill_evals.model.report import Report
from skill_evals.reports.check.summary import from_root, verdict
from skill_evals.util.text import printable

_COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}


def write(report: Report) -> str:
    """A line a finding, with paths from the repository, and then the counts."""
    lines = [annotation(f, from_root(report, f.path)) for f in report.findings]
    return "\n".join([*lines, f"{': '.join(verdict(report))}."]) + "\n"


def annotation(finding: Finding, path: str) -> str:
    """One finding's line."""
    place = f"file={_property(path)},line={finding.line},col={finding.column}"
    text = "\n".join(filter(None, (finding.message, finding.fix)))
    return f"::{_COMMANDS[finding.severity]} {place},title={_property(finding.rule)}::{_data(text)}"


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
