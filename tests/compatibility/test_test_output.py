"""What `test` and `behavioral_evals.py` print and write, byte for byte."""

import pytest

from tests.compatibility.catalogs import HOSTILE
from tests.compatibility.support import FORMATS, Golden, plant_once
from tests.support import case

AGENT = ("--command", "scripted-agent", "--jobs", "1")
SKILL = "skills/greeter/SKILL.md"
EVALS = [
    {
        "id": 1,
        "name": "by-name",
        "prompt": "Greet Ada",
        "output": {"contains": ["Hello", "Ada"], "not_contains": ["Bye"], "format": "text"},
        "tags": ["happy-path"],
    },
    {"id": 2, "prompt": "Be warm", "expectations": ["It says `warm`"], "tags": ["happy-path"]},
    {"id": "<odd> `id`,|", "prompt": HOSTILE, "output": {"contains": [f"`{HOSTILE}"]}},
    {"id": "crash", "prompt": "Crash now", "output": {"contains": ["Hello"]}},
    {"id": "waver", "prompt": "Waver", "output": {"contains": ["Hello"]}},
    {"id": "yes", "prompt": "Greet a visitor for me", "should_trigger": True},
    {"id": "no", "prompt": "Scale the pods", "should_trigger": False},
]


def plant_greeter(lab):
    """A branch on which the skill has dropped a word, and a history from before that."""
    lab.catalog()
    lab.skill(
        "greeter",
        "Greet a visitor. Use when the user wants a greeting.",
        extra="triggers: [greet a visitor, say <hi>]",
        body="Say: Hello Ada, a warm welcome.\n",
    )
    lab.write("skills/greeter/tests/evals.json", {"skill_name": "greeter", "evals": EVALS})
    lab.branch()
    lab.run("test", "greeter", *AGENT, "--tag", "happy-path", "--note", "Before the edit")
    lab.edit(SKILL, "Hello Ada,", "Hello,")


@pytest.fixture
def lab(scripted_lab, store):
    return plant_once(plant_greeter, scripted_lab, store)


@pytest.fixture
def golden(lab):
    return Golden(lab)


@pytest.mark.parametrize("format", FORMATS)
def test_a_run_that_passes_fails_regresses_and_breaks(golden, format):
    golden.run("test", "greeter", *AGENT, "--format", format)
    golden.check(f"test/run-{format}")


@pytest.mark.parametrize("format", ["text", "json", "markdown", "html"])
def test_repeated_runs_beside_the_base_and_no_skill(golden, format):
    words = ("--case", "1,waver", "--runs", "2", "--min-rate", "0.5", "--base", "main")
    golden.run("test", "greeter", *AGENT, *words, "--without-skill", "--format", format)
    golden.check(f"test/compared-{format}")


def test_a_flaky_case_that_passes_and_going_over_a_run_again(golden):
    words = ("test", "greeter", *AGENT, "--headless", "--min-rate", "0.5")
    golden.run(*words, "--case", "waver", "--runs", "2")
    golden.run(*words, "--case", "waver", "--runs", "4", "--resume")
    golden.run(*words, "--regrade", "--output", "results.txt", "--summary", "summary.md")
    golden.files("results.txt", "summary.md")
    golden.run(*words, "--shard", "9/9")
    golden.check("test/again")


def test_a_skill_that_the_base_lacks(lab, golden):
    lab.skill("usher", body="Say: This way.\n")
    lab.write("skills/usher/evals.json", {"evals": [EVALS[1]]})
    golden.run("test", "usher", *AGENT, "--base", "main", "--headless")
    golden.check("test/new-skill")


def test_the_files_of_a_run(lab, golden):
    lab.remove("skills/greeter-test-workspace")
    golden.run("test", "greeter", *AGENT, "--case", "2,crash", "--note", "A note", "--headless")
    golden.files("skills/greeter-test-workspace/**/*")
    golden.check("test/files")


@pytest.mark.parametrize("format", FORMATS)
def test_the_list(lab, golden, format):
    draft = {"prompt": "Roll out", "expected_output": "It is out"}
    flow = {"prompt": "Scale", "flow": {"expected_tools": ["bsh"]}, "run_baseline": True}
    lab.write("skills/deploy/evals.json", {"evals": [draft, flow, flow]})
    golden.run("test", ".", "--list", "--format", format)
    golden.check(f"test/list-{format}")


@pytest.mark.parametrize("format", ["text", "json", "markdown", "html"])
def test_agreement(lab, golden, format):
    lab.skill("welcomer", "Welcome a visitor. Use when the user wants a visitor welcomed.")
    lab.cases(
        case("stranger", "a stranger is at the door", ["greeter"]),
        case("close", "a visitor", ["greeter"]),
        case("odd", f"greeting {HOSTILE}", ["greeter"]),
    )
    golden.run("test", "greeter", *AGENT, "--agreement", "--headless", "--format", format)
    golden.run("test", "greeter", *AGENT, "--close-calls", "--headless", "--format", format)
    golden.check(f"test/agreement-{format}")


def test_colour(golden, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    golden.run("test", "greeter", *AGENT, "--case", "1,crash,no", "--headless")
    golden.check("test/colour")


def test_behavioral_evals(golden):
    golden.script("behavioral_evals")
    golden.script("behavioral_evals", "--run", *AGENT)
    golden.script("behavioral_evals", "--run", *AGENT, "--json")
    golden.check("scripts/behavioral_evals")
