"""Files that list all the skills of a folder, and so should list a new one."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator

from skill_evals.catalog.listing import switch
from skill_evals.catalog.selection import Selection
from skill_evals.catalog.skill import Skill
from skill_evals.check.tracked_text import WORD, is_installer
from skill_evals.documents.source import Source
from skill_evals.lint.rule import Problem
from skill_evals.lint.rules.siblings.names import names_of
from skill_evals.util.paths import is_within
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, count
from skill_evals.vcs.comparison import Comparison

_README = lazy(r"(?i)readme\b.*|(?:agents|claude|gemini|skills|catalog)\.md|llms\.txt")
_MARKS = ("`", "*", "[", "/", '"', "| ", "- ", "# ", ":")
_FEWEST = 2  # siblings that make a list
_FEWEST_ELSEWHERE = 4  # in a file that is not above them


class SkillLists:
    """The new skills of each folder, with the siblings that they had. Search for `words`."""

    def __init__(
        self, selection: Selection, comparison: Comparison, added: Iterable[Skill]
    ) -> None:
        self._new: dict[str, list[Skill]] = defaultdict(list)
        for skill in added:
            if skill not in comparison.renamed and not _is_kept_back(skill):
                self._new[os.path.dirname(skill.folder)].append(skill)
        self._siblings: dict[str, list[set[str]]] = {}
        self._folders_by_word = defaultdict(list)
        for folder in self._new:
            paths = (
                os.path.join(folder, name) for name in sorted(selection.finder.tree.entries(folder))
            )
            skills = filter(None, map(selection.finder.skill_at, paths))
            old = [s for s in skills if comparison.before(s) and not _is_kept_back(s)]
            if len(old) >= _FEWEST:
                self._siblings[folder] = list(map(names_of, old))
                for word in max(self._siblings[folder], key=lambda names: min(map(len, names))):
                    self._folders_by_word[word].append(folder)
        self.words = set(self._folders_by_word)

    def missing_from(self, path: str, source: Source) -> Iterator[Problem]:
        """One problem for each new skill that this file should name."""
        installs = is_installer(path)
        if not self.words or not (installs or _README.fullmatch(os.path.basename(path))):
            return
        text = source.text
        words = set(WORD.findall(text))
        listed: dict[str, int] = {}
        for word in WORD.finditer(text):  # in prose, a name of one word may be just that
            if installs or "-" in word[0] or text.endswith(_MARKS, 0, word.start()):
                listed.setdefault(word[0], word.start())
        folders = {f for word in self.words & listed.keys() for f in self._folders_by_word[word]}
        for folder in sorted(folders):
            siblings = self._siblings[folder]
            is_above = is_within(os.path.realpath(folder), os.path.dirname(path))
            if len(siblings) < _FEWEST_ELSEWHERE and not (is_above or installs):
                continue
            if any(names.isdisjoint(listed) for names in siblings):
                continue
            last = max(min(listed[n] for n in names if n in listed) for names in siblings)
            loss = "the installer does not know of it" if installs else "readers do not learn of it"
            for skill in self._new[folder]:
                if names_of(skill).isdisjoint(words):
                    message = (
                        f"this names all {count(len(siblings), 'sibling')} of the new skill "
                        f"{code(skill.name)} and leaves it out, so {loss}"
                    )
                    yield Problem(
                        message, "Add it.", source.span(last), subject=skill.name, path=path
                    )


def _is_kept_back(skill: Skill) -> bool:
    """Whether the skill is a template, or marked so that installers do not offer it."""
    is_internal = switch(skill.fields.get("metadata", "internal"))
    return (
        skill.name.startswith(("_", "."))
        or "template" in skill.name.split("-")
        or bool(is_internal)
    )
