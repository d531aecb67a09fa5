"""Generate, review and promote, and the edits of a manifest."""

import io
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from skill_evals import UsageError, truth
from skill_evals.documents.yaml.data import YamlData
from tests.truth.support import CANDIDATES, CASES, MANIFEST, python, sql

SKILL = "\n# Demo\n\n## Reading\nUse SELECT.\n\n## Totals\n\n```sql\nSELECT sum(amount) FROM ledger\n```\n"


class Keyboard(io.StringIO):
    def isatty(self):
        return True


def add(tree, response, *words, prompt="Do it."):
    return tree.json("add", "--prompt", prompt, "--response", response, *words)


def waiting(tree, *prompts):
    tree.do("init")
    return [add(tree, sql("SELECT 1"), "--mode", "local", prompt=p).json["id"] for p in prompts]


def ids(tree, path, key):
    return [entry["id"] for entry in tree.yaml(path)[key]]


def test_init_overwrites_nothing(tree):
    tree.write(MANIFEST, "# mine\n")
    assert tree.json("init").json["kept"] == [MANIFEST]
    assert tree.read(MANIFEST) == "# mine\n"
    assert tree.json("init").json["written"] == []


def test_an_answer_whose_code_all_ran_is_approved(online, workspace):
    online.do("init")
    online.write("fixtures.yaml", "tables:\n- {name: t, ddl: CREATE TABLE t (a INT)}\n")
    answer = sql("SELECT a FROM t GROUP BY a") + "```text\nno rows\n```"
    result = add(online, answer, "--fixtures", "fixtures.yaml")
    [saved] = online.yaml(CASES)["test_cases"]
    assert result.status == 0
    assert saved["outputs"] == {"response": answer, "execution_success": True}
    assert saved["metadata"]["execution_verified"]["mode"] == "databricks"
    assert [p["pattern"] for p in saved["expectations"]["expected_patterns"]] == [r"GROUP\s+BY"]
    assert online.json().json["metrics"]["execution_success"] == 1
    assert add(online, answer, "--fixtures", "fixtures.yaml").json["id"] == saved["id"]
    assert ids(online, CASES, "test_cases") == [saved["id"]]
    assert ids(online, CANDIDATES, "candidates") == []


def test_any_other_becomes_a_candidate(online, workspace):
    online.do("init")
    tried = [
        add(online, "No code."),
        add(online, sql("SELECT 1") + "```bash\nls\n```"),
        add(online, sql("SELECT 1"), "--hold"),
        add(online, sql("SELECT 2"), "--mode", "local"),
        add(online, sql("SELECT 3"), "--fact", "absent"),
        add(online, python("1 / 0"), "--trust"),
    ]
    assert [result.status for result in tried] == [0, 0, 0, 0, 1, 1]
    assert ids(online, CANDIDATES, "candidates") == [result.json["id"] for result in tried]
    before = online.read(CANDIDATES)
    workspace.fail("SELECT 4", 403)
    assert add(online, sql("SELECT 4")).status == 3
    assert add(online, sql("SELECT 5"), "--mode", "dry_run").json["path"] is None
    assert online.read(CANDIDATES) == before
    assert ids(online, CASES, "test_cases") == []


def test_a_diagnosis_points_into_the_skill(online, workspace):
    file = online.skill("demo", body=SKILL)
    online.do("init")
    diagnosis = add(online, sql("SELECT sum(amount)\nFROM ledger")).json["diagnosis"]
    [place] = diagnosis["relevant_sections"]
    assert place["file"] == "skills/demo/SKILL.md"
    assert place["section"] == "Totals"
    assert file.read_text().split("\n")[place["line"] - 1] == place["excerpt"]
    assert "`fixtures`" in diagnosis["suggested_action"]


def test_review_by_flags_and_promotion_keep_comments_and_unknown_keys(tree):
    first, second, third = waiting(tree, "One", "Two", "Three")
    truths = "# Top\nowner: me  # side\ntest_cases:\n- id: old\n  odd: 1\n  inputs: {prompt: a}\n"
    tree.write(CASES, truths + "# End\nlast: 1\n")
    tree.edit(CANDIDATES, "    prompt: One\n", "    prompt: One\n    ticket: T-1\n")
    tree.edit(CANDIDATES, "    prompt: Two\n", "    prompt: Two  # hm\n")
    assert tree.json("review", "--approve", first, "--reject", "absent").status == 2
    assert tree.json("promote").json["promoted"] == []
    tree.json("review", "--approve", first, "--reject", second, "--fact", "SELECT", "--note", "1.0")
    assert tree.json("promote").json["promoted"] == [first]
    assert tree.read(CASES).startswith(truths)
    assert tree.read(CASES).endswith("# End\nlast: 1\n")
    saved = tree.yaml(CASES)["test_cases"][1]
    assert saved["expectations"] == {"expected_facts": ["SELECT"]}
    assert {"ticket": "T-1", "approved_by": "tester", "review_notes": "1.0"}.items() < saved[
        "metadata"
    ].items()
    assert [(c["id"], c["status"]) for c in tree.json("review").json["candidates"]] == [
        (second, "rejected"),
        (third, "pending"),
    ]
    assert "prompt: Two  # hm\n" in tree.read(CANDIDATES)


