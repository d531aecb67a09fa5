"""Other runners' graders, settings and input files as ours, or as refusals."""

import random
import re

import pytest

from skill_evals.suites.graders.waza_code import checks_of
from tests.agents.cases import report, statuses
from tests.agents.model import load
from tests.agents.model import write as writes
from tests.suites.samples import (
    FOR,
    RANKED,
    WAZA,
    agent_cases,
    check_labels,
    invocation,
    page,
    question,
    refusals,
    waza_task,
    write,
)

EVALS = "evals/deploy"
ANY = {"type": "completed"}


def only_case(project, files):
    write(project, EVALS, files)
    [case] = agent_cases()
    return case


def vally(project, *graders, top=None, **more):
    stimulus = {"name": "a", "prompt": FOR, "graders": list(graders), **more}
    return only_case(project, {"eval.yaml": {"stimuli": [stimulus], **(top or {})}})


def waza(project, *graders, **more):
    task = waza_task(graders=list(graders)) | more
    return only_case(project, {"eval.yaml": WAZA, "tasks/a.yaml": task})


def files_of(case):
    return {file.path: file.content for file in case.files}


@pytest.mark.parametrize(
    ("kind", "config", "expected"),
    [
        ("output-contains", {"substring": "a"}, ["The answer has `a` (flags i)"]),
        ("output-contains", {"substring": "a", "case_sensitive": True}, ["The answer has `a`"]),
        ("output-not-matches", {"pattern": "(?i)a"}, ["The answer does not match `a` (flags i)"]),
        ("output-matches", {"pattern": "a", "negate": True}, ["The answer does not match `a`"]),
        ("transcript-matches", {"pattern": "a"}, ["What the agent said matches `a`"]),
        ("file-not-exists", {"path": "*.md"}, ["Leaves no file `*.md`"]),
        ("file-contains", {"path": "a", "value": "b"}, ["The file `a` has `b`"]),
        (
            "skill-invocation",
            {"required": ["deploy", "pdf-forms"], "disallowed": ["spreadsheets"]},
            ["Loads `deploy`", "Loads `pdf-forms`", "Does not load `spreadsheets`"],
        ),
        (
            "tool-calls",
            {
                "required": [{"name": "bash", "command": "ls", "min_count": 2}],
                "disallowed": ["web"],
            },
            [
                "Calls a tool named like `bash` with `command` `ls` at least 2 times",
                "Does not call a tool named like `web`",
            ],
        ),
        (
            "tool-calls",
            {"sequence": ["view", "edit"]},
            ["Calls a tool named like `view`, then a tool named like `edit`"],
        ),
        ("tool-call-count", {"max": 3}, ["Makes at most 3 tool calls"]),
        ("wall-time", {"max": "1.5m"}, ["Takes at most 90 seconds"]),
        ("run-command", {"command": "make", "expected_exit_code": 2}, ["`make` exits with 2"]),
    ],
)
def test_vallys_graders(catalog, kind, config, expected):
    case = vally(catalog, {"type": kind, "config": config})
    assert check_labels(case) == expected
    assert refusals(case) == []


def test_vallys_judge_gives_one_score_for_the_rubric(catalog):
    grader = {"type": "prompt", "config": {"prompt": "Grade it", "threshold": 0.75}}
    [check] = vally(catalog, grader, rubric=["Is short", "Is kind"]).checks
    assert check.text == "Grade it\n- Is short\n- Is kind"
    assert check.scale[:3] == (1, 5, 4)


