"""The lexical verdicts beside a real agent's, and `scripts/behavioral_evals.py`."""

import sys

import pytest

from tests.agents.cases import conforming, report
from tests.agents.fixtures import BOTH
from tests.agents.model import Status, load
from tests.support import ROOT, case

CHOICES = {
    "my visa application": "pdf-forms",
    "fill in a pivot budget form": "pdf-forms",
    "the paperwork for my trip": "pdf-forms",
}


def prompts(lab):
    lab.catalog()
    lab.write(
        "skills/pdf-forms/evals/trigger_eval.json",
        [{"query": query, "should_trigger": True} for query in CHOICES],
    )
    lab.cases(case("pods", "scale pods on Kubernetes", ["deploy"], ["pdf-forms"]))
    choices = CHOICES | {"scale pods on Kubernetes": "deploy"}
    lab.agent = lambda r: (
        "Done." if r.step else load(next(choices[p] for p in choices if p in r.text))
    )


@BOTH
def test_agreement_names_the_prompts_on_which_the_two_differ(lab, agent):
    prompts(lab)
    (found,) = report(lab, agent, "--agreement", skill="pdf-forms")[1]["agreement"]
    lexical = {
        c["prompt"]: (c["passed"], c["winner"])
        for c in lab.data("route", "--no-base").json["routing"]["cases"]
    }
    assert {
        row["prompt"]: (row["lexical_passed"], row["winner"]) for row in found["prompts"]
    } == lexical
    assert [(row["prompt"], row["loaded"]) for row in found["prompts"] if not row["agrees"]] == [
        ("the paperwork for my trip", ["pdf-forms"])
    ]
    text = lab.run("test", "pdf-forms", "--agent", agent, "--agreement", "--regrade").out
    assert "The router and the agent agree: 3 of 4 (75%)" in text
    assert "the paperwork for my trip  FAIL    no skill matches  PASS   pdf-forms" in text


@BOTH
def test_only_close_calls_are_sent_when_asked(lab, agent):
    prompts(lab)
    (found,) = report(lab, agent, "--close-calls", skill=".")[1]["agreement"]
    assert [row["prompt"] for row in found["prompts"]] == ["fill in a pivot budget form"]
    assert found["not_sent"] == 3
    assert all("pivot budget form" in request.text for request in lab.model.requests)


def declare(lab):
    lab.catalog()
    lab.skill("greeter", "Greet a visitor.", extra="triggers: [say hello, ship it]")


def test_the_script_runs_only_when_asked_and_by_default_on_claude_code(lab, monkeypatch):
    declare(lab)
    skipped = lab.process(ROOT / "scripts/behavioral_evals.py", "--json")
    assert skipped.status == 0
    assert skipped.out == ""
    assert "DOJO_BEHAVIORAL_EVALS" in skipped.err
    assert lab.model.requests == []
    monkeypatch.setenv("DOJO_BEHAVIORAL_EVALS", "1")
    lab.agent = lambda request: (
        "I would load `greeter`." if "say hello" in request.text else "deploy"
    )
    result = lab.process(ROOT / "scripts/behavioral_evals.py", "--json")
    assert result.status == 1
    assert conforming(result.json, "behavioral-results")["summary"] == {
        "cases": 2,
        "passed": 1,
        "failed": 1,
    }
    assert result.json["results"][1] == {
        "skill": "greeter",
        "trigger": "ship it",
        "chosen": "deploy",
        "passed": False,
    }
    shown = next(request.text for request in lab.model.requests if "say hello" in request.text)
    assert "- spreadsheets: Build Excel" in shown
    assert "ship it" not in shown
    lab.script(Status(401))
    assert lab.run_script("behavioral_evals").status == 3


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (f"{sys.executable} agent.py", 0),
        ("echo NONE", 1),
        ("false", 3),
        ("no-such-agent", 3),
        ("echo 'open", 2),
    ],
)
def test_the_script_takes_its_command_from_either_variable(bare_lab, monkeypatch, command, status):
    declare(bare_lab)
    bare_lab.write(
        "agent.py",
        "import sys; print('greeter' if '- greeter: Greet' in sys.stdin.read() else 'NONE')",
    )
    for switch, variable in (
        ("DOJO_BEHAVIORAL_EVALS", "DOJO_BEHAVIORAL_AGENT"),
        ("SKILL_EVALS_BEHAVIORAL", "SKILL_EVALS_BEHAVIORAL_AGENT"),
    ):
        with monkeypatch.context() as patch:
            patch.setenv(switch, "1")
            patch.setenv(variable, command)
            assert bare_lab.run_script("behavioral_evals").status == status
