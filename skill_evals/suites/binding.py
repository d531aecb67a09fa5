"""Cases tied to a catalog: each name in one becomes the skills that it means."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.exclusions import TEST_FOLDERS
from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import DocumentError
from skill_evals.suites.case_format import Suite
from skill_evals.suites.trigger_case import Mention, TriggerCase, case_problem
from skill_evals.util.paths import is_within, upwards
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

_HAND_OVER = lazy(
    r"(?i)\b(?:defer|redirect|hands?[ -]off|hand(?:s|ed)? over|delegat|belongs? to)[^.]{0,100}"
)
_NO_SKILLS_NAME = TEST_FOLDERS | {"eval", "case", "cases", "prompt", "tasks", "skills"}
# In a larger plugin, a pattern is tried only on the skills that it spells out.
_MAX_TRIED = 200


class NamedSkills(NamedTuple):
    """A name in a case. It means several skills where plugins share the name."""

    name: str
    skills: tuple[Skill, ...]


class BoundCase(NamedTuple):
    """A case whose names are all known. Any of its `owners` may be tested with it."""

    case: TriggerCase
    trigger: tuple[NamedSkills, ...]
    avoid: tuple[NamedSkills, ...]
    owners: tuple[Skill, ...] = ()

    @property
    def skills(self) -> set[Skill]:
        """Every skill that the case is about."""
        return {skill for target in self.trigger + self.avoid for skill in target.skills}


def bind(
    suite: Suite, catalog: Catalog, chosen: Sequence[Skill] = ()
) -> tuple[list[BoundCase], list[DocumentError]]:
    """The suite's usable cases, and the problems of the rest."""
    names = SkillNames(suite.path, catalog, chosen)
    cases = []
    problems = list(suite.problems)
    ownerless: dict[str, Mention] = {}
    for case in suite.cases:
        owners = names.owners(case)
        mentions = case.trigger + case.avoid
        unknown = [m for m in mentions if not (m.is_optional or names.skills_of(m))]
        if case.about and not owners:
            ownerless.setdefault(case.about[0].name, case.about[0])
        elif unknown:
            for mention in unknown:
                message = f" names {code(mention.name)}, which is no skill of this catalog"
                fix = catalog.suggest(mention.name)
                problems.append(case_problem(case.id, message, fix, mention.at))
        else:
            cases.append(_bound(case, owners, names, catalog))
    problems += (no_owner(mention, catalog) for mention in ownerless.values())
    return cases, sorted(problems, key=lambda problem: problem.at)


def _bound(
    case: TriggerCase, owners: tuple[Skill, ...], names: "SkillNames", catalog: Catalog
) -> BoundCase:
    trigger = tuple(target for mention in case.trigger for target in names.targets(mention, owners))
    avoid = tuple(target for mention in case.avoid for target in names.targets(mention, owners))
    if case.borrowed:  # a file that expects some skill by name avoids its own, unless that is it
        wanted = {skill for target in trigger for skill in target.skills}
        avoid = tuple(target for target in avoid if wanted.isdisjoint(target.skills))
    # What is left of a label that names another catalog's skills may say the opposite.
    is_lost = not trigger and (bool(case.trigger) or not avoid) and bool(case.about)
    if is_lost and not case.outranks:
        return BoundCase(case._replace(is_labelled=False), (), (), owners)
    delegates = () if avoid else _delegates(case, trigger, catalog)
    return BoundCase(case, trigger + delegates, avoid, owners)


def _delegates(
    case: TriggerCase, trigger: Sequence[NamedSkills], catalog: Catalog
) -> tuple[NamedSkills, ...]:
    """The skills to which an eval expects the request to be passed on. They may win it too."""
    if not trigger:
        return ()
    clauses = " ".join(_HAND_OVER.findall(case.expected_output))
    names = re.findall(r"([\w-]+)`? skill\b", clauses) + re.findall(r"\w+(?:-\w+)+", clauses)
    others = (name for name in dict.fromkeys(names) if name != trigger[0].name)
    return tuple(NamedSkills(n, tuple(skills)) for n in others if (skills := catalog.named(n)))


