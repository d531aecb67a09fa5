"""The config's names for skills, as in `sets` and `allow-overlap`."""

import re
from collections import defaultdict
from collections.abc import Mapping
from fnmatch import translate
from functools import cached_property

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.skill import Skill
from skill_evals.config import Settings
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.text import code, listed, suggest


class SetFinder:
    """A matcher of set members to skills: by name, plugin or a folder above, with wildcards."""

    def __init__(self, catalog: Catalog, settings: Settings) -> None:
        self._catalog = catalog
        self._settings = settings

    def of(self, skill: Skill) -> frozenset[str]:
        """The sets that a skill is in."""
        return frozenset(self._sets_of.get(skill, ()))

    def meant_by(self, member: str) -> set[Skill]:
        """The skills that a member stands for."""
        pattern = member.removeprefix("./").rstrip("/")
        aliases = [pattern]
        if any(wildcard in pattern for wildcard in "*?["):
            aliases = list(filter(re.compile(translate(pattern)).match, self._by_alias))
        return {skill for alias in aliases for skill in self._by_alias.get(alias, ())}

    def check(self) -> None:
        """Refuse a member that means no skill: its setting would do nothing."""
        settings = self._settings
        named = {f"sets.{name}": members for name, members in settings.sets.items()}
        named["allow-overlap"] = tuple(name for pair in settings.allow_overlap for name in pair)
        for key, members in named.items():
            for member in members:
                if not self.meant_by(member):
                    fault = f"`{key}` has {code(member)}, which matches no skill"
                    remedy = self._catalog.suggest(member)
                    raise UsageError(f"{settings.locate(member)}: {fault}", remedy)

    @cached_property
    def _sets_of(self) -> Mapping[Skill, set[str]]:
        found = defaultdict(set)
        for name, members in self._settings.sets.items():
            for skill in set().union(*map(self.meant_by, members)):
                found[skill].add(name)
        return found

    @cached_property
    def _by_alias(self) -> Mapping[str, list[Skill]]:
        found = defaultdict(list)
        for skill in self._catalog.skills:
            for alias in self._aliases_of(skill):
                found[alias].append(skill)
        return found

    def _aliases_of(self, skill: Skill) -> set[str]:
        names = {skill.name, skill.declared_name or skill.name}
        groups = self._catalog.groups(skill)
        parts = display(skill.folder, self._settings.root).split("/")
        return {
            *names,
            *groups,
            *(f"{group}:{name}" for group in groups for name in names),
            *("/".join(parts[:end]) for end in range(1, len(parts) + 1)),
        }


def require_set(name: str, settings: Settings) -> None:
    """Raise UsageError if the config has no set of this name."""
    if name not in settings.sets:
        known = listed([code(known_set) for known_set in settings.sets]) or "no `sets`"
        remedy = suggest(name, settings.sets, f"The config has {known}.")
        raise UsageError(f"no set is called {code(name)}", remedy)
