"""The `name` field."""

import re
from collections.abc import Iterator

from skill_evals.catalog.listing import MAX_NAME, is_plugin_root
from skill_evals.catalog.skill import Skill
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.values import missing_field, not_text
from skill_evals.model.agents import AGENTS, COPILOT_NAME, FLAWS
from skill_evals.model.findings import severities
from skill_evals.util.paths import composed
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

_STRICT_AGENTS = {agent for effect in FLAWS["odd-name"] for agent in effect.agents}
_SLUG = lazy(r"[a-z0-9]+(?:-[a-z0-9]+)*")


def _is_valid(name: str) -> bool:
    return len(name) <= MAX_NAME and _SLUG.fullmatch(name) is not None


def _suggested_name(skill: Skill) -> str:
    """A valid name to offer: the folder's where that will do, since the two should agree."""
    if _is_valid(skill.folder_name) and not skill.is_repository:
        return skill.folder_name
    slug = "-".join(re.findall(r"[a-z0-9]+", (skill.declared_name or skill.folder_name).lower()))
    return slug if _is_valid(slug) else "my-skill"


@rule(
    "name-missing",
    severities("error"),
    column="name",
    contract="frontmatter_valid",
    by_agent=True,
    bad=example(without="name"),
    good=example(),
)
def name_missing(skill: Skill, context: Context) -> Iterator[Problem]:
    """The frontmatter has no `name`.

    Claude Code and Codex fall back on the folder's name. Gemini CLI and opencode drop the skill.
    """
    if skill.declared_name:
        return
    if problem := missing_field(skill, "name", f"Set `name: {_suggested_name(skill)}`."):
        yield problem._replace(effects=FLAWS["no-name"])


@rule(
    "name-not-text",
    severities("error"),
    column="name",
    contract="frontmatter_valid",
    by_agent=True,
    bad=example("name: [pdf-forms]"),
    good=example(),
)
def name_not_text(skill: Skill, context: Context) -> Iterator[Problem]:
    """YAML reads the `name` as a number, a boolean, a list or a mapping.

    An agent that checks the type drops the skill. A name such as 2048 needs quotes.
    """
    if problem := not_text("name", skill.fields.get("name")):
        yield problem._replace(effects=FLAWS["name-not-text"])


@rule(
    "name-format",
    severities("warning", "error"),
    column="name",
    contract="frontmatter_valid",
    by_agent=True,
    bad=example("name: PDF Forms"),
    good=example(),
)
def name_format(skill: Skill, context: Context) -> Iterator[Problem]:
    """The `name` is not 1 to 64 lower-case letters, digits and single inner hyphens.

    That is the open specification's rule. Local agents are mostly lenient, but Codex and Copilot
    drop a longer name, Copilot drops one that is not ASCII, and uploads refuse other characters.
    """
    node = skill.fields.get("name")
    if node and node.text and not _is_valid(node.text):
        if len(node.text) > MAX_NAME:
            flaw = "long-name"
            message = f"the name has {len(node.text):,} characters, over the limit of {MAX_NAME}"
        else:
            flaw = "odd-name" if re.fullmatch(COPILOT_NAME, node.text) else "odd-character"
            message = f"the name {code(node.text)} is not lower-case words joined by hyphens"
        fix = f"Use a name such as `{_suggested_name(skill)}`."
        yield Problem(message, fix, node.span, FLAWS[flaw])


@rule(
    "name-reserved",
    severities("error"),
    column="name",
    by_agent=True,
    bad="(a skill called claude-forms, checked with `--agent claude-ai`)",
    good=example(),
)
def name_reserved(skill: Skill, context: Context) -> Iterator[Problem]:
    """The name is one that an agent keeps for itself.

    Uploads to claude.ai refuse a name that holds "claude" or "anthropic". In `.claude/skills`,
    Claude Code skips a folder called `synced` or `anthropic-skills`.
    """
    node = skill.fields.get("name")
    if node and (word := re.search("claude|anthropic", (node.text or "").lower())):
        message = f"the name holds the reserved word `{word.group()}`"
        yield Problem(message, "Choose another name.", node.span, FLAWS["reserved-word"])
    if skill.folder_name.lower() in ("synced", "anthropic-skills"):
        place = context.placement(skill)
        if place.agent_folder in (".claude", None) and not place.plugin:
            message = f"the folder name {code(skill.folder_name)} is reserved"
            yield Problem(message, "Choose another name.", effects=FLAWS["reserved-folder"])


@rule(
    "name-folder-mismatch",
    severities("warning"),
    column="name",
    by_agent=True,
    bad=example("name: form-filler"),
    good=example(),
)
def name_folder_mismatch(skill: Skill, context: Context) -> Iterator[Problem]:
    """The `name` differs from the folder that holds the skill.

    Some agents go by the folder and others by the field, so one skill has two names. A skill at
    the top of a repository is exempt, since a clone's folder can have any name.
    """
    node = skill.fields.get("name")
    if not node or not node.text or skill.is_repository:
        return
    name, folder = (composed(text) for text in (node.text, skill.folder_name))
    # name-format already proposes the folder's name.
    is_reported = not _is_valid(name) and _is_valid(folder) and context.considered & _STRICT_AGENTS
    if name != folder and not is_reported:
        message = f"the name is {code(name)} but the folder is {code(folder)}"
        effects = FLAWS["other-name"]
        if is_plugin_root(skill, AGENTS["claude-code"]):
            effects = tuple(effect for effect in effects if "claude-code" not in effect.agents)
        yield Problem(message, "Change one to match the other.", node.span, effects)
