"""Scripts that a command runs, and that are missing or cannot be run."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from skill_evals.catalog.skill import Skill
from skill_evals.documents import limits
from skill_evals.documents.source import DocumentError
from skill_evals.lint.context import Context
from skill_evals.lint.prose import BodyMatch
from skill_evals.lint.references import BUNDLES, PLACEHOLDER, VARIABLE, is_elsewhere
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.bundled.commands import SHELLS, ScriptRun, hook_runs, skill_runs
from skill_evals.lint.rules.bundled.pages import Page, pages
from skill_evals.lint.rules.bundled.suggestions import Suggestions, moved_fix, new_place
from skill_evals.lint.rules.bundled.wording import is_example, names_its_owner
from skill_evals.lint.rules.grants.hook_sets import HookSet, also_on_plugins
from skill_evals.model.findings import severities
from skill_evals.model.variables import PLUGIN_ROOT, SKILL_DIR
from skill_evals.util.paths import display, is_within
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

_BUILT = lazy(r"(?:^|/)(?:dist|build|out|target|node_modules|\.?venv)/")
_CHANGES_FOLDER = lazy(r"(?m)(?:^|&&|;)[ \t]*(?:\$ )?(?:cd|pushd|git clone) +(\S+)")
_BUILDS_PROJECT = lazy(r"(?m)\b(?:pytest|docker build|npm (?:run|test|ci))\b|^make\b")
_MAKES_FILE = lazy(
    r"(?i)(?:(?:> ?[^\s>]{0,200}|\b(?:creat|writ|sav|generat|cop[yi]|cp\b|tee\b|touch\b).{0,80})"
    r"|^[ \t]*(?:#|//) *\S*)$"
)
_TESTS_FILE = lazy(r"(?:\[|\btest) +(?:! +)?-[efxrs] ")
_ABOUT_PLUGINS = lazy(r"(?i)\b(?:plugins?|hooks?|slash commands?)\b")
_MAX_MENTIONS = 50
_SHELL_ENDINGS = (".sh", ".bash")


def _problem(run: ScriptRun, message: str, fix: str, skill: Skill | None) -> Problem:
    path = None if skill and run.document == skill.path else run.document
    return Problem(message, fix, run.at, subject=run.written, path=path)


def _once_each(
    runs: Iterable[ScriptRun], is_faulty: Callable[[ScriptRun], bool]
) -> list[ScriptRun]:
    """The first faulty run of each script."""
    first: dict[str, ScriptRun] = {}
    for run in runs:
        if run.file not in first and is_faulty(run):
            first[run.file] = run
    return list(first.values())


def _missing_in_hooks(hooks: HookSet, context: Context) -> Iterator[Problem]:
    yield from _not_found_unattended(hook_runs(hooks), hooks.root, None, context)


def _not_found_unattended(
    runs: Iterable[ScriptRun], root: str, skill: Skill | None, context: Context
) -> Iterator[Problem]:
    for run in _once_each(runs, lambda run: _is_not_found(run, context)):
        who = "the command that runs as the skill loads" if run.match else "the hook"
        if run.tree.exists(run.file):
            start = skill.folder if skill and run.match else root
            path = f"${{{SKILL_DIR if run.match else PLUGIN_ROOT}}}/{display(run.file, start)}"
            message = f"{code(run.written)} is looked for in the user's project, so {who} fails"
            fix = f"Write {code(path, 200)}."
        else:
            message = f"{code(run.written)} does not exist, so {who} fails"
            fix = moved_fix(new_place(run.file, root, context), context)
        yield _problem(run, message, fix, skill)


def _is_not_found(run: ScriptRun, context: Context) -> bool:
    """Whether a command that starts in the user's project misses its script."""
    if _TESTS_FILE.search(run.command) or _CHANGES_FOLDER.search(run.command):
        return False
    if run.anchor == "none":
        return run.tree.exists(run.file) and not run.tree.is_folder(run.file)
    is_ours = run.anchor != "skill-name" and is_within(run.file, context.root)
    return is_ours and not run.tree.exists(run.file) and not _BUILT.search(run.written)


