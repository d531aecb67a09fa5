"""The attributes that the docs promise on results, tried on real ones."""

import asyncio
import json
import os

import pytest

import skill_evals
from skill_evals import sdk, truth
from tests.compatibility.catalogs import plant_branch
from tests.compatibility.support import FORMATS, PassingExecutor, plant_once, thaw

ANSWER = "```sql\nSELECT due FROM ledger\n```\n"
LOCAL = truth.CLIContext(mode="local")


def lacking(result, names):
    return [name for name in names.split() if not hasattr(result, name)]


def as_data(result, model):
    """A result in the shape of `model`, its JSON: a key is an attribute, or an item of a mapping."""
    if isinstance(model, list):
        return [as_data(item, twin) for item, twin in zip(result, model, strict=True)]
    if isinstance(model, dict) and not hasattr(result, "keys"):
        return {key: as_data(getattr(result, key), twin) for key, twin in model.items()}
    return dict(result) if isinstance(model, dict) else result


@pytest.fixture
def branch(project, store):
    return plant_once(plant_branch, project, store)


def test_a_report_has_an_attribute_for_each_key_of_its_json(branch):
    report = skill_evals.check_skills()
    data = branch.data("check").json
    summary = data.pop("summary")
    del data["format_version"]
    assert isinstance(report, skill_evals.Report)
    assert all(data[key] for key in ("findings", "regressions", "skills", "versions", "pairs"))
    assert as_data(report, data) == data
    assert report.skill_count == summary.pop("skills")
    assert as_data(report, summary) == summary

    finding = report.findings[0]
    assert isinstance(finding, skill_evals.Finding)
    assert finding.location == f"{finding.path}:{finding.line}:{finding.column}"


@pytest.mark.parametrize(
    ("function", "command", "part"),
    [
        ("lint_skills", "lint", "skills"),
        ("check_versions", "versions", "versions"),
        ("check_routing", "route", "routing"),
        ("find_overlap", "overlap", "pairs"),
    ],
)
def test_a_function_is_like_its_command(branch, function, command, part):
    report = getattr(skill_evals, function)()
    parts = ("skills", "versions", "routing", "pairs")
    assert [name for name in parts if getattr(report, name) is not None] == [part]
    assert json.loads(skill_evals.render(report, "json")) == branch.data(command).json


def test_render_is_like_the_flag(branch):
    report = skill_evals.lint_skills()
    for format in FORMATS:
        assert skill_evals.render(report, format) == branch.run("lint", "--format", format).out


def test_an_explanation_has_the_keys_of_its_json(branch):
    explanation = skill_evals.explain_prompt("chart CSV data", expect="spreadsheets")
    data = branch.data("why", "chart CSV data", "--expect", "spreadsheets").json
    del data["format_version"]
    assert isinstance(explanation, skill_evals.Explanation)
    assert as_data(explanation, data) == data


def test_a_bump_has_the_keys_of_its_json(branch):
    (bump,) = skill_evals.bump_version("invoices", to="minor", date="2026-02-03", dry_run=True)
    words = ("bump", "invoices", "minor", "--date", "2026-02-03", "--dry-run")
    (data,) = branch.data(*words).json["bumps"]
    assert isinstance(bump, skill_evals.Bump)
    assert as_data(bump, data) == data


def test_an_error_has_a_message_and_a_remedy(project):
    with pytest.raises(skill_evals.UsageError) as raised:
        skill_evals.lint_skills("absent")
    assert lacking(raised.value, "message remedy") == []


@pytest.fixture
def case(scripted_lab):
    scripted_lab.skill("greeter", body="Say: Hello Ada.\n")
    return sdk.TestCase("skills/greeter", "Greet Ada", [sdk.boolean("It says `Ada`")])


def test_the_sdk_returns_its_public_classes(case):
    report = sdk.run_skill(case, config_overrides={"command": ["scripted-agent"]})
    (run,) = report.runs
    assert isinstance(report, sdk.Report)
    assert isinstance(report.summary, sdk.Summary)
    assert isinstance(run, sdk.CaseRun)
    assert isinstance(run.evals[0].detail, sdk.BooleanDetail)
    assert sdk.assistant_text(run.transcript) == "Hello Ada."
    assert isinstance(sdk.validate_skill("skills/greeter"), sdk.ValidationReport)


