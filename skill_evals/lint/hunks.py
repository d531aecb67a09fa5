"""The hunks of a repair's patch. difflib's own search costs the square of the changed lines."""

from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher
from itertools import groupby


class _InPlaceMatcher(SequenceMatcher[str]):
    """Pairs lines from the end: a repair changes lines in place, or takes some off the top."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self._old = old
        self._new = new

    def get_matching_blocks(self) -> list[Match]:
        old, new = self._old, self._new
        blocks = []
        from_end = range(-min(len(old), len(new)), 0)
        for is_same, run in groupby(from_end, key=lambda at: old[at] == new[at]):
            lines = list(run)
            if is_same:
                blocks.append(Match(len(old) + lines[0], len(new) + lines[0], len(lines)))
        return [*blocks, Match(len(old), len(new), 0)]


def hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """The lines of a unified diff after its header."""
    for group in _InPlaceMatcher(old, new).get_grouped_opcodes():
        _, old_start, _, new_start, _ = group[0]
        _, _, old_end, _, new_end = group[-1]
        yield f"@@ -{_range(old_start, old_end)} +{_range(new_start, new_end)} @@\n"
        for tag, old_start, old_end, new_start, new_end in group:
            if tag == "equal":
                yield from (f" {line}" for line in old[old_start:old_end])
            else:
                yield from (f"-{line}" for line in old[old_start:old_end])
                yield from (f"+{line}" for line in new[new_start:new_end])


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{min(start + 1, end)},{end - start}"
