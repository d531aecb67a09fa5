"""What ground truth and its manifest say to no effect."""

import pytest

from tests.truth.support import CASES, MANIFEST, case, python

CODE = python("old_api()")
ONE = case("one", CODE)


def warnings(tree):
    result = tree.local()
    assert result.status == 0
    return result.json["warnings"]


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        (ONE | {"guidelines": ["a"]}, "`guidelines` belongs under `expectations`"),
        (ONE | {"expectation": {"a": 1}}, "Did you mean `expectations`?"),
        (case("one", CODE, patterns=["a"]), "Did you mean `expected_patterns`?"),
        (case("one", CODE, must_contain=["a"]), "The keys here are"),
        (case("one", CODE, banned_tools=["a"]), "belongs under `trace_expectations`"),
        (case("one", CODE, expected_patterns=[{"pattern": "old", "flags": "i"}]), "flags is not"),
        (case("one", CODE, trace_expectations={"token_budget": {"max": 1}}), "max is not read"),
        (case("one", CODE, trace_expectations={"banned_tools": ["Bsah"]}), "mean `bash`?"),
        (case("one", CODE, {"clean_up": False}), "fixtures.clean_up is not read"),
        (ONE | {"outputs": {"response": CODE, "expected_response_file": "a"}}, "beside `response`"),
    ],
)
def test_a_key_of_a_case(tree, entry, says):
    tree.truth(entry)
    [warning] = warnings(tree)
    assert says in warning


@pytest.mark.parametrize(
    ("manifest", "says"),
    [
        ({"scorers": {"quality_gates": {"a": 1}}}, "belongs at the top level"),
        ({"scorers": {"disabled": ["sql_syntax"]}}, "scorers.disabled is not read"),
        ({"forbidden_apis": [{"pattern": "a(?!pi)", "lang": "sql"}]}, "lang is not read"),
        ({"forbidden_apis": [{"pattern": "old", "language": "pyhton"}]}, "mean `python`?"),
        ({"forbidden_apis": [{"pattern": "old", "language": "markdown"}]}, "not searched"),
        ({"forbidden_apis": ["old"], "scorers": {"enabled": ["python_syntax"]}}, "scorer is off"),
        ({"scorers": {"llm_scorers": [], "default_guidelines": ["a"]}}, "scorers are off"),
        (
            {"scorers": {"llm_scorers": []}, "evaluation": {"scorers": {"tier3": ["Safety"]}}},
            "tier3",
        ),
        ({"skill": {"source_path": "gone"}}, "which is no folder"),
    ],
)
def test_a_key_of_the_manifest(tree, manifest, says):
    tree.truth(ONE, **manifest)
    [warning] = warnings(tree)
    assert warning.startswith(f"{MANIFEST}:")
    assert says in warning


def test_notes_and_the_keys_of_other_tools_are_quiet(tree):
    entry = case("one", CODE, note="a", expected_patterns=[{"pattern": "old", "description": "b"}])
    entry["outputs"]["execution_success"] = True
    trace = {"call_order": [{"pattern": "a"}], "banned_tools": ["mcp__a__b"]}
    tree.truth(entry | {"owner": "c"}, skill_name="demo", version=2, trace_expectations=trace)
    assert warnings(tree) == []


@pytest.mark.parametrize("language", ["py", "PySpark", "python3", " Python "])
def test_a_forbidden_api_takes_the_language_names_that_a_fence_does(tree, language):
    manifest = {"forbidden_apis": [{"pattern": "old_api", "language": language}]}
    assert tree.score("no_hallucinated_apis", CODE, manifest)["status"] == "fail"


@pytest.mark.parametrize("key", ["unexpected_facts", "expected_patterns", "guidelines"])
def test_expectations_whose_scorer_is_off(tree, key):
    scorers = {"enabled": ["python_syntax"], "llm_scorers": []}
    tree.truth(case("one", CODE, **{key: ["a"]}), scorers=scorers)
    [warning] = warnings(tree)
    assert "of `one` were not checked" in warning


def test_a_second_file_of_nearly_the_name(tree):
    tree.truth(ONE)
    tree.write(CASES.replace("_truth.yaml", "-truth.yml"), "test_cases: []")
    tree.write(f"{CASES}.bak", "")
    assert [warning.split()[0] for warning in warnings(tree)] == [
        ".test/skills/demo/ground-truth.yml"
    ]


def test_the_routing_scorers_are_on_whatever_the_manifest_says(tree):
    tree.write(".test/skills/_routing/ground_truth.yaml", "test_cases: []")
    assert "has 3 scorers on" in tree.run("truth", "_routing", "scorers").out
    manifest = "scorers: {enabled: [routing_recall]}\nquality_gates: {syntax_valid: 1}"
    tree.write(".test/skills/_routing/manifest.yaml", manifest)
    listing = tree.data("truth", "_routing", "scorers").json
    assert len(listing["enabled"]) == 3
    assert list(listing["quality_gates"]) == ["routing_accuracy"]
    assert len(listing["warnings"]) == 2


def test_a_cell_with_too_many_notebook_commands(tree):
    tree.truth(case("one", python("%load_ext a\n" * 201)))
    assert "200 notebook commands" in tree.local().err
