"""Checking SQL with no warehouse. What can be neither proved nor faulted is left unverified.

A statement fails for an open quote or parenthesis, an unknown first word, a gap in a list, or a
query that sqlglot rejects. A form that sqlglot does not know, a template and a lone clause are
unverified. A block that ran on Databricks is valid.
"""

import logging
from itertools import pairwise

from skill_evals.truth.results import SyntaxCheck
from skill_evals.truth.snippets.sql_text import Statement, split
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, nearest, shorten

# sqlglot knows these well enough for its refusal to count.
_QUERIES = frozenset({"SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "WITH"})
_OPENERS = _QUERIES | frozenset(
    """( ADD ALTER ANALYZE APPLY BEGIN CACHE CALL CLEAR COMMENT COMMIT CONVERT COPY CREATE
    DECLARE DENY DESC DESCRIBE DO DROP EXECUTE EXPLAIN FROM FSCK GENERATE GET GRANT LIST LOAD
    MAP MSCK OPTIMIZE PUT REDUCE REFRESH REMOVE REORG REPAIR REPLACE RESET RESTORE REVOKE
    ROLLBACK SET SHOW START SYNC TABLE TRUNCATE UNCACHE UNDROP UNSET USE VACUUM VALUES
    """.split()  # noqa: SIM905
)
# An answer may show a clause, or a step of a script, by itself.
_FRAGMENTS = frozenset(
    """|> AND AS AUTO CASE CLOSE CLUSTER COLUMNS CONSTRAINT CROSS END EXCEPT FETCH FOR FULL GROUP
    HAVING IF INNER ITERATE JOIN KEYS LATERAL LEAVE LEFT LIMIT LOCATION LOOP ON OPEN OPTIONS
    OR ORDER PARTITION PARTITIONED PIVOT QUALIFY REPEAT RESIGNAL RETURN RIGHT SCHEDULE
    SEQUENCE SIGNAL STORED TBLPROPERTIES TRACK TRIGGER UNION UNPIVOT USING WHEN WHERE WHILE
    WINDOW ZORDER""".split()  # noqa: SIM905
)
_OBJECTS = ("TABLE", "VIEW", "SCHEMA", "CATALOG", "VOLUME", "FUNCTION", "STREAMING", "MATERIALIZED")
_OBJECT = lazy(r"(?:CREATE(?: OR (?:REPLACE|REFRESH))?|DROP|ALTER) (\w+) ")
_TEMPLATE = lazy(
    r"\.\.\.|…|\{|(?<![\w>)'\]]) < \w+(?: [-.]? ?\w+){0,4} >|^\[|^' = >"
    r"|\b(?:FROM|INTO|TABLE|JOIN|WHERE|SELECT|AS|BY|CATALOG|SCHEMA|VIEW|EXISTS|ON|TO) < \w"
)
_BEYOND_SQLGLOT = lazy(
    r"\|>|\bSTREAM\b|WITH SCHEMA EVOLUTION|\bREPLACE (?:WHERE|USING|ON)\b|\bWATERMARK\b"
    r"|\bMAX RECURSION\b|\bWITH (?:CREDENTIAL\b|\()|\( TABLE\b|\bOVERWRITE (?:LOCAL )?DIRECTORY\b"
)
# sqlglot lets these pass. A column may be called `from`.
_GAP = lazy(r", [,)]|\( ,|\bSELECT ,|(?:,|^SELECT|(?:GROUP|ORDER) BY)$")
_GAP_IN_A_QUERY = lazy(r"(?:,|\bSELECT) FROM (?!FROM\b|AS\b)[\w']")
_TOKEN_DUMP = lazy(r"<Token token_type: [\w.]+, text: (.*?), line: .*?>|<class '(?:\w+\.)*(\w+)'>")
_MAX_TOKENS = 50_000


def check_sql(text: str) -> list[SyntaxCheck]:
    """A check for each statement. Lines count from the start of `text`."""
    return [_check(statement) for statement in split(text)]


def is_incomplete(statement: Statement) -> bool:
    """Whether it is a template or a lone clause, which nothing could run."""
    words = statement.words
    is_call = words[0] not in _OPENERS and statement.text[len(words[0]) :].startswith("(")
    return words[0] in _FRAGMENTS or is_call or bool(_TEMPLATE.search(statement.shape))


def _check(statement: Statement) -> SyntaxCheck:
    words = statement.words
    line = statement.line
    if fault := _unbalanced(statement):
        return fault
    if is_incomplete(statement):
        return SyntaxCheck("skip", "it is a template or a part of a statement", line)
    if words[0] not in _OPENERS and words[1:2] != [":"]:  # a script may start with a label
        opener = code(statement.tokens[0].text, 30)
        return SyntaxCheck("fail", f"no statement starts with {opener}", line)
    kind = match.group(1) if (match := _OBJECT.match(statement.shape)) else ""
    if kind not in _OBJECTS and (meant := nearest(kind, _OBJECTS, cutoff=0.74)):
        return SyntaxCheck("fail", f"{code(kind)} is not {code(meant)}", line)
    is_query = words[0] in _QUERIES
    if _GAP.search(statement.shape) or (is_query and _GAP_IN_A_QUERY.search(statement.shape)):
        return SyntaxCheck("fail", "a list lacks an item", line)
    if len(words) > _MAX_TOKENS:
        return SyntaxCheck("skip", "it is too long to parse", line)
    parsed = _parse(statement, "databricks")
    if parsed.status != "fail":
        return parsed
    if not is_query or _BEYOND_SQLGLOT.search(statement.shape):
        return SyntaxCheck("skip", "sqlglot does not know this form", line)
    if _parse(statement, "postgres").status == "pass":  # as Lakebase takes it
        return SyntaxCheck("skip", "it is PostgreSQL", line)
    return parsed


def _unbalanced(statement: Statement) -> SyntaxCheck | None:
    last = statement.tokens[-1]
    if last.kind == "open":
        what = "comment" if last.text.startswith("/*") else "quote"
        return SyntaxCheck("fail", f"a {what} is never closed", statement.line_of(last))
    opened = []
    for token in statement.tokens:
        if token.text == "(":
            opened.append(token)
        elif token.text == ")" and not opened:
            return SyntaxCheck("fail", "`)` closes nothing", statement.line_of(token))
        elif token.text == ")":
            opened.pop()
    if opened:
        return SyntaxCheck("fail", "`(` is never closed", statement.line_of(opened[-1]))
    return None


def _parse(statement: Statement, dialect: str) -> SyntaxCheck:
    from sqlglot import ParseError, exp, parse_one

    logger = logging.getLogger("sqlglot")  # it warns of each form that it does not know
    logger.addFilter(silence := logging.Filter("nothing"))
    try:
        tree = parse_one(statement.text, read=dialect)
    except ParseError as error:
        first = error.errors[0] if error.errors else {}
        if "recursion depth" in str(first.get("description")):
            return SyntaxCheck("skip", "it is nested too deeply to parse", statement.line)
        cause = _TOKEN_DUMP.sub(
            lambda match: code(match.group(1) or match.group(2)),
            first.get("description") or "it cannot be parsed",
        ).replace("`SENTINEL`", "the end")
        message = f"{shorten(cause, 120)}, near {code(first.get('highlight') or '', 30)}"
        line = statement.line + (first.get("line") or 1) - 1
        return SyntaxCheck("fail", message + _missing_semicolon(statement, line), line)
    except Exception:  # sqlglot's own limits, such as depth, say nothing about the statement
        return SyntaxCheck("skip", "sqlglot cannot read it", statement.line)
    finally:
        logger.removeFilter(silence)
    if tree.find(exp.Command) or isinstance(tree, (exp.Alias, exp.Column, exp.Condition)):
        return SyntaxCheck("skip", "sqlglot does not know this form", statement.line)
    return SyntaxCheck("pass", line=statement.line)


def _missing_semicolon(statement: Statement, line: int) -> str:
    """A hint, if a second query starts after a blank line, at or before the fault on `line`."""
    origin = statement.tokens[0].start
    for before, token in pairwise(statement.tokens):
        gap = statement.text[before.end - origin : token.start - origin]
        stands_apart = gap.endswith("\n") and gap.count("\n") > 1
        if stands_apart and token.text.upper() in _QUERIES:
            is_before = statement.line_of(token) <= line
            return ". Is a semicolon missing between two statements?" if is_before else ""
    return ""
