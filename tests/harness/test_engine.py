"""What other runners' cases ask of a run, on each of the real programs."""

import sys
from dataclasses import replace

import pytest

from skill_evals.harness.bundle import find_bundle
from skill_evals.harness.config import AgentSpec
from skill_evals.harness.engine import Engine, stop_reason
from skill_evals.harness.settings import RunSettings
from skill_evals.harness.transcript import Transcript
from skill_evals.suites.agent_case import AgentCase, InputFile, Unhonoured
from skill_evals.suites.checks import (
    ANSWER,
    Budget,
    CallPattern,
    Checker,
    Command,
    Contains,
    Criterion,
    FileExists,
    Loads,
    Matches,
    RunPart,
    ToolOrder,
    ToolUse,
)
from skill_evals.suites.patterns import Pattern
from tests.agents.cases import alive, greeter, sleepers
from tests.agents.fixtures import ALL, asked
from tests.agents.isolation import KEY
from tests.agents.model import load, read, shell, write

ECHO = AgentSpec("command", command=(sys.executable, "-c", "print('Hello')"))


def graded(agent, checks, allow=("shell",), settings=None, **fields):
    agent = AgentSpec(agent) if isinstance(agent, str) else agent
    engine = Engine(RunSettings((agent,), allow=allow, **settings or {}))
    case = AgentCase(1, "Greet PROMPT-WORD", tuple(checks), **fields)
    skill = find_bundle("greeter")
    run = engine.run(case, agent, skill)
    if not run.error:
        engine.grade(run, case, agent, skill)
    return run


def calling(tool, text=None):
    return CallPattern(tool, text and Pattern(text, syntax="javascript"))


@ALL
def test_checks_written_for_one_agent_get_the_same_verdicts_on_each(lab, agent):
    greeter(lab)
    lab.script(
        load("greeter"),
        read("guests.txt"),
        shell("echo $EVAL_MODE"),
        write("out/card.txt", "Dear Ada\n"),
        "Hi, hi.",
    )
    skill, reads, writes = calling("Skill"), calling("Read"), calling("Write")
    trace = RunPart("transcript")
    expected = {
        ToolUse(calling("Skill", r'"skill"\s*:\s*"(\w+:)?greeter"'), 1, 1): True,
        ToolUse(calling("Skill", "other")): False,
        ToolUse(calling("Read", r'"file_path":"[^"]*/guests\.txt"'), 1, 1): True,
        ToolUse(reads, 1, 1): True,
        ToolUse(calling("Write", r'/card\.txt".*Dear Ada')): True,
        ToolUse(calling("Write", "Dear Bob")): False,
        ToolUse(calling("Bash", '"command":"echo')): True,
        ToolUse(calling("Edit"), 0, 0): True,
        ToolUse(
            CallPattern(tool_pattern=Pattern("^create$"), fields=(("path", Pattern("card")),))
        ): True,
        ToolUse(CallPattern(tool_pattern=Pattern("^web_"))): False,
        ToolUse(CallPattern(), 0, 4): True,
        ToolUse(CallPattern(), 0, 3): False,
        ToolOrder((skill, reads, writes), "first"): True,
        ToolOrder((writes, reads), "first"): False,
        ToolOrder((skill, writes), "subsequence"): True,
        ToolOrder((skill, writes), "exact"): False,
        ToolOrder((skill, reads, calling("bash(echo)"), writes), "exact"): True,
        Matches(Pattern("hi", "i"), ANSWER, 2, 2): True,
        Matches(Pattern("hi"), RunPart("messages"), 2, 2): False,
        Matches(Pattern('"name":"Write"'), trace): True,
        Matches(Pattern("PROMPT-WORD"), trace): False,
        Matches(Pattern(r"\Aout/card\.txt\Z"), RunPart("created")): True,
        FileExists("guests.txt", created=True): False,
        Checker(Command.shell("cat - out/card.txt"), prints=(Pattern("hi.Dear"),)): True,
        Checker(Command.shell("cat out/card.txt"), prints=(Pattern("Bob"),)): False,
        Checker(Command.shell("exit 4"), exit_code=4): True,
        Budget("tokens", 10**6): True,
        Budget("tokens", 10): False,
        Budget("failed calls", 0): True,
    }

    run = graded(
        agent,
        expected,
        files=(InputFile("make.sh", b"#!/bin/sh\necho Ada > guests.txt", is_executable=True),),
        setup=(Command.shell("./make.sh"),),
        instructions="SYSTEM-ADDITION",
        env=(("EVAL_MODE", "MODE-VALUE"),),
    )

    assert run.error is None
    assert {s.label: s.passed for s in run.scores} == {c.label: v for c, v in expected.items()}
    assert "SYSTEM-ADDITION" in lab.agent_requests[0].text
    assert "Ada" in lab.agent_requests[-1].results[1]
    assert "MODE-VALUE" in lab.agent_requests[-1].results[2]


@ALL
def test_loading_a_skill_that_the_test_named_is_no_call_of_the_agents(lab, agent):
    greeter(lab)
    lab.script(*([load("greeter")] if agent in ("gemini", "opencode") else []), "Hello")
    assert graded(agent, [ToolUse(CallPattern(), 0, 0)], invoked=True).passed


@ALL
def test_a_case_about_calls_ends_at_its_own_turn_limit(lab, agent):
    greeter(lab)
    lab.script(*(shell(f"echo {number}") for number in range(6)), "Hello")
    run = graded(agent, [ToolUse(CallPattern("bash"), 2, 2)], max_turns=2)
    assert run.transcript.stopped == "it reached the case's limit of 2 turns"
    assert run.passed


