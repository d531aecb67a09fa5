"""Raising a skill's version and starting its changelog entry."""

from __future__ import annotations

import datetime
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from skill_evals.catalog.skill import Skill
from skill_evals.core.errors import UsageError
from skill_evals.core.files import write_files
from skill_evals.core.paths import display
from skill_evals.core.semver import STEPS, Version
from skill_evals.core.words import code, suggest
from skill_evals.documents.nodes import Scalar
from skill_evals.documents.text import DocumentError, Source
from skill_evals.releases.changelog import Changelog, changelog_path, read_changelog
from skill_evals.releases.rewrite import with_version


@dataclass(frozen=True)
class Bump:
    """A version change. `before` is None for a skill that had no version."""

    skill: str
    path: str
    changelog: str
    before: str | None
    after: str
    entry: str


def bump_skills(
    skills: Sequence[Skill],
    to: str,
    message: str | None = None,
    date: str | None = None,
    dry_run: bool = False,
    exact: bool = False,
) -> list[Bump]:
    """Bump by a step or to a version. Every edit is planned before any file is written.

    With `exact`, versions must be SemVer to the letter, as the contract has it.
    """
    day = _day(date)
    bumps = []
    contents: dict[str, bytes] = {}
    for skill in skills:
        bump, files = _plan(skill, to, message or "", day, exact)
        bumps.append(bump)
        contents |= files
    if not dry_run:
        write_files(contents)
    return bumps


def _plan(
    skill: Skill, to: str, message: str, day: str, exact: bool
) -> tuple[Bump, Mapping[str, bytes]]:
    path = changelog_path(skill)
    try:
        before = _current(skill, exact, needed=to in STEPS)
        after = _next(skill, before, to, exact)
        source = with_version(skill, after)
    except DocumentError as error:
        raise error.fatal(skill.path) from None
    lines = [f"## {after} - {day}", *_bullets(message)]
    try:
        changelog = _with_entry(read_changelog(skill), after, lines, skill.source.newline or "\n")
        files = {skill.path: source.encode(), path: changelog.encode()}
    except DocumentError as error:
        raise error.fatal(path) from None
    except UnicodeEncodeError:
        raise UsageError("the message is not valid text", "Type it again as UTF-8.") from None
    old, entry = before.text if before else None, "\n".join(lines)
    return Bump(skill.name, display(skill.path), display(path), old, after.text, entry), files


def _current(skill: Skill, exact: bool, needed: bool) -> Version | None:
    if skill.problem:
        raise skill.problem
    for first, second in skill.frontmatter.repeats:
        if first.value in ("version", "metadata"):
            message = (
                f"`{first.value}` is set twice, on lines {first.span.line} and {second.span.line}"
            )
            raise DocumentError("syntax", message, "Keep one of the two.", second.span)
    node = skill.version
    version = Version.parse(node.value.strip()) if isinstance(node, Scalar) else None
    if needed and node is None:
        raise DocumentError("syntax", "the skill has no version", "Give it one with `--set 1.0.0`.")
    if needed and node and (version is None or (exact and not version.is_semver)):
        message = f"the version {code(node.raw)} is not SemVer"
        raise DocumentError("syntax", message, "Replace it with `--set VERSION`.", node.span)
    return version


def _next(skill: Skill, before: Version | None, to: str, exact: bool) -> Version:
    for step in STEPS:
        if before and to == step:
            return before.bumped(step)
    after = Version.parse(to)
    # A looser form is only for a skill that already keeps its versions that way.
    if after is None or not (after.is_semver or (before and not before.is_semver and not exact)):
        remedy = suggest(to, STEPS, "Write three numbers, such as `1.4.0`, with no leading `v`.")
        raise UsageError(f"{code(to)} is not a SemVer version", remedy)
    if before and skill.version and after.precedence <= before.precedence:
        message = f"{after} is not greater than the present version, {before}"
        raise DocumentError("syntax", message, "Choose a greater one.", skill.version.span)
    return after


def _with_entry(old: Changelog | None, version: Version, lines: list[str], newline: str) -> Source:
    changelog = old or Changelog(Source(f"# Changelog{newline}"))
    if entry := changelog.entry_for(version):
        message = f"the changelog already has an entry for {version}"
        raise DocumentError("syntax", message, "Remove it, or choose another version.", entry.at)
    source = changelog.with_entry(lines, newline)
    written = Changelog(source)
    if not written.entry_for(version, exact=True) or len(written.entries) <= len(changelog.entries):
        message = "a new entry would land inside a code block or comment that is never closed"
        raise DocumentError("syntax", message, "Close it.")
    return source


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
