"""The tracked files that speak of the repository as it is today."""

import os
from collections.abc import Collection, Iterator

from skill_evals.catalog.exclusions import FIXTURE_FOLDERS, NEVER_ENTERED
from skill_evals.catalog.selection import Selection
from skill_evals.documents import limits
from skill_evals.documents.source import DocumentError, Source, decode
from skill_evals.lint.baseline import baseline_path
from skill_evals.reports.recognition import is_report
from skill_evals.routing.answers.file import answers_path
from skill_evals.util.paths import display
from skill_evals.util.regex import lazy
from skill_evals.vcs.search import tracked_files_with
from skill_evals.vcs.snapshot import Snapshot

WORD = lazy(r"\w+(?:-\w+)*")

_INSTALLER = lazy(
    r"(?i).{0,60}(?:install|setup|bootstrap).{0,60}\.(?:sh|bash|zsh|ps1|bat|cmd|py|[mc]?[jt]s)|install|makefile|justfile"
)
_TEST_CODE = lazy(r"(?:^|/)(?:tests?|__tests__)/.{0,200}\.(?:py|[mc]?[jt]s)$|\.(?:test|spec)\.\w+$")
# A record of the past is right to use the names of its day.
_RECORD = lazy(
    r"(?i)(?:^|/)(?:(?:change[-_]?log|changes|history|news|release[-_]?notes|releases|versions"
    r"|migration|migrating|upgrading|deprecated)(?:[._-][\w-]+)?(?:\.(?:md|mdx|rst|txt|adoc))?$"
    r"|[._]?(?:changelogs?|changelog\.d|changesets?|release[-_]notes|releases|archived?|adrs?"
    r"|decisions|plans|deprecated|solutions|post-?mortems?|retros?|retrospectives?|incidents)/)"
    r"|20\d\d-\d\d-\d\d|\.(?:log|snap|patch|diff|svg|map)$"
)


def is_installer(path: str) -> bool:
    """Whether a file's name says that it installs things."""
    return bool(_INSTALLER.fullmatch(os.path.basename(path)))


def tracked_texts(
    selection: Selection, words: Collection[str], reports: Collection[str]
) -> Iterator[tuple[str, Source]]:
    """Those that may hold one of the words. Records, tests and our own output are left out."""
    if not words:
        return
    root = os.path.realpath(selection.root)
    stored = baseline_path(selection.settings), answers_path(selection.settings)
    ours = set(map(os.path.realpath, (*reports, *stored)))
    tree = selection.finder.tree
    unstaged = tree.passed_over if isinstance(tree, Snapshot) else []  # git searches the disk
    for path in sorted({*tracked_files_with(root, words), *unstaged}):
        name = display(path, root)
        if path in ours or os.path.islink(path) or selection.finder.excludes.match(path):
            continue
        skill = selection.found.holder(path)
        within = display(path, skill.folder) if skill else name
        is_test = _TEST_CODE.search(within) or FIXTURE_FOLDERS.intersection(within.split("/"))
        if is_test or _RECORD.search(within) or NEVER_ENTERED.intersection(within.split("/")):
            continue
        try:
            source = decode(tree.read(path, limits.SKILL_BYTES), "replace")
        except DocumentError:
            continue
        if not is_report(source.text):
            yield path, source