def test_an_answer_that_never_came_passes_no_check(lab):
    greeter(lab)
    lab.script(shell("true"))
    run = graded("claude-code", [Contains("sorry", expected=False)], max_turns=2)
    assert run.error.kind == "limit"


@pytest.mark.parametrize(
    ("second", "is_verbatim", "loaded", "stops"),
    [
        (Loads(("b",)), False, ["a"], False),
        (Loads(("b",)), True, ["a", "b"], True),
        (Loads(("b",), expected=False), False, ["a"], True),
        (Loads(("b",), expected=False), True, ["a"], False),
        (Loads(("b",), expected=False), True, ["b"], True),
    ],
)
def test_a_trigger_case_stops_only_once_it_is_decided(second, is_verbatim, loaded, stops):
    case = AgentCase(1, "Hi", (Loads(("a",)), second), is_verbatim=is_verbatim)
    assert bool(stop_reason(case, Transcript("x", skills=loaded))) == stops


def test_follow_ups_go_on_in_the_same_conversation(lab):
    greeter(lab)
    lab.agent = lambda request: f"Answer {request.turn}"
    checks = [Contains("Answer 1"), Matches(Pattern("Answer 0"), RunPart("messages"))]
    assert graded("claude-code", checks, follow_ups=("And again",)).passed
    assert "And again" in lab.agent_requests[-1].text


def test_the_judge_sees_only_the_source_and_is_not_asked_about_a_missing_file(lab):
    greeter(lab)
    lab.script(write("card.txt", "CARD-TEXT"), "ANSWER-TEXT")
    lab.judge = lambda request: '{"verdicts": [{"id": 1, "quote": "PROMPT-WORD", "value": true}]}'
    sources = [ANSWER, RunPart("file", "card.txt"), RunPart("file", "none.txt")]
    run = graded("claude-code", [Criterion("It is kind", source=source) for source in sources])
    of_answer, of_file = (str(asked(request)[0]) for request in lab.judge_requests)
    assert [score.passed for score in run.scores] == [True, True, False]
    assert "ANSWER-TEXT" in of_answer
    assert "CARD-TEXT" not in of_answer
    assert "CARD-TEXT" in of_file
    assert "ANSWER-TEXT" not in of_file


def test_a_cases_limits_give_way_to_those_that_the_user_chose():
    case = AgentCase(1, "Hi", (), timeout=7, max_turns=5)
    settings = RunSettings((ECHO,), timeout_secs=900, chosen=frozenset({"timeout_secs"}))
    config = Engine(settings).config(case, ECHO, ())
    assert config.timeout == 900
    assert config.max_turns == 5
    assert Engine(replace(settings, chosen=frozenset())).config(case, ECHO, ()).timeout == 7


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"setup": (Command.shell("true"),)}, "needs `--allow shell`, to run `true`"),
        ({"needs": ("web",)}, "needs `--allow web`"),
        ({"env": (("LD_PRELOAD", "x"),)}, "the variable `LD_PRELOAD`"),
        ({"unhonoured": (Unhonoured("the grader `a`", "why"),)}, "the grader `a`: why"),
    ],
)
def test_a_case_that_cannot_be_run_whole_is_not_started(bare_lab, fields, message):
    greeter(bare_lab)
    run = graded(ECHO, [Contains("Hello")], allow=(), **fields)
    assert message in run.error.message
    assert run.transcript is None


def test_commands_get_neither_the_users_variables_nor_the_agents_log_in(lab, monkeypatch):
    greeter(lab)
    monkeypatch.setenv("DATABASE_URL", "PASSED-ON")
    monkeypatch.setenv("FTP_PROXY", "http://me:PASSWORD@localhost")
    lab.home.write(".codex/auth.json", "{}")
    look = Command.shell('{ env; find "$HOME"; } > seen; ! grep -E "PASS|API_KEY|auth.json" seen')
    run = graded("codex", [Checker(look)], setup=(look,), settings={"env": ("DATABASE_URL",)})
    assert run.passed


def test_a_failed_setup_is_no_verdict_and_says_why(bare_lab):
    greeter(bare_lab)
    run = graded(ECHO, [Contains("Hello")], setup=(Command.shell(f"echo no {KEY} >&2; exit 3"),))
    assert run.error.message.endswith('exited with 3: "no [hidden]"')
    assert run.scores is None


def test_a_command_is_ended_with_its_children_at_its_time_limit(bare_lab):
    greeter(bare_lab)
    line, mark = sleepers()
    run = graded(ECHO, [Checker(Command.shell(line, timeout=0.5))], invoked=True)
    assert run.error.kind == "timeout"
    assert alive(mark) == []


def test_a_checkers_missing_program_does_not_stop_the_agents_other_cases(bare_lab):
    greeter(bare_lab)
    run = graded(ECHO, [Checker(Command("x", ("./absent",)))], invoked=True)
    assert "cannot be started" in run.error.message
    assert not run.error.is_fatal


@pytest.mark.parametrize(
    "check",
    [
        ToolUse(CallPattern("bash"), 0, 0),
        Matches(Pattern("rm"), RunPart("transcript"), 0, 0),
        Budget("tokens", 5),
    ],
)
def test_an_agent_that_shows_too_little_gets_no_pass(bare_lab, check):
    greeter(bare_lab)
    assert graded(ECHO, [check], invoked=True).error.kind == "unsupported"
