"""Reading a `.test` tree, the gates, the modes and the reports."""

import sys
from xml.etree import ElementTree

import pytest

import skill_evals.truth as api
from skill_evals import UsageError
from tests.support import ROOT
from tests.truth.support import CASES, MANIFEST, case, gates, python, sql, statuses

GOOD = case("good", sql("SELECT 1"))


def test_a_replay_needs_no_skill_and_says_what_it_is(tree):
    tree.truth(GOOD, {"id": "unanswered", "inputs": {"prompt": "Hm?"}})
    result = tree.local()
    assert result.json["summary"] == {
        "total": 2,
        "passed": 1,
        "failed": 0,
        "skipped": 1,
        "errors": 0,
        "mode": "local",
        "fell_back": False,
        "answers": "replay",
    }
    assert [entry["passed"] for entry in result.json["cases"]] == [True, None]
    assert result.status == 0
    assert result.err == ""
    assert result.out == tree.local().out
    text = tree.do("--mode", "local").out
    assert text.startswith("PASS: demo: 1 of 2 cases passed, 1 not checked (replay, local)")
    assert "not measured: local mode runs no code" in text


@pytest.mark.parametrize(
    ("bad", "gate"),
    [
        (case("bad", python("def")), "syntax_valid"),
        (case("bad", "a", expected_patterns=["b"]), "pattern_adherence"),
        (case("bad", python("dlt.read(1)")), "no_hallucinated_apis"),
        (case("bad", "a", expected_facts=["b"]), "expected_facts"),
    ],
)
def test_each_gate_decides_the_exit_status(tree, bad, gate):
    tree.truth(GOOD, bad)
    result = tree.local()
    assert result.status == 1
    assert [g for g, status in gates(result).items() if status == "fail"] == [gate]
    tree.truth(GOOD, bad, quality_gates={f"{gate}/mean": 0})
    assert tree.local().status == 0
    assert statuses(tree.local())["bad"] == "fail"


def test_a_mean_that_equals_its_gate_passes(tree):
    tree.truth(*(case(f"c{n}", "a" if n else "b", expected_patterns=["a"]) for n in range(10)))
    assert tree.local().status == 0
    assert tree.local().json["metrics"]["pattern_adherence"] == 0.9
    report = ElementTree.fromstring(tree.do("--mode", "local", "--format", "junit").out)
    assert report.findall(".//failure") == []


def test_the_routing_gate_is_the_routers(tree):
    tree.sample()
    assert api.evaluate_routing().metrics["routing_accuracy"] == 1
    tree.edit("skills/delta-tables/SKILL.md", "an upsert or merge of changed rows", "more")
    tree.edit("skills/table-history/SKILL.md", "roll back", "merge changed rows, roll back")
    result = tree.data("truth", "skills/delta-tables", "--mode", "local")
    assert result.status == 1
    assert gates(result)["routing_accuracy"] == "fail"
    assert statuses(tree.data("truth", "_routing")) == {
        "merge": "fail",
        "undo": "pass",
        "neither": "pass",
    }
    tree.remove("skills")
    result = tree.data("truth", "delta-tables", "--mode", "local")
    assert result.status == 0
    assert gates(result)["routing_accuracy"] == "skip"


def test_a_run_that_checked_nothing_is_not_green(tree):
    tree.truth()
    assert tree.local().status == 2
    tree.truth(case("words", "No code."))
    assert tree.local().status == 2
    assert tree.local("baseline").json["baseline"] == {"path": None}


def test_a_fall_back_is_loud_and_never_overrides_a_choice(tree):
    tree.truth(GOOD)
    result = tree.do()
    assert result.status == 0
    assert "fell back to local" in result.out.split("\n")[0]
    assert "NO CODE WAS RUN" in result.err
    assert tree.json().json["summary"]["fell_back"]
    for flags in (("--mode", "databricks"), ("--cluster", "c")):
        result = tree.do(*flags)
        assert result.status == 3
        assert result.out == ""
        assert "no Databricks workspace" in result.err


