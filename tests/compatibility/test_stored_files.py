"""The files under `frozen/` stand for users' own. Each must keep opening, so none is made anew.

Release 0.1.0 wrote them, or read those that users write. A new format gets a new folder.
"""

import hashlib
import json
import os
import re
from pathlib import Path

import pytest
import yaml

from skill_evals import truth
from tests.agents.cases import report
from tests.agents.fixtures import words_in_backticks
from tests.agents.model import shell
from tests.compatibility.support import FROZEN, Golden, PassingExecutor, thaw

DIGESTS = {
    "baseline": "385880c8a4f182d1",
    "format-1": "b149ca683fe8a185",
    "history": "2554b46b2c317ea1",
    "history-of-a-command": "e95ca4f79dd266c3",
    "reports": "16bcada32c48386f",
    "settings": "94730492c3475ddb",
    "truth": "d1cceac41c37c2ce",
}
SETTINGS_FILES = ("skill-evals.toml", "pyproject.toml", "skilltest.yaml")
WORKSPACE = Path("greeter-test-workspace")
COMMAND = ("--command", "scripted-agent --for 'Zoë'")
LEDGER = ".test/skills/ledger"
LOCAL = truth.CLIContext(mode="local")


def test_no_sample_is_edited():
    digests = {}
    for sample in FROZEN.iterdir():
        digest = hashlib.sha256()
        for name in sorted(path.relative_to(sample).as_posix() for path in sample.rglob("*")):
            if (sample / name).is_file():
                digest.update(name.encode() + b"\0" + (sample / name).read_bytes())
        digests[sample.name] = digest.hexdigest()[:16]
    assert digests == DIGESTS


def thaw_settings(project, kept):
    """The three files give the same settings, so each is tried alone."""
    thaw("settings", project)
    for name in SETTINGS_FILES:
        if name != kept:
            os.remove(name)


@pytest.mark.parametrize("name", ["skill-evals.toml", "pyproject.toml"])
def test_each_setting_of_a_config_applies(project, name):
    thaw_settings(project, name)
    project.commit()
    project.git("branch", "release")
    data = project.data("check").json
    assert [(f["path"], f["rule"], f["severity"]) for f in data["findings"]] == [
        ("catalog/chores/SKILL.md", "listing-budget", "warning"),
        ("catalog/invoices/SKILL.md", "listing-budget", "warning"),
        ("catalog/billing/SKILL.md", "path-missing", "info"),
        ("catalog/invoices/SKILL.md", "no-verification-section", "info"),
    ]
    assert [skill["skill"] for skill in data["skills"]] == ["billing", "chores", "invoices"]
    assert data["summary"]["profile"] == "contract"
    assert data["summary"]["baselined"] == 1
    assert data["versions"]["base"] == "release"
    assert data["routing"]["mode"] == "threshold"
    assert [case["path"] for case in data["routing"]["cases"]] == ["prompts.json"] * 2
    assert [case["agent"] for case in data["routing"]["cases"]] == ["codex", "cursor"]
    assert os.listdir(os.environ["XDG_CACHE_HOME"]) == []


@pytest.mark.parametrize("name", SETTINGS_FILES)
def test_the_settings_of_agent_tests_apply(bare_lab, name):
    thaw_settings(bare_lab, name)
    result = bare_lab.data("test", "catalog/invoices", "--headless")
    agents = [(case["agent"], case["model"]) for case in result.json["cases"]]
    assert agents == [("claude-code", "sonnet"), ("opencode", "scripted/m")]
    assert [case["error"]["kind"] for case in result.json["cases"]] == ["spawn", "spawn"]
    for limit in ("45 s", "11 turns", "$2.5", "9,000 tokens", "shell, web and agents"):
        assert limit in result.err


def test_trigger_cases_are_read_whole(project):
    thaw("baseline", project)
    cases = project.data("route", "--agent", "codex").json["routing"]["cases"]
    assert sorted((c["path"], c["id"], c["type"], c["known_hard"], c["passed"]) for c in cases) == [
        ("skills/billing/evals.json", "7", "implicit", False, False),
        ("skills/invoices/eval_queries.json", "#1", "implicit", False, False),
        ("skills/invoices/eval_queries.json", "#2", "negative", False, True),
        ("trigger-cases.json", "hard", "contextual", True, False),
        ("trigger-cases.json", "mended", "implicit", True, True),
        ("trigger-cases.json", "misrouted", "explicit", False, False),
        ("trigger-cases.json", "receipt", "implicit", False, True),
        ("trigger-cases.json", "weather", "negative", False, True),
    ]
    (receipt,) = (case for case in cases if case["id"] == "receipt")
    expected = {assertion["skill"]: assertion["expected"] for assertion in receipt["assertions"]}
    assert expected == {"reçus": True, "billing": False}


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("skill-evals-baseline.json", ["check"]),
        ("baselines/basic.json", ["lint", "--config", "basic.toml"]),
    ],
)
def test_each_entry_of_a_baseline_hides_its_finding(project, path, words):
    thaw("baseline", project)
    entries = json.loads(project.read(path))["findings"]
    result = project.data(*words)
    assert "baseline-stale" not in result.rules
    assert {entry["rule"] for entry in entries} & set(result.rules) == set()
    assert result.json["summary"]["baselined"] == sum(entry["count"] for entry in entries)

    project.run(*words, "--write-baseline")
    written = json.loads(project.read(path))["findings"]
    assert [entry for entry in entries if entry not in written] == []


