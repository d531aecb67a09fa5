"""Variables that look as if the agent set them, and that are empty where they are used."""

import os
import re
from collections.abc import Iterator

from skill_evals.catalog.skill import Skill
from skill_evals.lint.context import Context
from skill_evals.lint.prose import BodyMatch, body_matches
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.body import load_time_commands
from skill_evals.lint.rules.bundled.pages import Page, pages
from skill_evals.lint.rules.bundled.wording import is_example, tries_several_places
from skill_evals.lint.rules.grants.hook_sets import HookSet, also_on_plugins, skill_hooks
from skill_evals.lint.rules.grants.hooks import GOOD_HOOK, hook_example
from skill_evals.model import variables as facts
from skill_evals.model.findings import severities
from skill_evals.util.paths import display
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, count

# One with a default, as in `${NAME:-.}`, is known to be optional.
_IN_TEXT = lazy(rf"\$(?:\{{({facts.AGENT_LIKE})\}}|({facts.AGENT_LIKE})\b)")
_UNATTENDED = lazy(
    rf"\$(?:\{{({facts.AGENT_LIKE_UNATTENDED})\}}|({facts.AGENT_LIKE_UNATTENDED})\b)|\{{baseDir\}}"
)
_PATH_AFTER = lazy(r"\"?/([\w./-]*\w)")
_WARNS_AGAINST = lazy(r"(?i)\b(?:not|never|avoid|instead of|wrong|bad)\b|n't\b|❌")
_FOLDER_WORDS = ("_DIR", "_ROOT", "_PATH", "_HOME")
_MAX_NAMES = 20  # each is searched for in the whole text
_QUOTED_BLOCKS = ("json", "jsonc", "yaml", "yml", "markdown", "md")


def _name(written: str) -> str:
    return written.strip("${}")


def _is_handled(name: str, text: str) -> bool:
    """Whether the text sets the variable, or tests whether it is set."""
    return re.search(rf"{name}(?:=|:?[-=?+]\W)|-[nz] +\"?\$\{{?{name}\b", text) is not None


@rule(
    "variable-unknown",
    severities("warning"),
    column="body",
    by_agent=True,
    bad=example(body="Run `python ${CLAUDE_SKILL_ROOT}/scripts/fill.py`."),
    good=example(body="Run `python ${CLAUDE_SKILL_DIR}/scripts/fill.py`."),
)
def variable_unknown(skill: Skill, context: Context) -> Iterator[Problem]:
    """The text relies on a variable that Claude Code does not fill in.

    Either the name is made up, or a real one lacks the braces of `${CLAUDE_SKILL_DIR}`. In a `!`
    command, no model is there to fill in `{baseDir}` or `$SKILL_DIR` either.
    """
    at_load_time = [
        BodyMatch(skill, command.start + use.start(), command.start + use.end())
        for command in load_time_commands(skill)
        for use in _UNATTENDED.finditer(command.text)
        if not _is_filled_in(use.group())
    ]
    for document in (skill, *pages(skill)):
        named = body_matches(document, _IN_TEXT) if "CLAUDE_" in document.source.text else []
        uses = [use for use in named if _is_relied_on(use, context)]
        by_name: dict[str, dict[int, BodyMatch]] = {}
        for use in uses + at_load_time if document is skill else uses:
            by_name.setdefault(_name(use.text), {})[use.start] = use
        for name, places in list(by_name.items())[:_MAX_NAMES]:
            if not _is_handled(name, document.source.text + skill.source.text):
                path = None if document is skill else document.path
                yield _unfilled(places[min(places)], len(places))._replace(path=path)


def _is_filled_in(written: str) -> bool:
    return written.startswith("${") and _name(written) in facts.IN_BODY


