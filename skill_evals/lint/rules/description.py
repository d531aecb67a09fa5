"""The `description` field: all that an agent knows of a skill when it chooses one."""

import re
from collections.abc import Iterator

from skill_evals.catalog.listing import MAX_DESCRIPTION
from skill_evals.catalog.skill import Skill
from skill_evals.documents.yaml.nodes import Fields, Scalar
from skill_evals.documents.yaml.quoting import quoted, written_value
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.values import missing_field, not_text
from skill_evals.model.agents import FLAWS
from skill_evals.model.findings import severities
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

TRIGGER_PHRASES = (
    "use when",
    "use this when",
    "use this skill when",
    "use for",
    "should be used when",
    "when the user",
    "triggers on",
    "on-demand via",
    "when asked to",
)
_TRIGGER = lazy(rf"\b(?:{'|'.join(TRIGGER_PHRASES)})\b".replace(" ", r"\s+"), re.IGNORECASE)
_SHORTEN = "Shorten it, and move the detail to the body."
LISTING_LENGTH = 1536
_ESCAPED_PATH = lazy(r"(?:\b[A-Za-z]:|\w)(\\[abefrv0])|\b[A-Za-z]:(?:\\\\\w+)*(\\[nt])")


@rule(
    "description-missing",
    severities("error"),
    column="description",
    contract="frontmatter_valid",
    by_agent=True,
    bad=example(without="description"),
    good=example(),
)
def description_missing(skill: Skill, context: Context) -> Iterator[Problem]:
    """The `description` is absent, empty, or something other than text.

    Most agents then leave the skill out of the list that the model chooses from.
    """
    if skill.description:
        return
    fix = "Add a `description` that says what the skill does and when to use it."
    node = skill.fields.get("description")
    if problem := missing_field(skill, "description", fix) or not_text("description", node):
        # On a line of its own, `Use when: asked` is valid YAML, and a mapping.
        keys = list(node.by_key) if isinstance(node, Fields) else []
        is_sentence = len(keys) == 1 and " " in keys[0]
        key = skill.fields.by_key["description"].key if is_sentence else None
        edits = quoted(key, skill.frontmatter.end) if key else ()
        yield problem._replace(effects=FLAWS["no-description"], edits=edits)


@rule(
    "description-cut",
    severities("error"),
    column="description",
    by_agent=True,
    fixable=True,
    bad=example("description: Fill form #12 and its annexes. Use when filing taxes."),
    good=example('description: "Fill form #12 and its annexes. Use when filing taxes."'),
)
def description_cut(skill: Skill, context: Context) -> Iterator[Problem]:
    """A space and a `#` cut an unquoted description short.

    They start a YAML comment, so the file is valid and no agent sees the rest. What looks like a
    deliberate comment is left alone: `# text` after a full stop or after two spaces. A first word
    that starts with `&` is lost too. The same goes for `when_to_use`.
    """
    head = skill.source.text[: skill.frontmatter.end]
    if "#" not in head and "&" not in head:
        return
    for name in ("description", "when_to_use"):
        key, node = skill.fields.by_key.get(name, (None, None))
        if not key or not isinstance(node, Scalar) or not node.plain or not node.text:
            continue
        place = written_value(key, skill.frontmatter.end) if key.span.column == 1 else None
        if place and place[0] == node.start and place[1] > node.end:
            lost = skill.source.text[node.end : place[1]].lstrip()
            at = skill.source.span(place[1] - len(lost), place[1])
            message = f"{code(lost, 50)} is a YAML comment"
        elif anchor := re.match(r"&\S+(?= \S+ )", node.raw):
            at = skill.source.span(node.start, node.start + anchor.end())
            message = f"{code(anchor.group())} is a YAML anchor"
        else:
            continue
        fix = f"Put the whole `{name}` in quotes."
        edits = quoted(key, skill.frontmatter.end)
        yield Problem(message, fix, at, FLAWS["text-lost"], subject=name, edits=edits)


