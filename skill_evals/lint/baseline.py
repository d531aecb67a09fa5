"""Findings that a team has put off, so that only new ones fail a run.

An entry holds no line and no wording, so it outlives edits to the skill and upgrades of this tool.
It follows its skill through a rename, and covers an overrun only up to the size that it had.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Protocol

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.config import Settings
from skill_evals.lint.baseline_file import BaselineEntry, BaselineFile, BaselineRow
from skill_evals.lint.fingerprints import Fingerprint, fingerprint, successors
from skill_evals.model.findings import Finding, Rule, severities
from skill_evals.util.paths import display, upwards
from skill_evals.util.text import code

BASELINE_NAME = "skill-evals-baseline.json"
# These are about several skills, and reported at whichever is the largest or the first today.
_BUDGET = "listing-budget"
_OF_PAIRS = ("skills-overlap", "phrases-copied")

BASELINE_STALE = Rule(
    "baseline-stale",
    "report",
    severities("info"),
    """The baseline has an entry for a finding that is gone, or has outgrown it.

    While the entry stays, it would hide the same fault if that came back. An entry for something
    that is too long covers it up to the size that it had.
    """,
    bad="(an entry for a link that has been fixed)",
    good="(a baseline that was written again after the fix)",
)


# Whether this run looked for the findings of a rule in the file at an absolute path.
Scope = Callable[[str, str], bool]


class BaselineHistory(Protocol):
    """The skills as they were when a baseline was written, for what its file does not say."""

    def skill_in(self, folder: str) -> Skill | None:
        """The skill that was in a folder, if that is known."""

    def findings(self, rule: str, path: str) -> Sequence[Finding]:
        """What a rule found then in the file at an absolute path."""


def baseline_path(settings: Settings) -> str:
    """Where the baseline is, or would be."""
    return settings.baseline or os.path.join(settings.root, BASELINE_NAME)


class Baseline:
    """A baseline beside today's `catalog`. Each of its entries hides one finding."""

    def __init__(
        self,
        settings: Settings,
        catalog: Catalog,
        history: BaselineHistory,
        to_write: bool = False,
    ) -> None:
        self.path = baseline_path(settings)
        self.stored = BaselineFile(self.path, optional=to_write or not settings.baseline)
        self.hidden = 0
        self._profile = settings.profile
        self._folder = os.path.dirname(self.path)
        self._catalog = catalog
        self._history = history
        self._used: Counter[BaselineRow] = Counter()
        self._outgrown: dict[BaselineRow, int] = {}

    def has(self, finding: Finding) -> bool:
        """Whether some entry is for this finding, which may be of a skill before its rename."""
        return bool(self._rows_for(finding)) or self._entry(finding) in self._written

    def hides(self, finding: Finding) -> bool:
        """Whether an entry that has not been used yet covers this finding. That uses it."""
        for row in self._rows_for(finding):
            if self._used[row] < row.count:
                if growth := self._growth(finding, row):
                    self._outgrown[row] = growth
                    continue
                self._used[row] += 1
                self.hidden += 1
                return True
        return False

    def stale(self, scope: Scope) -> Iterator[Finding]:
        """A note for each entry that the run could have used, and did not."""
        for row, entry in self._entries.items():
            rule = f"`{entry.rule}`" + (f" about {code(entry.subject)}" if entry.subject else "")
            if growth := self._outgrown.get(row):
                message = f"{rule} in {code(entry.path)} has grown by {growth:,} since this entry"
                fix = "Cut it back, or run `--write-baseline` to put off the new size."
            elif self._used[row] < row.count and self._in_scope(entry, scope):
                message = f"{rule} no longer applies to {code(entry.path)}"
                fix = "Run `--write-baseline` again, or delete the entry."
            else:
                continue
            at = self.stored.file.span(("findings", row.position))
            yield BASELINE_STALE.finding(self._profile, None, self.path, at, message, fix)

    def rewritten(self, findings: Iterable[Finding], scope: Scope) -> bytes:
        """The file with these findings. Entries for what the run did not look at stay."""
        found: dict[Hashable, BaselineRow] = {}  # by the stored row, or else by the entry
        for finding in (finding for finding in findings if not finding.from_base):
            entry = self._entry(finding)
            rows = self._rows_for(finding)
            free = (row for row in rows if row not in found or found[row].count < row.count)
            old = next(free, None) or next((r for r in rows if found[r].entry == entry), None)
            new = BaselineRow(entry, count=0, size=finding.size, data=old.data if old else {})
            row = found.setdefault(old or entry, new)
            row.count += 1
            row.size = max(filter(None, (row.size, finding.size)), default=None)
        for old, entry in self._entries.items():
            if not self._in_scope(entry, scope):
                row = found.setdefault(old, replace(old, entry=entry))
                row.count = max(row.count, old.count)
        return self.stored.rewritten(found.values(), self._fingerprints(found.values()))

    def _rows_for(self, finding: Finding) -> Sequence[BaselineRow]:
        if not self.stored.rows or finding.from_base:
            return ()
        entry = self._entry(finding)
        rows = self._by_meaning.get(_meaning(entry)) or self._by_meaning.get(_in_budget(entry), [])
        return sorted(rows, key=lambda row: self._entries[row] != entry)

    def _growth(self, finding: Finding, row: BaselineRow) -> int:
        """By how much the finding is larger than when the row was written, if that is known."""
        if finding.size is None:
            return 0
        size = row.size
        if size is None:
            earlier = self._history.findings(row.entry.rule, self._absolute(row.entry.path))
            size = next((f.size for f in earlier if f.subject == row.entry.subject), None)
        return 0 if size is None else max(finding.size - size, 0)

    @cached_property
    def _written(self) -> set[BaselineEntry]:
        return {row.entry for row in self.stored.rows}

    @cached_property
    def _by_meaning(self) -> Mapping[Hashable, list[BaselineRow]]:
        rows = defaultdict(list)
        for row, entry in self._entries.items():
            rows[_meaning(entry)].append(row)
            if _in_budget(entry) != _in_budget(row.entry):
                rows[_in_budget(entry)].append(row)  # its folder or plugin may have a new name
            if entry.rule == "file-too-long":
                rows[entry._replace(rule="file-long")].append(row)  # what a shorter one gets
            if entry.rule == "path-missing":  # once also the rule for a link beside SKILL.md
                rows[entry._replace(rule="link-broken")].append(row)
        return rows

    @cached_property
    def _entries(self) -> Mapping[BaselineRow, BaselineEntry]:
        """The entry of each row, with today's paths and names."""
        moves = self._moves()
        if not moves:
            return {row: row.entry for row in self.stored.rows}
        names = {os.path.basename(folder): skill for folder, skill in moves.items()}
        entries = {}
        for row in self.stored.rows:
            entry = row.entry
            path = self._absolute(entry.path)
            if folder := next(filter(moves.__contains__, upwards(path)), None):
                is_skill = path.lower() == os.path.join(folder, SKILL_FILE).lower()
                skill = moves[folder]
                moved = skill.path if is_skill else skill.folder + path[len(folder) :]
                entry = entry._replace(path=display(moved, self._folder))
            if entry.rule in _OF_PAIRS and (other := names.get(_name_in(entry.subject))):
                entry = entry._replace(subject=self._catalog.label(other))
            entries[row] = entry
        return entries

    def _moves(self) -> dict[str, Skill]:
        """Today's skill for each folder that the baseline knows a skill by, and that is gone."""
        known = {
            os.path.dirname(self._absolute(path)): known
            for path, known in self.stored.fingerprints.items()
        }
        paths = {self._absolute(row.entry.path) for row in self.stored.rows}
        paths = {path for path in paths if os.path.basename(path).lower() == SKILL_FILE.lower()}
        folders = known.keys() | set(map(os.path.dirname, paths))
        today = {skill.folder: skill for skill in self._catalog.skills}
        others = {folder: skill for folder, skill in today.items() if folder not in folders}
        moves = {}
        gone = {}
        for folder in sorted(folders - today.keys()) if others else ():
            if linked := others.pop(os.path.realpath(folder), None):  # a link was left behind
                moves[folder] = linked
            elif not os.path.lexists(os.path.join(folder, SKILL_FILE)):
                gone[folder] = known.get(folder) or self._earlier_fingerprint(folder)
        return moves | successors(gone, others.values()) if gone else moves

    def _earlier_fingerprint(self, folder: str) -> Fingerprint:
        skill = self._history.skill_in(folder)
        return fingerprint(skill) if skill else Fingerprint(os.path.basename(folder))

    def _fingerprints(self, rows: Iterable[BaselineRow]) -> dict[str, Fingerprint]:
        """Those of the rows' skills. One that the run did not see keeps what it had."""
        stored = self.stored.fingerprints
        unseen = {os.path.dirname(self._absolute(path)): path for path in stored}
        unseen_by_name = {os.path.basename(folder): path for folder, path in unseen.items()}
        skills: list[Skill] = []
        kept: list[str | None] = []
        for entry in (row.entry for row in rows):
            path = self._absolute(entry.path)
            if skill := self._catalog.holder(path):
                skills.append(skill)
            else:
                kept.append(next(filter(None, map(unseen.get, upwards(path))), None))
            if entry.rule in _OF_PAIRS and (named := self._catalog.named(entry.subject)):
                skills += named
            elif entry.rule in _OF_PAIRS:
                kept.append(unseen_by_name.get(_name_in(entry.subject)))
        fresh = {display(skill.path, self._folder): fingerprint(skill) for skill in set(skills)}
        return {path: stored[path] for path in kept if path} | fresh

    def _entry(self, finding: Finding) -> BaselineEntry:
        return BaselineEntry(display(finding.path, self._folder), finding.rule, finding.subject)

    def _absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._folder, path))

    def _in_scope(self, entry: BaselineEntry, scope: Scope) -> bool:
        return scope(entry.rule, self._absolute(entry.path))


def _meaning(entry: BaselineEntry) -> Hashable:
    """What two entries share if they are for one fault."""
    if entry.rule == _BUDGET:
        return entry.rule, entry.subject
    if entry.rule in _OF_PAIRS:
        own = os.path.basename(os.path.dirname(entry.path))
        return entry.rule, frozenset((own, _name_in(entry.subject)))
    return entry


def _in_budget(entry: BaselineEntry) -> Hashable:
    """A listing's overrun, by the agent that starts its subject and by its folder of skills."""
    if entry.rule != _BUDGET:
        return None
    return entry.subject.partition(" ")[0], os.path.dirname(os.path.dirname(entry.path))


def _name_in(label: str) -> str:
    """A skill's name, less the plugin or folder that tells it from its namesakes."""
    return label.rpartition(":")[2].rpartition("/")[2]
