"""The files that we share with other tools. The samples are our own, in those tools' formats."""

import json
from pathlib import Path

import pytest

from skill_evals import sdk
from tests.agents.cases import report, says


def test_a_run_has_what_skill_creator_reads(scripted_lab):
    """As in `aggregate_benchmark.py` and `generate_review.py` of anthropics/skills at 9d2f1ae1."""
    scripted_lab.skill("greeter", body="Say: Hello Ada.\n")
    evals = [says("Ada", id=1), says("Hello", "Ada", id=2, prompt="Other")]
    scripted_lab.write("skills/greeter/evals.json", {"evals": evals})
    words = ("--command", "scripted-agent", "--without-skill", "--runs", "2")
    _, data = report(scripted_lab, "command", *words)
    top = Path(data["skills"][0]["folder"])

    # The viewer takes each folder with `outputs` for a run. The aggregator goes by the names.
    runs = sorted(outputs.parent for outputs in top.rglob("outputs"))
    assert runs == sorted(top.glob("eval-*/*/run-*"))
    rates = {}
    for run in runs:
        case, arm, number = run.relative_to(top).parts
        grading = json.loads((run / "grading.json").read_text())
        timing = json.loads((run / "timing.json").read_text())
        rates[case, arm, number] = grading["summary"]["pass_rate"]
        assert grading["summary"].keys() >= {"passed", "failed", "total"}
        assert grading["expectations"][0].keys() >= {"text", "passed", "evidence"}
        assert grading["execution_metrics"].keys() >= {"total_tool_calls", "errors_encountered"}
        assert "timing" not in grading  # with it, the aggregator would not read the tokens
        assert timing.keys() >= {"total_tokens", "total_duration_seconds"}
        assert (run / "outputs/final-answer.md").is_file()
    assert rates == {
        ("eval-1", "with_skill", "run-1"): 1,
        ("eval-1", "with_skill", "run-2"): 1,
        ("eval-1", "without_skill", "run-1"): 0,
        ("eval-1", "without_skill", "run-2"): 0,
        ("eval-2", "with_skill", "run-1"): 1,
        ("eval-2", "with_skill", "run-2"): 1,
        ("eval-2", "without_skill", "run-1"): 0.5,
        ("eval-2", "without_skill", "run-2"): 0.5,
    }
    # The aggregator looks in the case's folder, and the viewer in the folder above the run.
    for folder in ("eval-2", "eval-2/with_skill", "eval-2/without_skill"):
        metadata = json.loads((top / folder / "eval_metadata.json").read_text())
        assert metadata["eval_id"] == 2
        assert metadata["prompt"] == "Other"


SKILLTEST_FILES = {
    "skilltest.yaml": """
provider:
  kind: oneharness
  bin: oneharness
  judge_harness: codex
  timeout_secs: 90
platforms:
  - claude-code
models:
  - opus
judge_model: small
max_turns: 5
""",
    "cases/order.yaml": """
name: order_lunch
skill: ../skills/waiter
input: "A table for two, please."
user:
  persona: |
    You are hungry.
    say: The soup.
  done_when: "the order is taken"
  max_turns: 3
evals:
  - type: boolean
    name: takes-the-order
    criterion: "the waiter repeats `soup`"
  - type: numeric
    name: manners
    criterion: "how polite the waiter is"
    min: 0
    max: 5
    threshold: 3
    comparator: ">="
""",
    "cases/below/bill.skilltest.yaml": """
name: ask_for_the_bill
skill: ./../../skills/waiter
input: "The bill."
user:
  persona: "You are in a hurry."
evals:
  - type: numeric
    criterion: "how short the reply is"
    min: 0
    max: 10
    threshold: 4
""",
}


def test_the_files_of_skilltest_load(bare_lab):
    """In the forms of nickderobertis/skilltest at 62096ed."""
    bare_lab.skill("waiter")
    for path, text in SKILLTEST_FILES.items():
        bare_lab.write(path, text)
    result = bare_lab.data("test", "cases/order.yaml", "cases/below/bill.skilltest.yaml")
    assert [(case["id"], case["agent"], case["model"]) for case in result.json["cases"]] == [
        ("order_lunch", "claude-code", "opus"),
        ("ask_for_the_bill", "claude-code", "opus"),
    ]
    assert "90 s" in result.err
    (case,) = bare_lab.data("test", "cases/order.yaml", "--list").json["cases"]
    assert case["expectations"] == ["takes-the-order", "manners"]
    with pytest.raises(sdk.SkilltestSpawnError, match="codex"):  # the judge is looked for first
        sdk.run_skill("cases")


