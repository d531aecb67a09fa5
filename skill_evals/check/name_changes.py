"""What a change to the set of skills leaves to do in the rest of the repository."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from skill_evals.catalog.selection import Selection
from skill_evals.model.findings import Finding, Rule, severities

if TYPE_CHECKING:
    from skill_evals.vcs.comparison import Comparison

OLD_NAME_LEFT = Rule(
    "old-name-left",
    "versions",
    severities("warning"),
    """A skill was removed or renamed since the base, and a tracked file still uses its name.

    Agents, installers and readers are sent to a skill that is gone. Changelogs, dated plans and
    lines that tell of the rename are left alone, and so is a name that another skill, a command or
    a plugin still has. A name that could be an ordinary word counts only where it is written as a
    skill's. What another rule has reported is not repeated.
    """,
    bad="(brew-tea is renamed steep-tea, and the README still says to run `/brew-tea`)",
    good="(brew-tea is renamed steep-tea, and the README says to run `/steep-tea`)",
)
NEW_SKILL_UNLISTED = Rule(
    "new-skill-unlisted",
    "versions",
    severities("warning"),
    """A README or an installer names all the siblings of a new skill, and leaves that one out.

    Readers do not learn of the skill, or the installer leaves it out. Siblings are the skills in
    the same folder. A list that was incomplete already is left alone.
    """,
    bad="(a new skills/steep-tea, and a README whose table has every other skill)",
    good="(a new skills/steep-tea, and a row for it in that table)",
)
RULES_OF_NAMES = (OLD_NAME_LEFT, NEW_SKILL_UNLISTED)


def name_findings(
    selection: Selection,
    comparison: Comparison,
    reports: Collection[str],
    reported: Iterable[Finding],
) -> list[Finding]:
    """The old names that are left and the lists that lack a new one, less what is `reported`."""
    added = [skill for skill in comparison.changed if not comparison.before(skill)]
    if not added and not comparison.deleted:
        return []
    from skill_evals.check.old_names import OldNames
    from skill_evals.check.skill_lists import SkillLists
    from skill_evals.check.tracked_text import tracked_texts

    profile = selection.settings.profile
    old_names = OldNames(selection, comparison)
    lists = SkillLists(selection, comparison, added)
    said = defaultdict(list)
    for finding in reported:
        said[os.path.realpath(finding.path)].append(finding)
    texts = dict(tracked_texts(selection, old_names.words | lists.words, reports))
    problems = [(OLD_NAME_LEFT, problem) for problem in old_names.left_in(texts, said)]
    for path, source in texts.items():
        problems += [(NEW_SKILL_UNLISTED, problem) for problem in lists.missing_from(path, source)]
    return [
        rule.finding(profile, None, p.path or "", p.at, p.message, p.fix, p.subject)
        for rule, p in problems
    ]
