"""Prompts that name a skill. Only the whole name of a known skill counts."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from skill_evals.routing.scorer.model import SkillEntry
from skill_evals.routing.scorer.words import LETTERS, UNSPACED
from skill_evals.util.regex import lazy

# call: `$name` anywhere, or `/name` to open the prompt. command: `/name` or `plugin:name` later on.
# name: the name as it is written. phrase: its words. word: a name that is one ordinary word.
MentionKind = Literal["call", "command", "name", "phrase", "word"]
_STRENGTH: tuple[MentionKind, ...] = ("word", "phrase", "name", "command", "call")

_PIECE = lazy(rf"[{UNSPACED}]|{LETTERS}")
_BEFORE = lazy(r"(?P<sigil>(?<![A-Za-z0-9/.~:$])[$/])?(?:(?P<group>[A-Za-z0-9][\w.-]*):)?$")
_JOINED_BEFORE = lazy(r"[A-Za-z0-9][-_/.]$|[/.\\]$")
_JOINED_AFTER = lazy(r"[-_./][A-Za-z0-9]|/")
_REFUSED = lazy(r"(?i)(?:\bnot|n['’]t|\bwithout|\binstead of)\s+(?:(?:use|using|run|the)\s+)*$")
_AS_SKILL = lazy(r"(?i)[`'\"]?\s*(?:skill\b|技能|スキル)")
_LOOK_BACK = 100


class Mentions:
    """Finds the entries that a prompt names, in time that does not grow with the catalog."""

    def __init__(self, entries: Sequence[SkillEntry]) -> None:
        self._entries = entries
        self._named: dict[tuple[str, ...], list[int]] = defaultdict(list)
        lengths = defaultdict(set)
        for index, entry in enumerate(entries):
            for key in {tuple(_PIECE.findall(_normal(name).casefold())) for name in entry.names}:
                if key:
                    self._named[key].append(index)
                    lengths[key[0]].add(len(key))
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}

    def find(self, prompt: str) -> dict[int, MentionKind]:
        """Each named entry, with the strongest way in which it is named. The longest name wins."""
        prompt = _normal(prompt)
        pieces = list(_PIECE.finditer(prompt))
        keys = [piece.group().casefold() for piece in pieces]
        found: dict[int, MentionKind] = {}
        at = 0
        while at < len(keys):
            step = 1
            for length in self._lengths.get(keys[at], ()):
                key = tuple(keys[at : at + length])
                if len(key) == length and key in self._named:
                    end = pieces[at + length - 1].end()
                    named = self._classify(prompt, pieces[at].start(), end, key)
                    for index, how in named.items():
                        found[index] = max(how, found.get(index, how), key=_STRENGTH.index)
                    if named:
                        step = length
                        break
            at += step
        return found

    def _classify(
        self, prompt: str, start: int, end: int, key: tuple[str, ...]
    ) -> dict[int, MentionKind]:
        written = prompt[start:end]
        before = prompt[max(start - _LOOK_BACK, 0) : start]
        prefix = _BEFORE.search(before)
        assert prefix is not None  # both of its parts are optional
        sigil, group = prefix.group("sigil", "group")
        before = before[: prefix.start()]
        in_a_longer_word = not sigil and _JOINED_BEFORE.search(before)
        spans_clauses = re.search(r"[,.;:!?]\s", written)
        if in_a_longer_word or _JOINED_AFTER.match(prompt, end) or spans_clauses:
            return {}
        entries = self._named[key]
        qualified = [i for i in entries if group in self._entries[i].groups] if group else []
        verbatim = " " not in written
        how: MentionKind
        if verbatim and sigil == "$" and not written.isupper():  # $PATH is a shell variable
            how = "call"
        elif _REFUSED.search(before):
            return {}
        elif verbatim and sigil == "/" and not before.strip():
            how = "call"
        elif (verbatim and (sigil == "/" or group)) or _AS_SKILL.match(prompt, end):
            how = "command"
        elif len(key) == 1:
            how = "word"
        else:
            how = "name" if verbatim and written.isascii() else "phrase"
        return dict.fromkeys(qualified or entries, how)


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text)
