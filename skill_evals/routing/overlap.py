"""The pairs of skills that compete for the same prompts."""

from __future__ import annotations

import re
from bisect import insort
from collections.abc import Iterator, Sequence

from skill_evals.catalog.listing import is_user_only
from skill_evals.catalog.skill import Skill
from skill_evals.model.findings import Finding, Profile
from skill_evals.model.routing_results import Pair
from skill_evals.routing import rules
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.scorer.model import Similarity, SkillEntry
from skill_evals.util.text import code, listed

# What is left of the cosine when the pair states its boundary, and when each of the two is named
# for a product that the other never mentions.
BOUNDED, SIBLINGS = 0.5, 0.4
# Refusals state a boundary when they cover this much of the other skill, named or not.
REFUSED = 0.1
WARN_AT = 0.55


def find_overlaps(
    routing_catalog: RoutingCatalog, skills: Sequence[Skill], profile: Profile, most: int | None
) -> Iterator[tuple[Pair, Finding | None]]:
    """The pairs that hold one of `skills`, each with a warning if it is close enough for one.

    With `most`, it may stop once it has given that many of the closest, and all that warn.
    """
    if len(routing_catalog.entries) < 2:
        return
    selected = {routing_catalog.position[skill] for skill in skills}
    scores: list[float] = []
    for likeness in sorted(
        routing_catalog.router.similarities(routing_catalog.sets), key=lambda found: -found.cosine
    ):
        # No score is above its cosine.
        if most and len(scores) >= most and likeness.cosine < min(scores[-most] - 0.0001, WARN_AT):
            return
        a, b = likeness.first, likeness.second
        if {a, b} & selected and not routing_catalog.is_allowed(a, b):
            pair, at = _pair(routing_catalog, likeness), a if a in selected else b
            insort(scores, pair.score)
            yield pair, _finding(routing_catalog, pair, at, profile) if pair.warned else None


def _pair(routing_catalog: RoutingCatalog, likeness: Similarity) -> Pair:
    positions = likeness.first, likeness.second
    a, b = (routing_catalog.entries[at] for at in positions)
    bounded = likeness.refused >= REFUSED or _points_to(a, b) or _points_to(b, a)
    score = likeness.cosine * (SIBLINGS if likeness.siblings else 1) * (BOUNDED if bounded else 1)
    is_close = score >= WARN_AT and not bounded
    # A skill that only the user may start takes no prompt, in the agents that it was written for.
    manual = (
        is_close
        and not routing_catalog.agent
        and any(is_user_only(routing_catalog.skill(at)) for at in positions)
    )
    return Pair(
        (a.label, b.label), round(score, 4), likeness.shared, bounded, is_close and not manual
    )


def _points_to(entry: SkillEntry, other: SkillEntry) -> bool:
    if not entry.refusals:
        return False
    refusals = " ".join(entry.refusals)
    names = (name for name in other.names if name in refusals and name not in entry.names)
    return any(
        re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", refusals, re.ASCII) for name in names
    )


def _finding(routing_catalog: RoutingCatalog, pair: Pair, at: int, profile: Profile) -> Finding:
    own = routing_catalog.entries[at].label
    other = pair.skills[1] if pair.skills[0] == own else pair.skills[0]
    shared = listed([code(term, 30) for term in pair.shared_terms[:5]])
    message = f"{code(own)} and {code(other)} overlap ({pair.score:.2f}): both claim {shared}"
    fix = (
        'Merge them, or say where the line is: "For X, use other-skill". '
        "If they are fine, add the pair to `allow-overlap` in the config."
    )
    skill = routing_catalog.skill(at)
    return rules.SKILLS_OVERLAP.finding(
        profile, skill.name, skill.path, routing_catalog.description_at(at), message, fix, other
    )
