"""Each scorer, through the command line in local mode."""

import pytest

from skill_evals.truth.snippets.blocks import read_blocks
from tests.truth.support import case, gates, python, sql, statuses


@pytest.mark.parametrize(
    "answer",
    [
        "~~~py\nx = 1\n~~~",
        '```Python title="a.py"\r\nx = 1\r\n```',
        "1. Do:\n   ```python\n   x = 1\n   ```\n",
        "> ```python\n> x = 1\n> ```",
        "    Text\n\n    ```python\n    x = 1\n    ```",
        "```python\n    x = 1\n```",
        "```python\nx = 1",
        "```pycon\n>>> x = 1\n```",
    ],
)
def test_each_way_to_fence_code(answer):
    assert [(b.language, b.code) for b in read_blocks(answer)] == [("python", "x = 1")]


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("%pip install a \\\n  b\nimport a\n!ls\nx = %time f()\ndf?", "pass"),
        ("if a:\n    !ls", "pass"),
        ("x = (7\n%sql)\ny = '''\n%sql\n'''", "pass"),
        ("async with a:\n    await b", "pass"),
        ("x = '\\d'", "pass"),
        ("%pip install a\ndef f(:", "fail"),
        ("return 1", "fail"),
        ("x = '\0'", "fail"),
    ],
)
def test_python_in_notebook_form(tree, code, status):
    assert tree.score("python_syntax", python(code))["status"] == status


@pytest.mark.parametrize(
    "code", ["x = 1\n%sql\nSELECT (", "x = 1\n# COMMAND ----------\n# MAGIC %sql SELECT (\n"]
)
def test_sql_cells_get_the_sql_check(tree, code):
    assert tree.score("sql_syntax", python(code))["details"] == ["line 4: `(` is never closed"]
    assert tree.score("python_syntax", python(code))["status"] == "pass"


def test_local_mode_runs_nothing(tree):
    tree.write("planted.py", "open('imported', 'w')")
    assert (
        tree.score("python_syntax", python("import planted\nopen('ran', 'w')"))["status"] == "pass"
    )
    assert sorted(path.name for path in tree.root.iterdir()) == [".test", "planted.py"]


@pytest.mark.parametrize(
    ("language", "code", "status"),
    [
        ("yaml", "a: 1\n---\nb: ${var.b}", "pass"),
        ("yaml", "a: !Ref b", "skip"),
        ("yaml", "a: [1", "fail"),
        ("json", '{"a": 1}', "pass"),
        ("json", '{"a": ...}', "skip"),
        ("json", '{"a": "http://b",}', "fail"),
    ],
)
def test_data_blocks(tree, language, code, status):
    manifest = {"scorers": {"enabled": [f"{language}_syntax"]}}
    assert tree.score("syntax_valid", f"```{language}\n{code}\n```", manifest)["status"] == status


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (python("@dlt.table\ndef f(): ..."), "fail"),
        (python("dlt.read_stream('a')"), "fail"),
        ("```\nmlflow.evaluate(x)\n```", "fail"),
        (sql("create table t (a INT) partition\n by (a)"), "fail"),
        (python('spark.sql("""\nCREATE TABLE t (a INT) PARTITION BY (a)""")'), "fail"),
        (python("x = f'{dlt.read(a)} rows'"), "fail"),
        ("Never use `@dlt.table`.\n" + python("x = 1  # not dlt.read"), "pass"),
        (python('"""Replaces dlt.read."""\nprint("Stop using dlt.read now")'), "pass"),
        (python("mlflow.genai.evaluate(x)\nmy_dlt.read()"), "pass"),
        (sql("CREATE TABLE t AS SELECT rank() OVER (PARTITION BY a ORDER BY f(b)) FROM s"), "pass"),
        (sql("-- not PARTITION BY\nCREATE TABLE t (a INT) COMMENT 'no PARTITION BY'"), "pass"),
        (sql("CREATE TABLE t (a INT) PARTITION BY RANGE (a)"), "pass"),
        (python('w.tables.create(t)\nwindow = "PARTITION BY a"'), "pass"),
        ("Only words about dlt.read.", "skip"),
    ],
)
def test_forbidden_apis_are_sought_in_code_alone(tree, answer, status):
    assert tree.score("no_hallucinated_apis", answer)["status"] == status


def test_a_manifest_sets_the_forbidden_apis(tree):
    entries = ["dbfs:/", {"pattern": r"\.rdd\b", "reason": "use DataFrames", "language": "python"}]
    answer = python("dlt.read('dbfs:/a')\ndf.rdd") + sql("SELECT t.rdd FROM t")
    assert tree.score("no_hallucinated_apis", answer, {"forbidden_apis": entries})["details"] == [
        "line 2 uses `dbfs:/`",
        "line 3 uses `\\.rdd\\b`: use DataFrames",
    ]


def test_patterns_are_counted(tree):
    patterns = [
        "MERGE",
        {"pattern": r"a\d", "min_count": 3},
        {"pattern": "old", "max_count": 0},
        {"pattern": "absent", "max_count": 0},
    ]
    score = tree.score("pattern_adherence", "merge a1 a2 old", expected_patterns=patterns)
    assert score["status"] == "fail"
    assert score["value"] == 0.5


def test_facts_ignore_case_and_wrapping(tree):
    facts = {
        "expected_facts": ["Liquid Clustering", "absent"],
        "unexpected_facts": ["ZORDER", "no"],
    }
    score = tree.score("expected_facts", "liquid\n  clustering, zorder", **facts)
    assert score["details"] == ["lacks `absent`", "must not say `ZORDER`"]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(", "is not a regular expression"),
        ("(a|aa)+$", "was stopped after"),
        ("((a{1000}){1000}){1000}", "repeats something more than"),
        ({"pattern": "a", "min_count": 2, "max_count": 1}, "below its `min_count`"),
    ],
)
def test_a_bad_pattern_is_named_and_hides_no_other_case(tree, monkeypatch, pattern, cause):
    monkeypatch.setattr("skill_evals.util.user_regex.SECONDS", 0.2)
    tree.truth(
        case("bad", "a" * 200 + "!", expected_patterns=[pattern]), case("good", sql("SELECT 1"))
    )
    result = tree.local()
    assert result.status == 2
    assert statuses(result) == {"bad": "error", "good": "pass"}
    [detail] = result.json["cases"][0]["scores"]["pattern_adherence"]["details"]
    assert detail.startswith(".test/skills/demo/ground_truth.yaml:9: the pattern")
    assert cause in detail


def test_a_scorer_that_crashes_never_raises_a_mean(tree, monkeypatch):
    from skill_evals.truth.scoring import syntax

    real = syntax.check_python
    monkeypatch.setattr(syntax, "check_python", lambda code: real(code) if code == "1" else 1 / 0)
    tree.truth(*(case(f"c{number}", python(number)) for number in range(1, 5)))
    result = tree.local()
    assert result.json["metrics"]["syntax_valid"] == result.json["metrics"]["python_syntax"] == 0.25
    assert result.status == 3
    assert gates(result)["syntax_valid"] == "error"
