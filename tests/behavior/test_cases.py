"""Finding skills, and reading, validating and listing their cases. No agent runs here."""

import os

import pytest

from skill_evals.behavior.skill_types import detect, for_orchestrator
from skill_evals.catalog.lookup import selection_at
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.checks import Criterion, ToolFlow
from tests.agents.cases import conforming, greeter, says, task, trigger
from tests.support import ROOT, SHARED, case, needs_shared, skill_text


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)


def listed(project, *words):
    result = project.data("test", "--list", *words)
    assert result.status == 0, result.err
    return conforming(result.json, "test-list")["cases"]


def test_every_form_is_read_and_ids_stay_apart(project):
    greeter(
        project,
        task("Is warm", expected_behavior="Waits", anti_behaviors=["Shouts"]),
        skill_type="discipline",
    )
    forms = [
        {
            "id": 1,
            "prompt": "a",
            "assertions": ["Is short", {"text": "Is kind"}, {"type": "contains", "value": "Hi"}],
        },
        {"id": "draft", "prompt": "b", "expected_output": "A greeting", "files": None},
        {"prompt": "c"},
    ]
    project.write("skills/greeter/evals/evals.json", {"evals": forms})
    project.write(
        "skills/greeter/evals/trigger_eval.json", [{"query": "d", "should_trigger": False}]
    )
    guide = {"id": "flow", "name": "Flow", "trigger": {"input": "e", "should_trigger": True}}
    guide |= {
        "flow": {"expected_tools": ["Read", "Write"], "expected_sequence": True},
        "output": {"not_contains": ["Bye"], "format": "table"},
    }
    project.write("skills/greeter/evals.json", {"evals": [guide]})
    project.write(
        "skills/greeter/tests/hi.skilltest.yaml",
        "skill: ..\ninput: f\nevals: [{type: boolean, criterion: Says hi}]",
    )
    project.skill("other")
    project.cases(case("mine", "g", ["greeter"], ["other"]), case("theirs", "h", ["other"]))
    assert {(c["id"], c["format"]): c["expectations"] for c in listed(project, "greeter")} == {
        ("flow", "trigger-evals"): [
            "Loads `greeter`",
            "Calls `Read`, then `Write`",
            "The answer does not contain `Bye`",
            "The answer has the format `table`",
        ],
        ("1", "evals"): ["Is short", "Is kind", "The answer contains `Hi`"],
        ("draft", "evals"): ["A greeting"],
        ("3", "evals"): ["Loads `greeter`"],
        ("trigger-1", "trigger-set"): ["Does not load `greeter`"],
        ("tests-1", "evals"): ["Is warm", "Waits", "Avoids: Shouts"],
        ("mine", "trigger-cases"): ["Loads `greeter`", "Does not load `other`"],
        ("hi.skilltest", "skilltest"): ["Says hi"],
    }
    assert not list(project.root.glob("**/*-test-workspace"))


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        (task(7), "expectations[0] is `7`"),
        (task(" "), "expectations[0] is empty"),
        (task({"weight": 2}), "expectations[0] has no `text`"),
        ({"prompt": "x", "expectaions": ["a"]}, "Did you mean `expectations`?"),
        ({"expectations": ["a"]}, "has no `prompt`"),
        (task("a", output={"contain": ["x"]}), "Did you mean `contains`?"),
        (task("a", output={"format": "jsn"}), "Did you mean `json`?"),
        (task("a", flow={"expected_tools": "Read"}), "Make it a list"),
        (task("a", run_baseline="yes"), "true or false"),
        (task("a", id=1), "an earlier case has this id"),
        (task("a", files=["absent.csv"]), "does not exist"),
        *(
            (task("a", files=[path]), "not a path within the skill")
            for path in ("../other/x", "/etc/x", "a/../../x", "..\\x", "C:\\x", "~/x", ".")
        ),
        (task("a", files=[{"path": "../x", "content": ""}]), "not a path within the skill"),
        (
            task("a", files=[{"path": ".claude/settings.json", "content": "{}"}]),
            "would change the agent's settings",
        ),
        (task("a", files=["linked.txt"]), "a link that leaves the skill"),
        (task("a", files=["folder"]), "a link that leaves the skill"),
    ],
)
def test_a_fault_names_its_case_and_place_and_hides_no_other_case(project, entry, said):
    greeter(project, says("fine"), entry)
    for link in ("linked.txt", "folder/inner.txt"):
        project.link(f"skills/greeter/{link}", project.write("private.txt", "x"))
    result = project.data("test", "greeter", "--list")
    assert result.status == 2
    assert result.json["cases"][0]["id"] == "1"
    assert said in result.err
    assert f"case `{entry.get('id', 2)}`" in result.err
    assert int(result.err.partition("tests/evals.json:")[2].partition(":")[0]) > 12
    assert project.run("test", "greeter", "--command", "false").status == 2