def _is_relied_on(use: BodyMatch, context: Context) -> bool:
    """Whether the variable is wrong and used, and not only talked about or shown for a hook."""
    name = _name(use.text)
    # In a page nothing is filled in, and the model puts in the real ones however they are written.
    is_page = isinstance(use.skill, Page)
    if _is_filled_in(use.text) or (is_page and name in facts.IN_BODY):
        return False
    if _WARNS_AGAINST.search(use.before) or is_example(use):
        return False
    path = _PATH_AFTER.match(use.after)
    if name == facts.PROJECT_DIR or not (path or name.endswith(_FOLDER_WORDS)):
        return False
    if use.example and use.example.language in _QUOTED_BLOCKS:
        return False
    if name not in facts.IN_BODY and not is_page:
        return bool(path or use.example)
    skill = use.skill
    plugin = context.placement(skill).plugin
    folders = [skill.folder, plugin.folder] if plugin else [skill.folder]
    return path is not None and any(skill.tree.exists(os.path.join(f, path[1])) for f in folders)


def _unfilled(first: BodyMatch, uses: int) -> Problem:
    name = _name(first.text)
    if name in facts.IN_BODY:
        message = f"{code(first.text)} has no braces"
        meant = name
    else:
        message = f"no agent sets {code(first.text)}"
        kinds = {
            "PLUGIN": facts.PLUGIN_ROOT,
            "PROJECT": facts.PROJECT_DIR,
            "WORK": facts.PROJECT_DIR,
        }
        meant = next((kinds[word] for word in kinds if word in name), facts.SKILL_DIR)
    if uses > 1:
        message += f" ({count(uses, 'use')})"
    fix = f"Write `${{{meant}}}` in SKILL.md, or a path from the skill's folder."
    return Problem(message, fix, first.span, facts.EMPTY_IN_SHELL, name)


def _empty_in(hooks: HookSet, context: Context) -> Iterator[Problem]:
    available = facts.IN_SKILL_HOOKS if hooks.skill else facts.IN_PLUGIN_HOOKS
    reported = set(available)
    for keys, command in hooks.commands():
        for use in _UNATTENDED.finditer(command):
            name = _name(use.group())
            if name in reported or _is_handled(name, command):
                continue
            path = _PATH_AFTER.match(command, use.end())
            if not (path and tries_several_places(command, path[1])):
                reported.add(name)
                message = f"{code(use.group())} is not set in a hook"
                yield hooks.problem(
                    keys, message, _hook_fix(name, hooks), facts.EMPTY_IN_HOOK, name
                )


def _hook_fix(name: str, hooks: HookSet) -> str:
    if name == facts.PLUGIN_DATA:
        return "Move the hook to the plugin's `hooks/hooks.json`."
    if "PROJECT" in name or "WORK" in name:
        return f"Write `${{{facts.PROJECT_DIR}}}`."
    if "SKILL" in name or "PLUGIN" in name or "DIR" in name.upper():
        path = f"${{{facts.PLUGIN_ROOT}}}"
        if hooks.skill and hooks.skill.folder != hooks.root and "PLUGIN" not in name:
            path += f"/{display(hooks.skill.folder, hooks.root)}"
        return f"Write {code(path, 200)}."
    return "Read it from the JSON that the hook gets on standard input."


@also_on_plugins(_empty_in)
@rule(
    "hook-variable-empty",
    severities("warning"),
    column="frontmatter",
    by_agent=True,
    bad=hook_example("hooks:", "  - type: command", "    command: ${CLAUDE_SKILL_DIR}/guard.sh"),
    good=GOOD_HOOK,
)
def hook_variable_empty(skill: Skill, context: Context) -> Iterator[Problem]:
    """A hook's command uses a variable that hooks do not get, such as `${CLAUDE_SKILL_DIR}`.

    They get `CLAUDE_PROJECT_DIR` and `CLAUDE_PLUGIN_ROOT`, which outside a plugin is the skill's
    folder. The tool's name and input, and the session's id, come as JSON on standard input.
    """
    for hooks in skill_hooks(skill, context):
        yield from _empty_in(hooks, context)
