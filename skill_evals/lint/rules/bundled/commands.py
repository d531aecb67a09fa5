"""The scripts that a skill runs: in its code blocks and spans, as it loads, and in hooks."""

import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import Tree
from skill_evals.documents import limits
from skill_evals.lint.context import Context
from skill_evals.lint.prose import BodyMatch, body_matches
from skill_evals.lint.references import BUNDLES, VARIABLE
from skill_evals.lint.rules.body import load_time_commands
from skill_evals.lint.rules.bundled.pages import pages
from skill_evals.lint.rules.grants.hook_sets import HookSet, skill_hooks
from skill_evals.model.agents import AGENT_FOLDERS
from skill_evals.model.findings import Span
from skill_evals.model.variables import PLUGIN_ROOT, PROJECT_DIR
from skill_evals.util.regex import lazy

SHELLS = ("bash", "sh", "zsh", "source", ".")
_SHELL_BLOCKS = ("bash", "sh", "shell", "zsh", "console", "shell-session", "terminal")
_PLAIN_BLOCKS = ("", "text", "powershell", "pwsh", "cmd")

_ENDING = r"\.(?:sh|bash|py|[cm]?js|ts|rb|pl|ps1|php|R|swift)"
# Where a script's path may end. Each starts with a fixed character, so the search can skip ahead.
_PATH_END = lazy(rf"{_ENDING}(?![\w/-]|\.\w)")
_BARE_PATH_END = lazy(r"/(?:(?<=scripts/)|(?<=bin/))[\w-]{1,80}(?![\w/-]|\.\w)")
_INTERPRETERS = (
    r"(?:(?:uv|poetry|pipenv) run(?: +--(?:with|python) +\S+| +--[\w-]+)* +)?python[\d.]*"
    r"|uv run(?: +--(?:with|python) +\S+)*|(?:npx +(?:-y +)?)?(?:tsx|ts-node|bun(?: run)?)|deno run"
    r"|bash|z?sh|source|\.|node|ruby|perl|php|pwsh|powershell|Rscript|swift|py"
)
_RUN = lazy(
    r"(?:^|[;|]|&&|\$\(|\bthen |\bdo )[ \t]*(?:\$ +)?"
    r"(?:\w+=(?:[^\s(\"']*|\"[^\"]*\") +)*(?:(?:sudo|exec|nohup) +)?"
    rf"(?:(?P<program>{_INTERPRETERS})(?: +-(?![cem]\b)[\w-]+)* +)?[\"']?"
    r"(?P<path>(?:(?:\$\{?\w+\}?|\{\w+\}|<[\w -]+>)\"?/)?[\w./~@+-]+)(?=[\"']?(?:[\s;)|&]|$))"
)
_BETWEEN_NAMES = lazy(r"[/`\"'(;|&]")
_HAS_VARIABLE = lazy(r"[$}>]|skills/")
_HOOK_VARIABLE = lazy(r"\$\{?(\w+)\}?/")
_BULLET = lazy(r"\s*(?:(?:[-*+]|\d+\.) +)?`")
_SAYS_RUN = lazy(r"(?i)\b(?:run|execute|invoke)s?\W*$")
_SAMPLE_SKILL = lazy(r"[^\r\n]*[\r\n]+[ \t]*---[ \t]*[\r\n]+[ \t]*(?:name|description):")
_LINE_CHARS = 1000

# What a path starts from: a variable, the project, the skill's own name, or nothing at all.
Anchor = Literal["variable", "project", "skill-name", "none"]


class ScriptRun(NamedTuple):
    """A command that runs a script by its path.

    `program` is the interpreter, or None where the script is the command. `file` is where the path
    leads in the skill or plugin, whether or not anything is there, and `anchor` how it gets there.
    `match` is None in a hook. `is_unattended` means that no model reads the command first.
    """

    command: str
    written: str
    program: str | None
    file: str
    anchor: Anchor
    tree: Tree
    document: str
    at: Span
    match: BodyMatch | None
    is_unattended: bool


