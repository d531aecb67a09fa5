"""The phrases that descriptions have in common, whatever introduces them.

A phrase is a run of stems: an item of a list, or any stretch that is too long to be chance.
Stop words and fillers are skipped, so "fill this form" and "filling in forms" are one phrase.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import combinations, groupby, pairwise
from typing import NamedTuple

from skill_evals.routing.scorer.analyzer import analyze
from skill_evals.routing.scorer.lists import items
from skill_evals.routing.scorer.model import (
    KEPT_ENTRIES,
    KEPT_SENTENCES,
    Phrase,
    SharedPhrases,
    SkillEntry,
)
from skill_evals.routing.scorer.words import is_unspaced, located_words
from skill_evals.util.regex import lazy

Run = tuple[str, ...]

SKILL = "skill"
STRETCH = 4  # words in a row that count even when they are no whole item
_UNSPACED_STRETCH = 8  # the same in overlapping pairs of characters
_MOST_QUOTING = 3
_HYPHENATED = lazy(r"(?<![A-Za-z0-9-])[a-z0-9]+(?:-[a-z0-9]+)+")


class PhraseToken(NamedTuple):
    """A stem, its place in the sentence, and the number of the list item that it is in."""

    stem: str
    start: int
    end: int
    item: int
    is_quoted: bool


@lru_cache(maxsize=KEPT_SENTENCES)
def tokens(sentence: str) -> Sequence[PhraseToken]:
    """The stems that say what a sentence is about."""
    found = []
    for number, item in enumerate(items(sentence)):
        for word, start, end in located_words(item.text):
            terms = analyze(word)
            # "This skill" is a filler, but in "create a skill" the word is the subject.
            is_itself = item.text[max(start - 5, 0) : start].lower() == "this "
            if not terms.is_filler or (terms.stems == (SKILL,) and not is_itself):
                span = item.start + start, item.start + end
                found += [PhraseToken(stem, *span, number, item.is_quoted) for stem in terms.parts]
    return found


def size(stems: Iterable[str]) -> float:
    """A length in words. Unspaced text has about one for every two pairs of characters."""
    return sum(0.5 if is_unspaced(stem) else 1 for stem in stems)


def without_references(entries: Sequence[SkillEntry]) -> list[SkillEntry]:
    """The entries less the names of other skills: "runs after pdf-forms" claims no PDF form."""
    return list(map(_clearer(frozenset(name for e in entries for name in e.names)), entries))


@lru_cache(maxsize=2)
def _clearer(names: frozenset[str]) -> Callable[[SkillEntry], SkillEntry]:
    def cleared(claim: str, own: Container[str]) -> str:
        return _HYPHENATED.sub(lambda m: ";" if m[0] in names and m[0] not in own else m[0], claim)

    return cache(lambda e: e._replace(claims=tuple(cleared(c, e.names) for c in e.claims)))


class Wording:
    """An entry's claims as runs of stems."""

    def __init__(self, entry: SkillEntry) -> None:
        self._claims = entry.claims if entry.visible else ()
        self._sentences: list[tuple[Run, tuple[int, ...]]] = []
        self.items: dict[Run, bool] = {}  # with whether it is in quotes
        for sentence in map(tokens, self._claims):
            stems = tuple(token.stem for token in sentence)
            self._sentences.append((stems, tuple(token.item for token in sentence)))
            for (_, is_quoted), item in groupby(sentence, lambda t: (t.item, t.is_quoted)):
                run = tuple(token.stem for token in item)
                self.items[run] = is_quoted or self.items.get(run, False)
        self.size = sum(size(stems) for stems, _ in self._sentences)

    def runs(self) -> Iterator[tuple[Run, bool, int, int]]:
        """Each stretch (True) and each shorter run within an item, with sentence and position."""
        for number, (stems, item) in enumerate(self._sentences):
            for at, first in enumerate(stems):
                stretch = _UNSPACED_STRETCH if is_unspaced(first) else STRETCH
                for end in range(at + 1, min(at + stretch, len(stems)) + 1):
                    if end - at == stretch or item[end - 1] == item[at]:
                        yield stems[at:end], end - at == stretch, number, at

    def phrases(self, shared: Container[Run], other: "Wording") -> list[Phrase]:
        """The parts of this text that the `shared` runs cover, one for each item."""
        covered: dict[int, set[int]] = defaultdict(set)
        for run, _, number, at in self.runs():
            if run in shared:
                covered[number].update(range(at, at + len(run)))
        found: dict[Run, Phrase] = {}
        for number, positions in covered.items():
            claim = self._claims[number]
            for part in _parts(tokens(claim), positions):
                run = tuple(token.stem for token in part)
                is_item = run in self.items or run in other.items
                is_quoted = self.items.get(run, False) and other.items.get(run, False)
                text = claim[part[0].start : part[-1].end]
                if len(run) > 1 or is_item:
                    found.setdefault(run, Phrase(text, size(run), is_item, is_quoted))
        return list(found.values())


_wording = lru_cache(maxsize=KEPT_ENTRIES)(Wording)


