"""Which of a skill's files reach its users, so that a change to one needs a new version."""

import os
import re

from skill_evals.catalog.skill import Skill
from skill_evals.config.settings import ANSWERS_NAME
from skill_evals.model.findings import Profile
from skill_evals.releases.changelog import CHANGELOG
from skill_evals.util.regex import lazy

_IGNORED_FILES = frozenset(
    {
        CHANGELOG,
        ANSWERS_NAME,
        "agents/openai.yaml",
        "references/postmortems.md",
        "references/executor-profiles.md",
    }
)
_CACHE_FOLDERS = frozenset({"__pycache__", ".pytest_cache"})
_IN_EVAL_FOLDER = lazy(r"(?is)(?:evals?|evaluations|tests?)/.*")
_NAMED_LIKE_CASES = lazy(r"(?is)evals\.json|.*trigger.*\.json|.*_queries\.json")
_SINGLE_CASE = lazy(r"(?i)\.skilltest\.ya?ml\Z")


def is_cache(path: str) -> bool:
    """Whether Python left the file behind."""
    return path.endswith((".pyc", ".pyo")) or not _CACHE_FOLDERS.isdisjoint(path.split("/"))


def may_ship(path: str) -> bool:
    """Whether a file counts as a change, as far as its path in the skill tells."""
    return not (is_cache(path) or path in _IGNORED_FILES or _IN_EVAL_FOLDER.fullmatch(path))


def counts_as_change(path: str, skill: Skill, before: Skill | None, profile: Profile) -> bool:
    """Whether a changed file, given by its path in the skill, needs a new version."""
    if is_cache(path) or path in _IGNORED_FILES:
        return False
    return profile != "basic" or not _only_tests_skill(path, skill, before)


def _only_tests_skill(path: str, skill: Skill, before: Skill | None) -> bool:
    """An eval file, and not an asset that is named like one or that the agent is sent to."""
    if _SINGLE_CASE.search(path):
        return True
    in_eval_folder = _IN_EVAL_FOLDER.fullmatch(path)
    is_named_like_cases = _NAMED_LIKE_CASES.fullmatch(os.path.basename(path))
    if not (in_eval_folder or is_named_like_cases):
        return False
    is_used = _is_named_in(skill, path)
    if in_eval_folder and not is_used:
        return True
    holders = filter(None, (skill, before))
    holder = next((s for s in holders if s.tree.exists(os.path.join(s.folder, path))), None)
    holds_cases = is_named_like_cases and holder and _holds_cases(holder, path)
    return bool(holds_cases and (in_eval_folder or not is_used))


def _is_named_in(skill: Skill, path: str) -> bool:
    """Whether SKILL.md names the file, or a folder of it. `tests/` alone could be anybody's."""
    parts = path.split("/")
    folders = ("/".join(parts[:depth]) for depth in range(2, len(parts)))
    forms = [re.escape(path), *(f"{re.escape(folder)}/?" for folder in folders)]
    pattern = rf"(?<![\w-])(?:{'|'.join(forms)})(?![\w/-])|\]\((?:\./)?{re.escape(parts[0])}/?\)"
    return parts[0] in skill.source.text and bool(re.search(pattern, skill.source.text))


def _holds_cases(skill: Skill, path: str) -> bool:
    from skill_evals.suites.loading import read_found_suite

    return read_found_suite(skill.tree, os.path.join(skill.folder, *path.split("/"))) is not None
