"""Copies of one skill, kept for several agents, that no longer say the same."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.catalog.tree import walk
from skill_evals.documents import limits
from skill_evals.documents.source import DocumentError, Source, decode
from skill_evals.lint.context import Context
from skill_evals.lint.reading import is_entered
from skill_evals.lint.rule import Problem, catalog_rule, example
from skill_evals.lint.rules.siblings.differences import Hunk, drift
from skill_evals.model.agents import AGENT_FOLDERS
from skill_evals.model.findings import severities
from skill_evals.model.skill_names import AGENT_WORDS
from skill_evals.util.paths import display, upwards
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, count

_FOR_AGENT = lazy(rf"(?i)(?:^|[._-])(?:{'|'.join(AGENT_WORDS)})(?:$|[._-])|^\.agent$")
_PACKAGING = ("plugin", "plugins", "providers", "platforms", "integrations", "adapters")
_TEXT_FILES = (".md", ".txt", ".py", ".sh", ".js", ".mjs", ".ts", ".sql")
_OWN_TO_A_COPY = ("changelog.md", "readme.md")


@catalog_rule(
    "copy-drifted",
    severities("warning"),
    column="body",
    bad="(.claude/skills/pdf-forms says to flatten the form, and .agents/skills/pdf-forms not to)",
    good=example(),
)
def copy_drifted(context: Context) -> Iterator[tuple[Skill | None, Problem]]:
    """A skill is kept in several agents' folders, and an edit reached only some of the copies.

    The agents then follow different instructions. Copies are skills of one name in the `skills`
    folders of `.claude`, `.agents`, `codex` and their like, and in a plain `skills` beside those,
    also under `plugins` or `providers`. Their bodies are compared, and the text files that both
    bundle.

    Variants are left alone: copies that differ in frontmatter, in layout, in a "When to use"
    section, or mostly in passages about an agent, its paths or its tools; copies that share less
    than half of their text, such as a pointer or a translation; and one that says that it differs
    on purpose.
    """
    chosen = {skill.folder: skill for skill in context.catalog.skills}
    skills_dirs: dict[str, list[str]] = {}
    compared = set()
    ignored = cache(lambda: context.catalog.plugins.tree.ignored(context.root))
    for skill in context.catalog.skills:
        project = _project(skill, context)
        if project is None or (project, skill.folder_name) in compared:
            continue
        compared.add((project, skill.folder_name))
        if project not in skills_dirs:
            skills_dirs[project] = _skills_dirs(project, skill, context)
        if len(skills_dirs[project]) < 2:
            continue
        copies = list(_copies(skill, skills_dirs[project], chosen, context))
        if len(copies) < 2:
            continue
        # What git ignores was installed or built on this machine, and is no copy that anyone keeps.
        kept = (c for c in copies if c.folder in chosen or ignored().isdisjoint(upwards(c.path)))
        yield from _drifted(list(kept), chosen, context)
    for copies in _packaged_copies(context):
        yield from _drifted(copies, chosen, context)


def _packaged_copies(context: Context) -> Iterator[list[Skill]]:
    """Skills whose paths differ only in how they are packaged, as under `plugins/codex`."""
    uses = Counter(skill.folder_name for skill in context.catalog.skills)
    groups: dict[tuple[str, ...], dict[str, Skill]] = {}
    for skill in context.catalog.skills:
        project = _project(skill, context) if uses[skill.folder_name] > 1 else None
        if project and not skill.problem:
            above = display(os.path.dirname(skill.folder), context.root).split("/")
            plain = [name for name in above if name not in _PACKAGING and not _is_for_agent(name)]
            groups.setdefault((*plain, skill.folder_name), {}).setdefault(project, skill)
    return (list(group.values()) for group in groups.values())


def _is_for_agent(name: str) -> bool:
    return name in AGENT_FOLDERS or bool(_FOR_AGENT.search(name))


def _project(skill: Skill, context: Context) -> str | None:
    """The folder that holds the agents' folders, of which the skill may be in one."""
    skills_dir = os.path.dirname(skill.folder)
    if os.path.basename(skills_dir) != "skills" or skill.is_repository:
        return None
    home = os.path.dirname(skills_dir)
    is_agents = home != context.root and _is_for_agent(os.path.basename(home))
    return os.path.dirname(home) if is_agents else home


