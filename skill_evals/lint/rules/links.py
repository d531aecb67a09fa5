"""Links and paths that lead to no file."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import Edit
from skill_evals.lint.context import Context
from skill_evals.lint.references import Reference, unresolved
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.model.findings import severities
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, suggest

# Words that make a path a sample, an output or someone else's.
_ONLY_AN_EXAMPLE = lazy(
    r"(?i)\b(?:e\.g\.|for example|for instance|such as|examples?\W*:"
    r"|like\b|would\b|could\b|might\b|optional)"
    r"|例如|比如|示例[:：]|[✅❌]"
)
_NOT_THERE_YET = lazy(
    r"(?i)\b(?:creat|writ|sav|generat|add|put|plac|stor|mov|copy|produc|append|record|emit|scaffold)"
    r"(?:e|es|ed|s|ing|ten)?\b[^.;]{0,60}$|\b(?:project|repo|repository|user)(?:'s|’s)[^.;]{0,30}$|创建|生成|保存|写入"
    r"|\boutputs?(?::| to| in)[^.;]{0,30}$"
)
_MAY_BE_ABSENT = lazy(
    r"(?i)\b(?:if|when|unless|where)\b[^.]{0,60}\b(?:exists?|present|available)\b"
)
_HYPOTHETICAL = lazy(r"[^.;]{0,80}\b(?:would|could)\b")
_PLANNED = lazy(r"(?i)\b(?:planned|deferred|TODO|not yet|coming soon)\b")
# The line that introduces a list can make examples of all its items.
_INTRODUCES_EXAMPLES = lazy(
    r"(?im)^(?!#).*(?:\b(?:move|create|split|extract|for example|e\.g\.)\b|^\W*example\b.*:).*:\W*$"
)
_REFERS_TO = lazy(
    r"(?i)\b(?:see|read|load|open|refer|consult|check|follow|in|from|use)\b[^.;]{0,40}$|参[见考]|详见"
)
_EXAMPLE_HEADING = lazy(r"(?i)\b(?:example|sample|template|anti-pattern)s?\b")
_RESOURCE_HEADING = lazy(r"(?i)resource|reference|asset|script|file")

_TO_SPACES = str.maketrans(dict.fromkeys("`*'\"()[],.:;/", " "))

# Three rules share one search.
_unresolved = lru_cache(maxsize=1)(unresolved)


def _by_path(references: Iterable[Reference]) -> Iterable[list[Reference]]:
    """A path is reported once, however often it is named."""
    groups = defaultdict(list)
    for reference in references:
        groups[reference.path].append(reference)
    return groups.values()


def _missing_file(reference: Reference, message: str, context: Context) -> Problem:
    skill = reference.match.skill
    folder, name = os.path.split(os.path.normpath(os.path.join(skill.folder, reference.path)))
    unused = [entry for entry in context.listing(skill, folder) if entry not in skill.source.text]
    otherwise = "Add the file, correct the path, or remove the mention."
    fix = suggest(name, unused, otherwise, cutoff=0.8)
    return Problem(message, fix, reference.match.span, subject=reference.path)


def _is_example(reference: Reference) -> bool:
    match = reference.match
    line = match.before + match.after
    if _ONLY_AN_EXAMPLE.search(match.before) or _MAY_BE_ABSENT.search(line):
        return True
    above = match.skill.source.text[max(match.start - 600, 0) : match.start]
    *earlier, block = re.split(r"\n[ \t\r]*\n", above)
    if earlier and re.match(r"\s*(?:[-*+]|\d+\.) ", block):
        block = earlier[-1].rpartition("\n")[2] + "\n" + block
    is_planned = _PLANNED.search(above[-120:] + match.after)
    lead_in = block.rpartition("\n")[0]
    return bool(
        is_planned or _HYPOTHETICAL.match(match.after) or _INTRODUCES_EXAMPLES.search(lead_in)
    )


@rule(
    "link-broken",
    severities("error"),
    column="links",
    bad=example(body="See [the field guide](references/fields.md)."),
    good=example(body="Run [the script](scripts/fill.py)."),
)
def link_broken(skill: Skill, context: Context) -> Iterator[Problem]:
    """A link to one of the skill's own files leads nowhere.

    The agent is told to read a file that it cannot open. `{baseDir}`, `${CLAUDE_SKILL_DIR}`,
    `$SKILL_DIR` and `${CLAUDE_PLUGIN_ROOT}` are followed. Links in code and comments are examples.
    """
    for reference, *_ in _by_path(filter(_is_surely_broken, _unresolved(skill, context))):
        message = f"the link to {code(reference.path)} leads nowhere, so no agent can follow it"
        yield _missing_file(reference, message, context)


def _is_surely_broken(reference: Reference) -> bool:
    is_own = reference.is_link and reference.is_bundled and "PLUGIN_ROOT" not in reference.path
    return is_own and reference.actual is None and not _is_example(reference)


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
    """
    missing = [reference for reference in _unresolved(skill, context) if not reference.actual]
    broken = {reference.path for reference in missing if _is_surely_broken(reference)}
    candidates = (r for r in missing if r.path not in broken and not _is_example(r))
    real = (r for r in candidates if (_is_real_link(r) if r.is_link else _is_real_path(r, context)))
    for reference, *_ in _by_path(real):
        message = f"{code(reference.path)} does not exist, so no agent can open it"
        yield _missing_file(reference, message, context)


