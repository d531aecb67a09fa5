"""SARIF 2.1.0, with all that GitHub's code scanning requires and within its limits.

A result ends where its fault does, or else with its line, and columns count code points. Its
`primaryLocationLineHash` is the one that `upload-sarif` computes, so an alert stays the same when
its line moves.
"""

import gzip
import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any
from urllib.parse import quote

from skill_evals.model.document import OUTCOME_RULES, Document
from skill_evals.model.findings import Finding
from skill_evals.reports.json import dumps
from skill_evals.reports.locations import Location, located
from skill_evals.reports.regions import FileLines
from skill_evals.util.text import printable, shorten
from skill_evals.util.version import __version__

# GitHub rejects a whole file that is over one of the first two.
MAX_RESULTS = 25_000
MAX_GZIPPED_BYTES = 10_000_000
MAX_DESCRIPTION = 1024

_LEVELS = {"error": "error", "warning": "warning", "info": "note"}


def write(document: Document, warn: Callable[[str], None] | None = None) -> str:
    """A result for each annotation. If some do not fit, the log says so, and `warn` is told."""
    total = len(document.annotations)
    results = _results(list(islice(located(document), MAX_RESULTS)))
    while True:
        notice = _left_out(len(results), total)
        text = _log(_rules(document), results, notice)
        data = text.encode("utf-8", "backslashreplace")
        size = len(gzip.compress(data, 6)) if len(data) > MAX_GZIPPED_BYTES else 0
        if size <= MAX_GZIPPED_BYTES:
            break
        del results[int(len(results) * 0.95 * MAX_GZIPPED_BYTES / size) :]
    if notice and warn:
        warn(notice)
    return text


def _left_out(kept: int, total: int) -> str:
    if kept == total:
        return ""
    return (
        f"The SARIF has only the {kept:,} gravest of {total:,} results, since GitHub takes at most "
        f"{MAX_RESULTS:,}, in {MAX_GZIPPED_BYTES / 1e6:g} MB gzipped. `--format json` has them all."
    )


def _log(rules: Sequence[object], results: Sequence[object], notice: str) -> str:
    run: dict[str, Any] = {
        "tool": {"driver": {"name": "skill-evals", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "originalUriBaseIds": {"%SRCROOT%": {"description": _message("The repository's top.")}},
        "results": results,
    }
    if notice:
        notes = [{"level": "warning", "message": _message(notice)}]
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": notes}]
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return dumps({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _results(annotations: Sequence[tuple[Finding, Location]]) -> list[dict[str, Any]]:
    """The results in the same order. Each file is read once, and one at a time."""
    fingerprints = _fingerprints([finding for finding, _ in annotations])
    by_file: dict[str, dict[int, tuple[Finding, Location]]] = defaultdict(dict)
    for index, (finding, location) in enumerate(annotations):
        by_file[location.disk_path][index] = finding, location
    results = {}
    for path, own in by_file.items():
        file = FileLines(path, {location.start(finding)[0] for finding, location in own.values()})
        for index, (finding, location) in own.items():
            results[index] = _result(finding, location, file, fingerprints[index])
    return [results[index] for index in sorted(results)]


def _fingerprints(findings: Sequence[Finding]) -> list[str]:
    """Our own fingerprints, which hold through any edit of the file."""
    seen: Counter[str] = Counter()
    fingerprints = []
    for finding in findings:
        identity = f"{finding.rule}\0{finding.path}\0{finding.subject}"
        seen[identity] += 1
        digest = hashlib.sha256(identity.encode("utf-8", "backslashreplace")).hexdigest()[:16]
        fingerprints.append(f"{digest}:{seen[identity]}")
    return fingerprints


def _result(
    finding: Finding, location: Location, file: FileLines, fingerprint: str
) -> dict[str, Any]:
    line, column = location.start(finding)
    end = file.end(line, column, finding.span_length) if location.has_lines else (line, column)
    uri = quote(location.path, errors="surrogateescape")
    place = {
        "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
        "region": {
            "startLine": line,
            "startColumn": column,
            "endLine": end[0],
            "endColumn": end[1],
        },
    }
    sentences = (f"{finding.message}.", finding.fix, location.origin(finding))
    return {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.severity],
        "message": _message(" ".join(filter(None, sentences))),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {
            # GitHub reads no other key, so what has no line gets our own value here.
            "primaryLocationLineHash": file.hashes.get(line, fingerprint),
            "skillEvals/v1": fingerprint,
        },
    }


def _message(text: str) -> dict[str, str]:
    """A SARIF message. In its plain text, square brackets could make a link."""
    return {"text": printable(text).replace("](", "] (")}


def _rules(document: Document) -> list[dict[str, Any]]:
    if document.findings is None:
        return [_rule(rule.id, [rule.summary], rule.help) for rule in OUTCOME_RULES.values()]
    rules = []
    for rule in document.rules:
        help = " ".join([*rule.paragraphs[1:], f"See `skill-evals rules {rule.id}`."])
        rules.append(_rule(rule.id, rule.paragraphs, help))
    return rules


def _rule(id: str, paragraphs: Sequence[str], help: str) -> dict[str, Any]:
    return {
        "id": id,
        "shortDescription": _description(paragraphs[0]),
        "fullDescription": _description(" ".join(paragraphs)),
        "help": _message(help),
    }


def _description(text: str) -> dict[str, str]:
    return {"text": shorten(_message(text)["text"], MAX_DESCRIPTION)}
