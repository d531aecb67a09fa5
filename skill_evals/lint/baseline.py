"""Findings that a team has put off, so that only new ones fail a run.

An entry holds no line and no wording, so it outlives edits to the skill and upgrades of this tool.
"""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from skill_evals.config import Settings
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.json_reader import JsonDocument
from skill_evals.documents.schema import violations
from skill_evals.model.findings import Finding, Rule, severities
from skill_evals.util.files import write_output
from skill_evals.util.paths import display
from skill_evals.util.text import code

BASELINE_NAME = "skill-evals-baseline.json"
FORMAT_VERSION = 1

BASELINE_STALE = Rule(
    "baseline-stale",
    "report",
    severities("info"),
    """The baseline has an entry for a finding that is gone.

    While the entry stays, it would hide the same fault if that came back.
    """,
    bad="(an entry for a link that has been fixed)",
    good="(a baseline that was written again after the fix)",
)


class BaselineEntry(NamedTuple):
    """A finding's identity. `path` starts from the baseline's folder."""

    path: str
    rule: str
    subject: str


# Whether this run looked for the findings of a rule in the file at an absolute path.
Scope = Callable[[str, str], bool]


class Baseline:
    """A baseline file. Each of its entries hides one finding."""

    def __init__(self, settings: Settings, to_write: bool = False) -> None:
        self.path = settings.baseline or os.path.join(settings.root, BASELINE_NAME)
        self.hidden = 0
        self._profile = settings.profile
        self._folder = os.path.dirname(self.path)
        self._stored: Counter[BaselineEntry] = Counter()
        self._position: dict[BaselineEntry, int] = {}
        if os.path.lexists(self.path) or (settings.baseline and not to_write):
            self._read()
        self._unused = self._stored.copy()

    def has(self, finding: Finding) -> bool:
        """Whether some entry is for this finding."""
        return bool(self._stored) and self._entry(finding) in self._stored

    def hides(self, finding: Finding) -> bool:
        """Whether an entry that has not been used yet is for this finding. That uses it."""
        if not self._stored or finding.from_base or self._unused[self._entry(finding)] < 1:
            return False
        self._unused[self._entry(finding)] -= 1
        self.hidden += 1
        return True

    def stale(self, scope: Scope) -> Iterator[Finding]:
        """A note for each entry that the run could have used, and did not."""
        for entry in +self._unused:
            if self._in_scope(entry, scope):
                about = f" about {code(entry.subject)}" if entry.subject else ""
                message = f"`{entry.rule}`{about} no longer applies to {code(entry.path)}"
                at = self._file.span(("findings", self._position[entry]))
                fix = "Run `--write-baseline` again, or delete the entry."
                yield BASELINE_STALE.finding(self._profile, None, self.path, at, message, fix)

    def write(self, findings: Iterable[Finding], scope: Scope) -> None:
        """Record these findings. Entries for what the run did not look at stay."""
        kept = Counter({e: n for e, n in self._stored.items() if not self._in_scope(e, scope)})
        entries = kept | Counter(self._entry(f) for f in findings if not f.from_base)
        rows = [
            {"path": entry.path, "rule": entry.rule, "subject": entry.subject, "count": number}
            for entry, number in sorted(entries.items())
        ]
        lines = [f"    {json.dumps(row, ensure_ascii=False)}" for row in rows]
        body = "\n" + ",\n".join(lines) + "\n  " if lines else ""
        text = f'{{\n  "format_version": {FORMAT_VERSION},\n  "findings": [{body}]\n}}\n'
        write_output(self.path, text.encode("utf-8", "backslashreplace"))

    def _entry(self, finding: Finding) -> BaselineEntry:
        return BaselineEntry(display(finding.path, self._folder), finding.rule, finding.subject)

    def _in_scope(self, entry: BaselineEntry, scope: Scope) -> bool:
        return scope(entry.rule, os.path.normpath(os.path.join(self._folder, entry.path)))

    def _read(self) -> None:
        self._file = DataFile(self.path, JsonDocument).required()
        data = self._file.data
        if not _is_as_written(data) and (fault := next(violations(data, "baseline"), None)):
            raise self._file.problem(*fault).fatal(self.path)
        for position, item in enumerate(data["findings"]):
            entry = BaselineEntry(item["path"], item["rule"], item.get("subject", ""))
            self._stored[entry] += item.get("count", 1)
            self._position.setdefault(entry, position)


def _is_as_written(data: Any) -> bool:
    """Whether the file is just as `write` leaves it: a hook then needs no jsonschema."""
    if not isinstance(data, dict) or data.get("format_version") != FORMAT_VERSION:
        return False
    shape = {"path": str, "rule": str, "subject": str, "count": int}
    return isinstance(data.get("findings"), list) and all(
        isinstance(item, dict) and {key: type(value) for key, value in item.items()} == shape
        for item in data["findings"]
    )