def test_a_dry_run_shows_what_would_be_sent(tree):
    tree.truth(case("a", sql("SELECT 1; SELECT 2") + python("f()"), {"schema": "s"}))
    result = tree.json("--mode", "dry_run", "--cluster", "c1")
    sent = result.json["cases"][0]["would_send"]
    assert [text.split("\n")[1] for text in sent[4:7]] == ["SELECT 1", "SELECT 2", "f()"]
    assert sent[6].startswith("Python to cluster `c1`, in `skill_test.s_")
    assert gates(result)["execution_success"] == "skip"


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("text", "test_cases[1] is"),
        ({"id": "x", "input": {}}, "Rename `input` to `inputs`"),
        (GOOD, "repeats the id at line 2"),
        (case("x", "a", expected_facts="a"), "Make it a list"),
        (case("x", "a", {"schema": "a.b"}), "fixtures.schema has a period"),
        (
            case("x", "a", {"files": [{"local_path": "../a", "volume_path": "a"}]}),
            "outside the project",
        ),
        (
            case("x", "a", {"files": [{"local_path": "a", "volume_path": "../a"}]}),
            "inside the volume",
        ),
        (case("x", "") | {"outputs": {"expected_response_file": "absent"}}, "no such file"),
        (
            case("x", "") | {"outputs": {"expected_response_file": "../../../../a"}},
            "outside the project",
        ),
    ],
)
def test_one_bad_case_hides_no_other(tree, entry, cause):
    tree.truth(GOOD, entry)
    result = tree.do("--mode", "local")
    assert result.status == 2
    assert "1 of 2 cases passed, 1 could not run" in result.out
    assert cause in result.out
    assert f"    {CASES}:" in result.out


@pytest.mark.parametrize(
    ("path", "text", "message"),
    [
        (CASES, "test_cases:\n- id: a\n- id: b\n  inputs: a: b\n", ":4:12: case `b`: "),
        (CASES, "format_version: 2\ntest_cases: []", "Upgrade skill-evals"),
        (CASES, "- id: a", ":1: the top level is"),
        (CASES, b"\xff\xff", "not UTF-8"),
        (MANIFEST, "quality_gates:\n  syntax_valid: 90", ":2: quality_gates.syntax_valid is `90`"),
        (MANIFEST, "scorers:\n  enabled: a", ":2: scorers.enabled is"),
    ],
)
def test_an_unusable_file(tree, path, text, message):
    tree.truth(GOOD)
    tree.write(path, text)
    result = tree.local()
    assert result.status == 2
    assert result.out == ""
    assert path in result.err
    assert message in result.err


def test_values_are_read_as_they_were_typed(tree):
    tree.write(".test/skills/demo/answer.md", "Version 1.10, TRUE. Use: this".encode("utf-16"))
    tree.write(
        CASES,
        "test_cases:\n- id: 007\n  inputs: {prompt: a}\n  outputs: {expected_response_file: answer.md}\n"
        "  expectations:\n    expected_pattern: [x]\n    expected_facts:\n    - 1.10\n    - true\n"
        "    - Use: this\n    - 1.100\n",
    )
    result = tree.local().json
    assert result["cases"][0]["id"] == "007"
    assert result["cases"][0]["scores"]["expected_facts"]["details"] == ["lacks `1.100`"]
    assert "There is no .test/skills/demo/manifest.yaml" in result["warnings"][0]
    assert "Did you mean `expected_patterns`?" in result["warnings"][1]


def test_what_has_no_effect_is_reported(tree):
    tree.truth(GOOD, scorers={"enabled": ["sql_sintax"]}, quality_gates={"speed": 1})
    warnings = "\n".join(tree.local().json["warnings"])
    for words in (
        "Did you mean `sql_syntax`?",
        "speed is no metric",
        "1 block had no syntax check",
    ):
        assert words in warnings


