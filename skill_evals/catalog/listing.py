"""What an agent shows its model of a skill."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from skill_evals.catalog.openai_yaml import codex_settings
from skill_evals.catalog.skill import Skill
from skill_evals.documents.yaml.nodes import Items, Node, Scalar
from skill_evals.model.agents import BOOLEAN_KEYS, CODEX_KEYS, COPILOT_NAME, Agent, loses
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, listed

MAX_NAME = 64
MAX_DESCRIPTION = 1024

_TYPED_KEYS = (*BOOLEAN_KEYS, "argument-hint", "allowed-tools")
# Lint reports these for an upload, and its routing is judged as if they were fixed.
_ONLY_IN_PLACE = ("odd-character", "long-description")
_FLAWS_OF: WeakKeyDictionary[Skill, tuple[str, ...]] = WeakKeyDictionary()
_ON = dict.fromkeys(("true", "yes", "on", "1"), True)
_SWITCH = _ON | dict.fromkeys(("false", "no", "off", "0"), False)

_PATTERN_OF_A_LIST = lazy(r"(?:[^,{]|\{[^{}]{0,200}\}|\{)+")
_FLAWS_IN_WORDS = {
    "bom": "its file starts with a byte-order mark",
    "no-frontmatter": "it has no frontmatter",
    "no-name": "it has no `name`",
    "long-name": f"its name has over {MAX_NAME} characters",
    "odd-character": "its name has a character that the agent refuses",
    "no-description": "it has no `description`",
    "long-description": f"its description has over {MAX_DESCRIPTION:,} characters",
    "switch-not-boolean": "a switch in its frontmatter is neither `true` nor `false`",
    "hint-not-text": "its `argument-hint` is no text",
    "tools-not-text": "its `allowed-tools` is no text",
    "repeated-codex-key": "a key of its frontmatter is repeated",
    "repeated-key": "a key of its frontmatter is repeated",
}


class Listing(NamedTuple):
    """A skill's line in the list. One that is not `visible` can only be called by name."""

    name: str
    description: str
    visible: bool


def listing(skill: Skill, agent: Agent | None) -> Listing:
    """The skill as `agent` lists it, or with None its name and whole description."""
    if agent is None:
        return Listing(skill.declared_name or skill.name, skill.description, True)
    is_visible = not (refusal(skill, agent) or own_hiding(skill, agent))
    text = whole_description(skill, agent)[: agent.description_limit]
    return Listing(listed_name(skill, agent), text, is_visible)


def listed_name(skill: Skill, agent: Agent) -> str:
    """The name that the agent gives a skill, less any plugin's prefix."""
    goes_by_folder = agent.goes_by_folder and not is_plugin_root(skill, agent)
    return skill.name if goes_by_folder else skill.declared_name or skill.name


def whole_description(skill: Skill, agent: Agent) -> str:
    """What the agent lists of a skill before any cut, on one line."""
    text = skill.description
    if not text and not loses(agent, "no-description"):
        text = skill.source.text[skill.frontmatter.body :].lstrip().partition("\n")[0].lstrip("# ")
    if agent.appends_when_to_use and (extra := skill.fields.string("when_to_use")):
        text = f"{text} - {extra}"
    return _on_one_line(text)


def refusal(skill: Skill, agent: Agent) -> str | None:
    """Why the agent does not load the skill's file, if it does not."""
    if skill.file_problem:
        return skill.file_problem.message
    if skill not in _FLAWS_OF:
        _FLAWS_OF[skill] = tuple(flaws(skill))
    found = (flaw for flaw in _FLAWS_OF[skill] if agent.folders or flaw not in _ONLY_IN_PLACE)
    flaw = next((flaw for flaw in found if loses(agent, flaw)), None)
    if flaw and skill.problem:
        return skill.problem.message
    return flaw and _FLAWS_IN_WORDS[flaw]


def own_hiding(skill: Skill, agent: Agent) -> str | None:
    """The skill's own setting that keeps it from this agent's model, if it has one."""
    if agent.hidden_by == "frontmatter" and is_user_only(skill):
        return "it sets `disable-model-invocation`"
    if agent.hidden_by == "openai.yaml" and switch(codex_settings(skill).policy) is False:
        return "its `agents/openai.yaml` forbids implicit invocation"
    return None


def awaited_paths(skill: Skill) -> list[str]:
    """The patterns under `paths`. Claude Code lists the skill only once such a file is touched."""
    node = skill.fields.get("paths")
    items = node.items if isinstance(node, Items) else [node] if node else []
    written = (part for item in items for part in _PATTERN_OF_A_LIST.findall(item.text or ""))
    patterns = [pattern.strip() for pattern in written if pattern.strip()]
    return [] if set(patterns) <= {"**"} else patterns


def awaiting(skill: Skill) -> str:
    """The same as the end of a sentence."""
    patterns = listed([code(pattern) for pattern in awaited_paths(skill)], "or", most=3)
    return f"until a file that matches its `paths` ({patterns}) is touched"


def is_plugin_root(skill: Skill, agent: Agent) -> bool:
    """Whether the skill is a whole plugin of Claude Code, which then lists it by its `name`."""
    return agent.id == "claude-code" and ".claude-plugin" in skill.entries


def _on_one_line(text: str) -> str:
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


def flaws(skill: Skill) -> Iterator[str]:
    """What about the skill's file makes some agents pass it by."""
    if skill.source.bom:
        yield "bom"
    if not 0 < len(skill.declared_name or "") <= MAX_NAME:
        yield "long-name" if skill.declared_name else "no-name"
    elif not re.fullmatch(COPILOT_NAME, skill.declared_name or ""):
        yield "odd-character"
    if not 0 < len(skill.description) <= MAX_DESCRIPTION:
        yield "long-description" if skill.description else "no-description"
    yield from filter(None, (value_flaw(key, skill.fields.get(key)) for key in _TYPED_KEYS))
    for first, _ in skill.frontmatter.repeats:
        yield "repeated-codex-key" if first.value in CODEX_KEYS else "repeated-key"
    if skill.problem and skill.problem.cause == "no-frontmatter":
        yield "no-frontmatter"


def value_flaw(key: str, node: Node | None) -> str | None:
    """The flaw of a value whose type makes an agent skip the skill."""
    if node is None:
        return None
    if key in BOOLEAN_KEYS and not (isinstance(node, Scalar) and node.kind == "boolean"):
        return "switch-not-boolean"
    if key == "argument-hint" and node.text is None and not node.is_blank:
        return "hint-not-text"
    items = node.items if isinstance(node, Items) else [node]
    if key == "allowed-tools" and any(item.text is None and not item.is_blank for item in items):
        return "tools-not-text"
    return None


def switch(node: Node | None) -> bool | None:
    """A setting that is on or off, in any spelling that an agent takes."""
    return _SWITCH.get(node.value.strip().lower()) if isinstance(node, Scalar) else None


def is_user_only(skill: Skill) -> bool:
    """Whether the frontmatter keeps the model from choosing the skill."""
    return switch(skill.fields.get("disable-model-invocation")) is True