KIT_CASES = """
metadata: {skill_name: ledger, version: "1.0", created_at: "2026-01-05T10:00:00"}
test_cases:
  - id: "ledger_001"
    inputs:
      prompt: "Total the ledger"
    outputs:
      response: |
        ```sql
        SELECT sum(due) FROM ledger
        ```
      execution_success: true
    expectations:
      expected_facts: ["sum(due)"]
      unexpected_facts: ["avg"]
      expected_patterns:
        - {pattern: "FROM\\\\s+ledger", min_count: 1, description: "Reads the ledger"}
        - {pattern: "DROP", min_count: 0, max_count: 0}
      guidelines: ["Must be brief"]
      trace_expectations:
        required_tools: [mcp__books__execute_sql]
        banned_tools: []
        tool_limits: {mcp__books__execute_sql: 3}
    metadata:
      category: happy_path
      tags: [sql]
      skill_version: null
      execution_verified: {mode: databricks, tables_created: [{name: ledger, rows: 2}]}
  - id: "ledger_002"
    inputs:
      prompt: "Name the debtors"
    outputs:
      expected_response_file: answers/ledger_002.txt
      execution_success: null
    expectations:
      expected_facts: []
    metadata:
      execution_verified: true
"""
KIT_MANIFESTS = {
    "table": """
skill: {name: ledger, source_path: skills/ledger, description: Totals}
triggers: [ledger]
evaluation:
  datasets: [{path: ground_truth.yaml, type: yaml}]
scorers:
  enabled: [sql_syntax, pattern_adherence, expected_facts_present]
  llm_scorers: [Safety, guidelines_from_expectations]
  default_guidelines:
    - Must name the table
    - Must go like this: one query
  trace_expectations:
    tool_limits: {Bash: 4}
    token_budget: {max_total: 50000}
    required_tools: [Read]
    banned_tools: []
    banned_patterns: [DROP]
    expected_files: ["*.sql"]
quality_gates: {syntax_valid: 1.0, pattern_adherence: 0.9, no_hallucinations: 1.0}
""",
    "list": """
skill_name: ledger
version: "1.0"
description: Totals
tool_modules: [sql]
scorers:
  - {name: tries_first, type: trace, enabled: true, weight: 1.0, guidelines: Runs the query first}
  - {name: names_table, type: output, enabled: true, weight: 0.5, guidelines: Must name the table}
default_guidelines: |
  One query is enough.
trace_expectations:
  required_tools: [mcp__books__execute_sql]
  optional_tools: [Read]
  call_order: [{pattern: "a -> b", description: In turn, required: true}]
  forbidden_patterns: [{name: drop, pattern: DROP, description: No drops, severity: error}]
quality_gates: {min_score: 0.8, required_scorers: [tries_first]}
""",
}
KIT_BASELINES = {
    "verdicts": """
run_id: "20260105_100000"
metrics: {pass_rate: 1.0, total_tests: 2, passed_tests: 2, failed_tests: 0}
test_results:
  - {id: ledger_001, passed: true, execution_mode: local}
  - {id: ledger_002, passed: true, execution_mode: local}
""",
    "scores": """
metadata: {skill_name: ledger, test_count: 2, mlflow_run_ids: {ground_truth: abc}}
metrics:
  pattern_adherence: {overall_mean: 1.0, threshold: 0.9, patterns: [{name: reads, mean: 1.0}]}
  safety: {mean: 1.0}
quality_gates:
  syntax_valid: {threshold: 1.0, actual: 1.0, passed: true}
test_results:
  - {id: ledger_001, status: passed, scores: {pattern_adherence: 1.0, safety: 1.0}}
overall_status: PASSED
""",
    "rate": """
timestamp: "2026-01-05T10:00:00"
metrics: {pass_rate: 1.0, total_tests: 2.0, passed: 2.0, failed: 0.0, skipped: 0.0}
results_summary: [{id: ledger_001, success: true, status: passed}]
""",
}


@pytest.fixture
def kit(bare_lab):
    """A `.test` tree in the forms of databricks-solutions/ai-dev-kit at d2806ce2."""
    bare_lab.write(".test/skills/ledger/ground_truth.yaml", KIT_CASES)
    bare_lab.write(".test/skills/ledger/answers/ledger_002.txt", "```sql\nSELECT 'a FROM b\n```\n")
    bare_lab.write(".test/skills/ledger/candidates.yaml", "candidates: []\n")
    return bare_lab


@pytest.mark.parametrize("form", KIT_MANIFESTS)
def test_the_cases_and_manifests_of_ai_dev_kit_open(kit, form):
    kit.write(".test/skills/ledger/manifest.yaml", KIT_MANIFESTS[form])
    cases = kit.data("truth", "ledger", "--mode", "local").json["cases"]
    assert [case["status"] for case in cases] == ["pass", "fail"]
    assert cases[0]["scores"]["pattern_adherence"]["value"] == 1
    assert cases[1]["scores"]["sql_syntax"]["status"] == "fail"
    scorers = kit.data("truth", "ledger", "scorers").json
    assert "Must name the table" in scorers["default_guidelines"]
    assert kit.data("truth", "ledger", "review").json["candidates"] == []


@pytest.mark.parametrize(
    ("form", "regressed", "broken"),
    [("verdicts", ["ledger_002"], []), ("scores", ["ledger_001"], []), ("rate", [], ["pass_rate"])],
)
def test_the_baselines_of_ai_dev_kit_are_compared_with(kit, form, regressed, broken):
    kit.write(".test/baselines/ledger/baseline.yaml", KIT_BASELINES[form])
    kit.edit(".test/skills/ledger/ground_truth.yaml", "FROM ledger", "FROM books")
    data = kit.data("truth", "ledger", "regression", "--mode", "local").json["regression"]
    assert data["regressed"] == regressed
    assert data["broken"] == broken


def test_the_routing_cases_of_ai_dev_kit_open(kit):
    kit.catalog()
    kit.write(
        ".test/skills/_routing/manifest.yaml",
        "skill: {name: _routing}\n"
        "scorers:\n"
        "  enabled: [skill_routing_accuracy, routing_precision, routing_recall]\n"
        "  llm_scorers: []\n"
        "quality_gates: {routing_accuracy: 0.90}\n",
    )
    kit.write(
        ".test/skills/_routing/ground_truth.yaml",
        "test_cases:\n"
        "  - id: both\n"
        "    inputs: {prompt: Scale the pods and draft a commit message}\n"
        "    expectations: {expected_skills: [deploy, commit-messages], is_multi_skill: true}\n"
        "    metadata: {category: multi_skill, difficulty: easy, reasoning: Two jobs}\n",
    )
    result = kit.data("truth", "_routing")
    assert result.json["metrics"]["routing_accuracy"] == 1
    assert result.json["warnings"] == []
