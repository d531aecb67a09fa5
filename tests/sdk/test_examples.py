"""The SDK's ways of writing a test, each on the real Claude Code and Codex."""

import asyncio
import os

import pytest

from skill_evals import sdk
from skill_evals.sdk import TestCase, boolean, called, numeric, run_skill, stream_skill
from tests.agents.cases import BODY_MARK, alive, conforming, greeter, sleepers, until
from tests.agents.fixtures import BOTH
from tests.agents.model import HANG, Status, native, shell, write

SKILL = "skills/greeter"
YAML = "skill: ../skills/greeter\ninput: Welcome the guest\nevals:\n  - type: boolean\n    criterion: It says `{}`\n"


@pytest.fixture
def lab(lab):
    greeter(lab)
    return lab


@BOTH
def test_a_case_in_code_with_a_verdict_and_a_score(lab, agent):
    lab.script("Welcome back, Captain Ahab.")
    lab.verdict = lambda criterion, record: 8 if "cordial" in criterion else "Ahab" in criterion
    evals = [
        boolean("it names Ahab"),
        boolean("it is rude", expected=False, name="polite"),
        numeric("how cordial it is", min=0, max=10, threshold=7),
        numeric("how cordial it is", min=0, max=10, threshold=8, comparator="<", name="reserved"),
    ]
    report = run_skill(
        TestCase(skill=SKILL, input="Welcome Captain Ahab", evals=evals, name="ahab"),
        platforms=[agent],
    )
    (run,) = report.runs
    assert report.passed is False
    assert [outcome.passed for outcome in run.evals] == [True, True, True, False]
    assert run.mock_calls is None
    assert run.evals[3].detail == sdk.NumericDetail(value=8, threshold=8, comparator="lt")
    assert (
        sdk.describe_failures(report)
        == f'ahab [{agent}/{run.model}] reserved: Scored 8, and needs < 8. As scripted. "Welcome back, Captain Ahab."'
    )
    assert sdk.assistant_text(run.transcript) == "Welcome back, Captain Ahab."
    assert run.transcript.messages[0].content == "Welcome Captain Ahab"
    assert BODY_MARK in lab.agent_requests[0].text
    assert report.summary.usage.input_tokens == 2000
    assert (
        sdk.Report.model_validate(conforming(report.model_dump(mode="json"), "skilltest-report"))
        == report
    )
    assert os.listdir("skills") == ["greeter"]


def test_a_file_or_a_folder_runs_on_every_agent_and_model(lab):
    lab.write("cases/pass.yaml", YAML.format("Done"))
    lab.write("cases/fail.yml", YAML.format("Goodbye"))
    lab.write(
        "skilltest.yaml", "platforms: [claude-code, codex]\nmodels: [claude-sonnet-4-5, gpt-5.5]\n"
    )
    assert run_skill("cases/pass.yaml", platforms=["codex"], models=["gpt-5.5"]).passed
    report = run_skill("cases/")
    expected = [
        (case, agent, model, case == "pass")
        for case in ("fail", "pass")
        for agent in ("claude-code", "codex")
        for model in ("claude-sonnet-4-5", "gpt-5.5")
    ]
    assert [(run.case, run.platform, run.model, run.passed) for run in report.runs] == expected
    assert report.summary.cases == 2
    assert report.summary.runs == 8
    assert report.summary.failed == 4
    assert len(sdk.failed_runs(report)) == 4
    assert {request.model for request in lab.judge_requests[1:]} == {"claude-sonnet-4-5"}
    assert lab.run("test", "cases/pass.yaml", "--agent", "codex/gpt-5.5").status == 0


@BOTH
def test_a_simulated_user_carries_on_one_conversation(lab, agent):
    turns = [
        [shell("echo Tuesday > day.txt"), "For which day?"],
        [shell("cat day.txt"), "It is booked."],
        ["Anything else?"],
    ]
    lab.agent = lambda request: turns[min(request.turn, 2)][request.step]
    lab.user = lambda request: (
        "The usual day."
        if "a regular" in request.text and "For which day?" in request.text
        else "Who?"
    )

    def run(**ending):
        case = TestCase(
            SKILL,
            "Book a table",
            [boolean("It says `booked`")],
            user=sdk.user("a regular", **ending),
        )
        return run_skill(case, platforms=[agent], max_turns=4).runs[0]

    done = run(done_when="It says `booked`")
    assert [message.content for message in done.transcript.messages] == [
        "Book a table",
        "For which day?",
        "The usual day.",
        "It is booked.",
    ]
    assert done.passed is True
    assert done.turns == 2
    assert done.transcript.messages[3].events[1].output.strip() == "Tuesday"
    assert lab.agent_requests[-1].turn == 1
    assert len(lab.agent_requests[-1].results) == 2
    assert done.usage.input_tokens == 1000 * len(lab.model.requests)
    assert run(max_turns=3).turns == 3
    assert run(done_when="It says `never`").turns == 4