@lru_cache(maxsize=1)
def skill_runs(skill: Skill, context: Context) -> list[ScriptRun]:
    """The runs of the skill's body, of its pages and of its hooks."""
    return list(islice(_all_runs(skill, context), limits.SCRIPT_RUNS))


def _all_runs(skill: Skill, context: Context) -> Iterator[ScriptRun]:
    for hooks in skill_hooks(skill, context):
        yield from hook_runs(hooks)
    at_load_time = set()
    for command in load_time_commands(skill):
        for run in _runs_in(command, context, is_unattended=True):
            at_load_time.add((run.document, run.at))
            yield run
    for document in (skill, *pages(skill)):
        for command in _commands(document):
            for run in _runs_in(command, context, is_unattended=False):
                if (run.document, run.at) not in at_load_time and (
                    _is_sound(run) or _is_command(run)
                ):
                    yield run


def hook_runs(hooks: HookSet) -> Iterator[ScriptRun]:
    """The runs in the commands of hooks."""
    for keys, command in hooks.commands():
        for line in command.splitlines():
            for run in _RUN.finditer(line[:_LINE_CHARS]):
                written = run["path"].replace('"', "")
                if place := _locate_for_hook(hooks, written):
                    yield ScriptRun(
                        command=command,
                        written=written,
                        program=run["program"],
                        file=os.path.normpath(place[0]),
                        anchor=place[1],
                        tree=hooks.tree,
                        document=hooks.path,
                        at=hooks.span(keys),
                        match=None,
                        is_unattended=True,
                    )


def _locate_for_hook(hooks: HookSet, written: str) -> tuple[str, Anchor] | None:
    """Where a path in a hook leads, if that is known."""
    project = _project_of(hooks.skill) if hooks.skill else None
    if variable := _HOOK_VARIABLE.match(written):
        start = {PLUGIN_ROOT: hooks.root, PROJECT_DIR: project}.get(variable.group(1))
        return (os.path.join(start, written[variable.end() :]), "variable") if start else None
    if written[0] in "/~{<" or not ("/" in written or _PATH_END.search(written)):
        return None
    if project and (_is_in_project(written) or hooks.tree.exists(os.path.join(project, written))):
        return os.path.join(project, written), "project"
    return os.path.join(hooks.skill.folder if hooks.skill else hooks.root, written), "none"


def _project_of(skill: Skill) -> str | None:
    """The folder that has the skill in its `.claude/skills` or the like. Commands start there."""
    skills_dir = os.path.dirname(skill.folder)
    project, agent_folder = os.path.split(os.path.dirname(skills_dir))
    return project if agent_folder in AGENT_FOLDERS else None


def _is_in_project(written: str) -> bool:
    """Whether a path starts with an agent's folder of skills."""
    first, _, rest = written.removeprefix("./").partition("/")
    return first in AGENT_FOLDERS and rest.startswith("skills/")


def _commands(document: Skill) -> Iterator[BodyMatch]:
    """Each line or code span that holds what may be a script's path."""
    text = document.source.text
    ends = body_matches(document, _PATH_END)
    if "scripts/" in text or "bin/" in text:
        ends += body_matches(document, _BARE_PATH_END)
    folder_names = {*BUNDLES, *document.entries, document.folder_name}
    read_to = 0
    for end in sorted(ends, key=lambda end: end.start):
        if end.start < read_to:
            continue
        # Most are names such as Node.js or src/app.ts, which are not worth a closer look.
        word = text[max(end.start - 200, 0) : end.end].rsplit(None, 1)[-1]
        if folder_names.isdisjoint(_BETWEEN_NAMES.split(word)) and not _HAS_VARIABLE.search(word):
            continue
        before = end.before.rpartition("`")[2].lstrip("> \t")
        read_to = end.end + len(end.after.partition("`")[0])
        yield BodyMatch(document, end.start - len(before), read_to)


