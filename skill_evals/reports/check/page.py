"""The report as one page that needs no other file and makes no request."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from skill_evals.model.findings import SEVERITIES
from skill_evals.model.report import Report
from skill_evals.model.routing_results import RoutingResult, describe_edits
from skill_evals.reports import html as tags
from skill_evals.reports.check import overlap_svg as picture
from skill_evals.reports.check import summary
from skill_evals.util.text import count, shorten

_MARKS = {"pass": "✓", "warn": "warn", "fail": "fail", "na": "–"}
_MOST_PAIRS = 200


def write(report: Report) -> str:
    """The page."""
    word, counts = summary.verdict(report)
    cards = "".join(
        f"<div><h3>{part.capitalize()}</h3><p>{tags.prose(text[:1].upper() + text[1:])}</p></div>"
        for part, text in summary.part_lines(report)
    )
    lines = [
        f'<p class="verdict">{tags.badge("pass" if report.passed else "fail", word)} {counts}</p>',
        f'<section class="cards">{cards}</section>',
        *_regressions(report),
        *_findings(report),
        *_versions(report),
        *(_routing(report.routing) if report.routing else ()),
        *_overlap(report),
        *_checklist(report),
    ]
    return tags.page("Skill compliance report", lines)


def _regressions(report: Report) -> Iterator[str]:
    if report.regressions:
        names = ", ".join(tags.code(skill.skill) for skill in report.regressions)
        yield f"<h2>Regressions</h2><p>These skills passed at the base, and fail now: {names}</p>"


def _findings(report: Report) -> Iterator[str]:
    if not report.findings:
        return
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
    yield "<h2>Findings</h2>"
    yield (
        '<form id="filters" hidden><input type="search" name="text" aria-label="Filter" '
        'placeholder="Filter by skill, path or text"><select name="rule" aria-label="Rule">'
        f'<option value="">every rule</option>{options}</select>'
        f'{boxes}<output name="shown"></output></form>'
    )
    rows = (
        tags.row(
            (
                tags.badge(f.severity),
                f"<b>{tags.text(f.skill or '')}</b>"
                f"<small>{tags.text(summary.from_root(report, f.path))}:{f.line}</small>",
                f"{tags.prose(f.message)}<small>{tags.prose(f.fix)}</small>",
                tags.code(f.rule),
            ),
            f' data-severity="{f.severity}" data-rule="{f.rule}"',
        )
        for f in report.findings
    )
    yield tags.table(("Severity", "Where", "What, and what to do", "Rule"), rows, "findings")


def _versions(report: Report) -> Iterator[str]:
    if report.versions and report.versions.changed:
        rows = (
            tags.row(
                (
                    tags.badge("pass" if r.passed else "fail"),
                    tags.text(r.skill),
                    tags.prose(summary.version_change(r)),
                )
            )
            for r in sorted(report.versions.changed, key=lambda row: row.passed)
        )
        yield "<h2>Versions</h2>" + tags.table(("Result", "Skill", "Version"), rows, "versions")


def _prompt(text: str, agent: str | None) -> str:
    return tags.text(shorten(text, 200)) + (f"<small>{agent}</small>" if agent else "")


def _routing(routing: RoutingResult) -> Iterator[str]:
    if routing.changes or routing.cases:
        yield f'<h2>Routing</h2><p class="note">{summary.PROXY}</p>'
    if routing.changes:
        moves = (
            tags.row(
                (
                    _prompt(move.prompt, move.agent),
                    tags.code(move.before) if move.before else "no skill",
                    (tags.code(move.after) if move.after else "no skill")
                    + f"<small>{summary.TOO_CLOSE}</small>"
                    * bool(move.after and not move.confident),
                    describe_edits(move.edits, tags.code),
                )
            )
            for move in routing.changes
        )
        yield tags.table(("Prompt that moved", "From", "To", "Why"), moves, "moves")
    if routing.cases:
        cases = (
            tags.row(
                (
                    tags.badge(summary.case_status(c)),
                    tags.text(c.id),
                    _prompt(c.prompt, c.agent),
                    summary.case_outcome(c, tags.code),
                )
            )
            for c in summary.least_sure_first(routing.cases)
        )
        table = tags.table(("Result", "Case", "Prompt", "Goes to"), cases, "cases")
        yield tags.folded(f"All {count(len(routing.cases), 'prompt')}, with scores", table)


def _overlap(report: Report) -> Iterator[str]:
    if not report.pairs:
        return
    # Faint pairs would join every group into one. Keep those within reach of the closest.
    pairs = [
        p for p in report.pairs if p.warned or p.score >= min(report.pairs[0].score * 0.6, 0.3)
    ]
    drawn = f"{min(len(pairs), picture.MOST_PAIRS)} closest pairs" if pairs[1:] else "closest pair"
    yield (
        f'<h2>Overlap</h2><p class="note">The {drawn}. '
        'A thicker arc is a closer pair: <span class="key warned">competes</span>, '
        '<span class="key near">alike</span>, <span class="key bounded">boundary stated</span>.</p>'
    )
    yield f'<section id="overlap">{"".join(map(picture.draw, picture.groups(pairs)))}</section>'
    rows = (
        tags.row(
            (
                f"{p.score:.2f}",
                *map(tags.code, p.skills),
                tags.text(", ".join(p.shared_terms)),
                summary.pair_note(p),
            )
        )
        for p in report.pairs[:_MOST_PAIRS]
    )
    yield tags.folded(
        "As a table", tags.table(("Score", "Skill", "Skill", "Shared words", "Note"), rows, "pairs")
    )


def _checklist(report: Report) -> Iterator[str]:
    if not report.skills:
        return
    columns, names = summary.columns(report.skills), summary.row_names(report)
    rows = (
        tags.row(
            (
                tags.text(names[skill.path]),
                tags.badge(skill.status),
                *(
                    f'<span class="{skill.checks[c]}">{_MARKS[skill.checks[c]]}</span>'
                    for c in columns
                ),
            )
        )
        for skill in sorted(report.skills, key=lambda s: ("fail", "warn", "pass").index(s.status))
    )
    yield "<h2>Checklist</h2>" + tags.table(
        ("Skill", "Status", *columns.values()), rows, "checklist"
    )
