"""`--verify-report`: a stored report beside a live run."""

from dataclasses import replace
from itertools import takewhile, zip_longest

from skill_evals.model.findings import Rule, Span, by_severity, severities
from skill_evals.model.report import Report
from skill_evals.reports import FORMATS, format_by_suffix, write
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
    from skill_evals.reports.terminal import Style

    renderings = {}
    for format in dict.fromkeys([format_by_suffix(path) or "markdown", *FORMATS]):
        renderings[format] = write(report, format, Style(whole=True))
        if matches(stored, renderings[format], report):
            return report
    format = max(renderings, key=lambda format: _shared_start(stored, renderings[format]))
    live = renderings[format]
    lines = zip_longest(*([line.rstrip() for line in text.splitlines()] for text in (stored, live)))
    line, (was, now) = next(((n, p) for n, p in enumerate(lines, 1) if p[0] != p[1]), (1, ("", "")))
    was, now = (f'"{shorten(text, 100)}"' if text else "nothing" for text in (was, now))
    message = f"the report is out of date: it has {was} where a live run has {now}"
    fix = f"Write it again, with `--format {format} --output` in place of `--verify-report`."
    finding = REPORT_OUTDATED.finding(report.profile, None, path, Span(0, 0, line, 1), message, fix)
    findings = by_severity([*report.findings, finding])
    return replace(report, findings=findings, rules=[*report.rules, REPORT_OUTDATED])


def _shared_start(stored: str, live: str) -> int:
    """How far two texts agree, which tells the stored one's format. A few characters are chance."""
    pairs = zip(*("".join(text[:200].split()) for text in (stored, live)), strict=False)
    shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    return shared if shared > 3 else 0
