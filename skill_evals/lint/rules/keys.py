"""Keys besides the name and description: their spelling and the type of their values."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skill_evals.catalog.listing import switch
from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import Edit
from skill_evals.documents.yaml.nodes import Fields, Node, Scalar
from skill_evals.documents.yaml.quoting import quoted
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.values import not_text
from skill_evals.model.agents import CHOICE_KEYS, FLAWS, KNOWN_KEYS, SPEC_KEYS, SWITCH_KEYS
from skill_evals.model.findings import severities
from skill_evals.util.text import code, listed, nearest, suggest

_TYPED_KEYS = {
    "argument-hint",
    "when_to_use",
    "metadata",
    "allowed-tools",
    *SWITCH_KEYS,
    *CHOICE_KEYS,
}
_OURS = ("version", "skill-type", "triggers")
# `tools` is the key of a subagent. The others are close to a known key, but words of their own.
_MEANT = {"tools": "allowed-tools"}
_WORDS = frozenset({"agents", "content", "contest", "effect", "models", "versions", "trigger"})


def _squeezed(key: str) -> str:
    return re.sub(r"[-_ ]", "", key).lower()


_BY_LETTERS = {_squeezed(key): key for key in (*KNOWN_KEYS, *_OURS)}


def _meant(key: str) -> str | None:
    """The known key that this differs from in case, joiners, or a letter or two."""
    letters = _squeezed(key)
    if key in _MEANT or letters in _BY_LETTERS:
        return _MEANT.get(key) or _BY_LETTERS[letters]
    if len(letters) < 6 or key in _WORDS:
        return None
    near = [k for k in _BY_LETTERS if k[0] == letters[0] and len(set(k) ^ set(letters)) < 4]
    match = nearest(letters, near, cutoff=0.85) if near else None
    return _BY_LETTERS[match] if match else None


@rule(
    "key-misspelt",
    severities("warning"),
    column="frontmatter",
    bad=example("disable_model_invocation: true"),
    good=example("disable-model-invocation: true"),
)
def key_misspelt(skill: Skill, context: Context) -> Iterator[Problem]:
    """A key is a near miss of one that an agent documents.

    Agents ignore keys that they do not know, so the setting does nothing. Keys of your own are
    fine. If one draws this warning, add it to `extra-keys` in the config.
    """
    keys = skill.fields.by_key
    for key, _ in skill.fields:
        if (
            key.value in KNOWN_KEYS
            or key.value in _OURS
            or key.value in context.settings.extra_keys
        ):
            continue
        meant = _meant(key.value)
        # The rules for a missing name or description point at the key themselves.
        is_told = context.settings.profile != "basic" and meant in (
            *SPEC_KEYS,
            *_OURS,
        )  # by unknown-key
        if meant and not is_told and meant not in keys and meant not in ("name", "description"):
            message = f"no agent knows the key {code(key.value)}, so it does nothing"
            yield Problem(message, f"Did you mean `{meant}`?", key.span, subject=key.value)


@rule(
    "key-refused",
    severities("error"),
    column="frontmatter",
    by_agent=True,
    bad=example("argument-hint: FILE"),
    good=example("metadata:", "  argument-hint: FILE"),
)
def key_refused(skill: Skill, context: Context) -> Iterator[Problem]:
    """A key is outside the six of the open specification, for a target that takes no others.

    This shows only with `--agent claude-ai` or `--agent spec`. The six are name, description,
    license, compatibility, metadata and allowed-tools.
    """
    for key, _ in skill.fields:
        if key.value not in SPEC_KEYS:
            message, fix = (
                f"the key {code(key.value)} is not in the specification",
                "Move it under `metadata`, or remove it.",
            )
            yield Problem(message, fix, key.span, FLAWS["foreign-key"], key.value)


@rule(
    "value-type",
    severities("warning"),
    column="frontmatter",
    by_agent=True,
    fixable=True,
    bad=example("argument-hint: [file]"),
    good=example('argument-hint: "[file]"'),
)
def value_type(skill: Skill, context: Context) -> Iterator[Problem]:
    """A known key has a value of a kind that its agent does not expect.

    YAML reads `[file]` as a list, and `1.10` as the number 1.1. A switch takes true or false, and
    `effort`, `context` and `shell` take one of a few words.
    """
    for key, node in skill.fields:
        if (
            key.value in _TYPED_KEYS
            and not node.is_blank
            and (problem := _wrong_value(skill, key, node))
        ):
            yield problem._replace(subject=key.value)
    version = skill.version
    if (
        isinstance(version, Scalar)
        and version.kind == "number"
        and re.fullmatch(r"\d+\.\d*[1-9]0+", version.raw)
    ):
        message = f"YAML reads the version {version.raw} as the number {version.raw.rstrip('0')}"
        edit = Edit(version.start, version.end, f'"{version.raw}"')
        if context.settings.profile == "basic":  # the contract has a rule of its own for this
            yield Problem(
                message, "Put it in quotes.", version.span, subject="version", edits=(edit,)
            )


def _wrong_value(skill: Skill, key: Scalar, node: Node) -> Problem | None:
    name = key.value
    if name == "argument-hint" and (problem := not_text(name, node)):
        is_inline = node.span.line == key.span.line
        edits = quoted(key, node.end) if is_inline else ()
        return problem._replace(effects=FLAWS["hint-not-text"], edits=edits)
    if name == "when_to_use" and (problem := not_text(name, node)):
        return problem._replace(effects=FLAWS["unknown-value"])
    if (name in SWITCH_KEYS and switch(node) is None) or (
        name in CHOICE_KEYS and node.text not in CHOICE_KEYS[name]
    ):
        options = CHOICE_KEYS.get(name, ("true", "false"))
        fix = suggest(node.raw, options, f"Use {listed([code(o) for o in options], 'or')}.")
        return Problem(
            f"`{name}` cannot be {code(node.raw, 40)}", fix, node.span, FLAWS["unknown-value"]
        )
    if name == "metadata" and not isinstance(node, Fields):
        message, fix = (
            f"`metadata` is {node.describe()}, not a mapping",
            "Write it as indented `key: value` lines.",
        )
        return Problem(message, fix, node.span, FLAWS["metadata-not-mapping"])
    values = (
        [field.value for field in node]
        if name == "metadata" and isinstance(node, Fields)
        else [node] * (name == "allowed-tools")
    )
    problem = next(filter(None, (not_text(name, value) for value in values)), None)
    return problem and problem._replace(effects=FLAWS["not-to-the-letter"])


@rule(
    "triggers-unread",
    severities("info"),
    column="description",
    bad=example("triggers: [sign my lease]"),
    good=example("triggers: [complete this form]"),
)
def triggers_unread(skill: Skill, context: Context) -> Iterator[Problem]:
    """A phrase under `triggers:` has no word in common with the name and description.

    No agent shows that key to its model, so such a phrase triggers nothing.
    """
    listed_text = (
        f"{skill.name} {skill.description} {skill.fields.string('when_to_use')}".casefold()
    )
    for node in skill.triggers:
        starts = [
            word[: 4 if word.isascii() else 2]
            for word in re.findall(r"\w{2,}", (node.text or "").casefold())
        ]
        if starts and not any(
            start in listed_text for start in starts if len(start) > 2 or not start.isascii()
        ):
            message = (
                f"no agent reads `triggers`, and the description lacks {code(node.text or '')}"
            )
            yield Problem(
                message, "Work the phrase into the description.", node.span, subject=node.text or ""
            )
