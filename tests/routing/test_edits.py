"""`route --base`: what an edit did."""

import pytest

from skill_evals.routing.probes import probes
from skill_evals.routing.scorer.model import SkillEntry
from tests.support import DESCRIPTIONS, case

SHEETS = "skills/spreadsheets/SKILL.md"
THEFT = "Visa application filled, tax return to complete: visa application, tax return."


@pytest.fixture
def repo(project):
    project.catalog()
    project.branch()
    return project


def route(repo, *words):
    return repo.data("route", "--base", "main", *words)


def test_probes():
    claims = (
        "Fill in PDF forms.",
        "Use when the user says \"sign here,\" or 'don't submit', wants to file a tax return, or help.",
    )
    entry = SkillEntry("x", "x", claims, refusals=(), names=("x",), groups=(), visible=True)
    assert [probe.prompt for probe in probes(entry)] == [
        "Fill in PDF forms",
        "sign here",
        "don't submit",
        "file a tax return",
    ]


def test_a_theft_is_seen_with_no_cases(repo):
    repo.skill("spreadsheets", THEFT)
    result = route(repo)
    (finding,) = result.findings
    assert result.status == 0
    assert finding["rule"] == "prompts-taken"
    assert finding["path"] == SHEETS
    assert finding["line"] == 3
    assert finding["message"].startswith("`spreadsheets` now takes")
    assert 'from `pdf-forms`, whose phrases it copies: "Visa application' in finding["message"]
    move = next(m for m in result.json["routing"]["changes"] if "visa" in m["prompt"])
    assert (move["before"], move["after"]) == ("pdf-forms", "spreadsheets")
    assert move["edits"] == [
        {
            "skill": "spreadsheets",
            "added": ["visa", "application", "filled"],
            "removed": [],
            "hidden": False,
        }
    ]
    assert "| `pdf-forms` | `spreadsheets`" in repo.run("route", "--format", "markdown").out


def test_a_copied_phrase_contests(repo):
    repo.skill(
        "spreadsheets", DESCRIPTIONS["spreadsheets"] + " Also use to roll back a deployment."
    )
    result = route(repo)
    assert result.rules == ["prompts-contested"]
    assert result.json["routing"]["changes"] == []
    assert "`deploy`" in result.findings[0]["message"]


def test_a_new_skill_that_takes_prompts(repo):
    repo.skill("visa-application", "Gets a visa application filled.")
    assert (
        "the new skill `visa-application` takes 2 prompts from `pdf-forms`"
        in route(repo).findings[0]["message"]
    )
    repo.write("skill-evals.toml", 'allow-overlap = [["pdf-forms", "visa-application"]]')
    assert route(repo).findings == []


@pytest.mark.parametrize(
    "description",
    [
        DESCRIPTIONS["spreadsheets"] + " Handles macros too.",
        DESCRIPTIONS["spreadsheets"] + " Not for a tax return or a visa application.",
        DESCRIPTIONS["spreadsheets"] + " For a visa application, use pdf-forms.",
        DESCRIPTIONS["spreadsheets"].replace("Build", "Create"),
    ],
)
def test_a_harmless_edit(repo, description):
    repo.skill("spreadsheets", description)
    result = route(repo)
    assert result.findings == []
    assert result.json["routing"]["changes"] == []


def test_a_rename_or_a_removal_steals_nothing(repo):
    repo.git("mv", "skills/deploy", "skills/rollouts")
    repo.edit("skills/rollouts/SKILL.md", "name: deploy", "name: rollouts")
    repo.remove("skills/commit-messages")
    result = route(repo)
    assert result.findings == []
    assert result.json["routing"]["changes"] == []


@pytest.mark.parametrize("borrowed", [False, True])
def test_a_case_that_an_edit_breaks_is_an_error(repo, borrowed):
    prompt = "my visa application"
    if borrowed:
        repo.write("skills/pdf-forms/evals/evals.json", {"evals": [{"prompt": prompt}]})
    else:
        repo.cases(case("visa", prompt, ["pdf-forms"]))
    repo.skill("spreadsheets", THEFT)
    for words in ((), ("--skills", "spreadsheets")):
        result = route(repo, *words)
        assert result.status == 1
        assert result.rules == ["case-broken", "prompts-taken"]
        assert "`spreadsheets` gained `visa` and `application`" in result.findings[0]["message"]


def test_dropping_ones_own_words_breaks_a_case_and_is_no_theft(repo):
    repo.cases(case("pods", "scale the pods", ["deploy"]))
    repo.edit("skills/deploy/SKILL.md", ", or scale pods", "")
    result = route(repo)
    assert result.rules == ["case-broken"]
    move = result.json["routing"]["changes"][0]
    assert move["after"] is None
    assert move["edits"][0]["removed"] == ["scale", "pods"]


def test_an_edit_that_fixes_a_case_is_no_theft(repo):
    repo.cases(case("c", "my tax workbook return", ["spreadsheets"]))
    repo.skill("spreadsheets", DESCRIPTIONS["spreadsheets"] + " Any tax workbook.")
    result = route(repo)
    assert result.findings == []
    assert len(result.json["routing"]["changes"]) == 1


@pytest.mark.parametrize("edited", ["aa", "cc"])
def test_a_near_tie_flipped_by_an_unrelated_edit_is_no_change(project, edited):
    texts = {
        "aa": "Paints walls with rollers.",
        "bb": "Paints walls with brushes.",
        "cc": "Bakes bread.",
    }
    for name, text in texts.items():
        project.skill(name, text)
    project.write("skills/aa/evals.json", {"evals": [{"prompt": "paint walls"}]})
    project.branch()
    assert route(project).json["routing"]["cases"][0]["winner"] == "aa"
    project.skill(edited, texts[edited] + (" Quietly." if edited == "aa" else " Cleans brushes."))
    result = route(project)
    assert result.json["routing"]["cases"][0]["winner"] == "bb"
    assert [m for m in result.json["routing"]["changes"] if m["prompt"] == "paint walls"] == []
    assert result.status == 0
    assert [r for r in result.rules if r != "prompts-contested"] == ["prompt-missed"]
    project.cases(case("c", "paint walls", ["aa"]))
    assert route(project).rules[0] == "case-failed"


def test_a_phrase_that_was_plainly_anothers_need_not_be_in_its_very_words(repo):
    repo.skill("spreadsheets", "Use to scale Kubernetes pods.")
    assert "`spreadsheets` now takes" in route(repo).findings[0]["message"]


def test_one_shared_word_is_no_theft(repo):
    repo.skill(
        "spreadsheets", DESCRIPTIONS["spreadsheets"] + " Works for any service. Has a log scale."
    )
    assert route(repo).findings == []


def test_hiding_a_skill_is_named_as_the_cause(repo):
    repo.cases(case("pods", "scale the pods", ["deploy"]))
    repo.skill("deploy", DESCRIPTIONS["deploy"], extra="disable-model-invocation: true")
    assert (
        "`deploy` is no longer listed"
        in route(repo, "--agent", "claude-code").findings[0]["message"]
    )
