"""Listings as a Document. In HTML each has a picture, and each description shows its cut."""

from collections.abc import Iterator, Sequence

from skill_evals.model.document import (
    Block,
    Document,
    Figure,
    Notes,
    Paragraph,
    RunVerdict,
    Section,
    Table,
)
from skill_evals.model.inline import Badge, Code, Inline, Styled, Text
from skill_evals.model.listing_results import AgentListing, ListedSkill
from skill_evals.reports.html import escape
from skill_evals.reports.listing import sentences
from skill_evals.util.text import listed

_WIDTH = 1000
STYLE = """\
svg.strip { max-width: none; }
.strip rect { fill: currentColor; stroke: var(--page); stroke-width: 0.6; }
.strip rect.fail { opacity: 0.6; }
.strip path { stroke: var(--ink); stroke-width: 2; opacity: 1; }
del { color: var(--soft); text-decoration-color: color-mix(in srgb, var(--bad) 45%, transparent); }
td:nth-child(2) { width: 20%; }
td:nth-child(2n) { overflow-wrap: anywhere; }
td:nth-child(3) { text-align: right; }
"""


def to_document(listings: Sequence[AgentListing]) -> Document:
    """A section for each agent."""
    over = [sentences.title(listing) for listing in listings if listing.excess]
    headline = f"over the budget of {listed(over)}." if over else "within every known budget."
    sections = [
        Section(
            sentences.title(listing),
            lead=[f"{sentences.tally(listing)}: {sentences.total(listing)}."],
            blocks=list(_blocks(listing)),
        )
        for listing in listings
    ]
    sections.append(Section("", blocks=[Paragraph(sentences.ESTIMATES, is_note=True)]))
    verdict: RunVerdict = "ERROR" if over else "PASS"  # for its colour: a listing fails no run
    return Document("What each agent sees", verdict, headline, sections, verdict_word="Listing")


def _blocks(listing: AgentListing) -> Iterator[Block]:
    if listing.size:
        yield Figure(_picture(listing))
    yield Notes("", [*sentences.costs(listing), *listing.problems])
    rows = [_row(row) for row in sentences.in_order(listing)]
    yield Table("", ("State", "Skill", "Size", "What the model gets"), rows)
    yield Notes(sentences.moves_title(listing), list(map(sentences.move, listing.moved_cases)))
    yield from (Paragraph(note, is_note=True) for note in listing.notes)


def _row(row: ListedSkill) -> Sequence[Inline]:
    text: list[Inline] = [Text(row.text)]
    if row.state in ("cut", "name-only"):
        rest = Styled("struck", Text(row.description[len(row.text) :]))
        text += [Badge("fail", " [cut] ", is_mark=True), rest]
    if row.reason:
        text += [" ", Styled("small", f"{row.reason[0].upper()}{row.reason[1:]}.")]
    for kind, texts in (("triggers", row.lost_triggers), ("boundaries", row.lost_boundaries)):
        if texts:
            text += [" ", Styled("small", Text(f"Lost {kind}: {' | '.join(texts)}"))]
    state = Badge(sentences.TONES.get(row.state, "na"), row.state)
    return state, [Code(row.name), " ", Styled("small", Text(row.source))], f"{row.size:,}", text


def _picture(listing: AgentListing) -> str:
    """A strip with a piece for each skill, what is lost of them after it, and the budget's mark."""
    scale = _WIDTH / max(listing.size, listing.budget or 0)
    rows = [row for row in listing.skills if row.size]
    lost = {id(row): _lost_size(row) for row in rows}
    share = min(listing.excess / max(sum(lost.values()), 1), 1)
    pieces: list[tuple[float, str, str]] = [
        (listing.size - sum(row.size for row in rows), "na", "the agent's own, and others")
    ]
    pieces += [(r.size - lost[id(r)] * share, sentences.TONES[r.state], r.name) for r in rows]
    pieces += [(lost[id(row)] * share, "fail", f"lost of {row.name}") for row in rows]
    shapes = []
    x = 0.0
    for size, tone, label in pieces:
        if size > 0:
            box = f'x="{x:.1f}" y="6" width="{size * scale:.1f}" height="30"'
            shapes.append(f'<rect class="{tone}" {box}><title>{escape(label)}</title></rect>')
            x += size * scale
    caption = "Green is listed whole, and amber in part."
    if listing.budget:
        mark = min(listing.budget * scale, _WIDTH - 1)
        shapes.append(f'<path d="M{mark:.1f} 0V42"/>')
        caption += " The line is the budget, and red is what does not fit."
    label = escape(sentences.total(listing))
    opening = f'<svg class="strip" viewBox="0 0 {_WIDTH} 42" role="img" aria-label="{label}">'
    return f"<figure>{opening}{''.join(shapes)}</svg><figcaption>{caption}</figcaption></figure>"


def _lost_size(row: ListedSkill) -> float:
    return min(len(row.description) - len(row.text), row.size)
