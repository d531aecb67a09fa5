"""Which skill a borrowed prompt is for, and that no negative is taken for a positive."""

import pytest

from tests.suites.samples import (
    FOR,
    NOT_FOR,
    RANKED,
    WAZA,
    agent_cases,
    check_labels,
    invocation,
    labels,
    page,
    question,
    refusals,
    skill_call,
    waza_task,
    write,
)

EVALS = "skills/deploy/evals"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"expected_skill": ""}, {"deploy": False}),
        ({"expected_skill": "deploy", "should_trigger": False}, {"deploy": False}),
        ({"expected_skill": None, "should_trigger": True}, {"deploy": True}),
        ({"expected_skill": "pdf-forms"}, {"pdf-forms": True, "deploy": False}),
        (
            {"expected_skill": "deploy", "acceptable_skills": ["spreadsheets", "elsewhere"]},
            {"deploy": True, "spreadsheets": True},
        ),
    ],
)
def test_nvidias_labels(catalog, keys, expected):
    catalog.write(f"{EVALS}/evals.json", {"evals": [{"prompt": FOR, **keys}]})
    assert labels(catalog) == {FOR: expected}


def test_an_expected_skill_may_lack_the_catalogs_prefix(catalog):
    catalog.write("skills/pdf-forms/evals/evals.json", [question(NOT_FOR, "forms")])
    assert labels(catalog) == {NOT_FOR: {"pdf-forms": True}}
    assert check_labels(agent_cases()[0])[0] == "Loads `pdf-forms`"


def test_a_skill_of_another_catalog_is_neither_label(catalog):
    catalog.write(f"{EVALS}/evals.json", [question(FOR, "elsewhere")])
    assert labels(catalog) == {}
    assert "`elsewhere` is no skill" in refusals(agent_cases()[0])[0]


@pytest.mark.parametrize(
    "sign",
    [
        {"id": "neg-01"},
        {"name": "should_not_trigger: tax"},
        {"tags": ["negative"]},
        {"type": "near-miss"},
        {"shouldTrigger": False},
        {"trigger": False},
        {"expect_activation": "no"},
        {"is_negative": True},
        {"expected_output": "Should NOT trigger deploy."},
        {"expected_output": "The skill should not be invoked."},
        {"assertions": ["Doesn't use the deploy skill"]},
        {"assertions": [{"text": "Does not load this skill"}]},
    ],
)
def test_an_eval_with_a_sign_of_being_a_negative_is_no_positive(catalog, sign):
    evals = [{"prompt": NOT_FOR, "expected_output": "An answer", **sign}]
    catalog.write(f"{EVALS}/evals.json", {"evals": evals})
    assert labels(catalog) == {}
    assert "cases-passed-over" in catalog.data("route").rules
    listing = catalog.data("test", "deploy", "--list")
    assert "Loads" not in listing.out
    assert listing.status == 2 or not agent_cases()[0].invoked


@pytest.mark.parametrize(
    "keys",
    [
        {"id": "negotiate"},
        {"assertions": ["Does not trigger a rollback"]},
        {"assertions": ["Does not use sudo"]},
        {"id": "neg-01", "should_trigger": True},
    ],
)
def test_other_evals_stay_positives(catalog, keys):
    catalog.write(f"{EVALS}/evals.json", {"evals": [{"prompt": FOR, **keys}]})
    assert labels(catalog) == {FOR: {"deploy": True}}


def test_a_doubtful_eval_that_checks_nothing_cannot_pass(catalog):
    catalog.write(f"{EVALS}/evals.json", {"evals": [{"id": "negative-1", "prompt": NOT_FOR}]})
    assert "Give it `should_trigger`" in catalog.run("test", "deploy", "--list").err


@pytest.mark.parametrize(
    "files",
    [
        {"a/prompt.md": NOT_FOR, "a/graders/b.md": page("Is short", type="llm")},
        {"a/prompt.md": NOT_FOR, "a/graders/b.md": page(**skill_call(min=0, max=2))},
        {"eval.yaml": WAZA, "tasks/a.yaml": waza_task(NOT_FOR)},
        {"eval.yaml": {"stimuli": [{"prompt": NOT_FOR, "rubric": ["Is short"]}]}},
        {
            "eval.yaml": {
                "stimuli": [{"turns": [NOT_FOR, FOR], "graders": [invocation(required=["deploy"])]}]
            }
        },
    ],
)
def test_a_runners_case_with_no_label_is_for_an_agent_only(catalog, files):
    write(catalog, EVALS, files)
    assert labels(catalog) == {}
    assert catalog.data("check").findings[0]["message"].startswith("1 case passed over")
    assert [case.prompt for case in agent_cases()] == [NOT_FOR]


