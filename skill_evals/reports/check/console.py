"""The report for a terminal or a CI log."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from skill_evals.model.findings import Finding
from skill_evals.model.inline import as_plain
from skill_evals.model.report import Report
from skill_evals.reports.check import summary
from skill_evals.reports.check.summary import with_agent
from skill_evals.reports.terminal import MAX_ROWS, PLAIN, Style, joined, padded, width
from skill_evals.util.text import printable, shorten

if TYPE_CHECKING:
    from skill_evals.model.routing_results import Pair, RoutingResult
    from skill_evals.model.version_results import VersionsResult

_TONES = {"pass": "good", "fail": "error", "miss": "warning"}
_EXCERPT_WIDTH = 100


def write(report: Report, style: Style = PLAIN) -> str:
    """Findings first, then what each part saw, then the counts and the next step."""
    is_alone = len(summary.part_lines(report)) == 1
    # On its own, the table of pairs says all that their warnings would.
    findings = [f for f in report.findings if not (is_alone and f.rule == "skills-overlap")]
    blocks = list(finding_blocks(findings, style))
    if regressions := [skill.skill for skill in report.regressions]:
        heading = style.paint("Passed at the base and fail now:", "error")
        blocks.append([f"{heading} {printable(', '.join(regressions))}"])
    if report.versions:
        blocks.append(_versions(report.versions, style))
    if report.routing and not style.brief:
        from skill_evals.reports.check.pairs import misses_text

        blocks.append(misses_text(report.routing, style) if is_alone else [])
        blocks.append(_cases(report.routing, style, is_alone))
    if report.routing:
        blocks.append(_moves(report.routing, style))
    if report.pairs and is_alone:
        blocks.append(_pairs(report.pairs, style))
    if report.neighbours:
        from skill_evals.reports.check.pairs import contest_text, neighbours_text

        blocks.append(neighbours_text(report.neighbours, style))
        blocks += contest_text(report.contest, style) if report.contest else ()
    blocks.append(_closing(report, style))
    return joined(blocks)


def finding_blocks(findings: Sequence[Finding], style: Style) -> Iterator[list[str]]:
    """Each finding with its line and its fix. A rule that fires often is said once."""
    for group in summary.by_rule(findings):
        if len(group) >= summary.MIN_GROUP:
            yield _group(group, style)
            continue
        for finding in group:
            place = style.paint(finding.location, "bold")
            rule = style.paint(f"[{finding.rule}]", "dim")
            first = f"{place}: {_level(finding, style)}: {printable(finding.message)} {rule}"
            yield [first, *_excerpt(finding, style), _fix(finding.fix, style)]


def _level(finding: Finding, style: Style) -> str:
    return style.paint(finding.severity, finding.severity)


def _fix(fix: str, style: Style) -> str:
    return f"  {style.paint('fix:', 'good')} {printable(fix)}"


def _group(group: Sequence[Finding], style: Style) -> list[str]:
    message = summary.shared(finding.message for finding in group)
    fix = summary.shared(finding.fix for finding in group)
    title = f"{printable(message)}, " if message else ""
    rule = style.paint(f"[{group[0].rule}]", "dim")
    rows = [
        f"  {style.paint(finding.location, 'bold')}"
        + ("" if message else f": {printable(finding.message)}")
        + ("" if fix else f"\n  {_fix(finding.fix, style)}")
        for finding in group
    ]
    rows = rows if group[0].severity == "error" else style.cut(rows)
    heading = f"{_level(group[0], style)}: {title}{len(group):,} times {rule}"
    return [heading, *rows, *([_fix(fix, style)] if fix else [])]


def _excerpt(finding: Finding, style: Style) -> list[str]:
    text = finding.excerpt.replace("\t", " ").rstrip()
    if not text:
        return []
    at = finding.column - 1
    start = max(at - _EXCERPT_WIDTH // 2, 0) if at > _EXCERPT_WIDTH - 20 else 0
    before = printable(("..." if start else "") + text[start:at])
    end = start + _EXCERPT_WIDTH
    after = printable(text[at:end]) + ("..." if len(text) > end else "")
    number = f"  {finding.line} |"
    marker = " " * width(before) + style.paint("^", finding.severity)
    return [
        f"{style.paint(number, 'dim')} {before}{after}",
        f"{style.paint('|'.rjust(len(number)), 'dim')} {marker}",
    ]


def _versions(versions: VersionsResult, style: Style) -> list[str]:
    rows = sorted((*versions.changed, *versions.plugins), key=lambda row: row.passed)
    rows = [row for row in rows if not (style.brief and row.passed)]
    lines = []
    for row, name in zip(rows, padded([row.skill for row in rows]), strict=True):
        status = "pass" if row.passed else "fail"
        change = printable(summary.version_change(row).replace("`", ""))
        lines.append(f"  {style.paint(status, _TONES[status])}  {name}  {change}")
    title = style.paint(f"Changed since {versions.base}", "bold")
    return [title, *style.cut(lines)] if lines else []


def _cases(routing: RoutingResult, style: Style, is_alone: bool) -> list[str]:
    """The table of cases. Beside other parts, only those that no finding would show."""
    cases = [case for case in routing.cases if is_alone or style.whole or case.known_hard]
    cases.sort(key=lambda case: (case.passed and not case.known_hard, not summary.is_close(case)))
    statuses = [summary.case_status(case) for case in cases]
    names = [with_agent(shorten(c.prompt if c.borrowed else c.id, 36), c.agent) for c in cases]
    lines = []
    for case, status, name in zip(cases, padded(statuses), padded(names), strict=True):
        is_doubtful = case.borrowed and case.is_unsettled and not case.passed
        tone = "dim" if is_doubtful else _TONES.get(status.strip(), "dim")
        outcome = printable(as_plain(summary.case_outcome(case)))
        lines.append(f"  {style.paint(status, tone)}  {name}  {outcome}")
    return [style.paint("Cases", "bold"), *style.cut(lines)] if lines else []


def _moves(routing: RoutingResult, style: Style) -> list[str]:
    from skill_evals.model.routing_results import describe_edits

    lines = []
    for move in routing.changes:
        prompt = with_agent(f'"{shorten(move.prompt, 90)}"', move.agent)
        route = f"{move.before or 'no skill'} -> {move.after or 'no skill'}"
        close = f" ({summary.TOO_CLOSE})" if move.after and not move.confident else ""
        if move.model:
            close = f" (the model says {move.answer or 'no skill'})"
        cause = describe_edits(move.edits, str)
        lines.append(f"  {printable(prompt)}\n    {printable(f'{route}{close}: {cause}')}")
    title = style.paint(f"Prompts that moved since {routing.base}", "bold")
    return [title, *style.cut(lines)] if lines else []


def _pairs(pairs: Sequence[Pair], style: Style) -> list[str]:
    shown = pairs if style.whole else pairs[: MAX_ROWS + 1]
    names = padded([" and ".join(pair.skills) for pair in shown], 64)
    lines = []
    for pair, name in zip(shown, names, strict=True):
        note = f" ({summary.pair_note(pair)})" if summary.pair_note(pair) else ""
        score = style.paint(f"{pair.score:.2f}", "warning" if pair.warned else "")
        terms = printable(", ".join(pair.shared_terms[:5]))
        lines.append(f"  {score}  {name}  {terms}{style.paint(note, 'dim')}")
    lines += [""] * (len(pairs) - len(shown))  # for `cut` to count
    return [style.paint("Closest pairs, and the words that they share", "bold"), *style.cut(lines)]


def _closing(report: Report, style: Style) -> list[str]:
    lines = [
        f"{style.paint(f'{part:<8}', 'bold')}  {printable(text)}"
        for part, text in summary.part_lines(report)
    ]
    word, counts = summary.verdict(report)
    lines += ["", f"{style.paint(word, 'good' if report.passed else 'error')}: {counts}."]
    if step := _next_step(report):
        lines.append(style.paint(f"Next: {step}", "dim"))
    return lines


def _next_step(report: Report) -> str | None:
    faults = [finding for finding in report.findings if finding.severity != "info"]
    if report.fixable:
        return f"`--fix` repairs {report.fixable:,} of these, and `--diff` shows how."
    if len(faults) > MAX_ROWS and report.skills is not None:
        return "fix these, or put them off with `--write-baseline` and see only new ones."
    if report.neighbours and report.pairs and not report.contest:
        from shlex import quote

        pair = next((pair for pair in report.pairs if pair.warned), report.pairs[0])
        names = quote(",".join(pair.skills))
        return f"`skill-evals overlap --skills {names}` shows a pair side by side."
    return f"`skill-evals rules {faults[0].rule}` explains the first." if faults else None
