"""`--case` and `--tag`, for every command that has them."""

from collections.abc import Callable, Collection, Sequence
from typing import Protocol

from skill_evals.config.layers import comma_list
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, listed, suggest


class Tagged(Protocol):
    """A case of any kind."""

    @property
    def id(self) -> str | int: ...

    @property
    def tags(self) -> Collection[str]: ...


def case_filter(
    cases: Sequence[Tagged], ids: Sequence[str], tags: Sequence[str]
) -> Callable[[Tagged], bool]:
    """A test for the cases that have one of these ids and one of these tags. None given means any.

    A word may be a list, as in `a,b`. One that no case has is an error, and so is choosing nothing.
    """
    wanted_tags = _known(tags, {tag for case in cases for tag in case.tags}, "tag")
    wanted_ids = _known(ids, {str(case.id) for case in cases}, "id")

    def is_chosen(case: Tagged) -> bool:
        has_tag = not wanted_tags or not wanted_tags.isdisjoint(case.tags)
        return has_tag and (not wanted_ids or str(case.id) in wanted_ids)

    if cases and not any(map(is_chosen, cases)):
        raise UsageError("no case has both that tag and that id", "Leave one of them out.")
    return is_chosen


def _known(words: Sequence[str], known: set[str], noun: str) -> set[str]:
    wanted: set[str] = set()
    for word in words:  # an id may have a comma of its own
        wanted.update([word] if word in known else comma_list(word) or [word])
    if unknown := wanted - known:
        others = listed([code(name) for name in sorted(known)], most=12)
        remedy = f"They have {others}." if others else f"They have no {noun}s."
        word = min(unknown)
        raise UsageError(f"no case has the {noun} {code(word)}", suggest(word, known, remedy, 0.8))
    return wanted
