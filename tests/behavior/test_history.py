"""The stored files, regressions, repeated runs and comparisons."""

import itertools
import json
import re
import sys

import pytest

from skill_evals.behavior.intervals import interval
from tests.agents.cases import BODY_MARK, greeter, report, says, statuses, stored, task
from tests.agents.fixtures import BOTH
from tests.agents.model import Status, load

HISTORY = "skills/greeter-test-workspace/history/snapshots.json"


def regressed(data):
    return [(entry["case"], entry["expectation"]) for entry in data["regressed"]]


def echo(lab, text, *words):
    """A run on a command that prints this text."""
    lab.write("agent.py", f"print({text!r})")
    return report(lab, "command", "--command", f"{sys.executable} agent.py", *words)


@BOTH
def test_what_passed_before_and_fails_now_is_named(lab, agent):
    greeter(lab, task("It says `Hello`", "It says `Ada`", "It says `never`", tags=["happy-path"]))
    lab.script("Hello Ada")
    assert (
        "Pass rate: 67% (2/3 expectations), FIRST RUN"
        in lab.run("test", "greeter", "--agent", agent, "--note", "Before").out
    )

    lab.script(Status(429))
    status, data = report(lab, agent)
    assert status == 3
    assert data["cases"][0]["error"]["kind"] == "rate_limit"
    assert data["regressed"] == []

    lab.script("Hello")
    result = lab.run("test", "greeter", "--agent", agent, "--headless")
    assert result.out.startswith("FAIL: 0 of 1 case passed, 1 failed, 1 expectation regressed\n")
    assert "Pass rate: 33% (1/3 expectations), REGRESSION from 67%" in result.out
    assert re.search(
        r"Regressed\n  - `1`: It says `Ada`\n.*\n    Passed in `run-.*\n\nFailed\n  - `1`: It says `never`",
        result.out,
    )
    first, second = json.loads(lab.read(HISTORY))["snapshots"]
    assert {
        "skill_version": "greeter@1.0.0",
        "passed": 2,
        "failed": 1,
        "total": 3,
        "pass_rate": 0.6667,
        "notes": "Before",
    }.items() <= first.items()
    summary = json.loads(stored(lab, f"{second['run']}/summary.json")[0].read_text())
    assert summary["skill_name"] == "greeter"
    assert summary["skill_type"] == "task"
    assert summary["pass_rate"] == 0.3333
    assert summary["evals"] == [
        {
            "id": 1,
            "prompt_summary": "Greet the visitor",
            "tags": ["happy-path"],
            "pass_rate": 0.3333,
            "passed": 1,
            "failed": 2,
            "total": 3,
            "failed_expectations": ["It says `Ada`", "It says `never`"],
        }
    ]
    assert re.fullmatch(r"run-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d", first["run"])
    files = {path.name for path in stored(lab, f"{first['run']}/eval-1/with_skill/run-1/*")}
    assert files >= {"outputs", "transcript.md", "grading.json", "timing.json"}


def test_only_like_is_compared_with_like(lab):
    greeter(lab, says("Hello"))
    lab.script("Hello")
    assert report(lab, "claude-code", "--model", "claude-sonnet-4-5")[0] == 0
    lab.script("Bye")
    for agent, *words in (
        ["codex"],
        ["claude-code"],
        ["claude-code/claude-sonnet-4-5", "--catalog"],
    ):
        assert regressed(report(lab, agent, *words)[1]) == []
    greeter(
        lab, says("Hello", prompt="Another request"), says("Hello")
    )  # the old case is now number 2
    assert regressed(report(lab, "claude-code/claude-sonnet-4-5")[1]) == [
        ("2", "The answer contains `Hello`")
    ]


def test_a_run_of_some_cases_hides_no_regression_in_the_others(bare_lab):
    greeter(bare_lab, says("one", tags=["a"]), says("two", prompt="Other", tags=["b"]))
    assert echo(bare_lab, "one two")[0] == echo(bare_lab, "one", "--tag", "a")[0] == 0
    assert regressed(echo(bare_lab, "one")[1]) == [("2", "The answer contains `two`")]
    assert regressed(echo(bare_lab, "one")[1]) == []  # it has been failing since


