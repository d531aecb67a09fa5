"""A Report as the compliance report: short enough to commit, or to post on a pull request.

It holds no time, commit id or path of the machine, so the same catalog gives the same bytes.
"""

from collections.abc import Iterator, Sequence

from skill_evals.model.document import Block, Document, Folded, Notes, Paragraph, Section, Table
from skill_evals.model.findings import Finding
from skill_evals.model.inline import Badge, Code, Inline, Styled, Text, separated
from skill_evals.model.report import Report, SkillResult
from skill_evals.model.routing_results import Move, RoutingResult, TriggerCaseResult, edit_summary
from skill_evals.reports.check import summary
from skill_evals.reports.check.pairs import contest_blocks, misses_table, neighbours_table
from skill_evals.util.text import count, shorten

_HEADINGS = {"error": "Errors", "warning": "Warnings", "info": "Notes"}
_OPEN_ROWS = 10  # more than this many are folded away
_CLOSEST_PAIRS = 10
_MAX_CASES = 100  # a comment on a pull request may have 65,536 characters


def to_document(report: Report) -> Document:
    """The compliance report. What needs doing comes first, and what is fine is folded away."""
    parts = summary.part_lines(report)
    title = parts[0][0] if parts and report.skills is None else "compliance"
    rows = [(part.capitalize(), _sentence(text)) for part, text in parts]
    sections = [
        Section("", blocks=[Table("", ("Check", "Result"), rows, shown_if_empty=True)]),
        Section("Regressions", blocks=list(_regressions(report))),
        Section("What to fix", blocks=list(_remediation(report))),
        Section("Versions", blocks=list(_versions(report))),
        Section("Routing", blocks=list(_routing(report.routing)) if report.routing else ()),
        Section("Overlap", blocks=list(_pairs(report, is_alone=len(parts) == 1))),
        Section("Nearest neighbours", blocks=list(_partly_folded(neighbours_table(report)))),
        Section("Side by side", blocks=list(contest_blocks(report.contest))),
        Section("Checklist", blocks=list(_checklist(report))),
    ]
    return summary.document(report, f"Skill {title} report")._replace(sections=sections)


def _sentence(message: str) -> Inline:
    return [message[:1].upper() + message[1:], "" if message.endswith((".", "?")) else "."]


def _mark(status: str) -> Badge:
    return Badge(status, summary.MARKS.get(status, status))


def _partly_folded(block: Table | Notes) -> Iterator[Block]:
    def part(rows: slice) -> Table | Notes:
        if isinstance(block, Table):
            return block._replace(rows=block.rows[rows])
        return block._replace(items=block.items[rows])

    total = len(block.rows if isinstance(block, Table) else block.items)
    if total <= _OPEN_ROWS + 2:
        yield block
    else:
        yield part(slice(_OPEN_ROWS))
        yield Folded(f"{total - _OPEN_ROWS:,} more", part(slice(_OPEN_ROWS, None)))


def _location(report: Report, finding: Finding) -> Code:
    return Code(f"{summary.from_root(report, finding.path)}:{finding.line}")


def _regressions(report: Report) -> Iterator[Block]:
    names = summary.row_names(report)
    items: list[Inline] = []
    for skill in report.regressions:
        errors = "; ".join(f.message for f in skill.findings if f.severity == "error")
        items.append([Code(names[skill.path]), ": ", errors])
    if items:
        yield Paragraph("These skills passed at the base, and fail now.")
        yield from _partly_folded(Notes("", items))


