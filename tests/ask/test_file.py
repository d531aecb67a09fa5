"""The answers file in git, and as users damage it."""

import json
import random

import pytest

from skill_evals.routing.answers.file import AnswersFile, StoredAnswer
from skill_evals.routing.answers.questions import short_digest
from tests.agents.cases import conforming
from tests.ask.conftest import ANSWERS, CLOSE
from tests.support import case


def test_the_file_has_its_schema_and_the_same_bytes_for_the_same_answers(asking):
    asking.ask("--all")
    first = asking.read(ANSWERS)
    assert len(conforming(asking.stored, "answers")) == 3
    (asking.root / ANSWERS).unlink()
    asking.ask("--all", "--jobs", "1")
    assert asking.read(ANSWERS) == first


def test_stored_digests_never_change():
    assert short_digest(["caf\u00e9", "Brew."]) == "e97542c244"


def test_a_command_line_is_not_stored(asking):
    asking.run("ask", "--command", f"{asking.command} --key=hunter2")
    assert "hunter2" not in asking.read(ANSWERS)


def test_two_branches_that_edit_skills_and_ask_merge_cleanly(asking):
    skills = ("deploy", "pdf-forms")
    cases = [case(f"{s}-{n}", f"errand {n} of {len(s)}", [s]) for n in range(8) for s in skills]
    asking.cases(*cases)
    asking.reply({c["prompt"]: c["expected"]["trigger"][0] for c in cases})

    def ask():  # by a line that is the same on every machine, as the blocks' places depend on it
        assert asking.run("ask", "--no-base", "--command", "sh model.sh").status == 0

    asking.write("model.sh", f"exec {asking.command}")
    ask()
    asking.commit()
    for skill in skills:
        asking.git("checkout", "-q", "-b", skill, "main")
        asking.describe(skill, "Works quietly.")
        ask()
        asking.commit()
    asking.git("merge", "-q", "deploy")
    assert len(asking.stored) == 32
    assert len(asking.settled("--no-base")) == 16


def disagreeing_branches(asking):
    asking.commit()
    for branch, reply in (("ours", "spreadsheets"), ("theirs", "pdf-forms")):
        asking.git("checkout", "-q", "-b", branch, "main")
        asking.reply({CLOSE: reply, "*": "pdf-forms"})
        asking.ask()
        asking.commit()
    return asking.git("merge", "ours", check=False)


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_conflict_is_named_and_ask_resolves_it_for_nothing(asking, style):
    asking.commit()
    asking.git("config", "merge.conflictStyle", style)
    assert "CONFLICT" in disagreeing_branches(asking).stdout
    refused = asking.run("route")
    assert refused.status == 2
    assert f"{ANSWERS}:1:1: this is the mark of a merge conflict" in refused.err
    assert "both sides are kept" in asking.ask().err
    assert asking.asked == []
    assert asking.settled() == {"close", "unmatched"}


def test_a_union_merge_leaves_a_disagreement_unsettled(asking):
    asking.write(".gitattributes", f"{ANSWERS} merge=union\n")
    assert disagreeing_branches(asking).returncode == 0
    assert asking.settled() == {"unmatched"}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda line: line[:40], "invalid JSON"),
        (lambda line: "[]", "this line is `[]`"),
        (lambda line: '{"format_version": 2}', "this release reads 1. Upgrade"),
        (lambda line: line.replace('"model"', '"modle"'), "has no `model`"),
        (lambda line: line.replace('"revision": 1', '"revision": "1"'), "`revision` is"),
        (lambda line: line.replace('"answer": "', '"answer": "x'), "which `tied_to` lacks"),
        (lambda line: line.replace('{"pdf-forms": "', '{"pdf-forms": " '), "is no digest"),
    ],
)
def test_a_damaged_line_is_named_and_never_written_over(asking, damage, message):
    asking.ask()
    first, second = asking.read(ANSWERS).splitlines()
    damaged = asking.write(ANSWERS, f"{first}\n{damage(second)}\n").read_bytes()
    for result in (asking.run("check"), asking.ask("--all")):
        assert result.status == 2
        assert f"{ANSWERS}:2:" in result.err
        assert message in result.err
    assert (asking.root / ANSWERS).read_bytes() == damaged


def test_a_formatter_is_named_as_the_cause(asking):
    asking.ask()
    asking.write(ANSWERS, json.dumps(asking.stored[0], indent=2))
    assert "Each answer takes one line" in asking.run("route").err


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"\n{text}\n{text}".rstrip().encode(),
    ],
)
def test_a_file_as_editors_save_it_is_read_and_added_to(asking, saved):
    asking.ask()
    asking.write(ANSWERS, saved(asking.read(ANSWERS)))
    asking.ask("--all")
    assert len(asking.asked) == 1
    assert len(asking.stored) == 3


def test_any_text_survives_and_no_other_line_changes(tmp_path):
    rng = random.Random(17)
    path = tmp_path / ANSWERS
    pieces = ["\n", "\r", "\u2028", "\x85", "\ud800", '"', "\\", "\u8336", "<<<<<<< ", " ", "a"]
    path.write_text(
        '{"format_version":1,"prompt":"","answer":null,"model":"m","tied_to":{},"x":1}\n'
    )
    prompts = {""}
    for _ in range(20):
        before = path.read_bytes().splitlines()
        prompt = "".join(rng.choices(pieces, k=6))
        prompts.add(prompt)
        path.write_bytes(AnswersFile(str(path)).rewritten([StoredAnswer(prompt, None, "m", {})]))
        assert [line for line in path.read_bytes().splitlines() if line in before] == before
    assert {answer.prompt for answer in AnswersFile(str(path)).answers} == prompts


def test_prune_drops_what_no_verdict_uses(asking):
    asking.ask("--all")
    asking.describe("spreadsheets", "Works quietly.")
    assert "`--prune`" in asking.ask().out
    assert asking.ask("--prune", "--skills", "deploy").status == 2
    asking.ask("--prune")
    assert len(asking.stored) == 3
    assert asking.settled() == {"close", "unmatched", "confident"}


def test_no_report_replaces_the_file(asking):
    assert asking.ask("--output", ANSWERS).status == 2