def _runs_in(command: BodyMatch, context: Context, is_unattended: bool) -> Iterator[ScriptRun]:
    document = command.skill
    offset = command.start
    for line in command.text.splitlines(keepends=True):
        for run in _RUN.finditer(line[:_LINE_CHARS]):
            written = run["path"].replace('"', "")
            if not (_PATH_END.search(written) or _BARE_PATH_END.search(written)):
                continue
            if place := _locate(document, written, context):
                match = BodyMatch(document, offset + run.start("path"), offset + run.end("path"))
                yield ScriptRun(
                    command=command.text,
                    written=written,
                    program=run["program"],
                    file=os.path.normpath(place[0]),
                    anchor=place[1],
                    tree=document.tree,
                    document=document.path,
                    at=match.span,
                    match=match,
                    is_unattended=is_unattended,
                )
        offset += len(line)


def _locate(skill: Skill, written: str, context: Context) -> tuple[str, Anchor] | None:
    """Where a path leads, if it may mean a file of the skill or its plugin."""
    if variable := VARIABLE.match(written):
        path = written[variable.end() :]
        if not variable.group(1):
            return os.path.join(skill.folder, path), "variable"
        plugin = context.placement(skill).plugin
        return (os.path.join(plugin.folder, path), "variable") if plugin else None
    path = written.removeprefix("./")
    first, _, rest = path.partition("/")
    project = _project_of(skill)
    if project and _is_in_project(path) and skill.folder.startswith(os.path.join(project, first)):
        return os.path.join(project, path), "project"
    if first in skill.entries or first in BUNDLES:
        return os.path.join(skill.folder, path), "none"
    above, name, below = f"/{path}".partition(f"/{skill.folder_name}/")
    if name and (not above or above.endswith("/skills")):
        return os.path.join(skill.folder, below), "skill-name"
    if first[:1] in ("$", "{", "<") and "skill" in first.lower():  # a variable of the author's
        file = os.path.join(skill.folder, rest)
        return (file, "variable") if skill.tree.exists(file) else None
    return None


def _is_sound(run: ScriptRun) -> bool:
    """Whether no rule can object to the run, which spares the parse that `_is_command` may take."""
    return run.program not in (None, *SHELLS) and run.tree.exists(run.file)


def _is_command(run: ScriptRun) -> bool:
    """Whether the text is something to type, and not a file's name in a list or a sentence."""
    match = run.match
    assert match is not None
    has_arguments = match.after.lstrip("\"'")[:1] == " " and _has_arguments(match.after)
    is_plain_name = not (run.program or has_arguments or run.written.startswith("./"))
    block = match.example
    if block is None:
        if not match.in_code_span:
            return False
        says_run = _SAYS_RUN.search(match.before) is not None
        is_shell_script = not _PATH_END.search(run.written) or run.written.endswith("sh")
        if is_plain_name:
            return is_shell_script and says_run
        # In a sentence or a table, `report.py summary` names a subcommand more often than not.
        is_typed = run.program or run.anchor == "variable" or run.written.startswith("./")
        return bool(is_typed or is_shell_script or says_run or _BULLET.fullmatch(match.before))
    if _is_continued(match) or match.before.lstrip().startswith("#"):
        return False
    if _SAMPLE_SKILL.match(match.block_text):
        return False
    if block.language is None:  # indented, or a comment
        return not is_plain_name and "<!--" not in match.block_text
    is_plain_block = block.language in _PLAIN_BLOCKS
    return block.language in _SHELL_BLOCKS or (is_plain_block and not is_plain_name)


def _has_arguments(after: str) -> bool:
    words = after.partition("`")[0].lstrip("\"'").split()
    return bool(words) and words[0] not in ("#", "-", "--", "—", "–", "→", "->", "←", "|")


def _is_continued(match: BodyMatch) -> bool:
    """Whether the path starts a line that only holds more arguments of the line above."""
    above = match.skill.source.text[max(match.start - 80, 0) : match.start].rstrip(" \t\r\n\"'")
    return above.endswith("\\") and not above.rstrip("\\ ").endswith(("&&", "|", ";"))