def test_the_faults_of_all_skills_are_told_together_but_not_those_of_a_skill_left_out(project):
    greeter(project, task(1))
    greeter(project, says("x"), name="sound")
    greeter(project, says("x"), name="typed", skill_type="tsk")
    project.skill("broken")
    project.write("skills/broken/evals/evals.json", '{"evals": [\n{"prompt": }]}')
    said = project.run("test", ".", "--list").err
    for part in ("broken/evals/evals.json:2:", "greeter/tests", "skill_type is `tsk`"):
        assert part in said
    assert len(listed(project, "sound")) == 1


def test_skills_are_found_by_path_name_plugin_or_case_file(project):
    for plugin in ("mail", "chat"):
        project.write(f"{plugin}/.claude-plugin/plugin.json", {"name": plugin})
        project.skill("send", under=f"{plugin}/skills")
        project.write(f"{plugin}/skills/send/evals.json", {"evals": [says("x", id=plugin)]})
    greeter(project, says("x"))
    project.write("greeter/notes.txt", "a folder that only shares the name")
    project.write("queries.json", [{"query": "x", "should_trigger": True}])
    for word in (
        "mail:send",
        "mail",
        "mail/skills/send",
        "mail/skills/send/SKILL.md",
        "mail/skills/send/evals.json",
    ):
        assert [c["id"] for c in listed(project, word, word)] == ["mail"], word
    assert [c["skill"] for c in listed(project, "greeter")] == ["greeter"]
    assert [(c["skill"], c["id"]) for c in listed(project, "greeter", "queries.json")] == [
        ("greeter", "trigger-1")
    ]
    for words, said in (
        (["send"], "Name one: `chat:send` or `mail:send`"),
        (["greter"], "Did you mean `greeter`?"),
        ([], "Name `chat:send`, `mail:send` or `greeter`"),
        (["no/where"], "no such file or folder"),
        (["absent.json"], "no such file"),
        (["queries.json"], "nothing says which skill"),
    ):
        result = project.run("test", "--list", *words)
        assert result.status == 2, result.err
        assert said in result.err


def test_a_plugin_may_keep_its_evals_and_their_files_beside_its_skills(project):
    project.write("kit/.claude-plugin/plugin.json", {"name": "kit"})
    project.skill("audit", under="kit/skills")
    project.write("kit/evals/fixtures/app.json", "{}")
    project.write("kit/private.txt", "x")
    project.write("kit/evals/evals.json", {"evals": [says("x", files=["evals/fixtures/app.json"])]})
    assert [case["skill"] for case in listed(project, "audit")] == ["audit"]
    project.edit("kit/evals/evals.json", "evals/fixtures/app.json", "private.txt")
    assert project.run("test", "audit", "--list").status == 2


def test_an_installed_skill_is_found_and_its_results_are_kept_out_of_the_agents_folder(bare_lab):
    home = bare_lab.home
    for version in ("1.9.0", "1.10.0", "1.2.0"):
        folder = f".claude/plugins/cache/market/kit/{version}/skills/note"
        home.write(f"{folder}/SKILL.md", skill_text("note"))
        home.write(f"{folder}/tests/evals.json", {"evals": [says("x", id=version)]})
    home.write(".agents/skills/mine/SKILL.md", skill_text("mine"))
    home.write(".agents/skills/mine/evals.json", {"evals": [says("x")]})
    assert [c["id"] for word in ("kit:note", "note") for c in listed(bare_lab, word)] == [
        "1.10.0"
    ] * 2
    assert bare_lab.run("test", "mine", "--command", "echo x").status == 0
    assert os.listdir() == ["mine-test-workspace"]
    assert os.listdir(home.root / ".agents/skills") == ["mine"]