class SkillNames:
    """What the names in one case file mean.

    A file that names no skill and lies in none is about the skill that a folder on its path is
    called after. Failing that, it is about the `chosen` skill or its plugin's, if there is one.
    """

    def __init__(self, path: str, catalog: Catalog, chosen: Sequence[Skill] = ()) -> None:
        self._path = os.path.abspath(path)
        self._catalog = catalog
        self._chosen = chosen
        self._holder = catalog.holder(self._path)
        self._patterns: dict[str, tuple[Skill, ...]] = {}

    def owners(self, case: TriggerCase) -> tuple[Skill, ...]:
        """The skills that a case tests. An agent's copy of a skill comes after the skill."""
        found = next(filter(None, map(self.skills_of, case.about)), ())
        return tuple(sorted(found, key=lambda skill: skill.folder.count(f"{os.sep}.")))

    def skills_of(self, mention: Mention) -> tuple[Skill, ...]:
        """The skills that a mention means."""
        if mention.is_pattern:
            if mention.name not in self._patterns:
                self._patterns[mention.name] = tuple(self._matching(mention.name))
            return self._patterns[mention.name]
        named = self._named(mention.name)
        if not mention.is_owner:
            return named
        if self._holder and not (self._holder.is_repository and (named or self.by_folder)):
            return (self._holder,)
        if named or self.by_folder or mention.name:
            return named or self.by_folder
        only = (skills for skills in (self._chosen, self.shipped) if len(skills) == 1)
        return tuple(next(only, ()))

    def targets(self, mention: Mention, owners: tuple[Skill, ...]) -> list[NamedSkills]:
        """The same, under the names that reports give them."""
        skills = self.skills_of(mention)
        if mention.is_pattern:
            return [NamedSkills(skill.name, (skill,)) for skill in skills]
        if skills:
            return [NamedSkills(skills[0].name if mention.is_owner else mention.name, skills)]
        # A catalog may publish a skill with a prefix that its cases do not have.
        prefixed = tuple(skill for skill in owners if skill.name.endswith(f"-{mention.name}"))
        return [NamedSkills(prefixed[0].name, prefixed)] if prefixed else []

    @cached_property
    def by_folder(self) -> tuple[Skill, ...]:
        """The skills that the file, or the nearest folder that has none, is called after."""
        names = (name for name in self._path_names if name not in _NO_SKILLS_NAME)
        return next(filter(None, map(self._named, names)), ())

    @cached_property
    def shipped(self) -> Sequence[Skill]:
        """The skills of the nearest plugin that holds the file. Its namesake comes first."""
        by_plugin = _layout(self._catalog).by_plugin
        return next(filter(None, map(by_plugin.get, upwards(self._path))), ())

    @cached_property
    def _path_names(self) -> list[str]:
        """The file's name and those of the folders above it, up to one that has a skill."""
        folder, name = os.path.split(self._path)
        names = [name.partition(".")[0]]
        for place in upwards(folder):
            if place in _layout(self._catalog).folders:
                break
            names.append(os.path.basename(place))
        return names

    def _named(self, name: str) -> tuple[Skill, ...]:
        """Of several skills of one name, a file means the one that it is kept with."""
        catalog = self._catalog
        named = catalog.named(name)
        if len(named) < 2:
            return tuple(named)
        if self._holder and self._holder in named:
            return (self._holder,)
        shipped = [s for s in named if (p := catalog.plugin(s)) and is_within(self._path, p.folder)]
        grouped = [s for s in named if not set(catalog.groups(s)).isdisjoint(self._path_names)]
        return tuple(shipped or grouped or named)

    def _matching(self, text: str) -> Iterator[Skill]:
        from skill_evals.suites.patterns import Pattern
        from skill_evals.util.user_regex import PatternError

        near = self.shipped or ([self._holder] if self._holder else self.by_folder)
        if not text:
            yield from near
            return
        words = re.findall(r"[\w-]+", re.sub(r"\\[A-Za-z]", " ", text).replace("\\", ""))
        spelt = [skill for word in words for skill in self._named(word)]
        pattern = Pattern(text, syntax="javascript")
        for skill in dict.fromkeys([*spelt, *(near if len(near) <= _MAX_TRIED else ())]):
            prefixes = ("", f"{self._catalog.groups(skill)[0]}:")
            names = {skill.name, skill.declared_name or skill.name}
            calls = (f'{{"skill":"{prefix}{name}"}}' for prefix in prefixes for name in names)
            with suppress(PatternError):  # `test` names the pattern
                if any(map(pattern.offsets, calls)):
                    yield skill


class _Layout(NamedTuple):
    """The folders that have a skill at any depth, and the skills by their plugin's folder."""

    folders: frozenset[str]
    by_plugin: dict[str, list[Skill]]


@lru_cache(maxsize=2)
def _layout(catalog: Catalog) -> _Layout:
    by_plugin: dict[str, list[Skill]] = defaultdict(list)
    for skill in catalog.skills:
        if plugin := catalog.plugin(skill):
            shipped = by_plugin[plugin.folder]
            shipped.insert(0 if skill.name == plugin.name else len(shipped), skill)
    folders = frozenset(folder for skill in catalog.skills for folder in upwards(skill.folder))
    return _Layout(folders, dict(by_plugin))


def no_owner(mention: Mention, catalog: Catalog) -> DocumentError:
    """The problem of cases whose skill is not found."""
    if mention.name and not mention.is_pattern:
        message = f"the cases are for {code(mention.name)}, which is no skill of this catalog"
        return DocumentError("syntax", message, catalog.suggest(mention.name), mention.at)
    message = "nothing says which skill these prompts are for"
    fix = "Move the file into the skill's folder, or run it with `--cases FILE --skills NAME`."
    return DocumentError("syntax", message, fix, mention.at)
