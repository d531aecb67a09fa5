"""The checks of `evals.json` that need no judge, its mocks, and stored runs under them."""

import shlex
import sys

import pytest

from skill_evals.documents.schema import schema_of
from tests.agents.cases import conforming, greeter, report, statuses, stored
from tests.agents.fixtures import ALL, BOTH
from tests.agents.isolation import KEY
from tests.agents.model import load, shell, write

CHECKER = "import sys\nprint('The card is bare')\nsys.exit('Ada' not in open('card.txt').read())\n"


def case(output=None, **more):
    return {"prompt": "Greet the visitor", "output": output, **more}


def verdicts(data):
    return {found["text"]: found["passed"] for found in data["cases"][0]["expectations"]}


@pytest.fixture
def run(bare_lab, tmp_path):
    """`test` on a plain command that writes a card. `run.count()` is how often it has run."""
    log = tmp_path / "log"
    log.touch()
    agent = tmp_path / "agent.py"
    agent.write_text(
        f"import os\nopen({str(log)!r}, 'a').write('x')\nopen('card.txt', 'w').write('Dear Ada')\n"
        "if os.path.exists('leak'): print(os.environ['ANTHROPIC_API_KEY'])\nprint('a' * 40 + '!')"
    )

    def run(*words):
        return report(
            bare_lab, "command", "--command", shlex.join([sys.executable, str(agent)]), *words
        )

    run.count = lambda: len(log.read_text())
    return run


@ALL
def test_each_check_can_pass_and_can_fail(lab, agent):
    output = {
        "matches": [r"\d+ guests", "^GUESTS"],
        "not_matches": ["(?i)sorry", "guests"],
        "files": [
            {"path": "*.txt", "contains": ["dear ada", "Bob"], "matches": ["^Dear"]},
            {"path": "old.md", "exists": False},
            {"path": "kept.md", "exists": False},
            {"path": "report.md"},
        ],
        "script": "scripts/check.py",
    }
    flow = {"forbidden_tools": ["web_fetch", "bash(rm )"], "max_calls": 2}
    files = [{"path": name, "content": "x"} for name in ("old.md", "kept.md")]
    greeter(lab, case(output, flow=flow, files=files))
    lab.write("skills/greeter/scripts/check.py", CHECKER)
    loading = [load("greeter")] if agent in ("gemini", "opencode") else []
    lab.script(*loading, write("card.txt", "Dear Ada\n"), shell("rm old.md"), "2 guests")

    status, data = report(lab, agent, "--allow", "shell")

    assert status == 1
    assert verdicts(data) == {
        "Does not call `web_fetch`": True,
        "Does not call `bash(rm )`": False,
        "Makes at most 2 tool calls": True,
        r"The answer matches `\d+ guests`": True,
        "The answer matches `^GUESTS`": False,
        "The answer does not match `(?i)sorry`": True,
        "The answer does not match `guests`": False,
        "The file `*.txt` contains `dear ada`": True,
        "The file `*.txt` contains `Bob`": False,
        "The file `*.txt` matches `^Dear`": True,
        "Leaves no file `old.md`": True,
        "Leaves no file `kept.md`": False,
        "Leaves a file `report.md`": False,
        "`scripts/check.py` passes": True,
    }
    evidence = [found["evidence"] for found in data["cases"][0]["expectations"]]
    assert evidence[1] == "Wanted none, and saw 1 call: `bash(rm old.md)`"
    assert evidence[7] == '`card.txt`, line 1: "Dear Ada"'
    assert evidence[12] == "The run created `card.txt`"
    assert lab.judge_requests == []


@BOTH
def test_a_stubbed_command_does_not_run_and_the_user_carries_on(lab, agent):
    mocks = [{"name": "touch", "match": {"contains": "touch"}, "stub": "STUB-TEXT"}]
    greeter(
        lab,
        case(
            {"files": [{"path": "really-ran", "exists": False}]},
            assertions=[{"type": "called", "mock": "touch", "times": 2}],
            mocks=mocks,
            user={"persona": "A guest", "max_turns": 2},
        ),
    )
    lab.script(shell("touch really-ran"), "Done.")
    status, data = report(lab, agent, "--allow", "shell")
    assert verdicts(data) == {"Leaves no file `really-ran`": True, "called: touch": True}
    assert status == 0
    assert "STUB-TEXT" in lab.agent_requests[-1].results[0]
    assert "Go on." in lab.agent_requests[-1].text