def test_tags_and_ids_filter_and_a_filter_that_leaves_nothing_is_an_error(project):
    greeter(project, says("x", tags=["smoke"]), says("y", tags=["edge-case"]), says("z"))
    assert [
        c["id"] for c in listed(project, "greeter", "--tag", "smoke", "--tag", "edge-case")
    ] == ["1", "2"]
    assert [c["id"] for c in listed(project, "greeter", "--case", "3")] == ["3"]
    assert "Did you mean `smoke`?" in project.run("test", "greeter", "--tag", "smok").err
    assert project.run("test", "greeter", "--tag", "smoke", "--case", "2").status == 2
    project.skill("bare")
    assert "It has no cases. `--generate`" in project.run("test", "bare", "--list").out
    result = project.run("test", "bare")
    assert result.status == 2
    assert "`--generate` drafts" in result.err


def test_advice_names_each_gap_and_a_full_suite_gets_none(project):
    def advice():
        return " ".join(project.data("test", "greeter", "--list").json["skills"][0]["advice"])

    odd = says("x", flow={"expected_tools": ["Reed"]})
    greeter(
        project,
        trigger("a"),
        odd,
        odd,
        {"prompt": "b", "expected_output": "c"},
        body="## Iron Law\n",
    )
    for gap in (
        "1 positive trigger case",
        "no negative",
        "edge-case",
        "`expected_output`",
        "run_baseline",
        "twice in cases `2` and `3`",
        "Did you mean `read`?",
    ):
        assert gap in advice()
    greeter(project, trigger("a"), trigger("b"), trigger("c", False, tags=["edge-case"]))
    assert advice() == ""


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("| Excuse | Reality |\n|---|---|\n", "discipline"),
        ("## Red Flags\nNEVER skip it.\n", "discipline"),
        ("NEVER commit secrets.\n", "task"),
        ("Orchestrators never generate content.\n", "orchestrator"),
        (
            "It coordinates a launch.\n1. Invoke `project:deploy`.\n2. Invoke `spreadsheets`.\n",
            "orchestrator",
        ),
        (
            "Write the post. Invoke `deploy` for the style, and call `spreadsheets` for the numbers.\n",
            "task",
        ),
        ("The Iron Law.\nOrchestrators never generate content.\n", "discipline"),
    ],
)
def test_the_type_is_detected_and_can_be_overridden(project, body, kind):
    project.catalog()
    greeter(project, says("x"), body=body)
    assert project.data("test", "greeter", "--list").json["skills"][0]["type"] == kind
    assert (
        project.data("test", "greeter", "--list", "--type", "orchestrator").json["skills"][0][
            "type"
        ]
        == "orchestrator"
    )


@pytest.mark.parametrize(
    ("prose", "flows"),
    [
        (
            "Invokes kit:research before `write`",
            [ToolFlow(("skill(research)", "skill(write)"), True)],
        ),
        (
            "Calls the write skill after invoking `research`",
            [ToolFlow(("skill(write)", "skill(research)"))],
        ),
        ("Does not invoke `write`", []),
        ("Invokes `write` or `research`", []),
        ("Calls for more research", []),
        ("Mentions `write`", []),
    ],
)
def test_only_plain_demands_of_an_orchestrator_become_checks(prose, flows):
    graded = for_orchestrator(
        AgentCase(1, "x", (Criterion(prose),), "evals"), ["research", "write"]
    )
    assert [check for check in graded.checks if isinstance(check, ToolFlow)] == flows


@needs_shared
def test_real_catalogs(project):
    assert len(listed(project, SHARED / "catalogs/claude-plugins")) == 20
    selection = selection_at([str(SHARED / "catalogs/superpowers")])
    kinds = {skill.name: detect(skill, selection.catalog).type for skill in selection.skills}
    assert kinds["test-driven-development"] == "discipline"
    assert kinds["writing-plans"] == "task"


def test_the_samples_cases_are_valid_and_need_no_advice(project):
    result = project.data("test", ROOT / "assets/sample-catalog/commit-messages", "--list")
    assert result.status == 0
    assert result.json["skills"][0]["advice"] == []
