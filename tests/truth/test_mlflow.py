"""Real MLflow on SQLite, and the sample from start to end."""

import json
import os

import pytest

from skill_evals import truth
from tests.truth.support import Tree, case, sql


def stored(logged):
    import mlflow

    client = mlflow.MlflowClient(logged["tracking_uri"])
    traces = client.search_traces(locations=[logged["experiment_id"]], run_id=logged["run_id"])
    return client.get_run(logged["run_id"]), {json.loads(t.data.request)["id"]: t for t in traces}


@pytest.fixture(autouse=True)
def _no_telemetry(_nobody, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")  # for the test's own reading
    monkeypatch.setattr("skill_evals.truth.tracking.READ_BACK_PAUSES", (0, 0))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """One database for the tests that can share it: making one takes seconds."""
    return f"sqlite:///{tmp_path_factory.mktemp('mlflow')}/store.db"


def test_the_sample_from_init_to_an_mlflow_run(tree, tmp_path, monkeypatch):
    def do(*words):
        return tree.data("truth", "table-history", *words, "--mode", "local")

    top = tmp_path / "top"
    tree = Tree(top / "a%20b?c #d;é")  # an address would read these signs
    tree.sample()
    monkeypatch.chdir(tree.root)
    assert do("init").status == 0
    added = do(
        "add", "--prompt", "Undo the last write", "--response-file", "answers/restore.md"
    ).json
    do("review", "--approve", added["id"])
    assert do("promote").json["promoted"] == [added["id"]]
    assert do("baseline").status == do("regression").status == 0
    tree.edit(
        ".test/skills/table-history/ground_truth.yaml",
        "RESTORE TABLE orders TO",
        "SELECT * FROM orders",
    )
    assert do("regression").json["regression"]["regressed"] == [added["id"]]
    before = dict(os.environ)
    result = do("mlflow")
    assert result.status == 1
    assert result.err == ""
    assert dict(os.environ) == before
    run, traces = stored(result.json["mlflow"])
    assert run.info.status == "FINISHED"
    assert {
        f"{n}/mean": v for n, v in result.json["metrics"].items()
    }.items() < run.data.metrics.items()
    assert run.data.params["answers"] == "replay"
    assert run.data.tags["gate.pattern_adherence"] == "fail"
    [score] = [a for a in traces[added["id"]].info.assessments if a.name == "pattern_adherence"]
    assert score.value < 1
    assert "RESTORE" in score.rationale
    assert sorted(os.listdir(tree.root)) == [".test", "answers", "data", "skills"]
    assert os.listdir(top) == [tree.root.name]
    assert (tree.root / ".test/mlflow/mlflow.db").exists()


def test_a_percent_sign_alone_is_no_escape(tree, tmp_path):
    top = tmp_path / "top"
    project = Tree(top / "a%20b")
    project.truth(case("a", sql("SELECT 1")))
    assert truth.mlflow_eval("demo", truth.CLIContext(root=project.root, mode="local")).rows == 1
    assert os.listdir(top) == ["a%20b"]


def test_every_row_is_kept_where_the_variables_point(tree, store, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store)
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "mine")
    cases = [case(f"c{n}", sql("SELECT 1"), expected_patterns=[r"\(a\\|select"]) for n in range(22)]
    tree.truth(
        *cases, case("bad", "a", expected_patterns=["("]), {"inputs": {"prompt": "Unanswered"}}
    )
    result = tree.local("mlflow")
    run, traces = stored(result.json["mlflow"])
    assert result.status == 2
    assert len(traces) == 24
    assert result.json["mlflow"]["experiment_name"] == "mine"
    assert run.data.metrics["pattern_adherence/mean"] == round(22 / 23, 4)
    assert not (tree.root / ".test/mlflow").exists()


@pytest.mark.parametrize(
    "variable",
    [
        "OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:{}",
        "OTEL_SDK_DISABLED=true",
        "OTEL_TRACES_SAMPLER=always_off",
        "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT=5",
        "MLFLOW_TRACE_SAMPLING_RATIO=0",
        "MLFLOW_TRACING_DESTINATION=0",
        "MLFLOW_GENAI_EVAL_ENABLE_SCORER_TRACING=true",
    ],
)
def test_the_users_own_tracing_takes_no_row(online, workspace, store, monkeypatch, variable):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store)
    monkeypatch.setenv(*variable.format(workspace.server_port).split("="))
    online.truth(case("a", sql("SELECT 1")))
    before = dict(os.environ)
    result = online.local("mlflow")
    assert result.status == 0
    assert list(stored(result.json["mlflow"])[1]) == ["a"]
    assert workspace.requests == []
    assert dict(os.environ) == before


def test_a_program_that_turned_tracing_off_gets_its_rows(tree, store, monkeypatch):
    import mlflow

    monkeypatch.setenv("MLFLOW_TRACKING_URI", store)
    mlflow.set_tracking_uri(store)
    mlflow.tracing.disable()
    tree.truth(case("a", sql("SELECT 1")))
    try:
        assert truth.evaluate_skill("demo", truth.CLIContext(mode="local")).rows == 1
    finally:
        mlflow.set_tracking_uri(None)


def test_rows_that_a_store_is_slow_to_find_are_waited_for(tree, store, monkeypatch):
    import mlflow

    search = mlflow.search_traces
    searches = []

    def search_late(**options):
        searches.append(options)
        return search(**options) if len(searches) > 1 else []

    monkeypatch.setenv("MLFLOW_TRACKING_URI", store)
    monkeypatch.setattr(mlflow, "search_traces", search_late)
    tree.truth(case("a", sql("SELECT 1")))
    assert tree.local("mlflow").status == 0


def test_a_lost_row_is_noticed(tree, store, monkeypatch):
    import mlflow.genai

    evaluate = mlflow.genai.evaluate
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store)
    tree.truth(case("a", sql("SELECT 1")), case("b", sql("SELECT 2")))
    assert truth.evaluate_skill("demo", truth.CLIContext(mode="local")).rows == 2
    monkeypatch.setattr(mlflow.genai, "evaluate", lambda rows, scorers: evaluate(rows[1:], scorers))
    result = tree.local("mlflow")
    assert result.status == 3
    assert "MLflow kept 1 of 2 rows" in result.err


@pytest.mark.parametrize("uri", ["http://me:a-long-password@127.0.0.1:{}", "databricks"])
def test_a_store_that_cannot_be_used_is_exit_3_before_any_work(online, workspace, monkeypatch, uri):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri.format(workspace.server_port))
    workspace.fail("mlflow", 403, times=99)
    online.truth(case("a", sql("SELECT 1")))
    result = online.do("mlflow")
    assert result.status == 3
    assert "cannot open MLflow" in result.err
    assert workspace.sql == []
    assert "a-long-password" not in result.err
    assert "dummy-token" not in result.err
