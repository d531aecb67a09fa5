"""SARIF 2.1.0, for code scanning services."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from skill_evals.model.findings import Finding, Rule
from skill_evals.model.report import Report
from skill_evals.reports.check.summary import from_root
from skill_evals.reports.json import dumps
from skill_evals.util.text import printable
from skill_evals.util.version import __version__

_LEVELS = {"error": "error", "warning": "warning", "info": "note"}


def write(report: Report) -> str:
    """Paths start from the repository, which is what such services expect."""
    placed = [(finding, from_root(report, finding.path)) for finding in report.findings]
    return document(placed, list(map(_rule, report.rules)))


def document(findings: Sequence[tuple[Finding, str]], rules: Sequence[object]) -> str:
    """A log of findings, each with its path."""
    results = []
    seen: Counter[str] = Counter()
    for finding, path in findings:
        identity = f"{finding.rule}\0{path}\0{finding.subject}"
        seen[identity] += 1
        digest = hashlib.sha256(identity.encode("utf-8", "backslashreplace")).hexdigest()[:16]
        place = {
            "artifactLocation": {
                "uri": quote(path, errors="surrogateescape"),
                "uriBaseId": "%SRCROOT%",
            },
            "region": {"startLine": finding.line, "startColumn": finding.column},
        }
        results.append(
            {
                "ruleId": finding.rule,
                "level": _LEVELS[finding.severity],
                "message": _message(f"{finding.message}. {finding.fix}".rstrip()),
                "locations": [{"physicalLocation": place}],
                "partialFingerprints": {"skillEvals/v1": f"{digest}:{seen[identity]}"},
            }
        )
    driver = {
        "name": "skill-evals",
        "version": __version__,
        "rules": rules,
    }
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return dumps({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _message(text: str) -> dict[str, str]:
    """In SARIF's plain text, square brackets can make a link."""
    return {"text": printable(text).replace("](", "] (")}


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": _message(rule.paragraphs[0]),
        "fullDescription": _message(" ".join(rule.paragraphs)),
        "help": _message(f"{' '.join(rule.paragraphs[1:])} See `skill-evals rules {rule.id}`."),
    }
