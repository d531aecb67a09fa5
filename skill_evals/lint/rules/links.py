"""Links and paths that lead to no file."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import Edit
from skill_evals.lint.context import Context
from skill_evals.lint.references import Reference, has_twins, unresolved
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
_NOT_IN_NAMES = lazy(r"[^\w.+@-]+")
_JOINERS = lazy(r"[-_ ]")
_MAX_SEARCHES = 20

_TO_SPACES = str.maketrans(dict.fromkeys("`*'\"()[],.:;/", " "))

# Three rules share one search.
_unresolved = lru_cache(maxsize=1)(unresolved)


def _by_path(references: Iterable[Reference]) -> Iterable[list[Reference]]:
    """A path is reported once, however often it is named."""
    groups = defaultdict(list)
    for reference in references:
        groups[reference.path].append(reference)
    return groups.values()


class _Suggestions:
    """For a missing file, the likely one among those beside it that the text never names."""

    def __init__(self, skill: Skill, context: Context) -> None:
        self._skill = skill
        self._context = context
        self._unused: dict[str, dict[str, str]] = {}
        self._searches = 0

    def problem(self, reference: Reference, message: str) -> Problem:
        path = os.path.normpath(os.path.join(self._skill.folder, reference.path))
        folder, name = os.path.split(path)
        unused = self._unused_in(folder)
        self._searches += 1  # each goes through the whole folder, so only the first few get one
        known = list(unused.values()) if self._searches <= _MAX_SEARCHES else []
        if same := unused.get(_letters(name)):
            known = [same]
        otherwise = "Add the file, correct the path, or remove the mention."
        fix = suggest(name, known, otherwise, cutoff=0.8)
        return Problem(message, fix, reference.match.span, subject=reference.path)

    @cached_property
    def _words(self) -> set[str]:
        return {word.rstrip(".") for word in _NOT_IN_NAMES.split(self._skill.source.text)}

    def _unused_in(self, folder: str) -> dict[str, str]:
        if folder not in self._unused:
            self._unused[folder] = {
                _letters(name): name
                for name in sorted(self._context.listing(self._skill, folder))
                if not self._words.issuperset(filter(None, _NOT_IN_NAMES.split(name)))
            }
        return self._unused[folder]


def _letters(name: str) -> str:
    return _JOINERS.sub("", name).casefold()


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
    suggestions = _Suggestions(skill, context)
    for reference, *_ in _by_path(filter(_is_surely_broken, _unresolved(skill, context))):
        message = f"the link to {code(reference.path)} leads nowhere, so no agent can follow it"
        yield suggestions.problem(reference, message)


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
    suggestions = _Suggestions(skill, context)
    for reference, *_ in _by_path(real):
        message = f"{code(reference.path)} does not exist, so no agent can open it"
        yield suggestions.problem(reference, message)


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

    It opens on the author's macOS or Windows, and fails on Linux, where hosted agents run. Outside
    a link, a product such as Chart.js and a file of the user's project are left alone.
    """
    miscased = (r for r in _unresolved(skill, context) if r.actual and _means_the_skills_file(r))
    for references in _by_path(miscased):
        first = references[0]
        written = code(first.match.text)
        actual = code(first.actual or "")
        message = f"{written} is spelt {actual} on disk, so agents on Linux cannot open it"
        edits = tuple(
            Edit(r.match.start, r.match.end, r.actual)
            for r in _certain_paths(references)
            if r.actual
            and r.actual.casefold() == r.match.text.casefold()
            and not has_twins(r, context)
        )
        yield Problem(
            message, f"Write {actual}.", first.match.span, subject=first.path, edits=edits
        )


def _means_the_skills_file(reference: Reference) -> bool:
    match = reference.match
    if reference.is_link:
        return True
    if _is_example(reference) or _NOT_THERE_YET.search(match.before):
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
    pages = []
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
            pages.append(reference)
    return certain + pages if any(map(_is_pointed_at, pages)) else certain
