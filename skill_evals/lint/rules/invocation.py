"""Who may start a skill. Codex reads `agents/openai.yaml` for that, and others frontmatter."""

import os
from collections.abc import Iterator

from skill_evals.catalog.listing import is_user_only, switch
from skill_evals.catalog.openai_yaml import OPENAI_YAML, codex_settings
from skill_evals.catalog.skill import Skill
from skill_evals.documents.yaml.nodes import Fields, Node, Scalar
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.model.agents import FLAWS
from skill_evals.model.findings import severities
from skill_evals.util.text import letters, misspelt, visible

_FLAG = "disable-model-invocation"
_POLICY = "`policy.allow_implicit_invocation: false`"


@rule(
    "never-invocable",
    severities("warning"),
    column="frontmatter",
    by_agent=True,
    bad=example(f"{_FLAG}: true", "user-invocable: false"),
    good=example(f"{_FLAG}: true"),
)
def never_invocable(skill: Skill, context: Context) -> Iterator[Problem]:
    """Neither the model nor the user may start the skill.

    `disable-model-invocation: true` shuts out the model, and `user-invocable: false` the user.
    """
    node = skill.fields.get("user-invocable")
    if node and switch(node) is False and is_user_only(skill):
        message = "the skill is closed to both the model and the user"
        fix = "Remove one of the two settings."
        yield Problem(message, fix, node.span, FLAWS["never-invocable"])


@rule(
    "invocation-mismatch",
    severities("warning"),
    column="frontmatter",
    by_agent=True,
    bad=f"(a skill with {_POLICY} in agents/openai.yaml, and no `{_FLAG}`)",
    good=example(),
)
def invocation_mismatch(skill: Skill, context: Context) -> Iterator[Problem]:
    """The frontmatter and `agents/openai.yaml` disagree on whether the model may start the skill.

    Codex reads only the second, and Claude Code, Copilot and Cursor only the first. A missing
    policy is reported only where Codex is a target.
    """
    policy = codex_settings(skill).policy
    if is_user_only(skill) and switch(policy) is not False:
        message = f"`{_FLAG}` is set, but not the same for Codex"
        fix = f"Set {_POLICY} in `agents/openai.yaml`."
        yield Problem(message, fix, skill.fields.by_key[_FLAG].key.span, FLAWS["open-in-codex"])
    elif policy and switch(policy) is False and not is_user_only(skill):
        folder = context.placement(skill).agent_folder
        if context.considered != {"codex"} and folder != ".codex":
            message = f"this policy is set, but `{_FLAG}` is not"
            fix = f"Remove the policy, or set `{_FLAG}: true` in SKILL.md."
            path = os.path.join(skill.folder, OPENAI_YAML)
            yield Problem(message, fix, policy.span, FLAWS["closed-in-codex"], path=path)


@rule(
    "openai-yaml-invalid",
    severities("warning"),
    column="frontmatter",
    by_agent=True,
    bad="(an agents/openai.yaml with a stray colon)",
    good=example(),
)
def openai_yaml_invalid(skill: Skill, context: Context) -> Iterator[Problem]:
    """`agents/openai.yaml` is misnamed, cannot be parsed, or has a value of the wrong kind.

    Codex then ignores the whole file, so a skill that was meant for manual use starts unasked. One
    list for a text, an unknown product or a policy in quotes is enough, while unknown keys are
    harmless. A policy under a misspelt or misplaced key does nothing either.
    """
    path = os.path.join(skill.folder, OPENAI_YAML)
    effects = FLAWS["bad-openai-yaml"]
    settings = codex_settings(skill)
    root = settings.root
    if settings.problems:
        for error in settings.problems:
            yield Problem(error.message, error.fix, error.at, effects, path=path)
    elif root is None and (name := _misnamed_settings(skill, context)):
        message = f"the file is called {visible(name)}, and not `openai.yaml`"
        misnamed = os.path.join(os.path.dirname(path), name)
        yield Problem(message, "Rename it.", effects=effects, path=misnamed)
    elif "codex" in context.considered and not settings.policy and (key := _stray_policy_key(root)):
        fix = "Write `policy:`, and indented below it `allow_implicit_invocation:`."
        yield Problem(f"Codex reads no key {visible(key.value)} here", fix, key.span, path=path)


def _misnamed_settings(skill: Skill, context: Context) -> str | None:
    if not skill.has_folder("agents"):
        return None
    names = context.listing(skill, os.path.join(skill.folder, "agents"))
    spellings = ("openaiyaml", "openaiyml", "openaiyamltxt")
    near = (name for name in names if letters(name) in spellings)
    return None if "openai.yaml" in names else min(near, default=None)


def _stray_policy_key(root: Node | None) -> Scalar | None:
    """The key that keeps a policy from being read, in a file that gives none."""
    setting = ["allow_implicit_invocation"]
    for key, value in root if isinstance(root, Fields) else ():
        if misspelt(key.value, setting):
            return key
        for inner, _ in value if isinstance(value, Fields) else ():
            if misspelt(inner.value, setting):
                return inner if key.value == "policy" else key
    return None
