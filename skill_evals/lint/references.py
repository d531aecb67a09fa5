"""The files that a body points to, and which of them are not there.

The body is that of a SKILL.md, or of one of the skill's pages.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.lint.context import Context
from skill_evals.lint.prose import BodyMatch, body_matches
from skill_evals.util.paths import composed, is_within, upwards
from skill_evals.util.regex import lazy

BUNDLES = ("references", "reference", "scripts", "assets", "resources", "examples", "templates")

_SKILL_VARIABLES = r"\{baseDir\}|\$\{?(?:CLAUDE_)?SKILL_DIR\}?|<skill-dir>"
VARIABLE = lazy(rf"(?:{_SKILL_VARIABLES}|(\$\{{?CLAUDE_PLUGIN_ROOT\}}?))/")
_LINK = lazy(
    r"\]\((?!https?:|#)[ \t]*(<[^<>\n]{1,300}>(?=[ )])|(?:[^()\s]|\([^()\s]*\)){1,300})"
    r"(?:[ \t]+[\"'][^\n]{0,200}?)?[ \t]*\)"
)
_DEFINITION = lazy(r"\]:[ \t]+(?!https?:|#)([^\s<>]{1,300}\.\w+)(?=[ \t]*(?:[\r\n\"]|\Z))")
_DEFINITION_START = lazy(r" {0,3}\[[^^\]]")
# Each starts with a fixed character, which lets the search skip ahead, and is bounded, which keeps
# the search linear.
_AFTER_SLASH = lazy(
    r"/(?:[\w.+@-]{1,80}/){0,9}[\w+@-][\w.+@-]{0,120}\.[A-Za-z]\w{0,7}(?![\w/*<{$\[-]|\.\w)"
)
_PATH_START = lazy(
    rf"(?<![\w./\\~$}}>:@-])(?:{VARIABLE.pattern[:-1]}|(?:\./)?(?:{'|'.join(BUNDLES)}))$"
)
_BEFORE_SLASH = (*BUNDLES, ".", "}", ">", "DIR", "ROOT")
_FILE_NAME = lazy(r"(?<![\w.+@/-])[\w.+@/-]{1,300}\.\w{1,10}")
_NAME_START = lazy(r"(?<![\w./\\-])")
_SCHEME = lazy(r"[A-Za-z][A-Za-z0-9+.-]*:|[/~]")
# A link to a bare name of this kind means a file beside SKILL.md. Any repository has a README.
_SIBLING = lazy(
    r"(?i)(?!(?:readme|changelog|contributing|license|security|agents|claude|code_of_conduct)\.)"
    r"[^/]+\.(?:md|txt|py|sh|js|ts|json|ya?ml)"
)
PLACEHOLDER = lazy(
    r"(?i)[<>{}$*\[\]|]|\.\.\.|…|path/to|(?:^|[/_-])(?:foo|bar|xx+|your|my|some|name|file|filename|[xyn])(?:[._/-]|$)|YYYY|X\.Y"
)


class Reference(NamedTuple):
    """A path that does not resolve as written.

    `actual` is its spelling on disk, if it differs only in letter case. `is_bundled` means that it
    plainly stands for a file of the skill or its plugin.
    """

    match: BodyMatch
    path: str
    is_link: bool
    is_bundled: bool
    actual: str | None


def unresolved(skill: Skill, context: Context) -> list[Reference]:
    """The body's links and paths that do not resolve, outside code blocks and comments."""
    found = []
    targets = list(links(skill))
    linked = {match.end for match, _ in targets}
    named = (*_paths(skill), *_miscased_names(skill))
    mentions = [(m, m.text) for m in named if m.end not in linked and not _is_link_text(m)]
    for match, path in targets + mentions:
        reference = _if_unresolved(match, path, match.end in linked, context)
        if reference and match.example is None:
            found.append(reference)
    return sorted(found, key=lambda reference: reference.match.start)


def named_paths(skill: Skill) -> set[str]:
    """All in a skill's text that could be a file's path from its folder, whether it is or not."""
    written = [path for _, path in links(skill)] + _FILE_NAME.findall(skill.source.text)
    return {VARIABLE.sub("", path).lstrip("/") for path in written}


def _is_link_text(match: BodyMatch) -> bool:
    """Whether a path is only the text of a link."""
    return match.skill.source.text.startswith(("](", "`]("), match.end)


def links(skill: Skill) -> Iterator[tuple[BodyMatch, str]]:
    """The target of each link to a file, as it is written and as a path."""
    definitions = [
        m for m in body_matches(skill, _DEFINITION, 1) if _DEFINITION_START.match(m.before)
    ]
    for match in body_matches(skill, _LINK, 1) + definitions:
        inner = match.text[1:-1] if match.text[0] + match.text[-1] == "<>" else match.text
        written = re.split("[#?]", inner)[0]
        start = match.start + match.text.index(written)
        if (
            written
            and not _SCHEME.match(written)
            and "[" in match.before
            and not match.in_code_span
        ):
            yield BodyMatch(skill, start, start + len(written)), _unescaped(written)


