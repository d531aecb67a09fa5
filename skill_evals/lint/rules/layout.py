"""Where skills are: places that agents do not search, and names that collide."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from skill_evals.catalog.file_names import unportable_names, windows_fault
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.catalog.templates import is_set_aside
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, catalog_rule, example, rule
from skill_evals.model.agents import AGENT_FOLDERS, AGENTS, FLAWS, Effect
from skill_evals.model.findings import FILE_START, severities
from skill_evals.util.paths import display, upwards
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_PAGE_NAME = lazy(r"(?<![\w.-])[\w.-]+\.md")

CatalogProblems = Iterator[tuple[Skill | None, Problem]]

_CODEX_DEPTH = 6


@catalog_rule(
    "folder-unreadable",
    severities("warning"),
    column="file",
    bad="(a folder that only another user may open)",
    good=example(),
)
def folder_unreadable(context: Context) -> CatalogProblems:
    """A folder could not be listed, so any skill in it went unchecked.

    If it holds no skills, add it to `exclude` in the config.
    """
    for folder, reason in sorted(context.catalog.issues.unreadable.items()):
        message = f"the folder cannot be listed, so it was not searched for skills: {reason}"
        yield None, Problem(message, "Check its permissions, or add it to `exclude`.", path=folder)


@catalog_rule(
    "dead-folder-link",
    severities("error"),
    column="file",
    bad="(skills/old is a link to a folder that was renamed)",
    good=example(),
)
def dead_folder_link(context: Context) -> CatalogProblems:
    """A symbolic link in a `skills` folder, or in place of one, leads nowhere.

    The skill that it stood for is gone from every agent, without a word.
    """
    for path in sorted(context.catalog.issues.dead_links):
        message = "this symbolic link leads nowhere, so agents find no skill here"
        yield None, Problem(message, "Point it at the skill's folder, or remove it.", path=path)


@catalog_rule(
    "loose-skill-file",
    severities("warning"),
    column="file",
    bad="(a skill saved as .claude/skills/pdf-forms.md)",
    good=example(),
)
def loose_skill_file(context: Context) -> CatalogProblems:
    """A skill is saved as a Markdown file right in a `skills` folder, so no agent loads it.

    A file counts if its frontmatter has a `description`, and its folder is an agent's, a plugin's,
    or holds skills. In an agent's folder it needs none, unless a skill or the project's
    instructions name it. A README, a template and a page about the skill beside it are left alone.
    """
    plugins = context.catalog.plugins
    named = (path for path in context.paths if path.endswith(".md"))
    for path in sorted({*context.catalog.issues.loose_files, *named}):
        folder, name = os.path.split(path)
        entries = plugins.listing(folder) if os.path.basename(folder) == "skills" else {}
        stem = name[:-3]
        is_page = stem in entries or stem.isupper() or stem.lower() in ("index", "readme")
        if name not in entries or SKILL_FILE in entries or is_page:
            continue
        if is_set_aside(os.path.join(folder, stem), folder) or not _holds_skills(folder, context):
            continue
        page = Skill(plugins.tree, folder, entries, name)
        is_skill = page.description or _is_stray_instructions(page, context)
        if is_skill and not page.fields.get("title"):
            message = f"agents load no loose file here, only a folder with a {SKILL_FILE}"
            fix = f"Move it to {code(f'{stem}/{SKILL_FILE}')}."
            yield None, Problem(message, fix, path=path)


def _is_stray_instructions(page: Skill, context: Context) -> bool:
    """Whether a file with no description is in an agent's own folder, and nothing leads to it."""
    project, agent_folder = os.path.split(os.path.dirname(page.folder))
    if agent_folder not in AGENT_FOLDERS or not page.source.text.strip():
        return False
    return page.file_name not in _named_pages(project, context)


@lru_cache(maxsize=1)
def _named_pages(project: str, context: Context) -> set[str]:
    """The names of the Markdown files that a project's skills and instructions speak of."""
    plugins = context.catalog.plugins
    entries = plugins.listing(project)
    rules = (Skill(plugins.tree, project, entries, name) for name in _INSTRUCTIONS)
    texts = (file.source.text for file in (*rules, *context.catalog.skills))
    return {name for text in texts for name in _PAGE_NAME.findall(text)}


def _holds_skills(folder: str, context: Context) -> bool:
    """Whether a folder called `skills` is meant for agents, and is no part of a skill or a site."""
    above = os.path.dirname(folder)
    if os.path.basename(above) in AGENT_FOLDERS or above in context.packages.known_folders:
        return True
    listing = context.catalog.plugins.listing
    return any(SKILL_FILE in listing(os.path.join(folder, name)) for name in listing(folder))


@catalog_rule(
    "windows-file-name",
    severities("warning"),
    column="file",
    bad="(a plugin's commands/forms:fill.md)",
    good=example(),
)
def windows_file_name(context: Context) -> CatalogProblems:
    """A file of a skill, plugin or marketplace has a name that Windows cannot check out.

    Installers clone the repository, and git for Windows stops at a name with one of `<>:"|?*`, a
    backslash, a final full stop or space, or that of a device such as `aux`. Of two names that
    differ only in case, Windows and macOS keep one.
    """
    packages = context.packages
    listing = context.catalog.plugins.listing
    found = set(context.catalog.issues.unportable)
    files = [path for path in context.paths if not packages.tree.is_folder(path)]
    parents = set(map(os.path.dirname, files))
    refused = {os.path.join(f, name) for f in parents for name in unportable_names(listing(f))}
    found.update(path for path in files if path in refused and packages.covers(path))
    shipped = packages.known_folders | {market.folder for market in packages.marketplaces}
    for path in sorted(found):
        skill = context.catalog.holder(path)
        if skill is None and shipped.isdisjoint(upwards(path)):
            continue
        if skill and path == skill.path and skill.file_name != SKILL_FILE:
            continue  # that is `file-name`
        name = os.path.basename(path)
        if fault := windows_fault(name):
            message = f"the name {fault}, so git cannot check the repository out on Windows"
        else:
            message = "another name here differs only in case, so Windows and macOS keep just one"
        yield skill, Problem(message, "Rename it.", path=path)


