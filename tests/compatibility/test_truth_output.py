"""What `truth` prints and writes with no workspace, byte for byte."""

import re

import pytest
import yaml

from tests.compatibility.catalogs import HOSTILE
from tests.compatibility.support import FORMATS, Golden, plant_once
from tests.truth.support import case, python, sql

FOLDER = ".test/skills/ledger"
CASES = f"{FOLDER}/ground_truth.yaml"
LOCAL = ("--mode", "local")
FIXTURES = {
    "files": [{"local_path": "data/rates.csv", "volume_path": "raw/rates.csv"}],
    "tables": [{"name": "ledger", "ddl": "CREATE TABLE ledger (due INT)"}],
}
SKILL = """
# Ledger

## Totals
Use `sum(due)` to total the ledger, and close each quote in a SELECT.

Say: Like this.\\n```sql\\nSELECT sum(due) FROM ledger\\n```
"""


def write_yaml(project, path, data):
    project.write(path, yaml.safe_dump(data, sort_keys=False, allow_unicode=True))


def routing_case(id, prompt, *skills):
    return {"id": id, "inputs": {"prompt": prompt}, "expectations": {"expected_skills": [*skills]}}


def plant_ledger(project):
    """Cases of which one has got worse since the baseline, one better, one is new and one gone."""
    project.catalog()
    project.skill("ledger", "Total a ledger. Use when the user asks what is due.", body=SKILL)
    project.write("data/rates.csv", "rate\n1\n")
    manifest = {
        "scorers": {"default_guidelines": ["It is brief."]},
        "quality_gates": {"pattern_adherence": 0.6, "expected_facts": 0.5, "speed": 1},
        "sync_table": "main.evals.truth",
    }
    write_yaml(project, f"{FOLDER}/manifest.yaml", manifest)
    routing = [
        routing_case("due", "what is due on the ledger", "ledger"),
        routing_case("pods", "scale the pods", "ledger"),
        routing_case("rain", "will it rain"),
    ]
    write_yaml(project, ".test/skills/_routing/ground_truth.yaml", {"test_cases": routing})
    total = case("total", sql("SELECT sum(due) FROM ledger"), FIXTURES, expected_patterns=["sum"])
    kept = [
        total | {"metadata": {"category": "happy_path"}},
        case(
            "<odd> `id`|",
            python("%pip install rich\nprint(1)") + sql("SELECT * FROM {{ table }}"),
            expected_facts=[HOSTILE, "print"],
            guidelines=["It is polite."],
        ),
        {"id": "unanswered", "inputs": {"prompt": "Hm?"}},
    ]
    before = [
        case("worse", sql("SELECT 'due' FROM ledger"), expected_patterns=["ledger", "due"]),
        case("better", "No idea.", expected_facts=["42"]),
        case("gone", sql("SELECT 1")),
    ]
    after = [
        case("worse", sql("SELECT 'due FROM books"), expected_patterns=["ledger", "due"]),
        case("better", "It is 42.", expected_facts=["42"]),
        case("new", python("import dlt\n\ndlt.read('ledger')")),
    ]
    write_yaml(project, CASES, {"test_cases": kept + before})
    project.run("truth", "ledger", "baseline", *LOCAL)
    write_yaml(project, CASES, {"test_cases": kept + after})


@pytest.fixture
def lab(scripted_lab, store):
    return plant_once(plant_ledger, scripted_lab, store)


@pytest.fixture
def golden(lab):
    return Golden(lab)


@pytest.fixture(params=["text", "json"])
def format(request):
    return request.param


@pytest.fixture
def truth(golden, format):
    return lambda *words: golden.run("truth", *words, "--format", format)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("subcommand", ["run", "regression"])
def test_a_run(golden, subcommand, format):
    golden.run("truth", "ledger", subcommand, *LOCAL, "--format", format)
    golden.check(f"truth/{subcommand}-{format}")


