"""Running a profile's rules on skills."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.skill import Skill
from skill_evals.config import Settings
from skill_evals.core.findings import FILE_START, Finding, Profile
from skill_evals.lint.rule import LintRule, Problem
from skill_evals.lint.rules import RULES
from skill_evals.lint.rules.files import FOLDER_UNREADABLE


@dataclass(frozen=True)
class Outcome:
    """Every rule that fired on a skill, in the order of the table."""

    skill: Skill
    profile: Profile
    hits: Sequence[tuple[LintRule, Finding]]

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What to tell the user. An unreadable skill is one finding: the rest follows from it."""
        causes = tuple(finding for rule, finding in self.hits if rule.blocking)
        return causes or tuple(finding for _, finding in self.hits)

    @property
    def failed(self) -> bool:
        """Whether any finding is an error."""
        return any(finding.severity == "error" for finding in self.findings)


@cache
def rules_of(profile: Profile) -> tuple[LintRule, ...]:
    """The rules that a profile runs."""
    return tuple(rule for rule in RULES if profile in rule.severities)


def lint_skill(skill: Skill, settings: Settings) -> Outcome:
    """Run the rules of the settings' profile on one skill."""
    hits = [
        (rule, _finding(rule, skill, problem, settings))
        for rule in rules_of(settings.profile)
        if rule.blocking or not skill.file_problem
        for problem in rule.check(skill, settings)
    ]
    return Outcome(skill, settings.profile, hits)


def _finding(rule: LintRule, skill: Skill, problem: Problem, settings: Settings) -> Finding:
    message, fix, at = problem
    finding = rule.finding(settings.profile, skill.name, skill.path, at, message, fix)
    points_at_text = at.end > at.start or (rule.blocking and at.start > 0)
    return replace(finding, excerpt=skill.source.line(at.line)) if points_at_text else finding


def lint_catalog(catalog: Catalog, settings: Settings) -> Iterator[Finding]:
    """Findings that belong to no one skill."""
    for folder, reason in sorted(catalog.unreadable.items()):
        message = f"the folder cannot be listed, so it was not searched for skills: {reason}"
        fix = "Check its permissions, or add it to `exclude` in the config."
        yield FOLDER_UNREADABLE.finding(settings.profile, None, folder, FILE_START, message, fix)
