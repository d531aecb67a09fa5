"""Checks that need no judge, files, and the suites of `test`, from Python."""

import json

import pytest

from skill_evals.sdk import (
    SkilltestUsageError,
    TestCase,
    called,
    contains,
    failed_evals,
    flow,
    output,
    run_skill,
    stub,
)
from tests.agents.cases import conforming, greeter, says, task, trigger
from tests.agents.model import load, shell, write


def test_a_case_in_code_has_input_files_checks_and_the_runs_files(lab):
    greeter(lab)
    lab.write("data/guests.txt", "Ada")
    script = lab.write("check.sh", "cmp logo.bin copy.bin")
    push = stub("git push", output="Pushed")
    lab.script(shell("cp logo.bin copy.bin; cp data/guests.txt card.txt"), shell("git push"), "Hi")
    evals = [
        output(matches=["^Hi$"], files=[{"path": "card.txt", "contains": ["Ada"]}], script=script),
        flow(forbidden_tools=["web_fetch"], max_calls=1),
        called(push, where={"command": contains("--force")}),
    ]
    files = [lab.root / "data/guests.txt", {"path": "logo.bin", "content": b"\xff\0"}]

    report = run_skill(TestCase("skills/greeter", "Go", evals, mocks=[push], files=files))

    (run,) = report.runs
    assert [outcome.passed for outcome in run.evals] == [True, True, True, True, False, False]
    assert run.evals[4].detail.count == 2
    assert run.files == {"card.txt": b"Ada", "copy.bin": b"\xff\0"}
    assert conforming(json.loads(report.model_dump_json()), "skilltest-report")


def test_a_yaml_case_has_them_too(lab):
    greeter(lab)
    lab.write("cases/guests.txt", "Ada")
    evals = [{"type": "output", "files": [{"path": "guests.txt"}], "not_matches": ["Done"]}]
    data = {"skill": "../skills/greeter", "input": "Go", "files": ["guests.txt"], "evals": evals}
    lab.write("cases/a.skilltest.yaml", data)
    (run,) = run_skill("cases").runs
    assert [outcome.label for outcome in failed_evals(run)] == ["The answer does not match `Done`"]
    assert len(run.evals) == 2


@pytest.mark.parametrize(
    ("evals", "files", "message"),
    [
        ([output()], (), "evals[0] checks nothing"),
        ([output(matches="abc")], (), "Make it a list"),
        ([output(matches=["("])], (), "is not a regular expression"),
        ([flow(max_calls=1)], ["absent.txt"], "files[0] is `absent.txt`, which does not exist"),
        ([flow(max_calls=1)], "a.txt", "Make it a list"),
        ([flow(max_calls=1)], [{"path": ".claude/settings.json", "content": b""}], "settings"),
    ],
)
def test_a_faulty_check_is_a_usage_error(bare_lab, evals, files, message):
    greeter(bare_lab)
    with pytest.raises(SkilltestUsageError) as caught:
        run_skill(TestCase("skills/greeter", "Go", evals, files=files))
    assert message in str(caught.value)
    assert "test_checks.py:" in str(caught.value)


@pytest.mark.parametrize(
    "word", ["greeter", "skills/greeter", "skills/greeter/tests/evals.json", "."]
)
def test_run_skill_takes_what_test_takes_and_grants_no_shell_for_it(lab, word):
    greeter(lab, says("Hello"), trigger("Add 2 and 2", should=False))
    lab.script(load("greeter"), shell("touch ran"), write("card.txt", "x"), "Hello")
    report = run_skill(word)
    assert {run.case: run.passed for run in report.runs} == {"1": True, "2": False}
    assert report.runs[0].skill == str(lab.root / "skills/greeter")
    assert list(report.runs[0].files) == ["card.txt"]


def test_a_suites_script_is_refused_before_anything_starts(lab):
    greeter(lab, says("Done"), {"prompt": "Go", "output": {"script": "check.sh"}})
    lab.write("skills/greeter/check.sh", "true")
    with pytest.raises(
        SkilltestUsageError, match=r"evals.json:\d+: the case needs `--allow shell`"
    ):
        run_skill("greeter")
    assert lab.model.requests == []
    assert run_skill("greeter", config_overrides={"allow": ["shell"]}).passed


def test_a_discipline_case_must_fail_without_the_skill_here_too(lab):
    greeter(lab, task("It says `Done`", run_baseline=True), skill_type="discipline")
    (run,) = run_skill("greeter").runs
    assert [o.label for o in failed_evals(run)] == ["Without the skill, the agent breaks the rule"]
