"""What `ask` sends, to whom, and what it keeps when things go wrong."""

import json
import signal

import pytest

from skill_evals.reports import FORMATS
from skill_evals.reports.recognition import is_report
from tests.agents.cases import conforming
from tests.agents.fixtures import BOTH
from tests.agents.model import TOKENS_IN, Status
from tests.ask.conftest import ANSWERS, CLOSE, CONFIDENT, UNMATCHED
from tests.support import DESCRIPTIONS, case, interruptible


def errands(project, number):
    project.cases(*(case(f"e{n}", f"errand {n}", ["deploy"]) for n in range(number)))


def test_close_calls_are_asked_once_and_confident_prompts_on_request(asking):
    result = asking.ask()
    assert result.status == 0
    assert result.err.startswith("Making 2 requests")
    assert "[2/2]" in result.err
    assert asking.asked == [CLOSE, UNMATCHED]
    assert all(text in asking.requests[0] for text in DESCRIPTIONS.values())
    data = conforming(asking.ask("--all", "--format", "json").json, "ask")
    assert asking.asked == [CONFIDENT]
    assert data["agreement"]["confident"] == {"compared": 1, "agreed": 1}
    assert data["agreement"]["all"]["compared"] == 3
    assert data["cases"]["model_passed"] == 3


def test_cases_with_one_prompt_share_a_request(asking):
    asking.cases(case("a", CLOSE, ["spreadsheets"]), case("b", CLOSE, avoid=["deploy"]))
    asking.ask()
    assert asking.asked == [CLOSE]
    asking.cases(case("c", CLOSE, ["commit-messages"]))
    asking.ask()
    assert asking.asked == []


def test_a_dry_run_sends_and_writes_nothing(asking):
    assert "2 requests would go to" in asking.ask("--dry-run").out
    assert asking.asked == []
    assert not (asking.root / ANSWERS).exists()


def test_skills_narrows_the_prompts_and_not_the_listing(asking):
    asking.ask("--skills", "spreadsheets")
    assert asking.asked == [CLOSE]
    assert "- deploy: " in asking.requests[0]


def test_the_listing_is_the_agents(asking):
    asking.write(".claude-plugin/plugin.json", {"name": "kit"})
    asking.edit("skills/deploy/SKILL.md", "version", "disable-model-invocation: true\nversion")
    asking.edit("skills/pdf-forms/SKILL.md", "version", "when_to_use: On request.\nversion")
    asking.cases(case("close", CLOSE, ["spreadsheets"]), case("call", "/deploy now", ["deploy"]))
    asking.reply({CLOSE: "kit:spreadsheets"})
    asking.ask("--agent", "claude-code", "--all")
    (request,) = asking.requests
    assert "- kit:pdf-forms: " in request
    assert "On request." in request
    assert "deploy" not in request
    assert asking.run("route", "--agent", "claude-code").status == 0


def test_only_the_skills_of_a_set_are_listed(asking):
    asking.write(
        "skill-evals.toml", '[sets]\noffice = ["pdf-forms", "spreadsheets"]\nops = ["deploy"]\n'
    )
    asking.ask()
    assert not any("- deploy: " in request for request in asking.requests)


def test_installed_skills(asking, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    asking.catalog(under=".claude/skills")
    words = ("--installed", "--agent", "claude-code", "--cases", "trigger-cases.json")
    asking.ask(*words)
    assert asking.settled(*words) == {"close", "unmatched"}


def test_accept_marks_only_what_the_model_fails(asking):
    asking.reply({CLOSE: "NONE", UNMATCHED: "pdf-forms"})
    asking.ask("--accept")
    assert [id for id, verdict in asking.verdicts().items() if verdict["known_hard"]] == ["close"]


def test_every_format_is_written_and_known_as_a_report(asking):
    assert all(is_report(asking.ask("--format", f).out) for f in FORMATS if f != "github")


def test_an_unreadable_reply_loses_only_its_own_prompt(asking):
    asking.reply({CLOSE: "I love forms.", UNMATCHED: "pdf-forms"})
    result = asking.ask()
    assert result.status == 3
    assert "I love forms." in result.out
    assert [answer["prompt"] for answer in asking.stored] == [UNMATCHED]


@pytest.mark.parametrize(("reply", "requests"), [("CRASH", 3), ("I love forms.", 10)])
def test_an_outage_ends_the_run_and_the_next_asks_the_rest(asking, reply, requests):
    errands(asking, 14)
    asking.reply({"errand 0": "deploy", "errand 1": "deploy", "*": reply})
    assert asking.ask("--jobs", "1").status == 3
    assert len(asking.asked) == 2 + requests
    asking.reply({"*": "deploy"})
    assert asking.ask().status == 0
    assert len(asking.asked) == 12


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_the_answers(asking, number):
    errands(asking, 4)
    asking.reply({"errand 3": "HANG", "*": "deploy"})
    with interruptible("ask", "--command", asking.command, "--jobs", "1") as running:
        next(line for line in running.stderr if line.startswith("[3/4]"))
        running.send_signal(number)
        err = running.stderr.read()
    assert running.returncode == 130
    assert "3 answers" in err
    assert len(asking.stored) == 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--command", "cat", "--max-cost", "1"], "reports no cost"),
        (["--judge", "openai", "--judge-model", "m", "--max-cost", "1"], "Use `--max-tokens`"),
        (["--command", "cat", "--model", "a", "--model", "b"], "takes one `--model`"),
        (["--agent", "cursor"], "Cursor cannot be run"),
        (["--agent", "claude"], "claude-code"),
        (["--command", "cat", "--from-triggers"], "nothing to ask about"),
        (["--command", "cat", "--base", "nowhere"], "git"),
    ],
)
def test_a_call_that_cannot_work_is_refused(asking, words, message):
    result = asking.run("ask", *words)
    assert result.status == 2
    assert message in result.err


@pytest.mark.parametrize("vendor", ["anthropic", "openai"])
def test_an_api_answers_within_the_limit_on_tokens(bare_lab, vendor):
    bare_lab.catalog()
    errands(bare_lab, 5)
    bare_lab.script("deploy")
    words = ("--judge", vendor, "--judge-model", "m", "--jobs", "1")
    result = bare_lab.data("ask", *words, "--max-tokens", 2 * TOKENS_IN)
    assert result.status == 3
    assert len(bare_lab.model.requests) == result.json["summary"]["answered"] == 2
    assert result.json["model"] == f"{vendor}/m"
    assert "limit on spending" in result.json["stopped_by"]


def test_a_wrong_key_costs_one_request(bare_lab):
    bare_lab.catalog()
    errands(bare_lab, 5)
    bare_lab.script(Status(401))
    assert bare_lab.run("ask", "--judge", "openai", "--judge-model", "m").status == 3
    assert len(bare_lab.model.requests) == 1
    assert not (bare_lab.root / ANSWERS).exists()


@BOTH
def test_an_agent_answers_and_attaches_no_file_that_a_prompt_names(lab, agent):
    lab.catalog()
    private = lab.home.write("notes.txt", "for my eyes only")
    lab.cases(case("trip", f"the paperwork in @{private} please", ["pdf-forms"]))
    lab.script("pdf-forms")
    assert lab.run("ask", "--agent", agent).status == 0
    assert DESCRIPTIONS["deploy"] in lab.model.requests[0].text
    assert not any("for my eyes only" in request.text for request in lab.model.requests)
    assert json.loads(lab.read(ANSWERS))["model"] == agent
    assert lab.run("route").status == 0
