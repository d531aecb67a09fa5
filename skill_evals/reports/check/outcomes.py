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
    """The outcomes, and the findings with paths from the repository, as CI services expect."""
    findings = [replace(f, path=summary.from_root(report, f.path)) for f in report.findings]
    outcomes = list(_outcomes(report))
    return summary.document(report)._replace(
        outcomes=outcomes, findings=findings, rules=report.rules, root=report.root
    )


def _outcomes(report: Report) -> Iterator[Outcome]:
    """The tests. Each finding belongs to one, so that a test fails exactly when the run does."""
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
    if report.versions:
        for row in report.versions.changed:
            yield _outcome("versions", row.skill, row.path, rest.pop(row.skill, []))
    cases = report.routing.cases if report.routing else ()
    for case in cases:
        findings = [] if case.passed and case.agent else rest.pop(CaseRef(case.path, case.id), [])
        outcome = _outcome("routing", summary.with_agent(case.id, case.agent), case.path, findings)
        if not case.passed and outcome.status != "fail":
            outcome = outcome._replace(status="skip", message=summary.case_status(case))
        yield outcome
    for findings in rest.values():
        first = findings[0]
        yield _outcome("catalog", f"{first.rule} {first.subject}".strip(), first.path, findings)


def _outcome(part: str, name: str, path: str, findings: Sequence[Finding]) -> Outcome:
    """A test with these findings. Only errors fail it."""
    errors = [finding for finding in findings if finding.severity == "error"]
    output = _lines([finding for finding in findings if finding.severity != "error"])
    outcome = Outcome(part, name, "pass", path, details=_lines(errors), output=output)
    if not errors:
        return outcome
    first = errors[0]
    return outcome._replace(status="fail", message=printable(first.message), rule=first.rule)


def _lines(findings: Sequence[Finding]) -> str:
    return "\n".join(
        printable(f"{f.location}: {f.severity}: {f.message}. {f.fix} [{f.rule}]") for f in findings
    )
