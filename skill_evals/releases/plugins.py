"""A plugin's version: where it is kept, whether it moved with its skills, and how to raise it."""

import os
from collections.abc import Iterator, Sequence
from functools import partial

from skill_evals.catalog.plugins import ManifestRecord, Plugin
from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import DocumentError
from skill_evals.model.findings import FILE_START, Finding, Profile, Rule
from skill_evals.releases import rules
from skill_evals.releases.changelog import CHANGELOG, Changelog, read_changelog
from skill_evals.releases.unread_changelog import unread_changelog
from skill_evals.util.paths import display
from skill_evals.util.semver import Version
from skill_evals.util.text import code, listed


def versioned_records(plugin: Plugin | None) -> list[ManifestRecord]:
    """The records that give the plugin a version. The first is the one that counts."""
    return [record for record in plugin.records if record.version] if plugin else []


def version_of(plugin: Plugin | None) -> str | None:
    """The plugin's version as written."""
    return next((record.version for record in versioned_records(plugin)), None)


def plugin_changelog(plugin: Plugin, version: Version | None) -> Changelog | None:
    """The changelog in the plugin's folder, if it is kept for this plugin's versions.

    At the top of a repository it may be about something else, unless it has the given version.
    """
    changelog = read_changelog(plugin.tree, plugin.folder)
    is_shared = ".git" in plugin.tree.entries(plugin.folder) or not plugin.manifests
    is_ours = changelog and (not is_shared or (version and changelog.entry_for(version)))
    return changelog if is_ours else None


class PluginRelease:
    """The version check of a plugin whose skills changed.

    A bump is not `needed` if each of them has a version of its own.
    """

    def __init__(
        self,
        plugin: Plugin,
        before: Plugin | None,
        skills: Sequence[Skill],
        needed: bool,
        profile: Profile,
    ) -> None:
        self._plugin = plugin
        self._before = before
        self._skills = skills
        self._needed = needed
        self._profile = profile
        self._name = code(plugin.name)

    def findings(self) -> Iterator[Finding]:
        """What keeps the change from reaching the plugin's users."""
        first, *others = versioned_records(self._plugin)
        now, was = (Version.parse(version_of(p) or "") for p in (self._plugin, self._before))
        if now is None:
            message = (
                f"the plugin {self._name} changed, and its version {code(first.version or '')}"
            )
            fix = "Write three numbers, such as `1.0.0`."
            yield self._finding(rules.VERSION_UNREADABLE, first, f"{message} is not SemVer", fix)
        if now and was and now.precedence <= was.precedence:
            yield self._not_bumped(first, now, was)
            return
        # Another agent's manifest that was already on a numbering of its own may stay so.
        old = version_of(self._before)
        exempt = {
            r.path for r in versioned_records(self._before) if not r.keys and r.version != old
        }
        for other in others:
            if other.version != first.version and other.path not in exempt:
                origin = code(display(first.path, self._plugin.folder))
                here, there = (code(record.version or "") for record in (other, first))
                message = f"this has {here} for the plugin {self._name}, and {origin} has {there}"
                fix = "Give both the same version."
                yield self._finding(rules.VERSION_MISMATCH, other, message, fix)
        if now and was:
            yield from self._changelog(now, was)

    def _finding(self, rule: Rule, record: ManifestRecord, message: str, fix: str) -> Finding:
        at = record.document.span((*record.keys, "version"))
        return rule.finding(self._profile, self._skills[0].name, record.path, at, message, fix)

    def _not_bumped(self, record: ManifestRecord, now: Version, was: Version) -> Finding:
        changed = listed([code(skill.name) for skill in self._skills], most=3)
        is_same = now.precedence == was.precedence
        state = f"is still {was}" if is_same else f"went down from {was} to {now}"
        message = f"{changed} changed, but the version of the plugin {self._name} {state}"
        rule = rules.VERSION_NOT_BUMPED if self._needed else rules.PLUGIN_NOT_BUMPED
        fix = 'Run `skill-evals bump --changed -m "What changed."`.'
        return self._finding(rule, record, message, fix)

    def _changelog(self, now: Version, was: Version) -> Iterator[Finding]:
        path = os.path.join(self._plugin.folder, CHANGELOG)
        name = self._skills[0].name
        finding = partial(rules.CHANGELOG_ENTRY_MISSING.finding, self._profile, name, path)
        try:
            changelog = plugin_changelog(self._plugin, was)
        except DocumentError as error:
            yield finding(error.at, error.message, error.fix)
            return
        entries = self._plugin.tree.entries(self._plugin.folder)
        names = () if ".git" in entries else entries  # at the top it may be about something else
        yield from unread_changelog(changelog, self._plugin.folder, names, name, self._profile)
        if changelog and not changelog.entry_for(now):
            at = changelog.entries[0].at if changelog.entries else FILE_START
            fix = f"Add a heading `## {now}` and what changed."
            yield finding(at, f"the changelog has no entry for {now}", fix)
