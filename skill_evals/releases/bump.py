"""Raising the version that a skill ships under, and starting its changelog entry.

`metadata.version` moves along when it repeats `version`. A plugin with no changelog gets one only
with a message. A changelog that several skills share through links gets one entry for each new
version, and one in an unknown encoding gets only ASCII.
"""

import datetime
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from skill_evals.catalog.plugins import ManifestRecord, Plugin
from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import Tree
from skill_evals.documents.source import DocumentError, Source
from skill_evals.model.findings import FILE_START, Span
from skill_evals.releases.changelog import CHANGELOG, Changelog, check_no_namesake, read_changelog
from skill_evals.releases.plugins import plugin_changelog, versioned_records
from skill_evals.releases.rewrite import with_version, with_versions_at
from skill_evals.util.edits import FileEdits, edit_files, file_changed
from skill_evals.util.errors import UsageError
from skill_evals.util.files import FileId, file_id
from skill_evals.util.paths import display
from skill_evals.util.semver import STEPS, Version
from skill_evals.util.text import code, suggest


@dataclass(frozen=True)
class Bump:
    """A version change: of the skill `skill`, or with `is_plugin` of the plugin of that name.

    `before` is None where there was no version, and `changelog` where no entry is written.
    `files` lists all that is written.
    """

    skill: str
    path: str
    changelog: str | None
    before: str | None
    after: str
    entry: str
    is_plugin: bool
    files: tuple[str, ...]


def bump_all(
    find_targets: Callable[[], Sequence[Skill | Plugin]],
    to: str,
    message: str | None = None,
    date: str | None = None,
    dry_run: bool = False,
    exact: bool = False,
) -> list[Bump]:
    """Bump by a step or to a version. Every edit is planned before any file is written.

    `find_targets` reads them afresh at each call. With `exact`, versions must be SemVer to the
    letter, as the contract has it.
    """
    bullets = _bullets(message or "")
    day = _day(date)

    def bump(edits: FileEdits) -> list[Bump]:
        plan = _Plan(edits, to, bullets, day, exact)
        bumps = [plan.skill(t) if isinstance(t, Skill) else plan.plugin(t) for t in find_targets()]
        plan.finish()
        return bumps

    return bump(FileEdits()) if dry_run else edit_files(bump)


@contextmanager
def _fatal_errors_in(path: str) -> Iterator[None]:
    try:
        yield
    except DocumentError as error:
        raise error.fatal(path) from None


@dataclass
class _PlannedManifest:
    """A manifest or marketplace as it was read, and the new version at each place in it."""

    path: str
    source: Source
    versions: dict[Span, Version] = field(default_factory=dict)


@dataclass
class _PlannedChangelog:
    """A changelog with the entries so far. `before` is its content on disk, if it is there."""

    path: str
    before: bytes | None
    changelog: Changelog
    added: set[str] = field(default_factory=set)