@pytest.mark.parametrize("format", ["text", "junit"])
def test_a_failure_that_the_gates_allow_with_no_mode(golden, format):
    golden.run("truth", "ledger", "--case", "total", "--case", "<odd> `id`|", "--format", format)
    golden.check(f"truth/allowed-{format}")


@pytest.mark.parametrize("format", ["text", "json", "junit"])
def test_a_case_that_cannot_be_scored(lab, golden, format):
    lost = {"id": "lost", "inputs": {"prompt": "Hm?"}, "outputs": {"expected_response_file": "no"}}
    write_yaml(lab, CASES, {"test_cases": [lost]})
    for subcommand in ("run", "regression", "baseline"):
        golden.run("truth", "ledger", subcommand, *LOCAL, "--format", format)
    golden.check(f"truth/unscored-{format}")


def test_a_dry_run(truth, golden, format):
    truth("ledger", "--mode", "dry_run", "--case", "total", "--case", "<odd> `id`|")
    truth("ledger", "sync", "--mode", "dry_run", "--warehouse", "w1")
    truth("ledger", "add", "--mode", "dry_run", "--prompt", "Due?", "--response", sql("SELECT 1"))
    golden.check(f"truth/dry-run-{format}")


def test_fresh_answers_and_a_judge(truth, golden, format):
    agent = ("--command", "scripted-agent", "--judge", "command")
    truth("ledger", *LOCAL, "--tag", "happy_path", *agent)
    golden.check(f"truth/agent-{format}")


def test_routing(truth, golden, format):
    truth("_routing")
    truth("_routing", "scorers")
    golden.check(f"truth/routing-{format}")


def test_a_baseline(truth, golden, format):
    truth("ledger", "baseline", *LOCAL)
    golden.files(".test/baselines/ledger/baseline.yaml")
    golden.check(f"truth/baseline-{format}")


def test_a_comparison_in_which_nothing_got_worse(lab, golden):
    lab.run("truth", "ledger", "baseline", *LOCAL)
    for format in ("text", "junit"):
        golden.run("truth", "ledger", "regression", *LOCAL, "--format", format)
    golden.check("truth/regression-none")


def test_init(truth, golden, format):
    truth("deploy", "init")
    golden.files(".test/skills/deploy/*")
    truth("deploy", *LOCAL)
    truth("ledger", "init")
    golden.check(f"truth/init-{format}")


def test_scorers(truth, golden, format):
    truth("ledger", "scorers")
    scorers = ("--add-scorer", "yaml_syntax", "--remove-scorer", "Safety")
    guidelines = ("--add-guideline", HOSTILE, "--remove-guideline", "It is brief.")
    truth("ledger", "scorers", "update", *scorers, *guidelines)
    golden.files(f"{FOLDER}/manifest.yaml")
    golden.check(f"truth/scorers-{format}")


def test_from_add_to_promote(lab, truth, golden, format):
    lab.write(CASES, "# Kept as it is.\ntest_cases: []\n")
    write_yaml(lab, "fixtures.yaml", FIXTURES)
    add = ("ledger", "add", *LOCAL, "--reviewer", "ada", "--prompt")
    truth(*add, "Trusted", "--response", sql("SELECT sum(due) FROM ledger"), "--trust")
    truth(*add, "Waiting", "--response", sql("SELECT 2"), "--fixtures", "fixtures.yaml")
    truth(*add, "Broken", "--response", sql("SELECT 'due FROM ledger"), "--fact", "sum")
    waiting, broken = re.findall(r"id: (grp_\w+)", lab.read(f"{FOLDER}/candidates.yaml"))
    truth("ledger", "review", "--approve", waiting, "--pattern", "2", "--reviewer", "bo")
    truth("ledger", "promote")
    truth("ledger", "review", "--reject", broken, "--note", "No.", "--reviewer", "bo")
    golden.files(CASES, f"{FOLDER}/candidates.yaml")
    golden.check(f"truth/review-{format}")


def test_mlflow(golden):
    for format in ("text", "json"):
        golden.run("truth", "ledger", "mlflow", *LOCAL, "--case", "total", "--format", format)
    golden.check("truth/mlflow")
