"""The pairs of skills that compete for the same prompts."""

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
BOUNDED = 0.5
SIBLINGS = 0.4
# Refusals state a boundary when they cover this much of the other skill, named or not.
REFUSED = 0.1
WARN_AT = 0.55


def find_overlaps(
    catalog: RoutingCatalog, skills: Sequence[Skill], profile: Profile, most: int | None
) -> Iterator[tuple[Pair, Finding | None]]:
    """The pairs that hold one of `skills`, each with a warning if it is close enough for one.

    With `most`, it may stop once it has given that many of the closest, and all that warn.
    """
    if len(catalog.entries) < 2:
        return
    selected = {catalog.position[skill] for skill in skills}
    scores: list[float] = []
    for found in sorted(catalog.router.similarities(catalog.sets), key=lambda s: -s.cosine):
        # No score is above its cosine.
        if most and len(scores) >= most and found.cosine < min(scores[-most] - 0.0001, WARN_AT):
            return
        a, b = found.first, found.second
        if {a, b} & selected and not catalog.is_allowed(a, b):
            pair = _pair(catalog, found)
            insort(scores, pair.score)
            at = a if a in selected else b
            yield pair, _finding(catalog, pair, at, profile) if pair.warned else None


def _pair(catalog: RoutingCatalog, similarity: Similarity) -> Pair:
    positions = similarity.first, similarity.second
    a, b = (catalog.entries[at] for at in positions)
    bounded = similarity.refused >= REFUSED or _points_to(a, b) or _points_to(b, a)
    score = similarity.cosine * SIBLINGS if similarity.siblings else similarity.cosine
    if bounded:
        score *= BOUNDED
    warned = score >= WARN_AT and not bounded
    # A skill that only the user may start takes no prompt, in the agents that it was written for.
    if warned and not catalog.agent:
        warned = not any(is_user_only(catalog.skill(at)) for at in positions)
    return Pair((a.label, b.label), round(score, 4), similarity.shared, bounded, warned)


def _points_to(entry: SkillEntry, other: SkillEntry) -> bool:
    if not entry.refusals:
        return False
    refusals = " ".join(entry.refusals)
    names = (name for name in other.names if name in refusals and name not in entry.names)
    return any(re.search(rf"(?<![\w-]){re.escape(n)}(?![\w-])", refusals, re.ASCII) for n in names)


def _finding(catalog: RoutingCatalog, pair: Pair, at: int, profile: Profile) -> Finding:
    own = catalog.entries[at].label
    other = pair.skills[1] if pair.skills[0] == own else pair.skills[0]
    shared = listed([code(term, 30) for term in pair.shared_terms[:5]])
    message = f"{code(own)} and {code(other)} overlap ({pair.score:.2f}): both claim {shared}"
    fix = (
        'Merge them, or say where the line is: "For X, use other-skill". '
        "If they are fine, add the pair to `allow-overlap` in the config."
    )
    skill = catalog.skill(at)
    span = catalog.description_at(at)
    return rules.SKILLS_OVERLAP.finding(profile, skill.name, skill.path, span, message, fix, other)