class _Plan:
    """The edits of the bumps so far. Several may share a manifest or changelog, by any path."""

    def __init__(
        self, edits: FileEdits, to: str, bullets: list[str], day: str, exact: bool
    ) -> None:
        self._edits = edits
        self._manifests: dict[FileId, _PlannedManifest] = {}
        self._changelogs: dict[FileId, _PlannedChangelog] = {}
        self._to = to
        self._bullets = bullets
        self._day = day
        self._exact = exact

    def skill(self, skill: Skill) -> Bump:
        with _fatal_errors_in(skill.path):
            _check_unambiguous(skill)
            at = skill.version.span if skill.version else FILE_START
            before, after = self._versions(skill.written_version, at)
            edited = with_version(skill, after)
        self._edits.put(skill.path, skill.source.encode(), edited.encode())
        path = os.path.join(skill.folder, CHANGELOG)
        with _fatal_errors_in(path):
            entry = self._add_entry(skill.tree, path, after, skill.source.newline)
        return Bump(
            skill=skill.name,
            path=display(skill.path),
            changelog=display(path),
            before=before.text if before else None,
            after=after.text,
            entry=entry,
            is_plugin=False,
            files=(display(skill.path), display(path)),
        )

    def plugin(self, plugin: Plugin) -> Bump:
        first, *others = versioned_records(plugin)
        with _fatal_errors_in(first.path):
            at = first.document.span((*first.keys, "version"))
            before, after = self._versions(first.version, at)
        records = [first, *(r for r in others if r.keys or r.version == first.version)]
        for record in records:
            self._set_version(record, after)
        files = [display(record.path) for record in records]
        path = os.path.join(plugin.folder, CHANGELOG)
        entry = ""
        with _fatal_errors_in(path):
            # Starting a changelog commits a team to keeping it, so only a message does that.
            is_started = self._bullets and plugin.manifests and not os.path.lexists(path)
            if is_started or plugin_changelog(plugin, before):
                entry = self._add_entry(plugin.tree, path, after, first.document.source.newline)
                files.append(display(path))
        return Bump(
            skill=plugin.name,
            path=files[0],
            changelog=display(path) if entry else None,
            before=before.text if before else None,
            after=after.text,
            entry=entry,
            is_plugin=True,
            files=tuple(files),
        )

    def finish(self) -> None:
        """Put down the edits of the files that bumps may share."""
        for manifest in self._manifests.values():
            edited = with_versions_at(manifest.source, manifest.versions)
            self._edits.put(manifest.path, manifest.source.encode(), edited.encode())
        for planned in self._changelogs.values():
            self._edits.put(planned.path, planned.before, planned.changelog.source.encode())

    def _set_version(self, record: ManifestRecord, version: Version) -> None:
        source = record.document.source
        first = _PlannedManifest(record.path, source)
        manifest = self._manifests.setdefault(file_id(record.path), first)
        if manifest.source.text != source.text:  # saved between its readings by two paths
            raise file_changed(record.path)
        at = record.document.span((*record.keys, "version"))
        if manifest.versions.setdefault(at, version).text != version.text:
            message = "two plugins share this version, and would give it different values"
            raise DocumentError("syntax", message, "Bump them with `--set`.", at).fatal(record.path)

    def _versions(self, written: str | None, at: Span) -> tuple[Version | None, Version]:
        before = Version.parse(written or "")
        if self._to in STEPS:
            if written is None:
                fix = "Give it one with `--set 1.0.0`."
                raise DocumentError("syntax", "the skill has no version", fix)
            if before is None or (self._exact and not before.is_semver):
                message = f"the version {code(written)} is not SemVer"
                raise DocumentError("syntax", message, "Replace it with `--set VERSION`.", at)
            return before, before.bumped(self._to)
        after = Version.parse(self._to)
        # A looser form is only for a version that is already kept that way.
        may_be_loose = before and not before.is_semver and not self._exact
        if after is None or not (after.is_semver or may_be_loose):
            usual = "Write three numbers, such as `1.4.0`, with no leading `v`."
            message = f"{code(self._to)} is not a SemVer version"
            raise UsageError(message, suggest(self._to, STEPS, usual))
        if before and after.precedence <= before.precedence:
            message = f"{after} is not greater than the present version, {before}"
            raise DocumentError("syntax", message, "Choose a greater one.", at)
        return before, after

    def _add_entry(self, tree: Tree, path: str, version: Version, newline: str | None) -> str:
        newline = newline or "\n"
        planned = self._changelog_at(tree, path, newline)
        lines = [f"## {version} - {self._day}", *self._bullets]
        if version.text in planned.added:
            return "\n".join(lines)
        changelog = planned.changelog
        if entry := changelog.entry_for(version):
            message = f"the changelog already has an entry for {version}"
            fix = "Remove it, or choose another version."
            raise DocumentError("syntax", message, fix, entry.at)
        written = Changelog(changelog.with_entry(lines, newline))
        has_grown = len(written.entries) > len(changelog.entries)
        if not (has_grown and written.entry_for(version, exact=True)):
            message = "a new entry would land inside a code block or comment that is never closed"
            raise DocumentError("syntax", message, "Close it.")
        planned.changelog = written
        planned.added.add(version.text)
        return "\n".join(lines)

    def _changelog_at(self, tree: Tree, path: str, newline: str) -> _PlannedChangelog:
        file = file_id(path)
        if file not in self._changelogs:
            folder = os.path.dirname(path)
            if old := read_changelog(tree, folder):
                self._changelogs[file] = _PlannedChangelog(path, old.source.encode(), old)
            else:
                check_no_namesake(tree, folder)
                empty = Changelog(Source(f"# Changelog{newline}"))
                self._changelogs[file] = _PlannedChangelog(path, None, empty)
        return self._changelogs[file]


def _check_unambiguous(skill: Skill) -> None:
    if skill.problem:
        raise skill.problem
    for first, second in skill.frontmatter.repeats:
        if first.value in ("version", "metadata"):
            lines = f"lines {first.span.line} and {second.span.line}"
            message = f"`{first.value}` is set twice, on {lines}"
            raise DocumentError("syntax", message, "Keep one of the two.", second.span)


def _bullets(message: str) -> list[str]:
    """The message as a list, so that no line of it can pass for another entry's heading."""
    try:
        message.encode()
    except UnicodeEncodeError:
        raise UsageError("the message is not valid text", "Type it again as UTF-8.") from None
    lines = [line.rstrip() for line in re.split(r"\r\n?|\n", message.strip())]
    if lines == [""]:
        return []
    items = [lines[0] if lines[0].startswith("- ") else f"- {lines[0]}"]
    items += [line if not line or line.startswith("- ") else f"  {line}" for line in lines[1:]]
    return ["", *items]


def _day(date: str | None) -> str:
    if date is None:
        return datetime.date.today().isoformat()
    try:
        if datetime.date.fromisoformat(date).isoformat() == date:
            return date
    except ValueError:
        pass
    raise UsageError(f"{code(date)} is not a date", "Write it as YYYY-MM-DD.")