def test_another_tools_history_is_kept_whole_and_a_damaged_one_stops_the_run(bare_lab):
    greeter(bare_lab, says("one"))
    theirs = {
        "timestamp": "2026-01-05T10:00:00Z",
        "skill_version": "kit@1.0.0",
        "pass_rate": 1.0,
        "passed": 4,
        "failed": 0,
        "total": 4,
    }
    bare_lab.write(HISTORY, {"skill_name": "greeter", "owner": "team", "snapshots": [theirs]})
    assert regressed(echo(bare_lab, "none")[1]) == []
    history = json.loads(bare_lab.read(HISTORY))
    assert history["owner"] == "team"
    assert history["snapshots"][0] == theirs
    assert len(history["snapshots"]) == 2
    for text, said in (
        ('{"snapshots": [\n{', "snapshots.json:2:2: the JSON ends too soon"),
        ('{"format_version": 2}', "Upgrade"),
        ('{"snapshots": 3}', "not a list"),
    ):
        bare_lab.write(HISTORY, text)
        result = bare_lab.run("test", "greeter", "--command", "true")
        assert result.status == 2
        assert said in result.err
        assert bare_lab.read(HISTORY) == text
        assert len(stored(bare_lab, "run-*")) == 1


@BOTH
def test_repeated_runs_give_a_rate_and_mark_a_flaky_case(lab, agent):
    greeter(lab, says("Hello"), says("l", prompt="Steady"))
    answers = itertools.cycle(["Hello", "Hallo", "Hello"])
    lab.agent = lambda request: "Hello" if "Steady" in request.text else next(answers)
    status, data = report(lab, agent, "--runs", 3)
    found = [(case["passes"], case["flaky"], case["interval"]) for case in data["cases"]]
    assert status == 1
    assert found == [(2, True, [0.2077, 0.9385]), (3, False, [0.4385, 1.0])]
    result = lab.run("test", "greeter", "--agent", agent, "--regrade", "--min-rate", 0.5)
    assert result.status == 0
    assert "FLAKY   2 of 3 (95% interval 21% to 94%), flaky" in result.out


@pytest.mark.parametrize(("passes", "runs"), [(0, 1), (0, 7), (5, 9), (40, 40)])
def test_the_interval_is_wilsons(passes, runs):
    from scipy.stats import binomtest

    assert interval(passes, runs) == pytest.approx(
        tuple(binomtest(passes, runs).proportion_ci(method="wilson")), abs=1e-4
    )


@BOTH
def test_the_skill_is_compared_with_its_base_and_with_none(lab, agent):
    greeter(lab, says("Hello", "Ada", "warm"), body="OLD-WORDING")
    lab.branch()
    lab.edit("skills/greeter/SKILL.md", "OLD-WORDING", "NEW-WORDING")

    def reply(request):
        if "NEW-WORDING" in request.text:
            return "Hello, a warm welcome" if request.step else load("greeter")
        return "Hello Ada, a warm welcome" if BODY_MARK in request.text else "Hello"

    lab.agent = reply
    result = lab.run("test", "greeter", "--agent", agent, "--base", "main", "--without-skill")
    assert re.search(
        r"the skill at `main` +1 +67% against 100% \(-33\) +-91 to \+52 +2,100 against 1,050 +[\d.]+ s against",
        result.out,
    )
    assert re.search(r"no skill +1 +67% against 33% \(\+33\)", result.out)
    assert re.search(
        r"Regressed\n  - `1`: The answer contains `Ada`\n.*\n    Passed in `main`", result.out
    )
    assert "Add `*-test-workspace/` to .gitignore" in result.err
    assert [path.name for path in stored(lab, "*/eval-1/*_skill")] == [
        "old_skill",
        "with_skill",
        "without_skill",
    ]


def test_a_new_skill_has_no_base_and_an_unknown_base_is_refused(bare_lab):
    bare_lab.write(".gitignore", "*-test-workspace/\n")
    bare_lab.branch()
    greeter(bare_lab, says("one"))
    result = bare_lab.run("test", "greeter", "--command", "echo one", "--base", "main")
    assert result.status == 0
    assert "does not exist at `main`" in result.out
    assert ".gitignore" not in result.err
    assert bare_lab.run("test", "greeter", "--command", "echo one", "--base", "nowhere").status == 2


def test_any_id_stays_in_the_workspace_and_results_are_no_skills(bare_lab):
    ids = ["../../up", "a/b", "a-b", "A-B", "x" * 400, 7]
    greeter(bare_lab, *(says("one", id=name, prompt=f"Case {name}") for name in ids))
    assert statuses(echo(bare_lab, "one")[1]) == ["pass"] * 6
    assert len({path.name.lower() for path in stored(bare_lab, "run-*/eval-*")}) == 6
    assert {
        type(json.loads(p.read_text())["eval_id"])
        for p in stored(bare_lab, "*/*/eval_metadata.json")
    } == {str}
    assert bare_lab.data("lint").json["summary"]["skills"] == 1