def test_add_and_review_at_a_terminal(tree, monkeypatch):
    waiting(tree, "One\x1b[2J", "Two", "Three", "Four")
    monkeypatch.setattr("sys.stdin", Keyboard(f"Five\n{sql('SELECT 5')}"))
    assert tree.json("add", "--mode", "local").json["result"]["response"] == sql("SELECT 5")
    monkeypatch.setattr("sys.stdin", Keyboard("what\na\nSELECT\n\nFine\nr\nWrong\ns\nq\n"))
    result = tree.json("review")
    found = result.json["candidates"]
    assert [c["status"] for c in found] == ["approved", "rejected", "pending", "pending", "pending"]
    assert found[0]["expectations"] == {"expected_facts": ["SELECT"]}
    assert found[1]["review_notes"] == "Wrong"
    assert "\x1b" not in result.err
    assert "Prompt: Four" in result.err
    assert "Five" not in result.err


@pytest.mark.parametrize("writes", [0, 1])
def test_a_promotion_that_can_neither_end_nor_be_undone_loses_and_doubles_nothing(
    tree, monkeypatch, writes
):
    names = waiting(tree, "One", "Two")
    tree.json("review", "--approve", names[0], "--approve", names[1])
    done = []
    replace = os.replace

    def replace_until_interrupted(*paths):
        if len(done) == writes:
            raise KeyboardInterrupt
        done.append(replace(*paths))

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_until_interrupted)
        assert tree.do("promote").status == 130
    assert ids(tree, CANDIDATES, "candidates") == names
    assert ids(tree, CASES, "test_cases") == (names if writes else [])
    assert tree.json("promote").json["promoted"] == names
    assert ids(tree, CANDIDATES, "candidates") == []
    assert ids(tree, CASES, "test_cases") == names


STORED = """test_cases:
- id: one
  inputs: {prompt: p}
  outputs: {response: r}
  expectations:
    expected_facts: [1.10]  # typed
    trace_expectations: {tool_limits: {Bash: 2}}
  metadata: {approved_by: ada}
"""


def approved(*lines, id="c1"):
    return (
        "\n  ".join([f"- id: {id}", "status: approved", "prompt: p", "response: r", *lines]) + "\n"
    )


def test_a_case_gains_the_review_of_a_candidate_with_its_answer(tree):
    first = approved(
        "expectations: {expected_facts: [x]}  # why", "reviewer: bo", "review_notes: N"
    )
    second = approved("expectations: {expected_facts: [x, y], guidelines: [g]}", id="c2")
    tree.write(CASES, STORED)
    tree.write(CANDIDATES, f"candidates:\n{first}{second}")
    assert tree.json("promote").json["promoted"] == ["one", "one"]
    [saved] = tree.yaml(CASES)["test_cases"]
    assert saved["expectations"]["guidelines"] == ["g"]
    assert saved["metadata"] == {"approved_by": "ada", "review_notes": "N"}
    assert "expected_facts: [1.10, x, y]  # typed\n" in tree.read(CASES)
    assert "# why\n- id: one\n" in tree.read(CASES)


def test_a_candidate_that_disagrees_with_that_case_becomes_another(tree):
    tree.write(CASES, STORED)
    limit = "expectations: {trace_expectations: {tool_limits: {Bash: 1}}}"
    tree.write(CANDIDATES, "candidates:\n" + approved(limit))
    assert tree.json("promote").json["promoted"] == ["c1"]
    assert tree.read(CASES).startswith(STORED)


def test_add_gives_new_expectations_to_the_case_with_its_answer(tree):
    tree.do("init")
    for fact in ("SELECT", "1"):
        add(tree, sql("SELECT 1"), "--mode", "local", "--trust", "--fact", fact)
    [saved] = tree.yaml(CASES)["test_cases"]
    assert saved["expectations"]["expected_facts"] == ["SELECT", "1"]


def test_promotion_takes_comments_along_and_numbers_as_typed(tree):
    lines = ["# alone", "expectations:", "  expected_facts: [1.10, '# text', 2]  # beside"]
    lines += ["note: |  # on a block", "  # text too"]
    tree.write(CANDIDATES, "candidates:\n# above\n" + approved(*lines))
    tree.json("promote")
    [saved] = tree.yaml(CASES)["test_cases"]
    assert saved["expectations"]["expected_facts"] == ["1.10", "# text", 2]
    assert "  # alone\n  # beside\n  # on a block\n  - id: c1\n" in tree.read(CASES)
    assert tree.read(CANDIDATES) == "candidates: []\n# above\n"


