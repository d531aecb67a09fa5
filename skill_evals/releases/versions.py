"""The version check: what changed since the base ships under a greater version."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.skill import Skill
from skill_evals.model.findings import Finding
from skill_evals.model.version_results import VersionResult, VersionsResult
from skill_evals.releases import rules
from skill_evals.releases.plugin_changes import PluginChange, plugin_changes
from skill_evals.releases.plugin_release import PluginRelease
from skill_evals.releases.plugins import version_of, versioned_records
from skill_evals.releases.policy import Policies
from skill_evals.releases.shipped import counts_as_change
from skill_evals.releases.skill_release import SkillRelease
from skill_evals.releases.submodules import unread_submodules
from skill_evals.releases.unknown_versions import UnknownVersions
from skill_evals.util.paths import display
from skill_evals.vcs.comparison import Comparison


class VersionCheck(NamedTuple):
    """The version check's outcome: a row for each changed skill, findings, and what to bump."""

    result: VersionsResult
    findings: list[Finding]
    unbumped: list[Skill | Plugin]


def check_versions(comparison: Comparison) -> VersionCheck:
    """Check each selected skill that changed since the base, and under `basic` each plugin."""
    return _VersionChecker(comparison).check()


class _VersionChecker:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._catalog = comparison.selection.found
        self._profile = comparison.selection.settings.profile
        self._policies = Policies(comparison)
        self._rows: dict[Skill, VersionResult] = {}
        self._plugin_rows: list[VersionResult] = []
        self._findings: list[Finding] = []
        self._unbumped: list[Skill | Plugin] = []

    def check(self) -> VersionCheck:
        comparison = self._comparison
        unread = {folder for folder, missing in comparison.unread_submodules if missing}
        for skill, changed in comparison.changed.items():
            if not skill.folder_name.startswith("_") and skill.folder not in unread:
                self._check_skill(skill, changed)
        if self._profile == "basic":
            self._check_plugins()
        self._findings += unread_submodules(comparison, self._catalog, self._profile)
        deleted = (
            VersionResult(s.name, display(s.path), "deleted", s.written_version, None, passed=True)
            for s in comparison.deleted
            if not s.folder_name.startswith("_")
        )
        result = VersionsResult(
            base=comparison.base.name,
            changed=(*self._rows.values(), *deleted),
            plugins=tuple(self._plugin_rows),
            policies=tuple(self._policies.applied),
        )
        return VersionCheck(result, self._findings, self._unbumped)

    def _check_skill(self, skill: Skill, changed: Sequence[str]) -> None:
        before = self._comparison.before(skill)
        files = [path for path in changed if counts_as_change(path, skill, before, self._profile)]
        if files:
            release = SkillRelease(skill, self._comparison, self._policies)
            found = list(release.findings(files))
            self._rows[skill] = release.row(_passes(found))
            self._add(skill, found, release.is_unreleased)

    def _check_plugins(self) -> None:
        unknown = UnknownVersions(self._comparison, self._catalog, self._profile)
        known = []
        for skill, row in self._rows.items():
            if unknown.check(skill):
                known.append(skill)
            else:
                self._rows[skill] = replace(row, passed=False)
        changes = plugin_changes(self._comparison, self._catalog, known)
        readable = [p for p, c in changes.items() if c.skills or unknown.check_files(p, c.files)]
        self._findings += unknown.findings.values()
        waiting = [p for p in filter(version_of, readable) if self._check_plugin(p, changes[p])]
        if not self._comparison.holders:  # the base itself is checked
            waiting = _versioned_plugins(self._comparison.selection.reported_on)
        self._findings += self._policies.overdue(waiting)

    def _check_plugin(self, plugin: Plugin, change: PluginChange) -> bool:
        """Check it, and say whether its change waits for a release."""
        before = self._comparison.plugin_before(plugin)
        release = PluginRelease(plugin, before, change, self._policies)
        found = list(release.findings())
        self._add(plugin, found, release.is_unreleased)
        row = VersionResult(
            skill=plugin.name,
            path=display(versioned_records(plugin)[0].path),
            change="changed" if before else "new",
            before=version_of(before),
            after=version_of(plugin),
            passed=_passes(found),
            plugin=plugin.name,
            unreleased=release.is_unreleased,
        )
        unversioned = [skill for skill in change.skills if not skill.version]
        for skill in unversioned:
            own = self._rows[skill]
            if own.passed or own.plugin is None:  # of several plugins, one that fails is shown
                self._rows[skill] = replace(
                    row,
                    skill=own.skill,
                    path=own.path,
                    change=own.change,
                    renamed_from=own.renamed_from,
                )
        if not unversioned and (change.files or not (change.skills or change.deleted)):
            self._plugin_rows.append(row)
        return release.is_unreleased

    def _add(self, unit: Skill | Plugin, found: Sequence[Finding], is_unreleased: bool) -> None:
        self._findings += found
        not_bumped = (rules.VERSION_NOT_BUMPED.id, rules.PLUGIN_NOT_BUMPED.id)
        if is_unreleased or any(finding.rule in not_bumped for finding in found):
            self._unbumped.append(unit)


def _versioned_plugins(catalog: Catalog) -> list[Plugin]:
    plugins = dict.fromkeys(map(catalog.plugin, catalog.skills))
    return [plugin for plugin in plugins if plugin and version_of(plugin)]


def _passes(findings: Sequence[Finding]) -> bool:
    return all(finding.severity != "error" for finding in findings)