@also_on_plugins(_missing_in_hooks)
@rule(
    "script-missing",
    severities("warning"),
    column="links",
    bad=example(body="~~~sh\npython scripts/fill_form.py form.pdf\n~~~"),
    good=example(body="~~~sh\npython scripts/fill.py form.pdf\n~~~"),
)
def script_missing(skill: Skill, context: Context) -> Iterator[Problem]:
    """A command in a code block or a hook runs a bundled script that is not there.

    A script that the text creates, or that may be the user's or another skill's, is left alone.
    Hooks and `!` commands start in the user's project, so a relative path misses a bundled script.
    """
    runs = skill_runs(skill, context)
    if not runs:
        return
    plugin = context.placement(skill).plugin
    root = plugin.folder if plugin else skill.folder
    unattended = (run for run in runs if run.is_unattended and not _is_in_prose(run))
    yield from _not_found_unattended(unattended, root, skill, context)
    suggestions = Suggestions(skill, context)
    for run in _once_each(runs, lambda run: _is_missing(run, context)):
        assert run.match is not None
        message = f"{code(run.written)} does not exist, so the command fails"
        written = run.written if run.anchor == "variable" else display(run.file, skill.folder)
        yield _problem(run, message, suggestions.fix(skill, written), skill)


def _is_in_prose(run: ScriptRun) -> bool:
    """Whether the rules on paths in prose have a say on this one."""
    if run.match is None or run.match.example or run.tree.exists(run.file):
        return False
    if isinstance(run.match.skill, Page):  # there they look only at what is to be read
        return False
    is_bundle = run.written.removeprefix("./").partition("/")[0] in BUNDLES
    return "." in os.path.basename(run.written) and (
        is_bundle or bool(VARIABLE.match(run.match.text))
    )


def _is_missing(run: ScriptRun, context: Context) -> bool:
    match = run.match
    if match is None or run.is_unattended or run.tree.exists(run.file) or _is_in_prose(run):
        return False
    skill = match.skill
    path = VARIABLE.sub("", run.written, count=1).removeprefix("./")
    if PLACEHOLDER.search(path) or _BUILT.search(path) or not is_within(run.file, context.root):
        return False
    if run.anchor != "variable" and is_elsewhere(skill, path, context):
        return False
    if is_example(match) or names_its_owner(match, path, context):
        return False
    if _TESTS_FILE.search(match.block_text) or _is_made_by_the_text(skill, run):
        return False
    if "PLUGIN_ROOT" in run.written:  # in a guide to plugins, it is the reader's
        is_guide = _ABOUT_PLUGINS.search(skill.source.text)
        has_folder = run.tree.is_folder(os.path.dirname(run.file))
        return not is_guide or has_folder or _has_moved(run, context)
    return run.anchor != "none" or _is_the_skills(match, run, context)


def _is_the_skills(match: BodyMatch, run: ScriptRun, context: Context) -> bool:
    """Whether a relative path starts from the skill's folder, and not from the user's project."""
    skill = match.skill
    block = match.block_text or match.before
    folders = _CHANGES_FOLDER.findall(block)
    if any("skill" not in folder.lower() and skill.folder_name not in folder for folder in folders):
        return False
    folder = os.path.dirname(run.file)
    if scripts := context.listing(skill, folder):
        return not _BUILDS_PROJECT.search(block) or any(name in block for name in scripts)
    return _has_moved(run, context)


def _has_moved(run: ScriptRun, context: Context) -> bool:
    assert run.match is not None
    home = run.match.skill.folder
    return is_within(new_place(run.file, home, context) or "", home)


def _is_made_by_the_text(skill: Skill, run: ScriptRun) -> bool:
    """Whether the text writes the script, or shows it whole under its name."""
    text = skill.source.text
    mentions = islice(re.finditer(re.escape(os.path.basename(run.file)), text), _MAX_MENTIONS)
    lines = (BodyMatch(skill, *mention.span()).before for mention in mentions)
    return any(map(_MAKES_FILE.search, lines))


def _head(run: ScriptRun) -> bytes:
    """The script's first line with its line end. Nothing, if it cannot be read."""
    try:
        line, end, _ = run.tree.read(run.file, limits.SKILL_BYTES).partition(b"\n")
    except DocumentError:
        return b""
    return line + end


