"""What `route` and `check` make of stored answers, and when those go stale."""

import pytest

from skill_evals.api import select
from skill_evals.check.run import CheckOptions
from skill_evals.check.watch import watch
from tests.agents.cases import conforming
from tests.ask.conftest import ANSWERS, CLOSE, CONFIDENT, UNMATCHED
from tests.support import case


def test_an_answer_replaces_the_scorers_verdict(asking):
    before = asking.verdicts()
    asking.ask()
    result = asking.data("route")
    after = {c["id"]: c for c in conforming(result.json, "report")["routing"]["cases"]}
    assert not before["unmatched"]["passed"]
    assert result.status == 0
    assert after["unmatched"]["winner"] == "pdf-forms"
    assert after["unmatched"]["scorer_winner"] is None
    assert after["confident"] == before["confident"]
    assert "2 verdicts from the model `command/" in asking.run("check").out
    assert "0 unsettled" in asking.run("check").out


def test_a_wrong_answer_fails_the_case_in_the_models_name(asking):
    asking.reply({CLOSE: "NONE", UNMATCHED: "pdf-forms", CONFIDENT: "pdf-forms"})
    asking.ask("--all")
    close, confident = asking.data("route").findings
    assert close["rule"] == confident["rule"] == "case-failed"
    assert "goes to no skill instead of `spreadsheets`, says the model" in close["message"]
    assert "goes to `pdf-forms` instead of `deploy`" in confident["message"]


@pytest.mark.parametrize(("reply", "rules"), [("pdf-forms", ["prompt-missed"]), ("deploy", [])])
def test_a_borrowed_negative_fails_if_the_model_loads_the_skill(asking, reply, rules):
    asking.write("trigger-cases.json", {"cases": [case("confident", CONFIDENT, ["deploy"])]})
    asking.write(
        "skills/pdf-forms/evals/trigger_eval.json", [{"query": CLOSE, "should_trigger": False}]
    )
    asking.reply({CLOSE: reply})
    asking.ask()
    assert asking.data("route").rules == rules


def test_a_fixture_under_thresholds_stays_with_the_scorer(asking):
    asking.ask()
    assert asking.settled("--threshold") == set()


@pytest.mark.parametrize(
    ("skill", "still_settled"),
    [
        ("commit-messages", {"close", "unmatched"}),
        ("spreadsheets", {"unmatched"}),
        ("pdf-forms", set()),  # a leading candidate of one, and the answer to the other
    ],
)
def test_an_edit_makes_only_the_answers_stale_that_rest_on_it(asking, skill, still_settled):
    asking.ask()
    asking.describe(skill, "Works quietly.")
    assert asking.settled() == still_settled
    asking.ask()
    assert len(asking.asked) == 2 - len(still_settled)


def test_a_body_a_version_and_a_rewrapped_description_change_nothing(asking):
    asking.ask()
    asking.edit("skills/pdf-forms/SKILL.md", "Do it.", "Fill the pivot budget form.")
    asking.edit("skills/pdf-forms/SKILL.md", "1.0.0", "2.0.0")
    asking.edit("skills/pdf-forms/SKILL.md", "PDF form. Use", "PDF form.\\n  Use")
    asking.skill("tea", "Steep green leaves.")
    assert asking.settled() == {"close", "unmatched"}


def test_a_skill_that_comes_to_lead_makes_the_answer_stale(asking):
    asking.ask()
    asking.skill("budgets", "Fill in a budget.")
    assert asking.settled() == {"unmatched"}


def test_mending_the_expected_skill_makes_a_wrong_answer_stale(asking):
    asking.reply({"*": "deploy"})
    asking.ask()
    asking.describe("pdf-forms", "Covers official documents.")
    assert "unmatched" not in asking.settled()


def test_a_stale_answer_is_counted_and_its_failure_says_to_ask_again(asking):
    asking.ask()
    asking.describe("pdf-forms", "Works quietly.")
    assert "2 unsettled (2 with a stale answer)" in asking.run("route").out
    assert "stale" in asking.data("route").findings[0]["fix"]


def test_an_edit_that_is_undone_costs_nothing(asking):
    asking.ask()
    asking.describe("pdf-forms", "Works quietly.")
    asking.ask()
    asking.edit("skills/pdf-forms/SKILL.md", " Works quietly.", "")
    asking.ask()
    assert asking.asked == []
    assert asking.settled() == {"close", "unmatched"}


