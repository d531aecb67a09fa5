"""The entries of `allowed-tools`, split and matched as Claude Code does it."""

from collections.abc import Iterator
from typing import NamedTuple

from skill_evals.catalog.skill import Skill
from skill_evals.documents.yaml.nodes import Items, Scalar
from skill_evals.model.findings import Span
from skill_evals.util.regex import lazy

# Only a space or a comma ends an entry, and neither does between a `(` and the next `)`.
_ENTRY = lazy(r"(?:[^ ,(]|\([^)]*\)?)+")
_NO_QUOTES = str.maketrans("", "", "\"'")


class Grant(NamedTuple):
    """An entry of `allowed-tools`. `following` is the next one in the same string."""

    text: str
    at: Span
    following: str = ""

    @property
    def tool(self) -> str:
        """The name before the bracket."""
        return self.text.partition("(")[0]

    @property
    def pattern(self) -> str | None:
        """What is in brackets, if the entry ends with them."""
        has_brackets = "(" in self.text and self.text.endswith(")")
        return self.text[len(self.tool) + 1 : -1].strip() if has_brackets else None


def grants(skill: Skill, key: str = "allowed-tools") -> Iterator[Grant]:
    """The skill's grants, or the like under another key, from a string or a list of strings."""
    node = skill.fields.get(key)
    for item in node.items if isinstance(node, Items) else [node]:
        if not isinstance(item, Scalar) or not item.text:
            continue
        entries = split_entries(item.text)
        searched_to = item.start
        for entry, following in zip(entries, [*entries[1:], ""], strict=False):
            start = skill.source.text.find(entry, searched_to, item.end)
            if start < 0:  # folded or escaped, and then the rest is not searched for either
                searched_to = item.end
                yield Grant(entry, item.span, following)
            else:
                searched_to = start + len(entry)
                yield Grant(entry, skill.source.span(start, searched_to), following)


def split_entries(text: str) -> list[str]:
    """The entries of one string."""
    return [entry.strip() for entry in _ENTRY.findall(text) if entry.strip()]


def covers(grant: Grant, command: str) -> bool:
    """Whether a grant approves a simple command. Quotes are left out of the comparison."""
    if grant.text == "Bash":
        return True
    if grant.tool != "Bash" or grant.pattern is None:
        return False
    pattern = grant.pattern.translate(_NO_QUOTES) or "*"
    command = command.translate(_NO_QUOTES)
    if pattern.endswith((":*", " *")):
        return _matches(pattern[:-2], command) or _matches(f"{pattern[:-2]} *", command)
    return _matches(pattern, command)


def _matches(pattern: str, text: str) -> bool:
    from fnmatch import fnmatchcase

    return fnmatchcase(text, pattern.replace("[", "[[]").replace("?", "[?]"))
