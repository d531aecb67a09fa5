"""Splitting a description into what it claims and what it turns away.

"Not for invoices" and "for invoices, use billing" both hold the word invoices, and neither should
attract a prompt about them.
"""

import re
from collections.abc import Callable, Container
from functools import cache, lru_cache, partial
from typing import NamedTuple

from skill_evals.util.regex import lazy

_SENTENCE_END = lazy(
    r"""(?:(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)|(?<=[.!?]["'”’)]))"""
    r"\s+(?![a-z]+[ ,]+(?:or|and)\b)"
    r"|(?<=[。！？])|(?<!\n)\n+(?=[A-Z])"
)
_REFUSAL = lazy(
    r"\b(?P<verb>(?:do|does|should|must)(?: not|n['’]t)|never|not to) "
    r"(?:be )?(?:use|used|trigger|triggered|invoke|invoked|activate|load|apply)\b"
    r"|\bnot (?:intended |meant |suitable |designed |used )?for\b|\bbut not\b|\bwhen not to use\b"
    r"|\b(?:out of scope|except (?:for|when))\b"
    r"|\b(?:this skill|it) (?:does(?: not|n['’]t)|will not|won['’]t|never)\b"
    r"|(?:^|(?<=; ))\W*(?:not\b(?! only| just)|does(?: not|n['’]t)\b|excludes\b"
    r"|(?:skip|avoid)(?: using)?(?: this skill| this| it)?(?::| (?:only )?(?:when|for|if)\b))"
    r"|不适用|不适合|不要用|不用于|不应用于|请勿",
    re.IGNORECASE,
)
# In "when a hook does not trigger", the verb has a subject of its own and turns nothing away.
_OTHER_SUBJECT = lazy(r"(?i)\b(?!(?:skill|it|this|you|and|but|so|please) $)[a-z]+ $")
# These end their clause, so what they turn away comes before them.
_REFUSAL_LAST = lazy(r"[^；;]*?(?:不要使用|不应使用|使用しない|使わない|対象外)[^；;]*")
_ELSEWHERE = lazy(
    r"(?i)[^;]*\b(?:is|are) (?:out of scope|not covered|not handled|not supported)\b[^;]*"
)
_CLAIM_AGAIN = lazy(
    r"(?:[;；]|\s[—–-]+)\s*(?:(?:only |instead,? )?use (?:it |this |this skill )?(?:only )?"
    r"(?:when|for|to|if)\b|this skill\b|适用)",
    re.IGNORECASE,
)
_POINTER = lazy(
    r"(?i:\b(?:see|use|prefer|try|load|invoke|defer to|go(?:es)? to|belongs? to|handled by)"
    r"\s+(?:the\s+)?|(?:→|->|请用|改用|请使用)\s*)"
    r"(?P<mark>[`/$'\"]*)(?:[\w-]+:)?(?P<name>[a-z0-9]+(?:-[a-z0-9]+)*)[`'\"]?(?![a-z0-9/])"
    r"(?P<then>\s+(?:skill|instead)\b)?(?P<end>\s*(?:[;,)。]|\.(?!\w)|$)|\s+(?:for|when|if|or)\b)?"
)
_CONDITION = lazy(
    r"(?:^\W*|[,;]\s*(?:but |and )?|\s[—–-]+\s|\()(?:for|if|to|when)\s", re.IGNORECASE
)
_CLAIM = lazy(r"\W*(?:also )?(?:use|triggers?|when the user)\b", re.IGNORECASE)
_NOT_NAMES = frozenset({"this", "it", "when", "for", "to", "if", "a", "an"})
_MAX_SENTENCE = 4000


class Clauses(NamedTuple):
    """The sentences that attract prompts, and the clauses that turn some away."""

    claims: tuple[str, ...]
    refusals: tuple[str, ...]


def split_clauses(description: str, own: Container[str], others: Container[str]) -> Clauses:
    """Split a description. `own` holds the skill's names, and `others` all in its catalog."""
    claims = []
    refusals = []
    for sentence in _SENTENCE_END.split(description):
        rest = " ".join(sentence.split())
        while len(rest) < _MAX_SENTENCE and (cut := _refusal(rest) or _redirect(rest, own, others)):
            start, end = cut
            refusals.append(rest[start:end].strip())
            rest = f"{rest[:start]} {rest[end:]}".strip()
        if rest.strip(" .;,()"):
            claims.append(rest)
    return Clauses(tuple(claims), tuple(refusals))


@lru_cache(maxsize=2)
def splitter(others: frozenset[str]) -> Callable[[str, tuple[str, ...]], Clauses]:
    """`split_clauses` for one catalog's names. The base and each save share most descriptions."""
    return cache(partial(split_clauses, others=others))


def _refusal(sentence: str) -> tuple[int, int] | None:
    if not _CLAIM.match(sentence) and (whole := _ELSEWHERE.match(sentence)):
        return whole.span()
    for match in _REFUSAL.finditer(sentence):
        before = sentence[max(match.start() - 40, 0) : match.start()]
        if match.group("verb") and match.group("verb").islower() and _OTHER_SUBJECT.search(before):
            continue
        if not _is_quoted(sentence, match.end()):
            again = _CLAIM_AGAIN.search(sentence, match.end())
            end = _end_of_parens(sentence, match.end()) or (again.start() + 1 if again else None)
            return match.start(), end or len(sentence)
    last = None if sentence.isascii() else _REFUSAL_LAST.match(sentence)
    return last.span() if last else None


def _redirect(sentence: str, own: Container[str], others: Container[str]) -> tuple[int, int] | None:
    for match in _POINTER.finditer(sentence):
        name = match.group("name")
        if name in own or name in _NOT_NAMES or _is_quoted(sentence, match.start()):
            continue
        clause = sentence.rfind(";", 0, match.start()) + 1
        conditions = list(_CONDITION.finditer(sentence[clause : match.start()]))
        looks_named = bool("-" in name or match.group("mark"))
        is_set_off = match.group("end") is not None
        is_sibling = name in others and (looks_named or is_set_off)
        if is_sibling or match.group("then") or (conditions and looks_named and is_set_off):
            if conditions:
                start = clause + conditions[-1].start()
            else:
                start = match.start() if _CLAIM.match(sentence, clause) else clause
            parens_end = _end_of_parens(sentence, match.start())
            if parens_end:
                start = sentence.rfind("(", 0, match.start())
            end = sentence.find(";", match.end("name")) + 1
            return start, parens_end or end or len(sentence)
    return None


def _is_quoted(sentence: str, at: int) -> bool:
    before = sentence[:at]
    return before.count('"') % 2 == 1 or before.count("“") > before.count("”")


def _end_of_parens(sentence: str, at: int) -> int | None:
    """Where the brackets that hold offset `at` close."""
    if sentence.rfind("(", 0, at) > sentence.rfind(")", 0, at):
        return sentence.find(")", at) + 1 or None
    return None
