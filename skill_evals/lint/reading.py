"""The text files that a skill sends the agent to, directly or through one another."""

import os
from collections import deque
from collections.abc import Iterator
from functools import cache

from skill_evals.catalog.exclusions import NEVER_ENTERED
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.catalog.tree import walk
from skill_evals.documents import limits
from skill_evals.documents.source import DocumentError, Source, decode
from skill_evals.lint.context import Context
from skill_evals.lint.references import BUNDLES
from skill_evals.util.paths import is_within
from skill_evals.util.regex import lazy

_PROSE = (".md", ".mdx", ".mdc", ".markdown", ".txt", ".rst", ".adoc")
_OTHER = "jsonl?|ya?ml|toml|csv|tsv|xml|html?|tmpl|template|j2|sql|py|sh|ps1|[mc]?[jt]s|rb"
_SUFFIX = lazy(rf"\.(?:{'|'.join(suffix[1:] for suffix in _PROSE)}|{_OTHER})(?![\w-]|\.\w)")
# Matched on the reversed text, so that the search can skip from one suffix to the next.
_PATH_BACKWARDS = lazy(r"[\w.+@%/-]*")
_FOLDER_END = lazy(r"/(?![\w.])")
_MAX_PATH = 300


def files_sent_to(skill: Skill, context: Context) -> Iterator[tuple[str, Source]]:
    """Each such file's path and text. One outside the skill is read, but not followed further."""
    text = skill.source.text
    if len(skill.entries) == 1 and "../" not in text and "PLUGIN_ROOT" not in text:
        return  # most skills are one file, which then leads to no other
    seen = {skill.path}
    resolve = cache(skill.tree.resolve)
    waiting = deque([(skill.path, skill.source)])
    while waiting:
        origin, source = waiting.popleft()
        paths = [*_named_files(skill, origin, source.text, context)]
        if origin == skill.path:
            paths += _files_of_named_folders(skill)
        for path in paths:
            if path in seen:
                continue
            folder, name = os.path.split(path)
            # Links can give one file any number of paths.
            if context.listing(skill, folder).get(name) == "file":
                real = os.path.join(resolve(folder), name)
            else:
                real = resolve(path)
            is_new = real not in seen
            seen.update((path, real))
            if not is_new:
                continue
            try:
                source = decode(skill.tree.read(path, limits.SKILL_BYTES), "replace")
            except DocumentError:
                continue
            yield path, source
            if path.endswith(_PROSE) and is_within(path, skill.folder):
                waiting.append((path, source))


def _written_before(text: str, end: int) -> str:
    start = max(end - _MAX_PATH, 0)
    match = _PATH_BACKWARDS.match(text[max(text.rfind(" ", start, end), start) : end][::-1])
    assert match is not None  # it matches nothing at worst
    return match.group()[::-1]


def _named_files(skill: Skill, origin: str, text: str, context: Context) -> Iterator[str]:
    written = dict.fromkeys(_written_before(text, m.end()) for m in _SUFFIX.finditer(text))
    if not written:
        return
    plugin = context.placement(skill).plugin
    starts = [os.path.dirname(origin), skill.folder]
    starts += [os.path.join(skill.folder, name) for name in BUNDLES if name in skill.entries]
    if plugin and "PLUGIN_ROOT" in text:
        starts.append(plugin.folder)
    top = plugin.folder if plugin and is_within(context.root, plugin.folder) else context.root
    listings = {start: context.listing(skill, start) for start in starts}
    for name in written:
        # What is left of `${CLAUDE_SKILL_DIR}/x.md` or `$SKILL_DIR/x.md` stands for `x.md`.
        first, _, rest = name.replace("%20", " ").partition("/")
        is_variable = rest and (not first or first.endswith(("_DIR", "_ROOT")))
        relative = rest if is_variable else name.replace("%20", " ")
        if relative.rpartition("/")[2] == SKILL_FILE:
            continue
        step = relative.partition("/")[0]
        for start, entries in listings.items():
            if step not in entries and step not in (".", ".."):
                continue
            path = os.path.normpath(os.path.join(start, relative))
            folder, file = os.path.split(path)
            if is_within(path, top) and file in context.listing(skill, folder):
                yield path
                break


def _files_of_named_folders(skill: Skill) -> Iterator[str]:
    """The prose in the folders that the skill names as a whole, as in "read all of `rules/`"."""
    folders = {name for name, kind in skill.entries.items() if kind == "folder"} - NEVER_ENTERED
    if not folders:
        return
    text = skill.source.text
    written = {_written_before(text, match.start()) for match in _FOLDER_END.finditer(text)}
    for name in sorted({name.removeprefix("./").lstrip("/") for name in written}):
        if name.partition("/")[0] not in folders or ".." in name:
            continue
        top = os.path.normpath(os.path.join(skill.folder, name))
        for folder, entries in walk(skill.tree, top, is_entered):
            prose = (file for file in sorted(entries) if file.endswith(_PROSE))
            yield from (os.path.join(folder, file) for file in prose if file != SKILL_FILE)


def is_entered(folder: str) -> bool:
    """Whether a folder of a skill may hold its own files, and not those of a tool."""
    return os.path.basename(folder) not in NEVER_ENTERED
