"""Where the names of removed and renamed skills are still used."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.check.tracked_text import WORD, is_installer
from skill_evals.documents import limits
from skill_evals.documents.source import DocumentError, Source, decode
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem
from skill_evals.lint.rules.siblings.cues import FORMER
from skill_evals.lint.rules.siblings.names import RepositoryNames, names_of
from skill_evals.model.findings import Finding
from skill_evals.model.skill_names import BUILT_IN, WELL_KNOWN
from skill_evals.util.paths import upwards
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, count
from skill_evals.vcs.comparison import Comparison

_LINE_END = lazy(r"[\r\n]")
_PLUGIN = lazy(r"(?<![\w-])(?!skills?:)([a-z][\w-]*):$")
_URL = lazy(r"\w://\S{0,200}$")
_FOLDERS = lazy(r"(?<![\w.@~/-])[\w.@~/-]*/$")
_EXTENSION = lazy(r"\.\w")
_TELLS_OF_CHANGE = lazy(
    rf"(?i){FORMER}|\b(?:is now|removed|deleted|moved|migrated|consolidate[sd])\b"
    r"|\bthere is no\b|\bno such\b|\bdoes(?: not|n't) exist"
)
_DO_OR_DONT = lazy(r"[-* ]*[✅❌]")  # an example of how to write
_HEADING_OF_CHANGE = lazy(
    r"(?i)\n#+ (?:upgrad|migrat(?:ing|ion guide)|breaking|renamed|removed|deprecated|retired"
    r"|change ?log|(?:version |release )?history|release notes|what's new|\[?v?\d+\.\d+\.\d)"
)
_AS_SKILL_BEFORE = lazy(
    r"(?i)(?:\bSkill\((?:skill[:=] ?)?[\"']?|--skills?[ =][\"']?|\bskills?[\"']?: ?\[?[\"']?"
    r"|\bskill [`\"]|\b(?:run|invoke|use|type) `?[/$]|\bfor [^.]{0,150}, see [`*]*)$"
)
_AS_SKILL_AFTER = lazy(r"[`*\"']{1,3} skill\b")
_SET_OFF = lazy(r"(?i)(?:[`*\"'\[(=@$/]|\| |^#+ |\b(?:see|use|invoke) )$")
_AS_ADJECTIVE = lazy(r" (?!skill|and |or |for |to |instead|when |if |first)[a-z]+\b(?![-/])")
_OPENS_ITEM = lazy(r"\s*(?:[-*+|]|\d+\.) +[`*\[/]{1,4}$")
_SERIES_GOES_ON = lazy(r"[`*]*, [`*]*\w+-\w")
_SOURCE_CODE = lazy(r"\.(?:py|[mc]?[jt]sx?|go|rs|java|kt|rb|cs|c|cpp|h|php|swift|css|sql)$")
_QUOTES = ("`", '"', "'", "*", "[", "]")
_REACH = 200  # characters of the line on either side
_SECTION = 3000


class _Old(NamedTuple):
    """A name that a skill had.

    Where it `is_taken` by something else, only its prefix is stale. Where the skill `left_folder`
    behind with other skills in it, the name is still that folder's.
    """

    skill: Skill
    plugin: str
    successor: str | None
    is_taken: bool
    left_folder: bool


class _Use(NamedTuple):
    start: int
    old: _Old


class OldNames:
    """The names that skills had at the base and have no more. Search for `words`."""

    def __init__(self, selection: Selection, comparison: Comparison) -> None:
        self._base = comparison.finder.tree
        self._names = RepositoryNames(Context(selection.settings, selection.found, selection.root))
        self._old: dict[str, list[_Old]] = defaultdict(list)
        successors = {old: new for new, old in comparison.renamed.items()}
        holding = {folder for skill in selection.found.skills for folder in upwards(skill.folder)}
        for skill in (*comparison.deleted, *successors):
            plugin = comparison.plugins_before.above(skill)
            prefix = plugin.name.lower() if plugin else ""
            left_folder = skill.folder in holding
            for name in names_of(skill) - {"skills"}:  # where the file lay right in that folder
                is_taken = self._names.defines(name)
                if is_taken and (not prefix or self._has(prefix, name)):
                    continue
                successor = None
                if new := successors.get(skill):
                    new_plugin = selection.found.plugin(new)
                    is_moved = new_plugin and new_plugin.name.lower() != prefix
                    successor = (
                        f"{new_plugin.name}:{new.name}" if new_plugin and is_moved else new.name
                    )
                self._old[name].append(_Old(skill, prefix, successor, is_taken, left_folder))
        self.words = set(self._old)

    def left_in(
        self, texts: Mapping[str, Source], reported: Mapping[str, Sequence[Finding]]
    ) -> Iterator[Problem]:
        """One problem for each old name in each file, unless a finding there has it already."""
        left = []
        installed = set()  # a skill that an installer has just learnt of now comes from elsewhere
        for path, source in texts.items() if self._old else ():
            uses = self._uses(path, source.text)
            meant = self._newly_written(path, source.text) if uses else set()
            if is_installer(path):
                installed |= meant
            left += [(path, name, uses[name]) for name in uses if name not in meant]
        said = {path: _said(findings) for path, findings in reported.items() if path in texts}
        for path, name, found in left:
            source = texts[path]
            there = said.get(path, set())
            if (None, name) in there or (name in installed and not found[0].old.successor):
                continue
            if new := [use for use in found if (source.span(use.start).line, name) not in there]:
                yield _problem(name, new, source)._replace(path=path)

    def _uses(self, path: str, text: str) -> dict[str, list[_Use]]:
        uses = defaultdict(list)
        for word in WORD.finditer(text):
            olds = (old for old in self._old.get(word[0], ()) if self._is_use(word, old, path))
            if old := next(olds, None):
                uses[word[0]].append(_Use(word.start(), old))
        return uses

    def _newly_written(self, path: str, text: str) -> set[str]:
        """The old names that the change wrote on purpose: more often, or on a line alone."""
        try:
            before = decode(self._base.read(path, limits.SKILL_BYTES), "replace").text
        except DocumentError:
            return set()
        if before == text:
            return set()
        written = set(Counter(WORD.findall(text)) - Counter(WORD.findall(before)))
        for line in set(text.splitlines()) - set(before.splitlines()) if is_installer(path) else ():
            words = WORD.findall(line)
            if not any(map(self._names.is_skill, words)):
                written.update(words)
        return self.words & written

    def _has(self, plugin: str, name: str) -> bool:
        return plugin in self._names.plugins and name in self._names.in_plugin(plugin)

    def _is_use(self, word: re.Match[str], old: _Old, path: str) -> bool:
        """Whether this word stands for the skill, in a line that takes it to be there."""
        name = word[0]
        text = word.string
        before = _LINE_END.split(text[max(word.start() - _REACH, 0) : word.start()])[-1]
        after = _LINE_END.split(text[word.end() : word.end() + _REACH])[0]
        if _is_only_talk(word, before, after) or _URL.search(before):
            return False
        if plugin := _PLUGIN.search(before):
            return plugin[1] == old.plugin and not self._has(old.plugin, name)
        # A line with both names tells of the rename, unless it is a link with a stale text.
        has_both = old.successor in WORD.findall(f"{before} {after}") and not before.endswith("[")
        is_part = _EXTENSION.match(after) or before.endswith(("-", "."))  # of a file or an option
        if old.is_taken or has_both or is_part:
            return False
        if (folders := _FOLDERS.search(before)) and folders[0] != "/":
            return not old.left_folder and _is_its_folder(folders[0], name, old.skill, path)
        if name in BUILT_IN or (old.left_folder and after.startswith("/")):
            return False
        if _AS_SKILL_BEFORE.search(before) or _AS_SKILL_AFTER.match(after):
            return True
        return not old.left_folder and self._is_set_off(word, before, after, path)

    def _is_set_off(self, word: re.Match[str], before: str, after: str, path: str) -> bool:
        """Whether a name that nothing calls a skill is still more than a word of its sentence."""
        others = WORD.findall(f"{before} {after}")
        has_company = any("-" in other and self._names.is_skill(other) for other in others)
        if "-" not in word[0] or word[0] in WELL_KNOWN:
            is_quoted = before.endswith(_QUOTES) and after.startswith(_QUOTES)
            if not (is_quoted or is_installer(path)):
                return False
            return has_company or self._is_among_skills(word, before)
        if after.startswith(" skill"):
            return True
        if is_installer(path) or self._is_among_skills(word, before):
            return True
        # In a skill, a tree of folders or a series of names is an example, unless some are skills.
        is_shown = (not before.strip() and after.startswith("/")) or _SERIES_GOES_ON.match(after)
        if (is_shown and path.endswith(SKILL_FILE)) or _SOURCE_CODE.search(path):
            return has_company
        is_set_off = _SET_OFF.search(before) or after.startswith("/") or not after.strip()
        return not _AS_ADJECTIVE.match(after) and (has_company or bool(is_set_off))

    def _is_among_skills(self, word: re.Match[str], before: str) -> bool:
        """Whether the word opens an item of a list, and a skill's name opens one that is near."""
        if WORD.search(before) and not _OPENS_ITEM.match(before):
            return False
        near = word.string[max(word.start() - 5 * _REACH, 0) : word.end() + 5 * _REACH]
        lines = (line for line in near.splitlines() if line.startswith(before))
        items = (WORD.match(line, len(before)) for line in lines)
        return any(item and self._names.is_skill(item[0]) for item in items)


