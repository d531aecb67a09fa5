"""Listings for a terminal: a table with bars for each agent."""

from collections.abc import Iterator, Sequence

from skill_evals.model.listing_results import AgentListing, ListedSkill
from skill_evals.reports.listing import sentences
from skill_evals.reports.terminal import MAX_ROWS, Style, joined, padded
from skill_evals.util.text import count, listed, printable, shorten

_TONES = {"pass": "good", "warn": "warning", "fail": "error"}
_BAR = 12
_WIDE_BAR = 40
_TEXT_WIDTH = 44
_ROWS_AMONG_AGENTS = 6


def write(listings: Sequence[AgentListing], style: Style) -> str:
    """Each agent's table and what its cuts cost. `whole` gives every row, and each text in full."""
    most = MAX_ROWS if len(listings) == 1 else _ROWS_AMONG_AGENTS
    blocks = [block for listing in listings for block in _blocks(listing, style, most)]
    legend = ["In a bar, # is what the model gets of a description, and - what it does not."]
    legend.append(sentences.ESTIMATES)
    if not style.whole:
        legend.append("Next: `--all` shows every text whole, and `-o listing.html` draws them.")
    return joined([*blocks, [style.paint(line, "dim") for line in legend]])


def _blocks(listing: AgentListing, style: Style, most: int) -> Iterator[list[str]]:
    head = [f"{style.paint(sentences.title(listing), 'bold')}: {sentences.tally(listing)}"]
    if listing.budget:
        scale = max(listing.size, listing.budget)
        bar = _bar(min(listing.size, listing.budget), listing.size, scale, _WIDE_BAR)
        tone = "warning" if listing.excess else "good"
        head.append(f"  [{style.paint(bar, tone)}] {sentences.total(listing)}")
    elif listing.skills:
        head.append(f"  {sentences.total(listing)}")
    yield head
    yield style.cut(list(_rows(sentences.in_order(listing), style)), most)
    lines = [f"  {printable(sentence)}" for sentence in sentences.costs(listing)]
    if moves := [f"    {printable(sentences.move(case))}" for case in listing.moved_cases]:
        lines += [f"  {sentences.moves_title(listing)}:", *style.cut(moves, most // 2)]
    yield lines + [style.paint(f"  {note}", "dim") for note in listing.notes]


def _rows(rows: Sequence[ListedSkill], style: Style) -> Iterator[str]:
    scale = max((len(row.description) for row in rows), default=0)
    states, names, sources = (
        padded([getattr(row, column) for row in rows]) for column in ("state", "name", "source")
    )
    for row, state, name, source in zip(rows, states, names, sources, strict=True):
        tone = _TONES.get(sentences.TONES.get(row.state, ""), "dim")
        bar = _bar(len(row.text), len(row.description), scale, _BAR)
        line = f"  {style.paint(state, tone)}  {name}  {source}  {row.size:>5,}  {bar}"
        details = (style.paint(f"      {detail}", "dim") for detail in _details(row, style))
        yield "\n".join([f"{line}  {printable(_remark(row))}".rstrip(), *details])


def _remark(row: ListedSkill) -> str:
    if row.state == "cut" and row.text:
        return f"...{row.text[-_TEXT_WIDTH // 2 :]}[cut at {len(row.text):,}]"
    return row.reason or shorten(row.text, _TEXT_WIDTH)


def _details(row: ListedSkill, style: Style) -> Iterator[str]:
    lost = {"trigger phrase": row.lost_triggers, "boundary clause": row.lost_boundaries}
    if style.whole:
        yield from [f"shown: {row.text}"] if row.text else []
        yield from (f"lost {kind}: {text}" for kind, texts in lost.items() for text in texts)
    elif row.state == "cut" and any(lost.values()):
        counts = listed([count(len(texts), kind) for kind, texts in lost.items() if texts])
        example = next(iter(row.lost_boundaries or row.lost_triggers))
        yield f'loses {counts}, such as "{shorten(example, 60)}"'


def _bar(shown: int, whole: int, scale: int, width: int) -> str:
    """Each part that is there gets at least one character."""
    kept = -(-shown * width // max(scale, 1))
    lost = max(-(-whole * width // max(scale, 1)) - kept, 1) if whole > shown else 0
    return ("#" * min(kept, width - lost) + "-" * lost).ljust(width)
