"""SARIF 2.1.0, for code scanning services."""

import hashlib
from collections import Counter
from typing import Any
from urllib.parse import quote

from skill_evals.model.document import OUTCOME_RULES, Document
from skill_evals.model.findings import Rule
from skill_evals.reports.json import dumps
from skill_evals.util.text import printable
from skill_evals.util.version import __version__

_LEVELS = {"error": "error", "warning": "warning", "info": "note"}


def write(document: Document) -> str:
    """A result for each annotation."""
    results = []
    seen: Counter[str] = Counter()
    for finding in document.annotations:
        identity = f"{finding.rule}\0{finding.path}\0{finding.subject}"
        seen[identity] += 1
        digest = hashlib.sha256(identity.encode("utf-8", "backslashreplace")).hexdigest()[:16]
        uri = quote(finding.path, errors="surrogateescape")
        place = {
            "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": finding.line, "startColumn": finding.column},
        }
        result = {
            "ruleId": finding.rule,
            "level": _LEVELS[finding.severity],
            "message": _message(f"{finding.message}. {finding.fix}".rstrip()),
            "locations": [{"physicalLocation": place}],
            "partialFingerprints": {"skillEvals/v1": f"{digest}:{seen[identity]}"},
        }
        results.append(result)
    rules = list(map(_rule, document.rules))
    if document.findings is None:
        texts = OUTCOME_RULES.values()
        rules = [{"id": id, "shortDescription": _message(text)} for id, text in texts]
    driver = {"name": "skill-evals", "version": __version__, "rules": rules}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return dumps({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _message(text: str) -> dict[str, str]:
    """A SARIF message. In its plain text, square brackets could make a link."""
    return {"text": printable(text).replace("](", "] (")}


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": _message(rule.paragraphs[0]),
        "fullDescription": _message(" ".join(rule.paragraphs)),
        "help": _message(f"{' '.join(rule.paragraphs[1:])} See `skill-evals rules {rule.id}`."),
    }
