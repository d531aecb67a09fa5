"""What an edit did: the same prompts, routed at the base and now."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from skill_evals.model.routing_results import Mode, Move, WordEdit
from skill_evals.routing.assertions import WINNER_FLOOR, ResolvedCase, assertions, resolve_case
from skill_evals.routing.edits import Edits
from skill_evals.routing.probes import Probe, probes
from skill_evals.routing.scorer.model import Query, Ranking
from skill_evals.routing.scorer.vocabulary import content_words, stem_set
from skill_evals.suites.binding import BoundCase

# Two scores are a near-tie when the lower has this share of the higher, or is this close to it.
NEAR_TIE_SHARE = 0.8
NEAR_TIE_GAP = 0.02
# A rival contests a prompt when its share of the winner's score rises this much, to this level.
CONTEST_RISE = 0.25
CONTEST_SHARE = 0.75
# A probe is in its owner's very words, which flatters the owner. A rival that has taken on all of
# those words contests it from a lower level.
COPIED_SHARE = 0.4
OWNED_SHARE = 0.6  # a text owns a phrase when it has this share of its words
SHORT_PROMPT = 4  # a prompt of up to so many words is a phrase


# Where a prompt is from: a case, the owner's description or its name, or the edited description.
Origin = Literal["case", "phrase", "name", "edit"]


class Clash(NamedTuple):
    """An entry of today that gained words of a prompt which another had at the base.

    A case `is_clear` if its verdict is confident on either side. For `is_weak`, see Probe.
    """

    kind: Literal["taken", "contested"]
    rival: int
    owner: int
    prompt: str
    added: tuple[str, ...]
    source: Origin = "case"
    is_weak: bool = False
    is_clear: bool = False


class BrokenCase(NamedTuple):
    """The edits behind a case that passed at the base and fails now.

    Unless `is_clear`, it was too close to call on both sides. `old` is the entry that had it.
    """

    edits: tuple[WordEdit, ...]
    is_clear: bool
    old: int | None


@dataclass
class RoutingDiff:
    """What edits did to routing. `broken` is keyed by position in the list of cases."""

    moves: list[tuple[Move, frozenset[int]]]
    clashes: list[Clash]
    broken: dict[int, BrokenCase]


class _Routed(NamedTuple):
    """One prompt on both sides. `old` is the base's winner as an entry of today, if it still is."""

    prompt: str
    then: Ranking
    now: Ranking
    old: int | None

    @property
    def moved(self) -> bool:
        return self.now.winner != self.old or (self.old is None and self.then.winner is not None)


def diff_routing(
    edits: Edits, cases: Sequence[BoundCase], trials: Sequence[ResolvedCase], mode: Mode
) -> RoutingDiff:
    """Route the cases, and probes from the base's descriptions, on both sides of the edits."""
    result = RoutingDiff([], [], {})
    if not edits.edited and not edits.removed:
        return result
    old_trials = [resolve_case(case, edits.before, edits.old_position) for case in cases]
    drawn = _probes(edits, {case.case.prompt.casefold() for case in cases})
    old_queries = [t.query for t in old_trials]
    new_queries = [t.query for t in trials]
    for probe, owner, _ in drawn:
        old_queries.append(Query(probe.prompt, pool=edits.before.pool([owner])))
        new_queries.append(Query(probe.prompt, pool=edits.after.pool([edits.became[owner]])))
    routed = _route(edits, old_queries, new_queries)
    for position, (case, both) in enumerate(zip(trials, routed, strict=False)):
        then = assertions(old_trials[position], both.then, edits.before, mode)
        now = assertions(case, both.now, edits.after, mode)
        regressed = all(a.passed for a in then) and not all(a.passed for a in now)
        if regressed and not case.case.known_hard and (broken := _broken_case(edits, case, both)):
            result.broken[position] = broken
        if _is_noise(edits, both):
            continue
        _record_move(result, edits, both, case.case.id)
        # A prompt can be taken only from a skill that it is for, and by one that it is not for.
        right = {entry for _, entries in case.trigger for entry in entries}
        if both.old in right:
            is_clear = both.then.confident or both.now.confident
            clashes = (c for c in _clashes(edits, both, both.old) if c.rival not in right)
            result.clashes += [clash._replace(is_clear=is_clear) for clash in clashes]
    for (probe, owner, source), both in zip(drawn, routed[len(cases) :], strict=True):
        if both.then.winner == owner and not _is_noise(edits, both):
            _record_move(result, edits, both, case=None)
            found = _clashes(edits, both, edits.became[owner])
            result.clashes += [c._replace(source=source, is_weak=probe.is_weak) for c in found]
    return result