def _is_reached(run: ScriptRun) -> bool:
    """Whether the command gets as far as the file. Else `script-missing` says so."""
    starts_elsewhere = run.is_unattended and not _CHANGES_FOLDER.search(run.command)
    return run.tree.exists(run.file) and not (starts_elsewhere and run.anchor == "none")


def _distinct(runs: Iterable[ScriptRun]) -> Iterable[ScriptRun]:
    """The first run of each script in each way, so that a file is not read for every mention."""
    first: dict[object, ScriptRun] = {}
    for run in runs:
        first.setdefault((run.written, run.program, run.is_unattended), run)
    return first.values()


def _lacks_executable_bit(run: ScriptRun) -> bool:
    if run.program or run.file.endswith(".ps1") or not _is_reached(run):
        return False
    head = _head(run)
    is_meant_to_run = head.startswith(b"#!") or (head and run.file.endswith(_SHELL_ENDINGS))
    return bool(is_meant_to_run or (head and run.is_unattended)) and not run.tree.is_executable(
        run.file
    )


def _not_executable(runs: Iterable[ScriptRun], skill: Skill | None) -> Iterator[Problem]:
    for run in _once_each(_distinct(runs), _lacks_executable_bit):
        documents = (skill, *pages(skill)) if skill and not run.is_unattended else ()
        texts = [run.command, *(document.source.text for document in documents)]
        if any(_makes_executable(text, run) for text in texts):
            continue
        path = shlex.quote(display(run.tree.resolve(run.file)))
        message = f"{code(run.written)} is run directly and ships with no executable bit"
        fix = f"Run `chmod +x {path}` and `git add --chmod=+x {path}`."
        yield _problem(run, f"{message}, so the shell refuses it", fix, skill)


def _makes_executable(text: str, run: ScriptRun) -> bool:
    name = re.escape(os.path.basename(run.file))
    return "chmod" in text and re.search(rf"chmod .{{0,200}}(?:\*|{name})", text) is not None


@also_on_plugins(lambda hooks, context: _not_executable(hook_runs(hooks), None))
@rule(
    "script-not-executable",
    severities("warning"),
    column="links",
    bad="(a skill that runs ./scripts/fill.sh, committed with the mode 644)",
    good=example(body="Run `python scripts/fill.py`."),
)
def script_not_executable(skill: Skill, context: Context) -> Iterator[Problem]:
    """A command or a hook runs a bundled script directly, and the script is not executable.

    The mode that counts is git's, since that is what ships, also from Windows. For a file that git
    does not track, it is the disk's.
    """
    return _not_executable(skill_runs(skill, context), skill)


def _has_crlf(run: ScriptRun) -> bool:
    if run.program not in (None, *SHELLS) or not _is_reached(run):
        return False
    head = _head(run)
    is_read_by_line = head.startswith(b"#!") or run.program or run.file.endswith(_SHELL_ENDINGS)
    return bool(is_read_by_line) and head.endswith(b"\r\n") and run.tree.ships_crlf(run.file)


def _with_crlf(runs: Iterable[ScriptRun], skill: Skill | None) -> Iterator[Problem]:
    for run in _once_each(_distinct(runs), _has_crlf):
        message = f"{code(run.written)} ships with CRLF line ends, so it fails on Linux and macOS"
        fix = "Save it with LF, and keep it so with `text eol=lf` in `.gitattributes`."
        yield _problem(run, message, fix, skill)


@also_on_plugins(lambda hooks, context: _with_crlf(hook_runs(hooks), None))
@rule(
    "script-crlf",
    severities("warning"),
    column="links",
    bad="(a skill that runs bash scripts/fill.sh, committed with CRLF)",
    good=example(body="Run `python scripts/fill.py`."),
)
def script_crlf(skill: Skill, context: Context) -> Iterator[Problem]:
    """A shell script, or any script that is run directly, has CRLF line ends.

    The CR becomes part of the interpreter's name and of each command. A file that git stores with
    LF is fine, whatever your checkout has made of it.
    """
    return _with_crlf(skill_runs(skill, context), skill)
