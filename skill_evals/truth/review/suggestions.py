"""Patterns drawn from an approved answer, so that its case never holds an agent to nothing."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from skill_evals.truth.snippets.blocks import read_blocks
from skill_evals.truth.snippets.sql_text import split
from skill_evals.util.regex import lazy

# How a thing is done, which another good answer would share. Names of tables and variables are not.
_SQL = lazy(
    r"\b(?:STREAMING TABLE|MATERIALIZED VIEW|MERGE INTO|COPY INTO|CLUSTER BY|PARTITIONED BY"
    r"|READ_FILES|WITH METRICS|GROUP BY|WHEN NOT MATCHED|WHEN MATCHED|QUALIFY|OPTIMIZE|VACUUM|GRANT"
    r"|AUTO CDC|RESTORE TABLE|(?:VERSION|TIMESTAMP) AS OF|DESCRIBE HISTORY"
    r"|ALTER TABLE|JOIN|AI_\w+(?= \())\b"
)
_CALL = lazy(r"\.([A-Za-z_]\w{2,})\(")
_IMPORT = lazy(r"(?m)^[^\S\n]*(?:from|import) +([A-Za-z_]\w+)")
_COMMENT = lazy(r"(?m)(?:^|\s)#.*")
_TOO_COMMON = frozenset({"show", "append", "format", "join", "get", "items", "count", "collect"})
_LIMIT = 5


def suggest_patterns(answer: str, skill_text: str) -> list[dict[str, object]]:
    """Patterns for constructs of the answer's code. Those in `skill_text` are preferred."""
    constructs = dict.fromkeys(_constructs(answer))
    taught = _found_in(answer, _found_in(skill_text, constructs))
    chosen = list(islice(taught, _LIMIT)) or islice(_found_in(answer, constructs), _LIMIT)
    note = "drawn from the approved answer"
    return [{"pattern": regex, "min_count": 1, "description": note} for regex in chosen]


def _found_in(text: str, patterns: Iterable[str]) -> Iterator[str]:
    return (pattern for pattern in patterns if re.search(pattern, text, re.I))


def _constructs(answer: str) -> Iterator[str]:
    for block in read_blocks(answer):
        if block.mark in ("wrong", "partly wrong"):
            continue
        if block.language == "sql":
            for statement in split(block.code):
                opener = [word for word in statement.words[:1] if word.isalpha()]
                for phrase in _SQL.findall(statement.shape) or opener:
                    yield phrase.replace(" ", r"\s+")
        elif block.language == "python":
            code = _COMMENT.sub("", block.code)
            yield from (rf"\.{name}\(" for name in _CALL.findall(code) if name not in _TOO_COMMON)
            yield from (rf"\b{name}\b" for name in _IMPORT.findall(code))
