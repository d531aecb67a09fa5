"""A Scorecard for the programs that read CI results."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement

from skill_evals.model.document import Document
from skill_evals.model.findings import Finding
from skill_evals.reports import github as workflow
from skill_evals.reports import junit as junit_file
from skill_evals.reports import sarif as sarif_log
from skill_evals.reports.check.terminal import joined
from skill_evals.util.paths import display
from skill_evals.util.text import printable

_RULES = {"fail": "test-failed", "error": "could-not-run"}
_MEANINGS = {"fail": "A case or a gate failed.", "error": "A case has no verdict."}
_TAGS = {"fail": "failure", "error": "error", "skip": "skipped"}


def _findings(card: Document) -> list[tuple[Finding, str]]:
    found = []
    for outcome in card.outcomes:
        if rule := _RULES.get(outcome.status):
            path, name = display(outcome.path, card.root), f"{outcome.group}: {outcome.name}"
            place, message = (path, outcome.line, 1), f"{name}: {outcome.message}".rstrip(". :")
            found.append((Finding(rule, "error", None, *place, message, "", subject=name), path))
    return found


def github(card: Document) -> str:
    """An annotation on each case that did not pass."""
    lines = (f"{workflow.annotation(*placed)}\n" for placed in _findings(card))
    return "".join(lines) + joined([[printable(f"{card.verdict}: {card.headline}")]])


def sarif(card: Document) -> str:
    """A result for each case that did not pass."""
    rules = [{"id": _RULES[key], "shortDescription": {"text": _MEANINGS[key]}} for key in _RULES]
    return sarif_log.document(_findings(card), rules)


def junit(card: Document) -> str:
    """A case that could not run is an `error`, never a `failure`."""
    root = Element("testsuites", name="skill-evals")
    suites: dict[str, Element] = {}
    for outcome in card.outcomes:
        group, path = printable(outcome.group), printable(display(outcome.path, card.root))
        if group not in suites:
            suites[group] = SubElement(root, "testsuite", name=group)
        test = SubElement(
            suites[group], "testcase", classname=group, name=printable(outcome.name), file=path
        )
        if outcome.seconds is not None:
            test.set("time", f"{outcome.seconds:.3f}")
        if tag := _TAGS.get(outcome.status):
            lines = [printable(line) for line in outcome.message.split("\n")]
            SubElement(test, tag, message=lines[0]).text = "\n".join(lines)
    return junit_file.document(root)