def test_a_deleted_or_hidden_answer_is_stale(asking):
    asking.reply({"*": "commit-messages"})
    asking.ask()
    asking.edit(
        "skills/commit-messages/SKILL.md", "version", "disable-model-invocation: true\nversion"
    )
    assert asking.settled("--agent", "claude-code") == set()
    asking.remove("skills/commit-messages")
    assert asking.settled() == set()


def test_the_model_that_was_asked_last_counts_and_neither_is_asked_twice(asking):
    asking.ask("--model", "first")
    asking.reply({"*": "deploy"})
    asking.ask("--model", "second")
    assert asking.verdicts()["close"]["winner"] == "deploy"
    asking.ask("--model", "first")
    assert asking.asked == []
    assert asking.verdicts()["close"]["winner"] == "spreadsheets"


def test_answers_for_an_agents_listing_serve_a_run_for_no_agent(asking):
    asking.edit("skills/pdf-forms/SKILL.md", "version", "when_to_use: On request.\nversion")
    asking.ask("--agent", "claude-code")
    assert asking.settled() == asking.settled("--agent", "claude-code") == {"close", "unmatched"}
    assert asking.settled("--agent", "codex") == set()


def steal(asking):
    asking.cases(case("close", CLOSE, ["spreadsheets"]))
    asking.branch()
    asking.describe("commit-messages", "Roll back a deployment, and roll back a deployment fast.")


def test_a_moved_prompt_is_asked_about_and_the_model_can_clear_it(asking):
    steal(asking)
    assert "prompts-taken" in asking.data("route").rules
    asking.reply({CLOSE: "spreadsheets", "*": "deploy"})
    asking.ask()
    result = asking.data("route")
    assert asking.asked == sorted(
        [CLOSE, *(m["prompt"] for m in result.json["routing"]["changes"])]
    )
    assert "prompts-taken" not in result.rules
    assert {move["answer"] for move in conforming(result.json, "report")["routing"]["changes"]} == {
        "deploy"
    }


def test_all_takes_the_prompts_that_an_edit_only_contests(asking):
    steal(asking)
    asking.reply({CLOSE: "spreadsheets", "*": "deploy"})
    asking.ask()
    asking.ask("--all")
    assert asking.asked == ["roll back a deployment"]


def test_a_theft_that_the_model_confirms_still_warns(asking):
    steal(asking)
    asking.reply({CLOSE: "spreadsheets", "*": "commit-messages"})
    asking.ask()
    assert asking.data("route").rules == ["prompts-taken"]


@pytest.mark.parametrize(
    ("at_base", "now", "rule"),
    [
        ("pdf-forms", "NONE", "case-broken"),
        ("NONE", "NONE", "prompt-missed"),
    ],
)
def test_a_case_is_broken_only_if_the_model_passed_it_at_the_base(asking, at_base, now, rule):
    asking.cases(case("confident", CONFIDENT, ["deploy"]))
    asking.write(
        "skills/pdf-forms/evals/trigger_eval.json", [{"query": UNMATCHED, "should_trigger": True}]
    )
    asking.reply({UNMATCHED: at_base})
    asking.ask()
    asking.branch()
    asking.describe("pdf-forms", "Works quietly.")
    asking.reply({UNMATCHED: now})
    asking.ask()
    assert asking.data("route").rules == [rule]


def test_a_hook_goes_by_the_answers_that_are_staged(asking):
    asking.branch()
    asking.ask()
    assert asking.settled("--hook") == set()
    asking.git("add", ANSWERS)
    asking.write(ANSWERS, "damaged, but not staged")
    assert asking.settled("--hook") == {"close", "unmatched"}


def test_a_watch_sees_new_answers(asking):
    reports = watch(lambda: select([], (), None), CheckOptions())
    assert not next(reports).passed
    asking.ask()
    assert next(reports).passed


def test_a_warm_cache_sees_an_edited_answer(asking):
    asking.ask()
    assert asking.verdicts()["close"]["passed"]
    asking.edit(ANSWERS, '"answer": "spreadsheets"', '"answer": "pdf-forms"')
    assert not asking.verdicts()["close"]["passed"]


def test_the_file_is_no_case_file_and_no_leftover_of_a_rename(asking):
    asking.reply({CLOSE: "spreadsheets", "*": "commit-messages"})
    asking.ask()
    asking.branch()
    asking.git("mv", "skills/commit-messages", "skills/commit-notes")
    asking.edit("skills/commit-notes/SKILL.md", "commit-messages", "commit-notes")
    assert ANSWERS not in {finding["path"] for finding in asking.data("check").findings}
