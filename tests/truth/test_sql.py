"""Splitting, quoting and checking SQL."""

import random

import pytest
import sqlglot

from skill_evals.truth.snippets.sql_syntax import check_sql
from skill_evals.truth.snippets.sql_text import quote, split, tokens, unquote

STATEMENTS = [
    "SELECT ';', \"a;b\", `c;``d`, 'it\\'s;', r'\\' FROM t",
    "SELECT 1 /* ; /* nested; */ ' */ + 2",
    "SELECT a -- it's; so\nFROM t",
    "CREATE FUNCTION f() RETURNS INT LANGUAGE PYTHON AS $$\nx = ';'; return 1 # it's\n$$",
    "DO $body$ BEGIN a; $$ END $body$",
    "BEGIN\n DECLARE x INT; IF x THEN SET x = CASE WHEN x THEN 1 END; END IF; BEGIN SELECT 1; END;\nEND",
    "top: BEGIN CASE x WHEN 1 THEN SELECT t.end; END CASE; WHILE x DO SELECT 1; END WHILE; END top",
    "CREATE OR REPLACE PROCEDURE p(IN a INT) LANGUAGE SQL AS BEGIN SELECT 1; SELECT 2; END",
    "SELECT begin, CASE WHEN a THEN 1 END AS end FROM t",
    "BEGIN TRANSACTION",
    "BEGIN",
]


@pytest.mark.parametrize("seed", range(50))
def test_statements_come_apart_as_they_were_joined(seed):
    chance = random.Random(seed)
    chosen = chance.choices(STATEMENTS, k=6)
    text = "".join(
        s + chance.choice([";", ";\n", " ;;\n\n", "; -- a;b'\n", "/*;*/;"]) for s in chosen
    )
    found = split(text)
    assert [statement.text for statement in found] == chosen
    assert all(s.text.split("\n")[0] in text.split("\n")[s.line - 1] for s in found)


def test_no_text_crashes_the_check_or_is_lost():
    chance = random.Random(0)
    pieces = [
        *"'\"`;()\\$,.\n é",
        "--",
        "/*",
        "*/",
        "$$",
        " BEGIN ",
        " END ",
        " CASE ",
        "SELECT ",
        "a",
    ]
    for _ in range(1500):
        text = "".join(chance.choices(pieces, k=chance.randrange(12)))
        assert "".join("".join(token.text for token in tokens(text)).split()) == "".join(
            text.split()
        )
        assert all(1 <= check.line <= text.count("\n") + 1 for check in check_sql(text))


def test_a_quoted_name_is_one_name_to_an_independent_parser():
    chance = random.Random(0)
    for _ in range(300):
        names = [
            "".join(chance.choices("`'\";-*/ .aé\n$", k=chance.randrange(1, 7))) for _ in "abc"
        ]
        [tree] = sqlglot.parse(f"SELECT 1 FROM {quote(*names)}", read="databricks")
        assert [part.name for part in tree.find(sqlglot.exp.Table).parts] == names
        assert [unquote(token) for token in tokens(quote(*names)) if token.kind == "name"] == names


@pytest.mark.parametrize(
    "text",
    [
        "SELECT row_number() OVER (PARTITION BY a ORDER BY b) FROM t QUALIFY 1 = 1",
        "select raw:a.b::int, ')' from t where (a) < b or c > d",
        "SELECT CAST(a AS MAP<STRING, ARRAY<INT>>), extract(DAY FROM d) FROM t",
        "CREATE TABLE t (a INT, `from` STRING) CLUSTER BY (a)",
        "MERGE INTO t USING s ON t.a = s.a WHEN MATCHED THEN UPDATE SET *",
    ],
)
def test_valid(text):
    assert [check.status for check in check_sql(text)] == ["pass"]


@pytest.mark.parametrize(
    "text",
    [
        "CREATE OR REFRESH STREAMING TABLE t AS SELECT * FROM STREAM read_files('/a')",
        "FROM t |> WHERE a > 1 |> AGGREGATE count(*) GROUP BY b",
        "CREATE VIEW v WITH METRICS LANGUAGE YAML AS $$\n  a: it's\n$$",
        "CREATE FLOW f AS AUTO CDC INTO t FROM STREAM s KEYS (id) SEQUENCE BY at",
        "OPTIMIZE t ZORDER BY (a)",
        "GRANT USE CATALOG ON CATALOG c TO `a@b`",
        "INSERT OVERWRITE DIRECTORY '/a' USING parquet SELECT 1",
        "SELECT * FROM f(TABLE(t) PARTITION BY a)",
        "SELECT * FROM t WHERE a = %s AND b = %(b)s",
        "SELECT a, ... FROM <catalog>.<schema>.t WHERE <condition>",
        "SELECT * FROM ${catalog}.t",
        "WHERE a > 1",
        "ai_query('m', a)",
        "SELECT " + "(" * 3000 + "1" + ")" * 3000,
        *STATEMENTS[3:8],
    ],
)
def test_what_is_valid_or_only_a_part_never_fails(text):
    assert [check.status for check in check_sql(text)] in (["pass"], ["skip"])


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("SELEC (a) FROM t", 1, "no statement starts with `SELEC`"),
        ("hello world", 1, "no statement starts with `hello`"),
        ("SELECT 1;\nSELECT (a\nFROM t", 2, "`(` is never closed"),
        ("SELECT a)\nFROM (t", 1, "`)` closes nothing"),
        ("SELECT a,\n'b FROM t; SELECT 1", 2, "a quote is never closed"),
        ("SELECT 1 /* a", 1, "a comment is never closed"),
        ("CREATE TABEL t (a INT)", 1, "`TABEL` is not `TABLE`"),
        ("SELECT a,, b FROM t", 1, "lacks an item"),
        ("SELECT a, FROM t", 1, "lacks an item"),
        ("SELECT", 1, "lacks an item"),
        ("SELECT a FROM t GROUP BY", 1, "lacks an item"),
        ("SELECT a\nFROM t WHERE", 2, "near `WHERE`"),
        ("SELECT a FROM t\n\nSELECT b FROM u", 3, "semicolon missing"),
    ],
)
def test_invalid(text, line, cause):
    check = check_sql(text)[-1]
    assert check.status == "fail"
    assert check.line == line
    assert cause in check.message
