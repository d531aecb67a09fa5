"""Whether a version must rise with each change or with each release, and why."""

import os
from collections.abc import Iterator, Sequence
from datetime import datetime, timezone
from functools import cached_property

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.skill import Skill
from skill_evals.model.findings import Finding
from skill_evals.model.version_results import AppliedPolicy
from skill_evals.releases.history import Habit, Versioned, read_habit, versioned
from skill_evals.releases.plugins import version_of, versioned_records
from skill_evals.releases.release_tools import ReleaseTools
from skill_evals.releases.rules import RELEASE_OVERDUE
from skill_evals.util.paths import display
from skill_evals.util.text import code, count
from skill_evals.util.warnings import warn
from skill_evals.vcs.comparison import Comparison
from skill_evals.vcs.history import commit_time
from skill_evals.vcs.repository import MissingObjectsError

OVERDUE_DAYS = 60
_DAY = 24 * 60 * 60


class Policies:
    """The policy of each skill and plugin with a version. `applied` has those that were used."""

    def __init__(self, comparison: Comparison) -> None:
        self.applied: dict[AppliedPolicy, None] = {}
        self._comparison = comparison
        self._settings = comparison.selection.settings
        self._tools = ReleaseTools(comparison.selection.finder.tree, comparison.root)

    def is_per_release(self, unit: Skill | Plugin) -> bool:
        """Whether a change may land under the old version. The contract never lets it."""
        if self._settings.profile != "basic":
            return False
        policy = self._policy(unit)
        self.applied[policy] = None
        return policy.policy == "per-release"

    def overdue(self, plugins: Sequence[Plugin]) -> Iterator[Finding]:
        """Those of the plugins whose users have long been waiting for changes on the base."""
        for plugin in plugins:
            times = self._plugin_habit.waiting_for(versioned(plugin))
            days = (self._now - min(times)) // _DAY if times else 0
            if days >= OVERDUE_DAYS and self._policy(plugin).policy == "per-release":
                self.applied[self._policy(plugin)] = None
                record = versioned_records(plugin)[0]
                date = datetime.fromtimestamp(min(times), timezone.utc).date()
                message = (
                    f"users of the plugin {code(plugin.name)} are still on {record.version}, "
                    f"and lack {count(len(times), 'change')} made to its skills from {date} on"
                )
                at = record.document.span((*record.keys, "version"))
                fix = "Make a release."
                yield RELEASE_OVERDUE.finding("basic", None, record.path, at, message, fix)

    def _policy(self, unit: Skill | Plugin) -> AppliedPolicy:
        if self._settings.version_policy != "auto":
            return AppliedPolicy(self._settings.version_policy, "`version-policy` says so")
        is_skill = isinstance(unit, Skill)
        kind = "skill" if is_skill else "plugin"
        owner = self._tools.owner(versioned(unit).file)
        if owner and not (owner.tool.by_hand and self._habit(is_skill).is_per_change):
            file = code(display(owner.evidence, self._comparison.root))
            reason = f"{file} has {owner.tool.name} write the {kind}'s version"
            return AppliedPolicy("per-release", reason)
        if self._comparison.base.is_tag:
            return AppliedPolicy("per-change", "the base is a tag, so this is taken for a release")
        if by_habit := _by_habit(self._habit(is_skill), kind):
            return by_habit
        if isinstance(unit, Skill) and (plugin := self._versioned_plugin(unit)):
            return self._policy(plugin)
        return AppliedPolicy("per-change", "no release tool and no habit of releases was found")

    def _versioned_plugin(self, skill: Skill) -> Plugin | None:
        """The plugin that ships the skill or a copy of it, as a build from sources does."""
        copies = (
            s for s in self._catalog.named(skill.name) if s.written_version == skill.written_version
        )
        return next(filter(version_of, map(self._catalog.plugin, (skill, *copies))), None)

    def _habit(self, of_skills: bool) -> Habit:
        return self._skill_habit if of_skills else self._plugin_habit

    @cached_property
    def _skill_habit(self) -> Habit:
        skills = (skill for skill in self._catalog.skills if skill.version)
        return self._read({os.path.realpath(skill.folder): versioned(skill) for skill in skills})

    @cached_property
    def _plugin_habit(self) -> Habit:
        plugins = {skill: self._catalog.plugin(skill) for skill in self._catalog.skills}
        units = {p: versioned(p) for p in set(plugins.values()) if p and version_of(p)}
        return self._read(
            {os.path.realpath(s.folder): units[p] for s, p in plugins.items() if p and p in units}
        )

    @cached_property
    def _catalog(self) -> Catalog:
        """All skills, so that naming one as a PATH does not change its policy."""
        selection = self._comparison.selection
        skills = (*selection.project.skills, *selection.found.skills)
        return Catalog({skill.folder: skill for skill in skills}.values())

    @cached_property
    def _now(self) -> int:
        """The time of the work's last commit, and not the clock's: a verdict must not age."""
        commits = ("HEAD", self._comparison.base.fork)
        return max(commit_time(self._comparison.repository, commit) for commit in commits)

    def _read(self, ships_under: dict[str, Versioned]) -> Habit:
        try:
            return read_habit(self._comparison, ships_under)
        except MissingObjectsError:
            warn("this clone lacks the files of older commits. Set `version-policy` in the config.")
            return Habit()


def _by_habit(habit: Habit, kind: str) -> AppliedPolicy | None:
    changes = f"the last {count(habit.bumped + habit.unbumped, 'change')}"
    version = f"the {kind}'s version"
    if habit.is_per_release:
        followed = f"{count(habit.releases, 'release')} followed"
        reason = f"{habit.unbumped:,} of {changes} left {version} alone, and {followed}"
        return AppliedPolicy("per-release", reason)
    if not habit.is_per_change:
        return None
    if habit.bumped < habit.unbumped:
        return AppliedPolicy("per-change", f"the last {habit.streak:,} changes raised {version}")
    return AppliedPolicy("per-change", f"{habit.bumped:,} of {changes} raised {version}")