def _is_real_link(reference: Reference) -> bool:
    match = reference.match
    if not reference.path.endswith((".md", "/")) and not reference.path.startswith(("..", "$")):
        return False  # `[text](url)` and `![alt](image.png)` explain a syntax
    return not _EXAMPLE_HEADING.search(match.skill.heading_above(match.start))


def _is_real_path(reference: Reference, context: Context) -> bool:
    match = reference.match
    if _NOT_THERE_YET.search(match.before) or _names_its_owner(reference, context):
        return False
    heading = match.skill.heading_above(match.start)
    is_listed = _RESOURCE_HEADING.search(heading) is not None
    if _EXAMPLE_HEADING.search(heading) and not is_listed:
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


def _names_its_owner(reference: Reference, context: Context) -> bool:
    """Whether the text speaks of another skill that has this file."""
    match = reference.match
    skill = match.skill
    has_owner = re.search(r"(?i)[\w`*-]+(?:'s|’s)\W{1,4}$|\bskill\W{0,4}$", match.before)
    if has_owner and "this skill" not in f"{match.before} {match.after}".lower():
        return True
    nearby = skill.source.text[max(match.start - 600, 0) : match.end + 200].translate(_TO_SPACES)
    skills_dir = os.path.dirname(skill.folder)
    named = context.listing(skill, skills_dir).keys() & nearby.split()
    siblings = (os.path.join(skills_dir, name) for name in sorted(named - {skill.folder_name}))
    return any(skill.tree.exists(os.path.join(folder, reference.path)) for folder in siblings)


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

    It opens on the author's macOS or Windows, and fails on Linux, where hosted agents run.
    """
    miscased = (
        r
        for r in _unresolved(skill, context)
        if r.actual and (r.is_link or not (_is_example(r) or _NOT_THERE_YET.search(r.match.before)))
    )
    for references in _by_path(miscased):
        first = references[0]
        written = code(first.match.text)
        actual = code(first.actual or "")
        message = f"{written} is spelt {actual} on disk, so agents on Linux cannot open it"
        edits = tuple(
            Edit(r.match.start, r.match.end, r.actual)
            for r in references
            if r.actual and r.actual.casefold() == r.match.text.casefold()
        )
        yield Problem(
            message, f"Write {actual}.", first.match.span, subject=first.path, edits=edits
        )
