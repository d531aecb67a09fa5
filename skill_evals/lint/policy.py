"""What a team has decided about findings: levels in the config, and comments in skills."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import chain

from skill_evals.catalog.exclusions import PathPatterns
from skill_evals.catalog.skill import Skill
from skill_evals.config import Settings
from skill_evals.config.patterns import PatternIndex
from skill_evals.config.settings import Level
from skill_evals.lint.rules import RULES
from skill_evals.lint.suppression import (
    SUPPRESSION_INVALID,
    VERBS,
    Silenced,
    Suppression,
    suppressions,
)
from skill_evals.model.findings import Finding
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, suggest

_LIST_THEM = "`skill-evals rules` lists them."


class Policy:
    """The team's levels and suppressions for findings of every part. `known` has every rule id."""

    def __init__(self, settings: Settings, known: Collection[str]) -> None:
        self._settings = settings
        self._known = known
        self._overrides = _Overrides(settings)
        self._not_in_profile = {r.id for r in RULES if settings.profile not in r.severities}
        self._comments: dict[Skill, list[Suppression]] = {}
        self._silenced: dict[Skill, Silenced] = {}
        for rule in chain(settings.rules, *(override.rules for override in settings.overrides)):
            if rule not in known:
                message = f"{settings.locate(rule)}: there is no rule {code(rule)}"
                raise UsageError(message, suggest(rule, known, _LIST_THEM))

    def apply(self, finding: Finding, skill: Skill | None) -> Finding | None:
        """The finding at the team's level, unless it is off or a comment in `skill` silences it."""
        default = "off" if finding.rule in self._not_in_profile else finding.severity
        level = self._settings.rules.get(finding.rule, default)
        level = self._overrides.levels(finding.path).get(finding.rule, level)
        if level == "off" or (skill and self._is_silenced(finding, skill)):
            return None
        return finding if level == finding.severity else replace(finding, severity=level)

    def invalid_suppressions(self, skill: Skill) -> Iterator[Finding]:
        """A finding for each suppression comment of the skill that cannot do what it says."""
        for comment in self._suppressions(skill):
            for message, fix in self._mistakes(comment):
                yield SUPPRESSION_INVALID.finding(
                    self._settings.profile, skill.name, skill.path, comment.at, message, fix
                )

    def _mistakes(self, comment: Suppression) -> Iterator[tuple[str, str]]:
        if comment.verb not in VERBS or not comment.rules:
            yield "this comment silences nothing", "Write `ignore RULE` or `ignore-file RULE`."
            return
        for rule in comment.rules:
            if rule not in self._known:
                yield f"there is no rule {code(rule)}", suggest(rule, self._known, _LIST_THEM)

    def _suppressions(self, skill: Skill) -> list[Suppression]:
        if skill not in self._comments:
            self._comments[skill] = suppressions(skill)
        return self._comments[skill]

    def _is_silenced(self, finding: Finding, skill: Skill) -> bool:
        if skill not in self._silenced:
            self._silenced[skill] = Silenced(self._suppressions(skill))
        line = finding.line if finding.path.endswith(skill.file_name) else None
        return self._silenced[skill].covers(finding.rule, line)


class _Overrides:
    """The config's `[[overrides]]`. A file is matched once, against those that could take it."""

    def __init__(self, settings: Settings) -> None:
        tables = settings.overrides
        self._tables = [(PathPatterns(table.paths, settings.root), table.rules) for table in tables]
        self._index = PatternIndex([pattern for table in tables for pattern in table.paths])
        self._table_of = [at for at, table in enumerate(tables) for _ in table.paths]
        self._levels: dict[str, dict[str, Level]] = {}

    def levels(self, path: str) -> Mapping[str, Level]:
        """The levels that they set for a file. The last match wins."""
        if not self._tables:
            return {}
        path = os.path.abspath(path)
        if path not in self._levels:
            levels = self._levels[path] = {}
            for at in dict.fromkeys(self._table_of[p] for p in self._index.candidates(path)):
                patterns, rules = self._tables[at]
                if patterns.match(path):
                    levels.update(rules)
        return self._levels[path]
