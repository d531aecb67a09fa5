"""Which of many .gitignore patterns could match a path, found without trying each."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence


class PatternIndex:
    """Patterns by a name that a path must have to match them: `pdf` for `skills/pdf/*.md`."""

    def __init__(self, patterns: Sequence[str]) -> None:
        names = [_plain_names(pattern) for pattern in patterns]
        uses = Counter(name for own in names for name in own)
        self._by_name: dict[str, list[int]] = defaultdict(list)
        for position, own in enumerate(names):
            self._by_name[min(own, key=uses.__getitem__, default="")].append(position)

    def candidates(self, path: str) -> list[int]:
        """The positions of the patterns that could match a path or a folder above it, in order."""
        names = {"", *path.replace(os.sep, "/").split("/")}
        return sorted(position for name in names for position in self._by_name.get(name, ()))


def _plain_names(pattern: str) -> list[str]:
    """The parts of a pattern that match only themselves."""
    if "[" in pattern or "\\" in pattern:  # either could take in a slash
        return []
    parts = pattern.strip().removeprefix("!").split("/")
    plain = (part for part in parts if part == part.strip() and not {"*", "?"} & set(part))
    return [part for part in plain if part.strip(".")]
