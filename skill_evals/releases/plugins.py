"""A plugin's version: where it is kept, and the changelog that goes with it."""

from skill_evals.catalog.plugins import ManifestRecord, Plugin
from skill_evals.releases.changelog import Changelog, read_changelog
from skill_evals.util.semver import Version


def versioned_records(plugin: Plugin | None) -> list[ManifestRecord]:
    """The records that give the plugin a version. The first is the one that counts."""
    return [record for record in plugin.records if record.version] if plugin else []


def version_of(plugin: Plugin | None) -> str | None:
    """The plugin's version as written."""
    return next((record.version for record in versioned_records(plugin)), None)


def plugin_changelog(plugin: Plugin, version: Version | None) -> Changelog | None:
    """The changelog in the plugin's folder, if it is kept for this plugin's versions.

    At the top of a repository it may be about something else, unless it has the given version.
    """
    changelog = read_changelog(plugin.tree, plugin.folder)
    is_shared = ".git" in plugin.tree.entries(plugin.folder) or not plugin.manifests
    is_ours = changelog and (not is_shared or (version and changelog.entry_for(version)))
    return changelog if is_ours else None
