"""The version check: a changed skill has a greater version, and a changelog entry for it."""

from __future__ import annotations

import os
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import DocumentError
from skill_evals.model.findings import FILE_START, Finding, Profile, Rule
from skill_evals.model.version_results import Change, VersionResult, VersionsResult
from skill_evals.releases import rules
from skill_evals.releases.changelog import CHANGELOG, read_changelog
from skill_evals.releases.plugins import PluginRelease, version_of
from skill_evals.util.paths import display
from skill_evals.util.regex import lazy
from skill_evals.util.semver import Version
from skill_evals.util.text import code, listed
from skill_evals.vcs.comparison import Comparison

_NEVER_COUNT = frozenset(
    {
        CHANGELOG,
        "agents/openai.yaml",
        "references/postmortems.md",
        "references/executor-profiles.md",
    }
)
_CACHE_FOLDERS = frozenset({"__pycache__", ".pytest_cache"})
_EVAL_FILE = lazy(
    r"(?is)(?:evals?|evaluations|tests?)/.*|(?:.*/)?(?:evals\.json|[^/]*trigger[^/]*\.json|[^/]*_queries\.json|[^/]*\.skilltest\.ya?ml)"
)


class Checked(NamedTuple):
    """A row for each changed skill, the findings, and what a bump would mend."""

    result: VersionsResult
    findings: list[Finding]
    unbumped: list[Skill | Plugin]


def check_versions(comparison: Comparison, catalog: Catalog, profile: Profile) -> Checked:
    """Check each skill that changed since the base, and under `basic` its plugin."""
    rows: dict[Skill, VersionResult] = {}
    findings: list[Finding] = []
    unbumped: list[Skill | Plugin] = []
    shipped = defaultdict(list)
    for skill, changed in comparison.changed.items():
        files = [path for path in changed if _counts(path, profile)]
        if files and not skill.folder_name.startswith("_"):
            release = _Release(skill, comparison, profile)
            found = list(release.findings(files))
            rows[skill] = release.row(_is_clear(found))
            findings += found
            unbumped += [skill] * _needs_bump(found)
            if profile == "basic" and (plugin := catalog.plugin(skill)) and version_of(plugin):
                shipped[plugin].append(skill)
    for plugin, skills in shipped.items():
        before, bare = comparison.plugin_before(plugin), [s for s in skills if not s.version]
        found = list(PluginRelease(plugin, before, bare or skills, bool(bare), profile).findings())
        findings += found
        unbumped += [plugin] * _needs_bump(found)
        for skill in bare:
            versions = version_of(before), version_of(plugin)
            rows[skill] = replace(
                rows[skill],
                before=versions[0],
                after=versions[1],
                passed=_is_clear(found),
                plugin=plugin.name,
            )
    for skill in comparison.deleted:
        if not skill.folder_name.startswith("_"):
            rows[skill] = VersionResult(
                skill.name, display(skill.path), "deleted", _written(skill), None, True
            )
    return Checked(VersionsResult(comparison.base.name, tuple(rows.values())), findings, unbumped)


def _is_clear(findings: Sequence[Finding]) -> bool:
    return all(finding.severity != "error" for finding in findings)


def _needs_bump(findings: Sequence[Finding]) -> bool:
    return any(
        f.rule in (rules.VERSION_NOT_BUMPED.id, rules.PLUGIN_NOT_BUMPED.id) for f in findings
    )


def _counts(path: str, profile: Profile) -> bool:
    is_cache = path.endswith((".pyc", ".pyo")) or not _CACHE_FOLDERS.isdisjoint(path.split("/"))
    is_eval = profile == "basic" and _EVAL_FILE.fullmatch(path)
    return not (is_cache or is_eval or path in _NEVER_COUNT)


def _written(skill: Skill | None) -> str | None:
    return skill.written_version if skill else None