def test_many_candidates_take_as_many_parses_as_two(tree, monkeypatch):
    parsed = []
    parse = YamlData.__init__
    monkeypatch.setattr(YamlData, "__init__", lambda *given: parsed.append(parse(*given)))

    def parses(number):
        entries = (f"- {{id: c{n}, prompt: p{n}, response: r}}  # {n}\n" for n in range(number))
        tree.write(CANDIDATES, "candidates:\n" + "".join(entries))
        tree.write(CASES, STORED)
        parsed.clear()
        tree.json("review", *(f"--approve=c{n}" for n in range(number)))
        assert len(tree.json("promote").json["promoted"]) == number
        return len(parsed)

    assert parses(30) == parses(2)


def test_a_decision_is_on_the_answer_that_was_shown(tree):
    entry = "- {{id: same, status: pending, prompt: {}, response: r}}\n"
    tree.write(CANDIDATES, "candidates:\n" + entry.format("a") + entry.format("b"))
    truth.review_candidates_file(
        CANDIDATES, lambda c: truth.Decision("approved") if c.prompt == "b" else None
    )
    assert [c["status"] for c in tree.yaml(CANDIDATES)["candidates"]] == ["pending", "approved"]

    def approve_during_an_edit(candidate):
        tree.edit(CANDIDATES, "response: r", "response: unseen")
        return truth.Decision("approved")

    with pytest.raises(UsageError, match="was edited during its review"):
        truth.review_candidates_file(CANDIDATES, approve_during_an_edit)


def test_candidates_of_another_tool_may_share_an_id(tree):
    entry = "- {{id: grp_1, status: Approved, prompt: {}, response: r}}\n"
    tree.write(CANDIDATES, "candidates:\n" + entry.format("a") + "- broken\n" + entry.format("b"))
    result = tree.json("promote")
    assert result.status == 2
    assert len(set(ids(tree, CASES, "test_cases"))) == 2
    assert tree.yaml(CANDIDATES) == {"candidates": ["broken"]}
    assert f"{CANDIDATES}:2: candidates[0] is" in tree.do("review", "--approve", "x").err


def test_the_pipeline_in_python_with_several_writers(tree):
    tree.do("init")
    local = truth.CLIContext(mode="local")
    made = [
        truth.generate_candidate("demo", f"P{n}", python("df.explain()"), local) for n in range(8)
    ]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda candidate: truth.save_candidates([candidate], CANDIDATES), made * 2))
    decided = truth.review_candidates_file(
        CANDIDATES,
        lambda candidate: truth.Decision("approved") if candidate.prompt < "P3" else None,
    )
    assert (
        sorted(truth.promote_approved(CANDIDATES, CASES))
        == sorted(decided)
        == sorted(c.id for c in made[:3])
    )
    assert len(ids(tree, CANDIDATES, "candidates")) == 5
    assert truth.run("demo", local).metrics["pattern_adherence"] == 1


def test_scorers_update_changes_only_its_lines(tree):
    before = (
        "# Top\nscorers:\n  enabled:\n    - python_syntax  # ours\n    - sql_syntax\n    - typo\n"
        "  # Judges\n  llm_scorers: [Safety]\n  default_guidelines:\n    - Use: this\nodd: 1\n"
    )
    tree.write(MANIFEST, before)
    flags = [
        "--remove-scorer",
        "sql_syntax",
        "--remove-scorer",
        "typo",
        "--add-scorer",
        "Guidelines",
    ]
    tree.json(
        "scorers",
        "update",
        *flags,
        "--add-guideline",
        "Must: #1",
        "--remove-guideline",
        "Use: this",
    )
    assert tree.read(MANIFEST) == (
        "# Top\nscorers:\n  enabled:\n    - python_syntax  # ours\n  # Judges\n"
        "  llm_scorers: [Safety, Guidelines]\n  default_guidelines:\n    - 'Must: #1'\nodd: 1\n"
    )
    after = tree.read(MANIFEST)
    assert (
        tree.json(
            "scorers", "update", "--add-guideline", "Must: #1", "--add-scorer", "safety"
        ).status
        == 0
    )
    assert (
        tree.json("scorers", "update", "--remove-scorer", "Safety", "--add-scorer", "nope").status
        == 2
    )
    assert tree.read(MANIFEST) == after


@pytest.mark.parametrize(
    "text",
    [
        None,
        "scorers:\n",
        "evaluation:\n  scorers:\n    tier1: [python_syntax]\n    tier2: [sql_syntax]\n    tier3: [Safety]\n",
        "scorers:\n- sql_syntax\n- {name: layout, guidelines: Tidy.}\ndefault_guidelines: |\n  Old.\n",
    ],
)
def test_every_form_of_manifest_can_be_updated(tree, text):
    tree.write(MANIFEST if text else CASES, text or "")
    before = tree.json("scorers").json
    flags = [
        "--remove-scorer",
        "sql_syntax",
        "--add-scorer",
        "yaml_syntax",
        "--add-guideline",
        "New.",
    ]
    after = tree.json("scorers", "update", *flags).json
    assert set(after["enabled"]) == set(before["enabled"]) ^ {"sql_syntax", "yaml_syntax"}
    assert {"python_syntax", "yaml_syntax"} <= set(after["enabled"])
    assert after["llm_scorers"] == before["llm_scorers"]
    assert set(after["default_guidelines"]) == {*before["default_guidelines"], "New."}
