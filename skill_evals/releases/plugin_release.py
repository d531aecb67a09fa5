"""The version check of one plugin: its version moved, in every file that repeats it."""

import os
from collections.abc import Iterator
from functools import partial

from skill_evals.catalog.plugins import ManifestRecord, Plugin
from skill_evals.documents.source import DocumentError
from skill_evals.model.findings import FILE_START, Finding, Rule
from skill_evals.releases import rules
from skill_evals.releases.changelog import CHANGELOG
from skill_evals.releases.plugin_changes import PluginChange
from skill_evals.releases.plugins import plugin_changelog, version_of, versioned_records
from skill_evals.releases.policy import Policies
from skill_evals.releases.unread_changelog import unread_changelog
from skill_evals.util.paths import display
from skill_evals.util.semver import Version
from skill_evals.util.text import code, listed


class PluginRelease:
    """The version check of a plugin that changed. Only the `basic` profile has one."""

    def __init__(
        self, plugin: Plugin, before: Plugin | None, change: PluginChange, policies: Policies
    ) -> None:
        self.is_unreleased = False
        self._plugin = plugin
        self._before = before
        self._change = change
        self._policies = policies
        self._name = code(plugin.name)
        skills = sorted(change.skills, key=lambda skill: bool(skill.version))
        self._skill_name = skills[0].name if skills else None

    def findings(self) -> Iterator[Finding]:
        """What keeps the change from reaching the plugin's users."""
        first, *others = versioned_records(self._plugin)
        now, was = (Version.parse(version_of(p) or "") for p in (self._plugin, self._before))
        if now is None and self._change.names:
            message = (
                f"the plugin {self._name} changed, and its version {code(first.version or '')}"
            )
            fix = "Write three numbers, such as `1.0.0`."
            yield self._finding(rules.VERSION_UNREADABLE, first, f"{message} is not SemVer", fix)
        if now and was and self._change.names:
            is_per_release = self._policies.is_per_release(self._plugin)
            self.is_unreleased = is_per_release and now.precedence == was.precedence
            if now.precedence <= was.precedence and not self.is_unreleased:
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
        if now and was and now.precedence > was.precedence:
            yield from self._changelog(now, was)

    def _finding(self, rule: Rule, record: ManifestRecord, message: str, fix: str) -> Finding:
        at = record.document.span((*record.keys, "version"))
        return rule.finding("basic", self._skill_name, record.path, at, message, fix)

    def _not_bumped(self, record: ManifestRecord, now: Version, was: Version) -> Finding:
        changed = listed([code(name) for name in self._change.names], most=3)
        is_same = now.precedence == was.precedence
        state = f"is still {was}" if is_same else f"went down from {was} to {now}"
        message = f"{changed} changed, but the version of the plugin {self._name} {state}"
        rule = rules.VERSION_NOT_BUMPED if self._change.needs_bump else rules.PLUGIN_NOT_BUMPED
        fix = 'Run `skill-evals bump --changed -m "What changed."`.'
        return self._finding(rule, record, message, fix)

    def _changelog(self, now: Version, was: Version) -> Iterator[Finding]:
        path = os.path.join(self._plugin.folder, CHANGELOG)
        name = self._skill_name
        finding = partial(rules.CHANGELOG_ENTRY_MISSING.finding, "basic", name, path)
        try:
            changelog = plugin_changelog(self._plugin, was)
        except DocumentError as error:
            yield finding(error.at, error.message, error.fix)
            return
        entries = self._plugin.tree.entries(self._plugin.folder)
        names = () if ".git" in entries else entries  # at the top it may be about something else
        yield from unread_changelog(changelog, self._plugin.folder, names, name, "basic")
        if changelog and not changelog.entry_for(now):
            at = changelog.entries[0].at if changelog.entries else FILE_START
            fix = f"Add a heading `## {now}` and what changed."
            yield finding(at, f"the changelog has no entry for {now}", fix)
