"""The real SDK, against the scripted workspace."""

import re
import signal

import pytest

from skill_evals import truth
from tests.support import ROOT, interruptible
from tests.truth.support import case, gates, python, sql, statuses, wait_until
from tests.truth.workspace import CUT, DROP, ENDLESS, TOKEN, Late

UNTOUCHED = ["workspace.default"]
FOREVER = python("import time\nspark.sql('CREATE TABLE started (a INT)')\ntime.sleep(900)")
BOTH = pytest.mark.parametrize("compute", [(), ("--cluster", "up")], ids=["serverless", "cluster"])


def blocks(result, index=0):
    return result.json["cases"][index]["blocks"]


@BOTH
def test_the_sample_runs_and_leaves_nothing(online, workspace, compute):
    online.sample()
    result = online.data("truth", "delta-tables", "--mode", "databricks", *compute)
    assert result.status == 0
    assert result.err == ""
    assert set(gates(result).values()) == {"pass"}
    assert result.json["metrics"]["execution_success"] == 1
    assert blocks(result, 1)[0]["output"] == "2"
    assert workspace.house.schemas() == UNTOUCHED
    assert workspace.notebooks == {}
    assert workspace.contexts == {}
    assert len(workspace.runs) == (not compute)
    assert {body["warehouse_id"] for body in workspace.sent("/statements")} == {"awake"}


def test_the_checklist_for_a_workspace_holds_on_the_scripted_one(online, workspace):
    online.sample()
    page = (ROOT / "docs/databricks.md").read_text().partition("## Checking a workspace")[2]
    steps = re.findall(r"(?m)^\| `(.+?)` \| (\d) \|", page)
    assert len(steps) == 7
    for command, status in steps[:-1]:  # MLflow has tests of its own
        filled = command.replace("CATALOG", "workspace").replace("ID", "up").replace(" 20", " 1")
        result = online.data("truth", *filled.split())
        assert result.status == int(status), command
        if "fails" in command:
            assert list(statuses(result).values()) == ["fail"] * 3
    assert workspace.house.schemas() == UNTOUCHED


def test_a_serverless_run_names_no_cluster_and_is_never_retried(online, workspace):
    online.truth(case("a", python("%pip install -q faker 'rich>=13'\nprint(1)")))
    assert blocks(online.json())[0]["output"] == "1\n"
    [job] = workspace.sent("/submit")
    [task] = job["tasks"]
    assert not task.keys() & {"new_cluster", "existing_cluster_id"}
    assert task["max_retries"] == 0
    assert task["disable_auto_optimization"] is True
    assert job["environments"][0]["spec"]["dependencies"] == ["faker", "rich>=13"]
    assert job["timeout_seconds"] > 0


@BOTH
def test_blocks_share_variables_and_stop_at_the_first_failure(online, workspace, compute):
    answer = python("x = 2") + python("print(x)\ny = x / 0") + python("print('late')")
    online.truth(case("a", answer))
    result = online.json(*compute)
    assert [(b["status"], b["line"]) for b in blocks(result)] == [
        ("pass", 2),
        ("fail", 6),
        ("skip", 9),
    ]
    assert blocks(result)[1]["error"] == "ZeroDivisionError: division by zero"
    assert result.status == 1
    assert gates(result)["execution_success"] == "fail"


def test_what_a_notebook_may_do(online, workspace):
    answers = {
        "await": "import asyncio\nawait asyncio.sleep(0)",
        "exit": "try:\n    dbutils.notebook.exit('done')\nexcept Exception:\n    raise ValueError",
        "restart": "dbutils.library.restartPython()\nassert dbutils.fs == 'files'",
        "quotes": "print('''\n# COMMAND --\n\\\\ \"\"\" é😀''')\nassert __name__ == '__main__'",
        "zero": "raise SystemExit(0)",
        "three": "raise SystemExit(3)",
        "killed": "import os\nos._exit(1)",
    }
    online.truth(*(case(name, python(code)) for name, code in answers.items()))
    result = online.json("--schema", "default")
    assert [name for name, status in statuses(result).items() if status != "pass"] == [
        "three",
        "killed",
    ]
    assert result.json["summary"]["errors"] == 0
    assert blocks(result, 3)[0]["output"] == '\n# COMMAND --\n\\ """ é😀\n'
    assert workspace.sql == []  # with a schema given, Python needs no warehouse


