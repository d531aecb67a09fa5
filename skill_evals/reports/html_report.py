"""The report as one page that needs no other file and makes no request."""

from __future__ import annotations

import base64
import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape

from skill_evals.core.findings import SEVERITIES
from skill_evals.core.report import Report
from skill_evals.core.routing_results import RoutingResult
from skill_evals.core.words import count, describe_edits, printable, shorten
from skill_evals.reports import picture, summary

_MARKS = {"pass": "✓", "warn": "warn", "fail": "fail", "na": "–"}
_MOST_PAIRS = 200


def write(report: Report) -> str:
    """The page. Its policy lets no style or script run but its own."""
    style, script = _asset("report.css"), _asset("report.js")
    policy = (
        f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}"
    )
    word, counts = summary.verdict(report)
    cards = "".join(
        f"<div><h3>{part.capitalize()}</h3><p>{_prose(text[:1].upper() + text[1:])}</p></div>"
        for part, text in summary.part_lines(report)
    )
    lines = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<link rel="icon" href="data:,">',
        f"<title>Skill compliance report</title><style>{style}</style></head><body><main>",
        "<h1>Skill compliance report</h1>",
        f'<p class="verdict">{_badge("pass" if report.passed else "fail", word)} {counts}</p>',
        f'<section class="cards">{cards}</section>',
        *_regressions(report),
        *_findings(report),
        *_versions(report),
        *(_routing(report.routing) if report.routing else ()),
        *_overlap(report),
        *_checklist(report),
        f"</main><script>{script}</script></body></html>",
    ]
    return "\n".join(lines) + "\n"


def _asset(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        return file.read()


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _text(text: str) -> str:
    return escape(printable(text))


def _code(text: str) -> str:
    return f"<code>{_text(text)}</code>"


def _prose(message: str) -> str:
    parts = message.split("`")
    if len(parts) % 2 == 0:  # a backtick of the user's own
        return _text(message)
    return "".join(_code(part) if at % 2 else _text(part) for at, part in enumerate(parts))


def _badge(kind: str, text: str = "") -> str:
    return f'<span class="badge {kind.replace(" ", "-").replace(",", "")}">{text or kind}</span>'


def _row(cells: Iterable[str], attributes: str = "") -> str:
    return f"<tr{attributes}>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _table(header: Iterable[str], rows: Iterable[str], name: str) -> str:
    head = "".join(f"<th>{cell}</th>" for cell in header)
    body = "\n".join(rows)
    table = f'<table id="{name}"><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table>'
    return f'<div class="scroll">{table}</div>'


def _regressions(report: Report) -> Iterator[str]:
    if report.regressions:
        names = ", ".join(_code(skill.skill) for skill in report.regressions)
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
        _row(
            (
                _badge(f.severity),
                f"<b>{_text(f.skill or '')}</b>"
                f"<small>{_text(summary.from_root(report, f.path))}:{f.line}</small>",
                f"{_prose(f.message)}<small>{_prose(f.fix)}</small>",
                _code(f.rule),
            ),
            f' data-severity="{f.severity}" data-rule="{f.rule}"',
        )
        for f in report.findings
    )
    yield _table(("Severity", "Where", "What, and what to do", "Rule"), rows, "findings")


def _versions(report: Report) -> Iterator[str]:
    if report.versions and report.versions.changed:
        rows = (
            _row(
                (
                    _badge("pass" if r.passed else "fail"),
                    _text(r.skill),
                    _prose(summary.version_change(r)),
                )
            )
            for r in sorted(report.versions.changed, key=lambda row: row.passed)
        )
        yield "<h2>Versions</h2>" + _table(("Result", "Skill", "Version"), rows, "versions")


def _prompt(text: str, agent: str | None) -> str:
    return _text(shorten(text, 200)) + (f"<small>{agent}</small>" if agent else "")


def _routing(routing: RoutingResult) -> Iterator[str]:
    if routing.changes or routing.cases:
        yield f'<h2>Routing</h2><p class="note">{summary.PROXY}</p>'
    if routing.changes:
        moves = (
            _row(
                (
                    _prompt(move.prompt, move.agent),
                    _code(move.before) if move.before else "no skill",
                    (_code(move.after) if move.after else "no skill")
                    + f"<small>{summary.TOO_CLOSE}</small>"
                    * bool(move.after and not move.confident),
                    describe_edits(move.edits, _code),
                )
            )
            for move in routing.changes
        )
        yield _table(("Prompt that moved", "From", "To", "Why"), moves, "moves")
    if routing.cases:
        cases = (
            _row(
                (
                    _badge(summary.case_status(c)),
                    _text(c.id),
                    _prompt(c.prompt, c.agent),
                    summary.case_outcome(c, _code),
                )
            )
            for c in summary.least_sure_first(routing.cases)
        )
        table = _table(("Result", "Case", "Prompt", "Goes to"), cases, "cases")
        yield _folded(f"All {count(len(routing.cases), 'prompt')}, with scores", table)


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
        _row(
            (
                f"{p.score:.2f}",
                *map(_code, p.skills),
                _text(", ".join(p.shared_terms)),
                summary.pair_note(p),
            )
        )
        for p in report.pairs[:_MOST_PAIRS]
    )
    yield _folded(
        "As a table", _table(("Score", "Skill", "Skill", "Shared words", "Note"), rows, "pairs")
    )


def _checklist(report: Report) -> Iterator[str]:
    if not report.skills:
        return
    columns, names = summary.columns(report.skills), summary.row_names(report)
    rows = (
        _row(
            (
                _text(names[skill.path]),
                _badge(skill.status),
                *(
                    f'<span class="{skill.checks[c]}">{_MARKS[skill.checks[c]]}</span>'
                    for c in columns
                ),
            )
        )
        for skill in sorted(report.skills, key=lambda s: ("fail", "warn", "pass").index(s.status))
    )
    yield "<h2>Checklist</h2>" + _table(("Skill", "Status", *columns.values()), rows, "checklist")


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>{body}</details>"
