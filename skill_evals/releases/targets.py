"""What a bump is for: the skills and plugins that were named, or those that need one."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from skill_evals.catalog.discovery import Finder
from skill_evals.catalog.plugins import Plugin, Plugins
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import DiskTree
from skill_evals.config import Settings
from skill_evals.documents.source import usage_error
from skill_evals.releases import rules
from skill_evals.releases.plugins import version_of
from skill_evals.releases.unknown_versions import hidden_versions, misspelt_version
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import as_on_disk, display
from skill_evals.util.text import code, listed
from skill_evals.util.warnings import warn

if TYPE_CHECKING:
    from skill_evals.releases.versions import VersionCheck


def named_targets(words: Sequence[str], settings: Settings) -> list[Skill | Plugin]:
    """Each word as a skill's or plugin's folder, a skill's file, or a name in the catalog.

    Under `basic`, a skill with no version of its own stands for the plugin that it ships in.
    """
    finder = Finder(DiskTree(), settings)
    plugins = Plugins(finder.tree)
    catalog = None
    found: dict[object, Skill | Plugin] = {}
    for word in words:
        [path] = as_on_disk([word])
        skill = finder.skill_at(os.path.dirname(path) if os.path.isfile(path) else path)
        plugin = plugins.at_or_above(path) if skill is None and os.path.isdir(path) else None
        if plugin and plugin.folder == path:
            _require_readable(plugins, path)
        if plugin and plugin.folder == path and version_of(plugin):
            found[plugin] = plugin
            continue
        if skill is None and (os.sep in word or "/" in word or word in (".", "..")):
            raise UsageError(f"no skill is at {code(word)}", "Give a folder that holds a SKILL.md.")
        if skill is None:
            catalog = catalog or Selection([], settings).catalog
            skill, *namesakes = catalog.select([word])
            if namesakes:
                places = listed([display(s.folder) for s in (skill, *namesakes)], "or")
                message = f"several skills are called {code(word)}"
                raise UsageError(message, f"Give its path: {places}.")
        plugin = plugins.above(skill) if settings.profile == "basic" and not skill.version else None
        if settings.profile == "basic" and not skill.version and not skill.problem:
            _require_readable(plugins, skill.folder)
            if typo := misspelt_version(plugin):
                raise usage_error([typo])
        if plugin and version_of(plugin) and not skill.problem:
            found[plugin] = plugin
        else:
            found[os.path.realpath(skill.path)] = skill
    return list(found.values())


def changed_targets(check: VersionCheck) -> list[Skill | Plugin]:
    """All that the version check wants bumped. Raises UsageError if it could not tell."""
    for finding in check.findings:
        if finding.rule == rules.VERSION_UNCHECKED.id:
            raise UsageError(f"{finding.location}: {finding.message}", finding.fix)
        if finding.rule == rules.VERSION_UNREADABLE.id:
            warn(f"{finding.location}: {finding.message}. {finding.fix}")
    return check.unbumped


def _require_readable(plugins: Plugins, folder: str) -> None:
    """Refuse a bump that would leave a file which repeats the plugin's version behind."""
    if problems := list(hidden_versions(plugins, folder)):
        raise usage_error(problems)
