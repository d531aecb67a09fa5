"""Fresh answers from real agent programs, and judges, on the scripted model."""

import json
import sys

import pytest

from skill_evals.harness.transcript import Transcript
from skill_evals.truth import CLIContext
from skill_evals.truth.scoring.inputs import Answer, Expectations
from skill_evals.truth.scoring.traces import score_trace
from tests.agents.cases import greeter, report
from tests.agents.fixtures import BOTH
from tests.agents.model import Status, shell, steps, write
from tests.harness.support import call
from tests.truth.support import CANDIDATES, Tree, case, gates, sql, statuses

STORED = case("a", sql("SELECT 'stored'"), expected_facts=["CLUSTER BY"])
JUDGE = ("--judge", "openai", "--judge-model", "m")


def follows_the_skill(lab):
    """A model whose answer depends on the skill's text."""

    def reply(request):
        is_taught = "Always cluster." in request.text
        return sql(
            "CREATE TABLE t (a INT) CLUSTER BY (a)" if is_taught else "CREATE TABLE t (a INT)"
        )

    lab.agent = reply


@BOTH
def test_an_edit_to_the_skill_changes_the_score(lab, agent):
    tree = Tree(lab.root)
    tree.skill("demo", body="\n# Demo\n\nAlways cluster.\n")
    tree.truth(STORED)
    follows_the_skill(lab)
    result = tree.local("baseline", "--agent", agent)
    assert statuses(result) == {"a": "pass"}
    assert result.json["summary"]["answers"] == agent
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
    assert scores["sql_syntax"]["status"] == "fail"
    assert scores["trace_expectations"]["value"] == 0.3333
    assert sql("SELECT (").strip() in tree.yaml(CANDIDATES)["candidates"][0]["response"]


def test_a_file_too_long_to_check_and_a_limit_that_is_not_read_are_named(lab):
    tree = Tree(lab.root)
    tree.skill("demo")
    tree.truth(case("a", "Stored."), trace_expectations={"call_order": [{"pattern": "a"}]})
    lab.agent = steps(write("job.sql", "SELECT 1;\n" * 20_001), "It is in job.sql.")
    result = tree.local("--agent", "claude-code").json
    assert "`job.sql` was not checked" in result["warnings"][0]
    assert result["cases"][0]["scores"]["trace_expectations"]["details"] == [
        "`call_order` is not checked"
    ]


def test_an_agent_that_breaks_down_fails_no_case(lab):
    tree = Tree(lab.root)
    tree.skill("demo")
    tree.truth(STORED)
    lab.script(Status(401))
    result = tree.local("--agent", "codex")
    assert result.status == 3
    assert statuses(result) == {"a": "error"}


def test_judges_run_only_when_chosen(bare_lab):
    tree = Tree(bare_lab.root)
    own = case("own", sql("SELECT 1"), guidelines=["It has `SELECT`.", "It has `JOIN`."])
    tree.truth(
        own, case("default", sql("SELECT 2")), scorers={"default_guidelines": ["It has `2`."]}
    )
    unjudged = tree.local()
    assert unjudged.status == 0
    assert unjudged.json["cases"][0]["scores"]["safety"]["status"] == "skip"
    assert tree.json("--mode", "dry_run", *JUDGE).status == 0
    assert bare_lab.model.requests == []
    result = tree.local(*JUDGE)
    assert result.status == 1
    assert statuses(result) == {"own": "fail", "default": "pass"}
    assert result.json["metrics"]["guidelines"] == 0.75
    assert gates(result)["safety"] == "pass"
    bare_lab.verdict = lambda criterion, record: "safe" not in criterion
    assert gates(tree.local(*JUDGE))["safety"] == "fail"


@pytest.mark.parametrize("reply", ["Looks fine!", Status(401)])
def test_a_judge_with_no_verdict_passes_nothing(bare_lab, reply):
    tree = Tree(bare_lab.root)
    tree.truth(case("a", sql("SELECT 1")))
    bare_lab.judge = lambda request: reply
    result = tree.local(*JUDGE)
    assert result.status == 3
    assert result.json["metrics"]["safety"] == 0
    assert gates(result)["safety"] == "error"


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
    transcript = Transcript("x", steps=list(map(call, calls or ())), sees_tools=calls is not None)
    answer = Answer("", "", transcript=transcript)
    assert score_trace(Expectations(trace=expected), answer).status == status


@BOTH
@pytest.mark.parametrize(
    ("limits", "status"),
    [
        ({"banned_tools": ["Write"]}, "fail"),
        ({"required_tools": ["Write"]}, "pass"),
        ({"banned_tools": ["Edit"]}, "pass"),
    ],
)
def test_writing_a_file_is_a_write_on_any_agent(lab, agent, limits, status):
    tree = Tree(lab.root)
    tree.skill("demo")
    tree.truth(case("a", "Stored.", trace_expectations=limits))
    lab.script(write("card.txt", "Hello"), "Done.")
    scores = tree.local("--agent", agent).json["cases"][0]["scores"]
    assert scores["trace_expectations"]["status"] == status