def test_vallys_environments_are_merged(catalog):
    catalog.write("shared/a.txt", "a")
    catalog.write(f"{EVALS}/input/b.txt", "b")
    base = {"files": [{"src": "shared/a.txt", "dest": "x/a.txt"}], "commands": ["git init"]}
    write(catalog, ".", {".vally.yaml": {"environments": {"base": base}}})
    own = {"files": [{"src": "input", "dest": "."}], "skills": ["../../skills/pdf-forms"]}
    top = {"environment": "base", "defaults": {"timeout": "2m", "runs": 5}}
    case = vally(catalog, ANY, top=top, environment=own, turns=["One", "Two"], tags={"tier": "a"})
    assert files_of(case) == {"x/a.txt": b"a", "b.txt": b"b"}
    assert [command.shown for command in case.setup] == ["git init"]
    assert case.companions == (str(catalog.root / "skills/pdf-forms"),)
    assert case.prompt == "One"
    assert case.follow_ups == ("Two",)
    assert case.timeout == 120
    assert case.tags == ("tier=a",)
    assert [(p.part, p.blocks) for p in case.unhonoured] == [("the setting `defaults.runs`", False)]


def copied(source, destination="a"):
    return {"environment": {"files": [{"src": source, "dest": destination}]}}


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"graders": [ANY, {"type": "panel"}]}, "the type `panel`"),
        ({"graders": [ANY | {"scope": "parent"}]}, "`scope` is not supported"),
        ({"graders": [ANY | {"turn": 1}], "turns": ["a", "b"]}, "one turn"),
        ({"graders": [{"type": "output-matches", "config": {"pattern": "("}}]}, "the pattern `(`"),
        ({"graders": [{"type": "file-exists", "config": {"paths": "a"}}]}, "`config.path` is miss"),
        ({"graders": [invocation(required=["elsewhere"])]}, "`elsewhere` is no skill"),
        ({"graders": []}, "no grader"),
        ({"environment": {"mcpServers": {"a": {}}}}, "`environment.mcpServers`"),
        ({"environment": {"env": {"PATH": "a"}}}, "`environment.env.PATH`"),
        ({"environment": "unknown"}, "`unknown`"),
        ({"simulation": {"max_iterations": 1}}, "`simulation`"),
        (copied("gone"), "does not exist"),
        (copied("../../.."), "outside the project"),
        (copied("../../.env"), "`.env`"),
        (copied("../..", "."), "the input `.`"),
        (copied("eval.yaml", "../a"), "the input `../a`"),
        (copied("eval.yaml", ".claude/settings.json"), "agent's settings"),
    ],
)
def test_what_cannot_be_honoured_is_on_the_case(catalog, keys, says):
    catalog.write(".env", "KEY=1")
    case = vally(catalog, **({"graders": [ANY]} | keys))
    [refusal] = refusals(case)
    assert says in refusal
    assert case.files == ()


@pytest.mark.parametrize(
    ("kind", "config", "expected"),
    [
        (
            "text",
            {"contains": ["a"], "not_contains_cs": ["b"], "regex_not_match": ["c"]},
            [
                "The answer has `a` (flags i)",
                "The answer does not have `b`",
                "The answer does not match `c`",
            ],
        ),
        (
            "file",
            {"must_not_exist": ["a"], "content_patterns": [{"path": "b", "must_match": ["c"]}]},
            ["Leaves no file `a`", "The file `b` matches `c`"],
        ),
        (
            "diff",
            {"expected_files": [{"path": "a", "contains": ["+b", "-c"]}]},
            ["The file `a` has `b`", "The file `a` does not have `c`"],
        ),
        (
            "behavior",
            {"max_tool_calls": 4, "forbidden_tools": ["bash"], "max_tokens": 0},
            ["Makes at most 4 tool calls", "Does not call `bash`"],
        ),
        (
            "action_sequence",
            {"matching_mode": "exact_match", "expected_actions": ["view", "edit"]},
            ["Calls only `view`, then `edit`"],
        ),
        (
            "action_sequence",
            {"matching_mode": "any_order_match", "expected_actions": ["view", "view"]},
            ["Calls `view` at least 2 times"],
        ),
        (
            "skill_invocation",
            {"required_skills": ["deploy", "pdf-forms"], "mode": "in_order"},
            [
                "Loads `deploy`",
                "Loads `pdf-forms`",
                "Calls `skill(deploy)`, then `skill(pdf-forms)`",
            ],
        ),
        (
            "tool_constraint",
            {"reject_tools": [{"tool": "bash", "command_pattern": "rm"}]},
            ["Does not call a tool named like `bash` (flags i) with `command` `rm` (flags i)"],
        ),
        ("prompt", {"prompt": "Is short"}, ["Is short"]),
        ("program", {"command": "sh", "args": ["check.sh"]}, ["`sh check.sh` passes"]),
    ],
)
def test_wazas_graders(catalog, kind, config, expected):
    catalog.write(f"{EVALS}/check.sh", "")
    case = waza(catalog, {"type": kind, "config": config})
    assert check_labels(case) == expected
    assert refusals(case) == []


