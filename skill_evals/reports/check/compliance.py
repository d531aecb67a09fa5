"""The compliance report, to commit, send on, or post on a pull request.

It holds no time, commit id or path of the machine, so the same catalog gives the same bytes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from skill_evals.model.findings import Finding
from skill_evals.model.report import Report, SkillResult
from skill_evals.model.routing_results import describe_edits
from skill_evals.reports.check import summary
from skill_evals.reports.check.stamp import stamped
from skill_evals.reports.markdown_escape import code, escape, folded, prose, sentence, table
from skill_evals.util.text import count, shorten

if TYPE_CHECKING:
    from skill_evals.model.routing_results import Move, RoutingResult, TriggerCaseResult

_MARKS = {"pass": "✓", "warn": "**warn**", "fail": "**fail**", "na": "–"}
_HEADINGS = {"error": "Errors", "warning": "Warnings", "info": "Notes"}
_OPEN_ROWS = 10  # more than this many are folded away
_CLOSEST_PAIRS = 10
_MOST_CASES = 100  # a comment on a pull request may have 65,536 characters

_Row = TypeVar("_Row")


def write(report: Report) -> str:
    """The report, with the stamp that `--verify-report` reads."""
    return stamped(report, body)


def body(report: Report) -> str:
    """What needs doing comes first, and what is fine is folded away."""
    word, counts = summary.verdict(report)
    parts = [(part.capitalize(), sentence(text)) for part, text in summary.part_lines(report)]
    title = parts[0][0].lower() if parts and report.skills is None else "compliance"
    blocks = [
        f"# Skill {title} report",
        f"**{word}:** {counts}.",
        table(("Check", "Result"), parts),
        *_regressions(report),
        *_remediation(report),
        *_versions(report),
        *(_routing(report.routing) if report.routing else ()),
        *_pairs(report, is_alone=len(parts) == 1),
        *_checklist(report),
    ]
    return "\n\n".join(blocks) + "\n"


def _partly_folded(rows: Sequence[_Row], show: Callable[[Sequence[_Row]], str]) -> Iterator[str]:
    if len(rows) <= _OPEN_ROWS + 2:
        yield show(rows)
    else:
        yield show(rows[:_OPEN_ROWS])
        yield folded(f"{len(rows) - _OPEN_ROWS:,} more", show(rows[_OPEN_ROWS:]))


def _place(report: Report, finding: Finding) -> str:
    return code(f"{summary.from_root(report, finding.path)}:{finding.line}")


def _regressions(report: Report) -> Iterator[str]:
    if report.regressions:
        names = summary.row_names(report)
        yield "## Regressions"
        yield "These skills passed at the base, and fail now."
        lines = [
            f"- {code(names[skill.path])}: "
            + prose("; ".join(f.message for f in skill.findings if f.severity == "error"))
            for skill in report.regressions
        ]
        yield from _partly_folded(lines, "\n".join)


def _remediation(report: Report) -> Iterator[str]:
    if report.findings:
        yield "## What to fix"
    severity = None
    for group in summary.by_rule(report.findings):
        if group[0].severity != severity:
            severity = group[0].severity
            yield f"### {_HEADINGS[severity]}"
        message = summary.shared(finding.message for finding in group)
        fix = summary.shared(finding.fix for finding in group)
        if len(group) == 1:
            message = fix = None
        said_once = [sentence(text) for text in (message, fix) if text]
        yield " ".join([f"**{code(group[0].rule)}** ({len(group):,})", *said_once])
        if message and fix and len(group) > _OPEN_ROWS:
            places = ", ".join(_place(report, finding) for finding in group)
            yield folded(count(len(group), "place"), places)
            continue
        lines = [
            " ".join(
                [f"- {_place(report, finding)}"]
                + [sentence(finding.message)] * (not message)
                + [sentence(finding.fix)] * (not fix)
            )
            for finding in group
        ]
        yield from _partly_folded(lines, "\n".join)


def _versions(report: Report) -> Iterator[str]:
    if report.versions and report.versions.changed:
        rows = [
            (
                code(row.skill),
                prose(summary.version_change(row)),
                _MARKS["pass" if row.passed else "fail"],
            )
            for row in sorted(report.versions.changed, key=lambda row: row.passed)
        ]
        yield "## Versions"
        yield from _partly_folded(rows, lambda part: table(("Skill", "Version", "Result"), part))


def _routing(routing: RoutingResult) -> Iterator[str]:
    if not (routing.changes or routing.cases):
        return
    yield "## Routing"
    if routing.changes:
        header = ("Prompt that moved", "From", "To", "Why")
        yield from _partly_folded(routing.changes, lambda part: table(header, map(_move, part)))
    if routing.cases:
        cases = summary.least_sure_first(routing.cases)
        rows = table(("Case", "Prompt", "Goes to", "Result"), map(_case, cases[:_MOST_CASES]))
        shown = "All" if len(cases) <= _MOST_CASES else f"The {_MOST_CASES} least sure of"
        yield folded(f"{shown} {count(len(cases), 'prompt')}, with scores", rows)
    yield summary.PROXY


def _prompt(text: str, agent: str | None) -> str:
    return escape(f'"{shorten(text, 100)}"' + (f" ({agent})" if agent else ""))


def _move(move: Move) -> Sequence[str]:
    before, after = (code(name) if name else "no skill" for name in (move.before, move.after))
    close = f" ({summary.TOO_CLOSE})" if move.after and not move.confident else ""
    return _prompt(move.prompt, move.agent), before, after + close, describe_edits(move.edits, code)


def _case(case: TriggerCaseResult) -> Sequence[str]:
    status, outcome = summary.case_status(case), summary.case_outcome(case, code)
    return (
        code(shorten(case.id)),
        _prompt(case.prompt, case.agent),
        outcome,
        _MARKS.get(status, status),
    )


def _pairs(report: Report, is_alone: bool) -> Iterator[str]:
    pairs = report.pairs if is_alone else (report.pairs or ())[:_CLOSEST_PAIRS]
    if not pairs or not (is_alone or report.findings):  # a clean report stays on one screen
        return
    rows = [
        (
            " and ".join(map(code, pair.skills)),
            f"{pair.score:.2f}",
            ", ".join(map(code, pair.shared_terms[:5])),
            summary.pair_note(pair),
        )
        for pair in pairs
    ]
    header = ("Skills", "Score", "Shared words", "Note")
    yield "## Overlap"
    if is_alone:
        yield from _partly_folded(rows, lambda part: table(header, part))
    else:
        yield folded("The closest pairs", table(header, rows))


def _checklist(report: Report) -> Iterator[str]:
    if not report.skills:
        return
    columns, names = summary.columns(report.skills), summary.row_names(report)

    def grid(skills: Sequence[SkillResult]) -> str:
        rows = (
            (code(names[skill.path]), skill.status, *(_MARKS[skill.checks[c]] for c in columns))
            for skill in skills
        )
        return table(("Skill", "Status", *columns.values()), rows)

    faulty = sorted((s for s in report.skills if s.status != "pass"), key=lambda s: s.status)
    sound = [skill for skill in report.skills if skill.status == "pass"]
    yield "## Checklist"
    if len(report.skills) <= _OPEN_ROWS and faulty:
        yield grid(faulty + sound)
        return
    if faulty:
        yield from _partly_folded(faulty, grid)
    if sound:
        checks = ", ".join(columns.values())
        passing = f"{count(len(sound), 'skill')} passed every check that applies: {checks}"
        yield folded(passing, ", ".join(code(names[skill.path]) for skill in sound))
