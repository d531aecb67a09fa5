"""Links and paths that lead to no file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import Edit
from skill_evals.lint.context import Context
from skill_evals.lint.prose import BodyMatch
from skill_evals.lint.references import Reference, has_twins, unresolved
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.bundled.pages import pages
from skill_evals.lint.rules.bundled.suggestions import Suggestions
from skill_evals.lint.rules.bundled.wording import (
    is_example,
    is_in_broken_fence,
    is_not_there_yet,
    is_under_example_heading,
    names_its_owner,
)
from skill_evals.lint.suppression import suppressions
from skill_evals.model.findings import severities
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

_REFERS_TO = lazy(
    r"(?i)\b(?:see|read|load|open|refer|consult|check|follow|in|from|use)\b[^.;]{0,40}$|参[见考]|详见"
)
_RESOURCE_HEADING = lazy(r"(?i)resource|reference|asset|script|file")

# Words that put a file in the user's project, or anywhere else but in the skill.
_NOT_THE_SKILLS = lazy(
    r"(?i)\b(?:repo(?:s|sitory|sitories)?|projects?|codebase|workspace|working|root|upstream"
    r"|users?['’]s?|their|your|its own)\b"
)
_POINTS_AT = lazy(r"(?i)\b(?:see|read|consult|load|follow|refer to)[ :]+[`*]*\Z")
_SAYS_WHERE = lazy(r"(?i)[`*]*(?: file)? (?:in|of|from|at|inside|under|for each)\b")
_IS_RUN = lazy(r"(?i)\b(?:run|node|execute)\W+\Z")
_PRODUCT = lazy(r"[A-Z][\w-]*\.(?i:js|net|io|ai|sh|dev)")
# Any repository has these.
_COMMON_NAME = lazy(
    r"(?i)(?:readme|changelog|contributing|license|security|agents|claude|gemini|todo)\.\w+"
)
_IN_URL_OR_COMMENT = lazy(r"://[^\s)\]]*\Z|<!--(?:(?!-->).)*\Z")

# Three rules share one search.
_unresolved = lru_cache(maxsize=1)(unresolved)


def _by_path(references: Iterable[Reference]) -> Iterable[list[Reference]]:
    """A path is reported once, however often it is named."""
    groups = defaultdict(list)
    for reference in references:
        groups[reference.path].append(reference)
    return groups.values()


def _problem(reference: Reference, message: str, suggestions: Suggestions) -> Problem:
    document = reference.match.skill
    fix = suggestions.fix(document, reference.path)
    return Problem(message, fix, reference.match.span, subject=reference.path)


@rule(
    "link-broken",
    severities("error"),
    column="links",
    bad=example(body="See [the field guide](references/fields.md)."),
    good=example(body="Run [the script](scripts/fill.py)."),
)
def link_broken(skill: Skill, context: Context) -> Iterator[Problem]:
    """A link to one of the skill's own files leads nowhere.

    The agent is told to read a file that it cannot open, beside SKILL.md or in a folder there.
    `{baseDir}`, `${CLAUDE_SKILL_DIR}`,
    `$SKILL_DIR` and `${CLAUDE_PLUGIN_ROOT}` are followed. Links in code and comments are examples.
    """
    suggestions = Suggestions(skill, context)
    for reference, *_ in _by_path(
        r for r in _unresolved(skill, context) if _is_surely_broken(r, context)
    ):
        message = f"the link to {code(reference.path)} leads nowhere, so no agent can follow it"
        yield _problem(reference, message, suggestions)


def _is_surely_broken(reference: Reference, context: Context) -> bool:
    is_own = reference.is_link and reference.is_bundled and "PLUGIN_ROOT" not in reference.path
    if is_own and "/" not in reference.path and _stays_a_warning(reference.match, context):
        return False
    return is_own and reference.actual is None and not is_example(reference.match)


def _stays_a_warning(match: BodyMatch, context: Context) -> bool:
    """Whether a dead link to a bare name is left to `path-missing`.

    It may be part of a document to write, or start from the folder that SKILL.md is linked from.
    And a team that has set that rule's level, or silenced it, keeps its result.
    """
    skill = match.skill
    if is_under_example_heading(match) or is_in_broken_fence(match) or is_not_there_yet(match):
        return True
    tables = (context.settings.rules, *(override.rules for override in context.settings.overrides))
    is_tuned = any("path-missing" in table for table in tables) or _silences_paths(skill)
    return is_tuned or skill.is_link


@lru_cache(maxsize=1)
def _silences_paths(skill: Skill) -> bool:
    return any("path-missing" in comment.rules for comment in suppressions(skill))


@rule(
    "path-missing",
    severities("warning"),
    column="links",
    bad=example(body="Read `references/fields.md` first."),
    good=example(body="Run `scripts/fill.py`, and save the result as `out/form.pdf`."),
)
def path_missing(skill: Skill, context: Context) -> Iterator[Problem]:
    """The text names a bundled file that is not there, or links to a missing file elsewhere.

    Outside a link, only paths under references, scripts, assets, resources, examples or templates
    count, and those behind a variable. Examples, outputs and other skills' files are left alone.
    If you set this rule's level or silence it, it also takes dead links to a file beside SKILL.md.
    """
    missing = [reference for reference in _unresolved(skill, context) if not reference.actual]
    broken = {reference.path for reference in missing if _is_surely_broken(reference, context)}
    candidates = (r for r in missing if r.path not in broken and not is_example(r.match))
    real = (r for r in candidates if (_is_real_link(r) if r.is_link else _is_real_path(r, context)))
    suggestions = Suggestions(skill, context)
    for reference, *_ in _by_path(real):
        message = f"{code(reference.path)} does not exist, so no agent can open it"
        yield _problem(reference, message, suggestions)


def _is_real_link(reference: Reference) -> bool:
    match = reference.match
    if not reference.path.endswith((".md", "/")) and not reference.path.startswith(("..", "$")):
        return False  # `[text](url)` and `![alt](image.png)` explain a syntax
    return not is_under_example_heading(match)


def _is_real_path(reference: Reference, context: Context) -> bool:
    match = reference.match
    if is_not_there_yet(match) or names_its_owner(match, reference.path, context):
        return False
    heading = match.skill.heading_above(match.start)
    is_listed = _RESOURCE_HEADING.search(heading) is not None
    if is_under_example_heading(match) and not is_listed:
        return False
    first = reference.path.partition("/")[0]
    if first[0] in "${<" or match.skill.has_folder(first):
        return True
    # With no such folder in the skill, `scripts/build.sh` may well be in the user's project.
    if first.startswith("reference") or _REFERS_TO.search(match.before):
        return True
    is_list_item = is_listed and not re.search(r"\w", match.before)
    is_run = first == "scripts" and re.search(r"(?i)\brun\b", match.before) is not None
    return is_list_item or (is_run and not match.text.startswith("./"))


@rule(
    "reference-link-broken",
    severities("warning"),
    column="links",
    bad="(a references/fields.md that SKILL.md names, with a link to a dates.md that is gone)",
    good=example(),
)
def reference_link_broken(skill: Skill, context: Context) -> Iterator[Problem]:
    """A file that the skill sends the agent to points to one that is not there, or is miscased.

    Every Markdown file of the skill that SKILL.md leads to is read, but for templates, examples
    and assets. A path may start from that file, from the skill, or from any folder above.
    """
    suggestions = Suggestions(skill, context)
    for page in pages(skill):
        dead = (r for r in unresolved(page, context) if _is_dead_in_page(r, context))
        for reference, *_ in _by_path(dead):
            if reference.actual:
                message = _miscased(reference)
                fix = f"Write {code(reference.actual)}."
            else:
                message = f"{code(reference.path)} does not exist, so no agent can open it"
                fix = suggestions.fix(page, reference.path)
            yield Problem(
                message, fix, reference.match.span, subject=reference.path, path=page.path
            )


def _is_dead_in_page(reference: Reference, context: Context) -> bool:
    if reference.actual:
        return reference.is_link
    if is_example(reference.match) or is_in_broken_fence(reference.match):
        return False
    if reference.is_link:
        is_file = "." in reference.path.rpartition("/")[2]  # GitHub resolves ../../issues/1
        is_own = reference.is_bundled and not is_under_example_heading(reference.match)
        return is_file and (is_own or _is_real_link(reference))
    first = reference.path.partition("/")[0]
    is_own = first[0] in "${<" or reference.match.skill.has_folder(first)
    return is_own and _is_pointed_at(reference) and _is_real_path(reference, context)


def _miscased(reference: Reference) -> str:
    written = code(reference.match.text)
    actual = code(reference.actual or "")
    return f"{written} is spelt {actual} on disk, so agents on Linux cannot open it"


@rule(
    "path-case",
    severities("error"),
    column="links",
    fixable=True,
    bad=example(body="Run [the script](scripts/Fill.py)."),
    good=example(body="Run [the script](scripts/fill.py)."),
)
def path_case(skill: Skill, context: Context) -> Iterator[Problem]:
    """A path differs from its file in letter case.

    It opens on the author's macOS or Windows, and fails on Linux, where hosted agents run. Outside
    a link, a product such as Chart.js and a file of the user's project are left alone.
    """
    miscased = (r for r in _unresolved(skill, context) if r.actual and _means_the_skills_file(r))
    for references in _by_path(miscased):
        first = references[0]
        fix = f"Write {code(first.actual or '')}."
        edits = tuple(
            Edit(r.match.start, r.match.end, r.actual)
            for r in _certain_paths(references)
            if r.actual
            and r.actual.casefold() == r.match.text.casefold()
            and not has_twins(r, context)
        )
        yield Problem(_miscased(first), fix, first.match.span, subject=first.path, edits=edits)


def _means_the_skills_file(reference: Reference) -> bool:
    match = reference.match
    if reference.is_link:
        return True
    if is_example(reference.match) or is_not_there_yet(match):
        return False
    if _IN_URL_OR_COMMENT.search(match.before):
        return False
    if "/" in match.text:
        return True
    if _PRODUCT.fullmatch(match.text):
        return _IS_RUN.search(match.before) is not None
    if _COMMON_NAME.fullmatch(match.text):
        return _is_pointed_at(reference) and not _may_be_the_users(reference)
    return _is_pointed_at(reference) or not _may_be_the_users(reference)


def _is_pointed_at(reference: Reference) -> bool:
    """Whether the text says to read this file, and names no place where it is."""
    match = reference.match
    return bool(_POINTS_AT.search(match.before)) and not _SAYS_WHERE.match(match.after)


def _may_be_the_users(reference: Reference) -> bool:
    return bool(_NOT_THE_SKILLS.search(f"{reference.match.before} {reference.match.after}"))


def _certain_paths(references: Sequence[Reference]) -> list[Reference]:
    """Those of one path's mentions that can be nothing but the skill's own file."""
    certain = []
    named_pages = []
    for reference in references:
        match = reference.match
        if _IN_URL_OR_COMMENT.search(match.before):
            continue
        if reference.is_link or match.text[0] in "${<":
            certain.append(reference)
        elif _may_be_the_users(reference) or _SAYS_WHERE.match(match.after):
            continue
        elif "/" in match.text:
            certain.append(reference)
        elif match.text.lower().endswith(".md") and not _COMMON_NAME.fullmatch(match.text):
            named_pages.append(reference)
    return certain + named_pages if any(map(_is_pointed_at, named_pages)) else certain
