"""Running rules on skills."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.catalog.templates import is_unshipped_template
from skill_evals.config import Settings
from skill_evals.documents.source import Edit
from skill_evals.lint.context import Context
from skill_evals.lint.impact import assess_impact
from skill_evals.lint.rule import LintRule, Problem
from skill_evals.lint.rules import RULES
from skill_evals.model.findings import Finding


class Hit(NamedTuple):
    """A finding, with the rule that made it and the edits that would fix it."""

    rule: LintRule
    finding: Finding
    edits: tuple[Edit, ...] = ()


class LintResult(NamedTuple):
    """Every rule that fired on a skill, in the order of the table."""

    skill: Skill
    settings: Settings
    hits: Sequence[Hit]

    @property
    def reported(self) -> Sequence[Hit]:
        """The hits to report. An unreadable skill is one finding: the rest follows from it."""
        return [hit for hit in self.hits if hit.rule.blocking] if self.skill.problem else self.hits

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The findings of those hits."""
        return tuple(hit.finding for hit in self.reported)


def active_rules(settings: Settings) -> list[LintRule]:
    """The rules of the profile, and any others that the config gives a level."""
    tables = (settings.rules, *(override.rules for override in settings.overrides))
    asked = {rule for table in tables for rule, level in table.items() if level != "off"}
    return [rule for rule in RULES if settings.profile in rule.severities or rule.id in asked]


def error_rules(settings: Settings) -> list[LintRule]:
    """Those of the active rules that can find an error."""
    tables = (settings.rules, *(override.rules for override in settings.overrides))
    return [
        rule
        for rule in active_rules(settings)
        if rule.by_agent
        or rule.severities.get(settings.profile) == "error"
        or any(table.get(rule.id) == "error" for table in tables)
    ]


def skill_hits(skill: Skill, context: Context, rules: Iterable[LintRule]) -> list[Hit]:
    """Run the rules that look at one skill."""
    hits = (
        _hit(rule, skill, problem, context)
        for rule in rules
        # With broken frontmatter, the contract still has a verdict for each of its checks.
        if rule.check
        and (rule.blocking or not skill.problem or (rule.contract and not skill.file_problem))
        for problem in rule.check(skill, context)
    )
    return list(filter(None, hits))


def catalog_hits(context: Context, rules: Iterable[LintRule]) -> Iterator[tuple[Skill | None, Hit]]:
    """Run the rules that look at all skills together."""
    for rule in rules:
        if rule.catalog_check:
            for skill, problem in rule.catalog_check(context):
                if hit := _hit(rule, skill, problem, context):
                    yield skill, hit


def _hit(rule: LintRule, skill: Skill | None, problem: Problem, context: Context) -> Hit | None:
    profile = context.settings.profile
    message = problem.message
    severity = rule.severities.get(profile, "warning")
    if problem.effects:
        targets = problem.targets
        if targets is None:
            targets = context.targets(skill) if skill else frozenset(context.settings.agents)
        impact = assess_impact(problem.effects, context.considered_for(skill), targets)
        if rule.contract is None or profile == "basic":
            if impact is None:
                return None
            severity = impact[0] if rule.by_agent else severity
        message += f": {impact[1]}" if impact else ""
    elif rule.by_agent and rule.contract and profile == "basic":
        return None  # a breach of the contract that harms no agent
    is_counted = profile == "basic" and severity != "info"
    if (
        is_counted
        and skill
        and is_unshipped_template(skill, context.placement(skill), context.root)
    ):
        severity = "info"
        message += " (a template that nothing ships)"
    path = problem.path or (skill.path if skill else context.root)
    name = skill.name if skill else None
    at = problem.at
    finding = rule.finding(profile, name, path, at, message, problem.fix, problem.subject)
    points_at_text = at.end > at.start or (rule.blocking and at.start > 0)
    excerpt = skill.source.line_of(at) if skill and points_at_text and not problem.path else ""
    finding = replace(finding, severity=severity, excerpt=excerpt, size=problem.size)
    return Hit(rule, finding, problem.edits)