def test_a_stream_takes_both_kinds_of_loop(case):
    async def events_of(stream):
        return [event async for event in stream]

    for read in (list, lambda stream: asyncio.run(events_of(stream))):
        stream = sdk.stream_skill(case, config_overrides={"command": ["scripted-agent"]})
        assert read(stream) == []
        assert stream.report.passed


def test_an_error_of_the_sdk_has_its_kind(case):
    with pytest.raises(sdk.SkilltestSpawnError) as raised:
        sdk.run_skill(case, platforms=["codex"])
    assert lacking(raised.value, "message remedy context") == []
    assert raised.value.kind == "spawn"
    assert sdk.ReportError.of(raised.value).kind == "spawn"


@pytest.fixture
def ledger(bare_lab):
    thaw("truth", bare_lab)
    return bare_lab


def test_an_evaluation(ledger):
    for evaluation in (truth.run("ledger", LOCAL), truth.evaluate_routing(LOCAL)):
        assert isinstance(evaluation, truth.Evaluation)
        assert lacking(evaluation.cases[0], "id passed status scores response") == []
        assert lacking(evaluation.gates[0], "name minimum value measured status reason") == []
        for score in evaluation.cases[0].scores.values():
            assert lacking(score, "status value details") == []


def test_a_logged_run(ledger):
    logged = truth.mlflow_eval("ledger", LOCAL, cases=["every-key"])
    names = "evaluation passed run_id experiment_id experiment_name tracking_uri rows url"
    assert lacking(logged, names) == []
    assert truth.evaluate_skill is truth.mlflow_eval


def test_a_baseline_and_a_comparison(ledger):
    assert lacking(truth.baseline("ledger", LOCAL), "evaluation path") == []

    ledger.edit(".test/skills/ledger/answer.md", "count()", "first()")
    comparison = truth.regression("ledger", LOCAL)
    assert lacking(comparison, "evaluation passed improvements") == []
    assert comparison.regressed == ["every-key"]
    assert lacking(comparison.regressions[0], "id metric before after") == []


def test_the_results_of_upkeep(ledger):
    written = truth.init("receipts", LOCAL)
    assert {os.path.basename(path): is_new for path, is_new in written.items()} == {
        "ground_truth.yaml": True,
        "candidates.yaml": True,
        "manifest.yaml": True,
    }
    scorers = truth.scorers("ledger", LOCAL)
    assert lacking(scorers, "enabled llm_scorers default_guidelines gates") == []
    (change,) = truth.scorers_update("ledger", LOCAL, remove_scorers=["yaml_syntax"])
    assert "yaml_syntax" in change
    synced = truth.sync("ledger", truth.CLIContext(executor=PassingExecutor()))
    assert lacking(synced, "changed removed unchanged") == []
    assert synced.added[0] == "every-key"


def test_from_an_answer_to_a_case(ledger):
    trial = truth.interactive("ledger", "Which?", ANSWER, LOCAL)
    assert lacking(trial, "result reason path") == []
    assert isinstance(trial.candidate, truth.Candidate)

    candidate = truth.generate_candidate("ledger", "Which ones?", ANSWER, LOCAL)
    truth.save_candidates([candidate], "waiting.yaml")
    truth.review_candidates_file("waiting.yaml", lambda _: truth.Decision("approved", "Yes.", "bo"))
    assert truth.promote_approved("waiting.yaml", "cases.yaml") == [candidate.id]


def test_running_code_by_itself(ledger):
    executor = PassingExecutor()
    config = truth.DatabricksExecutionConfig()
    executions = [
        truth.execute_sql_on_databricks("SELECT 1", config, executor),
        truth.execute_python_on_databricks("print(1)", config, executor),
        *truth.execute_code_blocks_on_databricks(ANSWER, config, executor),
    ]
    assert [type(execution) for execution in executions] == [truth.Execution] * 3
    assert isinstance(executor.requests[0], truth.SqlRequest)

    files = [truth.FileMapping("data/rates.csv", "rates.csv")]
    context = truth.CLIContext(executor=executor)
    fixture = truth.setup_fixtures(truth.TestFixtureConfig(files=files), context)
    assert fixture.volume_path == f"/Volumes/{fixture.catalog}/{fixture.schema}/test_data"
    assert truth.teardown_fixtures(fixture) == []