def test_a_failed_statement_is_found_though_the_reply_is_200(online, workspace):
    online.truth(case("a", sql("SELECT ';';\n\nSELECT * FROM nowhere;\nSELECT 3")))
    [block] = blocks(online.json())
    assert block["status"] == "fail"
    assert block["line"] == 4
    assert "TABLE_OR_VIEW_NOT_FOUND" in block["error"]
    assert workspace.sql[1:-1] == ["SELECT ';'", "SELECT * FROM nowhere"]


def test_sql_and_python_keep_their_order_and_their_session(online, workspace):
    between = (
        sql("CREATE TABLE t (a INT)")
        + python("n = spark.table('t').count()")
        + sql("INSERT INTO t VALUES (1)")
        + python("assert spark.table('t').count() == n + 1")
        + sql("SELECT a FROM t")
    )
    session = sql("CREATE TEMPORARY VIEW v AS SELECT 1 AS a") + sql("SELECT a FROM v")
    use = sql("USE CATALOG other; USE SCHEMA there") + sql("SELECT * FROM found")
    for statement in ("CATALOG other", "SCHEMA other.there", "TABLE other.there.found (a INT)"):
        workspace.house.sql(f"CREATE {statement}")
    online.truth(case("between", between), case("session", session), case("use", use))
    assert set(statuses(online.json()).values()) == {"pass"}
    assert {"CREATE TABLE t (a INT)", "SELECT a FROM t"} < set(workspace.sql)
    assert not [text for text in workspace.sql if "INSERT" in text or " v" in text]


def test_what_cannot_be_tried_is_not_run_and_fails_nothing(online, workspace):
    flow = sql("CREATE FLOW f AS AUTO CDC INTO t FROM STREAM s KEYS (id) SEQUENCE BY at")
    answers = {
        "pipeline": python("from pyspark import pipelines as dp"),
        "after": flow + sql("SELECT * FROM t"),
        "stand-in": sql("SELECT * FROM catalog.schema.t"),
        "template": sql("SELECT * FROM ${table}"),
        "marker": sql("SELECT :day"),
        "shell": "```bash\nexit 1\n```\n```text\nwords\n```",
        "magic": python("!rm x"),
    }
    online.truth(*(case(name, text) for name, text in answers.items()))
    result = online.json()
    assert {b["status"] for entry in result.json["cases"] for b in entry["blocks"]} == {"skip"}
    assert result.status == 0
    assert gates(result)["execution_success"] == "skip"


def test_code_that_ran_is_valid_whatever_the_local_parser_says(online, workspace):
    online.truth(case("a", sql("USE CATALOG workspace; SHOW CATALOGS")))
    assert gates(online.local())["syntax_valid"] != "fail"
    assert online.json().json["cases"][0]["scores"]["sql_syntax"] == {
        "status": "pass",
        "value": 1,
        "details": [],
    }


def test_results_come_in_chunks(online, workspace):
    done = truth.execute_sql_on_databricks("SELECT * FROM range(7) ORDER BY 1")
    assert done.rows == [[str(number)] for number in range(7)]
    assert workspace.sent("/chunks/3")


def test_cases_run_side_by_side(online, workspace):
    """Each waits for the other, so one at a time they would never end."""
    code = "import os, time\nopen('{}', 'w').close()\nwhile not os.path.exists('{}'):\n    time.sleep(0.01)"
    online.truth(case("a", python(code.format("a", "b"))), case("b", python(code.format("b", "a"))))
    assert online.json().status == 0


