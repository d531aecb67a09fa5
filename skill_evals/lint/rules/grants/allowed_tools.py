"""Entries of `allowed-tools` that grant nothing or everything, and commands that lack one."""

import os
import shlex
from collections.abc import Iterator

from skill_evals.catalog.skill import Skill
from skill_evals.documents.data_file import DataFile
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.body import load_time_commands
from skill_evals.lint.rules.grants.entries import Grant, covers, grants
from skill_evals.lint.rules.plugins.component_files import also_on
from skill_evals.model import grants as facts
from skill_evals.model.findings import FILE_START, severities
from skill_evals.model.variables import AGENT_LIKE_UNATTENDED, IN_BODY, SKILL_DIR
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, misspelt

_NAME = lazy(r"[\w*-]+")
_INNER_ENTRY = lazy(r"\b([A-Z]\w+)\(")
_REMARK = lazy(r"\((?:for|to|only|if|when|optional|read-only|e\.g\.)\b[^*]*\)")
_SEVERAL_PATTERNS = lazy(r"[: ]\*\s*[,|;]\s*\S")
_COLON_FOR_SPACE = lazy(r"[\w-]+:(?!\*$)|.*?\S:\*.|.* :\*$")
_PLACEHOLDER = lazy(rf"\{{baseDir\}}|\$\{{?({AGENT_LIKE_UNATTENDED})\b\}}?")
_COMPOUND = lazy(r"\$\(|<<|(?:^|[;\n])[ \t]*(?:if|for|while|case)\s")
_REDIRECTION = lazy(r"\d?>&\d|(?:&|\d)?>>?\s*\S+|(?<!\S)#.*")
_ASSIGNMENT_OR_OPTION = lazy(r"\w+=.*|-.*|\d\w*")
_OPERATORS = "();|&\n"
_MAX_COMMANDS = 50  # each is held against every grant


def _is_for_claude_code(skill: Skill, context: Context) -> bool:
    """Whether Claude Code is a target, or none is known. Others have tools of their own."""
    place = context.placement(skill)
    owner = os.path.basename(os.path.dirname(place.skills_dir))
    is_listed = place.plugin and place.plugin.lists(skill.folder)
    is_hidden = owner.startswith(".") and os.path.basename(place.skills_dir) == "skills"
    if is_hidden and not (place.agent_folder or is_listed or context.settings.agents):
        return False  # such as `.kiro/skills`
    targets = context.targets(skill)
    return not targets or "claude-code" in targets


@also_on("commands")
@rule(
    "grant-too-wide",
    severities("warning"),
    column="frontmatter",
    by_agent=True,
    bad=example("allowed-tools: Bash (git *)"),
    good=example("allowed-tools: Bash(git *)"),
)
def grant_too_wide(skill: Skill, context: Context) -> Iterator[Problem]:
    """An entry of `allowed-tools` looks narrow, and approves the whole tool.

    A space ends an entry, so `Bash (git *)` is `Bash`. Empty brackets limit nothing either.
    Like the other rules on grants, this also covers a plugin's commands.
    """
    for grant in grants(skill):
        if grant.tool not in facts.TOOLS:
            continue
        if grant.pattern == "":
            message = f"the brackets of {code(grant.text)} are empty"
            fix = "Put a pattern between them."
        elif grant.text == grant.tool and _is_stray_pattern(grant.following):
            message = f"a space parts {code(grant.text)} from {code(grant.following)}"
            fix = f"Write {code(grant.text + grant.following)}."
        else:
            continue
        yield Problem(message, fix, grant.at, facts.GRANTS_ALL, grant.text)


def _is_stray_pattern(entry: str) -> bool:
    return entry.startswith("(") and not _REMARK.match(entry)


@also_on("commands")
@rule(
    "grant-invalid",
    severities("warning"),
    column="frontmatter",
    by_agent=True,
    bad=example("allowed-tools: Read|Grep"),
    good=example("allowed-tools: Read Grep Bash(git status *)"),
)
def grant_invalid(skill: Skill, context: Context) -> Iterator[Problem]:
    """An entry of `allowed-tools` can match nothing, so the user is still asked.

    Claude Code takes `Tool` or `Tool(pattern)`, parted by spaces or commas, with the name in its
    exact case. A name that is unlike any of its tools may be another agent's, and is left alone.
    """
    if "allowed-tools" not in skill.fields.by_key or not _is_for_claude_code(skill, context):
        return
    entries = list(grants(skill))
    whole_tools = {grant.text for grant in entries if grant.text in facts.TOOLS}
    for grant in entries:
        if fault := _form_fault(grant) or _name_fault(grant, whole_tools) or _pattern_fault(grant):
            says, fix = fault
            message = f"{code(grant.text, 60)} {says}"
            yield Problem(message, fix, grant.at, facts.GRANTS_NOTHING, grant.text)


def _form_fault(grant: Grant) -> tuple[str, str] | None:
    """What keeps the entry from being `Tool` or `Tool(pattern)`, and the fix."""
    names = _NAME.findall(grant.tool)
    if not any(name in facts.TOOLS or name.startswith("mcp__") for name in names):
        return None
    if "(" in grant.text and ")" not in grant.text:
        return "never closes its bracket", "Add the `)`."
    inner = _INNER_ENTRY.search(grant.pattern or "")
    is_doubled = inner is not None and inner.group(1) in facts.TOOLS
    if is_doubled and grant.text.count("(") > grant.text.count(")"):
        return "does not close its first bracket", "Add the `)`."
    has_trailer = "(" in grant.text and grant.pattern is None and grant.text.count("(") == 1
    if names != [grant.tool] or is_doubled or has_trailer:
        fix = "Write each as `Tool` or `Tool(pattern)`, with only a space or a comma between them."
        return "is read as one entry", fix
    return None