def _is_only_talk(word: re.Match[str], before: str, after: str) -> bool:
    """Whether the line, or the section that it is in, does not take the name for a live one."""
    if _TELLS_OF_CHANGE.search(f"{before[-80:]} {after[:80]}") or _DO_OR_DONT.match(before):
        return True
    heading = word.string.rfind("\n##", max(word.start() - _SECTION, 0), word.start())
    return heading >= 0 and bool(_HEADING_OF_CHANGE.match(word.string, heading))


def _is_its_folder(folders: str, name: str, skill: Skill, path: str) -> bool:
    """Whether a path leads to where the skill was, or to where it would be installed."""
    if os.path.exists(os.path.join(os.path.dirname(path), folders, name)):
        return False
    parent = os.path.basename(folders.rstrip("/"))
    return parent in ("skills", "..", ".", os.path.basename(os.path.dirname(skill.folder)))


def _said(findings: Sequence[Finding]) -> set[tuple[int | None, str]]:
    """The words of a file's findings with their lines. A subject stands for the whole file."""
    words = {(f.line, word) for f in findings for word in WORD.findall(f.message)}
    return {*words, *((None, finding.subject) for finding in findings)}


def _problem(name: str, uses: Sequence[_Use], source: Source) -> Problem:
    start, old = uses[0]
    more = f", here and in {count(len(uses) - 1, 'more place')}" if uses[1:] else ""
    shown = code(f"{old.plugin}:{name}" if old.is_taken else name)
    if old.successor:
        change = f"is now {code(old.successor)}"
        fix = f"Write the new name{more}."
    else:
        change = "was removed"
        fix = f"Remove the reference, or name what replaces it{more}."
    message = f"the skill {shown} {change}, so whoever follows this finds nothing"
    return Problem(message, fix, source.span(start, start + len(name)), subject=name)
