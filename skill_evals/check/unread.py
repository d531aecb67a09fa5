"""What a run was given and did not use: files that it cannot read, and idle settings and paths.

Lint has rules for the files. Any other command would pass over them, so it is told here.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from skill_evals.catalog.exclusions import NEVER_ENTERED, PathPatterns
from skill_evals.catalog.manifests import is_manifest
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.catalog.tree import walk
from skill_evals.config import Settings
from skill_evals.config.patterns import PatternIndex
from skill_evals.documents import limits
from skill_evals.documents.files import read_file
from skill_evals.documents.source import DocumentError, decode
from skill_evals.lint.context import Context
from skill_evals.lint.engine import catalog_hits, skill_hits
from skill_evals.lint.policy import Policy
from skill_evals.lint.rules import RULES, files, invocation, layout, manifests
from skill_evals.model.findings import FILE_START, Finding, Part, Rule, severities
from skill_evals.util.paths import display
from skill_evals.util.text import code
from skill_evals.util.warnings import warn

if TYPE_CHECKING:
    from skill_evals.vcs.comparison import Comparison

SETTING_UNUSED = Rule(
    "setting-unused",
    "lint",
    severities("warning"),
    """A setting has no effect.

    It is in a file or a table that is not read, such as `.skill-evals.toml` or `[tool.skill-eval]`.
    Or it is a pattern of `exclude` or `overrides` that matches nothing, or the budget of an agent
    that is not judged for. A pattern for something that git ignores is left alone.
    """,
    bad='exclude = ["skills/drafs/"]',
    good='exclude = ["skills/drafts/"]',
)
PATH_UNUSED = Rule(
    "path-unused",
    "lint",
    severities("warning"),
    """A PATH, or an entry of `paths` in the config, holds no skill and belongs to none.

    The other paths were checked, so the run could pass though the skills that you meant have moved.
    """,
    bad="(`lint skills plugins`, with no skill in plugins)",
    good="(`lint skills`)",
)
RULES_OF_INPUT = (SETTING_UNUSED, PATH_UNUSED)

_READING_RULES = [
    *(rule for rule in RULES if rule.blocking),
    files.file_name,
    files.odd_space,
    manifests.manifest_unreadable,
    layout.folder_unreadable,
    layout.dead_folder_link,
]


def unused_settings(selection: Selection) -> Iterator[Finding]:
    """The settings and paths that do nothing."""
    settings = selection.settings
    profile = settings.profile
    for path, p in settings.unused:
        yield SETTING_UNUSED.finding(profile, None, path, p.at, p.message, p.fix, p.subject)
    for path in selection.found.issues.configs:
        if path != settings.file and not settings.is_named:
            message = "this config is not read, since a run has one, at or above its paths"
            fix = "Check its folder in a run of its own, or move its settings up."
            yield SETTING_UNUSED.finding(profile, None, path, FILE_START, message, fix)
    if settings.file and selection.is_whole_project:
        for key, pattern in _idle_patterns(selection):
            message = f"the pattern {code(pattern)} of `{key}` matches nothing"
            fix = "Write it as a line of .gitignore, from the config's folder, or remove it."
            at = settings.find(pattern.removeprefix("/"))
            yield SETTING_UNUSED.finding(profile, None, settings.file, at, message, fix, pattern)
    for path in selection.idle_paths:
        if not _is_checked_itself(path, selection):
            yield _idle_path(path, settings)


def unreadable_files(selection: Selection, skills: Iterable[Skill]) -> Iterator[Finding]:
    """What lint would say of the catalog's files and these skills' that cannot be read.

    They are warnings here: lint is the check that fails on them.
    """
    settings = selection.settings
    context = Context(settings, selection.reported_on, selection.root)
    rules = list(_READING_RULES)
    if "codex" in settings.agents:
        rules.append(invocation.openai_yaml_invalid)
    hits = [hit for _, hit in catalog_hits(context, rules)]
    hits += [hit for skill in skills for hit in skill_hits(skill, context, rules)]
    return (replace(hit.finding, severity="warning") for hit in hits)


def unread_findings(
    selection: Selection,
    parts: Collection[Part],
    comparison: Comparison | None,
    reported: Iterable[Finding],
) -> list[Finding]:
    """All of that for a report of these parts, less what they have `reported`."""
    found = list(unused_settings(selection))
    if "lint" in parts:
        return found
    skills = selection.skills
    if set(parts) == {"versions"}:  # which reads only the skills that changed
        changed = comparison.changed if comparison else ()
        shipped = (skill for skill in skills if not skill.folder_name.startswith("_"))
        skills = tuple(s for s in shipped if s in changed or s.file_name != SKILL_FILE)
    said = {(finding.path, finding.line, finding.fix) for finding in reported}
    unreadable = unreadable_files(selection, skills)
    return found + [f for f in unreadable if (f.path, f.line, f.fix) not in said]


def warn_of_unread(selection: Selection, skills: Iterable[Skill]) -> None:
    """The same as warnings, for a command whose result holds no findings."""
    settings = selection.settings
    named = {*settings.rules, *(rule for override in settings.overrides for rule in override.rules)}
    policy = Policy(settings, named)  # a rule that does not exist is for lint to refuse
    for finding in (*unused_settings(selection), *unreadable_files(selection, skills)):
        if policy.apply(finding, None):
            warn(f"{finding.location}: {finding.message}. {finding.fix}")


def _is_checked_itself(path: str, selection: Selection) -> bool:
    from skill_evals.suites.loading import suite_files

    is_read = path == selection.settings.file or is_manifest(selection.finder.tree, path)
    return is_read or bool(suite_files([path]))


def _idle_path(path: str, settings: Settings) -> Finding:
    name = display(path, settings.root)
    if settings.file and path in settings.paths:
        message = f"`paths` has {code(name)}, where no skill is found"
        at = settings.find(name)
        fix = "Correct it, or remove it."
        return PATH_UNUSED.finding(settings.profile, None, settings.file, at, message, fix, name)
    message = "no skill is found at this path, so nothing in it was checked"
    fix = "Correct the path, or leave it out."
    return PATH_UNUSED.finding(settings.profile, None, path, FILE_START, message, fix)


def _idle_patterns(selection: Selection) -> list[tuple[str, str]]:
    """Each pattern of the config that matches no file or folder, after its setting."""
    settings = selection.settings
    root = settings.root
    patterns = [("exclude", pattern) for pattern in settings.exclude]
    patterns += [("overrides", pattern) for o in settings.overrides for pattern in o.paths]
    waiting = {}
    for key, pattern in patterns:
        positive = pattern.removeprefix("!")
        plain = os.path.join(root, positive.lstrip("/"))
        if not (os.path.lexists(plain) or NEVER_ENTERED.intersection(positive.split("/"))):
            waiting[key, pattern] = PathPatterns([positive], root)
    if not waiting:
        return []
    keys = list(waiting)
    index = PatternIndex([pattern for _, pattern in keys])
    tree = selection.finder.tree
    ignored = tree.ignored(root)

    def enters(folder: str) -> bool:
        return os.path.basename(folder) not in NEVER_ENTERED and folder not in ignored

    linked = [(skill.folder, skill.entries) for skill in selection.found.skills]
    for folder, entries in chain(linked, walk(tree, root, enters)):
        for name, kind in entries.items():
            path = os.path.join(folder, name)
            for near in (keys[at] for at in index.candidates(path)):
                if near in waiting and waiting[near].match(path, kind != "file"):
                    del waiting[near]
        if not waiting:
            return []
    return [(key, pattern) for key, pattern in waiting if not _is_for_ignored(pattern, root)]


def _is_for_ignored(pattern: str, root: str) -> bool:
    """Whether .gitignore covers it too, as it does a build's output that a fresh clone lacks."""
    try:
        data = read_file(os.path.join(root, ".gitignore"), limits.CONFIG_BYTES)
        ignores = PathPatterns(decode(data, "replace").text.splitlines(), root)
    except (DocumentError, ValueError, re.error):
        return False
    return ignores.match(os.path.join(root, pattern.strip("!/")), is_folder=True)
