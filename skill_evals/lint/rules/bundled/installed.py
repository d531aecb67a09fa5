"""Paths that work in the author's checkout or home folder, and not where the skill is installed."""

import os
from collections.abc import Iterator
from functools import lru_cache

from skill_evals.catalog.placement import ANY_AGENT_FOLDER, installs_folders_alone, read_readme
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.lint.context import Context
from skill_evals.lint.prose import BodyMatch, body_matches
from skill_evals.lint.references import VARIABLE, links, start_of
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.bundled.pages import pages
from skill_evals.lint.rules.bundled.wording import is_example, tries_several_places
from skill_evals.model.findings import severities
from skill_evals.model.variables import PLUGIN_ROOT
from skill_evals.util.paths import display, is_within, upwards
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, count

_HOME = r"~|\$HOME|\$\{HOME\}|/(?:Users|home)/[\w.-]+|/root|[A-Z]:/Users/[\w.-]+"
_INSTALL_FOLDER = lazy(
    rf"(?<![\w./~$}}-])(?:(?P<home>{_HOME})\"?/[\w./*@-]*|/mnt/skills/[\w/]*"
    rf"|(?:\./)?(?P<agent>{ANY_AGENT_FOLDER})/skills/)\Z"
)
_SKILLS_DIR = lazy(r"/(?:skills|plugins)/")
_HOME_VARIABLE = lazy(r"\$\{?HOME\}?\"?")
_SETUP_PAGE = lazy(r"(?i)install|setup|^readme")
_FILE_AFTER = lazy(r"/([\w./-]*\w)")
# After `cd FOLDER`, the script that the next command runs.
_RUNS_THERE = lazy(
    r"/?\"? {0,9}(?:&&|;|\r?\n)\s{0,9}(?:[\w.-]{1,20} ){0,3}(?:\./)?([\w/-]{1,200}\.\w+)"
)
_INSTALLS_IT = lazy(r"(?i)\b(?:cp|ln|mv|rm|mkdir|clone|install\w*|copy|symlink|chmod|e\.g)\b|\|\|")
_COMMAND_CHARS = 1000
_PLUGIN_PARTS = ("agents/", "commands/", "hooks/")
_UPWARDS = lazy(r"\.\./[\w./-]{0,300}\.\w+")
_PATH_START = lazy(rf"(?:{VARIABLE.pattern}|(?<![\w./-])(?:\./)?)\Z")


@rule(
    "install-path",
    severities("warning"),
    column="links",
    bad=example(body="Run `python ~/.claude/skills/pdf-forms/scripts/fill.py`."),
    good=example(body="Run `python scripts/fill.py`, from this skill's folder."),
)
def install_path(skill: Skill, context: Context) -> Iterator[Problem]:
    """The skill names one of its own files by the place where its author installed it.

    A plugin, a project's skill and another agent's copy each lie elsewhere. A project's skill may
    name its true place in the project, and a text that offers several places is left alone.
    """
    documents = (d for d in (skill, *pages(skill)) if not _SETUP_PAGE.search(d.file_name))
    found = [
        path for document in documents for path in _install_paths(document, skill.name, context)
    ]
    places = {match.text.partition(f"/{skill.name}")[0] for match, _ in found}
    if len({_HOME_VARIABLE.sub("~", place) for place in places}) != 1:
        return
    first, file = found[0]
    message = f"{code(first.text, 120)} is right for only one way to install the skill"
    if len(found) > 1:
        message += f" ({count(len(found), 'such path')})"
    fix = f"Write {code(file)}, or for Claude Code {code(f'${{CLAUDE_SKILL_DIR}}/{file}', 120)}."
    if first.start < first.skill.frontmatter.body:  # as in a hook, which gets only this variable
        plugin = context.placement(skill).plugin
        from_root = display(os.path.join(skill.folder, file), plugin.folder) if plugin else file
        fix = f"Write {code(f'${{{PLUGIN_ROOT}}}/{from_root}', 200)}."
    path = None if first.skill is skill else first.skill.path
    yield Problem(f"{message}, so others' agents do not find the file", fix, first.span, path=path)