def _probes(edits: Edits, known: set[str]) -> list[tuple[Probe, int, Origin]]:
    """The probes that the edits could touch, each with the base's entry that it belongs to."""
    found: list[tuple[Probe, int, Origin]] = []
    for old, new in sorted(edits.became.items()):
        for probe in probes(edits.before.entries[old]):
            stems = (stem for stems in content_words(probe.prompt).values() for stem in stems)
            touched = new in edits.edited or not edits.added_stems.isdisjoint(stems)
            if touched and probe.prompt.casefold() not in known:
                found.append((probe, old, "name" if probe.is_name else "phrase"))
    claimed = _claimed(edits, known | {probe.prompt.casefold() for probe, _, _ in found})
    return found + [(probe, owner, "edit") for probe, owner in claimed]


def _claimed(edits: Edits, known: set[str]) -> list[tuple[Probe, int]]:
    """Phrases of the edited descriptions that were plainly another skill's at the base."""
    phrases = [
        (probe, entry)
        for entry in sorted(edits.edited)
        for probe in probes(edits.after.entries[entry])
        if probe.prompt.casefold() not in known and len(content_words(probe.prompt)) > 1
    ]
    found = []
    rankings = edits.before.router.rank([Query(probe.prompt) for probe, _ in phrases])
    for (probe, entry), ranking in zip(phrases, rankings, strict=True):
        owner = ranking.winner
        if owner is None or not ranking.confident or edits.became.get(owner, entry) == entry:
            continue
        if _coverage(probe.prompt, stem_set(edits.before.entries[owner])) >= OWNED_SHARE:
            found.append((probe, owner))
    return list({probe.prompt.casefold(): (probe, owner) for probe, owner in found}.values())


def _coverage(prompt: str, stems: frozenset[str]) -> float:
    """The share of a prompt's words that are among these stems."""
    found = content_words(prompt).values()
    return sum(not stems.isdisjoint(word) for word in found) / max(len(found), 1)


def _is_substantial(prompt: str, changed: Sequence[str]) -> bool:
    """Whether an edit is about the prompt, and does not just share a word or two with it."""
    found = content_words(prompt)
    touched = sum(
        any(word in piece for piece in changed if not piece.isascii()) or word in changed
        for word in found
    )
    return touched >= 3 or touched >= len(found) * (0.25 if touched > 1 else 0.5) > 0


def _route(edits: Edits, then: Sequence[Query], now: Sequence[Query]) -> list[_Routed]:
    """Rank on both sides, with the scores that each side's leaders have on the other."""
    winners = (ranking.winner for ranking in edits.before.router.rank(then))
    olds = [None if winner is None else edits.became.get(winner) for winner in winners]
    now = [_wanting(query, [old]) for query, old in zip(now, olds, strict=True)]
    nows = edits.after.router.rank(now)
    then = [_wanting(q, map(edits.was.get, r.top)) for q, r in zip(then, nows, strict=True)]
    thens = edits.before.router.rank(then)
    return list(map(_Routed, (query.prompt for query in now), thens, nows, olds))


