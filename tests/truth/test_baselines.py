"""Saving a baseline, and what counts as a regression."""

import re
from xml.etree.ElementTree import fromstring

import pytest

from tests.truth.support import BASELINE, case, python, sql

A = case("a", sql("SELECT 1"))
B = case("b", "x y", expected_facts=["x", "y", "z"])


def test_the_case_is_named_even_if_the_rate_is_the_same(tree):
    tree.truth(A, B)
    assert tree.local("baseline").status == tree.local("regression").status == 0
    tree.truth(case("a", sql("SELECT (")), case("b", "x y z", expected_facts=["x", "y", "z"]))
    result = tree.local("regression")
    found = result.json["regression"]
    assert result.status == 1
    assert found["regressed"] == ["a"]
    assert found["pass_rate"] == found["pass_rate_before"]
    assert [change["id"] for change in found["improvements"]] == ["b"]
    assert tree.do("regression", "--mode", "local").out.startswith(
        "FAIL: demo: 1 case regressed: a "
    )


def test_a_failing_case_can_get_worse(tree):
    tree.truth(B)
    tree.local("baseline")
    tree.truth(B | {"outputs": {"response": "x"}})
    assert tree.local("regression").json["regression"]["regressions"] == [
        {"id": "b", "metric": "expected_facts", "before": 0.6667, "after": 0.3333}
    ]


def test_a_fault_where_there_was_nothing_to_check_is_a_regression(tree):
    tree.truth(case("a", sql("WHERE a > 1")))
    tree.local("baseline")
    tree.truth(case("a", sql("WHERE (a > 1")))
    assert tree.local("regression").json["regression"]["regressed"] == ["a"]


def test_an_answer_that_loses_its_code_has_regressed(tree):
    tree.truth(A)
    tree.local("baseline")
    tree.truth(case("a", "I cannot help with that."))
    result = tree.local("regression")
    assert result.status == 1
    assert result.json["regression"]["regressed"] == ["a"]


def test_new_and_missing_cases_are_listed(tree):
    tree.truth(A, B)
    tree.local("baseline")
    tree.truth(A, case("c", python("1")))
    result = tree.local("regression")
    assert result.status == 0
    assert result.json["regression"]["added"] == ["c"]
    assert result.json["regression"]["unchecked"] == ["b"]
    tree.truth(A, case("c", python("def")))
    result = tree.local("regression")
    assert result.status == 1
    assert result.json["regression"]["broken"] == ["syntax_valid"]
    tree.truth(case("c", python("1")))
    assert tree.local("regression").status == 2


def test_only_what_both_runs_measured_is_compared(online, workspace):
    online.truth(case("a", sql("SELECT * FROM absent")))
    online.local("baseline")
    result = online.json("regression")
    assert result.status == 0
    assert "The baseline has the mode `local`" in result.json["regression"]["warnings"][0]
    workspace.house.sql("CREATE TABLE absent (a INT)")
    online.json("baseline", "--schema", "default")
    saved = online.read(BASELINE)
    assert online.json("regression").json["regression"]["regressed"] == ["a"]
    assert "`execution_success`, which this run did not measure" in online.local("regression").out
    workspace.fail("absent", 403, times=2)
    assert online.json("regression").status == 3
    assert online.json("baseline").status == 3
    assert online.read(BASELINE) == saved


