"""Pointing code at the catalog and schema that stand in for those of its fixtures.

A name is replaced only where it is plainly a catalog or a schema, so a column that shares it stays.
"""

import re
from collections.abc import Sequence

from skill_evals.truth.snippets.sql_text import quote

_START, _END = r"(?<![\w.`-])", r"(?![\w-])"
_STATEMENT_END = r"(?=\s*(?:[;\"']|--|$)|\s+(?:COMMENT|CASCADE|TO|LIKE)\b)"
_PLAIN = r"[A-Za-z_][A-Za-z0-9_]*"


def renamed(text: str, old: tuple[str, str], new: tuple[str, str], objects: Sequence[str]) -> str:
    """`text` with the `new` catalog and schema in place of the `old` ones.

    `objects` are the schema's tables and volume.
    """
    catalog, schema = (f"(?:`{re.escape(name)}`|{re.escape(name)}{_END})" for name in old)
    known = "|".join(map(re.escape, objects))
    in_sql = [name if re.fullmatch(_PLAIN, name) else quote(name) for name in new]
    of_schema = r"USE|SCHEMA|DATABASE|(?:SCHEMA|DATABASE)\s+IF\s+(?:NOT\s+)?EXISTS|TABLES\s+IN"
    of_catalog = r"CATALOG|CATALOG\s+IF\s+(?:NOT\s+)?EXISTS|SCHEMAS\s+IN"
    rules = (
        (rf"(/Volumes/){catalog}/{schema}", "/".join(new)),
        (rf"{_START}(){catalog}\.{schema}", ".".join(in_sql)),
        (rf"{_START}(){schema}(?=\.`?(?:{known}){_END})", in_sql[1]),
        (rf"\b((?:{of_schema})\s+){schema}{_STATEMENT_END}", in_sql[1]),
        (rf"\b((?:{of_catalog})\s+){catalog}{_STATEMENT_END}", in_sql[0]),
        (rf"((?:schema|database|db)\w{{0,20}}[\"']?\s*[=:,(]\s*[\"']){schema}(?=[\"'])", new[1]),
        (rf"(catalog\w{{0,20}}[\"']?\s*[=:,(]\s*[\"']){catalog}(?=[\"'])", new[0]),
    )
    # One pass, so that no name is replaced twice. Each rule has one group: what stays before it.
    pattern = re.compile("|".join(rule for rule, _ in rules), re.I | re.M)
    return pattern.sub(lambda m: m[m.lastindex or 0] + rules[(m.lastindex or 0) - 1][1], text)
