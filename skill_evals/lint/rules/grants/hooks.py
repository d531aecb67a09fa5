"""Hooks that Claude Code drops, and hooks that it keeps and never runs."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.documents.data_file import DataFile
from skill_evals.documents.json_reader import json_path
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.grants.hook_sets import HookSet, Keys, also_on_plugins, skill_hooks
from skill_evals.model import hooks as facts
from skill_evals.model.findings import severities
from skill_evals.model.grants import TOOLS
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, listed, misspelt, suggest

_KINDS = {str: "text", bool: "true or false", list: "a list", dict: "a mapping"}
_FORM = "Write it as `EVENT: [{matcher: ..., hooks: [{type: command, command: ...}]}]`."
_EXACT_NAMES = lazy(r"[\w ,|-]+")
_BETWEEN_NAMES = lazy(r"[,|]")
_RULE_AS_MATCHER = lazy(r"(\w+)\((?!\?|\.\*\))[^|()]+\)(?:\||$)")
_EXPRESSION = lazy(r"\btool(?:_name)? *==")
_NOTHING_TO_REPEAT = lazy(r"(?:^|[|(])[*+]")


def hook_example(*group: str, event: str = "PreToolUse") -> str:
    """A skill with one matcher group, of these lines."""
    first, *others = group
    return example("hooks:", f"  {event}:", f"    - {first}", *(f"      {x}" for x in others))


GOOD_HOOK = hook_example("matcher: Edit", "hooks: [{type: command, command: make check}]")


class _Fault(NamedTuple):
    """What is wrong with the value at `keys`. `says` continues a sentence that names it."""

    keys: Keys
    says: str
    fix: str


def _malformed(hooks: HookSet, context: Context) -> Iterator[Problem]:
    all_lost = facts.SKILL_DISARMED if hooks.skill else facts.PLUGIN_DROPPED
    document = hooks.document
    if isinstance(document, DataFile) and hooks.events is None:
        yield from _unread_file(hooks, document)
        return
    if hooks.is_file and document.source.bom:
        message = "the file starts with a byte-order mark"
        yield hooks.problem((), message, "Save it without one.", facts.FILE_DROPPED, "")
    for keys, says, fix in _faults(hooks.events):
        if keys == ("hooks",):
            is_guard = not hooks.events["hooks"].keys().isdisjoint(facts.GUARD_EVENTS)
            effects = all_lost if is_guard else facts.FILE_DROPPED
        else:
            effects = all_lost if not keys or keys[0] in facts.GUARD_EVENTS else facts.HOOK_DROPPED
        message = f"{code(json_path(('hooks', *keys)))} {says}"
        yield hooks.problem(keys, message, fix, effects, _subject(keys))


def _subject(keys: Keys) -> str:
    """The keys without positions, which change when a hook is added."""
    return ".".join(key for key in keys if isinstance(key, str))


def _unread_file(hooks: HookSet, file: DataFile) -> Iterator[Problem]:
    if file.error and file.error.cause == "repeated-key":
        effects = facts.HOOK_DROPPED
    else:
        effects = facts.FILE_DROPPED
    if file.error:
        problem = hooks.problem((), file.error.message, file.error.fix, effects, "")
        yield problem._replace(at=file.error.at)
    elif file.data and (not isinstance(file.data, dict) or file.data.keys() & facts.EVENTS):
        if isinstance(file.data, dict) and file.data.keys() & facts.GUARD_EVENTS:
            effects = facts.PLUGIN_DROPPED
        fix = 'Write the file as `{"hooks": {EVENT: [...]}}`.'
        yield hooks.problem((), "the events are not under a key `hooks`", fix, effects, "")


def _faults(events: object) -> Iterator[_Fault]:
    if not isinstance(events, dict):
        yield _Fault((), f"is {_kind(events)}, not a mapping of events", _FORM)
        return
    if isinstance(inner := events.get("hooks"), dict) and inner.keys() & facts.EVENTS:
        yield _Fault(("hooks",), "is one `hooks` too many", "Move the events up a level.")
    for event in facts.EVENTS:
        groups = events.get(event)
        if isinstance(groups, list):
            for index, group in enumerate(groups):
                yield from _group_faults(group, (event, index))
        elif groups is not None:
            yield _Fault((event,), f"is {_kind(groups)}, not a list", _FORM)


def _group_faults(group: object, keys: Keys) -> Iterator[_Fault]:
    if not isinstance(group, dict):
        yield _Fault(keys, f"is {_kind(group)}, not a mapping", _FORM)
        return
    if not isinstance(group.get("matcher", ""), str):
        fix = "Write it as one string, such as `Edit|Write`, or leave it out."
        yield _Fault((*keys, "matcher"), f"is {_kind(group['matcher'])}", fix)
    if "hooks" not in group:
        yield _Fault(keys, "has no `hooks`", "Put the handler in a list under a key `hooks`.")
    elif not isinstance(group["hooks"], list):
        yield _Fault((*keys, "hooks"), f"is {_kind(group['hooks'])}, not a list", _FORM)
    else:
        for index, handler in enumerate(group["hooks"]):
            yield from _handler_faults(handler, (*keys, "hooks", index))


def _handler_faults(handler: object, keys: Keys) -> Iterator[_Fault]:
    if not isinstance(handler, dict):
        yield _Fault(keys, f"is {_kind(handler)}, not a mapping", _FORM)
        return
    kind = handler.get("type")
    if not isinstance(kind, str) or kind not in facts.REQUIRED_KEYS:
        choices = listed([code(name) for name in facts.REQUIRED_KEYS], "or")
        says = "has no `type`" if kind is None else f"has the unknown type {code(str(kind))}"
        yield _Fault(keys, says, f"Set `type` to {choices}.")
        return
    required = dict.fromkeys(facts.REQUIRED_KEYS[kind], str)
    optional = {**facts.COMMON_KEYS, **(facts.COMMAND_KEYS if kind == "command" else {})}
    for key, wanted in (required | optional).items():
        if key in handler and not isinstance(handler[key], wanted):
            yield _Fault((*keys, key), f"is {_kind(handler[key])}", f"Make it {_KINDS[wanted]}.")
        elif key in required and key not in handler:
            yield _Fault(keys, f"has no `{key}`", "Add it.")
    timeout = handler.get("timeout", 1)
    if type(timeout) not in (int, float) or timeout <= 0:
        fix = "Give it in seconds, without quotes."
        yield _Fault((*keys, "timeout"), "is not a number above 0", fix)
    if kind == "command" and handler.get("shell", facts.SHELLS[0]) not in facts.SHELLS:
        choices = listed([code(name) for name in facts.SHELLS], "or")
        yield _Fault(
            (*keys, "shell"), f"cannot be {code(str(handler['shell']))}", f"Use {choices}."
        )


def _kind(value: object) -> str:
    return "empty" if value is None else _KINDS.get(type(value), "a number")


@also_on_plugins(_malformed)
@rule(
    "hooks-invalid",
    severities("error"),
    column="frontmatter",
    by_agent=True,
    bad=hook_example("matcher: Edit", "command: make check"),
    good=GOOD_HOOK,
)
def hooks_invalid(skill: Skill, context: Context) -> Iterator[Problem]:
    """The hooks of a skill or of a Claude Code plugin have the wrong shape, or cannot be read.

    Claude Code drops a malformed hook. If its event is `PreToolUse` or `PermissionRequest`, a skill
    also loses its other hooks and its `allowed-tools`, and a plugin does not load at all.
    """
    for hooks in skill_hooks(skill, context):
        yield from _malformed(hooks, context)


def _never_run(hooks: HookSet, context: Context) -> Iterator[Problem]:
    for keys, says, fix in (*_event_faults(hooks), *_filter_faults(hooks)):
        yield hooks.problem(keys, says, fix, facts.HOOK_SKIPPED, _subject(keys))


def _event_faults(hooks: HookSet) -> Iterator[_Fault]:
    """Unknown events. A plugin for several agents may keep the hooks of all in one file."""
    events: dict[str, Any] = hooks.events if isinstance(hooks.events, dict) else {}
    is_shared = hooks.plugin and len(hooks.plugin.manifests) > 1
    for event, groups in events.items():
        if event in facts.EVENTS or not isinstance(groups, list):
            continue
        has_our_form = any(isinstance(group, dict) and "hooks" in group for group in groups)
        meant = misspelt(event, facts.EVENTS)
        if meant in events or (is_shared and not hooks.skill and not (meant and has_our_form)):
            continue
        fix = suggest(event, facts.EVENTS, "Use an event of Claude Code, such as `PreToolUse`.")
        yield _Fault((event,), f"there is no event {code(event)}", fix)


def _filter_faults(hooks: HookSet) -> Iterator[_Fault]:
    for keys, group in hooks.groups():
        matcher = group.get("matcher")
        is_on_tools = keys[0] in facts.TOOL_EVENTS
        if is_on_tools and isinstance(matcher, str) and (fix := _matcher_fix(matcher)):
            yield _Fault((*keys, "matcher"), f"the matcher {code(matcher)} fits no tool", fix)
    for keys, handler in hooks.handlers():
        if keys[0] not in facts.TOOL_EVENTS and handler.get("if"):
            says = f"`if` tests a tool call, and `{keys[0]}` has none"
            yield _Fault((*keys, "if"), says, "Remove it, and test in the script.")


def _matcher_fix(matcher: str) -> str | None:
    """How to correct a matcher that cannot match what it is meant to."""
    call = _RULE_AS_MATCHER.match(matcher)
    if _EXPRESSION.search(matcher) or (call and call.group(1) in TOOLS):
        return "Give only the tool's name here, and put a rule such as `Bash(git *)` under `if`."
    if matcher != "*" and _NOTHING_TO_REPEAT.search(matcher):
        return "It is a regular expression: write `.*` for `*`."
    if not _EXACT_NAMES.fullmatch(matcher):
        return None
    names = [name.strip() for name in _BETWEEN_NAMES.split(matcher)]
    for name in names:
        if name.startswith("mcp__") and "__" not in name.removeprefix("mcp__").rstrip("_"):
            return f"Write {code(name.rstrip('_') + '__.*')} for all the tools of a server."
        if " " in name and set(name.split()) <= set(TOOLS):
            return f"Write {code('|'.join(name.split()))}."
        meant = None if name in TOOLS else misspelt(name, TOOLS)
        if meant and meant not in names:
            return f"Write {code(meant)} for {code(name)}."
    return None


@also_on_plugins(_never_run)
@rule(
    "hook-never-runs",
    severities("warning"),
    column="frontmatter",
    by_agent=True,
    bad=hook_example("matcher: edit", "hooks: [{type: command, command: make check}]"),
    good=GOOD_HOOK,
)
def hook_never_runs(skill: Skill, context: Context) -> Iterator[Problem]:
    """A hook has an unknown event, a matcher that fits no tool, or an `if` that is never tested.

    Events and matchers are case-sensitive. A matcher is names parted by bars or commas, or else a
    regular expression, and sees only the name of the tool.
    """
    for hooks in skill_hooks(skill, context):
        yield from _never_run(hooks, context)
