"""The result of `listing`, for a terminal, a program, a comment or a browser."""

from collections.abc import Sequence

from skill_evals.model.listing_results import AgentListing
from skill_evals.reports import html, markdown
from skill_evals.reports.json import FORMAT_VERSION, attributes, dumps
from skill_evals.reports.listing import console, page
from skill_evals.reports.terminal import PLAIN, Style

FORMATS = ("text", "json", "markdown", "html")


def write(listings: Sequence[AgentListing], format: str, style: Style = PLAIN) -> str:
    """The listings in a format."""
    if format == "json":
        return dumps({"format_version": FORMAT_VERSION, "listings": list(map(_data, listings))})
    if format == "text":
        return console.write(listings, style)
    if format == "html":
        return html.write(page.to_document(listings), page.STYLE)
    return markdown.write(page.to_document(listings))


def _data(listing: AgentListing) -> dict[str, object]:
    skill = "name path source state reason size text description lost_triggers lost_boundaries"
    return {
        **attributes(listing, "agent budget size reserved excess"),
        "skills": [attributes(row, skill) for row in listing.skills],
        "moved_cases": [
            attributes(c, "id prompt before after is_broken") for c in listing.moved_cases
        ],
        **attributes(listing, "base grown"),
        "pushed_out": [attributes(p, "name shown_before shown_now") for p in listing.pushed_out],
        **attributes(listing, "notes problems"),
    }
