"""Changed submodules whose skills cannot be compared with the base."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import replace

from skill_evals.catalog.catalog import Catalog
from skill_evals.model.findings import FILE_START, Finding, Profile
from skill_evals.releases.rules import VERSION_UNCHECKED
from skill_evals.util.paths import display, upwards
from skill_evals.vcs.comparison import Comparison

_SKILL_DIRS = frozenset({"skills", "plugins"})


def unread_submodules(
    comparison: Comparison, catalog: Catalog, profile: Profile
) -> Iterator[Finding]:
    """A finding for each. One inside a skill is simply a change of that skill."""
    if not comparison.unread_submodules:
        return
    holding = {f for skill in catalog.skills for f in upwards(os.path.realpath(skill.folder))}
    for folder, missing_commit in comparison.unread_submodules:
        name = shlex.quote(display(folder))
        if missing_commit and folder in holding:
            message = (
                f"this submodule changed, and its clone lacks the commit {missing_commit[:12]}"
            )
            fix = f"Run `git -C {name} fetch origin {missing_commit}`."
            yield VERSION_UNCHECKED.finding(profile, None, folder, FILE_START, message, fix)
        elif not missing_commit and _may_hold_skills(folder, comparison, catalog):
            message = "this submodule changed and is not checked out, so no skill in it is checked"
            fix = f"Run `git submodule update --init {name}`, or exclude it in the config."
            finding = VERSION_UNCHECKED.finding(profile, None, folder, FILE_START, message, fix)
            yield replace(finding, severity="warning")


def _may_hold_skills(folder: str, comparison: Comparison, catalog: Catalog) -> bool:
    if catalog.holder(folder) or not comparison.is_searched(folder):
        return False
    parts = display(folder, comparison.root).lower().split("/")
    return "skill" in parts[-1] or not _SKILL_DIRS.isdisjoint(parts)
