"""Where suites are found, which files are left alone, and what is said of the rest."""

import pytest

from skill_evals.catalog.tree import DiskTree
from skill_evals.harness.bundle import find_bundle
from tests.agents.cases import conforming
from tests.suites.samples import (
    FOR,
    NOT_FOR,
    RANKED,
    SUITES,
    agent_cases,
    labels,
    page,
    question,
    write,
)
from tests.support import case, skill_text

BOTH = {FOR: {"deploy": True}, NOT_FOR: {"deploy": False}}
FOREIGN = {
    "Tessl": {"one/task.md": FOR, "one/criteria.json": {"checklist": [{"name": "a"}]}},
    "promptfoo": {"a.yaml": {"tests": [{"vars": {"q": FOR}, "assert": [{"type": "equals"}]}]}},
    "skill-up": {"eval.yaml": {"engine": {"name": "a"}, "cases": {"files": ["a.yaml"]}}},
    "skillgrade": {
        "eval.yaml": {"skill": "deploy", "tasks": [{"instruction": FOR, "graders": []}]}
    },
    "not known": {"triggers.json": {"queries": [{"q": FOR, "expect": "trigger"}]}},
}


@pytest.mark.parametrize(
    "folder", ["skills/deploy/evals", "skills/deploy/tests/a", "evals/deploy", "tests/ops/deploy/a"]
)
@pytest.mark.parametrize("name", SUITES)
def test_each_format_is_found_in_each_place(catalog, name, folder):
    write(catalog, folder, SUITES[name])
    assert labels(catalog) == BOTH
    assert labels(catalog, "skills/deploy") == BOTH
    assert catalog.data("check", "--no-base").findings == []
    assert [c.should_trigger for c in agent_cases("deploy")] == [True, False]
    assert agent_cases("pdf-forms") == []


@pytest.mark.parametrize("name", ["nvidia", "plugin-eval", "waza", "waza-triggers", "vally"])
def test_a_field_names_the_skill(catalog, name):
    write(catalog, "evals/smoke/daily", SUITES[name])
    assert labels(catalog) == BOTH


@pytest.mark.parametrize("name", SUITES)
def test_the_list_of_cases_keeps_to_its_schema(catalog, name):
    write(catalog, "evals/deploy", SUITES[name])
    assert len(conforming(catalog.data("test", "deploy", "--list").json, "test-list")["cases"]) == 2


@pytest.mark.parametrize("name", SUITES)
def test_a_file_or_its_folder_can_be_named(catalog, name):
    write(catalog, "kept/deploy", SUITES[name])
    first = f"kept/deploy/{next(iter(SUITES[name]))}"
    assert labels(catalog, "--cases", first)[FOR] == {"deploy": True}
    assert agent_cases(first)[0].prompt == FOR
    assert len(agent_cases("kept")) == 2


def test_our_own_formats_are_found_at_any_depth(catalog):
    catalog.cases(case("a", FOR, ["deploy"]), path="tests/routing/more/trigger-cases.json")
    single = "skill: ../../skills/deploy\ninput: a\nevals: [{type: boolean, criterion: Short}]"
    catalog.write("evals/one/b.skilltest.yaml", single)
    assert labels(catalog) == {FOR: {"deploy": True}}
    assert [c.prompt for c in agent_cases("deploy")] == [FOR, "a"]


def test_a_plugin_may_name_its_folder_of_evals(project):
    manifest = {"name": "ops", "experimental": {"evals": "quality/cases"}}
    project.write("ops/.claude-plugin/plugin.json", manifest)
    project.catalog(under="ops/skills")
    write(project, "ops/quality/cases", SUITES["plugin-eval"])
    assert labels(project) == BOTH


def test_the_folder_of_a_plugin_tells_namesakes_apart(project):
    for plugin in ("cloud", "ops"):
        project.skill("deploy", f"Scale pods for {plugin}.", under=f"plugins/{plugin}/skills")
    write(project, "tests/ops/deploy", SUITES["vally-scenarios"])
    assert len(agent_cases("ops:deploy")) == 2
    assert agent_cases("cloud:deploy") == []


@pytest.mark.parametrize(
    "folder",
    [
        "tests/sample",
        "tests/sample/evals/deploy",
        "evals/deploy/results/last",
        "evals/ignored/deploy",
        "evals/excluded/deploy",
    ],
)
@pytest.mark.parametrize("name", ["plugin-eval", "waza", "vally", "vally-scenarios"])
def test_samples_and_results_are_no_suites(catalog, name, folder):
    catalog.write("tests/sample/skills/deploy/SKILL.md", skill_text("deploy"))
    catalog.write(".gitignore", "ignored/\n")
    catalog.write("skill-evals.toml", 'exclude = ["excluded/"]\n')
    catalog.write("evals/excluded/README.md", "")
    write(catalog, folder, SUITES[name])
    assert agent_cases() == []
    assert [f for f in catalog.data("check").findings if f["rule"] != "cases-unread"] == []


