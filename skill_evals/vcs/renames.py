"""Rename detection: which new skill is a deleted one under another name or in another place."""

from collections.abc import Callable, Sequence

from skill_evals.catalog.skill import Skill
from skill_evals.util.warnings import warn

# Comparing texts line by line is quadratic, so it is kept for the few that exact keys leave.
_MAX_PAIRS = 10_000
_SHARED_LINES = 0.6


def _body(skill: Skill) -> str:
    return " ".join(skill.source.text[skill.frontmatter.body :].split())


def _lines(skill: Skill) -> set[str]:
    return {line.strip() for line in skill.source.text.splitlines() if len(line.split()) > 3}


_KEYS: tuple[Callable[[Skill], str | None], ...] = (
    lambda skill: skill.declared_name,
    lambda skill: skill.folder_name,
    lambda skill: skill.description,
    _body,
)


def match_renames(new: Sequence[Skill], gone: Sequence[Skill]) -> dict[Skill, Skill]:
    """Pair skills that share a name, a description, a body, or most of their sentences."""
    pairs: dict[Skill, Skill] = {}
    for key in _KEYS:
        waiting = {key(skill): skill for skill in reversed(gone) if key(skill)}
        for skill in new:
            if waiting and (old := waiting.pop(key(skill), None)):
                pairs[skill] = old
        taken = set(pairs.values())
        new = [skill for skill in new if skill not in pairs]
        gone = [skill for skill in gone if skill not in taken]
    if len(new) * len(gone) <= _MAX_PAIRS:
        left = {skill: _lines(skill) for skill in gone}
        for skill in new:
            lines = _lines(skill) if left else set()
            shares = {old: len(lines & had) / max(len(lines | had), 1) for old, had in left.items()}
            if shares and max(shares.values()) >= _SHARED_LINES:
                pairs[skill] = max(shares, key=shares.__getitem__)
                del left[pairs[skill]]
    else:
        both = f"{len(new):,} new and {len(gone):,} deleted skills"
        warn(f"{both} are too many to compare line by line, so some renames may be missed.")
    return pairs