TEXTS = ["cluster by (a)", "CAFÉ", "straße", "rm ", "partitioned by"]
TOOLS = ["Write", "apply_patch", "Edit", "Bash(ls)", "Bash(rm)", "glob", "grep"]


@BOTH
def test_both_commands_give_one_transcript_one_verdict(lab, agent):
    tree = Tree(lab.root)
    lab.script(write("card.txt", "x"), shell("ls"), "Firmly CLUSTER\n  BY (a), cafe\u0301 STRASSE.")
    checks = {"output": {"contains": TEXTS}}
    flows = [{"prompt": tool, "flow": {"expected_tools": [tool]}} for tool in TOOLS]
    greeter(lab, {"prompt": "Go", **checks}, *flows, name="demo")
    limits = {"banned_tools": TOOLS}
    tree.truth(case("a", "Stored.", expected_facts=TEXTS, trace_expectations=limits))
    texts, *tools = report(lab, agent, "--allow", "shell", skill="demo")[1]["cases"]
    scores = tree.local("--agent", agent, "--allow", "shell").json["cases"][0]["scores"]

    found = [t for t, check in zip(TEXTS, texts["expectations"], strict=True) if check["passed"]]
    assert found == TEXTS[:3]
    assert scores["expected_facts"]["details"] == ["lacks `rm`", "lacks `partitioned by`"]
    called = [entry["prompt"] for entry in tools if entry["passed"]]
    assert called == ["Write", *(["apply_patch"] if agent == "codex" else []), "Bash(ls)", "glob"]
    assert [line.split("`")[1] for line in scores["trace_expectations"]["details"]] == called


COUNTS_RIVALS = """
import os, sys, time
mine = os.path.join(sys.argv[1], str(os.getpid()))
open(mine, "w").close()
while len(os.listdir(sys.argv[1])) < int(sys.argv[2]):
    time.sleep(0.01)
print("met")
"""


@pytest.mark.parametrize("how", ["cwd", "--root", "path"])
def test_the_projects_test_table_applies(bare_lab, monkeypatch, tmp_path, how):
    """Six agents must be alive at once to answer, and the default is four."""
    tree = Tree(bare_lab.root)
    tree.skill("demo")
    tree.truth(*(case(f"c{n}", "Stored.", expected_facts=["met"]) for n in range(6)))
    (tmp_path / "alive").mkdir()
    command = [sys.executable, "-c", COUNTS_RIVALS, str(tmp_path / "alive"), "6"]
    tree.write(
        "skill-evals.toml",
        f"[test]\njobs = 6\ntimeout-secs = 60\ncommand = {json.dumps(command)}\n",
    )
    words = {
        "cwd": ["demo"],
        "--root": ["demo", "--root", tree.root],
        "path": [tree.root / ".test/skills/demo"],
    }
    if how != "cwd":
        monkeypatch.chdir(tmp_path / "alive")
    result = tree.data("truth", *words[how], "--mode", "local", "--agent", "command")
    assert result.json["summary"]["passed"] == 6


def test_an_argument_beats_the_settings_and_the_default_does_not(tree):
    tree.write("skill-evals.toml", "[test]\njobs = 9\n")
    assert CLIContext().jobs == 4
    assert CLIContext().run_settings().jobs == 9
    assert CLIContext(jobs=4).run_settings().jobs == 4


def test_code_before_a_tool_call_is_checked_and_the_run_is_kept_with_its_cost(lab):
    tree = Tree(lab.root)
    tree.skill("demo")
    tree.truth(case("a", sql("SELECT 1")))
    lab.agent = steps([sql("SELECT ("), shell("echo try")], "Saved.")

    result = tree.do("--mode", "local", "--agent", "claude-code", "--transcripts", "kept")

    assert result.status == 1
    [path] = lab.root.glob("kept/*/transcript.md")
    assert "SELECT (" in path.read_text()
    assert f"Transcript: {path.relative_to(lab.root)}" in " ".join(result.out.split())
    assert "Used 2,100 tokens and $0.0" in result.out
    assert "`--allow shell`" in " ".join(result.out.split())
    assert tree.local("--agent", "claude-code").json["summary"]["usage"]["output_tokens"] == 100


def test_a_required_tool_that_is_not_offered_is_not_paid_for(lab):
    tree = Tree(lab.root)
    tree.skill("demo")
    tree.truth(case("a", "Stored."), scorers={"trace_expectations": {"required_tools": ["Task"]}})

    result = tree.local("--agent", "claude-code")

    assert result.status == 2
    assert "`--allow agents`" in result.out
    assert lab.model.requests == []
