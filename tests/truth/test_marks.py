"""Blocks that an answer marks as wrong, or as not to be run."""

import pytest

from skill_evals.truth.snippets.blocks import read_blocks
from tests.truth.support import case, python, sql, statuses

DROP = "DROP TABLE t"


@pytest.mark.parametrize(
    ("answer", "mark"),
    [
        ("```sql wrong\nDROP TABLE t\n```", "wrong"),
        ('```SQL title="a" No-Run\nDROP TABLE t\n```', "no-run"),
        (f"Do not do this:\n\n{sql(DROP)}", "wrong"),
        (f"It loses the history, so don’t do this:\r\n{sql(DROP)}", "wrong"),
        (f"### ❌ Dropping it\n{sql(DROP)}", "wrong"),
        (f"**Wrong** - it is not atomic:\n\n{sql(DROP)}", "wrong"),
        (sql(f"-- BAD: not atomic\n{DROP}"), "wrong"),
        (python("# Don't do this\n# It is slow.\nrows = df.collect()"), "wrong"),
        (sql(f"-- Wrong\n{DROP};\n-- Correct\nTRUNCATE TABLE t"), "partly wrong"),
        (python("a = 1\ndf.cache()  # ❌ fails"), "partly wrong"),
        (f"Wrong:\n{python('old()' + chr(10) + '# Better:' + chr(10) + 'new()')}", "partly wrong"),
        (python("# WRONG - leave these out\n# old()\n\nnew()"), ""),
        (python("# Bad records go to quarantine\nsave()"), ""),
        (python("print('❌ Wrong: no rows')"), ""),
        (f"Don't do this by hand. Run:\n{sql(DROP)}", ""),
        (f"❌ A loop is slow. Do this instead:\n{sql(DROP)}", ""),
        (f"Avoid: full scans. Use a filter:\n{sql(DROP)}", ""),
        (f"Wrong:\n\nThat was one way.\n\n{sql(DROP)}", ""),
        (f"What went wrong:\n{sql(DROP)}", ""),
    ],
)
def test_what_counts_as_a_mark(answer, mark):
    [block] = read_blocks(answer)
    assert block.mark == mark


def test_a_label_is_for_one_block():
    answer = f"Wrong:\n{sql('-- Bad' + chr(10) + DROP)}{sql('SELECT 1')}"
    assert [block.mark for block in read_blocks(answer)] == ["wrong", ""]


def test_a_marked_block_is_never_sent_and_a_wrong_one_excuses_nothing(online, workspace):
    create = "CREATE TABLE t (a INT)"
    read = sql("SELECT * FROM t")
    online.truth(
        case("warns", f"{sql(create)}Do not do this:\n{sql(DROP)}{read}"),
        case("needs-no-run", f"```sql no-run\n{create}\n```\n{read}"),
        case("needs-wrong", f"```sql wrong\n{create}\n```\n{read}"),
    )
    result = online.json()
    assert statuses(result) == {"warns": "pass", "needs-no-run": "pass", "needs-wrong": "fail"}
    assert DROP not in workspace.sql
    assert workspace.sql.count(create) == 1
    details = result.json["cases"][0]["scores"]["execution_success"]["details"]
    assert details == ["line 6 was not run: the answer marks it as wrong"]


@pytest.mark.parametrize("scorer", ["python_syntax", "no_hallucinated_apis"])
@pytest.mark.parametrize(("mark", "status"), [("wrong", "pass"), ("no-run", "fail")])
def test_only_a_wrong_block_is_spared_the_other_checks(tree, scorer, mark, status):
    answer = f"```python {mark}\n@dlt.table(\n```\n{python('a = 1')}"
    assert tree.score(scorer, answer)["status"] == status
