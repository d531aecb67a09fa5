"""Whether a description says where the line is between its skill and another."""

import re
from itertools import groupby

from skill_evals.routing.scorer.model import SkillEntry
from skill_evals.routing.scorer.phrases import SKILL, tokens


def has_boundary(entry: SkillEntry, other: SkillEntry, turns_much_away: bool) -> bool:
    """Whether a clause of `entry` is about `other`, and speaks of what the two share.

    It is about the other if it names it, or if `entry` turns much of the other's text away.
    """
    clauses = []
    for clause in entry.refusals:
        names = [name for name in other.names if name in clause and name not in entry.names]
        rest = _without_pointer(clause, names)
        if rest != clause or turns_much_away:
            clauses.append(rest)
    spoken_of = {token.stem for clause in clauses for token in tokens(clause)} - {SKILL}
    return bool(spoken_of) and not spoken_of.isdisjoint(_common_ground(entry, other))


def _without_pointer(clause: str, names: list[str]) -> str:
    """The clause less the name that it points to, whose words say nothing of the line."""
    for name in names:
        if found := list(re.finditer(rf"(?<![\w-]){re.escape(name)}(?![\w-])", clause, re.ASCII)):
            return clause[: found[-1].start()] + clause[found[-1].end() :]
    return clause


def _common_ground(entry: SkillEntry, other: SkillEntry) -> set[str]:
    """The stems that both claim, and those that the other has in one phrase with any of them."""
    ours = {token.stem for claim in entry.claims for token in tokens(claim)}
    phrases = (
        {token.stem for token in item}
        for claim in other.claims
        for _, item in groupby(tokens(claim), lambda token: token.item)
    )
    return set().union(*(phrase for phrase in phrases if phrase & ours))