@catalog_rule(
    "linked-file",
    severities("warning"),
    column="file",
    by_agent=True,
    bad="(a SKILL.md that is a link to a file elsewhere)",
    good=example(),
)
def linked_file(context: Context) -> CatalogProblems:
    """SKILL.md is a symbolic link.

    Codex follows a link to a folder, and skips a link to the file.
    """
    for skill in dict.fromkeys(context.catalog.issues.linked_files):
        folder = context.placement(skill).agent_folder
        if not skill.file_problem and folder in (None, *AGENTS["codex"].folders):
            fix = "Link the whole folder instead."
            message = f"{SKILL_FILE} is a symbolic link"
            yield skill, Problem(message, fix, effects=FLAWS["linked-file"])


@rule(
    "folder-depth",
    severities("error"),
    column="file",
    by_agent=True,
    bad="(a skill at .claude/skills/documents/pdf-forms)",
    good=example(),
)
def folder_depth(skill: Skill, context: Context) -> Iterator[Problem]:
    """The skill is at a depth where its agent does not look.

    Claude Code and Gemini CLI look one level below `skills`. Codex looks six, and skips hidden
    folders. This is reported in an agent's own folder and in a plugin, where skills are loaded in
    place, and elsewhere only for an agent that you name. A skill inside another that points to it
    is taken for a part of that one.
    """
    place = context.placement(skill)
    levels = place.levels
    if len(levels) == 1 and not (place.agent_folder and levels[0].startswith(".")):
        return
    if (place.plugin and place.plugin.lists(skill.folder)) or _is_part_of_parent(skill, context):
        return
    if place.agent_folder:
        readers = {agent.id for agent in AGENTS.values() if place.agent_folder in agent.folders}
    elif place.is_loaded_in_place:
        readers = set(context.targets(skill))
    else:
        readers = set(context.settings.agents)
    if not levels:
        readers.discard("gemini")  # it takes a SKILL.md right in the skills directory
        where = "has no folder of its own"
    else:
        where = f"is under {code('/'.join(levels[:-1]) + '/')}" if levels[1:] else "is hidden"
    flaws = FLAWS["too-deep"] if len(levels) != 1 else ()
    if len(levels) > _CODEX_DEPTH or any(level.startswith(".") for level in levels):
        flaws += FLAWS["beyond-codex"]
    effects = tuple(effect._replace(agents=effect.agents & readers) for effect in flaws)
    fix = f"Move it to `skills/{skill.declared_name or 'NAME'}/`."
    yield Problem(f"the skill {where}", fix, effects=effects)


def _is_part_of_parent(skill: Skill, context: Context) -> bool:
    parent = context.catalog.holder(os.path.dirname(skill.folder))
    if parent is None:
        return SKILL_FILE in context.listing(skill, os.path.dirname(skill.folder))
    return not parent.is_repository and skill.folder_name in parent.source.text


@catalog_rule(
    "name-duplicate",
    severities("error"),
    column="name",
    by_agent=True,
    bad="(skills/pdf-forms and skills/forms-copy, both with `name: pdf-forms`)",
    good=example(),
)
def name_duplicate(context: Context) -> CatalogProblems:
    """Two skills that are loaded together have one name.

    Skills of different plugins may share a name, and so may copies in several agents' folders,
    unless one agent reads both and their descriptions differ.
    """
    by_name = defaultdict(list)
    for skill in context.catalog.skills:
        by_name[skill.declared_name or skill.folder_name].append(skill)
    for name, namesakes in by_name.items():
        if len(namesakes) == 1:
            continue
        scopes = defaultdict(list)
        for skill in namesakes:
            scopes[_scope(skill, context)].append(skill)
        for skills in scopes.values():
            first, *others = sorted(skills, key=lambda skill: skill.folder_name != name)
            for skill in others:
                if effects := _collision(first, skill, context):
                    folder = code(display(first.folder, context.root))
                    message = f"{folder} has the name {code(name)} too"
                    node = skill.fields.get("name")
                    at = node.span if node else FILE_START
                    yield skill, Problem(message, "Rename or remove one of them.", at, effects)


def _scope(skill: Skill, context: Context) -> object:
    """What a skill is loaded with. A hidden folder such as `.curated` is installed apart."""
    place = context.placement(skill)
    if place.agent_folder:
        return os.path.dirname(os.path.dirname(place.skills_dir))
    hidden = tuple(level for level in place.levels[:-1] if level[0] == ".")
    return place.plugin, place.skills_dir, hidden


def _collision(first: Skill, second: Skill, context: Context) -> tuple[Effect, ...]:
    a, b = context.placement(first), context.placement(second)
    if a.skills_dir == b.skills_dir:
        return FLAWS["same-name" if a.levels[:-1] == b.levels[:-1] else "same-name-nested"]
    if first.description.split() == second.description.split():
        return ()
    folders = {a.agent_folder, b.agent_folder}
    both = frozenset(agent.id for agent in AGENTS.values() if folders <= set(agent.folders))
    return (Effect("shadowed", both, "read both, though their descriptions differ"),)
