"""JUnit XML: a test for each skill, changed version and case. Only errors fail one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from skill_evals.model.findings import Finding
from skill_evals.model.report import Report
from skill_evals.reports.check.summary import case_status, row_names
from skill_evals.util.text import printable

_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def write(report: Report) -> str:
    """Each finding belongs to one test, so the file fails exactly when the run does."""
    root = Element("testsuites", name="skill-evals")
    told = {finding for skill in report.skills or () for finding in skill.findings}
    rest: dict[object, list[Finding]] = defaultdict(list)
    for finding in report.findings:
        if finding not in told:
            is_release = finding.from_base and not finding.subject
            rest[finding.skill if is_release else (finding.path, finding.subject)].append(finding)
    names = row_names(report)
    for skill in report.skills or ():
        _test(root, "lint", names[skill.path], skill.path, skill.findings)
    for row in report.versions.changed if report.versions else ():
        _test(root, "versions", row.skill, row.path, rest.pop(row.skill, []))
    for case in report.routing.cases if report.routing else ():
        findings = [] if case.passed and case.agent else rest.pop((case.path, case.id), [])
        name = f"{case.id} ({case.agent})" if case.agent else case.id
        test = _test(root, "routing", name, case.path, findings)
        if not case.passed and test.find("failure") is None:
            SubElement(test, "skipped", message=case_status(case))
    for first, *others in rest.values():
        _test(
            root, "catalog", f"{first.rule} {first.subject}".strip(), first.path, [first, *others]
        )
    return document(root)


def document(root: Element) -> str:
    """The suites as a file, each with its counts."""
    for element in (root, *root):
        element.attrib |= {name: str(len(list(element.iter(tag)))) for name, tag in _COUNTS.items()}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _test(root: Element, part: str, name: str, path: str, findings: Sequence[Finding]) -> Element:
    if len(root) == 0 or root[-1].get("name") != part:
        SubElement(root, "testsuite", name=part)
    test = SubElement(
        root[-1], "testcase", classname=part, name=printable(name), file=printable(path)
    )
    errors = [finding for finding in findings if finding.severity == "error"]
    if errors:
        failure = SubElement(
            test, "failure", message=printable(errors[0].message), type=errors[0].rule
        )
        failure.text = _lines(errors)
    if others := [finding for finding in findings if finding.severity != "error"]:
        SubElement(test, "system-out").text = _lines(others)
    return test


def _lines(findings: Sequence[Finding]) -> str:
    return "\n".join(
        printable(f"{f.location}: {f.severity}: {f.message}. {f.fix} [{f.rule}]") for f in findings
    )
