"""Task, discipline and orchestrator skills: telling them apart, and what each adds to grading.

A discipline has a table of excuses, an "iron law", or two of: red flags, a STOP section, NEVER, "no
exceptions" and pressure scenarios. An orchestrator says that it only sequences, or invokes four
other skills, or two if it speaks of coordinating. Every skill that it names is installed.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.skill import Skill
from skill_evals.model.score import Score
from skill_evals.suites.agent_case import AgentCase, SkillType
from skill_evals.suites.checks import Criterion, ToolFlow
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


class DetectedType(NamedTuple):
    """A skill's type, and the reason for it."""

    type: SkillType
    reason: str


def detect(skill: Skill, catalog: Catalog) -> DetectedType:
    """A skill's type: discipline is looked for first, then orchestration, else it is a task."""
    body = skill.source.text[skill.frontmatter.body :]
    signs = [(weight, name) for weight, name, sign in _DISCIPLINE if re.search(sign, body)]
    if sum(weight for weight, _ in signs) >= 2:
        return DetectedType("discipline", f"it has {listed([name for _, name in signs], most=3)}")
    if re.search(_ONLY_SEQUENCES, body):
        return DetectedType("orchestrator", "it says that it only sequences other skills")
    lines = "\n".join(line for line in body.splitlines() if re.search(_INVOKES, line))
    others = named_skills(lines, skill, catalog)
    # A task may well call on a helper or two, for a tone of voice or a house style.
    if len(others) >= (2 if re.search(_SEQUENCES, skill.description + body[:600]) else 4):
        names = listed([code(other.name) for other in others], most=3)
        return DetectedType("orchestrator", f"it invokes {names}")
    return DetectedType("task", "it neither enforces a rule nor sequences other skills")


def named_skills(text: str, skill: Skill, catalog: Catalog) -> list[Skill]:
    """The other skills that a text names, as `plugin:skill` or between backticks."""
    names = re.findall(r"\b[\w-]{1,200}:[\w-]+|(?<=`)[/$]?[\w-]+(?=`)", text)
    home = catalog.plugin(skill)
    found = {}
    for name in names:
        if candidates := catalog.named(name.lstrip("/$")):
            other = min(candidates, key=lambda s: catalog.plugin(s) is not home)
            found[other.name] = other
    return [other for name, other in found.items() if name != skill.name]


def for_orchestrator(case: AgentCase, others: Sequence[str]) -> AgentCase:
    """The case with checks, which need no judge, for the invocations that its prose demands."""
    prose = [c.text for c in case.checks if isinstance(c, Criterion) and c.expected]
    if not prose or case.is_verbatim:
        return case
    flows = dict.fromkeys(flow for text in prose for flow in _invocations(text, others))
    return replace(case, checks=(*case.checks, *flows, LEAVES_CONTENT))


def _invocations(text: str, others: Sequence[str]) -> list[ToolFlow]:
    if not re.search(_INVOKES, text) or re.search(_HEDGED, text):
        return []
    # A skill may be called `research`, so a plain word counts only when it is set off as a name.
    marked = r"(?<=[`:/]){0}(?![\w-])|(?<![\w-]){0}(?= skill\b)"
    by_position = {}
    for name in others:
        pattern = r"(?<![\w-]){0}(?![\w-])" if "-" in name else marked
        if match := re.search(pattern.format(re.escape(name)), text):
            by_position[match.start()] = f"skill({name})"
    tools = tuple(by_position[at] for at in sorted(by_position))
    is_ordered = re.search(_IN_ORDER, text) and not re.search(r"(?i)^\s*before\b|\bafter\b", text)
    return [ToolFlow(tools, ordered=len(tools) > 1 and bool(is_ordered))] if tools else []


def baseline_score(without_skill: Sequence[Score]) -> Score:
    """Whether the agent fails a discipline case when left to itself. If not, it proves nothing."""
    if failed := next((score for score in without_skill if score.status == "fail"), None):
        return Score.verdict(BREAKS_WITHOUT, True, f'It fails "{failed.label}": {failed.evidence}')
    evidence = "It met every expectation unaided: add pressure to the case"
    return Score.verdict(BREAKS_WITHOUT, False, evidence)
