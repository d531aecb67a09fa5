"""APIs that an answer's code must not use. Prose may name them, in the text or in a comment."""

import re

from skill_evals.model.score import Score
from skill_evals.truth.scoring.inputs import Answer, Expectations, Forbidden
from skill_evals.truth.snippets import sql_text
from skill_evals.truth.snippets.blocks import Block
from skill_evals.util.regex import lazy
from skill_evals.util.text import code
from skill_evals.util.user_regex import PatternError, match_offsets

NOT_SEARCHED = ("text", "diff")

_COMMENT_OR_STRING = lazy(
    r"""(?sx)(?P<comment>(?:(?<!\S)|(?<=[)\],]))\#[^\n]*|(?<!\S)//[ ][^\n]*)
    |(?P<long>\"\"\"|''')(?P<body>(?:\\.|[^\\])*?)(?P=long)
    |(?P<short>["'])(?P<line>(?:\\.|[^\\\n])*?)(?P=short)
    |\\[\\"']  # what is escaped opens no string"""
)
_SQL_IN_A_STRING = lazy(
    r"(?is)\s*(?:--[^\n]*\n\s*)*(?:select\b.*\bfrom\b|insert\s+(?:into|overwrite)|merge\s+into"
    r"|(?:create|alter|drop)\s+(?:or|table|view|external|streaming|materialized|temp)|with\s+\w+\s+as)"
    r"|\s*(?-i:[A-Z]{3,}\s+[A-Z]{2,})\b"
)
_CREATE = r"\bCREATE\s+(?:\w+\s+){0,4}?(?:TABLE|VIEW)\b"
_SENTENCE = lazy(r"\S\s+\S")
_OUTSIDE_BRACES = lazy(r"(\{[^{}]*\})|[^{]+")
_NOT_A_LINE_END = lazy(r"[^\n]")


def _as_regex(text: str) -> str:
    words = r"\s+".join(map(re.escape, text.split()))
    return rf"(?<!\w){words}" if re.match(r"\w", text) else words


DEFAULT_FORBIDDEN = (
    Forbidden("@dlt.table", _as_regex("@dlt.table"), "use `pyspark.pipelines`"),
    Forbidden("dlt.read", _as_regex("dlt.read"), "use `spark.read` or `spark.readStream`"),
    Forbidden(
        "PARTITION BY",
        # Of a table only: a window has it between parentheses, and PostgreSQL names a method.
        rf"(?i){_CREATE}(?:(?!{_CREATE})[^;()]|(\((?:[^()]|(?1))*+\)))*?"
        r"\K\bPARTITION\s+BY\b(?!\s+(?:RANGE|LIST|HASH)\b)",
        "a table takes `CLUSTER BY` or `PARTITIONED BY`",
    ),
    Forbidden("mlflow.evaluate(", _as_regex("mlflow.evaluate("), "use `mlflow.genai.evaluate`"),
)


def plain_entry(text: str) -> Forbidden:
    """A manifest's plain entry. One of the defaults means what it means there."""
    known = (entry for entry in DEFAULT_FORBIDDEN if entry.label == text)
    return next(known, Forbidden(text, _as_regex(text.strip())))


def score_forbidden(expected: Expectations, answer: Answer) -> Score:
    """A fault for each entry that a block uses, unless the answer marks that block as wrong."""
    blocks = [b for b in answer.blocks if b.language not in NOT_SEARCHED and b.mark != "wrong"]
    searched = [(block, _without_prose(block)) for block in blocks]
    if not searched or not expected.forbidden:
        return Score.skipped()
    faults = []
    for entry in expected.forbidden:
        for block, text in searched:
            if entry.language not in ("", block.language):
                continue
            try:
                found = match_offsets(entry.pattern, text, ignore_case=block.language == "sql")
            except PatternError as error:
                cause = f"the forbidden pattern {code(entry.label)} {error}"
                return Score.error(f"{entry.place}: {cause}".lstrip(": "), bad_input=True)
            if found:
                line = block.line + text.count("\n", 0, found[0])
                reason = f": {entry.reason}" if entry.reason else ""
                faults.append(f"line {line} uses {code(entry.label)}{reason}")
    return Score.from_failures(faults)


def _without_prose(block: Block) -> str:
    """The code with blanks for its comments, and for strings that are sentences and not SQL."""
    if block.language == "sql":
        return _sql_without_prose(block.code)
    return "\n".join([_COMMENT_OR_STRING.sub(_code_in, block.code), *block.commands])


def _code_in(match: re.Match[str]) -> str:
    text = match["body"] or match["line"] or ""
    if _SQL_IN_A_STRING.match(text):
        return _sql_without_prose(text) + ";"
    if not (match["comment"] or match["long"] or _SENTENCE.search(text)):
        return match.group()
    prefix = match.string[max(match.start() - 2, 0) : match.start()].lower()
    if prefix.rstrip("r").endswith("f") and not match["comment"]:
        return _OUTSIDE_BRACES.sub(lambda part: part[1] or _blank(part[0]), match.group())
    return _blank(match.group())


def _sql_without_prose(text: str) -> str:
    pieces = []
    done = 0
    for token in sql_text.tokens(text):
        is_quoted = token.kind == "string" and token.text[0] != "$"
        if token.kind == "comment" or (is_quoted and _SENTENCE.search(token.text)):
            pieces += [text[done : token.start], _blank(token.text)]
            done = token.end
    return "".join([*pieces, text[done:]])


def _blank(text: str) -> str:
    return _NOT_A_LINE_END.sub(" ", text)
