"""MCP tools in place of an executor. They have ai-dev-kit's signatures, and use the real SDK."""

import io
from pathlib import Path

import pytest

from skill_evals import SkillEvalsError, truth
from tests.truth.support import CANDIDATES, CASES, case, python, sql, wait_until
from tests.truth.workspace import TOKEN

UNTOUCHED = ["workspace.default"]


class Tools:
    def __init__(self, url):
        from databricks.sdk import WorkspaceClient

        self.client = WorkspaceClient(host=url, token=TOKEN)

    def execute_sql(self, sql_query, warehouse_id=None, catalog=None, schema=None, timeout=180):
        api = self.client.statement_execution
        sent = api.execute_statement(sql_query, warehouse_id, catalog=catalog, schema=schema)
        reply = api.get_statement(sent.statement_id)
        if error := reply.status.error:
            said = f"[{error.error_code}] {error.message}\nQuery: {sql_query}"
            raise RuntimeError(f"SQL query failed: {said}")
        return [dict(enumerate(row)) for row in reply.result.data_array or ()]

    def execute_command(
        self,
        code,
        cluster_id=None,
        context_id=None,
        language="python",
        timeout=120,
        destroy_context_on_completion=False,
    ):
        api = self.client.command_execution
        cluster_id = cluster_id or "up"
        context_id = context_id or api.create(cluster_id=cluster_id).context_id
        command = api.execute(cluster_id=cluster_id, context_id=context_id, command=code).command_id
        wait_until(lambda: api.command_status(cluster_id, context_id, command).results)
        results = api.command_status(cluster_id, context_id, command).results
        if destroy_context_on_completion:
            api.destroy(cluster_id, context_id)
        outcome = {"success": not results.summary, "output": results.data, "error": results.summary}
        return outcome | {"cluster_id": cluster_id, "context_id": context_id}

    def upload_file(self, local_path, workspace_path, overwrite=True):
        data = Path(local_path).read_bytes()
        self.client.api_client.do("PUT", f"/api/2.0/fs/files{workspace_path}", data=data)
        return {"success": True, "error": None}

    def get_best_warehouse(self):
        return "asleep"

    def get_best_cluster(self):
        return {"cluster_id": "best"}

    def context(self, **changes):
        names = "execute_command execute_sql upload_file get_best_warehouse get_best_cluster"
        given = {f"mcp_{name}": getattr(self, name) for name in names.split()}
        return truth.CLIContext(**given | changes)


@pytest.fixture
def tools(online, workspace, monkeypatch):
    """The only way to the workspace: we ourselves are not signed in."""
    monkeypatch.setattr("tests.truth.workspace.CHUNK", 100)  # the tool reads only the first
    monkeypatch.delenv("DATABRICKS_HOST")
    monkeypatch.delenv("DATABRICKS_TOKEN")
    return Tools(workspace.url)


def test_the_commands_take_a_context_of_tools(online, workspace, tools):
    online.sample()
    ctx = tools.context()
    result = truth.run("delta-tables", ctx)
    assert result.mode == "databricks"
    assert result.passed
    assert result.metrics["execution_success"] == 1
    added = truth.interactive(
        skill_name="delta-tables",
        prompt="Count",
        response=python("x = 2") + python("display(spark.sql('SELECT 1'))\nassert x == 2"),
        ctx=ctx,
        auto_approve_on_success=True,
    )
    assert added.candidate.status == "approved"
    assert {body["warehouse_id"] for body in workspace.sent("/statements")} == {"asleep"}
    assert {body["clusterId"] for body in workspace.sent("/commands/execute")} == {"up"}
    assert workspace.house.schemas() == UNTOUCHED
    assert workspace.contexts == {}


def test_code_runs_with_tools_as_arguments(workspace, tools):
    for statement in ("CATALOG shop", "SCHEMA shop.mine", "TABLE shop.mine.t AS SELECT 7 AS a"):
        workspace.house.sql(f"CREATE {statement}")
    config = truth.DatabricksExecutionConfig(
        use_serverless=True, catalog="shop", schema="mine", timeout=120
    )
    sql_tools = (tools.execute_sql, tools.get_best_warehouse)
    assert truth.execute_sql_on_databricks("SELECT * FROM t", config, *sql_tools).rows == [["7"]]
    failed = truth.execute_sql_on_databricks("SELECT * FROM absent", config, *sql_tools)
    assert failed.status == "fail"
    answer = sql("SELECT a FROM t") + python("spark.table('t')") + python("1 / 0") + python("2")
    done = truth.execute_code_blocks_on_databricks(
        answer, config, tools.execute_command, *sql_tools
    )
    assert [block.status for block in done] == ["pass", "pass", "fail", "skip"]
    assert done[2].error == "ZeroDivisionError: division by zero"