@pytest.mark.parametrize("status", [429, 503, 500, DROP])
def test_a_passing_fault_is_retried(online, workspace, status):
    for call in ("GET .*/statements/", "runs/submit", "runs/get ", "CREATE SCHEMA", "DROP SCHEMA"):
        workspace.fail(call, status)
    online.truth(case("a", sql("CREATE TABLE t (a INT)") + python("spark.table('t')")))
    assert online.json().status == 0
    assert not any(fault.times for fault in workspace.faults)
    assert len(workspace.runs) == 1
    assert workspace.house.schemas() == UNTOUCHED


@pytest.mark.parametrize(
    "fault", [DROP, CUT, Late(503, "Busy"), Late(500), Late(504, ""), Late(400)]
)
def test_a_write_whose_reply_is_lost_is_not_sent_twice(online, workspace, fault):
    workspace.fail("INSERT", fault)
    workspace.fail("SELECT 1", fault)
    online.truth(
        case("write", sql("CREATE TABLE t (a INT); INSERT INTO t VALUES (1)")),
        case("read", sql("SELECT 1")),
    )
    result = online.json()
    assert result.status == 3
    assert statuses(result) == {"write": "error", "read": "pass"}
    assert workspace.sql.count("INSERT INTO t VALUES (1)") == 1
    assert "may or may not have run" in result.out


@pytest.mark.parametrize(("compute", "status"), [((), 0), (("--cluster", "up"), 3)])
def test_python_whose_reply_is_lost_runs_once(online, workspace, compute, status):
    workspace.fail("runs/submit|commands/execute", Late(503))
    online.truth(case("a", python("print(1)")))
    assert online.json(*compute).status == status
    assert [program.commands for program in workspace.programs] == [1]


def test_a_sync_whose_reply_is_lost_is_not_sent_twice(online, workspace):
    workspace.fail("MERGE", Late(503))
    online.truth(case("a", sql("SELECT 1")))
    assert online.do("sync", "--table", "workspace.default.t").status == 3
    assert sum(text.startswith("MERGE") for text in workspace.sql) == 1


def test_a_throttled_write_is_sent_again(online, workspace):
    workspace.fail("CREATE TABLE", 429, times=2)
    online.truth(case("a", sql("CREATE TABLE t (a INT)")))
    assert online.json().status == 0


@pytest.mark.parametrize(
    "breakdown",
    [
        {"state": "FAILED", "error": {"error_code": "INTERNAL_ERROR", "message": "Oops"}},
        {"state": "CANCELED"},
        {"state": "SOMETHING_NEW"},
    ],
)
def test_a_warehouse_that_breaks_down_fails_no_case(online, workspace, breakdown):
    workspace.statement_breakdown = breakdown
    online.truth(case("a", sql("SELECT 1")))
    result = online.json()
    assert result.status == 3
    assert result.json["summary"]["failed"] == 0
    assert gates(result)["execution_success"] == "error"


def test_a_run_that_breaks_down_fails_no_case(online, workspace):
    workspace.run_breakdown = f"No capacity for {TOKEN}"
    online.truth(case("a", python("1")), case("b", sql("SELECT 1")))
    result = online.json()
    assert result.status == 3
    assert statuses(result) == {"a": "error", "b": "pass"}
    assert "No capacity for [hidden]" in result.out
    assert workspace.notebooks == {}


@pytest.mark.parametrize(
    ("code", "kind", "packages", "status"),
    [
        ("CLOUD_FAILURE", "CLOUD_FAILURE", "", "error"),
        ("RUN_EXECUTION_ERROR", "INTERNAL_ERROR", "", "error"),
        ("FEATURE_DISABLED", "CLIENT_ERROR", "", "error"),
        ("SOMETHING_NEW", "CLIENT_ERROR", "", "error"),
        ("LIBRARY_INSTALLATION_ERROR", "CLIENT_ERROR", "", "error"),
        ("LIBRARY_INSTALLATION_ERROR", "CLOUD_FAILURE", "%pip install faker\n", "error"),
        ("LIBRARY_INSTALLATION_ERROR", "CLIENT_ERROR", "%pip install fakr\n", "fail"),
        ("RUN_EXECUTION_ERROR", "CLIENT_ERROR", "", "fail"),
    ],
)
def test_why_a_run_ended_says_whose_fault_it_is(online, workspace, code, kind, packages, status):
    workspace.termination = {"code": code, "type": kind, "message": "In the service's words"}
    online.truth(case("a", python(f"{packages}print(1)")))
    result = online.json("--schema", "default")
    assert statuses(result) == {"a": status}
    assert "In the service's words" in result.out


