"""Two routing catalogs side by side: which entry became which, and the words each edit changed."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

from skill_evals.catalog.skill import Skill
from skill_evals.model.routing_results import WordEdit
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.scorer.model import SkillEntry
from skill_evals.routing.scorer.vocabulary import content_words, display_words, stems_of
from skill_evals.util.paths import real_paths


class Edits:
    """The edits between the base's entries and today's. `renamed` gives a moved skill's old one."""

    def __init__(
        self, before: RoutingCatalog, after: RoutingCatalog, renamed: Mapping[Skill, Skill]
    ) -> None:
        self.before = before
        self.after = after
        by_folder = {s.tree.resolve(s.folder): at for s, at in before.position.items()}
        by_label = {entry.label: at for at, entry in enumerate(before.entries)}
        self.was: dict[int, int] = {}
        self.became: dict[int, int] = {}
        real = real_paths(skill.folder for skill in after.position)
        for at, copies in enumerate(after.copies):
            folders = [real[skill.folder] for skill in copies]
            folders += [renamed[skill].folder for skill in copies if skill in renamed]
            self._match(at, next((by_folder[f] for f in folders if f in by_folder), None))
        for at, entry in enumerate(after.entries):
            self._match(at, by_label.get(entry.label))
        self.edited = frozenset(
            at
            for at, entry in enumerate(after.entries)
            if at not in self.was or _scored(entry) != _scored(before.entries[self.was[at]])
        )
        self.removed = frozenset(range(len(before.entries))).difference(self.became)
        self._differences: dict[int, tuple[frozenset[str], frozenset[str]]] = {}

    def old_position(self, skill: Skill) -> int | None:
        """The entry that a skill of today had at the base."""
        return self.was.get(self.after.position[skill])

    @cached_property
    def added_stems(self) -> frozenset[str]:
        """Every stem that some description has more of than it had."""
        return frozenset().union(*(self._difference(entry)[0] for entry in self.edited))

    def words(self, prompt: str, entry: int | None) -> WordEdit | None:
        """The prompt's words that an entry of today has gained and lost, if it was edited."""
        if entry is None or entry not in self.edited:
            return None
        if not self.after.entries[entry].visible:
            return WordEdit(self.after.entries[entry].label, (), (), hidden=True)
        found = content_words(prompt)
        added, removed = (
            display_words(word for word, stems in found.items() if not changed.isdisjoint(stems))
            for changed in self._difference(entry)
        )
        return WordEdit(self.after.entries[entry].label, added, removed)

    def _match(self, new: int, old: int | None) -> None:
        if old is not None and new not in self.was and old not in self.became:
            self.was[new] = old
            self.became[old] = new

    def _difference(self, entry: int) -> tuple[frozenset[str], frozenset[str]]:
        if entry not in self._differences:
            now = Counter(stems_of(self.after.entries[entry]))
            old = self.was.get(entry)
            then = Counter([] if old is None else stems_of(self.before.entries[old]))
            self._differences[entry] = frozenset(now - then), frozenset(then - now)
        return self._differences[entry]


def _scored(entry: SkillEntry) -> object:
    return entry.title, entry.claims, entry.names, entry.visible