@pytest.mark.parametrize("name", ["skills.md", "skills.html", "skills.json"])
def test_a_committed_report_verifies_until_a_skill_changes(project, name):
    thaw("reports", project)
    project.commit()
    words = ("check", "--no-base", "--verify-report", f"docs/{name}")
    assert project.data(*words).rules == ["skills-overlap", "key-misspelt"]

    project.edit("skills/invoices/SKILL.md", "licence", "license")
    assert "report-outdated" in project.data(*words).rules


def test_a_report_from_a_branch_verifies_after_the_merge(project):
    thaw("reports", project)
    project.commit()
    result = project.run("check", "--verify-report", "docs/from-a-branch.md")
    assert result.status == 0, result.out


def test_a_report_of_the_contract_verifies(project):
    thaw("reports", project)
    words = ("--skills", "receipts,billing", "--verify-report", "docs/contract.md")
    result = project.script("validate_skill_contract", *words)
    assert result.status == 0, result.err


def regressed(data):
    return [(entry["case"], entry["expectation"]) for entry in data["regressed"]]


def snapshots():
    return json.loads((WORKSPACE / "history/snapshots.json").read_bytes())["snapshots"]


def key_paths(data, above=""):
    if isinstance(data, list):
        return {path for item in data for path in key_paths(item, f"{above}[]")}
    if isinstance(data, dict):
        return {above}.union(*(key_paths(item, f"{above}.{key}") for key, item in data.items()))
    return {above}


def stored_keys(folder):
    """Each key of each JSON file below a folder, as `file.key.key`."""
    files = folder.rglob("*.json")
    return {key for file in files for key in key_paths(json.loads(file.read_bytes()), file.name)}


def verdict(criterion, record):
    return 8 if criterion == "How warm it is" else words_in_backticks(criterion, record)


@pytest.mark.parametrize("flag", ["--resume", "--regrade"])
def test_a_history_knows_each_case_by_the_same_key(bare_lab, flag):
    """Between them, the cases have each term of the key and each kind of expectation."""
    thaw("history", bare_lab)
    bare_lab.verdict = verdict
    before = snapshots()
    keys = stored_keys(WORKSPACE)

    _, data = report(bare_lab, "claude-code", flag)
    assert {case["id"]: case["status"] for case in data["cases"]} == {
        "1": "fail",
        "Hurry/1": "pass",
        "2": "pass",
        "pods": "pass",
        "door": "pass",
        "chat": "pass",
        "mocks": "pass",
    }
    (suspect,) = data["suspected"]  # one stored failure, and no agent here to run it again
    assert suspect["expectation"] == "The answer contains `Zoë`"
    assert suspect["outcome"] == "undecided"
    assert suspect["since"] == before[0]["run"]
    assert bare_lab.agent_requests == []
    assert [entry["cases"] for entry in snapshots()] == [entry["cases"] for entry in before]
    moved = {key.replace(".regressed[]", ".suspected[]") for key in keys}
    assert moved - stored_keys(WORKSPACE) == set()


@pytest.mark.parametrize("format", ["text", "json"])
def test_a_stored_run_reports_its_tokens_cost_and_refused_calls(bare_lab, format):
    thaw("history", bare_lab)
    golden = Golden(bare_lab)
    golden.run("test", "greeter", "--resume", "--format", format)
    golden.check(f"test/stored-{format}")


def test_a_run_of_a_command_is_resumed_and_compared_with(scripted_lab):
    thaw("history-of-a-command", scripted_lab)
    (stored,) = snapshots()
    status, _ = report(scripted_lab, "command", *COMMAND, "--resume")
    assert status == 0
    (resumed,) = snapshots()
    assert resumed["run"] == stored["run"]
    assert stored["cases"].items() < resumed["cases"].items()

    scripted_lab.edit("greeter/SKILL.md", "Hello Ada.", "Hello.")
    _, data = report(scripted_lab, "command", *COMMAND)
    assert regressed(data) == [("1", "It says `Ada`")]


@pytest.mark.parametrize("flag", ["--resume", "--regrade"])
def test_a_run_of_format_1_opens(bare_lab, flag):
    thaw("format-1", bare_lab)
    status, _ = report(bare_lab, "claude-code", flag)
    assert status == 0
    assert bare_lab.model.requests == []


