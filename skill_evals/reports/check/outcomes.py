"""A Report for CI services: its findings, and a test for each skill, changed version and case."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skill_evals.model.document import Document, Outcome
from skill_evals.model.findings import Finding
from skill_evals.model.report import Report
from skill_evals.model.score import CaseRef
from skill_evals.reports.check import summary
from skill_evals.util.text import printable


def to_document(report: Report) -> Document:
    """The findings' paths start from the repository, which is what such services expect."""
    findings = [replace(f, path=summary.from_root(report, f.path)) for f in report.findings]
    outcomes = list(_outcomes(report))
    return summary.document(report)._replace(
        outcomes=outcomes, findings=findings, rules=report.rules
    )


def _outcomes(report: Report) -> Iterator[Outcome]:
    """Each finding belongs to one test, so that a test fails exactly when the run does."""
    of_skills = {finding for skill in report.skills or () for finding in skill.findings}
    rest: dict[CaseRef | str | None, list[Finding]] = defaultdict(list)
    for finding in report.findings:
        if finding not in of_skills:
            is_release = finding.from_base and not finding.subject
            key = finding.skill if is_release else CaseRef(finding.path, finding.subject)
            rest[key].append(finding)
    names = summary.row_names(report)
    for skill in report.skills or ():
        yield _outcome("lint", names[skill.path], skill.path, skill.findings)
    for row in report.versions.changed if report.versions else ():
        yield _outcome("versions", row.skill, row.path, rest.pop(row.skill, []))
    for case in report.routing.cases if report.routing else ():
        findings = [] if case.passed and case.agent else rest.pop(CaseRef(case.path, case.id), [])
        name = f"{case.id} ({case.agent})" if case.agent else case.id
        outcome = _outcome("routing", name, case.path, findings)
        if not case.passed and outcome.status != "fail":
            outcome = outcome._replace(status="skip", message=summary.case_status(case))
        yield outcome
    for findings in rest.values():
        first = findings[0]
        yield _outcome("catalog", f"{first.rule} {first.subject}".strip(), first.path, findings)


def _outcome(part: str, name: str, path: str, findings: Sequence[Finding]) -> Outcome:
    """Only errors fail a test."""
    errors = [finding for finding in findings if finding.severity == "error"]
    output = _lines([finding for finding in findings if finding.severity != "error"])
    outcome = Outcome(part, name, "pass", path, details=_lines(errors), output=output)
    if not errors:
        return outcome
    return outcome._replace(
        status="fail", message=printable(errors[0].message), rule=errors[0].rule
    )


def _lines(findings: Sequence[Finding]) -> str:
    return "\n".join(
        printable(f"{f.location}: {f.severity}: {f.message}. {f.fix} [{f.rule}]") for f in findings
    )