def _unescaped(target: str) -> str:
    if "%" in target:
        from urllib.parse import unquote

        target = unquote(target)
    return target.replace("\\_", "_")


def _paths(skill: Skill) -> Iterator[BodyMatch]:
    text = skill.source.text
    for tail in body_matches(skill, _AFTER_SLASH):
        if not text.endswith(_BEFORE_SLASH, 0, tail.start):
            continue
        # `./scripts/x.py` matches from its first slash.
        for slash in (tail.start, text.find("/", tail.start + 1, tail.end)):
            if slash > 0 and (start := _PATH_START.search(text, max(slash - 24, 0), slash)):
                yield BodyMatch(skill, start.start(), tail.end)
                break


def _miscased_names(skill: Skill) -> Iterator[BodyMatch]:
    """Bare names of the skill's own files, in another letter case: FORMS.md for forms.md."""
    names = {n.lower() for n in skill.entries if "." in n[1:]} - {SKILL_FILE.lower()}
    if not names:
        return
    # One search for the endings serves any number of names.
    endings = "|".join(sorted({re.escape(name.rpartition(".")[2]) for name in names}))
    lengths = sorted(set(map(len, names)), reverse=True)
    text = skill.source.text
    pattern = re.compile(rf"\.(?i:{endings})(?![\w/-]|\.\w)")
    for ending in body_matches(skill, pattern):
        end = ending.end
        for start in (end - length for length in lengths if length <= end):
            if text[start:end].lower() in names and _NAME_START.match(text, start):
                if text[start:end] not in skill.entries:
                    yield BodyMatch(skill, start, end)
                break


def _if_unresolved(
    match: BodyMatch, written: str, is_link: bool, context: Context
) -> Reference | None:
    skill = match.skill
    variable = VARIABLE.match(written)
    prefix = variable.group() if variable else ""
    path = written.removeprefix(prefix)
    start = start_of(skill, written, context) if variable or is_link else skill.folder
    if start is None:
        return None
    actual = _on_disk(skill, start, path, context)
    if actual == path:
        return None
    if actual is None and PLACEHOLDER.search(path):
        return None
    may_be_elsewhere = actual is None or not (is_link or variable)
    if may_be_elsewhere and is_elsewhere(skill, path, context):
        return None
    target = os.path.normpath(os.path.join(start, path))
    if actual is None and not is_within(target, context.root):
        return None  # outside the project, nothing is known
    first = path.removeprefix("./").partition("/")[0]
    is_sibling = is_link and _SIBLING.fullmatch(path.removeprefix("./")) is not None
    starts_in_bundle = bool(variable) or first in BUNDLES or first in skill.entries or is_sibling
    is_bundled = starts_in_bundle and is_within(target, start)
    shown = prefix + path.removeprefix("./")
    return Reference(match, shown, is_link, is_bundled, actual and prefix + actual)


def start_of(skill: Skill, written: str, context: Context) -> str | None:
    """The folder that a link's path starts from. None for the plugin of a skill that has none."""
    variable = VARIABLE.match(written)
    if variable and variable.group(1):
        plugin = context.placement(skill).plugin
        return plugin.folder if plugin else None
    return skill.folder if variable else os.path.dirname(skill.path)


def _on_disk(skill: Skill, folder: str, path: str, context: Context) -> str | None:
    """The path in its letter case on disk. Folders are listed, since some disks ignore case."""
    parts = []
    for part in path.split("/"):
        if part in ("", ".", ".."):
            folder = os.path.dirname(skill.tree.resolve(folder)) if part == ".." else folder
            parts.append(part)
            continue
        entries = context.listing(skill, folder)
        name = part if part in entries else context.spelling(skill, folder, part)
        if name is None:
            return None
        folder = os.path.join(folder, name)
        if entries[name] == "link" and not skill.tree.exists(folder):
            return None
        parts.append(part if composed(name) == composed(part) else name)
    return "/".join(parts)


def has_twins(reference: Reference, context: Context) -> bool:
    """Whether the path could stand for several files, whose names differ only in letter case."""
    skill = reference.match.skill
    actual = reference.actual or ""
    variable = VARIABLE.match(actual)
    plugin = context.placement(skill).plugin
    folder = plugin.folder if plugin and variable and variable.group(1) else skill.folder
    for part in actual[variable.end() if variable else 0 :].split("/"):
        if part.casefold() in _twins(skill, folder, context):
            return True
        folder = os.path.normpath(os.path.join(folder, part))
    return False


@lru_cache(maxsize=16)
def _twins(skill: Skill, folder: str, context: Context) -> set[str]:
    names = Counter(name.casefold() for name in context.listing(skill, folder))
    return {name for name, uses in names.items() if uses > 1}


def is_elsewhere(skill: Skill, path: str, context: Context) -> bool:
    """Whether the path resolves from a folder above, such as the plugin's or the repository's."""
    top = skill.folder if path.startswith("..") else context.root
    folders = (f for f in upwards(os.path.dirname(skill.path)) if is_within(f, top))
    return any(_on_disk(skill, folder, path, context) == path for folder in folders)
