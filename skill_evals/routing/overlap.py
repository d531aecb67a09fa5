"""The pairs of skills that compete for the same prompts."""

from bisect import insort
from collections.abc import Iterator, Sequence

from skill_evals.catalog.listing import is_user_only
from skill_evals.catalog.skill import Skill
from skill_evals.model.findings import Finding, Profile
from skill_evals.model.routing_results import Neighbour, Neighbours, Pair
from skill_evals.routing import rules
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.scorer.model import Similarity
from skill_evals.util.text import code, listed, shorten

# What is left of the cosine when the pair states its boundary, and when each of the two is named
# for a product that the other never mentions.
BOUNDED = 0.5
SIBLINGS = 0.4
WARN_AT = 0.55
SAME_AT = 0.9  # descriptions so alike draw a warning whatever boundary they state


def find_overlaps(
    catalog: RoutingCatalog, skills: Sequence[Skill], profile: Profile, most: int | None
) -> Iterator[tuple[Pair, Finding | None]]:
    """The pairs that hold one of `skills`, each with a warning if it is close enough for one.

    With `most`, it may give only that many of the closest, and all that warn.
    """
    if len(catalog.entries) < 2:
        return
    selected = {catalog.position[skill] for skill in skills}
    scores: list[float] = []
    for found in sorted(catalog.router.similarities(catalog.sets), key=lambda s: -s.cosine):
        # No score is above its cosine.
        is_far = most and len(scores) >= most and found.cosine < scores[-most] - 0.0001
        if is_far and found.cosine < WARN_AT and not found.phrases:
            continue
        a, b = found.first, found.second
        if {a, b} & selected and not catalog.is_allowed(a, b):
            pair = _pair(catalog, found)
            insort(scores, pair.score)
            at = a if a in selected else b
            yield pair, _finding(catalog, pair, at, profile) if pair.warned else None


def nearest_neighbours(catalog: RoutingCatalog, skills: Sequence[Skill]) -> list[Neighbours]:
    """Each of `skills` with those nearest to it, the skill with the nearest of all first."""
    found = catalog.router.neighbours(catalog.sets) if len(catalog.entries) > 1 else [[]]
    rows = [
        Neighbours(
            catalog.entries[at].label,
            tuple(Neighbour(catalog.entries[other].label, round(c, 4)) for other, c in found[at]),
        )
        for at in sorted({catalog.position[skill] for skill in skills})
    ]
    return sorted(rows, key=lambda row: -row.nearest[0].score if row.nearest else 0)


def _pair(catalog: RoutingCatalog, similarity: Similarity) -> Pair:
    positions = similarity.first, similarity.second
    a, b = (catalog.entries[at].label for at in positions)
    bounded = similarity.bounded
    score = similarity.cosine * SIBLINGS if similarity.siblings else similarity.cosine
    is_alike = score >= WARN_AT
    is_twin = score >= SAME_AT if bounded else is_alike
    phrases = () if is_twin else similarity.phrases
    # A skill that only the user may start takes no prompt, in the agents that it was written for.
    if (
        (is_alike or phrases)
        and not catalog.agent
        and any(is_user_only(catalog.skill(at)) for at in positions)
    ):
        is_alike = is_twin = False
        phrases = ()
    score = round(score * BOUNDED if bounded else score, 4)
    warned = is_twin or bool(phrases)
    return Pair((a, b), score, similarity.shared, bounded, warned, phrases, is_alike)


def _finding(catalog: RoutingCatalog, pair: Pair, at: int, profile: Profile) -> Finding:
    own = catalog.entries[at].label
    other = pair.skills[1] if pair.skills[0] == own else pair.skills[0]
    both = f"{code(own)} and {code(other)}"
    if pair.shared_phrases:
        rule = rules.PHRASES_COPIED
        phrases = listed([f'"{shorten(phrase, 50)}"' for phrase in pair.shared_phrases], most=5)
        message = f"{both} claim the same phrases: {phrases}"
        fix = "Leave each phrase with the one skill that it is for."
    else:
        rule = rules.SKILLS_OVERLAP
        shared = listed([code(term, 30) for term in pair.shared_terms[:5]])
        message = f"{both} overlap ({pair.score:.2f}): both claim {shared}"
        fix = 'Merge them, or say where the line is: "For X, use other-skill".'
        if pair.bounded:
            fix = "One states a boundary, and still claims all that the other does: narrow it."
    fix += " If they are fine, add the pair to `allow-overlap` in the config."
    skill = catalog.skill(at)
    span = catalog.description_at(at)
    return rule.finding(profile, skill.name, skill.path, span, message, fix, other)
