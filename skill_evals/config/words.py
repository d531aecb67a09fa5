"""Where a word or a pattern is written in a config, for any number of them."""

import re
from collections import defaultdict
from functools import cached_property

from skill_evals.documents.source import Source
from skill_evals.model.findings import Span
from skill_evals.util.regex import lazy

_RUN = lazy(r"[\w-]+")
_RUN_OR_MARK = lazy(r"[\w-]+|[#\n]")


class WordFinder:
    """An index of a text's runs of letters, digits and hyphens, made when it is first needed."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def find(self, word: str) -> Span:
        """The first place outside a comment where the word stands whole, or else the start."""
        text = self._source.text
        # A `#` in the word would hide its later runs from the index.
        runs = list(_RUN.finditer(word.partition("#")[0]))
        if not runs:
            return self._source.span(self._search(word))
        rarest = min(runs, key=lambda run: len(self._offsets.get(run[0], ())))
        starts = (offset - rarest.start() for offset in self._offsets.get(rarest[0], ()))
        found = (at for at in starts if at >= 0 and _stands_at(text, word, at))
        return self._source.span(next(found, 0))

    def _search(self, word: str) -> int:
        pattern = lazy(rf"(?m)^[^#\n]*?(?<![\w-])({re.escape(word)})(?![\w-])")
        match = pattern.search(self._source.text)
        return match.start(1) if match else 0

    @cached_property
    def _offsets(self) -> dict[str, list[int]]:
        offsets = defaultdict(list)
        in_comment = False
        for match in _RUN_OR_MARK.finditer(self._source.text):
            if match[0] in ("#", "\n"):
                in_comment = match[0] == "#"
            elif not in_comment:
                offsets[match[0]].append(match.start())
        return offsets


def _stands_at(text: str, word: str, at: int) -> bool:
    end = at + len(word)
    neighbours = text[max(at - 1, 0) : at] + text[end : end + 1]
    return text.startswith(word, at) and not _RUN.search(neighbours)
