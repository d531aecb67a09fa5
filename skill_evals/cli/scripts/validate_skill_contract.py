"""The ten checks of the contract, a line a skill."""

import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from skill_evals.catalog.skill import Skill
from skill_evals.check.unread import warn_of_unread
from skill_evals.cli import options, progress
from skill_evals.cli.destinations import checked_destinations
from skill_evals.cli.output import emit, wants_colour, write_stderr
from skill_evals.cli.reporting import stored_report, with_verification
from skill_evals.cli.scripts.shared import parser_for, selection_of
from skill_evals.cli.warnings import printed_warnings
from skill_evals.lint.checklist import contract_verdicts, skill_result, worst_status
from skill_evals.lint.context import Context
from skill_evals.lint.engine import Hit, LintResult, catalog_hits, skill_hits
from skill_evals.lint.rules import RULES
from skill_evals.lint.run import lint_batch, unpacked
from skill_evals.model.findings import by_severity
from skill_evals.model.report import Report
from skill_evals.reports import render, terminal
from skill_evals.reports.check.console import finding_blocks
from skill_evals.reports.check.data import finding_data
from skill_evals.reports.json import FORMAT_VERSION, attributes, dumps
from skill_evals.util.cache import cache_in
from skill_evals.util.paths import display
from skill_evals.util.text import printable

# Besides the contract's rules: faults that it would pass in silence. They change no verdict.
_EXTRA_RULES = (
    "byte-order-mark",
    "description-cut",
    "folder-unreadable",
    "name-folder-mismatch",
    "odd-space",
)
_RULES = [rule for rule in RULES if rule.contract or rule.id in _EXTRA_RULES]


@printed_warnings("warning")
def run(argv: Sequence[str]) -> int:
    """Check the skills, and give the exit status."""
    purpose = "Check each SKILL.md against the contract, a house style of ten checks."
    parser = parser_for("validate_skill_contract", purpose)
    options.add_skills(parser, "check these skills only")
    parser.add_argument("--strict", action="store_true", help="fail on what otherwise warns")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--markdown", metavar="PATH", help="also write the compliance report here")
    options.add_verify(parser)
    args = parser.parse_args(argv)
    with checked_destinations(args):
        return _validate(args)


def _validate(args: Namespace) -> int:
    stored = stored_report(args.verify_report, args.markdown)
    selection = selection_of(args, profile="strict" if args.strict else "contract")
    warn_of_unread(selection, skills=())
    settings = selection.settings
    context = Context(settings, selection.found, selection.root)
    with cache_in(selection.cache_folder), progress.shown():
        batch = lint_batch(selection.skills, lambda skill: _hits(skill, context), settings.profile)
        with closing(batch):
            found = zip(selection.skills, batch.results(), strict=True)
        linted = [LintResult(skill, settings, unpacked(hits)) for skill, hits in found]
    rows = [_row(result) for result in linted]
    skills = tuple(map(skill_result, linted))
    findings = [finding for skill in skills for finding in skill.findings]
    findings += [hit.finding for _, hit in catalog_hits(context, _RULES)]
    ordered = by_severity(findings)
    report = Report(
        settings.profile, len(rows), ordered, skills, cwd=os.getcwd(), root=selection.root
    )
    if args.markdown:
        emit(render(report, "markdown"), args.markdown)
    verified = with_verification(report, args.verify_report, stored)

    tally = Counter(row["status"] for row in rows)
    summary = {"total": len(rows), **{status: tally[status] for status in ("pass", "warn", "fail")}}
    if args.json:
        summary["strict"] = args.strict
        emit(dumps({"format_version": FORMAT_VERSION, "summary": summary, "skills": rows}))
    else:
        first = "Summary: " + " ".join(f"{key}={number}" for key, number in summary.items())
        emit(terminal.joined([[first, *map(_line, rows)]]), for_people=True)
    details = [f for f in verified.findings if not args.json or f.skill is None]
    if details:
        style = terminal.Style(wants_colour(sys.stderr))
        write_stderr("\n" + terminal.joined(list(finding_blocks(details, style))))
    return 1 if tally["fail"] or verified is not report else 0


def _hits(skill: Skill, context: Context) -> list[Hit]:
    return [
        hit if hit.rule.contract else hit._replace(finding=replace(hit.finding, severity="warning"))
        for hit in skill_hits(skill, context, _RULES)
    ]


def _row(result: LintResult) -> dict[str, Any]:
    skill = result.skill
    verdicts = contract_verdicts(result)
    failed = [check for check, verdict in verdicts.items() if verdict.status == "fail"]
    return {
        "skill": skill.folder_name,
        "skill_type": skill.skill_type,
        "path": display(skill.path),
        "status": worst_status(verdict.status for verdict in verdicts.values()),
        "line_count": skill.source.line_count,
        "required_failures": [check for check in failed if verdicts[check].required],
        "warnings": [check for check, verdict in verdicts.items() if verdict.status == "warn"],
        "optional_failures": [check for check in failed if not verdicts[check].required],
        "checks": {name: attributes(v, "status required message") for name, v in verdicts.items()},
        "findings": [finding_data(finding) for finding in result.findings],
    }


def _line(row: Mapping[str, Any]) -> str:
    """The status, the first cause, and the checks that did not pass."""
    line = f"{row['status'].upper()} {row['skill']} [{row['skill_type']}]"
    if row["findings"]:
        first = min(row["findings"], key=lambda finding: finding["severity"] != "error")
        line += " {path}:{line}: {message}".format(**first)
    if checks := row["required_failures"] + row["warnings"]:
        line += f" ({', '.join(checks)})"
    return printable(line)
