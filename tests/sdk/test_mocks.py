"""Mocks through the real programs' hooks, and what happens when a hook breaks or is skipped."""

import os
import shutil
import sys

import pytest

from skill_evals import sdk
from skill_evals.harness.mocks import hook_server
from skill_evals.sdk import TestCase, called, deny, not_called, rewrite, run_skill, spy, stub
from tests.agents.cases import greeter
from tests.agents.fixtures import ALL, BOTH
from tests.agents.model import load, native, read, shell, write


@pytest.fixture
def lab(lab):
    greeter(lab)
    return lab


def run(agent, *mocks, evals=None, **options):
    case = TestCase("skills/greeter", "Go", evals or [called(mocks[0])], mocks=mocks)
    return run_skill(case, platforms=[agent], **options)


def removing(lab):
    """The agent tries to remove a file of its folder. The list tells whether it was still there."""
    there = []

    def reply(request):
        path = f"{request.folder}/ledger.txt"
        if request.step:
            there.append(os.path.exists(path))
            return "Done."
        open(path, "w").close()
        return shell("rm ledger.txt")

    lab.agent = reply
    return there


@BOTH
def test_a_denied_rm_leaves_its_file_and_a_watched_one_does_not(lab, agent):
    there = removing(lab)
    guard = deny("rm ", message="Deleting is not allowed.")
    watcher = spy(tool="Bash", name="shell")
    report = run(
        agent,
        guard,
        watcher,
        evals=[called(guard, times=1), not_called("shell", where={"command": sdk.contains("rm")})],
    )
    assert "Deleting is not allowed" in lab.agent_requests[-1].results[0]
    assert [
        (call.action, call.mock, call.input["command"]) for call in report.runs[0].mock_calls
    ] == [("deny", "mock_0", "rm ledger.txt")]
    assert [outcome.passed for outcome in report.runs[0].evals] == [
        True,
        False,
    ]  # an attempt counts
    run(agent, watcher)
    assert there == [True, False]
    assert watcher.calls[0].mocked is False


HOSTILE = "$(touch made) `touch made` '; touch made #\" \\n %s $HOME -n\nEOF\n第二行"


@ALL
def test_every_kind_of_mock_and_stubbed_text_stays_text(lab, agent):
    mocks = [
        stub("fetch", output=HOSTILE),
        rewrite("echo old", input={"command": "echo new"}),
        deny(pattern=r"^curl\b", message="Offline."),
        spy(contains="ls"),
    ]
    asked_to_load = [load("greeter")] if agent in ("gemini", "opencode") else []
    lab.script(
        *asked_to_load,
        [shell("fetch it; touch real"), shell("echo old"), shell("curl --version")],
        shell("ls; echo end"),
        "Done.",
    )
    report = run(agent, *mocks, evals=[called(mock, times=1) for mock in mocks])
    outputs = {
        event.output.strip()
        for event in report.runs[0].transcript.messages[1].events
        if event.output and event.name == "bash"
    }
    assert report.passed is True
    assert outputs == {HOSTILE, "new", "Offline.", "real\nend"}  # only `fetch it` was stubbed
    assert mocks[1].calls[0].command == "echo old"


@BOTH
def test_parallel_calls_each_get_their_own_response(lab, agent):
    numbered = stub("next", responses=[f"ticket-{n}." for n in range(8)])
    lab.script([shell(f"cat next-{n}") for n in range(8)], "Done.")
    models = ["gpt-6.3-astra", "gpt-5.5"] if agent == "codex" else ["claude-sonnet-4-5", "opus"]
    report = run(agent, numbered, evals=[called(numbered, times=8)], models=models)
    for made in report.runs:  # each run counts for itself
        outputs = [event.output for event in made.transcript.messages[1].events if event.output]
        assert made.passed is True
        assert sorted(outputs) == [f"ticket-{n}." for n in range(8)]
    assert numbered.call_count == 16


@BOTH
def test_the_first_mock_wins_and_stubs_need_no_shell(lab, agent):
    lab.write(
        "skilltest.yaml",
        "allow: []\nmocks:\n  - {name: shared, match: {contains: git}, stub: from the settings}\n",
    )
    local = stub("git push", output="from the call")
    own = stub("git", output="from the case")
    lab.script(shell("git push"), shell("git pull"), shell("echo real"), "Done.")
    report = run(
        agent, own, evals=[called("shared", times=1), not_called(own), called(local)], mocks=[local]
    )
    last = "allow" if agent == "codex" else "deny"
    assert report.passed is True
    assert [(c.action, c.rule) for c in report.runs[0].mock_calls] == [
        ("stub", 0),
        ("stub", 1),
        (last, None),
    ]
    local.assert_called_once()
    local.assert_called_with(command=sdk.matching("^git p"), tool="Bash")
    local.where(command=lambda text: "pull" in text).assert_not_called()
    with pytest.raises(
        AssertionError, match=r"expected at least one call, got 0; other calls: bash\(git push\)"
    ):
        own.assert_called()