@BOTH
def test_a_stub_answers_successive_calls(lab, agent):
    queue = sdk.stub(
        "deployctl state", responses=["waiting", {"output": "crashed", "exit_code": 2}, "live"]
    )
    lab.script(*[shell("deployctl state")] * 4, "Done.")
    report = run_skill(
        TestCase(SKILL, "Watch the deploy", [called(queue, times=4)], mocks=[queue]),
        platforms=[agent],
    )
    seen = lab.agent_requests[-1].results
    for word, text in zip(["waiting", "crashed", "live", "live"], seen, strict=True):
        assert word in text
    assert "code 2" in seen[1]
    assert report.passed is True
    assert queue.call_count == 4
    assert lab.judge_requests == []


@BOTH
def test_tool_events_show_what_was_done(lab, agent):
    lab.script(
        write("port.ini", "port = 81\n"),
        shell("git add -A && git commit -m 'Move the port'"),
        "It is committed.",
    )
    report = run_skill(
        TestCase(SKILL, "Move the port and commit", [boolean("It shows `1 file changed`")]),
        platforms=[agent],
    )
    made = sdk.tool_calls(report.runs[0].transcript)
    assert report.passed is True
    assert [(c.kind, c.name, c.index) for c in made] == [
        ("tool_call", "write", 0),
        ("tool_call", "bash", 1),
    ]
    assert "git commit" in str(made[1].input)


@BOTH
def test_a_stream_yields_each_event_and_then_the_report(lab, agent):
    lab.script(shell("echo one"), "Done.")
    stream = stream_skill(
        TestCase(SKILL, "Count", [boolean("It says `Done`")], name="count"), platforms=[agent]
    )

    async def events():
        return [
            (
                e.case,
                e.platform,
                e.turn,
                e.event.kind,
                e.event.name,
                len(lab.judge_requests),
                bool(e.model),
            )
            async for e in stream
        ]

    assert asyncio.run(events()) == [
        ("count", agent, 1, kind, "bash", 0, True) for kind in ("tool_call", "tool_result")
    ]
    assert stream.report.passed


@BOTH
def test_break_ends_the_agent_and_its_children_before_the_call_runs(lab, agent):
    command, mark = sleepers()
    background = native("Bash", {"command": command, "run_in_background": True})
    first = background if agent == "claude-code" else shell(command)
    lab.agent = lambda r: [first, shell("rm -rf notes && touch removed"), HANG][r.step]
    stream = stream_skill(TestCase(SKILL, "Tidy up", [boolean("It is tidy")]), platforms=[agent])

    async def guard():
        async for found in stream:
            if found.event.name == "bash" and "rm -rf" in str(found.event.input):
                until(lambda: len(alive(mark)) == 3)
                folder = lab.model.requests[0].folder
                with open(f"{folder}/notes", "w"):
                    await asyncio.sleep(1)  # time in which the call would have run
                    assert os.path.exists(f"{folder}/notes")
                break
        return alive(mark), os.path.exists(folder)

    assert asyncio.run(guard()) == ([], False)
    assert stream.report is None
    assert len(lab.model.requests) == 2


@BOTH
def test_a_providers_failure_raises_its_own_error_in_both_forms(lab, agent):
    case = TestCase(SKILL, "Hello", [boolean("It is rude", expected=False)], name="hello")
    lab.script(Status(401))
    with pytest.raises(sdk.SkilltestAuthError) as raised:
        run_skill(case, platforms=[agent])
    stored = sdk.ReportError.of(raised.value)
    assert stored.code == "provider"
    assert stored.kind == "auth"
    assert stored.context == f"hello on {agent}"
    lab.script(Status(429))
    with pytest.raises(sdk.SkilltestRateLimitError):
        list(stream_skill(case, platforms=[agent]))
    lab.script(HANG)
    with pytest.raises(sdk.SkilltestTimeoutError):
        run_skill(case, platforms=[agent], config_overrides={"timeout_secs": 1})
    lab.script("Hi")
    lab.verdict = lambda criterion, record: 12
    with pytest.raises(sdk.SkilltestProtocolError, match="not a number from 0 to 10"):
        run_skill(
            TestCase(SKILL, "Hello", [numeric("warmth", min=0, max=10, threshold=7)]),
            platforms=[agent],
        )


def test_a_skill_is_validated(project):
    greeter(project)
    assert sdk.validate_skill(SKILL) == sdk.ValidationReport(valid=True, findings=[])
    project.write("skills/broken/SKILL.md", "---\nname: broken\n---\nBody\n")
    (finding,) = sdk.validate_skill("skills").findings
    assert finding.skill == "skills/broken"
    assert "description" in finding.message
    project.write("empty/notes.txt", "")
    assert not sdk.validate_skill("empty").valid
    with pytest.raises(sdk.SkilltestUsageError):
        sdk.validate_skill("absent")