@pytest.mark.parametrize(
    ("kind", "config"),
    [
        ("code", {"assertions": ["__import__('os').system('touch ran')"]}),
        ("code", {"assertions": ["len(output) > 1"], "language": "javascript"}),
        ("json_schema", {"schema": {"type": "object"}}),
        ("prompt", {"prompt": "a", "mode": "pairwise"}),
        ("text", {"contains": ["a"], "forbidden_match": ["b"]}),
        ("text", {}),
    ],
)
def test_wazas_other_graders_are_refused(catalog, kind, config):
    assert len(refusals(waza(catalog, {"type": kind, "config": config}))) == 1
    assert not (catalog.root / "ran").exists()


def test_a_plain_assertion_holds_just_when_python_says_so():
    chance = random.Random(15)
    atoms = ["'a.' in output", "'b' in output.lower()", "re.search('(?i)a+b', output)"]
    atoms += ["re.search(r'^b', output) is not None"]
    wholes = ["'B' not in output", "len(output) > 3", "len(output) >= 3"]
    for _ in range(300):
        either = " or ".join(chance.sample(atoms, chance.randint(1, 3)))
        parts = chance.sample([f"({either})", f"not ({either})", *wholes], chance.randint(1, 2))
        assertion = " and ".join(parts)
        output = "".join(chance.choices("aAbB.\n", k=chance.randrange(6)))
        counts = [(check, len(check.pattern.offsets(output))) for check in checks_of(assertion)]
        holds = all(n >= c.least and (c.most is None or n <= c.most) for c, n in counts)
        assert holds == bool(eval(assertion, {"re": re, "output": output})), (assertion, output)


def test_wazas_inputs_and_expectations(catalog):
    write(catalog, EVALS, {"fixtures/a.txt": "a", "tasks/ask.txt": "Ask"})
    files = [{"path": "a.txt"}, {"path": "b.txt", "content": "b"}]
    inputs = {"prompt_file": "ask.txt", "files": files, "follow_up_prompts": ["More"]}
    case = waza(catalog, inputs=inputs, expected={"output_contains_any": ["x", "y"]})
    assert case.prompt == "Ask"
    assert case.follow_ups == ("More",)
    assert case.invoked
    assert files_of(case) == {"a.txt": b"a", "b.txt": b"b"}
    assert check_labels(case) == ["The answer matches `x|y` (flags i)"]


def test_a_prompt_file_stays_with_its_task(catalog):
    task = {"inputs": {"prompt_file": "../../../skills/deploy/SKILL.md"}}
    write(catalog, EVALS, {"eval.yaml": WAZA, "tasks/a.yaml": task})
    assert "outside the task's folder" in catalog.run("test", "deploy", "--list").err


def test_two_graders_of_one_name_are_both_kept(catalog):
    graders = [{"type": "text", "name": "a", "config": {"contains": [text]}} for text in "xy"]
    assert check_labels(waza(catalog, *graders)) == ["a", "a (2)"]


def test_a_scenario(catalog):
    scenario = {
        "prompt": FOR,
        "setup": {"copy_test_files": True, "files": [{"path": "b", "content": "b"}]},
        "assertions": [{"type": "output_not_matches", "pattern": "x"}, {"type": "exit_success"}],
        "rubric": ["Is short"],
        "reject_tools": ["bash"],
    }
    case = only_case(catalog, {"eval.yaml": {"scenarios": [scenario]}, "src/a": "a"})
    assert files_of(case) == {"src/a": b"a", "b": b"b"}
    assert check_labels(case) == [
        "Loads `deploy`",
        "The answer does not match `x` (flags i)",
        "Gives an answer",
        "Is short",
        "Does not call `bash`",
    ]


