"""The Markdown files of a skill that it sends the agent to, directly or through each other."""

import os
from collections.abc import Iterable
from functools import cached_property, lru_cache

from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.documents import limits
from skill_evals.documents.frontmatter import Frontmatter
from skill_evals.documents.yaml.nodes import Fields
from skill_evals.lint.references import links
from skill_evals.util.paths import is_within
from skill_evals.util.regex import lazy

_PAGE_ENDING = lazy(r"\.md(?![\w/-]|\.\w)")
_IN_PATHS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.+@/-"
# Their links are those of the document that is made from them, or of the repository.
_NOT_INSTRUCTIONS = lazy(
    r"(?i)template|example|sample|(?:^|/)(?:assets/|fixtures/|(?:changelog|contributing)\.md)"
)


class Page(Skill):
    """A skill with another of its files in place of SKILL.md, so that the same code reads both."""

    @cached_property
    def frontmatter(self) -> Frontmatter:
        """An empty block: all of a page is body."""
        return Frontmatter(Fields(self.source, 0, 0))


@lru_cache(maxsize=1)
def pages(skill: Skill) -> list[Page]:
    """The pages that SKILL.md leads to, the nearest first."""
    found: list[Page] = []
    seen = {skill.path}
    documents = [skill] if len(skill.entries) > 1 else []
    for document in documents:  # which grows
        starts = (os.path.dirname(document.path), skill.folder)
        for name in _markdown_names(document):
            for path in (os.path.normpath(os.path.join(start, name)) for start in starts):
                if path not in seen and len(found) < limits.PAGES and _is_page(skill, path):
                    file_name = path[len(skill.folder) + 1 :]
                    found.append(Page(skill.tree, skill.folder, skill.entries, file_name))
                    documents.append(found[-1])
                seen.add(path)
    return found


def _markdown_names(document: Skill) -> Iterable[str]:
    """All in a text that may be the path of a Markdown file. A variable before it is left off."""
    text = document.source.text
    names: dict[str, None] = {}
    needs_links = "](<" in text
    for ending in _PAGE_ENDING.finditer(text):
        before = text[max(ending.start() - 200, 0) : ending.start()]
        rest = before.rstrip(_IN_PATHS)
        names[before[len(rest) :].lstrip("/") + ".md"] = None
        needs_links |= rest.endswith(("%", "\\")) or not rest[-1:].isascii()
    if needs_links:  # for a name with a space, an accent or an escape
        names |= dict.fromkeys(path for _, path in links(document) if path.endswith(".md"))
    return names


def _is_page(skill: Skill, path: str) -> bool:
    name = path[len(skill.folder) + 1 :].replace(os.sep, "/")
    if not is_within(path, skill.folder) or name.partition("/")[0] not in skill.entries:
        return False
    is_instructions = os.path.basename(path) != SKILL_FILE and not _NOT_INSTRUCTIONS.search(name)
    return is_instructions and skill.tree.exists(path)
