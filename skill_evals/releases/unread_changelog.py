"""A changelog that the version check would pass over, or misread."""

import os
from collections.abc import Iterable, Iterator

from skill_evals.documents.hidden_causes import find_conflict
from skill_evals.model.findings import FILE_START, Finding, Profile
from skill_evals.releases.changelog import CHANGELOG, Changelog
from skill_evals.releases.rules import CHANGELOG_UNREAD
from skill_evals.util.regex import lazy
from skill_evals.util.text import visible

_CHANGELOG_NAME = lazy(r"(?i)\s*change[-_ ]?logs?(?:\.(?:md|markdown|txt))*\s*")


def unread_changelog(
    changelog: Changelog | None,
    folder: str,
    names: Iterable[str],
    skill: str | None,
    profile: Profile,
) -> Iterator[Finding]:
    """A conflict in a folder's changelog or, if it has none, a file of nearly that name."""
    if changelog is None:
        for name in sorted(filter(_CHANGELOG_NAME.fullmatch, names)):
            path = os.path.join(folder, name)
            if name != CHANGELOG and not os.path.isdir(path):
                message = f"this is not checked for an entry, since it is called {visible(name)}"
                fix = f"Rename it to `{CHANGELOG}`."
                yield CHANGELOG_UNREAD.finding(profile, skill, path, FILE_START, message, fix)
    elif error := find_conflict(changelog.source):
        path = os.path.join(folder, CHANGELOG)
        yield CHANGELOG_UNREAD.finding(profile, skill, path, error.at, error.message, error.fix)
