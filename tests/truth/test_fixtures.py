"""Fixtures and `sync`, on the scripted workspace."""

import json

import pytest

from skill_evals import SkillEvalsError, truth
from skill_evals.truth.snippets.renaming import renamed
from tests.truth import lakehouse
from tests.truth.support import CASES, case, python, sql, statuses
from tests.truth.workspace import DROP

UNTOUCHED = ["workspace.default"]
ORDERS = {"name": "orders", "ddl": "CREATE TABLE shop.sales.orders AS SELECT 7 AS sales"}
SHOP = {"catalog": "shop", "schema": "sales", "tables": [ORDERS]}


def test_a_schema_that_was_there_is_never_touched(online, workspace):
    for made in ("CATALOG a", "CATALOG b", "CATALOG shop", "SCHEMA shop.sales"):
        workspace.house.sql(f"CREATE {made}")
    workspace.house.sql("CREATE TABLE shop.sales.orders AS SELECT 1 AS precious")
    before = workspace.house.schemas()
    answer = "SELECT sales FROM sales.orders; DROP TABLE shop.sales.orders"
    online.truth(case("one", sql(answer), SHOP), case("two", sql(answer), SHOP))
    assert online.json().status == 0
    assert workspace.house.schemas() == before
    assert workspace.house.sql("SELECT precious FROM shop.sales.orders") == [["1"]]
    assert not [
        text for text in workspace.sql if "CREATE CATALOG" in text
    ]  # it is in a later chunk


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        (
            {"tables": [ORDERS, {"name": "bad", "ddl": "SELECT * FROM absent"}]},
            2,
            "fixture table `bad`",
        ),
        (
            {"files": [{"local_path": "absent.csv", "volume_path": "a"}]},
            2,
            "absent.csv: no such file",
        ),
        ({"files": [{"local_path": CASES, "volume_path": "refused"}]}, 3, "refuses to upload"),
        ({"tables": []}, 1, "TABLE_OR_VIEW_NOT_FOUND"),
    ],
)
def test_all_is_removed_after_a_failure(online, workspace, change, status, cause):
    workspace.fail("PUT .*refused", 403)
    online.truth(case("one", sql("SELECT * FROM orders"), SHOP | change))
    result = online.do()
    assert result.status == status
    assert cause in result.out
    assert workspace.house.schemas() == UNTOUCHED


def test_a_catalog_whose_creation_was_sent_twice_is_still_ours(online, workspace):
    workspace.fail("CREATE CATALOG", DROP)
    online.truth(case("one", sql("SELECT * FROM orders"), SHOP))
    assert online.json().status == 0
    assert list(workspace.house.comments) == ["workspace"]


def test_a_catalog_that_someone_else_made_meanwhile_stays(online, workspace, monkeypatch):
    workspace.house.sql("CREATE CATALOG shop COMMENT 'theirs'")
    monkeypatch.setattr(
        "tests.truth.lakehouse._COMMANDS", [("SHOW CATALOGS", lambda _: []), *lakehouse._COMMANDS]
    )
    online.truth(case("one", sql("SELECT * FROM orders"), SHOP))
    assert online.json().status == 0
    assert workspace.house.schemas() == ["shop.default", "workspace.default"]


def test_what_is_kept_or_cannot_be_dropped_is_named(online, workspace):
    workspace.fail("DROP SCHEMA IF EXISTS `skill_evals", 403)
    online.truth(
        case("kept", sql("SELECT 1"), SHOP | {"cleanup_after": "no"}),
        case("stuck", sql("SELECT 1")),
    )
    warnings = " ".join(online.json().json["warnings"])
    left = [name.partition(".")[2] for name in workspace.house.schemas() if "default" not in name]
    assert len(left) == 2
    assert all(name in warnings for name in left)


def test_without_the_privilege_an_existing_catalog_serves(online, workspace):
    workspace.house.may_create_catalogs = False
    online.sample()
    refused = online.run("truth", "delta-tables")
    assert refused.status == 3
    assert "with `--catalog`" in refused.out
    assert online.run("truth", "delta-tables", "--catalog", "workspace").status == 0
    assert workspace.house.schemas() == UNTOUCHED


