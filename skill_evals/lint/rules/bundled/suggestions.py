"""The fix for a missing file: where it has moved, or the name that it may have now."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import islice

from skill_evals.catalog.exclusions import NEVER_ENTERED
from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import walk
from skill_evals.documents import limits
from skill_evals.lint.context import Context
from skill_evals.lint.references import VARIABLE, start_of
from skill_evals.util.paths import display, is_within
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, suggest

_NOT_IN_NAMES = lazy(r"[^\w.+@-]+")
_JOINERS = lazy(r"[-_ ]")
_MAX_SEARCHES = 20
# These say nothing without their folder.
_COMMON_NAME = lazy(r"(?i)(?:skill|readme|changelog|agents|claude|index|main|__init__)\.\w+")
_OTHERWISE = "Add the file, correct the path, or remove the mention."


class Suggestions:
    """The fixes for one skill's missing files."""

    def __init__(self, skill: Skill, context: Context) -> None:
        self._skill = skill
        self._context = context
        self._unused: dict[str, dict[str, str]] = {}
        self._searches = 0

    def fix(self, document: Skill, written: str) -> str:
        """The fix for a path in the skill's SKILL.md or in one of its pages."""
        start = start_of(document, written, self._context) or document.folder
        path = os.path.normpath(os.path.join(start, VARIABLE.sub("", written, count=1)))
        folder, name = os.path.split(path)
        unused = self._unused_in(folder)
        if same := unused.get(_letters(name)):
            return f"Did you mean {code(same)}?"
        moved = new_place(path, document.folder, self._context)
        if moved and is_within(moved, document.folder):
            variable = VARIABLE.match(written)
            prefix = variable.group() if variable else ""
            return f"Did you mean {code(prefix + display(moved, start), 200)}?"
        if moved or self._searches == _MAX_SEARCHES:
            return moved_fix(moved, self._context)
        self._searches += 1  # each goes through a whole folder, so only the first few get one
        return suggest(name, unused.values(), _OTHERWISE, cutoff=0.8)

    @cached_property
    def _words(self) -> set[str]:
        return {word.rstrip(".") for word in _NOT_IN_NAMES.split(self._skill.source.text)}

    def _unused_in(self, folder: str) -> dict[str, str]:
        """The files of a folder that the skill's text never names."""
        if folder not in self._unused:
            self._unused[folder] = {
                _letters(name): name
                for name in sorted(self._context.listing(self._skill, folder))
                if not self._words.issuperset(filter(None, _NOT_IN_NAMES.split(name)))
            }
        return self._unused[folder]


def _letters(name: str) -> str:
    return _JOINERS.sub("", name).casefold()


def moved_fix(moved: str | None, context: Context) -> str:
    """The fix for a missing file, which may be known to be at `moved`."""
    if moved is None:
        return _OTHERWISE
    place = code(display(moved, context.root), 200)
    return f"The repository has {place}. Point to that, or put a copy here."


def new_place(path: str, home: str, context: Context) -> str | None:
    """The one file that a missing `path` may have become: under `home`, else in the repository."""
    folder, name = os.path.split(path)
    files_by_name = _files_by_name(context)
    namesakes = files_by_name.get(name, ())
    with_folder = os.path.join(os.path.basename(folder), name)
    alike = files_by_name.get(with_folder, ())
    if _COMMON_NAME.fullmatch(name):
        namesakes = alike
    first = bisect_left(namesakes, home + os.sep)
    at_home = [file for file in namesakes[first : first + 2] if is_within(file, home)]
    for files in (at_home, namesakes, alike) if is_within(path, home) else (alike, namesakes):
        if len(files) == 1:
            return files[0]
    return None


@lru_cache(maxsize=1)
def _files_by_name(context: Context) -> Mapping[str, Sequence[str]]:
    """The sorted paths of the project's files, by name and by `folder/name`."""
    tree = context.catalog.plugins.tree
    ignored = tree.ignored(context.root)

    def enters(folder: str) -> bool:
        return os.path.basename(folder) not in NEVER_ENTERED and folder not in ignored

    files = defaultdict(list)
    folders = walk(tree, context.root, enters, context.entries)
    for folder, entries in islice(folders, limits.FOLDERS_SEARCHED):
        above = os.path.basename(folder)
        for name, kind in entries.items():
            if kind == "file":
                path = f"{folder}{os.sep}{name}"
                files[name].append(path)
                files[f"{above}{os.sep}{name}"].append(path)
    return {name: sorted(paths) for name, paths in files.items()}
