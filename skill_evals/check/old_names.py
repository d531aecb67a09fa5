"""Where the names of removed and renamed skills are still used."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.documents.source import Source
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem
from skill_evals.lint.rules.siblings.names import RepositoryNames, names_of
from skill_evals.lint.rules.siblings.unknown import FORMER
from skill_evals.model.findings import Finding
from skill_evals.model.skill_names import BUILT_IN, WELL_KNOWN
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, count
from skill_evals.vcs.comparison import Comparison

WORD = lazy(r"\w+(?:-\w+)*")
_PLUGIN = lazy(r"(?<![\w-])([a-z][\w-]*):$")
_URL = lazy(r"\w://\S*$")
_PATH = lazy(r"[\w.@~/-]*/$")
_TELLS_OF_CHANGE = lazy(rf"(?i){FORMER}|\b(?:removed|deleted|moved|migrat\w+|was|now)\b")
_AS_SKILL_BEFORE = lazy(
    r"(?i)(?:\bSkill\((?:skill: )?[\"']?|--skills?[ =][\"']?|\bskills?[\"']?: \[?[\"']?"
    r"|\bskill [`\"]|\b(?:run|invoke|use|type) `?[/$])$"
)
_AS_SKILL_AFTER = lazy(r"[`*\"']{1,3} skill\b")
_MARK_BEFORE = lazy(
    r"(?i)(?:[`*\"'\[(|=@$/]|^\s*(?:[-*+|│├└─ ]+|\d+\.)? ?|\b(?:see|use|invoke|to) |\| )$"
)
_OPENS_ITEM = lazy(r"\s*(?:[-*+|]|\d+\.) +[`*\[/]{1,4}$")
_REACH = 200


class _Old(NamedTuple):
    """A name that a skill had. If something else `is_still` called so, only its prefix is stale."""

    skill: Skill
    plugin: str
    successor: str | None
    is_still: bool


class OldNames:
    """The names that skills had at the base, and that nothing has now. Search for `words`."""

    def __init__(self, selection: Selection, comparison: Comparison) -> None:
        self._names = RepositoryNames(Context(selection.settings, selection.found, selection.root))
        self._old: dict[str, list[_Old]] = defaultdict(list)
        successors = {old: new for new, old in comparison.renamed.items()}
        for skill in (*comparison.deleted, *successors):
            new = successors.get(skill)
            plugin = comparison.plugins_before.above(skill)
            prefix = plugin.name.lower() if plugin else ""
            for name in names_of(skill):
                is_still = self._names.defines(name)
                if not is_still or (prefix and not self._has(prefix, name)):
                    successor = new and selection.found.label(new)
                    now = new and selection.found.plugin(new)
                    if is_still and new:
                        successor = f"{now.name}:{new.name}" if now else new.name
                    self._old[name].append(_Old(skill, prefix, successor, is_still))
        self.words = set(self._old)

    def left_in(self, path: str, source: Source, reported: Sequence[Finding]) -> Iterator[Problem]:
        """One problem for each old name in a file, unless a finding there has it already."""
        text = source.text
        places: dict[str, list[tuple[re.Match[str], _Old]]] = defaultdict(list)
        for word in WORD.finditer(text) if self._old else ():
            for old in self._old.get(word[0], ()):
                if self._is_use(word, old, path):
                    places[word[0]].append((word, old))
                    break
        said = {word for f in reported for word in WORD.findall(f"{f.subject} {f.message}")}
        for name, uses in places.items():
            if name in said:
                continue
            word, old = uses[0]
            more = f", here and in {count(len(uses) - 1, 'more place')}" if uses[1:] else ""
            shown = code(f"{old.plugin}:{name}" if old.is_still else name)
            if old.successor:
                message = f"the skill {shown} is now {code(old.successor)}"
                fix = f"Write the new name{more}."
            else:
                message = f"the skill {shown} was removed"
                fix = f"Remove the reference, or name what replaces it{more}."
            message += ", so whoever follows this finds nothing"
            yield Problem(message, fix, source.span(*word.span()), subject=name)

    def _has(self, plugin: str, name: str) -> bool:
        return plugin in self._names.plugins and name in self._names.in_plugin(plugin)

    def _is_use(self, word: re.Match[str], old: _Old, path: str) -> bool:
        """Whether this word stands for the skill, in a line that takes it to be there."""
        name = word[0]
        text = word.string
        before = re.split(r"[\r\n]", text[max(word.start() - _REACH, 0) : word.start()])[-1]
        after = re.split(r"[\r\n]", text[word.end() : word.end() + _REACH])[0]
        others = set(WORD.findall(f"{before} {after}"))
        if _TELLS_OF_CHANGE.search(f"{before[-80:]} {after[:80]}") or _URL.search(before):
            return False
        if plugin := _PLUGIN.search(before):
            return plugin[1] == old.plugin and not self._has(old.plugin, name)
        if old.is_still or (old.successor in others and not before.endswith("[")):
            return False
        if re.match(r"\.\w", after) or before.endswith(("-", ".")):  # a file, a host or an option
            return False
        folders = _PATH.search(before)
        if folders and folders[0] != "/":
            return self._is_its_folder(folders[0], name, old, path)
        if _AS_SKILL_BEFORE.search(before) or _AS_SKILL_AFTER.match(after):
            return name not in BUILT_IN
        if name in BUILT_IN:
            return False
        has_company = any("-" in other and self._names.is_skill(other) for other in others)
        if "-" not in name or name in WELL_KNOWN:
            is_set_off = before.endswith(("`", '"', "*", "[")) and after.startswith(
                ("`", '"', "*", "]")
            )
            return is_set_off and (has_company or self._is_in_list(word, before))
        return has_company or after.startswith(" skill") or bool(_MARK_BEFORE.search(before))

    def _is_its_folder(self, folders: str, name: str, old: _Old, path: str) -> bool:
        """Whether a path leads to where the skill was, or to where it would be installed."""
        if os.path.exists(os.path.join(os.path.dirname(path), folders, name)):
            return False
        parent = os.path.basename(folders.rstrip("/"))
        return parent in ("skills", "..", ".", os.path.basename(os.path.dirname(old.skill.folder)))

    def _is_in_list(self, word: re.Match[str], before: str) -> bool:
        """Whether the word opens an item, and a skill's name opens the one before or after it."""
        if not _OPENS_ITEM.match(before):
            return False
        near = word.string[max(word.start() - 5 * _REACH, 0) : word.end() + 5 * _REACH]
        items = (WORD.search(line) for line in near.splitlines() if line.startswith(before))
        return any(item and self._names.is_skill(item[0]) for item in items)
