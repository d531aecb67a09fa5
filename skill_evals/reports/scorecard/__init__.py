"""A Scorecard in each of the formats of `--format`."""

from __future__ import annotations

from skill_evals.model.document import Document
from skill_evals.reports.check.terminal import PLAIN, Style
from skill_evals.reports.json import dumps
from skill_evals.reports.scorecard import for_ci, for_people

_WRITERS = {
    "markdown": for_people.markdown,
    "html": for_people.html,
    "sarif": for_ci.sarif,
    "github": for_ci.github,
    "junit": for_ci.junit,
}


def render(card: Document, format: str = "text", style: Style = PLAIN) -> str:
    """The first line of the text form starts with the verdict."""
    if format == "text":
        return for_people.text(card, style)
    return dumps(card.data) if format == "json" else _WRITERS[format](card)
