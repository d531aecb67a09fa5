"""Where a skill's tests are kept: `.test/` at the top of the project."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property

from skill_evals.catalog.discovery import Finder
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import DiskTree
from skill_evals.config import load_settings
from skill_evals.util.checkout import checkout_root
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import as_on_disk, display, is_within, upwards
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, misspelt, suggest

FilePath = str | os.PathLike[str]
ROUTING = "_routing"
_YAML_LIKE = lazy(r"(?i)([^.]+)(?:\.(?:ya?ml|json|txt))+\s*")
_TESTS = os.path.join(".test", "skills")


@dataclass(frozen=True)
class TruthLayout:
    """Where one skill's tests are. `skill_folder` is the skill's own, if the user gave that."""

    root: str
    name: str
    skill_folder: str | None = None

    def file(self, name: str) -> str:
        """The path of `ground_truth`, `manifest`, `candidates` or `baseline`."""
        if name == "baseline":
            return os.path.join(self.root, ".test", "baselines", self.name, "baseline.yaml")
        return os.path.join(self.folder, f"{name}.yaml")

    @property
    def folder(self) -> str:
        """`.test/skills/NAME`."""
        return os.path.join(self.root, _TESTS, self.name)

    @cached_property
    def selection(self) -> Selection | None:
        """The project's skills, if it has any."""
        settings = load_settings([self.root])
        try:
            return Selection([self.root], settings)
        except UsageError:
            return None

    def existing(self) -> TruthLayout:
        """This layout, or UsageError if its folder has not been set up."""
        if os.path.isdir(self.folder):
            return self
        skills_dir = os.path.dirname(self.folder)
        known = os.listdir(skills_dir) if os.path.isdir(skills_dir) else []
        remedy = suggest(self.name, known, f"Start them with `skill-evals truth {self.name} init`.")
        raise UsageError(f"{code(self.name)} has no tests in {display(skills_dir)}", remedy)

    def skill(self, source_path: str | None = None) -> Skill | None:
        """The skill under test. A replay does without it."""
        finder = Finder(DiskTree(), load_settings([self.root]))
        stated = source_path and os.path.normpath(os.path.join(self.root, source_path))
        for folder in (self.skill_folder, stated):
            if folder and os.path.isdir(folder) and (skill := finder.skill_at(folder)):
                return skill
        found = self.selection.catalog.named(self.name) if self.selection else ()
        # A copy in an agent's folder gives way to the source.
        return min(found, key=lambda s: "/." in f"/{display(s.folder, self.root)}", default=None)

    def contains(self, path: str) -> bool:
        """Whether a file that a case names is in the project, once links are followed."""
        return "\0" not in path and is_within(os.path.realpath(path), os.path.realpath(self.root))


def locate(skill: FilePath, root: FilePath | None = None) -> TruthLayout:
    """The layout for a skill's name, its folder or SKILL.md, or its folder under `.test`."""
    word = os.fspath(skill)
    if root is not None and not os.path.isdir(root):
        raise UsageError(f"no such folder: {os.fspath(root)}", "Give the one that holds `.test`.")
    top = os.path.abspath(root) if root is not None else None
    [path] = as_on_disk([word])
    folder = os.path.dirname(path) if os.path.isfile(path) else path
    is_path = "/" in word or os.sep in word or word in (".", "..", "SKILL.md")
    if word and os.path.isdir(folder) and os.path.dirname(folder).endswith(os.sep + _TESTS):
        project = folder[: folder.rindex(os.sep + _TESTS)] or os.sep
        return TruthLayout(project, os.path.basename(folder))
    if is_path and os.path.isfile(os.path.join(folder, "SKILL.md")):
        return TruthLayout(top or _root_above(folder), os.path.basename(folder), folder)
    if is_path or not word.strip() or not word.isprintable():
        remedy = "Give a skill's name, its folder or its folder under `.test/skills`."
        raise UsageError(f"no skill is at {code(word)}", remedy)
    return TruthLayout(top or _root_above(os.getcwd()), word)


def near_names(path: str) -> list[str]:
    """The files beside one of the layout's that have nearly its name, as `manifest.yml` has."""
    folder, name = os.path.split(path)
    try:
        others = sorted(set(os.listdir(folder)) - {name})
    except OSError:
        return []
    matches = filter(None, map(_YAML_LIKE.fullmatch, others))
    stem = name.removesuffix(".yaml")
    slips = (m[0] for m in matches if misspelt(m[1], [stem]) and not m[1][-1].isdigit())
    return [os.path.join(folder, other) for other in slips]


def _root_above(start: str) -> str:
    checkout = checkout_root(start)
    for folder in upwards(start):
        if folder == checkout or os.path.isdir(os.path.join(folder, _TESTS)):
            return folder
    return os.getcwd() if is_within(start, os.getcwd()) else os.path.dirname(start)
