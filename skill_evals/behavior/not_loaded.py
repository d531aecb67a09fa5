"""Why an agent did not load a skill: what `listing` and `why` know of the case."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from skill_evals.behavior.plan import PlannedCase
from skill_evals.behavior.targets import Target
from skill_evals.catalog.lineup.model import Findable, Found, LineupEntry
from skill_evals.catalog.lineup.states import line_up
from skill_evals.catalog.listing import awaited_paths, awaiting, listed_name, listing, refusal
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.harness.skill_paths import honours_paths
from skill_evals.harness.transcript import Transcript
from skill_evals.model.agents import AGENTS, Agent
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.explain import explain
from skill_evals.suites.checks import Loads
from skill_evals.suites.patterns import matching_paths
from skill_evals.util.text import code, listed
from skill_evals.util.user_regex import PatternError


def waits_for_paths(skill: Skill, selection: Selection, agent: str) -> bool:
    """Whether this agent hides the skill at the start of a run."""
    return bool(awaited_paths(skill)) and honours_paths(
        agent, bool(selection.catalog.plugin(skill))
    )


def was_never_shown(skill: Skill, target: Target, transcript: Transcript) -> bool:
    """Whether the skill's `paths` kept it hidden for the whole of a run."""
    if not waits_for_paths(skill, target.selection, transcript.agent):
        return False
    touched = [str(call.input.get("file_path", "")) for call in transcript.calls if not call.failed]
    touched += [path for prompt, _ in transcript.turns for path in re.findall(r"@(\S+)", prompt)]
    names = [path.rpartition("/work/")[2].rstrip(".,:;?") for path in touched if path]
    for pattern in awaited_paths(skill):  # they are read as the lines of a .gitignore
        glob = pattern.strip("/") if "/" in pattern.rstrip("/") else f"**/{pattern.rstrip('/')}"
        with suppress(PatternError):
            if matching_paths(glob, names) or matching_paths(f"{glob}/**", names):
                return False
    return True


def explain_miss(
    label: str, target: Target, planned: PlannedCase, transcript: Transcript
) -> list[str]:
    """Sentences on the failed check of this `label`, if it wanted a skill to be loaded."""
    case = planned.case
    checks = [*case.checks, *([Loads((target.skill.name,))] if case.invoked else [])]
    wanted = [c for c in checks if isinstance(c, Loads) and c.expected and c.label == label]
    installed = [target.skill, *planned.beside]
    skill = next((s for check in wanted for s in installed if s.name in check.skills), None)
    if skill is None:
        return []
    agent = AGENTS.get(transcript.agent)
    if case.invoked and skill is target.skill:
        reason = agent and refusal(skill, agent)
        return (
            [f"{agent.title} does not load {code(skill.name)}: {reason}."]
            if agent and reason
            else []
        )
    if agent and was_never_shown(skill, target, transcript):
        return [
            f"{agent.title} does not list {code(skill.name)} {awaiting(skill)}, and this run "
            "touched none.",
            "Give the case such a file in `files`, and name it in the prompt as `@path`.",
        ]
    entry = agent and _entry(skill, installed, target.selection, agent)
    if agent and entry and not entry.is_shown:
        return [f"{agent.title} does not list {code(skill.name)}: {entry.reason}."]
    lines = list(_on_words(case.prompt, skill, installed, _routing(target.selection, agent)))
    if agent and entry and entry.is_shortened:
        lines.insert(0, f"{agent.title} does not show {code(skill.name)} whole: {entry.reason}.")
    return lines


def _entry(
    skill: Skill, installed: Sequence[Skill], selection: Selection, agent: Agent
) -> LineupEntry | None:
    """The skill in the listing of a run's skills. None if it came in later, by its `paths`."""
    budget = selection.settings.budgets.get(agent.id, agent.budget) or None
    found = [Found(one, listed_name(one, agent), "", location=one.file_name) for one in installed]
    lineup = line_up(Findable(agent, budget, agent.description_limit, found))
    entry = next(entry for entry in lineup.entries if entry.found.skill is skill)
    return entry if entry.is_shown or not listing(skill, agent).visible else None


@lru_cache(maxsize=4)
def _routing(selection: Selection, agent: Agent | None) -> RoutingCatalog:
    """A run installs a skill where its agent looks, whichever folder it came from."""
    shown = {skill: listing(skill, agent) for skill in selection.catalog.skills}
    return RoutingCatalog(selection.catalog, selection.settings, agent and agent.id, shown)


def _on_words(
    prompt: str, skill: Skill, installed: Sequence[Skill], routing: RoutingCatalog
) -> Iterator[str]:
    pool = frozenset(routing.position[one] for one in installed if one in routing.position)
    if skill not in routing.position:
        return
    found = explain(routing, prompt, [routing.position[skill]], pool, top=1).expect
    assert found is not None
    name = code(skill.name)
    if found.rival:
        words = listed([code(word) for word in found.rival_words])
        yield f"By its words the prompt is nearer to {code(found.rival)}" + (
            f", for {words}." if words else "."
        )
    if found.turned_away:
        turned = listed([code(word) for word in found.turned_away])
        yield f"{name} has {turned} only where it says what it is not for."
    if found.lacks:
        lacks = listed([code(word) for word in found.lacks], most=8)
        yield f"The description of {name} lacks these words of the prompt: {lacks}."
    elif found.wins:
        yield (
            f"The description of {name} has the prompt's words. An agent may do a simple task "
            "without a skill."
        )