def _name_fault(grant: Grant, whole_tools: set[str]) -> tuple[str, str] | None:
    name = grant.tool
    server = name.removeprefix("mcp__").partition("__")[0]
    if "*" in server and _NAME.fullmatch(name):
        fix = "Name each tool, or all those of one server with `mcp__server__*`."
        return "has a wildcard in place of a name", fix
    meant = None if name in facts.TOOLS or name[:1] == "(" else misspelt(name, facts.TOOLS)
    if meant and meant not in whole_tools:
        return "names no tool", f"Write {code(meant + grant.text[len(name) :])}."
    return None


def _pattern_fault(grant: Grant) -> tuple[str, str] | None:
    pattern = grant.pattern
    if not pattern or pattern == "*":
        return None
    if other := facts.PATH_RULE_OF.get(grant.tool):
        return f"has a path, which only `{other}` takes", f"Write {code(f'{other}({pattern})')}."
    if grant.tool == "WebFetch" and not pattern.startswith("domain:"):
        return "names no domain", "Write it as `WebFetch(domain:example.com)`."
    if grant.tool != "Bash":
        return None
    if _SEVERAL_PATTERNS.search(pattern):
        return "holds several patterns", "Give each a `Bash(...)` of its own."
    if _COLON_FOR_SPACE.match(pattern):
        fix = "Write the command as it is typed, with `*` for the rest: `Bash(git diff *)`."
        return "has a colon that is taken literally", fix
    for match in _PLACEHOLDER.finditer(pattern):
        if match.group(1) not in IN_BODY:
            fix = f"Write `${{{SKILL_DIR}}}`, here and in the command."
            return f"has {code(match.group())}, which is not filled in", fix
    return None


@also_on("commands")
@rule(
    "command-not-granted",
    severities("warning"),
    column="body",
    by_agent=True,
    bad=example(body="The pull request: !`gh pr view`"),
    good=example("allowed-tools: Bash(gh pr view *)", body="The pull request: !`gh pr view`"),
)
def command_not_granted(skill: Skill, context: Context) -> Iterator[Problem]:
    """A command that runs as the skill loads is covered by no grant.

    Claude Code cannot ask at that point, so it gives up on the skill. Each part of a pipeline needs
    a grant, unless it only reads, as `ls` and `git status` do. For a project's own skill, the
    rules in its `.claude/settings.json` count too.
    """
    commands = load_time_commands(skill)
    if not commands or skill.fields.string("shell") == "powershell":
        return
    allowed = [*grants(skill), *_project_grants(skill, context)]
    reported = set()
    for command in commands[:_MAX_COMMANDS]:
        for words in _simple_commands(command.text):
            bare = _unwrapped(words)
            forms = (" ".join(words), " ".join(bare))
            if _only_reads(bare) or any(covers(g, form) for g in allowed for form in forms):
                continue
            prefix = _prefix(bare)
            if prefix not in reported:
                reported.add(prefix)
                message = f"no grant covers {code(forms[1], 60)}, which runs as the skill loads"
                fix = f"Add {code(f'Bash({prefix} *)', 200)} to `allowed-tools`."
                yield Problem(message, fix, command.span, facts.NOT_GRANTED, prefix)


def _project_grants(skill: Skill, context: Context) -> list[Grant]:
    place = context.placement(skill)
    if place.agent_folder != ".claude":
        return []
    path = os.path.join(os.path.dirname(place.skills_dir), "settings.json")
    rules = DataFile(path, read=skill.tree.read).data
    for key in ("permissions", "allow"):
        rules = rules.get(key) if isinstance(rules, dict) else None
    return [Grant(str(text), FILE_START) for text in rules] if isinstance(rules, list) else []


def _simple_commands(script: str) -> list[list[str]]:
    """The words of each command of a list or pipeline. Nothing, if the script is more than that."""
    if _COMPOUND.search(script):
        return []
    text = _REDIRECTION.sub("", script.replace("\r", "").replace("\\\n", " "))
    lexer = shlex.shlex(text, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace = " \t"
    lexer.whitespace_split = True
    lexer.commenters = ""
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip(_OPERATORS):
                commands.append([])
            else:
                commands[-1].append(word)
    except ValueError:  # an open quote
        return []
    return [words for words in commands if words]


def _unwrapped(words: list[str]) -> list[str]:
    """The words from the program's name on."""
    for index, word in enumerate(words):
        if word not in facts.WRAPPERS and not _ASSIGNMENT_OR_OPTION.fullmatch(word):
            return [] if words[:2] == ["command", "-v"] else words[index:]
    return []


def _only_reads(words: list[str]) -> bool:
    if not words or words[0] in facts.READ_ONLY or words[0] in ("{", "}"):
        return True
    if words[0] == "git":
        return facts.GIT_WRITERS.isdisjoint(words[1:2])
    return " ".join(words[:2]) in facts.READ_ONLY_FORMS


def _prefix(words: list[str]) -> str:
    """The program with its script or subcommands: what a narrow grant would name."""
    kept = words[:1]
    for word in words[1:3]:
        if "/" in kept[-1] or not (word.isalpha() or word.startswith("${CLAUDE_")):
            break
        kept.append(word)
    return " ".join(kept)