def test_a_baseline_that_read_no_expectations_is_not_held_to_them(tree):
    results = "test_results:\n- {id: a, passed: true, note: x}\n- {id: b, passed: true, execution_mode: local}\n"
    tree.write(
        BASELINE, f"# Mine.\nowner: me\nmetrics:\n  pass_rate: 1.0\n  # Why\n  speed: 3\n{results}"
    )
    tree.truth(case("a", python("def")), B)
    assert tree.local("regression").json["regression"]["regressed"] == ["a"]
    tree.local("baseline")
    assert tree.read(BASELINE).startswith(
        "# Mine.\nowner: me\nmetrics:\n  pass_rate: 0.0\n  # Why\n  speed: 3\n"
    )
    assert tree.yaml(BASELINE)["test_results"][0]["note"] == "x"


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        (None, 2, "there is no baseline"),
        ("metrics: {deployed: 1.0}", 2, "has neither results"),
        ("metrics: {pass_rate: high}", 2, "metrics.pass_rate is"),
        ("metrics: {pass_rate: 1.0}", 1, "pass_rate fell short"),
        ("metrics: {pass_rate: 0.5}", 0, "nothing got worse"),
    ],
)
def test_a_baseline_with_no_cases(tree, text, status, message):
    tree.truth(A, B)
    if text:
        tree.write(BASELINE, text)
    result = tree.do("regression", "--mode", "local")
    assert result.status == status
    assert message in result.out + result.err


@pytest.mark.parametrize("name", ["shared", "expected_facts"])
def test_only_the_case_that_regressed_fails_where_others_have_its_id(tree, name):
    tree.skill("demo", "Cluster Delta tables. Use when a table needs liquid clustering.")
    tree.skill("other", "Bake bread. Use when the user has flour.")
    routing = {"id": name, "inputs": {"prompt": "Cluster my Delta table"}}
    routing["expectations"] = {"expected_skills": ["demo"]}
    tree.write(".test/skills/_routing/ground_truth.yaml", {"test_cases": [routing]})
    gate = {"quality_gates": {"expected_facts": 0}}
    tree.truth(case(name, "Yes", expected_facts=["yes"]), **gate)
    assert tree.local("baseline").status == 0
    tree.truth(case(name, "No", expected_facts=["yes"]), **gate)
    words = ("regression", "--mode", "local", "--format")
    tests = fromstring(tree.do(*words, "junit").out).findall(f".//testcase[@name='{name}']")
    assert "routing" in [test.get("classname") for test in tests]
    assert [test.get("classname") for test in tests if test.find("failure") is not None] == ["demo"]
    assert tree.do(*words, "github").out.count("::error") == 1


def test_a_case_that_the_baseline_has_unchecked_is_not_new(tree):
    tree.truth(A, case("later", "No code."))
    tree.local("baseline")
    found = tree.local("regression").json["regression"]
    assert found["added"] == []
    assert found["unchecked"] == []
    tree.truth(A, case("later", sql("SELECT 2")))
    found = tree.local("regression").json["regression"]
    assert found["added"] == []
    assert found["unchecked"] == ["later"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_new_baseline_keeps_each_comment_and_what_else_was_typed(tree, newline):
    text = """gates:
  syntax_valid: false  # 1
  retired: true  # 2
test_results:
  # 3
  - id: gone  # 4
    passed: true
  - id: 007  # 5
    ticket: 1.10
    # 6
    passed: false  # 7
    scores:
      retired: 0.5  # 8
  - {id: a, passed: false}  # 9
"""
    tree.write(BASELINE, text.replace("\n", newline))
    tree.truth(A, case("007", sql("SELECT 7")), B)
    tree.local("baseline")
    tree.local("baseline")
    saved = tree.read(BASELINE).replace(newline, "\n")
    assert sorted(re.findall(r"# (\d)", saved)) == list("123456789")
    assert "  - id: 007  # 5\n    ticket: 1.10\n    # 6\n    passed: true  # 7\n" in saved
    assert "retired" not in saved
    assert tree.local("regression").json["regression"]["compared"] == 3


def test_a_baseline_whose_entries_share_values_is_replaced_with_its_comments(tree):
    shared = "- {id: a, scores: &s {syntax_valid: 0.0}}  # why\n- {id: b, scores: *s}\n"
    tree.write(BASELINE, f"test_results:\n{shared}")
    tree.truth(B)
    tree.local("baseline")
    assert [entry["id"] for entry in tree.yaml(BASELINE)["test_results"]] == ["b"]
    assert "# why" in tree.read(BASELINE)
