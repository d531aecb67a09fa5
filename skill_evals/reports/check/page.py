"""A Report as a page to explore: every finding with filters, and overlap as a picture."""

from collections import Counter
from collections.abc import Iterator, Sequence

from skill_evals.model.document import Block, Document, Figure, Folded, Paragraph, Section, Table
from skill_evals.model.findings import SEVERITIES
from skill_evals.model.inline import Badge, Code, Inline, Styled, Text, separated
from skill_evals.model.report import Report
from skill_evals.model.routing_results import RoutingResult, edit_summary
from skill_evals.reports.check import overlap_svg, summary
from skill_evals.reports.check.pairs import contest_blocks, misses_table, neighbours_table
from skill_evals.reports.html import inline
from skill_evals.util.text import count, shorten

_MAX_PAIRS = 200
Rows = list[Sequence[Inline]]


def to_document(report: Report) -> Document:
    """A card for each part, and then its details."""
    cards = "".join(
        f"<div><h3>{part.capitalize()}</h3><p>{inline(text[:1].upper() + text[1:])}</p></div>"
        for part, text in summary.part_lines(report)
    )
    routing = list(_routing(report.routing)) if report.routing else []
    sections = [
        Section("", blocks=[Figure(f'<section class="cards">{cards}</section>')]),
        Section("Regressions", blocks=list(_regressions(report)), tight=True),
        Section("Findings", blocks=list(_findings(report))),
        Section("Versions", blocks=[_versions(report)], tight=True),
        Section("Routing", blocks=routing, tight=True),
        Section("Overlap", blocks=list(_overlap(report)), tight=True),
        Section("Nearest neighbours", blocks=[neighbours_table(report)], tight=True),
        Section("Side by side", blocks=list(contest_blocks(report.contest)), tight=True),
        Section("Checklist", blocks=[_checklist(report)], tight=True),
    ]
    return summary.document(report, "Skill compliance report", end="")._replace(sections=sections)


def _badge(status: str) -> Badge:
    return Badge(status, status)


def _regressions(report: Report) -> Iterator[Block]:
    if names := separated((Code(skill.skill) for skill in report.regressions), ", "):
        yield Paragraph(["These skills passed at the base, and fail now: ", names])


def _findings(report: Report) -> Iterator[Block]:
    if not report.findings:
        return
    yield _filters(report)
    rows: Rows = []
    for f in report.findings:
        place = Text(f"{summary.from_root(report, f.path)}:{f.line}")
        where: Inline = [Styled("strong", Text(f.skill or "")), Styled("small", place)]
        rows.append((_badge(f.severity), where, [f.message, Styled("small", f.fix)], Code(f.rule)))
    data = [{"severity": finding.severity, "rule": finding.rule} for finding in report.findings]
    yield Table("", ("Severity", "Where", "What, and what to do", "Rule"), rows, "findings", data)


def _filters(report: Report) -> Figure:
    boxes = "".join(
        f'<label><input type="checkbox" name="severity" value="{level}" checked> '
        f"{level} ({number:,})</label>"
        for level in SEVERITIES
        if (number := report.count(level))
    )
    rules = Counter(finding.rule for finding in report.findings)
    options = "".join(
        f'<option value="{rule}">{rule} ({n:,})</option>' for rule, n in sorted(rules.items())
    )
    return Figure(
        '<form id="filters" hidden><input type="search" name="text" aria-label="Filter" '
        'placeholder="Filter by skill, path or text"><select name="rule" aria-label="Rule">'
        f'<option value="">every rule</option>{options}</select>'
        f'{boxes}<output name="shown"></output></form>'
    )


def _versions(report: Report) -> Table:
    rows: Rows = [
        (_badge("pass" if row.passed else "fail"), Text(row.skill), summary.version_change(row))
        for row in summary.changed_versions(report)
    ]
    return Table("", ("Result", "Skill", "Version"), rows, "versions")


def _prompt(text: str, agent: str | None) -> Inline:
    return [Text(shorten(text, 200)), Styled("small", agent) if agent else ""]


def _routing(routing: RoutingResult) -> Iterator[Block]:
    if routing.changes or routing.cases:
        yield Paragraph(summary.ROUTING_CAVEAT, is_note=True)
    moves: Rows = [
        (_prompt(move.prompt, move.agent), *summary.move_ends(move), edit_summary(move.edits))
        for move in routing.changes
    ]
    yield Table("", ("Prompt that moved", "From", "To", "Why"), moves, "moves")
    yield misses_table(routing)
    cases: Rows = []
    for case in summary.least_sure_first(routing.cases):
        status = _badge(summary.case_status(case))
        prompt = _prompt(case.prompt, case.agent)
        cases.append((status, Text(case.id), prompt, summary.case_outcome(case)))
    if cases:
        table = Table("", ("Result", "Case", "Prompt", "Goes to"), cases, "cases")
        yield Folded(f"All {count(len(cases), 'prompt')}, with scores", table)


def _overlap(report: Report) -> Iterator[Block]:
    if not report.pairs:
        return
    # Faint pairs would join every group into one. Keep those within reach of the closest.
    least = min(report.pairs[0].score * 0.6, 0.3)
    pairs = [pair for pair in report.pairs if pair.warned or pair.score >= least]
    drawn = min(len(pairs), overlap_svg.MAX_PAIRS)
    yield Figure(
        f'<p class="note">The {f"{drawn} closest pairs" if drawn > 1 else "closest pair"}. '
        'A thicker arc is a closer pair: <span class="key warned">competes</span>, '
        '<span class="key near">alike</span>, <span class="key bounded">boundary stated</span>.</p>'
    )
    pictures = "".join(map(overlap_svg.draw, overlap_svg.groups(pairs)))
    yield Figure(f'<section id="overlap">{pictures}</section>')
    rows: Rows = []
    for pair in report.pairs[:_MAX_PAIRS]:
        words = Text(", ".join(pair.shared_terms))
        rows.append((f"{pair.score:.2f}", *map(Code, pair.skills), words, summary.pair_note(pair)))
    is_cut = len(report.pairs) > _MAX_PAIRS
    title = f"The {_MAX_PAIRS} closest of {len(report.pairs):,} pairs" if is_cut else "As a table"
    header = ("Score", "Skill", "Skill", "Shared words", "Note")
    yield Folded(title, Table("", header, rows, "pairs"))


def _checklist(report: Report) -> Table:
    order = ("fail", "warn", "pass")
    skills = sorted(summary.checklist(report), key=lambda skill: order.index(skill.status))
    columns = summary.columns(skills)
    names = summary.row_names(report)
    rows: Rows = []
    for skill in skills:
        statuses = (skill.checks[column] for column in columns)
        marks = (Badge(status, summary.MARKS[status], is_mark=True) for status in statuses)
        rows.append((Text(names[skill.path]), _badge(skill.status), *marks))
    return Table("", ("Skill", "Status", *columns.values()), rows, "checklist")
