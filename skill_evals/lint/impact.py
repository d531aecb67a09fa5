"""How much a problem matters, which depends on the agents that it harms."""

from collections.abc import Sequence

from skill_evals.model.agents import AGENTS, DEFAULT_AGENTS, Effect
from skill_evals.model.findings import Severity
from skill_evals.util.text import listed


def assess_impact(
    effects: Sequence[Effect], considered: frozenset[str], targets: frozenset[str]
) -> tuple[Severity, str] | None:
    """The severity, and a clause that says who is affected and how. None if nobody is.

    It is an error when a target loses the skill, or half or more of the usual agents lose or
    misread it. It is a warning when some other agent does. Advice is for targets only.
    """
    harmed = {agent for e in effects if e.harm in ("lost", "garbled") for agent in e.agents}
    relevant = [(e, e.agents & (targets if e.harm == "advice" else considered)) for e in effects]
    relevant = [(effect, agents) for effect, agents in relevant if agents]
    if not relevant:
        return None
    if any(effect.harm != "advice" for effect, _ in relevant):
        relevant = [(effect, agents) for effect, agents in relevant if effect.harm != "advice"]
    is_lost = any(effect.harm == "lost" and agents & targets for effect, agents in relevant)
    is_general = bool(harmed & considered) and 2 * len(harmed & DEFAULT_AGENTS) >= len(
        DEFAULT_AGENTS
    )
    clause = "; ".join(f"{_agent_names(agents)} would {effect.how}" for effect, agents in relevant)
    return "error" if is_lost or is_general else "warning", clause


def _agent_names(agents: frozenset[str]) -> str:
    if agents >= DEFAULT_AGENTS:
        return "agents"
    return listed([agent.title for agent in AGENTS.values() if agent.id in agents], most=9)
