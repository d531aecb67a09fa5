"""Raising the version that a skill ships under, and starting its changelog entry."""

import datetime
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import DocumentError, Source
from skill_evals.model.findings import FILE_START, Span
from skill_evals.releases.changelog import CHANGELOG, Changelog, read_changelog
from skill_evals.releases.plugins import plugin_changelog, versioned_records, with_plugin_version
from skill_evals.releases.rewrite import with_version
from skill_evals.util.errors import UsageError
from skill_evals.util.files import write_files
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
    targets: Sequence[Skill | Plugin],
    to: str,
    message: str | None = None,
    date: str | None = None,
    dry_run: bool = False,
    exact: bool = False,
) -> list[Bump]:
    """Bump by a step or to a version. Every edit is planned before any file is written.

    With `exact`, versions must be SemVer to the letter, as the contract has it.
    """
    plan = _Plan(to, _bullets(message or ""), _day(date), exact)
    bumps = [plan.skill(t) if isinstance(t, Skill) else plan.plugin(t) for t in targets]
    try:
        contents = {path: source.encode() for path, source in plan.sources.items()}
    except UnicodeEncodeError:
        raise UsageError("the message is not valid text", "Type it again as UTF-8.") from None
    if not dry_run:
        write_files(contents)
    return bumps


@contextmanager
def _fatal_errors_in(path: str) -> Iterator[None]:
    try:
        yield
    except DocumentError as error:
        raise error.fatal(path) from None


class _Plan:
    """The new text of each file that the bumps so far would write."""

    def __init__(self, to: str, bullets: list[str], day: str, exact: bool) -> None:
        self.sources: dict[str, Source] = {}
        self._to = to
        self._bullets = bullets
        self._day = day
        self._exact = exact

    def skill(self, skill: Skill) -> Bump:
        with _fatal_errors_in(skill.path):
            _check_unambiguous(skill)
            at = skill.version.span if skill.version else FILE_START
            before, after = self._versions(skill.written_version, at)
            self.sources[skill.path] = with_version(skill, after)
        path = os.path.join(skill.folder, CHANGELOG)
        with _fatal_errors_in(path):
            changelog = read_changelog(skill.tree, skill.folder)
            entry = self._add_entry(path, changelog, after, skill.source.newline)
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
        for record in records:  # several plugins may share one marketplace
            source = self.sources.get(record.path, record.document.source)
            self.sources[record.path] = with_plugin_version(source, record, after)
        files = [display(record.path) for record in records]
        path = os.path.join(plugin.folder, CHANGELOG)
        entry = ""
        with _fatal_errors_in(path):
            changelog = plugin_changelog(plugin, before)
            # Starting a changelog commits a team to keeping it, so only a message does that.
            is_started = self._bullets and plugin.manifests and not os.path.lexists(path)
            if (changelog or is_started) and path not in self.sources:
                entry = self._add_entry(path, changelog, after, first.document.source.newline)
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

    def _add_entry(
        self, path: str, old: Changelog | None, version: Version, newline: str | None
    ) -> str:
        changelog = old or Changelog(Source("# Changelog" + (newline or "\n")))
        if entry := changelog.entry_for(version):
            message = f"the changelog already has an entry for {version}"
            fix = "Remove it, or choose another version."
            raise DocumentError("syntax", message, fix, entry.at)
        lines = [f"## {version} - {self._day}", *self._bullets]
        self.sources[path] = changelog.with_entry(lines, newline or "\n")
        written = Changelog(self.sources[path])
        has_grown = len(written.entries) > len(changelog.entries)
        if not (has_grown and written.entry_for(version, exact=True)):
            message = "a new entry would land inside a code block or comment that is never closed"
            raise DocumentError("syntax", message, "Close it.")
        return "\n".join(lines)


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