class _Release:
    """One changed skill, before and now."""

    def __init__(self, skill: Skill, comparison: Comparison, profile: Profile) -> None:
        self._skill = skill
        self._comparison = comparison
        self._profile = profile
        self._exact = profile != "basic"
        self._before = comparison.before(skill)
        self._renamed = comparison.renamed.get(skill)

    def row(self, passed: bool) -> VersionResult:
        skill, old = self._skill, self._renamed
        change: Change = "changed" if self._before else "renamed" if old else "new"
        before, origin = _written(self._before or old), display(old.folder) if old else None
        path = display(skill.path)
        return VersionResult(skill.name, path, change, before, _written(skill), passed, origin)

    def findings(self, files: Sequence[str]) -> Iterator[Finding]:
        now, was = self._version(self._skill), self._version(self._before)
        if now is None or (self._exact and self._skill.problem):
            yield from self._without_version()
        elif was is None:
            yield from self._as_new(now)
        elif now.precedence <= was.precedence:
            yield self._not_bumped(now, was, files)
        else:
            yield from self._changelog(now)
            yield from self._against_tip(now)

    def _version(self, skill: Skill | None) -> Version | None:
        version = Version.parse(_written(skill) or "")
        return version if version and (version.is_semver or not self._exact) else None

    def _finding(self, rule: Rule, message: str, fix: str) -> Finding:
        skill = self._skill
        at = skill.version.span if skill.version else FILE_START
        return rule.finding(self._profile, skill.name, skill.path, at, message, fix)

    def _bump_command(self, how: str) -> str:
        folder = display(self._skill.folder)
        folder = shlex.quote(f"./{folder}" if folder.startswith("-") else folder)
        return f'`skill-evals bump {folder} {how} -m "What changed."`'

    def _without_version(self) -> Iterator[Finding]:
        skill, written = self._skill, _written(self._skill)
        if problem := skill.problem:
            message = f"the skill changed, and its version cannot be read: {problem.message}"
            yield rules.VERSION_UNREADABLE.finding(
                self._profile, skill.name, skill.path, problem.at, message, problem.fix
            )
        elif written:
            message = f"the skill changed, and its version {code(written)} is not SemVer"
            fix = "Write three numbers, such as `1.0.0`."
            yield self._finding(rules.VERSION_UNREADABLE, message, fix)
        elif self._exact or _written(self._before):
            was = self._version(self._before)
            proposal = was.bumped("patch").text if was else "1.0.0"
            fix = f"Run {self._bump_command(f'--set {proposal}')}."
            yield self._finding(
                rules.VERSION_UNREADABLE, "the skill changed and has no version", fix
            )

    def _as_new(self, now: Version) -> Iterator[Finding]:
        old = self._renamed
        was = self._version(old)
        if old is None or was is None or now.precedence > was.precedence:
            return
        fix = f"If it is the same skill, give it a version above {was}."
        if now.precedence < was.precedence:
            message = (
                f"this looks like a rename of {code(old.name)}, and goes from {was} down to {now}"
            )
            yield self._finding(rules.RENAMED_NOT_BUMPED, message, fix)
        elif (
            old.name == self._skill.name
            and old.source.text.split() != self._skill.source.text.split()
        ):
            message = f"this was moved and edited, and is still {was}"
            yield self._finding(rules.RENAMED_NOT_BUMPED, message, fix)

    def _not_bumped(self, now: Version, was: Version, files: Sequence[str]) -> Finding:
        changed = listed([code(path or "the submodule") for path in files], most=3)
        if now.precedence == was.precedence:
            message, how = f"{changed} changed, but the version is still {was}", "patch"
        else:
            message, how = (
                f"the version went down from {was} to {now}",
                f"--set {was.bumped('patch')}",
            )
        return self._finding(rules.VERSION_NOT_BUMPED, message, f"Run {self._bump_command(how)}.")

    def _changelog(self, now: Version) -> Iterator[Finding]:
        rule, skill = rules.CHANGELOG_ENTRY_MISSING, self._skill
        path, heading = (
            os.path.join(skill.folder, CHANGELOG),
            f"a heading `## {now}` and what changed",
        )
        try:
            changelog = read_changelog(skill.tree, skill.folder)
        except DocumentError as error:
            yield rule.finding(self._profile, skill.name, path, error.at, error.message, error.fix)
            return
        if changelog is None:
            if self._exact or (self._before and CHANGELOG in self._before.entries):
                message = f"the version is now {now}, but the skill has no {CHANGELOG}"
                yield self._finding(rule, message, f"Create it, with {heading}.")
        elif not changelog.entry_for(now, self._exact):
            near = changelog.entry_for(now) or next(iter(changelog.entries), None)
            at, message = near.at if near else FILE_START, f"the changelog has no entry for {now}"
            yield rule.finding(self._profile, skill.name, path, at, message, f"Add {heading}.")

    def _against_tip(self, now: Version) -> Iterator[Finding]:
        theirs = self._comparison.at_tip(self._skill)
        taken = self._version(theirs)
        # The very same file means that the base took this change in, as a squash merge does.
        if not theirs or not taken or theirs.source.text.split() == self._skill.source.text.split():
            return
        if now.precedence <= taken.precedence:
            base = code(self._comparison.base.name)
            message = f"{base} has released {taken} meanwhile, and this is {now}"
            yield self._finding(rules.VERSION_TAKEN, message, f"Merge {base} and bump again.")
