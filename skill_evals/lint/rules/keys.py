"""Keys besides the name and description: their spelling and the type of their values."""

import re
from collections.abc import Iterator

from skill_evals.catalog.listing import switch, value_flaw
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

_TYPED_KEYS = {"argument-hint", "when_to_use", "metadata", "allowed-tools"}
_TYPED_KEYS.update(SWITCH_KEYS, CHOICE_KEYS)
_CONTRACT_KEYS = ("version", "skill-type", "triggers")
# `tools` is the key of a subagent. The others are close to a known key, but words of their own.
_ALIASES = {"tools": "allowed-tools"}
_NOT_TYPOS = frozenset({"agents", "content", "contest", "effect", "models", "versions", "trigger"})
_SHORT_FILLERS = frozenset(
    re.findall(r"\w+", "am an as at be by do if in is it me my no of on or so to up us we")
)


def _letters(key: str) -> str:
    return re.sub(r"[-_ ]", "", key).lower()


_BY_LETTERS = {_letters(key): key for key in (*KNOWN_KEYS, *_CONTRACT_KEYS)}


def _intended_key(key: str) -> str | None:
    """The known key that this differs from in case, joiners, or a letter or two."""
    letters = _letters(key)
    if key in _ALIASES or letters in _BY_LETTERS:
        return _ALIASES.get(key) or _BY_LETTERS[letters]
    if len(letters) < 6 or key in _NOT_TYPOS:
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
    extra_keys = context.settings.extra_keys
    for key, _ in skill.fields:
        if key.value in KNOWN_KEYS or key.value in _CONTRACT_KEYS or key.value in extra_keys:
            continue
        meant = _intended_key(key.value)
        if meant in ("name", "description"):
            continue  # the rules for a missing name or description point at the key themselves
        if context.settings.profile != "basic" and meant in (*SPEC_KEYS, *_CONTRACT_KEYS):
            continue  # unknown-key reports it
        if meant and meant not in skill.fields.by_key:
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
            message = f"the key {code(key.value)} is not in the specification"
            fix = "Move it under `metadata`, or remove it."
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
        is_checked = key.value in _TYPED_KEYS and not node.is_blank
        problem = _wrong_value(skill, key, node) if is_checked else None
        if flaw := value_flaw(key.value, node):
            problem = _with_flaw(problem, flaw, key, node)
        if problem:
            yield problem._replace(subject=key.value)
    if context.settings.profile != "basic":
        return  # the contract has a rule of its own for the version
    version = skill.version
    is_number = isinstance(version, Scalar) and version.kind == "number"
    if version and is_number and re.fullmatch(r"\d+\.\d*[1-9]0+", version.raw):
        message = f"YAML reads the version {version.raw} as the number {version.raw.rstrip('0')}"
        edit = Edit(version.start, version.end, f'"{version.raw}"')
        yield Problem(message, "Put it in quotes.", version.span, subject="version", edits=(edit,))


def _with_flaw(problem: Problem | None, flaw: str, key: Scalar, node: Node) -> Problem:
    """The problem of a value that makes an agent skip the skill, though others may read it."""
    if flaw == "tools-not-text":
        message = "`allowed-tools` is neither text nor a list of texts"
        return Problem(message, "List the tools, separated by spaces.", node.span, FLAWS[flaw])
    if problem is None:
        message = f"`{key.value}` is {node.describe()}, not true or false"
        problem = Problem(message, "Write `true` or `false`, without quotes.", node.span)
    return problem._replace(effects=tuple(dict.fromkeys(FLAWS[flaw] + problem.effects)))


def _wrong_value(skill: Skill, key: Scalar, node: Node) -> Problem | None:
    name = key.value
    if name == "argument-hint" and (problem := not_text(name, node)):
        is_inline = node.span.line == key.span.line
        edits = quoted(key, node.end) if is_inline else ()
        return problem._replace(effects=FLAWS["hint-not-text"], edits=edits)
    if name == "when_to_use" and (problem := not_text(name, node)):
        return problem._replace(effects=FLAWS["unknown-value"])
    is_bad_switch = name in SWITCH_KEYS and switch(node) is None
    if is_bad_switch or (name in CHOICE_KEYS and node.text not in CHOICE_KEYS[name]):
        options = CHOICE_KEYS.get(name, ("true", "false"))
        fix = suggest(node.raw, options, f"Use {listed([code(o) for o in options], 'or')}.")
        message = f"`{name}` cannot be {code(node.raw, 40)}"
        return Problem(message, fix, node.span, FLAWS["unknown-value"])
    if name == "metadata":
        if not isinstance(node, Fields):
            message = f"`metadata` is {node.describe()}, not a mapping"
            fix = "Write it as indented `key: value` lines."
            return Problem(message, fix, node.span, FLAWS["metadata-not-mapping"])
        problem = next(filter(None, (not_text(name, field.value) for field in node)), None)
    else:
        problem = not_text(name, node) if name == "allowed-tools" else None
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

    No agent shows that key to its model, so such a phrase triggers nothing. Where the key holds
    text and not a list, routing does not try it either.
    """
    given = skill.fields.get("triggers")
    if given and given.text and context.settings.profile == "basic":  # else `triggers-invalid`
        message = "`triggers` is text and not a list, so routing tries no phrase of it"
        yield Problem(message, "List each phrase on a line that starts with `- `.", given.span)
    if not skill.triggers:
        return
    when_to_use = skill.fields.string("when_to_use") or ""
    listing = f"{skill.name} {skill.description} {when_to_use}".casefold()
    for node in skill.triggers:
        phrase = node.text or ""
        words = re.findall(r"\w{2,}", phrase.casefold())
        words = [word for word in words if word not in _SHORT_FILLERS] or words
        if words and not any(_is_echoed(word, listing) for word in words):
            message = f"no agent reads `triggers`, and the description lacks {code(phrase)}"
            fix = "If the skill is for this, let the description say so in your own words."
            yield Problem(message, fix, node.span, subject=phrase)


def _is_echoed(word: str, listing: str) -> bool:
    """Whether the listing has the word's start. Two letters, as in CI, must be a whole word."""
    if len(word) == 2 and word.isascii():
        return re.search(rf"\b{word}s?\b", listing, re.ASCII) is not None
    return word[: 4 if word.isascii() else 2] in listing
