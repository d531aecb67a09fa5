"""The config's names for skills, as in `sets` and `allow-overlap`."""

from fnmatch import fnmatchcase

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.skill import Skill
from skill_evals.config import Settings
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.text import code


class SetFinder:
    """A matcher of set members to skills: by name, plugin or a folder above, with wildcards."""

    def __init__(self, catalog: Catalog, settings: Settings) -> None:
        self._catalog = catalog
        self._settings = settings
        self._aliases: dict[Skill, set[str]] = {}

    def of(self, skill: Skill) -> frozenset[str]:
        """The sets that a skill is in."""
        sets = self._settings.sets
        return frozenset(name for name in sets if any(self.means(m, skill) for m in sets[name]))

    def means(self, member: str, skill: Skill) -> bool:
        """Whether a member stands for this skill."""
        pattern = member.removeprefix("./").rstrip("/")
        if any(wildcard in pattern for wildcard in "*?["):
            return any(fnmatchcase(alias, pattern) for alias in self._aliases_of(skill))
        return pattern in self._aliases_of(skill)

    def check(self) -> None:
        """Refuse a member that means no skill: its setting would do nothing."""
        settings = self._settings
        named = {f"sets.{name}": members for name, members in settings.sets.items()}
        named["allow-overlap"] = tuple(name for pair in settings.allow_overlap for name in pair)
        for key, members in named.items():
            for member in members:
                if not any(self.means(member, skill) for skill in self._catalog.skills):
                    fault = f"`{key}` has {code(member)}, which matches no skill"
                    remedy = self._catalog.suggest(member)
                    raise UsageError(f"{settings.locate(member)}: {fault}", remedy)

    def _aliases_of(self, skill: Skill) -> set[str]:
        if skill not in self._aliases:
            names = {skill.name, skill.declared_name or skill.name}
            groups = self._catalog.groups(skill)
            parts = display(skill.folder, self._settings.root).split("/")
            self._aliases[skill] = {
                *names,
                *groups,
                *(f"{group}:{name}" for group in groups for name in names),
                *("/".join(parts[:end]) for end in range(1, len(parts) + 1)),
            }
        return self._aliases[skill]
