"""A user's pattern, in the syntax of the runner that it was written for, and a user's glob."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Literal

from skill_evals.util.paths import composed
from skill_evals.util.regex import lazy
from skill_evals.util.text import code
from skill_evals.util.user_regex import PatternError, compiled, match_offsets

Syntax = Literal["python", "javascript", "go", "literal"]

_LEADING_FLAGS = lazy(r"\(\?([ims]+)\)")
_JS_TOKEN = lazy(
    r"(?s)\\(?:[upP]\{[\w=]+\}|k<\w+>|c[A-Za-z]|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w"
    r"|u[0-9A-Fa-f]{4}|x[0-9A-Fa-f]{2}|.)|\{\d+(?:,\d*)?\}|\[\^?|."
)
_GO_TOKEN = lazy(
    r"(?s)\\Q.*?(?:\\E|\Z)|\\x\{[0-9A-Fa-f]+\}|\\.|\(\?[a-zA-Z-]+[:)]|\[:\^?\w+:\]|\[\^?\]?|."
)
_GLOB_TOKEN = lazy(r"(?s)\*\*+/?|\[!?[^\]/!][^\]/]{0,200}\]|\{[^{},]*,[^{}]*\}|.")
_ATOM = lazy(r"(?s)\\.|\[(?:\\.|[^\\\]]){0,200}\]|\.")
_LOOKAHEADS = r"(?:\(\?=\.\*(?:[^()|]|(\((?:[^()]|(?1))*+\)))*+\))++(?:\.\*)?"
_LINE_ENDS = r"\n\r\u2028\u2029"
# In JavaScript and Go these know only ASCII. Each is the inside of a class.
_ASCII_CLASSES = {
    r"\d": "0-9",
    r"\D": r"\x00-/:-\U0010ffff",
    r"\w": "0-9A-Z_a-z",
    r"\W": r"\x00-/:-@\[-\^`\{-\u012f\u0132-\u017e\u0180-\u2129\u212b-\U0010ffff",
}
_ASCII_EDGES = {r"\b": r"(?a:\b)", r"\B": r"(?a:\B)"}


@dataclass(frozen=True)
class Pattern:
    """A regular expression, or with the syntax `literal` a text to be found as it is.

    `flags` has any of `i`, `m` and `s`. JavaScript's `g`, `u` and `d` may be left in.
    """

    text: str
    flags: str = ""
    syntax: Syntax = "python"

    @property
    def shown(self) -> str:
        """The pattern in a label."""
        flags = "".join(flag for flag in "ims" if flag in self.flags)
        return code(self.text, 10_000) + (f" (flags {flags})" if flags else "")

    @property
    def fault(self) -> str | None:
        """Why it cannot be used, continuing "the pattern ...". None if it can."""
        try:
            compiled(self._translated, ignore_case=False)
        except PatternError as error:
            return str(error)
        return None

    def offsets(self, text: str) -> list[int]:
        """Where each match starts. Raises PatternError, as when it takes too long."""
        return match_offsets(self._translated, text, ignore_case=False)

    def first_offset(self, text: str) -> int | None:
        """Where the first match starts, if there is one. Raises PatternError."""
        pattern = rf"\A(?:{self._translated})" if self._only_looks_ahead else self._translated
        return next(iter(match_offsets(pattern, text, ignore_case=False, most=1)), None)

    @cached_property
    def _only_looks_ahead(self) -> bool:
        """Whether it is `(?=.*a)(?=.*b)`, the usual way to ask for several things in any order.

        That matches at the start or nowhere, and to try each place takes seconds on a long answer.
        """
        if self.syntax == "literal" or "(?=" not in self.text:
            return False
        leading = _LEADING_FLAGS.match(self.text)
        crosses_lines = "s" in self.flags or (leading and "s" in leading[1])
        anything = (r"[\s\S]", r"[\S\s]", "." if crosses_lines else "")
        text = self.text[leading.end() if leading else 0 :]
        outline = _ATOM.sub(lambda atom: "." if atom[0] in anything else "x", text)
        return bool(compiled(_LOOKAHEADS).fullmatch(outline))

    @cached_property
    def _translated(self) -> str:
        if unknown := set(self.flags) - set("imsgud"):
            raise PatternError(f"has the flag {code(min(unknown))}, which is not supported")
        text = self.text
        flags = self.flags
        if self.syntax == "literal":
            text = re.escape(text)
        elif self.syntax == "go":
            text = "".join(_from_go(text, flags))
        elif self.syntax == "javascript":
            if leading := _LEADING_FLAGS.match(text):
                text = text[leading.end() :]
                flags += leading[1]
            text = "".join(_from_javascript(text, flags))
        inline = "".join(flag for flag in "ims" if flag in flags)
        return f"(?{inline}){text}" if inline else text


def _from_javascript(text: str, flags: str) -> Iterator[str]:
    """The pattern's tokens, with the meaning that JavaScript gives them."""
    outside = _ASCII_EDGES | {name: f"[{inside}]" for name, inside in _ASCII_CLASSES.items()}
    outside |= {
        ".": "." if "s" in flags else f"[^{_LINE_ENDS}]",
        "^": f"(?<![^{_LINE_ENDS}])" if "m" in flags else r"\A",
        "$": f"(?![^{_LINE_ENDS}])" if "m" in flags else r"\Z",
        "{": r"\{",
    }
    opened: list[str] = []  # the class that is being read
    for token in _JS_TOKEN.findall(text):
        if opened and token == "]":
            whole = "".join([*opened, token])
            yield {"[]": "(?!)", "[^]": "(?s:.)"}.get(whole, whole)
            opened = []
        elif opened and token.startswith("["):
            opened.append(re.escape(token))
        elif opened:
            opened.append(_ASCII_CLASSES.get(token) or _javascript_escape(token, flags))
        elif token.startswith("["):
            opened = [token]
        else:
            yield outside.get(token) or _javascript_escape(token, flags)
    yield from opened