def test_odd_names_stay_names(online, workspace):
    online.write("data/é #1.csv", "x")
    odd = {"catalog": "a-b`;drop", "schema": "c'd#?", "volume": "e%f"}
    odd["files"] = [{"local_path": "data/é #1.csv", "volume_path": "/in/é #1.csv"}]
    path = "/Volumes/a-b`;drop/c'd#?/e%f/in/é #1.csv"
    online.truth(case("one", python(f'assert open("{path}").read() == "x"'), odd))
    assert statuses(online.json()) == {"one": "pass"}
    assert workspace.house.schemas() == UNTOUCHED


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("FROM shop.sales.t JOIN `shop`.`SALES`.u", "FROM `my-shop`.s1.t JOIN `my-shop`.s1.u"),
        ("/Volumes/shop/sales/v/shop/sales", "/Volumes/my-shop/s1/v/shop/sales"),
        ("USE CATALOG shop;\nUSE sales;", "USE CATALOG `my-shop`;\nUSE s1;"),
        ("CREATE SCHEMA IF NOT EXISTS sales", "CREATE SCHEMA IF NOT EXISTS s1"),
        ("SELECT sales.total FROM sales.orders sales", "SELECT sales.total FROM s1.orders sales"),
        ("CATALOG = 'shop'\nschema_name = \"sales\"", "CATALOG = 'my-shop'\nschema_name = \"s1\""),
        ("DROP TABLE IF EXISTS sales; df['sales']; shop.sales_2.t; other.sales.orders", None),
    ],
)
def test_only_what_is_plainly_the_schema_is_renamed(before, after):
    assert renamed(before, ("shop", "sales"), ("my-shop", "s1"), ["orders"]) == (after or before)


def test_fixtures_and_execution_by_hand(online, workspace):
    online.write("a.txt", "text")
    config = truth.TestFixtureConfig(
        files=[truth.FileMapping("a.txt", "raw/a.txt")],
        tables=[truth.TableDefinition("t", "CREATE TABLE t AS SELECT 5 AS a")],
    )
    fixture = truth.setup_fixtures(config)
    assert fixture.keeper is not None
    here = truth.DatabricksExecutionConfig(catalog=fixture.catalog, schema=fixture.schema)
    assert truth.execute_sql_on_databricks("SELECT a FROM t", here).rows == [["5"]]
    code = f"print(open('{fixture.volume_path}/raw/a.txt').read())"
    assert truth.execute_python_on_databricks(code, here).output == "text\n"
    both = truth.execute_code_blocks_on_databricks(sql("SELECT 1") + python("1 / 0"), here)
    assert [done.success for done in both] == [True, False]
    assert truth.teardown_fixtures(fixture) == []
    assert workspace.house.schemas() == UNTOUCHED
    with pytest.raises(SkillEvalsError, match="fixture table `t`"):
        truth.setup_fixtures(truth.TestFixtureConfig(tables=[truth.TableDefinition("t", "no")]))
    assert workspace.house.schemas() == UNTOUCHED


def rows(workspace):
    return workspace.house.sql(
        "SELECT skill, id, response, expectations FROM `the-cases` ORDER BY 1, 2"
    )


def test_sync_makes_the_table_equal_the_file_and_is_safe_to_repeat(online, workspace):
    def sync():
        result = online.json("sync", "--table", "workspace.default.`the-cases`")
        return [len(result.json[key]) for key in ("added", "changed", "removed", "unchanged")]

    nasty = "'); DROP TABLE x; -- \\ :id é😀\n"
    cases = [case(f"c{number:02}", nasty, expected_facts=["a"]) for number in range(40)]
    online.truth(*cases)
    workspace.fail("MERGE", 429)
    assert sync() == [40, 0, 0, 0]
    assert rows(workspace)[0] == ["demo", "c00", nasty, json.dumps({"expected_facts": ["a"]})]
    workspace.house.sql("INSERT INTO `the-cases` (skill, id) VALUES ('other', 'c39')")
    sent = len(workspace.sql)
    assert sync() == [0, 0, 0, 40]
    assert not [text for text in workspace.sql[sent:] if text.startswith(("MERGE", "DELETE"))]
    online.truth(case("c00", "new"), *cases[1:-1], case("it's", "x"))
    assert sync() == [1, 1, 1, 38]
    assert len(rows(workspace)) == 41
    assert rows(workspace)[0][2] == "new"
    assert rows(workspace)[-1][:2] == ["other", "c39"]
    assert not [text for text in workspace.sql if "DROP TABLE" in text or "it's" in text]


def test_sync_refuses_what_would_lose_rows(online, workspace):
    online.truth({"id": "broken"}, sync_table="workspace.default.t")
    assert online.do("sync").status == 2
    assert workspace.requests == []
    online.truth(case("a", "x"), sync_table="workspace.default.t")
    assert "MERGE INTO `workspace`.`default`.`t`" in online.do("sync", "--mode", "dry_run").out
    assert online.do("sync", "--table", "t").status == 2
    assert workspace.requests == []
    workspace.house.sql("CREATE TABLE t AS SELECT 1 AS theirs")
    assert online.do("sync").status == 3
    assert workspace.house.sql("SELECT * FROM t") == [["1"]]
