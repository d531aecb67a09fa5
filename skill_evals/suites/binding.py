"""Cases tied to a catalog: each name in one becomes the skills that it means."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import DocumentError
from skill_evals.suites.case_format import Suite
from skill_evals.suites.trigger_case import Mention, TriggerCase, case_problem
from skill_evals.util.paths import is_within
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

_HAND_OVER = lazy(
    r"(?i)\b(?:defer|redirect|hands?[ -]off|hand(?:s|ed)? over|delegat|belongs? to)[^.]{0,100}"
)


class NamedSkills(NamedTuple):
    """A name in a case. It means several skills where plugins share the name."""

    name: str
    skills: tuple[Skill, ...]


class BoundCase(NamedTuple):
    """A case whose names are all known."""

    case: TriggerCase
    trigger: tuple[NamedSkills, ...]
    avoid: tuple[NamedSkills, ...]

    @property
    def skills(self) -> set[Skill]:
        """Every skill that the case is about."""
        return {skill for target in self.trigger + self.avoid for skill in target.skills}


def bind(
    suite: Suite, catalog: Catalog, chosen: Sequence[Skill] = ()
) -> tuple[list[BoundCase], list[DocumentError]]:
    """The suite's usable cases, and the problems of the rest.

    A file that names no skill and lies in none is about the `chosen` skill, if there is just one.
    """
    cases = []
    problems = list(suite.problems)
    holder = catalog.holder(suite.path)
    for case in suite.cases:
        mentions = case.trigger + case.avoid
        targets = {m: _target(m, suite.path, catalog, holder, chosen) for m in mentions}
        unknown = [mention for mention, target in targets.items() if not target.skills]
        if any(mention.is_owner for mention in unknown):
            return [], [*problems, _no_owner(unknown[0], catalog)]
        for name, at, _ in unknown:
            message = f" names {code(name)}, which is no skill of this catalog"
            problems.append(case_problem(case.id, message, catalog.suggest(name), at))
        if not unknown:
            trigger = tuple(targets[mention] for mention in case.trigger)
            avoid = tuple(targets[mention] for mention in case.avoid)
            cases.append(BoundCase(case, trigger + _delegates(case, trigger, catalog), avoid))
    return cases, sorted(problems, key=lambda problem: problem.at)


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


def _target(
    mention: Mention, path: str, catalog: Catalog, holder: Skill | None, chosen: Sequence[Skill]
) -> NamedSkills:
    named = catalog.named(mention.name)
    if len(named) > 1:  # a file means the namesake that it is kept with
        in_plugin = _shipped_with(path, named, catalog)
        named = [holder] if holder and holder in named else in_plugin or named
    if not mention.is_owner:
        return NamedSkills(mention.name, tuple(named))
    if holder and not (holder.is_repository and named):
        named = [holder]
    elif not named and not mention.name:
        beside = _shipped_with(path, catalog.skills, catalog)
        named = next((skills for skills in (chosen, beside) if len(skills) == 1), [])
    return NamedSkills(named[0].name if named else mention.name, tuple(named))


def _shipped_with(path: str, skills: Sequence[Skill], catalog: Catalog) -> list[Skill]:
    """Those of the skills whose plugin holds this file."""
    return [s for s in skills if (p := catalog.plugin(s)) and is_within(path, p.folder)]


def _no_owner(mention: Mention, catalog: Catalog) -> DocumentError:
    if mention.name:
        message = f"`skill_name` is {code(mention.name)}, which is no skill of this catalog"
        return DocumentError("syntax", message, catalog.suggest(mention.name), mention.at)
    message = "nothing says which skill these prompts are for"
    fix = "Move the file into the skill's folder, or run it with `--cases FILE --skills NAME`."
    return DocumentError("syntax", message, fix, mention.at)
