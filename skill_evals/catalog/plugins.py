"""The plugin that ships a skill: the nearest folder above it with a manifest."""

from __future__ import annotations

import os
from functools import cached_property

from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import Tree
from skill_evals.documents import limits
from skill_evals.documents.json_reader import JsonDocument
from skill_evals.documents.text import DocumentError, decode

MANIFEST = "plugin.json"
MANIFEST_FOLDERS = (".claude-plugin", ".codex-plugin", ".cursor-plugin")


class Plugin:
    """A plugin's folder, and its manifests: one for each agent that it is packaged for."""

    def __init__(self, tree: Tree, folder: str, manifests: tuple[str, ...]) -> None:
        self.tree = tree
        self.folder = folder
        self.manifests = manifests

    @cached_property
    def name(self) -> str:
        """The name in the first manifest, else the folder's."""
        try:
            data = read_json(self.tree, self.manifests[0]).data
        except DocumentError:
            data = None
        name = data.get("name") if isinstance(data, dict) else None
        return name if isinstance(name, str) and name else os.path.basename(self.folder)


class Plugins:
    """Looks up the plugins of one tree's skills, each folder once."""

    def __init__(self) -> None:
        self._by_folder: dict[str, Plugin | None] = {}

    def above(self, skill: Skill) -> Plugin | None:
        """The plugin that holds the skill, within its repository."""
        tree, folder, entries = skill.tree, skill.folder, skill.entries
        passed = []
        while folder not in self._by_folder:
            passed.append(folder)
            try:
                entries = tree.entries(folder) if len(passed) > 1 else entries
                holders = [os.path.join(folder, n) for n in MANIFEST_FOLDERS if n in entries]
                paths = [os.path.join(h, MANIFEST) for h in holders if MANIFEST in tree.entries(h)]
            except OSError:
                paths = []
            if paths or ".git" in entries or os.path.dirname(folder) == folder:
                self._by_folder[folder] = Plugin(tree, folder, tuple(paths)) if paths else None
            else:
                folder = os.path.dirname(folder)
        self._by_folder |= dict.fromkeys(passed, self._by_folder[folder])
        return self._by_folder[folder]


def read_json(tree: Tree, path: str) -> JsonDocument:
    """A manifest. Raises DocumentError."""
    return JsonDocument(decode(tree.read(path, limits.DATA_BYTES)))