def test_a_real_agents_run_is_stored_as_before_and_compared_with_format_1(lab):
    thaw("format-1", lab)
    (old,) = WORKSPACE.glob("run-*")
    lab.script(shell("visitors list"), "Bye.")
    _, data = report(lab, "claude-code")
    assert regressed(data) == [("1", "The answer contains `Hello`")]
    assert stored_keys(old) - stored_keys(Path(data["skills"][0]["folder"])) == set()


@pytest.fixture
def ledger(bare_lab):
    thaw("truth", bare_lab)
    return bare_lab


def test_ground_truth_is_read_whole(ledger):
    evaluation = truth.run("ledger", LOCAL)
    assert [case.status for case in evaluation.cases] == ["pass"] * 3
    assert [case.id for case in evaluation.routing] == ["due"]
    assert list(evaluation.warnings) == []
    assert [case.id for case in truth.run("ledger", LOCAL, tags=["python"]).cases] == ["every-key"]


def test_the_fixtures_of_a_case_are_set_up(ledger):
    executor = PassingExecutor()
    truth.run("ledger", truth.CLIContext(executor=executor))
    statements = [request.statement for request in executor.requests]
    (upload,) = executor.uploads
    assert re.fullmatch(r"/Volumes/books/accounts_\w{10}/inbox/raw/rates.csv", upload)
    assert "CREATE TABLE ledger (due INT)" in statements
    assert "w1" in [request.warehouse_id for request in executor.requests]
    assert [text for text in statements if re.match("DROP SCHEMA.*accounts", text)] == []


def test_a_file_of_fixtures_goes_into_a_case_whole(ledger):
    words = ("--prompt", "Any?", "--response", "```sql\nSELECT 1\n```", "--trust")
    ledger.run("truth", "ledger", "add", "--mode", "local", "--fixtures", "fixtures.yaml", *words)
    added = yaml.safe_load(ledger.read(f"{LEDGER}/ground_truth.yaml"))["test_cases"][-1]
    assert added["inputs"]["prompt"] == "Any?"
    assert added["fixtures"] == yaml.safe_load(ledger.read("fixtures.yaml"))


def test_a_manifest_is_read_whole(ledger):
    data = ledger.data("truth", "ledger", "scorers").json
    stored = yaml.safe_load(ledger.read(f"{LEDGER}/manifest.yaml"))
    for key in ("enabled", "llm_scorers", "default_guidelines"):
        assert data[key] == stored["scorers"][key]
    assert data["quality_gates"] == stored["quality_gates"]
    assert data["forbidden_apis"] == ["toPandas(", r"SELECT\s+\*"]
    assert data["warnings"] == []


def test_the_stored_baseline_names_what_regressed(ledger):
    context = truth.CLIContext(executor=PassingExecutor())
    assert truth.regression("ledger", context).passed

    ledger.write(f"{LEDGER}/answer.md", "```python\nimport pandas\nledger.toPandas(\n```\n")
    data = ledger.data("truth", "ledger", "regression", "--mode", "local").json["regression"]
    assert data["compared"] == 3
    assert data["regressed"] == ["every-key"]
    assert {change["metric"]: change["after"] for change in data["regressions"]} == {
        "syntax_valid": 0,
        "python_syntax": 0,
        "pattern_adherence": 0.5,
        "no_hallucinated_apis": 0,
        "expected_facts": 0,
    }
    assert "syntax_valid" in data["broken"]


def test_the_stored_baseline_of_routing_names_what_regressed(ledger):
    assert truth.regression("_routing", LOCAL).passed

    ledger.skill("weather", "Say whether it will rain. Use when the user asks about rain.")
    assert truth.regression("_routing", LOCAL).regressed == ["rain"]


def test_candidates_are_listed_and_promoted(ledger):
    stored = yaml.safe_load(ledger.read(f"{LEDGER}/candidates.yaml"))["candidates"]
    assert [entry["status"] for entry in stored] == ["approved", "rejected", "pending"]
    assert ledger.data("truth", "ledger", "review", "--list").json["candidates"] == stored

    assert ledger.data("truth", "ledger", "promote").json["promoted"] == [stored[0]["id"]]
    added = yaml.safe_load(ledger.read(f"{LEDGER}/ground_truth.yaml"))["test_cases"][-1]
    assert added["outputs"]["response"] == stored[0]["response"]
    assert added["expectations"] == stored[0]["expectations"]
    assert added["fixtures"] == stored[0]["fixtures"]
    assert added["metadata"]["approved_by"] == "bo"


def test_a_synced_row_keeps_its_digest(ledger):
    """With another, `sync` would take each row of users' tables for a changed one."""
    executor = PassingExecutor()
    synced = truth.sync("ledger", truth.CLIContext(executor=executor))
    assert synced.table == "main.evals.truth"
    digest = "20e485168ba0926d09f04f07bb061db560a3ffe5bce5fc6a6d9def45adc42bad"
    assert executor.table["every-key"] == digest