def test_the_command_tool_is_enough_for_python(workspace, tools):
    config = truth.DatabricksExecutionConfig(use_serverless=False)
    done = truth.execute_python_on_databricks(
        "print(1)", config, tools.execute_command, tools.get_best_cluster
    )
    assert done.output == "1\n"
    assert done.compute["cluster_id"] == "best"
    assert workspace.house.schemas() == UNTOUCHED


def test_fixtures_are_torn_down_by_their_config_and_never_by_its_name(online, workspace, tools):
    online.write("fixtures/sample.json", "{}")
    workspace.house.sql("CREATE CATALOG skill_test")
    workspace.house.sql("CREATE SCHEMA skill_test.mine")
    before = workspace.house.schemas()
    config = truth.TestFixtureConfig(
        catalog="skill_test",
        schema="mine",
        files=[truth.FileMapping("fixtures/sample.json", "raw/sample.json")],
        tables=[truth.TableDefinition("events", "CREATE TABLE events (a INT)")],
    )
    made = truth.setup_fixtures(
        config, tools.execute_sql, tools.upload_file, tools.get_best_warehouse
    )
    assert (workspace.folder / made.volume_path[1:] / "raw/sample.json").read_text() == "{}"
    assert truth.teardown_fixtures(config, tools.execute_sql, tools.get_best_warehouse) == []
    assert workspace.house.schemas() == before
    assert "has set up nothing" in truth.teardown_fixtures(config)[0]
    assert workspace.house.schemas() == before


def raising(error):
    def tool(**arguments):
        raise error

    return tool


@pytest.mark.parametrize(
    ("answer", "changes", "said"),
    [
        (sql("SELECT 1"), {"mcp_execute_sql": raising(OSError(f"No {TOKEN}"))}, "No [hidden]"),
        (
            sql("SELECT 1"),
            {"mcp_execute_sql": raising(Exception("SQL query failed: [ServiceErrorCode.IO_ERROR]"))},
            "IO_ERROR",
        ),
        (sql("SELECT 1"), {"mcp_execute_sql": lambda **_: "Error"}, "must return a list"),
        (python("1"), {"mcp_execute_command": lambda **_: {"error": "No cluster"}}, "No cluster"),
        (python("1"), {"mcp_execute_command": lambda **_: None}, "must return a dict"),
        (python("1"), {"mcp_execute_command": None}, "needs the tool `mcp_execute_command`"),
    ],
)  # fmt: skip
def test_a_tool_that_cannot_work_gives_no_verdict(tree, monkeypatch, answer, changes, said):
    monkeypatch.setenv("MY_TOKEN", TOKEN)
    tree.truth(case("a", answer))
    config = truth.DatabricksExecutionConfig(schema="s")
    ctx = truth.CLIContext(config=config, mcp_upload_file=print, **changes)
    [result] = truth.run("demo", ctx).cases
    assert result.status == "error"
    assert said in result.scores["execution_success"].details[0]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"mcp_execute_sql": "execute_sql"}, "not a function"),
        ({"mcp_execute_sql": print, "executor": object()}, "both"),
        ({"config": truth.DatabricksExecutionConfig(use_serverless=False)}, "no cluster is named"),
    ],
)
def test_a_context_that_cannot_be_used(arguments, said):
    with pytest.raises(SkillEvalsError, match=said):
        truth.CLIContext(**arguments)


def test_a_review_with_no_reviewer_asks_the_user(tree, monkeypatch, capsys):
    tree.truth()
    candidate = truth.generate_candidate("demo", "Count\x1b[2J", sql("SELECT 1"))
    truth.save_candidates([candidate], Path(CANDIDATES))
    monkeypatch.setattr("sys.stdin", io.StringIO("a\n"))
    assert truth.review_candidates_file(Path(CANDIDATES)) == {candidate.id: "approved"}
    shown = capsys.readouterr().out
    assert "Prompt: Count" in shown
    assert "\x1b" not in shown
    assert truth.promote_approved(Path(CANDIDATES), Path(CASES)) == [candidate.id]