@pytest.mark.parametrize(
    ("expected", "label"), [("should_trigger", {NOT_FOR: {"deploy": False}}), ("activated", {})]
)
def test_a_shared_grader_makes_no_positive_of_a_negative(catalog, expected, label):
    shared = {"type": "skill_invocation", "config": {"required_skills": ["deploy"]}}
    task = waza_task(NOT_FOR, expected={expected: False})
    write(catalog, EVALS, {"eval.yaml": WAZA | {"graders": [shared]}, "tasks/a.yaml": task})
    assert labels(catalog) == label


def test_wazas_trigger_grader_is_a_label(catalog):
    config = {"skill_path": "../../skills/deploy/SKILL.md", "mode": "negative"}
    task = waza_task(NOT_FOR, graders=[{"type": "trigger", "config": config}])
    write(catalog, "evals/a", {"eval.yaml": WAZA, "tasks/a.yaml": task})
    assert labels(catalog) == {NOT_FOR: {"deploy": False}}
    assert check_labels(agent_cases()[0]) == ["Does not load `deploy`"]


def test_a_call_with_no_pattern_means_any_skill_of_the_plugin(project):
    project.write("ops/.claude-plugin/plugin.json", {"name": "ops"})
    project.skill("deploy", under="ops/skills")
    project.skill("undo", under="ops/skills")
    project.skill("outside")
    grader = page(type="tool_used", tool="Skill", min=0, max=0)
    write(project, "ops/evals", {"a/prompt.md": NOT_FOR, "a/graders/b.md": grader})
    assert labels(project) == {NOT_FOR: {"deploy": False, "undo": False}}
    assert agent_cases()[0].companions == (str(project.root / "ops/skills/undo"),)


def ranked(project, **sides):
    project.write("evals/cases/deploy.json", RANKED | {"trigger": sides})
    return project.data("route")


@pytest.mark.parametrize(("top_k", "rules"), [(1, ["prompt-missed"]), (2, []), (None, [])])
def test_top_k_is_the_worst_rank_that_passes(catalog, top_k, rules):
    prompt = {"prompt": "fill this PDF tax form about pods"} | ({"top_k": top_k} if top_k else {})
    assert ranked(catalog, positive=[prompt]).rules == rules


def test_a_skill_that_shares_no_word_has_no_rank(catalog):
    [finding] = ranked(catalog, positive=[{"prompt": NOT_FOR}]).findings
    assert "does not rank `deploy` (0.00) in the top 3" in finding["message"]


def test_an_owner_need_only_outrank_the_skill(catalog):
    prompt = "fill this PDF tax form with a budget"
    assert ranked(catalog, negative=[{"prompt": prompt, "owner": "spreadsheets"}]).rules == []
    result = ranked(catalog, negative=[{"prompt": prompt, "owner": "commit-messages"}])
    assert result.status == 0
    assert "should rank above `deploy`" in result.findings[0]["message"]
    assert check_labels(agent_cases()[0]) == ["Does not load `deploy`"]


def test_many_misses_bury_nothing_in_a_check(catalog):
    for number in range(15):
        catalog.skill(f"other-{number}", f"Does task{number}.")
    misses = [question(f"{NOT_FOR} {number}", f"other-{number % 15}") for number in range(30)]
    catalog.write(f"{EVALS}/evals.json", misses)
    check = catalog.data("check")
    assert check.status == 0
    assert [finding["severity"] for finding in check.findings] == ["warning"] * 10 + ["info"]
    assert check.findings[-1]["message"].startswith("10 more prompts")
    assert len(catalog.data("route").findings) == 15
    catalog.write("skill-evals.toml", '[rules]\nprompt-missed = "error"\n')
    assert len(catalog.data("check").findings) == 30


def test_a_baseline_takes_in_the_folded_misses_too(catalog):
    misses = [question(f"{NOT_FOR} {number}", "deploy") for number in range(30)]
    catalog.write(f"{EVALS}/evals.json", misses)
    catalog.run("check", "--write-baseline")
    assert catalog.data("check").findings == []
