"""A CHANGELOG.md: its entries, and where a new one goes."""

import os
import re
from typing import NamedTuple

from skill_evals.catalog.tree import Tree
from skill_evals.documents import limits
from skill_evals.documents.frontmatter import read_frontmatter
from skill_evals.documents.markdown import read_outline
from skill_evals.documents.source import Source, decode
from skill_evals.model.findings import Span
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.regex import lazy
from skill_evals.util.semver import LABELS, Version

CHANGELOG = "CHANGELOG.md"

_ENTRY = lazy(rf"\[?([vV]?[0-9]+(?:\.[0-9]+)*(?:-{LABELS})?(?:\+{LABELS})?)(?!\w)")
_UNRELEASED = lazy(r"\W*unreleased\b", re.IGNORECASE)


class ChangelogEntry(NamedTuple):
    """A heading that starts with a version."""

    version: Version
    level: int
    at: Span


class Changelog:
    """The text of a changelog, as the Markdown parser sees it."""

    def __init__(self, source: Source) -> None:
        self.source = source
        frontmatter = read_frontmatter(source)
        outline = read_outline(source, 0 if frontmatter.error else frontmatter.body)
        self._headings = [heading for heading in outline.headings if not heading.nested]
        self.entries = [
            ChangelogEntry(version, heading.level, heading.span)
            for heading in self._headings
            if (match := _ENTRY.match(heading.text)) and (version := Version.parse(match.group(1)))
        ]

    def entry_for(self, version: Version, exact: bool = False) -> ChangelogEntry | None:
        """The entry of a version. Unless `exact`, `# v1.2` will do for `## 1.2.0`."""
        for entry in self.entries:
            if exact and entry.level > 1 and entry.version.text == version.text:
                return entry
            if not exact and entry.version.precedence == version.precedence:
                return entry
        return None

    def with_entry(self, lines: list[str], newline: str) -> Source:
        """The text with an entry above the newest one: below the title and any "Unreleased"."""
        text = self.source.text
        newline = self.source.newline or newline
        entry = newline.join([*lines, ""])
        if not entry.isascii():
            decode(self.source.encode())  # in an encoding that we do not know, only ASCII is safe
        versions = [e.at for e in self.entries if len(e.version.numbers) > 1]
        others = [h.span for h in self._headings if h.level == 2 and not _UNRELEASED.match(h.text)]
        below = next(iter(versions + others), None)
        at = self.source.line_starts[below.line - 1] if below else len(text)
        gap = ""
        while text[:at].strip() and not (text[:at] + gap).endswith(newline * 2):
            gap += newline
        return self.source.replaced(at, at, gap + entry + (newline if below else ""))


def read_changelog(tree: Tree, folder: str) -> Changelog | None:
    """The changelog in a folder, if there is one. Raises DocumentError."""
    if not tree.is_folder(folder) or CHANGELOG not in tree.entries(folder):
        return None
    content = tree.read(os.path.join(folder, CHANGELOG), limits.CHANGELOG_BYTES)
    return Changelog(decode(content, "surrogateescape"))


def check_no_namesake(tree: Tree, folder: str) -> None:
    """Refuse to start a changelog beside a `changelog.md`: on macOS and Windows they are one."""
    for name in tree.entries(folder):
        if name.lower() == CHANGELOG.lower():
            message = f"{display(os.path.join(folder, name))} is not called {CHANGELOG}"
            remedy = f"In its folder, run `git mv {name} {CHANGELOG}`, or give it another name."
            raise UsageError(f"{message}, and on some disks a new one would replace it", remedy)