@rule(
    "description-escape",
    severities("warning"),
    column="description",
    bad=example('description: "Fill the forms in C:\\forms. Use when asked to."'),
    good=example("description: 'Fill the forms in C:\\forms. Use when asked to.'"),
)
def description_escape(skill: Skill, context: Context) -> Iterator[Problem]:
    """A backslash in a double-quoted description turns into a control character.

    In double quotes, the start of a Windows path can be an escape for a tab or a line end.
    """
    node = skill.fields.get("description")
    if not node or not node.raw.startswith('"') or "\\" not in node.raw:
        return
    if match := _ESCAPED_PATH.search(node.raw):
        start, end = (node.start + at for at in match.span(match.lastindex or 0))
        escape = skill.source.text[start:end]
        message = f"YAML reads `{escape}` as a control character, so agents see garbled text"
        fix = "Use single quotes, or double the backslash."
        yield Problem(message, fix, skill.source.span(start, end))


@rule(
    "description-too-long",
    severities("warning", "error"),
    column="description",
    contract="frontmatter_valid",
    by_agent=True,
    bad="(a description of 1,025 characters)",
    good=example(),
)
def description_too_long(skill: Skill, context: Context) -> Iterator[Problem]:
    """The `description` has more than 1,024 characters.

    Codex cuts it there, Copilot skips the skill, and uploads refuse it.
    """
    node = skill.fields.get("description")
    if node and (length := len(skill.description)) > MAX_DESCRIPTION:
        message = (
            f"the description has {length:,} characters, over the limit of {MAX_DESCRIPTION:,}"
        )
        yield Problem(message, _SHORTEN, node.span, FLAWS["long-description"], size=length)


@rule(
    "listing-too-long",
    severities("warning"),
    column="description",
    by_agent=True,
    bad="(a description of 900 characters, and a `when_to_use` of 700)",
    good=example("when_to_use: The user has a form with empty fields."),
)
def listing_too_long(skill: Skill, context: Context) -> Iterator[Problem]:
    """The `description` and `when_to_use` together have more than 1,536 characters.

    Claude Code lists the two as one text, and cuts it there.
    """
    node = skill.fields.get("when_to_use") or skill.fields.get("description")
    extra = skill.fields.string("when_to_use")
    length = len(skill.description) + (len(extra) + 3 if extra else 0)
    is_reported = len(skill.description) > MAX_DESCRIPTION and context.considered & {
        "codex",
        "copilot",
    }
    if node and length > LISTING_LENGTH and not is_reported:
        message = f"the listed text has {length:,} characters"
        yield Problem(message, _SHORTEN, node.span, FLAWS["long-listing"], size=length)


@rule(
    "description-angle-brackets",
    severities("warning", "error"),
    column="description",
    contract="frontmatter_valid",
    by_agent=True,
    bad=example("description: Fill a form. Use when given <file>."),
    good=example("description: Fill a form. Use when given a file."),
)
def description_angle_brackets(skill: Skill, context: Context) -> Iterator[Problem]:
    """The `description` holds `<` or `>`.

    Uploads to claude.ai refuse either character, and so does the contract. Copilot in VS Code
    removes a whole tag. Copilot CLI and the other agents keep it.
    """
    node = skill.fields.get("description")
    match = re.search("<[^<>]*>", skill.description) or re.search("[<>]", skill.description)
    if node and match:
        # The first character may be the > of a folded block.
        at = node.start + max(node.raw.find(match.group()[:8], node.raw.startswith(">")), 0)
        is_tag = len(match.group()) > 1
        what = code(match.group(), 40) if is_tag else "an angle bracket"
        fix = "Say it without angle brackets."
        effects = FLAWS["tag" if is_tag else "angle-bracket"]
        yield Problem(f"the description holds {what}", fix, skill.source.span(at, at + 1), effects)


@rule(
    "description-no-trigger",
    severities(contract="error"),
    column="description",
    contract="description_trigger_ready",
    bad=example("description: Fills PDF forms."),
    good=example(),
)
def description_no_trigger(skill: Skill, context: Context) -> Iterator[Problem]:
    """The `description` does not say when to use the skill.

    It must hold one of: use when, use this when, use this skill when, use for, should be used
    when, when the user, triggers on, on-demand via, when asked to.
    """
    node = skill.fields.get("description")
    if node and skill.description and not _TRIGGER.search(skill.description):
        message = 'the description has no trigger phrase such as "use when"'
        yield Problem(message, 'Add a sentence that starts "Use when".', node.span)