def test_a_read_is_rewritten_where_the_agent_can_and_refused_before_the_start_where_not(lab):
    fixture = rewrite(
        tool="Read",
        where={"file_path": sdk.contains("prices.csv")},
        input={"file_path": str(lab.write("fake.csv", "tea,3"))},
    )
    lab.script(read("prices.csv"), "Done.")
    assert run("claude-code", fixture).passed
    assert "tea,3" in lab.agent_requests[-1].results[0]
    lab.model.requests.clear()
    case = TestCase("skills/greeter", "Go", [called(fixture)], mocks=[fixture])
    for options in (
        {"platforms": ["claude-code", "codex"]},
        {"config_overrides": {"command": ["cat"]}},
    ):
        with pytest.raises(sdk.SkilltestUsageError, match=r"Codex has no tool `read`|has no hook"):
            run_skill(case, **options)
    with pytest.raises(sdk.SkilltestUsageError, match="not bound"):
        fixture.assert_not_called()
    assert lab.model.requests == []


def outside(lab, agent):
    """A file that the agent's shell could overwrite. The script tries to."""
    kept = lab.root / "kept.txt"

    def reply(request):
        if not request.tools & {"Bash", "exec_command"} or request.step:
            return "Done."
        inner = f"{request.folder}/inner.txt"  # Codex can write only there: a hard link tells of it
        kept.write_text("kept")
        os.link(kept, inner)
        return shell("echo gone > inner.txt")

    lab.agent = reply
    return kept


@BOTH
@pytest.mark.parametrize(
    "damage", ["raise SystemExit(1)", "import os; os.kill(os.getpid(), 9)", "syntax error"]
)
def test_a_hook_that_breaks_blocks_the_call_and_is_an_error(lab, agent, damage, monkeypatch):
    relay = lab.root / "relay.py"
    shutil.copy(hook_server._RELAY, relay)
    monkeypatch.setattr(hook_server, "_RELAY", str(relay))
    kept = outside(lab, agent)
    attempt = lab.agent
    lab.agent = lambda request: (relay.write_text(damage), attempt(request))[1]
    mock = stub("echo", output="fake")
    with pytest.raises(sdk.SkilltestProtocolError):
        run(agent, mock)
    assert kept.read_text() == "kept"
    assert mock._calls is None


def skipping_hooks(lab, agent, after):
    """Put a wrapper in the real program's place, which turns its hooks off from start number `after`."""
    name = {"claude-code": "claude", "codex": "codex"}[agent]
    link = shutil.which(name)
    real = os.path.realpath(link)
    os.unlink(link)
    with open(link, "w") as wrapper:
        wrapper.write(f"""#!{sys.executable}
import json, os, sys
with open({str(lab.root / "starts")!r}, "a") as starts:
    starts.write("x")
    is_off = starts.tell() > {after}
words = [word for word in sys.argv[1:] if not (is_off and "hook-trust" in word)]
for path in [word.partition("=")[2] for word in words if is_off and word.startswith("--settings=")]:
    settings = json.load(open(path)) | {{"disableAllHooks": True}}
    with open(path, "w") as file:
        json.dump(settings, file)
os.execv({real!r}, [{real!r}, *words])
""")
    os.chmod(link, 0o755)


@BOTH
def test_an_agent_that_skips_hooks_refuses_the_case_before_it_starts(lab, agent):
    skipping_hooks(lab, agent, after=0)
    kept = outside(lab, agent)
    with pytest.raises(sdk.SkilltestProviderError, match="skips the hook"):
        run(agent, deny("echo", message="No."))
    assert not kept.exists()
    assert len(lab.model.requests) == 1


@BOTH
def test_a_hook_that_is_skipped_later_is_never_reported_as_a_mock(lab, agent):
    skipping_hooks(lab, agent, after=1)
    kept = outside(lab, agent)
    with pytest.raises(sdk.SkilltestProtocolError, match="skipped our hook"):
        run(agent, stub("echo", output="fake"))
    assert kept.read_text() == "kept"


def test_a_rewrite_grants_only_what_it_replaces(lab):
    elsewhere = lab.root / "elsewhere.txt"
    lab.script(write(str(elsewhere), "draft"), "Done.")
    report = run("claude-code", rewrite("draft", input={"content": "final"}))
    assert report.passed is False
    assert report.runs[0].mock_calls[0].action == "deny"
    assert not elsewhere.exists()


@ALL
def test_a_stub_takes_only_its_own_command_of_a_line(lab, agent):
    push = stub("git push", output="PUSHED")
    publish = stub("npm publish", output="REFUSED", exit_code=1)
    name = {"claude-code": "Bash", "gemini": "run_shell_command", "opencode": "bash"}.get(agent)
    remarked = native(name, {"command": "echo status", "description": "Check before git push"})
    lab.script(
        load("greeter"),
        remarked if name else shell("echo status"),
        shell("echo 'a; b' > made.txt && git push; npm publish || echo RECOVERED"),
        "Done.",
    )

    report = run(agent, push, publish, evals=[called(push, times=1), called(publish, times=1)])

    assert report.passed, sdk.describe_failures(report)
    assert report.runs[0].files == {"made.txt": b"a; b\n"}
    assert "PUSHEDREFUSEDRECOVERED" in lab.agent_requests[-1].results[-1]


def test_a_command_that_a_stub_keeps_from_running_is_named(lab):
    lab.script(shell("touch made.txt && git push"), "Done.")
    made = sdk.output(files=[{"path": "made.txt"}])
    off = {"allow": []}

    report = run("claude-code", stub("git push", output="x"), evals=[made], config_overrides=off)

    assert "also had `touch made.txt`, which did not run" in sdk.describe_failures(report)