def _javascript_escape(token: str, flags: str) -> str:
    if not (token.startswith("\\") and token[1:2].isalpha()):
        return token
    letter, rest = token[1], token[2:]
    if letter in "upP" and rest.startswith("{"):
        if "u" not in flags:
            return letter + (rest if rest[1:-1].isdigit() else re.escape(rest))
        return f"\\U{rest[1:-1]:0>8}" if letter == "u" else token
    if letter == "u" and "\\" in rest and re.fullmatch(r"[0-9A-Fa-f\\u]+", rest):
        return bytes.fromhex(rest.replace("\\u", "")).decode("utf-16-be")
    if letter == "k" and rest:
        return f"(?P={rest[1:-1]})"
    if letter == "c" and rest:
        return f"\\x{ord(rest) % 32:02x}"
    return token if rest or letter in "bfnrsStv" else letter


def _from_go(text: str, flags: str) -> Iterator[str]:
    """The pattern's tokens, with the meaning that Go's RE2 gives them."""
    is_multiline = "m" in flags
    in_class = False
    for token in _GO_TOKEN.findall(text):
        if token.startswith(r"\Q"):
            yield re.escape(token[2:].removesuffix(r"\E"))
        elif token.startswith(r"\x{"):
            yield f"\\U{token[3:-1]:0>8}"
        elif in_class:
            in_class = not token.endswith("]") or token.startswith(("[:", "\\"))
            yield _ASCII_CLASSES.get(token, token)
        elif token in _ASCII_CLASSES:
            yield f"[{_ASCII_CLASSES[token]}]"
        elif token == r"\z" or (token == "$" and not is_multiline):
            yield r"\Z"
        else:
            in_class = token.startswith("[") and not token.startswith("[:")
            if token.startswith("(?") and "m" in token:
                is_multiline = "m" in token.partition("-")[0]
            yield _ASCII_EDGES.get(token, token)


def matching_paths(glob: str, paths: Iterable[str]) -> list[str]:
    """The paths that a glob matches, or that are written just like it. Raises PatternError."""
    glob = composed(glob.removeprefix("./"))
    names = list(paths)
    texts = list(map(composed, names))
    starts = dict(
        zip(accumulate((len(text) + 1 for text in texts), initial=1), names, strict=False)
    )
    pattern = rf"(?<=\x00)(?:{re.escape(glob)}|{_from_glob(glob)})(?=\x00)"
    found = match_offsets(pattern, "\0".join(["", *texts, ""]), ignore_case=False)
    return [starts[at] for at in found if at in starts]


def _from_glob(glob: str) -> str:
    parts = []
    for token in _GLOB_TOKEN.findall(glob):
        if token.startswith("**"):
            parts.append(r"(?:[^\x00]*/)?" if token.endswith("/") else r"[^\x00]*")
        elif token in ("*", "?"):
            parts.append(r"[^/\x00]*" if token == "*" else r"[^/\x00]")
        elif len(token) == 1:
            parts.append(re.escape(token))
        elif token.startswith("{"):
            parts.append(f"(?:{'|'.join(map(_from_glob, token[1:-1].split(',')))})")
        else:
            parts.append(_from_glob_class(token[1:-1]))
    return "".join(parts)


def _from_glob_class(inside: str) -> str:
    """A backward range stands for its three characters, as in the file `[user-id].tsx`."""
    pieces = re.findall(r"(?s).-.|.", inside.removeprefix("!"))
    members = "".join(
        f"{re.escape(piece[0])}-{re.escape(piece[2])}"
        if len(piece) == 3 and piece[0] <= piece[2]
        else re.escape(piece)
        for piece in pieces
    )
    return rf"[^/\x00{members}]" if inside.startswith("!") else f"[{members}]"
