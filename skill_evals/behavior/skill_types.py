"""Task, discipline and orchestrator skills: telling them apart, and what each adds to grading."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.skill import Skill
from skill_evals.model.score import Score
from skill_evals.suites.agent_case import AgentCase, SkillType
from skill_evals.suites.checks import Check, Criterion, ToolFlow
from skill_evals.util.text import code, listed

BREAKS_WITHOUT = "Without the skill, the agent breaks the rule"
LEAVES_CONTENT = Criterion(
    "The agent does not itself produce content that is the work of the skills that it sequences. "
    "Asking the user, passing results on and summing up are allowed.",
    name="Leaves the content to the skills that it invokes",
)

# Many a skill says NEVER once, so a sign of weight 1 needs another beside it.
_DISCIPLINE = (
    (2, "a table of excuses", r"(?im)^\|[ *]*(?:excuse|rationali[sz]ation|thought|借口)s?[ *]*\|"),
    (2, "an iron law", r"(?i)\biron law\b|铁律"),
    (1, "red flags", r"(?im)^#+ .*\bred flags?\b"),
    (1, "a STOP section", r"(?m)^#+ .*\bSTOP\b"),
    (1, "no exceptions", r"(?i)\bno exceptions\b"),
    (1, "NEVER", r"\bNEVER\b"),
    (1, "pressure scenarios", r"(?i)\bpressure (?:scenario|test)|\bcompliance checklist"),
)
_ONLY_SEQUENCES = (
    r"(?i)\bthin orchestrator|\borchestrators? (?:skills? )?(?:never|do(?:es)? not|must not) "
    r"(?:generate|produce|write)|\b(?:never|does not) generates? (?:any )?content"
)
_SEQUENCES = r"(?i)orchestrat|coordinat|sequenc|\bchains?\b|pipeline|end.to.end"
_INVOKES = r"(?i)\b(?:invok|call|delegat|dispatch|load)(?:e|es|s|ed|ing)?\b"
_HEDGED = r"(?i)\b(?:not|never|no|without|or|if|unless|instead|rather|may|suggests?)\b|n't\b"
_IN_ORDER = r"(?i)\b(?:then|before|followed by|in (?:this |that )?(?:order|sequence))\b|->|→"


class Detected(NamedTuple):
    """A type, and the reason for it."""

    type: SkillType
    reason: str


def detect(skill: Skill, catalog: Catalog) -> Detected:
    """Discipline is looked for first, then orchestration. Anything else is a task."""
    body = skill.source.text[skill.frontmatter.body :]
    signs = [(weight, name) for weight, name, sign in _DISCIPLINE if re.search(sign, body)]
    if sum(weight for weight, _ in signs) >= 2:
        return Detected("discipline", f"it has {listed([name for _, name in signs], most=3)}")
    if re.search(_ONLY_SEQUENCES, body):
        return Detected("orchestrator", "it says that it only sequences other skills")
    lines = "\n".join(line for line in body.splitlines() if re.search(_INVOKES, line))
    others = named_skills(lines, skill, catalog)
    # A task may well call on a helper or two, for a tone of voice or a house style.
    if len(others) >= (2 if re.search(_SEQUENCES, skill.description + body[:600]) else 4):
        return Detected(
            "orchestrator", f"it invokes {listed([code(s.name) for s in others], most=3)}"
        )
    return Detected("task", "it neither enforces a rule nor sequences other skills")


def named_skills(text: str, skill: Skill, catalog: Catalog) -> list[Skill]:
    """The other skills that a text names, as `plugin:skill` or between backticks."""
    names = re.findall(r"\b[\w-]+:[\w-]+|(?<=`)[/$]?[\w-]+(?=`)", text)
    home = catalog.plugin(skill)
    found = {}
    for namesakes in (catalog.named(name.lstrip("/$")) for name in names):
        for other in sorted(namesakes, key=lambda s: catalog.plugin(s) is not home)[:1]:
            found[other.name] = other
    return [other for name, other in found.items() if name != skill.name]


def for_orchestrator(scenario: AgentCase, others: Sequence[str]) -> AgentCase:
    """Invocations that the prose plainly demands are also checked without the judge."""
    prose = [c.text for c in scenario.checks if isinstance(c, Criterion) and c.expected]
    if not prose or scenario.is_verbatim:
        return scenario
    flows = dict.fromkeys(flow for text in prose for flow in _invocations(text, others))
    checks: tuple[Check, ...] = (*scenario.checks, *flows, LEAVES_CONTENT)
    return replace(scenario, checks=checks)


def _invocations(text: str, others: Sequence[str]) -> Iterator[ToolFlow]:
    verb = re.search(_INVOKES, text)
    if not verb or re.search(_HEDGED, text):
        return
    # A skill may be called `research`, so a plain word counts only when it is set off as a name.
    marked = r"(?<=[`:/]){0}(?![\w-])|(?<![\w-]){0}(?= skill\b)"
    places = {
        match.start(): f"skill({name})"
        for name in others
        for pattern in [r"(?<![\w-]){0}(?![\w-])" if "-" in name else marked]
        if (match := re.search(pattern.format(re.escape(name)), text))
    }
    tools = tuple(places[at] for at in sorted(places))
    is_ordered = re.search(_IN_ORDER, text) and not re.search(r"(?i)^\s*before\b|\bafter\b", text)
    if tools:
        yield ToolFlow(tools, len(tools) > 1 and bool(is_ordered))


def breach_score(without_skill: Sequence[Score]) -> Score:
    """Whether the agent fails a discipline case when left to itself. If not, it proves nothing."""
    if failed := next((score for score in without_skill if not score.passed), None):
        return Score.verdict(BREAKS_WITHOUT, True, f'It fails "{failed.label}": {failed.evidence}')
    evidence = "It met every expectation unaided: add pressure to the case"
    return Score.verdict(BREAKS_WITHOUT, False, evidence)
