"""The skills that a commit hook checks. pre-commit names no file that a commit deletes."""

import os
from collections.abc import Collection, Iterator, Sequence

from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.model.findings import Finding
from skill_evals.util.paths import display, is_within, upwards
from skill_evals.util.regex import lazy
from skill_evals.util.text import listed
from skill_evals.util.warnings import warn
from skill_evals.vcs.hook import hook_changes
from skill_evals.vcs.links import through_links
from skill_evals.vcs.snapshot import Snapshot

# A path that may leave its skill: one that goes up, or starts at a variable.
_OUTWARD_PATH = lazy(r"(?:\.\.|\}|_ROOT)/((?:[^\s/`'\"()<>#]{1,255}/){0,20}[^\s/`'\"()<>#]{1,255})")


def touched_paths(selection: Selection, snapshot: Snapshot, named: Sequence[str]) -> list[str]:
    """The `named` files or else the commit's, and the files that its deletions may break."""
    changes = hook_changes(snapshot)
    deleted = {change.path for change in changes if change.new is None}
    here = os.path.realpath(os.curdir)
    paths = [*named] or [c.path for c in changes if c.new and is_within(c.path, here)]
    if deleted:
        deleted |= through_links(snapshot.repository, deleted)
        project = selection.project
        names = {os.path.basename(path) for path in deleted}
        paths += sorted(path for path in deleted if not os.path.isdir(path))
        paths += (skill.path for skill in project.skills if _names_any(skill, names, deleted))
        paths += project.plugins.files_above({os.path.dirname(path) for path in deleted})
    return paths


def _names_any(skill: Skill, names: Collection[str], deleted: Collection[str]) -> bool:
    """Whether the skill names one of the deleted files, which have these names, outside itself."""
    for match in _OUTWARD_PATH.finditer(skill.source.text):
        tail = os.path.normpath(match[1].rstrip(".,;:").replace("../", ""))
        if os.path.basename(tail) in names and any(p.endswith(os.sep + tail) for p in deleted):
            return True
    return False


def warn_of_unstaged(selection: Selection, snapshot: Snapshot, findings: Sequence[Finding]) -> None:
    """Say which files near the findings were judged otherwise than the user sees them."""
    places = set(_places(selection, findings))
    near = [path for path in snapshot.passed_over if not places.isdisjoint(upwards(path))]
    if near:
        files = listed([display(path) for path in near], most=5)
        warn(f"what git has is judged, and not what is on disk at {files}. Add what belongs to it.")


def _places(selection: Selection, findings: Sequence[Finding]) -> Iterator[str]:
    for finding in findings:
        path = os.path.abspath(finding.path)
        holder = selection.found.holder(path)
        yield os.path.realpath(holder.folder if holder else path)