def test_nvidias_older_shape(catalog):
    keys = {"expected_behavior": ["Waits"], "expected_script": "scripts/go.sh"}
    cases = [question("Read /workspace/input/a", "deploy", **keys)]
    case = only_case(catalog, {"evals.json": cases, "files/a": "a"})
    assert case.prompt == "Read input/a"
    assert files_of(case) == {"input/a": b"a"}
    assert check_labels(case) == ["Loads `deploy`", "Waits", "Runs `scripts/go.sh`"]
    assert not case.invoked


@pytest.mark.parametrize(
    "files",
    [
        {"grader.py": ""},
        {"environment/Dockerfile": ""},
        {"config.yml": {"harbor": {"n_attempts": 2, "pre_agent_setup": "make"}}},
    ],
)
def test_nvidias_container_is_refused(catalog, files):
    case = only_case(catalog, {"evals.json": [question(FOR, "deploy")], **files})
    assert len(refusals(case)) == 1


def test_the_evals_beside_ranked_triggers_take_their_fixtures(catalog):
    task = {"id": 1, "prompt": "Fix it", "files": ["app"], "expectations": ["Is short"]}
    write(
        catalog, "evals", {"cases/deploy.json": RANKED | {"evals": [task]}, "fixtures/app/a": "a"}
    )
    cases = agent_cases()
    assert [case.id for case in cases] == ["positive-1", "negative-1", 1]
    assert files_of(cases[2]) == {"app/a": b"a"}
    assert cases[2].invoked


def test_the_two_files_of_a_plugins_case_are_one(catalog):
    settings = {"schema_version": "1.1", "name": "old", "context": {"add_dirs": ["data"]}}
    files = {
        "a/case.yaml": settings | {"execution": {"prompt": "Old", "max_turns": 2}},
        "a/prompt.md": page("New", name="new", max_turns=5),
        "a/graders/short.md": page("Is short", type="llm"),
        "a/graders/same.md": page(type="baseline", baseline_file="a.jsonl"),
        "a/data/evals.json": [question(FOR, "deploy")],
    }
    case = only_case(catalog, files)
    assert case.id == "new"
    assert case.prompt == "New"
    assert case.max_turns == 5
    assert list(files_of(case)) == ["data/evals.json"]
    assert check_labels(case) == ["short"]
    assert refusals(case) == ["the grader `same`: the type `baseline` is not supported"]


def test_a_suite_runs_on_an_agent_with_its_other_skills(lab):
    lab.catalog()
    left = {"type": "file-matches", "config": {"path": "*.txt", "pattern": "(?i)DONE"}}
    stimuli = [
        {"name": "passes", "prompt": FOR, "graders": [invocation(required=["pdf-forms"]), left]},
        {"name": "fails", "prompt": FOR, "graders": [invocation(disallowed=["pdf-forms"]), left]},
        {"name": "refused", "prompt": FOR, "graders": [left, {"type": "panel"}]},
    ]
    write(lab, EVALS, {"eval.yaml": {"stimuli": stimuli}})
    lab.script(load("pdf-forms"), writes("out.txt", "done"), "Finished")
    status, data = report(lab, "claude-code", skill="deploy")
    assert status != 0
    assert statuses(data) == ["pass", "fail", "error"]


def test_wazas_tasks_stay_in_the_project(catalog):
    outside = f"../../../{catalog.root.name}/evals/deploy/tasks/*.yaml"
    write(catalog, EVALS, {"eval.yaml": WAZA | {"tasks": [outside]}, "tasks/a.yaml": waza_task()})
    assert "matches no file of the project" in catalog.data("route").findings[0]["message"]
