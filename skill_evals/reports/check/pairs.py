"""Routing by pair of skills: misses, nearest neighbours, and two skills side by side."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from skill_evals.model.document import Block, Paragraph, Table
from skill_evals.model.inline import Code, Inline, Styled, Text, separated
from skill_evals.model.report import Report
from skill_evals.model.routing_results import (
    Contest,
    ContestedPrompt,
    MarkedText,
    Neighbours,
    RoutingResult,
)
from skill_evals.reports.check.summary import with_agent
from skill_evals.reports.terminal import Style, padded
from skill_evals.util.text import listed, printable, shorten

T = TypeVar("T")

_MISSES = "Misses by pair of skills"
_NEIGHBOURS = "Each skill's nearest neighbours, with names counted"
_NO_CONTEST = "They contest none of their cases, and none of their own phrases."


class MissedPair(NamedTuple):
    """The cases for `skill` that go to `winner`. `sure` counts those that are no close calls."""

    skill: str
    winner: str
    ids: Sequence[str]
    sure: int


def missed_pairs(routing: RoutingResult) -> list[MissedPair]:
    """The pairs with more than one miss, those with the most first."""
    by_pair = defaultdict(list)
    for case in routing.cases:
        if not case.passed:
            skill, winner = case.missed_pair
            if winner not in (None, skill):
                by_pair[skill, with_agent(winner or "", case.agent)].append(case)
    found = [
        MissedPair(*pair, [c.id for c in cases], sum(not c.is_unsettled for c in cases))
        for pair, cases in by_pair.items()
        if len(cases) > 1
    ]
    return sorted(found, key=lambda pair: (-len(pair.ids), -pair.sure, pair.skill, pair.winner))


def misses_text(routing: RoutingResult, style: Style) -> list[str]:
    """The pairs that cases miss between, for a terminal."""
    pairs = missed_pairs(routing)
    names = padded([f"{pair.skill} -> {pair.winner}" for pair in pairs], 64)
    lines = [
        f"  {len(pair.ids):>3}  {name}  {printable(_cases(pair))}"
        for pair, name in zip(pairs, names, strict=True)
    ]
    return [style.paint(_MISSES, "bold"), *style.cut(lines)] if lines else []


def misses_table(routing: RoutingResult) -> Table:
    """The same for a page."""
    rows: list[Sequence[Inline]] = [
        (Code(pair.skill), Code(pair.winner), f"{len(pair.ids):,}", Text(_cases(pair)))
        for pair in missed_pairs(routing)
    ]
    return Table("", ("Meant for", "Goes to", "Misses", "Cases"), rows, "misses")


def _cases(pair: MissedPair) -> str:
    ids = listed([shorten(case_id, 24) for case_id in pair.ids], most=5)
    return f"cases {ids}" + (f" ({pair.sure:,} clear)" if pair.sure else "")


def neighbours_text(rows: Sequence[Neighbours], style: Style) -> list[str]:
    """Each skill with those nearest to it, for a terminal."""
    lines = [
        f"  {name}  {printable(', '.join(f'{n.skill} {n.score:.2f}' for n in row.nearest))}"
        for row, name in zip(rows, padded([row.skill for row in rows]), strict=True)
        if row.nearest
    ]
    return [style.paint(_NEIGHBOURS, "bold"), *style.cut(lines)] if lines else []


def neighbours_table(report: Report) -> Table:
    """The same for a page."""
    rows: list[Sequence[Inline]] = [
        (
            Code(row.skill),
            separated(([Code(n.skill), f" {n.score:.2f}"] for n in row.nearest), ", "),
        )
        for row in report.neighbours or ()
        if row.nearest
    ]
    return Table("", ("Skill", "Nearest, with names counted"), rows, "neighbours")


def contest_text(contest: Contest, style: Style) -> Iterator[list[str]]:
    """Two skills side by side. Brackets mark the shared phrases, so that a log shows them too."""
    lines = [style.paint("Both descriptions, with the phrases that they share in [[ ]]", "bold")]
    for skill, description in zip(contest.skills, contest.descriptions, strict=True):
        parts = _parts(description, printable, lambda text: style.paint(f"[[{text}]]", "warning"))
        lines += [f"  {style.paint(skill, 'bold')}", f"    {''.join(parts)}"]
    yield lines
    rows = [
        f"  {p.scores[0]:.2f}  {p.scores[1]:.2f}  "
        + printable(f'"{shorten(p.prompt, 70)}" ({_source(p)})')
        for p in contest.prompts
    ]
    title = f"Prompts that they contest, with the scores of {' and of '.join(contest.skills)}"
    yield [style.paint(title, "bold"), *style.cut(rows)] if rows else [_NO_CONTEST]


def contest_blocks(contest: Contest | None) -> Iterator[Block]:
    """The same for a page."""
    if contest is None:
        return
    texts: list[Sequence[Inline]] = [
        (Code(skill), _parts(description, Text, _strong))
        for skill, description in zip(contest.skills, contest.descriptions, strict=True)
    ]
    yield Table("", ("Skill", "Description, with shared phrases in bold"), texts, "descriptions")
    rows: list[Sequence[Inline]] = [
        (Text(shorten(p.prompt, 200)), Text(_source(p)), *(f"{score:.2f}" for score in p.scores))
        for p in contest.prompts
    ]
    header = ("Prompt that they contest", "From", "First skill", "Second skill")
    yield Table("", header, rows, "contested") if rows else Paragraph(_NO_CONTEST)


def _strong(text: str) -> Inline:
    return Styled("strong", Text(text))


def _parts(marked: MarkedText, plain: Callable[[str], T], shared: Callable[[str], T]) -> list[T]:
    parts = []
    at = 0
    for start, end in marked.spans:
        parts += [plain(marked.text[at:start]), shared(marked.text[start:end])]
        at = end
    return [*parts, plain(marked.text[at:])]


def _source(prompt: ContestedPrompt) -> str:
    if prompt.case is None:
        return f"a phrase of {prompt.skill}"
    return f"case {shorten(prompt.case, 30)}" + (f", for {prompt.skill}" if prompt.skill else "")
