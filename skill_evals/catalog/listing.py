"""What an agent shows its model of a skill."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skill_evals.catalog.openai_yaml import codex_settings
from skill_evals.catalog.skill import Skill
from skill_evals.documents.yaml.nodes import Node, Scalar
from skill_evals.model.agents import CODEX_KEYS, Agent, loses

MAX_NAME = 64

_ON = dict.fromkeys(("true", "yes", "on", "1"), True)
_SWITCH = _ON | dict.fromkeys(("false", "no", "off", "0"), False)


class Listing(NamedTuple):
    """A skill's line in the list. One that is not `visible` can only be called by name."""

    name: str
    description: str
    visible: bool


def listing(skill: Skill, agent: Agent | None) -> Listing:
    """The skill as `agent` lists it, or with None its name and whole description."""
    if agent is None:
        return Listing(skill.declared_name or skill.name, skill.description, True)
    name = skill.name if agent.goes_by_folder else skill.declared_name or skill.name
    text = skill.description
    if not text and not loses(agent, "no-description"):
        text = skill.source.text[skill.frontmatter.body :].lstrip().partition("\n")[0].lstrip("# ")
    if agent.appends_when_to_use and (extra := skill.fields.string("when_to_use")):
        text = f"{text} - {extra}"
    if agent.strips_tags and "<" in text:
        text = re.sub(r"<[^<>]*>", "", text)
    loads = not skill.file_problem and not any(loses(agent, flaw) for flaw in flaws(skill))
    hidden = (agent.hidden_by == "frontmatter" and is_user_only(skill)) or (
        agent.hidden_by == "openai.yaml" and switch(codex_settings(skill).policy) is False
    )
    return Listing(name, _on_one_line(text)[: agent.description_limit], loads and not hidden)


def _on_one_line(text: str) -> str:
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


def flaws(skill: Skill) -> Iterator[str]:
    """What about the skill's file makes some agents pass it by."""
    if skill.source.bom:
        yield "bom"
    if not 0 < len(skill.declared_name or "") <= MAX_NAME:
        yield "long-name" if skill.declared_name else "no-name"
    if not skill.description:
        yield "no-description"
    for first, _ in skill.frontmatter.repeats:
        yield "repeated-codex-key" if first.value in CODEX_KEYS else "repeated-key"
    if skill.problem and skill.problem.cause == "no-frontmatter":
        yield "no-frontmatter"


def switch(node: Node | None) -> bool | None:
    """A setting that is on or off, in any spelling that an agent takes."""
    return _SWITCH.get(node.value.strip().lower()) if isinstance(node, Scalar) else None


def is_user_only(skill: Skill) -> bool:
    """Whether the frontmatter keeps the model from choosing the skill."""
    return switch(skill.fields.get("disable-model-invocation")) is True
