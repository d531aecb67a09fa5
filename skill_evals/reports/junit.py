"""JUnit XML. A test that could not run is an `error`, never a `failure`."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from skill_evals.model.document import Document, Outcome
from skill_evals.util.text import printable

_TAGS = {"fail": "failure", "error": "error", "skip": "skipped"}
_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def write(document: Document) -> str:
    """A suite for each group of outcomes, with its counts."""
    root = Element("testsuites", name="skill-evals")
    suites: dict[str, Element] = {}
    for outcome in document.outcomes:
        if outcome.group not in suites:
            suites[outcome.group] = SubElement(root, "testsuite", name=printable(outcome.group))
        suites[outcome.group].append(_test_case(outcome))
    for element in (root, *root):
        element.attrib |= {name: str(len(list(element.iter(tag)))) for name, tag in _COUNTS.items()}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _test_case(outcome: Outcome) -> Element:
    names = {"classname": outcome.group, "name": outcome.name, "file": outcome.path}
    test = Element("testcase", {key: printable(name) for key, name in names.items()})
    if outcome.seconds is not None:
        test.set("time", f"{outcome.seconds:.3f}")
    if outcome.output:
        SubElement(test, "system-out").text = _lines(outcome.output)
    if tag := _TAGS.get(outcome.status):
        result = Element(tag, message=_lines(outcome.message.partition("\n")[0]))
        if outcome.rule:
            result.set("type", outcome.rule)
        result.text = _lines(outcome.message if outcome.details is None else outcome.details)
        test.insert(len(test) if outcome.status == "skip" else 0, result)
    return test


def _lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