def _install_paths(
    document: Skill, skill_name: str, context: Context
) -> Iterator[tuple[BodyMatch, str]]:
    """Each such path in the file, with the file that it means."""
    text = document.source.text
    own_folder = f"/{skill_name}"
    at = 0
    while (at := text.find(own_folder, at) + 1) > 0:
        name = BodyMatch(document, at, at + len(own_folder) - 1)
        below = _FILE_AFTER.match(name.after)
        file = below or _RUNS_THERE.match(text, name.end)
        folder = file and _INSTALL_FOLDER.search(name.before)
        if not folder or not file or _INSTALLS_IT.search(name.before) or is_example(name):
            continue
        before = text[max(at - _COMMAND_CHARS, 0) : at].rpartition("\n")[2]
        if tries_several_places(before + name.text + name.after, file[1]):
            continue
        if folder["agent"] and _is_in_project_folder(document, folder["agent"], context):
            continue
        # Under `~`, a folder of the skill's name may as well hold its cache or settings.
        is_skills_dir = folder.group()[0] not in "~$" or _SKILLS_DIR.search(folder.group())
        path = os.path.join(document.folder, file[1])
        is_bundled = file[1] != SKILL_FILE and document.tree.exists(path)
        if is_skills_dir and is_bundled and not document.tree.is_folder(path):
            end = name.end + below.end() if below else name.end
            yield BodyMatch(document, at - len(folder.group()), end), file[1]


def _is_in_project_folder(skill: Skill, agent_folder: str, context: Context) -> bool:
    """Whether an agent's folder of the project holds the skill, itself or a link or a copy."""
    if agent_folder == context.placement(skill).agent_folder:
        return True
    return skill.tree.exists(os.path.join(context.root, agent_folder, "skills", skill.folder_name))


@rule(
    "link-outside",
    severities("warning"),
    column="links",
    bad="(a plugin's skill with a link to ../../../../docs/forms.md, above the plugin)",
    good=example(body="Run [the script](scripts/fill.py)."),
)
def link_outside(skill: Skill, context: Context) -> Iterator[Problem]:
    """A link leads to a file of the repository that is not installed with the skill.

    A plugin is copied without what is around it. Where the README offers `npx skills add` or the
    like, only the folders of skills are. A project's own skills may link to any of its files.
    """
    outside = [
        (match, target)
        for document in (skill, *pages(skill))
        if "../" in document.source.text and not _SETUP_PAGE.search(document.file_name)
        for match, target in _targets(document, context)
        if not is_within(target, skill.folder) and _is_left_behind(skill, target, context)
        if match.example is None and not is_example(match)
    ]
    if not outside:
        return
    first, target = outside[0]
    plugin = context.placement(skill).plugin
    unit = "the plugin" if plugin and not is_within(target, plugin.folder) else "the skill's folder"
    message = f"{code(display(target, context.root))} is outside {unit}"
    if others := len({target for _, target in outside}) - 1:
        message += f", like {count(others, 'other linked file')}"
    fix = f"Move or copy it into {unit}, or link to its URL."
    path = None if first.skill is skill else first.skill.path
    yield Problem(f"{message}, so it is not there once installed", fix, first.span, path=path)


def _targets(document: Skill, context: Context) -> Iterator[tuple[BodyMatch, str]]:
    """The links and paths that go up a folder, with where they lead."""
    written = {match.end: (match, path) for match, path in links(document) if "../" in path}
    for match in body_matches(document, _UPWARDS):
        if start := _PATH_START.search(match.before[-40:]):
            whole = BodyMatch(document, match.start - len(start.group()), match.end)
            written.setdefault(match.end, (whole, whole.text))
    for _, (match, path) in sorted(written.items()):
        if folder := start_of(document, path, context):
            yield match, os.path.normpath(os.path.join(folder, VARIABLE.sub("", path, count=1)))


def _is_left_behind(skill: Skill, target: str, context: Context) -> bool:
    place = context.placement(skill)
    if place.agent_folder or not is_within(target, context.root) or not skill.tree.exists(target):
        return False
    if place.plugin and not is_within(target, place.plugin.folder):
        return True
    if place.plugin and display(target, place.plugin.folder).startswith(_PLUGIN_PARTS):
        return False  # of no use without the plugin
    if _is_in_a_skill(skill, target, context):  # which can be installed beside it
        return False
    return installs_folders_alone(_readme(context), place)


def _is_in_a_skill(skill: Skill, path: str, context: Context) -> bool:
    folders = (f for f in upwards(path) if is_within(f, context.root) and f != context.root)
    return any(SKILL_FILE in context.listing(skill, folder) for folder in folders)


@lru_cache(maxsize=1)
def _readme(context: Context) -> str:
    return read_readme(context.catalog.plugins.tree, context.root)
