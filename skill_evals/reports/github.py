"""Workflow commands, which GitHub Actions shows as annotations on a pull request."""

from skill_evals.model.document import Document
from skill_evals.model.findings import Finding
from skill_evals.reports.terminal import joined
from skill_evals.util.text import printable

_COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}


def write(document: Document) -> str:
    """A line for each annotation, and then the verdict."""
    lines = "".join(f"{_command(finding)}\n" for finding in document.annotations)
    return lines + joined([[printable(f"{document.badge.label}: {document.headline}")]])


def _command(finding: Finding) -> str:
    place = f"file={_property(finding.path)},line={finding.line},col={finding.column}"
    text = "\n".join(filter(None, (finding.message, finding.fix)))
    return f"::{_COMMANDS[finding.severity]} {place},title={_property(finding.rule)}::{_data(text)}"


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
