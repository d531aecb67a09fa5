"""Text in the body that an agent replaces, runs or cuts before its model sees it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from skill_evals.catalog.skill import Skill
from skill_evals.lint.context import Context
from skill_evals.lint.prose import BodyMatch, body_matches
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.model.agents import FLAWS
from skill_evals.model.findings import severities
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, listed

# Higher numbers are replaced too, but only by a call with that many words.
_ARGUMENT = lazy(r"\$(?<!\\\$)[0-9](?!\w)")
_PRICE_AFTER = lazy(
    r"[.,][0-9]|/[a-z]{2,}\b(?!/|\.\w)(?<!/src)|[-–]\$?[0-9]|\+"
    r"| (?:per|each|a (?:day|month|year)|million|billion|fee)\b"
)
_PRICE_BEFORE = lazy(
    r"(?i)(?:\b(?:costs?|charges?|price|fee|pays?|spends?|worth|under|over|only)\W{1,3}|[0-9][-–]|~)$"
)
_FOREIGN_CODE = lazy(
    r"\bawk\b|\bsed\b|(?:\bWHERE|\bVALUES|\bSET|\bLIMIT|\bAND)\b|\$[A-Z]$|\.replace\("
)
_SCRIPT = lazy(
    r"(?m)^#!|^[ \t]*(?:function )?[\w-]+ ?\(\) ?\{|^[ \t]*(?:local )?\w+=\"?\$[0-9]"
    r"|case \"\$[0-9]\"|Usage: \$0"
)
_SHELLS = frozenset({"", "bash", "sh", "shell", "zsh", "console", "text", "markdown", "md"})

_COMMAND = lazy(r"!(?:(?<!\S!)`(?=[^`])|(?<=```!)(?=\s))")
_COMMAND_TEXT = lazy(r"`([^`]{1,2000})`|\s([^`]{1,10000})```")
_DOCUMENTS = frozenset({"markdown", "md", "yaml", "yml"})
_PLUGIN_VARIABLE = lazy(r"\$\{CLAUDE_PLUGIN_(?:ROOT|DATA)\}")
_SIDE_EFFECT = lazy(r"(?i:\bultrathink\b)|(?<!\S)@[\w./-]+\.\w+")
_CLAUDE_SYNTAX = lazy(
    r"\$ARGUMENTS\b|\$\{CLAUDE_(?:SKILL_DIR|SESSION_ID|PROJECT_DIR|EFFORT)\}|!(?<!\S!)`[^`\n]+`"
)
_PLUGIN_BYTES = 8000


def _first_of(found: Sequence[BodyMatch], message: str, fix: str, flaw: str) -> Problem:
    """One problem for all the matches in a skill, which have one cause."""
    first, *others = dict.fromkeys(str(match.span.line) for match in found)
    if others:
        lines = listed(others, most=len(others))
        message += f", here and on {'lines' if others[1:] else 'line'} {lines}"
    elif len(found) > 1:
        message += f", {len(found):,} times on line {first}"
    return Problem(message, fix, found[0].span, FLAWS[flaw])


@rule(
    "accidental-argument",
    severities("warning"),
    column="body",
    by_agent=True,
    bad=example(body="Charge $1.50 for each page."),
    good=example(body="Fill the form $0. Charge \\$1.50 for each page."),
)
def accidental_argument(skill: Skill, context: Context) -> Iterator[Problem]:
    """A price, or a `$1` of awk, SQL or a script, would be replaced by an argument.

    Claude Code replaces `$0` to `$9` with the words that the skill was called with, in code too.
    A `$1` that could be meant as an argument is left alone.
    """
    candidates = body_matches(skill, _ARGUMENT)
    if not candidates:
        return
    keys = skill.fields.by_key
    has_input = "argument-hint" in keys or "arguments" in keys or "$ARGUMENTS" in skill.source.text
    if found := [match for match in candidates if _is_literal(match, takes_arguments=has_input)]:
        first = found[0].text
        fix = f"Write `\\{first}`, reword it, or move the text to a file beside SKILL.md."
        yield _first_of(found, f"`{first}` is not meant as an argument", fix, "argument")


def _is_literal(match: BodyMatch, takes_arguments: bool) -> bool:
    if _PRICE_AFTER.match(match.after):
        may_be_path = match.after[0] == "/" and (takes_arguments or match.in_code)
        if not may_be_path:
            return True
    if _FOREIGN_CODE.search(match.before) and match.in_code:
        return True
    if takes_arguments:
        return False
    block = match.example
    if block is None:
        return _PRICE_BEFORE.search(match.before) is not None
    return block.language not in (None, *_SHELLS) or _is_script(match.block_text)


@lru_cache(maxsize=1)
def _is_script(text: str) -> bool:
    return _SCRIPT.search(text) is not None


@rule(
    "accidental-command",
    severities("warning"),
    column="body",
    by_agent=True,
    bad=example(body="A template looks like this:\n~~~markdown\nStatus: !`git status`\n~~~"),
    good=example(body="Status: !`git status`"),
)
def accidental_command(skill: Skill, context: Context) -> Iterator[Problem]:
    """An example of a command would be run.

    Claude Code runs a command in backticks that follows a space and `!`, wherever it stands. In
    prose that is usually meant. In a quoted document, a comment or a code span it is not.
    """
    if found := [match for match in body_matches(skill, _COMMAND) if _is_example(match)]:
        fix = "Put a character right before the `!`, or move the example to a file beside SKILL.md."
        yield _first_of(found, "this `!` and backtick start a command", fix, "command")


@lru_cache(maxsize=1)
@lru_cache(maxsize=1)  # several rules ask in turn
def load_time_commands(skill: Skill) -> list[BodyMatch]:
    """The commands that the body means Claude Code to run as the skill loads."""
    if "!`" not in skill.source.text and "```!" not in skill.source.text:
        return []
    starts = (start for start in body_matches(skill, _COMMAND) if not _is_example(start))
    texts = (_COMMAND_TEXT.match(skill.source.text, start.start + 1) for start in starts)
    return [BodyMatch(skill, *text.span(text.lastindex or 0)) for text in texts if text]


def _is_example(match: BodyMatch) -> bool:
    block = match.example
    if match.text == "!":  # a fence that runs, unless it stands inside another block
        return block is not None and block.first < match.span.line
    if block is None:
        return match.in_code_span and "`" in match.after
    return (
        block.language in (None, *_DOCUMENTS) or "\n---" in match.block_text or "<" in match.after
    )


@rule(
    "variable-unset",
    severities("warning"),
    column="body",
    by_agent=True,
    bad="(a skill in .claude/skills that runs ${CLAUDE_PLUGIN_ROOT}/scripts/fill.py)",
    good=example(body="Run `${CLAUDE_SKILL_DIR}/scripts/fill.py`."),
)
def variable_unset(skill: Skill, context: Context) -> Iterator[Problem]:
    """A plugin's variable is used by a skill that is in no plugin.

    Claude Code fills in `${CLAUDE_PLUGIN_ROOT}` and `${CLAUDE_PLUGIN_DATA}` only in a plugin.
    """
    uses = body_matches(skill, _PLUGIN_VARIABLE)
    if not uses or (place := context.placement(skill)).plugin or not place.agent_folder:
        return
    if found := [use for use in uses if use.after.startswith("/") and not _is_about_plugins(use)]:
        message = "this variable is set only in a plugin"
        yield _first_of(found, message, "Use `${CLAUDE_SKILL_DIR}`.", "unset-variable")


def _is_about_plugins(match: BodyMatch) -> bool:
    return match.example is not None and match.example.language in ("json", *_DOCUMENTS)


@rule(
    "hidden-side-effect",
    severities("info"),
    column="body",
    bad="(a skill for Claude Code that quotes the word ultrathink)",
    good=example(body="Read @references/fields.md first."),
)
def hidden_side_effect(skill: Skill, context: Context) -> Iterator[Problem]:
    """An example holds the word ultrathink, or `@` and the path of a bundled file.

    In Claude Code the first asks for deeper reasoning and the second attaches the file, even from
    inside quotes or a code block. This shows only where Claude Code is a target.
    """
    text = skill.source.text
    may_match = "@" in text or "ltrathink" in text or "LTRATHINK" in text
    if not may_match or "claude-code" not in context.targets(skill):
        return
    found = [
        match
        for match in body_matches(skill, _SIDE_EFFECT)
        if (match.text[0] != "@" or skill.tree.exists(f"{skill.folder}/{match.text[1:]}"))
        and (match.before.endswith(('"', "“")) or match.in_code)
    ]
    if found:
        message = f"{code(found[0].text)} is only quoted"
        yield _first_of(found, message, "Reword the example.", "side-effect")


@rule(
    "claude-only-syntax",
    severities("warning"),
    column="body",
    by_agent=True,
    bad="(a skill that uses $ARGUMENTS, checked with `--agent codex`)",
    good=example(body="Fill the form that the user names."),
)
def claude_only_syntax(skill: Skill, context: Context) -> Iterator[Problem]:
    """The body relies on something that only Claude Code fills in, and you named another agent.

    That is `$ARGUMENTS`, a variable such as `${CLAUDE_SKILL_DIR}`, or a command after `!`.
    """
    if context.settings.agents and (found := body_matches(skill, _CLAUDE_SYNTAX)):
        message = f"only Claude Code fills in {code(found[0].text, 40)}"
        fix = "Say it in words that any agent can follow."
        yield _first_of(found, message, fix, "claude-syntax")


@rule(
    "body-cut",
    severities("warning"),
    column="body",
    by_agent=True,
    bad="(a SKILL.md of 9,000 bytes in a plugin with an Agent Plugins manifest)",
    good=example(),
)
def body_cut(skill: Skill, context: Context) -> Iterator[Problem]:
    """The file is longer than a target takes.

    Codex cuts a skill of an Agent Plugins package at 8,000 bytes. With `--agent spec`, the
    specification's advice of 500 lines applies too.
    """
    fix = "Move detail to files under `references/`, and link to them."
    plugin = context.placement(skill).plugin
    if plugin and plugin.is_agent_plugin and (size := len(skill.source.encode())) > _PLUGIN_BYTES:
        # No rename, bump or checkout with other line ends changes this.
        body = len(skill.source.text[skill.frontmatter.body :].replace("\r\n", "\n"))
        yield Problem(
            f"the file has {size:,} bytes", fix, effects=FLAWS["long-plugin-body"], size=body
        )
    elif "spec" in context.considered and (lines := skill.source.line_count) > 500:
        yield Problem(f"the file has {lines:,} lines", fix, effects=FLAWS["long-body"], size=lines)
