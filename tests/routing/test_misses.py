"""Close calls, clear misses by pair of skills, and `why` on a case."""

import pytest

from tests.support import case

CLOSE = "Aunt Zelda comes on Tuesday, so brew a pot of oolong"
CLEAR = ["roll back a deployment", "scale the Kubernetes pods", "roll out a release"]


@pytest.fixture
def catalog(project):
    project.catalog()
    project.skill("kettle", "Brew tea in a pot for the family.")
    project.skill("moka", "Brew coffee in a pot.")
    return project


def evals(project, skill, *prompts):
    items = [{"id": number, "prompt": prompt} for number, prompt in enumerate(prompts, 1)]
    project.write(f"skills/{skill}/evals/evals.json", {"evals": items})


@pytest.mark.parametrize("config", ["", '[rules]\nprompt-missed = "error"'])
def test_close_calls_are_one_note(catalog, config):
    catalog.write("skill-evals.toml", config)
    evals(catalog, "kettle", CLOSE, "brew a pot", "xylophone")
    result = catalog.data("route")
    [note] = result.findings
    assert result.status == 0
    assert note["severity"] == "info"
    assert note["message"] == (
        "3 missed prompts from tests for agents are too close to call, between `kettle` and `moka` (2)"
    )


def test_clear_misses_are_one_warning_for_each_pair(catalog):
    evals(catalog, "kettle", *CLEAR, "fill this PDF form")
    many, one = catalog.data("route").findings
    assert "`deploy`" in many["message"]
    assert "2 more cases go the same way" in many["message"]
    assert "`skill-evals overlap --skills kettle,deploy`" in many["fix"]
    assert "`pdf-forms`" in one["message"]
    assert "3  kettle -> deploy  cases 1, 2 and 3 (3 clear)" in catalog.run("route").out
    assert "| `kettle` | `deploy` | 3 |" in catalog.run("route", "--format", "markdown").out


def test_a_baseline_does_not_hide_a_new_miss_of_a_known_pair(catalog):
    evals(catalog, "kettle", *CLEAR[:2])
    catalog.run("check", "--write-baseline")
    evals(catalog, "kettle", *CLEAR)
    [finding] = catalog.data("check").findings
    assert finding["message"].startswith("case `3`")


def test_a_miss_of_an_unlisted_skill_is_no_close_call(catalog):
    catalog.skill("kettle", "Plays the xylophone.", extra="disable-model-invocation: true")
    evals(catalog, "kettle", "xylophone")
    [finding] = catalog.data("route", "--agent", "claude-code").findings
    assert finding["severity"] == "warning"
    assert "does not list `kettle`" in finding["fix"]


def test_an_error_is_not_blamed_on_a_close_call_and_advises_no_words(catalog):
    catalog.cases(case("tea", CLOSE, ["kettle"]))
    result = catalog.data("route")
    assert result.rules == ["case-failed"]
    assert result.json["routing"]["cases"][0]["confident"] is False
    assert "oolong" not in result.findings[0]["fix"]
    assert "too close" not in catalog.run("route").out


def test_an_edit_that_tips_a_borrowed_close_call_breaks_nothing(catalog):
    evals(catalog, "moka", "brew a pot for guests")
    catalog.branch()
    catalog.skill("kettle", "Brew tea in a pot for guests of the family, in the old style.")
    result = catalog.data("route")
    [moved] = (move for move in result.json["routing"]["changes"] if move["case"])
    assert moved["after"] == "kettle"
    assert result.status == 0


def test_why_takes_the_id_of_a_case(catalog):
    catalog.cases(case("tea", CLOSE, ["kettle"]))
    answer = catalog.data("why", "tea").json
    assert answer["prompt"] == CLOSE
    assert answer["case"] == "tea"
    assert answer["expect"]["skill"] == "kettle"
    assert catalog.data("why", "tea", "--expect", "moka").json["expect"]["skill"] == "moka"
    assert catalog.data("why", "coffee").json["prompt"] == "coffee"


def test_an_id_that_several_cases_have(catalog):
    evals(catalog, "kettle", CLOSE)
    evals(catalog, "deploy", CLEAR[0])
    refused = catalog.run("why", "1")
    assert refused.status == 2
    assert "skills/kettle/evals/evals.json" in refused.err
    assert catalog.data("why", "1", "--skills", "kettle").json["prompt"] == CLOSE
    by_file = catalog.data("why", "1", "--cases", "skills/deploy/evals/evals.json")
    assert by_file.json["prompt"] == CLEAR[0]


def test_why_shows_the_chosen_skills_in_their_true_places(catalog):
    answer = catalog.data("why", CLOSE, "--skills", "deploy,kettle").json
    assert answer["winner"] == "moka"
    assert [(row["skill"], row["rank"]) for row in answer["ranking"]] == [
        ("kettle", 2),
        ("deploy", None),
    ]
