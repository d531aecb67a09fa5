"""The contract's other fields, and keys that it does not know."""

from collections.abc import Iterator

from skill_evals.catalog.skill import Skill
from skill_evals.documents.yaml.nodes import Items, Scalar
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.values import missing_field, not_text
from skill_evals.model.agents import FLAWS
from skill_evals.model.findings import severities
from skill_evals.util.text import code, nearest, suggest

_MAX_SEARCHES = 20

REQUIRED_KEYS = ("name", "description", "version")
OPTIONAL_KEYS = ("skill-type", "compatibility", "license", "allowed-tools", "metadata", "triggers")
SKILL_TYPES = ("workflow", "reference")
_MAX_LENGTH = 500  # of `compatibility`

_IN_CONTRACT = severities(contract="error")


@rule(
    "version-missing",
    _IN_CONTRACT,
    column="frontmatter",
    contract="frontmatter_valid",
    bad=example(),
    good=example("version: 1.0.0"),
)
def version_missing(skill: Skill, context: Context) -> Iterator[Problem]:
    """The skill has neither `version` nor `metadata.version`.

    Without one, nobody can tell which copy of a skill they have installed.
    """
    fix = "Set `version: 1.0.0`."
    if skill.version is None and (problem := missing_field(skill, "version", fix)):
        yield problem


@rule(
    "version-format",
    _IN_CONTRACT,
    column="frontmatter",
    contract="frontmatter_valid",
    bad=example("version: 1.10"),
    good=example("version: 1.10.0"),
)
def version_format(skill: Skill, context: Context) -> Iterator[Problem]:
    """The version is not a SemVer 2.0 string.

    It takes three numbers in ASCII digits, with no leading `v` or zeros. YAML reads a version of
    two parts as a number, which turns 1.10 into 1.1.
    """
    from skill_evals.util.semver import Version  # `basic` should not pay for defining it

    node = skill.version
    if node is None:
        return
    version = Version.parse(node.value.strip()) if isinstance(node, Scalar) else None
    if version is None or not version.is_semver:
        proposal = ".".join(map(str, version.release)) if version else "1.0.0"
        fix = f"Write three numbers, such as `{proposal}`."
        message = f"the version {code(node.text or '')} is not SemVer"
        yield not_text("version", node, fix) or Problem(message, fix, node.span)


@rule(
    "skill-type-invalid",
    _IN_CONTRACT,
    column="frontmatter",
    contract="frontmatter_valid",
    bad=example("skill-type: guide"),
    good=example("skill-type: reference"),
)
def skill_type_invalid(skill: Skill, context: Context) -> Iterator[Problem]:
    """`skill-type` is neither `workflow` nor `reference`.

    A workflow, the default, must show its steps and its output. A reference need not.
    """
    node = skill.fields.get("skill-type")
    if node and node.describe() != "empty" and node.text not in SKILL_TYPES:
        fix = suggest(node.raw, SKILL_TYPES, "Use `workflow` or `reference`.")
        yield Problem(f"{code(node.raw, 40)} is not a skill type", fix, node.span)


@rule(
    "compatibility-invalid",
    severities("error"),
    column="frontmatter",
    contract="frontmatter_valid",
    by_agent=True,
    bad=example("compatibility: [python, qpdf]"),
    good=example("compatibility: Needs Python and qpdf."),
)
def compatibility_invalid(skill: Skill, context: Context) -> Iterator[Problem]:
    """`compatibility` is not a string of at most 500 characters.

    The open specification sets both the type and the limit. Under `basic`, this shows only with
    `--agent claude-ai` or `--agent spec`.
    """
    node = skill.fields.get("compatibility")
    if problem := not_text("compatibility", node, "Write it as a sentence."):
        yield problem._replace(effects=FLAWS["long-compatibility"])
    elif node and (length := len(node.text or "")) > _MAX_LENGTH:
        message = f"`compatibility` has {length:,} characters, over the limit of {_MAX_LENGTH}"
        yield Problem(message, "Shorten it.", node.span, FLAWS["long-compatibility"], size=length)


@rule(
    "triggers-invalid",
    _IN_CONTRACT,
    column="frontmatter",
    contract="frontmatter_valid",
    bad=example("triggers: fill this form"),
    good=example("triggers:", "  - fill this form"),
)
def triggers_invalid(skill: Skill, context: Context) -> Iterator[Problem]:
    """`triggers` is not a list of one or more phrases.

    The routing check tries each phrase as a prompt. What is not a phrase goes untested.
    """
    node = skill.fields.get("triggers")
    if node is None or node.describe() == "empty":
        return
    if not isinstance(node, Items) or not node.items:
        what = "an empty list" if isinstance(node, Items) else node.describe()
        fix = "List each phrase on a line that starts with `- `, or remove the key."
        yield Problem(f"`triggers` is {what}, not a list of phrases", fix, node.span)
        return
    for item in node.items:
        if not item.text:
            what = "empty" if item.is_blank else f"{item.describe()}, not text"
            yield Problem(f"this trigger is {what}", "Write a phrase in quotes.", item.span)


@rule(
    "unknown-key",
    _IN_CONTRACT,
    column="frontmatter",
    contract="frontmatter_valid",
    bad=example("licence: MIT"),
    good=example("license: MIT"),
)
def unknown_key(skill: Skill, context: Context) -> Iterator[Problem]:
    """The frontmatter has a key that the contract does not list.

    Agents ignore a misspelt key. The contract allows name, description, version, skill-type,
    compatibility, license, allowed-tools, metadata and triggers; `extra-keys` in the config adds
    to them.
    """
    known = {*REQUIRED_KEYS, *OPTIONAL_KEYS, *context.settings.extra_keys}
    unused = known.difference(skill.fields.by_key)
    for position, key in enumerate(key for key, _ in skill.fields if key.value not in known):
        if position == _MAX_SEARCHES:  # each goes through all of `extra-keys`
            unused &= {*REQUIRED_KEYS, *OPTIONAL_KEYS}
        meant = nearest(key.value, unused, cutoff=0.82)
        if meant in REQUIRED_KEYS and not (meant == "version" and skill.version):
            continue  # the rule for the missing field points here
        allow = "Move it under `metadata`, or add it to `extra-keys` in the config."
        fix = f"Did you mean `{meant}`?" if meant else allow
        message = f"the contract has no key {code(key.value)}"
        yield Problem(message, fix, key.span, subject=key.value)
