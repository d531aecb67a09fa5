"""Databricks SQL as text: its tokens, its statements, and names that are safe to put in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from skill_evals.util.regex import lazy

_TOKEN = lazy(
    r"""(?sx)
    (?P<comment>--[^\n]*|/\*)
    |(?P<string>[rR]'[^']*'|[rR]"[^"]*"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")
    |(?P<tag>\$(?:[A-Za-z_]\w*)?\$)
    |(?P<name>`(?:[^`]|``)*`)
    |(?P<open>(?:[rR]?['"]|`).*)
    |(?P<word>\w+)
    |(?P<sign>\|>|\.\.\.|\S)
    """
)
_DOLLAR_TAG = lazy(r"\$(\w*)(?=\$)")
_COMMENT_MARK = lazy(r"/\*|\*/")
_NOT_IN_A_NAME = lazy(r"[./ \x00-\x1f\x7f]")
_LOOPS = frozenset({"IF", "WHILE", "LOOP", "REPEAT", "FOR"})
_MAX_NAME_CHARS = 255


class Token(NamedTuple):
    """A piece of SQL text, and its offset.

    `kind` is comment, string, name, word, sign, or open for a quote or comment with no end.
    """

    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        """The offset after it."""
        return self.start + len(self.text)


@dataclass(frozen=True)
class Statement:
    """One statement without its semicolon. `line` is in the text that it came from."""

    text: str
    line: int
    tokens: tuple[Token, ...]

    @cached_property
    def words(self) -> list[str]:
        """Its keywords, names and signs in upper case. Whatever is quoted is a lone quote mark."""
        return [t.text.upper() if t.kind in ("word", "sign") else "'" for t in self.tokens]

    @cached_property
    def shape(self) -> str:
        """`words` on one line, for patterns that must not see into quotes or comments."""
        return " ".join(self.words)

    def line_of(self, token: Token) -> int:
        """The line of one of its tokens."""
        return self.line + self.text.count("\n", 0, token.start - self.tokens[0].start)


def tokens(text: str) -> Iterator[Token]:
    """The tokens of a text, comments included."""
    last_tags = {f"${tag[1]}$": tag.start() for tag in _DOLLAR_TAG.finditer(text)}
    at = 0
    while match := _TOKEN.search(text, at):
        kind = match.lastgroup or ""
        at = match.end()
        if match.group() == "/*":
            kind, at = _comment_end(text, match.start())
        elif kind == "tag" and last_tags[match.group()] >= at:
            kind, at = "string", text.index(match.group(), at) + len(match.group())
        elif kind == "tag":
            kind, at = ("open", len(text)) if match.group() == "$$" else ("sign", match.start() + 1)
        yield Token(kind, text[match.start() : at], match.start())


def _comment_end(text: str, start: int) -> tuple[str, int]:
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):  # Spark's comments nest
        depth += 1 if mark.group() == "/*" else -1
        if not depth:
            return "comment", mark.end()
    return "open", len(text)


def split(text: str) -> list[Statement]:
    """The statements of a text. A script's BEGIN ... END is one."""
    found = [token for token in tokens(text) if token.kind != "comment"]
    words = ["", *(token.text.upper() for token in found), ";"]
    statements = []
    first = depth = counted = 0
    line = 1  # at the offset `counted`
    for at in range(len(found) + 1):
        before, word = words[at], words[at + 1]
        if at == len(found) or (word == ";" and not depth):
            if own := tuple(found[first:at]):
                line += text.count("\n", counted, own[0].start)
                counted = own[0].start
                statements.append(Statement(text[own[0].start : own[-1].end], line, own))
            first = at + 1
        elif before == ".":
            continue
        elif word == "BEGIN" and words[at + 2] not in (";", "TRANSACTION", "WORK", ","):
            head = words[first + 1 : min(at, first + 5) + 1]
            if depth or not head or head[1:] == [":"] or "PROCEDURE" in head:
                depth += 1
        elif depth and word == "CASE" and before != "END":
            depth += 1
        elif depth and word == "END" and words[at + 2] not in _LOOPS:
            depth -= 1
    return statements


def quote(*names: str | None) -> str:
    """A dotted name that stays a name, whatever its parts hold. Missing parts are left out."""
    return ".".join(f"`{name.replace('`', '``')}`" for name in names if name is not None)


def unquote(token: Token) -> str:
    """The name that a word or a quoted token spells."""
    if token.kind == "name":
        return token.text[1:-1].replace("``", "`")
    return token.text[1:-1] if token.kind == "string" else token.text


def name_fault(name: str) -> str | None:
    """Why Unity Catalog would refuse this name."""
    if not name or len(name) > _MAX_NAME_CHARS:
        return f"must have 1 to {_MAX_NAME_CHARS} characters"
    if _NOT_IN_A_NAME.search(name):
        return "has a period, a slash, a space or a control character"
    return None
