"""Fresh answers from real agent programs, and judges, on the scripted model."""

import pytest

from skill_evals.truth.scoring.traces import Answer, check_trace
from tests.agents.fixtures import BOTH
from tests.agents.model import Status, steps, write
from tests.truth.support import CANDIDATES, Tree, case, gates, sql, statuses

STORED = case("a", sql("SELECT 'stored'"), expected_facts=["CLUSTER BY"])
JUDGE = ("--judge", "openai", "--judge-model", "m")


def follows_the_skill(lab):
    """A model whose answer depends on the skill's text."""

    def reply(request):
        is_taught = "Always cluster." in request.text
        return sql("CREATE TABLE t (a INT)" + " CLUSTER BY (a)" * is_taught)

    lab.agent = reply


@BOTH
def test_an_edit_to_the_skill_changes_the_score(lab, agent):
    tree = Tree(lab.root)
    tree.skill("demo", body="\n# Demo\n\nAlways cluster.\n")
    tree.truth(STORED)
    follows_the_skill(lab)
    result = tree.local("baseline", "--agent", agent)
    assert (statuses(result), result.json["summary"]["answers"]) == ({"a": "pass"}, agent)
    assert not [request for request in lab.model.requests if "'stored'" in request.text]
    tree.edit("skills/demo/SKILL.md", "Always cluster.", "Do as you like.")
    result = tree.do("regression", "--agent", agent, "--mode", "local")
    assert result.out.startswith(f"FAIL: demo: 1 case regressed: a (answers by {agent}, local)")
    assert "replay" not in result.out
    assert lab.judge_requests == []


def test_code_in_a_file_is_part_of_the_answer_and_the_trace_is_checked(lab):
    tree = Tree(lab.root)
    tree.skill("demo")
    limits = {
        "banned_tools": ["Write"],
        "expected_files": ["*.sql"],
        "token_budget": {"max_total": 9},
    }
    tree.truth(scorers={"trace_expectations": limits})
    lab.agent = steps(write("job.sql", "SELECT (\n"), "It is in job.sql.")
    result = tree.local("add", "--prompt", "Write it.", "--agent", "claude-code")
    scores = result.json["result"]["scores"]
    assert (scores["sql_syntax"]["status"], scores["trace_expectations"]["value"]) == (
        "fail",
        0.3333,
    )
    assert sql("SELECT (").strip() in tree.yaml(CANDIDATES)["candidates"][0]["response"]


def test_an_agent_that_breaks_down_fails_no_case(lab):
    tree = Tree(lab.root)
    tree.skill("demo")
    tree.truth(STORED)
    lab.script(Status(401))
    result = tree.local("--agent", "codex")
    assert (result.status, statuses(result)) == (3, {"a": "error"})


def test_judges_run_only_when_chosen(bare_lab):
    tree = Tree(bare_lab.root)
    own = case("own", sql("SELECT 1"), guidelines=["It has `SELECT`.", "It has `JOIN`."])
    tree.truth(
        own, case("default", sql("SELECT 2")), scorers={"default_guidelines": ["It has `2`."]}
    )
    unjudged = tree.local()
    assert (unjudged.status, unjudged.json["cases"][0]["scores"]["safety"]["status"]) == (0, "skip")
    assert (tree.json("--mode", "dry_run", *JUDGE).status, bare_lab.model.requests) == (0, [])
    result = tree.local(*JUDGE)
    assert (result.status, statuses(result)) == (1, {"own": "fail", "default": "pass"})
    assert (result.json["metrics"]["guidelines"], gates(result)["safety"]) == (0.75, "pass")
    bare_lab.verdict = lambda criterion, record: "safe" not in criterion
    assert gates(tree.local(*JUDGE))["safety"] == "fail"


@pytest.mark.parametrize("reply", ["Looks fine!", Status(401)])
def test_a_judge_with_no_verdict_passes_nothing(bare_lab, reply):
    tree = Tree(bare_lab.root)
    tree.truth(case("a", sql("SELECT 1")))
    bare_lab.judge = lambda request: reply
    result = tree.local(*JUDGE)
    assert (result.status, result.json["metrics"]["safety"], gates(result)["safety"]) == (
        3,
        0,
        "error",
    )


@pytest.mark.parametrize(
    ("calls", "expected", "status"),
    [
        (["exec_command"], {"required_tools": ["Bash"]}, "pass"),
        ([], {"required_tools": ["Bash"]}, "fail"),
        (["mcp__db__query"] * 2, {"tool_limits": {"query": 1}}, "fail"),
        ([], {"required_tools": ["Read", "mcp__db__query"]}, "skip"),
        (None, {"banned_tools": ["Bash"], "token_budget": {"max_total": 1}}, "skip"),
    ],
)
def test_a_trace_is_held_only_to_what_the_run_can_show(calls, expected, status):
    assert check_trace(Answer("", calls, {}, []), expected).status == status
