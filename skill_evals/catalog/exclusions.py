"""Which folders hold no part of a catalog, though they may hold a SKILL.md."""

import os
from collections.abc import Mapping, Sequence

from skill_evals.catalog.skill import SKILL_FILE
from skill_evals.catalog.tree import Kind, Tree
from skill_evals.config.patterns import PatternIndex
from skill_evals.util.paths import is_within
from skill_evals.util.regex import lazy

NEVER_ENTERED = frozenset(
    {".git", ".hg", ".svn", ".tox", ".nox", ".venv", "__pycache__", "node_modules", "site-packages"}
)
TEST_FOLDERS = frozenset({"test", "tests", "__tests__", "evals"})
FIXTURE_FOLDERS = frozenset({"fixtures", "__fixtures__", "test-fixtures", "testdata"})
_DEPENDENCY_FOLDERS = frozenset({"vendor", "bower_components"})
_NOT_CATALOG = TEST_FOLDERS | FIXTURE_FOLDERS | _DEPENDENCY_FOLDERS
# Right under these, a folder called `tests` or `vendor` is a category or a plugin.
_SKILL_DIRS = frozenset({"skills", "plugins"})
_RUN_FOLDER = lazy(r"iteration-\d+|run-\d.*|eval-\d+")


def is_excluded_dir(tree: Tree, folder: str, entries: Mapping[str, Kind]) -> bool:
    """Whether a folder holds dependencies, test fixtures or the output of evals."""
    if SKILL_FILE in entries:  # a skill may well be called `test`
        return False
    parent, name = os.path.split(folder)
    if name in _NOT_CATALOG:
        return os.path.basename(parent) not in _SKILL_DIRS
    if name.endswith("-workspace"):
        return any(_is_eval_output(tree, folder, entry) for entry in entries)
    return "pyvenv.cfg" in entries or "conda-meta" in entries


def _is_eval_output(tree: Tree, folder: str, name: str) -> bool:
    """Whether an entry makes its folder a workspace. A category may have a skill of such a name."""
    path = os.path.join(folder, name)
    if name == "history":
        return tree.exists(os.path.join(path, "snapshots.json"))
    if _RUN_FOLDER.fullmatch(name):
        return tree.is_folder(path) and not tree.exists(os.path.join(path, SKILL_FILE))
    return name == "skill-snapshot"


class PathPatterns:
    """Patterns as in .gitignore, which start from the config's folder."""

    def __init__(self, patterns: Sequence[str], root: str) -> None:
        self._root = root
        self._index = PatternIndex(patterns)
        self._compiled = []
        if patterns:
            from pathspec import GitIgnoreSpec

            self._compiled = [GitIgnoreSpec.from_lines([line]).patterns for line in patterns]

    def match(self, path: str, is_folder: bool = False) -> bool:
        """Whether a pattern takes `path`, or a folder above it."""
        candidates = self._index.candidates(path) if self._compiled else ()
        if not candidates or path == self._root:
            return False
        from pathspec import GitIgnoreSpec

        spec = GitIgnoreSpec([pattern for at in candidates for pattern in self._compiled[at]])
        relative = os.path.relpath(path, self._root) if is_within(path, self._root) else path
        return spec.match_file(f"{relative}/" if is_folder else relative)