def test_choosing_cases_and_naming_the_skill(tree, monkeypatch):
    tree.truth(GOOD, case("b", sql("SELECT 2")) | {"metadata": {"category": "edge", "tags": ["x"]}})
    assert (
        list(statuses(tree.local("--tag", "x")))
        == list(statuses(tree.local("--case", "b")))
        == ["b"]
    )
    (tree.root / "deep").mkdir()
    monkeypatch.chdir("deep")
    for words in (["demo"], [f"../{CASES}"], ["demo", "--root", ".."]):
        assert tree.run("truth", *words, "--mode", "local").status == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["dem"], "Did you mean `demo`?"),
        (["../x", "init"], "no skill is at"),
        (["run", "demo"], "The skill comes first"),
        (["demo", "regresion"], "Did you mean `regression`?"),
        (["demo", "--case", "god"], "Did you mean `good`?"),
        (["demo", "baseline", "--case", "good"], "`baseline` takes no `--case`"),
        (["demo", "scorers", "--add-scorer", "x"], "It is for `scorers update`"),
        (["demo", "baseline", "--mode", "dry_run"], "a dry run has no results"),
        (["demo", "--agent", "codex", "--mode", "local"], "no skill is called `demo`"),
    ],
)
def test_an_unusable_call(tree, words, message):
    tree.truth(GOOD)
    result = tree.run("truth", *words)
    assert result.status == 2
    assert message in result.err


@pytest.mark.parametrize("format", ["text", "markdown", "html", "github", "sarif", "junit"])
def test_a_users_text_stays_text(tree, format):
    tree.truth(case("<img src=x>\n::error::a\x1b", "a", expected_facts=["<img src=y>\n::stop"]))
    result = tree.do("--mode", "local", "--format", format)
    assert result.status == 1
    assert "\x1b" not in result.out
    assert "\n::error::a" not in result.out
    assert "<img src=x>" not in result.out or format in ("text", "github", "sarif")


def test_local_mode_imports_neither_the_sdk_nor_mlflow(tree):
    tree.truth(GOOD)
    code = (
        "import sys; from skill_evals.cli import main; main(['truth', 'demo']); "
        "print({'databricks', 'mlflow', 'pandas', 'requests', 'sklearn'} & set(sys.modules))"
    )
    assert tree.process("-c", code).out.endswith("\nset()\n")


@pytest.mark.parametrize(
    ("missing", "words"),
    [("sqlglot", ["run"]), ("mlflow", ["mlflow"]), ("databricks.sdk", ["--mode", "databricks"])],
)
def test_without_the_extra_it_says_what_to_install(tree, monkeypatch, missing, words):
    tree.truth(GOOD)
    monkeypatch.setitem(sys.modules, missing, None)
    result = tree.do(*words)
    assert result.status == 2
    assert 'pip install ".[truth]"' in result.err


def test_an_executor_of_ones_own(tree):
    class Mine:
        def sql(self, request):
            if "crash" in request.statement:
                raise KeyError("oops")
            return (
                api.Execution("fail", error="No.")
                if "2" in request.statement
                else api.Execution("pass")
            )

    tree.truth(GOOD, case("two", sql("SELECT 2")), case("crash", sql("SELECT crash")))
    config = api.DatabricksExecutionConfig(schema="s")
    result = api.run("demo", api.CLIContext(executor=Mine(), config=config))
    assert [entry.status for entry in result.cases] == ["pass", "fail", "error"]
    with pytest.raises(UsageError, match="no mode"):
        api.CLIContext(mode="remote")


def test_the_public_names_and_the_schemas_are_documented():
    page = (ROOT / "docs/ground-truth.md").read_text("utf-8")
    assert [name for name in api.__all__ if not getattr(api, name) or f"`{name}" not in page] == []
    for schema in (ROOT / "skill_evals/schemas").glob("truth-*"):
        assert schema.read_text() == (ROOT / "references" / schema.name).read_text()