def _skills_dirs(project: str, skill: Skill, context: Context) -> list[str]:
    homes = sorted(filter(_is_for_agent, context.listing(skill, project)))
    folders = [os.path.join(project, home, "skills") for home in ("", *homes)]
    return [folder for folder in folders if context.listing(skill, folder)]


def _copies(
    skill: Skill, skills_dirs: list[str], chosen: dict[str, Skill], context: Context
) -> Iterator[Skill]:
    name = os.path.basename(skill.folder)
    seen = set()
    for skills_dir in skills_dirs:
        folder = os.path.join(skills_dir, name)
        entries = (
            context.listing(skill, folder) if name in context.listing(skill, skills_dir) else {}
        )
        if SKILL_FILE in entries:
            copy = chosen.get(folder) or Skill(skill.tree, folder, entries)
            real = skill.tree.resolve(copy.path)
            if real not in seen and not copy.problem:
                seen.add(real)
                yield copy


def _drifted(
    copies: list[Skill], chosen: dict[str, Skill], context: Context
) -> Iterator[tuple[Skill, Problem]]:
    """Each copy against the one that most agree with. A pair is told of once, in a chosen skill."""
    if len(copies) < 2:
        return
    votes = Counter(copy.source.text for copy in copies)
    original = max(copies, key=lambda copy: votes[copy.source.text])
    for copy in copies:
        skill, other = (copy, original) if copy.folder in chosen else (original, copy)
        if copy is original or skill.folder not in chosen:
            continue
        if problem := next(_differences(skill, other, context), None):
            yield skill, problem


def _differences(skill: Skill, other: Skill, context: Context) -> Iterator[Problem]:
    ours, theirs = skill.source, other.source
    if ours.text != theirs.text:
        body = skill.frontmatter.body
        their_body = other.frontmatter.body
        if changes := drift(ours.text, body, theirs.text, their_body, is_prose=True):
            yield _problem(changes, ours, theirs, other.path, context)
        if ours.text[body:].split() != theirs.text[their_body:].split():
            return  # the files of a variant may well be its own
    for folder, entries in walk(skill.tree, skill.folder, is_entered):
        for name in sorted(entries):
            if name.endswith(_TEXT_FILES) and name.lower() not in (*_OWN_TO_A_COPY, "skill.md"):
                path = os.path.join(folder, name)
                with suppress(DocumentError):
                    yield from _in_file(
                        skill, path, other.folder + path[len(skill.folder) :], context
                    )


def _in_file(skill: Skill, path: str, other_path: str, context: Context) -> Iterator[Problem]:
    our_data = skill.tree.read(path, limits.SKILL_BYTES)
    their_data = skill.tree.read(other_path, limits.SKILL_BYTES)
    if our_data != their_data:
        ours, theirs = decode(our_data, "replace"), decode(their_data, "replace")
        if changes := drift(ours.text, 0, theirs.text, 0, is_prose=path.endswith((".md", ".txt"))):
            yield _problem(changes, ours, theirs, other_path, context)._replace(path=path)


def _problem(
    changes: list[Hunk], ours: Source, theirs: Source, other_path: str, context: Context
) -> Problem:
    first = changes[0]
    other = display(other_path, context.root)
    if first.theirs:
        line = theirs.span(first.theirs[0].start).line
        detail = f"its line {line} has {code(first.theirs[0].text, 60)}"
        detail += " instead" if first.ours else ", which is missing after this line"
    else:
        detail = "it lacks this passage"
    message = (
        f"this has drifted from its copy {code(other, 200)} in {count(len(changes), 'place')}, so "
        f"agents follow different instructions: {detail}"
    )
    fix = "Carry the edit over, or make one folder a link to the other."
    at = ours.line_span(ours.span(first.ours[0].start if first.ours else first.after).line)
    return Problem(message, fix, at, subject=other)