def test_a_cluster_that_stops_under_the_code_fails_no_case(online, workspace):
    class Stopping(dict):
        def __getitem__(self, name):
            return "TERMINATING" if workspace.programs else "RUNNING"

    workspace.clusters = Stopping(workspace.clusters)
    online.truth(case("a", python("import os\nos._exit(1)")))
    assert statuses(online.json("--cluster", "up")) == {"a": "error"}


def test_a_kernel_that_the_code_kills_is_its_failure_in_plain_text(online, workspace):
    online.truth(case("a", python("import os\nos._exit(1)")))
    [block] = blocks(online.json("--cluster", "up"))
    assert block["error"] == "Fatal error: The Python kernel is unresponsive."


@BOTH
def test_what_is_displayed_or_printed_hides_no_report(online, workspace, compute):
    online.truth(
        case("table", python("display(spark.sql('SELECT 1'))\nprint('shown')")),
        case("plot", python("display(object())") + python("1 / 0")),
        case("long", python("print('字' * 3000)") * 12),
        case("shadow", python("print = None")),
    )
    result = online.json("--schema", "default", *compute)
    assert statuses(result) == {"table": "pass", "plot": "fail", "long": "pass", "shadow": "pass"}
    assert blocks(result)[0]["output"] == "shown\n"


def test_a_warehouse_that_only_reads_is_never_chosen(online, workspace):
    online.truth(case("a", sql("SELECT 1")))
    workspace.warehouses = [w for w in workspace.warehouses if w["id"] in ("asleep", "a-reader")]
    assert online.json().status == 0
    del workspace.warehouses[0]
    result = online.do()
    assert result.status == 3
    assert "no SQL warehouse that can write" in result.out


def test_a_workspace_that_goes_away_is_not_waited_for_twice(online, workspace):
    workspace.fail("runs/get|runs/cancel|workspace/delete|DROP SCHEMA", 503, times=10_000)
    online.truth(case("a", python("1")), case("b", python("2")))
    result = online.do("--jobs", "1")
    assert result.status == 3
    assert len(workspace.runs) == 1
    assert len(workspace.sent("/runs/cancel")) == 1
    assert "may still be running" in result.out
    assert "may be left in the workspace" in result.out


def test_after_an_outage_no_other_case_tries(online, workspace):
    workspace.fail("CREATE SCHEMA", 401, times=99)
    online.truth(*(case(name, sql("SELECT 1")) for name in "abc"))
    result = online.do("--jobs", "1")
    assert result.status == 3
    assert workspace.faults[0].times == 98
    assert result.out.count("refuses to run a statement") == 1
    assert TOKEN not in result.out


@pytest.mark.parametrize("mode", [(), ("--mode", "databricks")])
@pytest.mark.parametrize("fault", [401, 403, 500, 503, DROP])
def test_a_refusing_workspace_is_exit_3_and_never_a_fall_back(online, workspace, fault, mode):
    workspace.fail(".", fault, times=10_000)
    online.truth(case("a", sql("SELECT 1")))
    result = online.do(*mode)
    assert result.status == 3
    assert result.out == ""
    assert "127.0.0.1" in result.err
    assert TOKEN not in result.err


