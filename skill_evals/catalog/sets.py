"""The config's names for skills, as in `sets` and `allow-overlap`."""

from fnmatch import fnmatchcase

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.skill import Skill
from skill_evals.config import Settings
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.text import code


class SetFinder:
    """A member means a skill by its name, its plugin or a folder above it, with wildcards."""

    def __init__(self, catalog: Catalog, settings: Settings) -> None:
        self._catalog = catalog
        self._settings = settings
        self._spellings: dict[Skill, set[str]] = {}

    def of(self, skill: Skill) -> frozenset[str]:
        """The sets that a skill is in."""
        sets = self._settings.sets
        return frozenset(name for name in sets if any(self.means(m, skill) for m in sets[name]))

    def means(self, member: str, skill: Skill) -> bool:
        """Whether a member stands for this skill."""
        pattern, spellings = member.removeprefix("./").rstrip("/"), self._spell(skill)
        if any(wildcard in pattern for wildcard in "*?["):
            return any(fnmatchcase(spelling, pattern) for spelling in spellings)
        return pattern in spellings

    def check(self) -> None:
        """Refuse a member that means no skill: its setting would do nothing."""
        settings = self._settings
        named = {f"sets.{name}": members for name, members in settings.sets.items()}
        named["allow-overlap"] = tuple(name for pair in settings.allow_overlap for name in pair)
        for key, members in named.items():
            for member in members:
                if not any(self.means(member, skill) for skill in self._catalog.skills):
                    fault = f"`{key}` has {code(member)}, which matches no skill"
                    raise UsageError(
                        f"{settings.locate(member)}: {fault}", self._catalog.suggest(member)
                    )

    def _spell(self, skill: Skill) -> set[str]:
        if skill not in self._spellings:
            names, groups = (
                {skill.name, skill.declared_name or skill.name},
                self._catalog.groups(skill),
            )
            parts = display(skill.folder, self._settings.root).split("/")
            self._spellings[skill] = {
                *names,
                *groups,
                *(f"{group}:{name}" for group in groups for name in names),
                *("/".join(parts[:end]) for end in range(1, len(parts) + 1)),
            }
        return self._spellings[skill]