@pytest.mark.parametrize(
    "files",
    [
        {"tests/parser/eval.yaml": {"skill": "other", "tasks": ["gone/*.yaml"]}},
        {"tests/parser/evals/a/eval.yaml": "stimuli: [broken"},
        {"tests/parser/a/evals.json": [question(FOR, "other")]},
        {"tests/snapshots/deploy/prompt.md": FOR},
        {"configs/eval.yaml": "model: !torch resnet"},
        {".github/workflows/eval.yml": {"jobs": {"a": {"steps": []}}}},
        {"skills/deploy/assets/eval.yaml": SUITES["vally"]["eval.yaml"]},
        {"skills/deploy/questions.json": [{"question": "Which?", "label": "a"}]},
        {"evals/package.json": {"scripts": {"check": "a"}}},
    ],
)
def test_other_programs_files_are_left_alone(catalog, files):
    write(catalog, ".", files)
    catalog.commit()
    assert catalog.data("check").findings == []
    assert catalog.run("test", ".", "--list").err == ""


@pytest.mark.parametrize("name", FOREIGN)
def test_a_format_that_is_not_read_gets_one_info(catalog, name):
    for folder in ("evals/deploy", "evals/pdf-forms"):
        write(catalog, folder, FOREIGN[name])
    check = catalog.data("check")
    [finding] = check.findings
    assert check.status == 0
    assert finding["rule"] == "cases-passed-over"
    assert finding["severity"] == "info"
    assert finding["message"].startswith("2 files")
    assert name in finding["message"]
    assert '"should_trigger": true' in finding["fix"]


@pytest.mark.parametrize("name", FOREIGN)
def test_with_no_case_the_files_that_were_passed_over_are_named(catalog, name):
    write(catalog, "evals/deploy", FOREIGN[name])
    path = f"evals/deploy/{list(FOREIGN[name])[-1]}"
    for words in (["route", "--no-base"], ["test", "deploy", "--list"], ["test", "deploy"]):
        result = catalog.run(*words)
        assert result.status == 2
        assert path in result.err.partition("error:")[2]
        assert "PASS" not in result.out
    assert name in catalog.run("route", "--cases", path).err
    assert name in catalog.run("test", path, "--list").err
    assert catalog.run("test", "pdf-forms", "--list").status == 0


def test_a_suite_for_an_unknown_skill_is_a_warning(catalog):
    files = SUITES["waza-triggers"]["trigger_tests.yaml"] | {"skill": "deplyo"}
    write(catalog, "evals/old", {"trigger_tests.yaml": files})
    [finding] = catalog.data("check").findings
    assert finding["severity"] == "warning"
    assert finding["fix"] == "Did you mean `deploy`?"


def test_a_deep_fixture_of_another_catalog_fails_nothing(catalog):
    catalog.cases(case("a", FOR, ["other"]), path="evals/old/trigger-cases.json")
    assert catalog.data("check").rules == ["cases-passed-over"]


def test_a_page_with_no_grader_is_a_case_only_where_the_runner_is_used(catalog):
    catalog.write("skills/deploy/evals/judge/prompt.md", page("Grade this"))
    assert agent_cases() == []
    write(catalog, "evals", SUITES["plugin-eval"])
    assert "judge" in [case.id for case in agent_cases()]


@pytest.mark.parametrize("folder", ["evals", "tests"])
@pytest.mark.parametrize("name", SUITES)
def test_no_suite_is_installed_with_the_skill(catalog, name, folder):
    catalog.skill("deploy", body="The suite is in evals/ or tests/.")
    catalog.write("skills/deploy/tests/helper.py", "")
    write(catalog, f"skills/deploy/{folder}", SUITES[name])
    installed = set(find_bundle("deploy").files)
    assert installed == {"SKILL.md", "tests/helper.py"}


def test_evals_stay_behind_whole_unless_the_skill_points_there(catalog):
    catalog.write("skills/deploy/evals/expected/answer.txt", "42")
    assert list(find_bundle("deploy").files) == ["SKILL.md"]


def test_init_knows_of_the_suite(catalog):
    catalog.write("evals/cases/deploy.json", RANKED)
    assert "evals/cases/deploy.json" in catalog.run("init").out


def test_cost_is_linear_and_lint_goes_no_deeper(project, monkeypatch):
    calls = []
    for method in ("entries", "read"):
        real = getattr(DiskTree, method)
        monkeypatch.setattr(DiskTree, method, lambda *a, real=real: calls.append(a[1]) or real(*a))

    def cost(skills, *words):
        for number in range(skills):
            project.skill(f"s{number}", f"Handles topic{number}.")
            write(project, f"evals/s{number}", SUITES["waza"])
        calls.clear()
        project.run(*words, "--no-cache")
        return len(calls)

    small = cost(10, "route")
    assert cost(40, "route") <= 4 * small
    cost(40, "lint")
    assert [path for path in calls if "/evals/" in path] == []


def test_a_broken_suite_stops_only_its_own_skill(catalog):
    catalog.write("evals/deploy/eval.yaml", "stimuli: [broken")
    assert "evals/deploy/eval.yaml:1" in catalog.run("test", "deploy", "--list").err
    assert catalog.run("test", "pdf-forms", "--list").status == 0
    assert catalog.data("check").status == 0
