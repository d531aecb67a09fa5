"""Plugins whose version cannot be compared, since a file that holds it cannot be read."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.manifests import MANIFEST_FOLDERS, MARKETPLACE
from skill_evals.catalog.plugins import Plugin, Plugins
from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import DocumentError
from skill_evals.model.findings import FILE_START, Finding, Profile, Rule, Span
from skill_evals.releases import rules
from skill_evals.releases.plugins import version_of, versioned_records
from skill_evals.util.paths import is_within
from skill_evals.util.regex import lazy
from skill_evals.util.semver import Version
from skill_evals.util.text import code, misspelt

if TYPE_CHECKING:
    from skill_evals.vcs.comparison import Comparison

_WRITTEN_VERSION = lazy(r"""\bversion["'”]?\s*:\s*["'“]?([^\s"'”,}]+)""")


def hidden_versions(plugins: Plugins, folder: str) -> Iterator[tuple[str, DocumentError]]:
    """The files above a folder that may hold its plugin's version and cannot tell, with why.

    A marketplace's entry that is at fault counts unless it is plainly another plugin's.
    """
    for path in plugins.files_above([folder]):
        for problem in plugins.problems(path):
            if _hides_version(plugins, path, problem, folder):
                yield path, problem
                break


def _hides_version(plugins: Plugins, path: str, problem: DocumentError, folder: str) -> bool:
    if problem.subject not in ("name", "version", "skills"):
        return True
    if os.path.basename(path) != MARKETPLACE[1]:
        return problem.subject == "version"
    own = (entry for source, entry in plugins.entries_above(folder) if is_within(folder, source))
    spans = (entry.document.span(entry.keys) for entry in own if entry.path == path)
    return any(span.start <= problem.at.start < span.end for span in spans)


def misspelt_version(plugin: Plugin | None) -> tuple[str, DocumentError] | None:
    """The file and the key that were meant to give a plugin the version that it lacks."""
    for record in plugin.records if plugin and not version_of(plugin) else ():
        for key, value in record.data.items():
            if key != "version" and isinstance(value, str) and misspelt(key, ["version"]):
                fix = "Did you mean `version`?"
                return record.path, record.document.problem((*record.keys, key), "is not read", fix)
    return None


def _is_surely_below(plugins: Plugins, path: str, version: Version | None) -> bool:
    """Whether a broken manifest shows some version, and none that reaches this one."""
    if version is None or os.path.basename(path) in (MARKETPLACE[1], *MANIFEST_FOLDERS):
        return False
    shown = [Version.parse(text) for text in _WRITTEN_VERSION.findall(plugins.file(path).text)]
    return bool(shown) and all(old and old.precedence < version.precedence for old in shown)


class UnknownVersions:
    """The plugins' versions that cannot be compared, with one finding for each file at fault."""

    def __init__(self, comparison: Comparison, catalog: Catalog, profile: Profile) -> None:
        self.findings: dict[str, Finding] = {}
        self._comparison = comparison
        self._catalog = catalog
        self._profile = profile

    def check(self, skill: Skill) -> bool:
        """Whether the files above a changed skill can be read, now and as needed at the base."""
        plugins = self._catalog.plugins
        hidden = list(hidden_versions(plugins, skill.folder))
        for path, error in hidden:
            message = f"{code(skill.name)} changed, and its plugin's version cannot be read"
            self._add(skill, path, error.at, f"{message}: {error.message}", error.fix)
        if hidden:
            return False
        now = version_of(self._catalog.plugin(skill))
        if now is None:
            self._check_lost(skill)
        return now is None or self._is_known_at_base(skill, now)

    def check_files(self, plugin: Plugin, files: Sequence[str]) -> bool:
        """Whether the version of a plugin can be read, of which only these other files changed."""
        hidden = list(hidden_versions(self._catalog.plugins, plugin.folder))
        for path, error in hidden if files else ():
            message = f"{code(files[0])} changed, and its plugin's version cannot be read"
            self._add(None, path, error.at, f"{message}: {error.message}", error.fix)
        return not hidden

    def _is_known_at_base(self, skill: Skill, now: str) -> bool:
        plugin = self._catalog.plugin(skill)
        assert plugin is not None
        before = self._comparison.plugin_before(plugin)
        plugins = self._comparison.plugins_before
        for path, error in hidden_versions(plugins, os.path.realpath(skill.folder)):
            # A marketplace only repeats the version of a manifest.
            is_needless = version_of(before) and before and path not in before.manifests
            if not is_needless and not _is_surely_below(plugins, path, Version.parse(now)):
                message = (
                    f"{code(skill.name)} changed, and {now} may be no new version: at the base, "
                    f"this file cannot be read on line {error.at.line}: {error.message}"
                )
                fix = "Raise the version. If the base shows none, merge the repair by itself first."
                self._add(skill, path, FILE_START, message, fix)
                return False
        return True

    def _check_lost(self, skill: Skill) -> None:
        if typo := misspelt_version(self._catalog.plugin(skill)):
            path, error = typo
            message = f"{code(skill.name)} changed, and its plugin has no version: {error.message}"
            self._add(skill, path, error.at, message, error.fix, rules.VERSION_UNREADABLE)
            return
        old = self._comparison.before(skill)
        plugins = self._comparison.plugins_before
        before = plugins.above(old) if old else plugins.at_or_above(os.path.realpath(skill.folder))
        if (records := versioned_records(before)) and before and not skill.version:
            was = records[0]
            message = (
                f"{code(skill.name)} changed, and its plugin {code(before.name)} has no version, "
                f"though this file gave it {was.version} at the base"
            )
            fix = "Give it a greater `version`."
            self._add(skill, was.path, FILE_START, message, fix, rules.VERSION_UNREADABLE)

    def _add(
        self,
        skill: Skill | None,
        path: str,
        at: Span,
        message: str,
        fix: str,
        rule: Rule = rules.VERSION_UNCHECKED,
    ) -> None:
        finding = rule.finding(self._profile, skill.name if skill else None, path, at, message, fix)
        self.findings.setdefault(path, finding)
