"""Workflow commands, which GitHub Actions shows as annotations on a pull request.

GitHub keeps a step's first ten of each level. The others are only lines of the log, which shows
the message and none of the properties: so the message names the place too.
"""

from collections import Counter
from collections.abc import Sequence

from skill_evals.model.document import Document
from skill_evals.model.findings import Finding
from skill_evals.reports.locations import Location, located
from skill_evals.reports.terminal import joined
from skill_evals.util.text import count, listed, printable

MAX_ANNOTATIONS = 10
MAX_MESSAGE = 4096  # UTF-16 code units. The runner drops the rest, from the log too

_COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}


def write(document: Document) -> str:
    """A line for each annotation, and then the verdict."""
    commands = "".join(f"{_command(*annotation)}\n" for annotation in located(document))
    verdict = printable(f"{document.badge.label}: {document.headline}")
    return commands + joined([[*_only_in_the_log(document.annotations), verdict]])


def _command(finding: Finding, location: Location) -> str:
    line, column = location.start(finding)
    place = f"{location.path}:{line}" if location.has_lines else location.path
    text = _fitted(f"{place}: {finding.message}", [finding.fix, location.origin(finding)])
    properties = f"file={_property(location.path)},line={line},col={column}"
    title = _property(finding.rule)
    return f"::{_COMMANDS[finding.severity]} {properties},title={title}::{_data(text)}"


def _fitted(message: str, advice: Sequence[str]) -> str:
    """A message and the lines after it. A long message gives way, so that the fix is still seen."""
    ending = _cut(_visible("".join(f"\n{line}" for line in advice if line)), MAX_MESSAGE // 2)
    return _cut(_visible(message), MAX_MESSAGE - len(ending.encode("utf-16-le")) // 2) + ending


def _cut(text: str, units: int) -> str:
    data = text.encode("utf-16-le")
    if len(data) <= 2 * units:
        return text
    return data[: 2 * (units - 3)].decode("utf-16-le", "ignore") + "..."


def _only_in_the_log(findings: Sequence[Finding]) -> list[str]:
    tally = Counter(_COMMANDS[finding.severity] for finding in findings)
    over = [count(n - MAX_ANNOTATIONS, level) for level, n in tally.items() if n > MAX_ANNOTATIONS]
    if not over:
        return []
    return [f"GitHub annotates {MAX_ANNOTATIONS} of a level. Only in this log: {listed(over)}."]


def _visible(text: str) -> str:
    """Text with its control characters escaped, except for the line ends."""
    return "\n".join("\r".join(map(printable, line.split("\r"))) for line in text.split("\n"))


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(_visible(text)).replace(":", "%3A").replace(",", "%2C")
