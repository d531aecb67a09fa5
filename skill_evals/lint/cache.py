"""The hits of the rules on single skills, kept from the last run on the same paths.

Such a rule sees its own skill, the text of a skill around it, the folders and names of the others,
and the disk through the tree. A skill's hits are used again only while all of that is as it was.
So an edit to a SKILL.md costs that skill, and any other edit that a rule can see costs them all.
"""

import os
from collections.abc import Mapping
from typing import Any

from skill_evals.catalog.observed_tree import ObservedTree, checksum
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.documents import limits
from skill_evals.util import cache

PackedHits = list[Any]


class LintCache:
    """`kept` has the hits that still hold. Make it before any rule has run."""

    def __init__(self, selection: Selection, tree: ObservedTree) -> None:
        self._tree = tree
        catalog = selection.found
        settings = selection.settings._replace(base=None, unused=())._asdict()
        del settings["find"]
        self._key = ("lint", os.getcwd(), selection.root, selection.paths, settings)

        texts = {skill: _checksum_of(skill) for skill in catalog.skills}
        self._texts = {
            skill: text + texts.get(catalog.holder(os.path.dirname(skill.folder)) or skill, "")
            for skill, text in texts.items()
        }
        for skill in catalog.skills:  # if a rule opens one of these files, it is logged again
            tree.answers.pop(("read", skill.path, limits.SKILL_BYTES), None)
        self._names = cache.digest([(skill.path, skill.declared_name) for skill in catalog.skills])

        stored = cache.load(self._key)
        holds = stored and stored["names"] == self._names
        holds = holds and all(map(tree.still_holds, stored["observations"]))
        by_path = stored["skills"] if holds else {}
        self.kept: dict[Skill, PackedHits] = {
            skill: by_path[skill.path][1]
            for skill, text in self._texts.items()
            if skill.path in by_path and by_path[skill.path][0] == text
        }

    def save(self, fresh: Mapping[Skill, PackedHits]) -> None:
        """Add the hits that this run worked out."""
        if not fresh:
            return
        hits = {**self.kept, **fresh}
        stored = {
            "names": self._names,
            "observations": [
                (*question, answer) for question, answer in self._tree.answers.items()
            ],
            "skills": {skill.path: (self._texts[skill], hits[skill]) for skill in hits},
        }
        cache.store(self._key, stored)


def _checksum_of(skill: Skill) -> str:
    source = skill.source
    state = f"{source.encoding} {bool(source.bom)} {skill.file_problem}\n"
    return checksum((state + source.text).encode("utf-8", "surrogatepass"))