@lru_cache(maxsize=KEPT_ENTRIES)
def _stretches_and_shorter(wording: Wording) -> tuple[set[Run], set[Run]]:
    runs: dict[bool, set[Run]] = {True: set(), False: set()}
    for run, is_stretch, _, _ in wording.runs():
        runs[is_stretch].add(run)
    return runs[True], runs[False]


def _parts(
    sentence: Sequence[PhraseToken], positions: Container[int]
) -> Iterator[list[PhraseToken]]:
    """The tokens at these positions, in groups of neighbours within one item."""
    groups = groupby(enumerate(sentence), lambda pair: (pair[0] in positions, pair[1].item))
    return ([token for _, token in group] for (is_in, _), group in groups if is_in)


class PhraseIndex:
    """Who has which phrase, in time that grows with the catalog's text and no faster."""

    def __init__(self, entries: Sequence[SkillEntry]) -> None:
        self._entries = entries
        self._wordings = list(map(_wording, entries))
        self._items = {run for wording in self._wordings for run in wording.items}
        self._holders: dict[Run, list[int]] = defaultdict(list)
        for at, wording in enumerate(self._wordings):
            for run in self._runs(wording):
                self._holders[run].append(at)

    def shared(self) -> Iterator[SharedPhrases]:
        """Each pair with the phrases that no third has. What more have is boilerplate.

        A phrase in quotes is meant as a trigger, so a few may have that.
        """
        by_pair = defaultdict(set)
        for run, holders in self._holders.items():
            distinct = self._one_of_each_name(holders) if len(holders) > 1 else holders
            if len(distinct) > 2:
                distinct = [at for at in distinct if self._wordings[at].items.get(run)]
            if len(distinct) <= _MOST_QUOTING:
                for pair in combinations(distinct, 2):
                    by_pair[pair].add(run)
        return self._in_words({pair: runs for pair, runs in by_pair.items() if len(runs) > 1})

    def copied(self, before: Mapping[int, SkillEntry | None]) -> Iterator[SharedPhrases]:
        """Each edited entry and another, with the phrases that it gained and only that one had.

        `before` holds the edited entries as they were, and None for a new one.
        """
        gainers = defaultdict(list)
        for at, old in sorted(before.items()):
            had = self._runs(_wording(old)) if old else set()
            for run in self._runs(self._wordings[at]) - had:
                gainers[run].append(at)
        by_pair = defaultdict(set)
        for run, copiers in gainers.items():
            owners = self._one_of_each_name(sorted(set(self._holders[run]).difference(copiers)))
            for copier in copiers if len(owners) == 1 else ():
                if self._entries[copier].title != self._entries[owners[0]].title:
                    by_pair[copier, owners[0]].add(run)
        return self._in_words(by_pair)

    def _runs(self, wording: Wording) -> set[Run]:
        """Its stretches, and the shorter runs that some entry has as an item."""
        stretches, shorter = _stretches_and_shorter(wording)
        return stretches | (shorter & self._items)

    def _one_of_each_name(self, holders: Sequence[int]) -> list[int]:
        """Namesakes are variants of one skill, and have their phrases in common by design."""
        return sorted({self._entries[at].title: at for at in reversed(holders)}.values())

    def _in_words(self, by_pair: Mapping[tuple[int, int], set[Run]]) -> Iterator[SharedPhrases]:
        for (first, second), runs in sorted(by_pair.items()):
            ours = self._wordings[first]
            theirs = self._wordings[second]
            kept = {run for run in runs if _is_phrase_of(run, ours, theirs)}
            # One of the two may have run the other's list together.
            readings = (ours.phrases(kept, theirs), theirs.phrases(kept, ours)) if kept else ([],)
            if phrases := max(readings, key=lambda found: sum(p.is_item for p in found)):
                share = sum(phrase.size for phrase in phrases) / min(ours.size, theirs.size)
                yield SharedPhrases(first, second, tuple(phrases), share)


def _is_phrase_of(run: Run, first: Wording, second: Wording) -> bool:
    """A single word must be an item of both, and a short run an item of either."""
    if len(run) == 1:
        return run in first.items and run in second.items
    return size(run) >= STRETCH or run in first.items or run in second.items


def common_spans(text: str, others: Sequence[str]) -> list[tuple[int, int]]:
    """Where `text` has words in a row, or an item of a list, that one of `others` has too."""
    theirs = {run for other in others for run, _ in _short_runs(other)}
    spans: list[tuple[int, int]] = []
    for start, end in sorted(span for run, span in _short_runs(text) if run in theirs):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _short_runs(sentence: str) -> Iterator[tuple[Run, tuple[int, int]]]:
    """Each two stems in a row within an item, and each item of one stem."""
    for _, group in groupby(tokens(sentence), lambda token: token.item):
        item = list(group)
        if len(item) == 1:
            yield (item[0].stem,), (item[0].start, item[0].end)
        yield from (((a.stem, b.stem), (a.start, b.end)) for a, b in pairwise(item))


@lru_cache(maxsize=1)
def phrase_index(entries: tuple[SkillEntry, ...]) -> PhraseIndex:
    """The index of some entries. The check of edits and `overlap` ask for the same."""
    return PhraseIndex(entries)