def _remediation(report: Report) -> Iterator[Block]:
    severity = None
    for group in summary.by_rule(report.findings):
        title = _HEADINGS[group[0].severity] if group[0].severity != severity else ""
        severity = group[0].severity
        message = summary.shared(finding.message for finding in group)
        fix = summary.shared(finding.fix for finding in group)
        if len(group) == 1:
            message = fix = None
        said_once = [_sentence(text) for text in (message, fix) if text]
        rule = Styled("strong", Code(group[0].rule))
        yield Paragraph(separated([rule, f"({len(group):,})", *said_once], " "), title)
        if message and fix and len(group) > _OPEN_ROWS:
            places = separated((_location(report, finding) for finding in group), ", ")
            yield Folded(count(len(group), "place"), Paragraph(places))
            continue
        items = []
        for finding in group:
            texts = ((finding.message, message), (finding.fix, fix))
            own = [_sentence(text) for text, shared in texts if not shared]
            items.append(separated([_location(report, finding), *own], " "))
        yield from _partly_folded(Notes("", items))


def _versions(report: Report) -> Iterator[Block]:
    rows: list[Sequence[Inline]] = [
        (Code(row.skill), summary.version_change(row), _mark("pass" if row.passed else "fail"))
        for row in summary.changed_versions(report)
    ]
    return _partly_folded(Table("", ("Skill", "Version", "Result"), rows))


def _routing(routing: RoutingResult) -> Iterator[Block]:
    header = ("Prompt that moved", "From", "To", "Why")
    yield from _partly_folded(Table("", header, list(map(_move, routing.changes))))
    yield from _partly_folded(misses_table(routing))
    if cases := summary.least_sure_first(routing.cases):
        rows = list(map(_case, cases[:_MAX_CASES]))
        shown = "All" if len(cases) <= _MAX_CASES else f"The {_MAX_CASES} least sure of"
        table = Table("", ("Case", "Prompt", "Goes to", "Result"), rows)
        yield Folded(f"{shown} {count(len(cases), 'prompt')}, with scores", table)
    if routing.changes or cases:
        yield Paragraph(summary.ROUTING_CAVEAT)


def _prompt(text: str, agent: str | None) -> Text:
    return Text(summary.with_agent(f'"{shorten(text, 100)}"', agent))


def _move(move: Move) -> Sequence[Inline]:
    return _prompt(move.prompt, move.agent), *summary.move_ends(move), edit_summary(move.edits)


def _case(case: TriggerCaseResult) -> Sequence[Inline]:
    prompt = _prompt(case.prompt, case.agent)
    status = _mark(summary.case_status(case))
    return Code(shorten(case.id)), prompt, summary.case_outcome(case), status


def _pairs(report: Report, is_alone: bool) -> Iterator[Block]:
    pairs = report.pairs if is_alone else (report.pairs or ())[:_CLOSEST_PAIRS]
    if not pairs or not (is_alone or report.findings):  # a clean report stays on one screen
        return
    rows: list[Sequence[Inline]] = [
        (
            separated(map(Code, pair.skills), " and "),
            f"{pair.score:.2f}",
            separated(map(Code, pair.shared_terms[:5]), ", "),
            summary.pair_note(pair),
        )
        for pair in pairs
    ]
    table = Table("", ("Skills", "Score", "Shared words", "Note"), rows)
    yield from _partly_folded(table) if is_alone else [Folded("The closest pairs", table)]


def _checklist(report: Report) -> Iterator[Block]:
    skills = summary.checklist(report)
    columns = summary.columns(skills)
    names = summary.row_names(report)

    def grid(skills: Sequence[SkillResult]) -> Table:
        rows: list[Sequence[Inline]] = [
            (Code(names[skill.path]), skill.status, *(_mark(skill.checks[c]) for c in columns))
            for skill in skills
        ]
        return Table("", ("Skill", "Status", *columns.values()), rows)

    faulty = sorted((s for s in skills if s.status != "pass"), key=lambda s: s.status)
    sound = [skill for skill in skills if skill.status == "pass"]
    if len(skills) <= _OPEN_ROWS and faulty:
        yield grid(faulty + sound)
        return
    yield from _partly_folded(grid(faulty))
    if sound:
        checks = ", ".join(columns.values())
        passing = f"{count(len(sound), 'skill')} passed every check that applies: {checks}"
        yield Folded(passing, Paragraph(separated((Code(names[s.path]) for s in sound), ", ")))
