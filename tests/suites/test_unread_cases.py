"""Cases that are written and would not be run."""

import json

import pytest

from tests.support import case, skill_text

OURS = {"cases": [case("a", "scale pods", ["deploy"])]}
EVALS = {"evals": [{"prompt": "scale pods"}]}
SINGLE = "skill: {}\ninput: a\nevals: [{{type: boolean, criterion: Is short}}]"
IN_SKILL = "skills/deploy/evals"


def with_key(**keys):
    return {"cases": [OURS["cases"][0] | keys]}


@pytest.mark.parametrize(
    ("path", "content", "says"),
    [
        ("triggers.json", OURS["cases"], "the top level"),
        ("triggers.json", {"tests": OURS["cases"]}, "has no `cases`"),
        ("triggers.json", {"cases": [{"id": 1, "prompt": "a", "trigger": ["b"]}]}, "`expected`"),
        ("trigger-cases.json", "null", "the top level"),
        (f"{IN_SKILL}/triggers.json", "", "empty"),
        (f"{IN_SKILL}/evals.json", EVALS["evals"], "the top level"),
        (f"{IN_SKILL}/evals.json", {"Evals": EVALS["evals"]}, "has no `evals`"),
        (f"{IN_SKILL}/trigger_eval.json", [{"prompt": "a", "should_trigger": True}], "`query`"),
        ("trigger-cases.json", with_key(**{"known-hard": True}), "known-hard is not read"),
        ("trigger-cases.json", with_key(expected={"trigger": ["deploy"], "not": ["a"]}), ".not is"),
        ("trigger-cases.json", OURS | {"avoid": ["a"]}, "avoid is not read"),
        (
            f"{IN_SKILL}/evals.json",
            {"evals": [{"prompt": "pods", "tag": ["a"]}]},
            "tag is not read",
        ),
        ("fixtures/trigger-cases.json", OURS, "in this folder"),
        ("tests/fixtures/a/evals.json", EVALS | {"skill_name": "deploy"}, "in this folder"),
        (f"{IN_SKILL}/cases.yaml", EVALS, "a file called `cases.yaml`"),
        ("routing-cases.json", OURS, "a file called"),
        ("trigger-cases.jsonc", "// Ours\n" + json.dumps(OURS), "a file called"),
    ],
)
def test_route_and_test_name_it(catalog, path, content, says):
    catalog.write(path, content)
    [finding] = catalog.data("route").findings
    assert finding["rule"] == "cases-unread"
    assert finding["severity"] == "warning"
    assert finding["path"] == path
    assert says in finding["message"]
    assert f"warning: {path}:" in catalog.run("test", "skills", "--list").err


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("infra/triggers.json", {"rules": [{"prompt": "a", "triggers": ["word"], "query": "b"}]}),
        ("trigger-set.schema.json", {"properties": {"query": {}, "should_trigger": {}}}),
        ("trigger-cases.json", with_key(note="a", owner="b", tags=["c"]) | {"description": "d"}),
        ("db/slow_queries.json", [{"query": "SELECT 1"}]),
        (f"{IN_SKILL}/evals.json", {"suite": [{"question": "a", "answer": "b"}]}),
        (f"{IN_SKILL}/evals.json", {"evals": []}),
        (
            f"{IN_SKILL}/evals.json",
            {"evals": [{"prompt": "pods", "task": "a", "expected_outcome": "b", "contains": "c"}]},
        ),
        (f"{IN_SKILL}/fixtures/evals.json", EVALS),
        ("tests/data/trigger-cases.json", {"cases": [case("a", "b", ["of-another-catalog"])]}),
        ("tests/sample/trigger-cases.json", OURS),
    ],
)
def test_other_tools_files_and_keys_are_quiet(catalog, path, content):
    catalog.write("tests/sample/skills/deploy/SKILL.md", skill_text("deploy"))
    catalog.write(path, content)
    assert catalog.data("check").findings == []


def test_a_named_file_is_run_and_its_unread_key_is_named(catalog):
    catalog.write("tests/routing/cases.json", with_key(avoid=["pdf-forms"]))
    [finding] = catalog.data("route", "--cases", "tests/routing/cases.json").findings
    assert finding["fix"] == "`avoid` belongs under `expected`."
    script = catalog.script("run_trigger_evals", "--cases", "tests/routing/cases.json")
    assert "avoid is not read" in script.err


@pytest.mark.parametrize(
    ("path", "skill"),
    [
        ("docs/a.skilltest.yaml", "../skills/deploy"),
        ("skills/pdf-forms/a.skilltest.yaml", "../deploy"),
        ("skills/deploy/a.skill-test.yaml", "."),
    ],
)
def test_a_single_case_that_is_passed_by(catalog, path, skill):
    catalog.write(path, SINGLE.format(skill))
    assert f"{path} is not run" in catalog.run("test", ".", "--list").err


def test_a_broken_file_in_a_folder_of_cases(catalog):
    catalog.write("cases/a.yaml", SINGLE.format("../skills/deploy"))
    catalog.write("cases/b.yaml", b"\xff\x00\xff")
    assert "cases/b.yaml:1" in catalog.run("test", "cases", "--list").err


def test_a_skill_that_no_agent_would_load_is_not_run(catalog):
    catalog.write("skills/b/SKILL.md.txt", skill_text("b"))
    assert catalog.run("test", "skills", "--list").status == 0
    catalog.write("skills/b/evals.json", EVALS)
    result = catalog.run("test", "skills", "--list")
    assert result.status == 2
    assert "error: skills/b/SKILL.md.txt:1:1" in result.err


def test_a_mock_of_a_misspelt_tool(catalog):
    mock = "\nmocks: [{match: {tool: bsah}, deny: Never}]"
    catalog.write("skills/deploy/a.skilltest.yaml", SINGLE.format(".") + mock)
    assert "Did you mean `bash`?" in catalog.run("test", "deploy", "--list").err


@pytest.mark.parametrize("choice", [("--case", "b"), ("--tag", "b"), ("--shard", "2/2")])
def test_choosing_cases_does_not_change_the_type(catalog, choice):
    first = {"skill_type": "discipline", "evals": [{"id": "a", "prompt": "a"}]}
    catalog.write("skills/deploy/evals.json", first)
    catalog.write(f"{IN_SKILL}/evals.json", {"evals": [{"id": "b", "prompt": "b", "tags": ["b"]}]})
    listing = catalog.data("test", "deploy", "--list", *choice).json
    assert [entry["id"] for entry in listing["cases"]] == ["b"]
    assert listing["skills"][0]["type"] == "discipline"
