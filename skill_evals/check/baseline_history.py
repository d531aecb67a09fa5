"""The skills at the commit that last changed the baseline.

A baseline of release 0.1.0 has no sizes and no fingerprints, so both are taken from there. Git is
asked only when one is needed. Where it cannot tell, an entry covers any size.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from skill_evals.catalog.catalog import Catalog
from skill_evals.catalog.discovery import Finder
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.lint.baseline import baseline_path
from skill_evals.lint.context import Context
from skill_evals.lint.engine import catalog_hits, skill_hits
from skill_evals.lint.rules import RULES
from skill_evals.model.findings import Finding
from skill_evals.util.checkout import checkout_root
from skill_evals.util.errors import UsageError

if TYPE_CHECKING:
    from skill_evals.vcs.repository import Repository


class CommittedSkills:
    """A BaselineHistory from git. Close it after use."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._repository: Repository | None = None
        self._catalog_findings: dict[str, list[Finding]] = {}

    def close(self) -> None:
        """End the git processes."""
        if self._repository:
            self._repository.close()

    def skill_in(self, folder: str) -> Skill | None:
        """The skill that was in a folder, if that is known."""
        with suppress(UsageError):  # a partial clone lacks the objects
            return self._finder.skill_at(folder) if self._finder else None
        return None

    def findings(self, rule: str, path: str) -> Sequence[Finding]:
        """What a rule found then in the file at an absolute path, or in the whole catalog."""
        selection = self._selection
        rules = [known for known in RULES if known.id == rule]
        with suppress(UsageError):
            if self._finder and any(known.catalog_check for known in rules):
                if rule not in self._catalog_findings:
                    catalog = selection.catalog_in(self._finder)
                    hits = catalog_hits(Context(selection.settings, catalog, selection.root), rules)
                    self._catalog_findings[rule] = [hit.finding for _, hit in hits]
                return self._catalog_findings[rule]
            if skill := self.skill_in(os.path.dirname(path)):
                context = Context(selection.settings, Catalog([skill]), selection.root)
                return [hit.finding for hit in skill_hits(skill, context, rules)]
        return ()

    @cached_property
    def _finder(self) -> Finder | None:
        path = os.path.realpath(baseline_path(self._selection.settings))
        if checkout_root(path) is None:
            return None
        from skill_evals.vcs.commit_tree import CommitTree
        from skill_evals.vcs.repository import Repository

        with suppress(UsageError):
            repository = self._repository = Repository(path)
            name = os.path.relpath(path, repository.root)
            commit = repository.query("rev-list", "-1", "HEAD", "--", name)
            if commit and _tells_of_baseline(repository, commit, name):
                return Finder(CommitTree(repository, commit), self._selection.settings)
        return None


def _tells_of_baseline(repository: Repository, commit: str, name: str) -> bool:
    """Whether the commit really wrote the file, and that is still as it wrote it."""
    is_shallow = repository.query("rev-parse", "--is-shallow-repository") == "true"
    if is_shallow and repository.commit(f"{commit}^") is None:
        return False  # the first commit of a shallow clone seems to add every file
    return not repository.query("diff", "--name-only", commit, "--", name)
