"""The skills that a case is given, from the catalog on disk or from that at the base."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from skill_evals.behavior.skill_types import named_skills
from skill_evals.behavior.targets import Target
from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.sets import SetFinder
from skill_evals.catalog.skill import Skill
from skill_evals.harness.bundle import Bundle, BundleReader, read_bundle


class Needs(NamedTuple):
    """What of a case decides which other skills are installed."""

    in_catalog: bool
    is_task: bool
    companions: tuple[str, ...]


class Installation(NamedTuple):
    """The skills beside the one under test, and the `others` that were read from them."""

    beside: Sequence[Skill]
    others: Sequence[Bundle]


class Installer:
    """Reads each skill of one catalog once, so an edit during the run changes nothing."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._reader = BundleReader(catalog)
        self._read = cache(self._read_alone)
        self.installation = cache(self._installation)
        self.bundle = cache(self._bundle)

    def sequenced(self, skill: Skill, target: Target) -> list[Skill]:
        """The skills that an orchestrator names."""
        is_orchestrator = target.type.type == "orchestrator"
        return named_skills(skill.source.text, skill, self._catalog) if is_orchestrator else []

    def invoked(self, skill: Skill, target: Target) -> list[Skill]:
        """All skills that it depends on, directly or through one another."""
        named = self.sequenced(skill, target)
        indirect = [other for one in (skill, *named) for other in self._reader.invoked(one)]
        by_name = {other.name: other for other in reversed([*named, *indirect])}
        return [other for name, other in by_name.items() if name != skill.name]

    def companions(self, folders: Sequence[str]) -> list[Skill]:
        """The skills that a case asks to have beside its own."""
        return list(filter(None, map(self._catalog.holder, folders)))

    def paths(self, skill: Skill) -> Iterator[str]:
        """The files that are installed for a skill, with those that it links to."""
        for name in self._read(skill, True).contents:
            yield os.path.normpath(os.path.join(skill.folder, name))

    def _read_alone(self, skill: Skill, whole: bool) -> Bundle:
        if whole:
            return replace(self._reader.read(skill), invoked=())
        return read_bundle(skill, self._catalog.plugin(skill), whole=False)

    def _bundle(self, skill: Skill, target: Target) -> Bundle:
        invoked = [self._read(other, True) for other in self.invoked(skill, target)]
        return replace(self._read(skill, True), invoked=invoked)

    def _installation(self, skill: Skill, target: Target, needs: Needs) -> Installation:
        wanted = [*self.companions(needs.companions), *self.sequenced(skill, target)]
        wanted += self._neighbours(skill, target) if needs.in_catalog else []
        beside = list({other.name: other for other in reversed(wanted)}.values())
        return Installation(beside, [self._read(other, needs.is_task) for other in beside])

    def _neighbours(self, skill: Skill, target: Target) -> list[Skill]:
        """The catalog, or where the config has `sets`, those that are installed with the skill."""
        catalog = self._catalog
        sets = SetFinder(catalog, target.selection.settings)
        own = sets.of(skill)
        folders = {s.folder for case in target.bound.values() for s in case.skills}
        rest = [other for other in catalog.skills if other.name != skill.name]
        found = [s for s in rest if not own or own & sets.of(s) or s.folder in folders]
        home = catalog.plugin(skill)
        # Of skills with one name, the first is installed.
        return sorted(
            found, key=lambda s: (s.folder not in folders, catalog.plugin(s) is not home, s.path)
        )