def _wanting(query: Query, entries: Iterable[int | None]) -> Query:
    return query._replace(wanted=(*query.wanted, *(e for e in entries if e is not None)))


def _is_noise(edits: Edits, both: _Routed) -> bool:
    best = max(both.then.score(both.then.winner), both.now.score(both.now.winner))
    return best < WINNER_FLOOR or (both.moved and _is_tipped_tie(edits, both))


def _record_move(result: RoutingDiff, edits: Edits, both: _Routed, case: str | None) -> None:
    """Record a change of winner, if there is one, with the entries of today that it involves."""
    if not both.moved:
        return
    prompt, then, now, old = both
    involved = [entry for entry in (now.winner, old) if entry is not None]
    words = tuple(filter(None, (edits.words(prompt, entry) for entry in involved)))
    before = edits.before.label(then.winner)
    after = edits.after.label(now.winner)
    move = Move(prompt, before, after, now.confident, words, case=case, agent=edits.after.agent)
    result.moves.append((move, frozenset(involved)))


def _clashes(edits: Edits, both: _Routed, owner: int) -> Iterator[Clash]:
    prompt, then, now, _ = both
    for rival in now.top:
        gained = edits.words(prompt, rival)
        if rival == owner or gained is None or not _is_substantial(prompt, gained.added):
            continue
        entry = edits.after.entries[rival]
        sentences = [entry._replace(title="", claims=(s,)) for s in (entry.title, *entry.claims)]
        coverage = max(_coverage(prompt, stem_set(sentence)) for sentence in sentences)
        if len(content_words(prompt)) <= SHORT_PROMPT and coverage < OWNED_SHARE:
            continue  # a short phrase is claimed only by a sentence that has most of it
        if now.score(rival) > now.score(owner) or rival == now.winner:
            yield Clash("taken", rival, owner, prompt, gained.added)
            continue
        share = now.score(rival) / now.score(owner)
        rise = share - then.score(edits.was.get(rival)) / then.score(then.winner)
        copied = coverage == 1 and len(content_words(prompt)) > 1
        if rise >= CONTEST_RISE and share >= (COPIED_SHARE if copied else CONTEST_SHARE):
            yield Clash("contested", rival, owner, prompt, gained.added)


def _is_tipped_tie(edits: Edits, both: _Routed) -> bool:
    """Whether two skills are all but tied, and an edit about something else tipped them."""
    prompt, then, now, old = both
    if old is None or now.winner is None or now.winner not in edits.was:
        return False
    if not edits.after.entries[old].visible:
        return False
    words = filter(None, (edits.words(prompt, entry) for entry in (old, now.winner)))
    changed = [word for edit in words for word in edit.added + edit.removed]
    if now.confident or then.confident or (changed and _is_substantial(prompt, changed)):
        return False
    was_tied = _is_near_tie(then.score(then.winner), then.score(edits.was[now.winner]))
    return _is_near_tie(now.score(now.winner), now.score(old)) or (was_tied and not changed)


def _is_near_tie(high: float, low: float) -> bool:
    return low >= high * NEAR_TIE_SHARE or high - low <= NEAR_TIE_GAP


def _broken_case(edits: Edits, case: ResolvedCase, both: _Routed) -> BrokenCase | None:
    """The edits that made a case fail, or None if it fails by chance."""
    prompt, then, now, old = both
    involved = dict.fromkeys([now.winner, old, now.runner_up, *case.query.wanted])
    words = tuple(filter(None, (edits.words(prompt, entry) for entry in involved)))
    related = tuple(edit for edit in words if edit.added or edit.removed or edit.hidden)
    if now.winner != old:
        by_chance = _is_tipped_tie(edits, both)
    else:  # the same winner crossed a floor, or the line of confidence
        scores = then.score(then.winner), now.score(now.winner)
        by_chance = _is_near_tie(max(scores), min(scores)) and not related and not edits.removed
    return None if by_chance else BrokenCase(related or words, then.confident or now.confident, old)
