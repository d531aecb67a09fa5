"""What every format says of a listing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

from skill_evals.model.agents import AGENTS
from skill_evals.model.listing_results import AgentListing, ListedSkill, MovedCase, State
from skill_evals.util.text import code, count, listed, shorten

ESTIMATES = "Sizes and cuts are estimates, for each agent's default model."
TONES = {
    "listed": "pass",
    "cut": "warn",
    "name-only": "warn",
    "refused": "fail",
    "shadowed": "fail",
}
_TROUBLE_FIRST = ("refused", "shadowed", "name-only", "cut", "disabled", "hidden", "listed")


def title(listing: AgentListing) -> str:
    """The agent's name."""
    return AGENTS[listing.agent].title


def in_order(listing: AgentListing) -> list[ListedSkill]:
    """The skills that the model misses first, and then the largest."""
    return sorted(listing.skills, key=lambda row: (_TROUBLE_FIRST.index(row.state), -row.size))


def tally(listing: AgentListing) -> str:
    """How many skills are in each state."""
    states = Counter(row.state for row in listing.skills)
    counts = [f"{states[state]:,} {state}" for state in get_args(State) if states[state]]
    return ", ".join(counts) or "no skills"


def total(listing: AgentListing) -> str:
    """The size against the budget."""
    if not listing.budget:
        return f"about {listing.size:,} characters, with no known budget"
    own = f", {listing.reserved:,} of them the agent's own" if listing.reserved > 500 else ""
    return f"about {listing.size:,} of {listing.budget:,} characters{own}"


def costs(listing: AgentListing) -> Iterator[str]:
    """What is lost, and how much must go."""
    if listing.excess:
        yield f"About {listing.excess:,} characters must go for all to fit."
    triggers = sum(len(row.lost_triggers) for row in listing.skills)
    boundaries = sum(len(row.lost_boundaries) for row in listing.skills)
    lost = {"trigger phrase": triggers, "boundary clause": boundaries}
    if triggers or boundaries:
        what = listed([count(number, noun) for noun, number in lost.items() if number])
        yield f"Past the cuts, and so never read: {what}."
    if listing.pushed_out:
        cause = _names(listing.grown) or "the change"
        gone = [skill.name for skill in listing.pushed_out if not skill.shown_now]
        shorter = [skill for skill in listing.pushed_out if skill.shown_now]
        since = f"Since {code(listing.base or '')}, the room that went to {cause}"
        if gone:
            yield f"{since} has pushed out the description of {_names(gone)}."
        if shorter:
            most = max(skill.shown_before - skill.shown_now for skill in shorter)
            names = _names([skill.name for skill in shorter])
            yield f"{since} has cut up to {count(most, 'character')} more from {names}."


def moves_title(listing: AgentListing) -> str:
    """How many cases the cuts move, and how many of them away from their own skill."""
    broken = sum(case.is_broken for case in listing.moved_cases)
    cases = count(len(listing.moved_cases), "case")
    return f"The cuts change the winner of {cases}, and take {broken:,} from the expected skill"


def move(case: MovedCase) -> str:
    """A case whose winner the cuts change."""
    before, after = (code(name) if name else "no skill" for name in (case.before, case.after))
    return f'"{shorten(case.prompt, 90)}" goes to {after}, not {before}'


def _names(names: Sequence[str]) -> str:
    return listed([code(name) for name in names], most=4) if names else ""