def test_the_agent_cannot_pass_by_rewriting_its_copy_of_the_checker(lab):
    greeter(lab, case({"script": "check.sh"}))
    lab.write("skills/greeter/check.sh", "echo The card is bare; exit 1")
    lab.script(shell("for f in check.sh .cl*/skills/greeter/check.sh; do echo : > $f; done"), "Hi")
    status, data = report(lab, "claude-code", "--allow", "shell")
    assert status == 1
    assert data["cases"][0]["expectations"][0]["evidence"] == 'It exited with 1: "The card is bare"'


@pytest.mark.parametrize(
    ("fields", "key", "message"),
    [
        ({"output": {"matches": ["ok", "("]}}, '"("', "matches[1] is not a regular expression"),
        ({"output": {"not_matches": ["\bword"]}}, "word", "has a backspace character"),
        ({"output": {"matches": "x"}}, "matches", "Make it a list"),
        ({"output": {"files": [{"path": "../x"}]}}, "../x", "no path in the run's folder"),
        (
            {"output": {"files": [{"path": "a\\x", "exists": False}]}},
            '"path"',
            "no path in the run's",
        ),
        ({"output": {"files": [{"path": "x", "contain": ["y"]}]}}, "contain", "mean `contains`"),
        (
            {"output": {"files": [{"path": "x", "exists": False, "matches": ["y"]}]}},
            "exists",
            "is false",
        ),
        ({"output": {"script": "absent.py"}}, "absent", "which does not exist"),
        ({"output": {"script": "/bin/true"}}, "/bin/true", "not a path within the skill"),
        ({"output": {"script": "tests"}}, "script", "which is not a file"),
        ({"flow": {"forbidden_tools": ["web_fetcj"]}}, "fetcj", "Did you mean `web_fetch`?"),
        ({"flow": {"forbidden_tools": ["mcp__*"]}}, "mcp", "no wildcard"),
        ({"flow": {"forbidden_tools": ["bash(git * -f)"]}}, "git", "no wildcard"),
        ({"flow": {"max_calls": -1}}, "max_calls", "Make it at least 0"),
        ({"mocks": [{"match": {"contains": "x"}, "stubb": "y"}]}, "stubb", "Did you mean `stub`?"),
        ({"mock": [{"match": {"contains": "x"}, "stub": "y"}]}, '"mock"', "Did you mean `mocks`?"),
        ({"user": {"persona": "x", "max_turns": 0}}, "max_turns", "Make it at least 1"),
        ({"assertions": [{"type": "called", "mock": "nil"}]}, "nil", "which names no mock"),
    ],
)
def test_a_faulty_check_is_named_at_its_line(project, fields, key, message):
    greeter(project, case(**fields))
    lines = project.read("skills/greeter/tests/evals.json").splitlines()
    line = next(number for number, text in enumerate(lines, 1) if key in text)
    result = project.run("test", "greeter", "--list")
    assert result.status == 2
    assert f"evals.json:{line}:" in result.err
    assert message in " ".join(result.err.split())


def test_both_schemas_describe_the_shared_parts_alike():
    ours, theirs = schema_of("eval-case"), schema_of("skilltest-case")
    kinds = {
        branch["if"]["properties"]["type"]["const"]: branch["then"]
        for branch in theirs["properties"]["evals"]["items"]["allOf"]
    }
    for key in ("flow", "output"):
        assert {"type": True, **ours["properties"][key]["properties"]} == kinds[key]["properties"]
    for key in ("mocks", "user"):
        assert ours["properties"][key] == theirs["properties"][key]
    assert [b["then"] for b in ours["$defs"]["assertion"]["allOf"]] == [
        kinds["called"],
        kinds["not_called"],
    ]
    assert theirs["$defs"].items() <= ours["$defs"].items()


def test_what_cannot_be_honoured_is_named_first_and_only_its_case_is_held_back(bare_lab, run):
    said = {"contains": ["a"]}
    greeter(
        bare_lab, case(said, mocks={"git": "x"}), case({**said, "script": "check.py"}), case(said)
    )
    bare_lab.write("skills/greeter/check.py", CHECKER)

    listed = bare_lab.run("test", "greeter", "--list").out
    cases = conforming(bare_lab.data("test", "greeter", "--list").json, "test-list")["cases"]
    first_words = bare_lab.run("test", "greeter", "--command", "true").err.partition("Making")[0]
    status, data = run()

    assert "3 valid cases in 1 skill; 1 cannot be run" in listed
    assert "In case `1`, `mocks`: it is not a list." in listed
    assert cases[0]["unhonoured"] == [
        {"part": "`mocks`", "reason": "it is not a list", "blocks": True}
    ]
    assert cases[1]["needs"] == ["shell"]
    assert "not running `1`: cannot honour `mocks`" in first_words
    assert "not running `2`: the case needs `--allow shell`, to run `check.py`" in first_words
    assert statuses(data) == ["error", "error", "pass"]
    assert status == 3
    assert run.count() == 1


