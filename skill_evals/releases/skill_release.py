"""The version check of one skill: a greater version, and a changelog entry for it."""

import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import DocumentError
from skill_evals.model.findings import FILE_START, Finding, Rule
from skill_evals.model.version_results import VersionResult
from skill_evals.releases import rules
from skill_evals.releases.changelog import CHANGELOG, read_changelog
from skill_evals.releases.policy import Policies
from skill_evals.releases.unread_changelog import unread_changelog
from skill_evals.util.paths import display
from skill_evals.util.semver import Version
from skill_evals.util.text import code, listed
from skill_evals.vcs.comparison import Comparison


def _written(skill: Skill | None) -> str | None:
    return skill.written_version if skill else None


def _same_text(first: Skill, second: Skill) -> bool:
    return first.source.text.split() == second.source.text.split()


class SkillRelease:
    """The version check of one changed skill."""

    def __init__(self, skill: Skill, comparison: Comparison, policies: Policies) -> None:
        profile = comparison.selection.settings.profile
        self.is_unreleased = False
        self._policies = policies
        self._skill = skill
        self._comparison = comparison
        self._profile = profile
        self._exact = profile != "basic"
        self._before = comparison.before(skill)
        self._renamed = comparison.renamed.get(skill)

    def row(self, passed: bool) -> VersionResult:
        return VersionResult(
            skill=self._skill.name,
            path=display(self._skill.path),
            change="changed" if self._before else "renamed" if self._renamed else "new",
            before=_written(self._before or self._renamed),
            after=_written(self._skill),
            passed=passed,
            renamed_from=display(self._renamed.folder) if self._renamed else None,
            unreleased=self.is_unreleased,
        )

    def findings(self, files: Sequence[str]) -> Iterator[Finding]:
        now, was = self._version(self._skill), self._version(self._before)
        if now is None or (self._exact and self._skill.problem):
            yield from self._without_version()
        elif was is None and self._before and (error := self._before.problem):
            message = f"{now} may be no new version, since at the base {error.message}"
            fix = "See that it is above the one that was last released."
            finding = self._finding(rules.VERSION_UNREADABLE, message, fix)
            yield replace(finding, severity="warning")  # the repair itself must be able to pass
        elif was is None:
            yield from self._as_new(now)
        elif self._policies.is_per_release(self._skill) and now.precedence == was.precedence:
            self.is_unreleased = True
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
        rule = rules.VERSION_UNREADABLE
        skill = self._skill
        if error := skill.problem:
            message = f"the skill changed, and its version cannot be read: {error.message}"
            yield rule.finding(self._profile, skill.name, skill.path, error.at, message, error.fix)
        elif written := skill.written_version:
            message = f"the skill changed, and its version {code(written)} is not SemVer"
            yield self._finding(rule, message, "Write three numbers, such as `1.0.0`.")
        elif self._exact or _written(self._before):
            was = self._version(self._before)
            proposal = was.bumped("patch").text if was else "1.0.0"
            fix = f"Run {self._bump_command(f'--set {proposal}')}."
            yield self._finding(rule, "the skill changed and has no version", fix)

    def _as_new(self, now: Version) -> Iterator[Finding]:
        old = self._renamed
        was = self._version(old)
        if old is None or was is None or now.precedence > was.precedence:
            return
        fix = f"If it is the same skill, give it a version above {was}."
        if now.precedence < was.precedence:
            name = code(old.name)
            message = f"this looks like a rename of {name}, and goes from {was} down to {now}"
            yield self._finding(rules.RENAMED_NOT_BUMPED, message, fix)
        elif old.name != self._skill.name or _same_text(old, self._skill):
            return
        elif self._policies.is_per_release(self._skill):
            self.is_unreleased = True
        else:
            message = f"this was moved and edited, and is still {was}"
            yield self._finding(rules.RENAMED_NOT_BUMPED, message, fix)

    def _not_bumped(self, now: Version, was: Version, files: Sequence[str]) -> Finding:
        changed = listed([code(path or "the submodule") for path in files], most=3)
        if now.precedence == was.precedence:
            message = f"{changed} changed, but the version is still {was}"
            how = "patch"
        else:
            message = f"the version went down from {was} to {now}"
            how = f"--set {was.bumped('patch')}"
        return self._finding(rules.VERSION_NOT_BUMPED, message, f"Run {self._bump_command(how)}.")

    def _changelog(self, now: Version) -> Iterator[Finding]:
        rule = rules.CHANGELOG_ENTRY_MISSING
        skill = self._skill
        path = os.path.join(skill.folder, CHANGELOG)
        heading = f"a heading `## {now}` and what changed"
        try:
            changelog = read_changelog(skill.tree, skill.folder)
        except DocumentError as error:
            yield rule.finding(self._profile, skill.name, path, error.at, error.message, error.fix)
            return
        yield from unread_changelog(
            changelog, skill.folder, skill.entries, skill.name, self._profile
        )
        if changelog is None:
            if self._exact or (self._before and CHANGELOG in self._before.entries):
                message = f"the version is now {now}, but the skill has no {CHANGELOG}"
                yield self._finding(rule, message, f"Create it, with {heading}.")
        elif not changelog.entry_for(now, self._exact):
            near = changelog.entry_for(now) or next(iter(changelog.entries), None)
            at = near.at if near else FILE_START
            message = f"the changelog has no entry for {now}"
            yield rule.finding(self._profile, skill.name, path, at, message, f"Add {heading}.")

    def _against_tip(self, now: Version) -> Iterator[Finding]:
        theirs = self._comparison.at_tip(self._skill)
        taken = self._version(theirs)
        # The very same file means that the base took this change in, as a squash merge does.
        if not theirs or not taken or _same_text(theirs, self._skill):
            return
        if now.precedence <= taken.precedence:
            base = code(self._comparison.base.name)
            message = f"{base} has released {taken} meanwhile, and this is {now}"
            yield self._finding(rules.VERSION_TAKEN, message, f"Merge {base} and bump again.")
