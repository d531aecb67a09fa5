"""`--verify-report`: a stored report beside a live run."""

from __future__ import annotations

from dataclasses import replace
from itertools import zip_longest

from skill_evals.model.findings import Rule, Span, by_severity, severities
from skill_evals.model.report import Report
from skill_evals.reports import render
from skill_evals.util.text import shorten

REPORT_OUTDATED = Rule(
    "report-outdated",
    "report",
    severities("error"),
    """The file given to `--verify-report` does not match a live run.

    The skills have changed since it was written, or it was written with other options.
    """,
    bad="(a report from before the last edit)",
    good="(a report that was written again after the last edit)",
)


def verified(report: Report, path: str, stored: str) -> Report:
    """The report, with one more error if `stored`, the text of `path`, is not a rendering of it."""
    from skill_evals.reports.check.stamp import matches

    format = {"{": "json", "<": "html"}.get(stored.lstrip()[:1], "markdown")
    live = render(report, format)
    if matches(stored, live, report):
        return report
    lines = zip_longest(*([line.rstrip() for line in text.splitlines()] for text in (stored, live)))
    line, (was, now) = next(((n, p) for n, p in enumerate(lines, 1) if p[0] != p[1]), (1, ("", "")))
    was, now = (f'"{shorten(text, 100)}"' if text else "nothing" for text in (was, now))
    message = f"the report is out of date: it has {was} where a live run has {now}"
    fix = f"Write it again, with `--format {format} --output` in place of `--verify-report`."
    finding = REPORT_OUTDATED.finding(report.profile, None, path, Span(0, 0, line, 1), message, fix)
    return replace(
        report,
        findings=by_severity([*report.findings, finding]),
        rules=[*report.rules, REPORT_OUTDATED],
    )