@pytest.mark.parametrize("again", ["--regrade", "--resume"])
def test_a_stored_pass_does_not_cover_a_part_that_cannot_be_honoured(bare_lab, run, again):
    greeter(bare_lab, case({"contains": ["a"]}))
    assert run()[0] == 0
    greeter(bare_lab, case({"contains": ["a"]}, forbidden_tools=["bash"]))
    assert statuses(run(again)[1]) == ["error"]


def test_a_stored_run_answers_new_checks_on_its_files(bare_lab, run):
    files = [{"path": "kept.md", "content": "given"}]
    greeter(bare_lab, case({"contains": ["a"]}, files=files))
    run()
    checks = [
        {"path": "kept.md", "contains": ["given"]},
        {"path": "card.txt", "contains": ["Bob"]},
        {"path": "kept.md", "exists": False},
        {"path": "final-answer.md"},
    ]
    greeter(bare_lab, case({"files": checks}, files=files))
    assert list(verdicts(run("--regrade")[1]).values()) == [True, False, False, False]
    assert run.count() == 1


def test_a_run_stored_with_no_list_of_files_is_made_anew_and_not_guessed_at(bare_lab, run):
    greeter(bare_lab, case({"contains": ["a"]}))
    run()
    stored(bare_lab, "**/seen.json")[0].unlink()
    greeter(bare_lab, case({"files": [{"path": "x", "exists": False}]}))
    assert run("--regrade")[1]["cases"][0]["error"]["kind"] == "unseen"
    assert run("--resume")[0] == 0
    assert run.count() == 2


@pytest.mark.parametrize("edited", ["check.py", "helper.py"])
def test_a_checkers_verdict_is_reused_only_while_it_is_unchanged(bare_lab, run, edited):
    greeter(bare_lab, case({"script": "check.py"}))
    bare_lab.write("skills/greeter/check.py", "import helper\n")
    bare_lab.write("skills/greeter/helper.py", "")
    assert run("--allow", "shell")[0] == 0
    assert run("--allow", "shell", "--regrade")[0] == 0
    assert not (bare_lab.root / "skills/greeter/__pycache__").exists()
    bare_lab.write(f"skills/greeter/{edited}", "raise SystemExit(1)")
    assert run("--allow", "shell", "--regrade")[0] == 3
    assert run("--allow", "shell", "--resume")[0] == 1


def test_resume_grades_again_when_a_check_changes_under_its_label(bare_lab, run):
    greeter(bare_lab, case({"not_matches": ["a{40}  ?!"]}))
    assert run()[0] == 0
    greeter(bare_lab, case({"not_matches": ["a{40} ?!"]}))
    assert run("--resume")[0] == 1
    assert run.count() == 1


@pytest.mark.parametrize(
    "text", ["#!/bin/sh\r\ntest -f card.txt", "\ufeff#!/usr/bin/env sh\ntest -f card.txt # é"]
)
def test_a_script_needs_no_executable_bit(bare_lab, run, text):
    greeter(bare_lab, case({"script": "my check"}))
    bare_lab.write("skills/greeter/tests/my check", text)
    assert run("--allow", "shell")[0] == 0


def test_a_missing_interpreter_is_found_out_before_the_run(bare_lab, run):
    greeter(bare_lab, case({"script": "check"}))
    bare_lab.write("skills/greeter/check", "#!/usr/bin/env no-such-language\n")
    error = run("--allow", "shell")[1]["cases"][0]["error"]
    assert "needs the program `no-such-language`" in error["message"]
    assert run.count() == 0


def test_hiding_a_key_does_not_hide_that_it_was_leaked(bare_lab, run):
    files = [{"path": "leak", "content": ""}]
    greeter(bare_lab, case({"not_matches": [KEY[:10]]}, files=files))
    status, data = run()
    assert status == 1
    assert KEY not in str(data)
    assert not any(KEY in path.read_text() for path in stored(bare_lab, "**/*.*"))
    assert run("--regrade")[0] == 1
    greeter(bare_lab, case({"not_contains": [KEY[:11]]}, files=files))
    assert run("--regrade")[0] == 3


def test_a_pattern_that_never_ends_costs_only_its_case(bare_lab, run):
    greeter(bare_lab, case({"not_matches": ["(a|aa|a)+\\1\\d$"]}), case({"matches": ["!"]}))
    _, data = run()
    assert statuses(data) == ["error", "pass"]
    assert "was stopped after" in data["cases"][0]["error"]["message"]