def test_a_dead_host_is_exit_3(online, workspace):
    workspace.shutdown()
    workspace.server_close()
    online.truth(case("a", sql("SELECT 1")))
    result = online.do()
    assert result.status == 3
    assert "cannot reach 127.0.0.1" in result.err
    assert "Connection refused" in result.err


def test_a_profile_is_used_and_its_token_is_never_shown(online, workspace, monkeypatch):
    online.truth(case("a", python(f"print('{TOKEN[:9]}' '{TOKEN[9:]}')")))
    config = online.root.parent / "home/.databrickscfg"
    profile = "[{}]\nhost = " + workspace.url + "\ntoken = {}\n"
    config.write_text(profile.format("good", TOKEN) + profile.format("bad", "an-expired-token"))
    assert "would override the profile" in online.do("--databricks-profile", "good").err
    monkeypatch.delenv("DATABRICKS_HOST")
    monkeypatch.delenv("DATABRICKS_TOKEN")
    assert blocks(online.json("--databricks-profile", "good"))[0]["output"] == "[hidden]\n"
    for name, cause in (("bad", "Invalid access token"), ("absent", "has no absent profile")):
        result = online.do("--databricks-profile", name)
        assert result.status == 3
        assert cause in result.err
        assert "an-expired-token" not in result.err
    config.write_text("an-expired-token\n")
    result = online.do()
    assert result.status == 3
    assert "an-expired-token" not in result.err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--cluster", "down"), "the cluster down is terminated"),
        (("--cluster", "absent"), "The cluster does not exist"),
        (("--warehouse", "absent"), "The warehouse was not found"),
        (("--catalog", "absent"), "cannot create a schema"),
    ],
)
def test_compute_that_is_not_there(online, workspace, flags, cause):
    online.truth(case("a", sql("SELECT 1")))
    result = online.do(*flags)
    assert result.status == 3
    assert cause in result.out + result.err
    assert workspace.house.schemas() == UNTOUCHED


@BOTH
def test_a_timeout_cancels_the_work_and_fails_the_case(online, workspace, compute):
    online.truth(case("sql", sql(ENDLESS)), case("python", FOREVER))
    result = online.json("--timeout", "1", *compute)
    assert result.status == 1
    assert set(statuses(result).values()) == {"fail"}
    assert "cancelled after 1 seconds" in blocks(result)[0]["error"]
    assert [s.status["state"] for s in workspace.statements.values()].count("CANCELED") == 1
    assert [program.cancelled for program in workspace.programs] == [True]
    assert workspace.house.schemas() == UNTOUCHED


def test_compute_that_never_starts_is_not_the_skills_fault(online, workspace):
    workspace.is_starting = True
    online.truth(case("sql", sql("SELECT 1")), case("python", python("1")))
    result = online.json("--timeout", "1", "--schema", "default")
    assert result.status == 3
    assert set(statuses(result).values()) == {"error"}
    assert [run.cancelled for run in workspace.runs.values()] == [True]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_cancels_the_work_and_cleans_up(online, workspace, ending):
    fixtures = {"catalog": "fresh"}
    online.truth(
        case("sql", sql(ENDLESS), fixtures), case("python", FOREVER), case("late", sql("SELECT 9"))
    )
    with interruptible("truth", "demo", "--jobs", "2") as process:
        wait_until(
            lambda: process.poll() is not None or (ENDLESS in workspace.sql and workspace.runs)
        )
        process.send_signal(ending)
        assert process.communicate() == ("", "")
        assert process.returncode == 130
    assert [s.status["state"] for s in workspace.statements.values()].count("CANCELED") == 1
    assert [run.cancelled for run in workspace.runs.values()] == [True]
    assert workspace.house.schemas() == UNTOUCHED
    assert workspace.notebooks == {}
    assert "SELECT 9" not in workspace.sql


def test_a_replay_that_is_given_its_jobs_reads_no_agent_settings(online, workspace):
    online.truth(case("a", sql("SELECT 1")))
    online.write("skilltest.yaml", "timeout_secs: soon\n")
    assert online.json("--jobs", "2").status == 0
