"""A small suite in each runner's format, and what `route` and `test` make of a project."""

import json

import yaml

from skill_evals.behavior.targets import TargetLoader

FOR = "scale the pods and roll out a release"
NOT_FOR = "fill this tax form"


def page(body="", **fields):
    return f"---\n{yaml.safe_dump(fields)}---\n{body}\n"


def skill_call(**more):
    return {"type": "tool_used", "tool": "Skill", "input_match": '"(?:[\\w-]+:)?deploy"', **more}


def invocation(**config):
    return {"type": "skill-invocation", "config": config}


def question(prompt, skill, **more):
    return {"question": prompt, "expected_skill": skill, "ground_truth": "Is done", **more}


def waza_task(prompt=FOR, **more):
    return {"inputs": {"prompt": prompt}, **more}


WAZA = {"skill": "deploy", "tasks": ["tasks/*.yaml"]}

# Each has one prompt that is for `deploy` and one that is not, by its paths from a folder.
SUITES = {
    "nvidia": {
        "evals.json": {
            "skill_name": "deploy",
            "evals": [
                {"id": "a", "prompt": FOR, "expected_skill": "deploy"},
                {"id": "b", "prompt": NOT_FOR, "expected_skill": None},
            ],
        }
    },
    "nvidia-list": {"evals.json": [question(FOR, "deploy"), question(NOT_FOR, None)]},
    "nvidia-lines": {
        "evals.jsonl": f"{json.dumps(question(FOR, 'deploy'))}\n\n"
        f"{json.dumps(question(NOT_FOR, None))}\n"
    },
    "plugin-eval": {
        "a/prompt.md": page(FOR, max_turns=3),
        "a/graders/fired.md": page(**skill_call()),
        "b/case.yaml": {
            "schema_version": "1.1",
            "name": "b",
            "execution": {"prompt": NOT_FOR},
            "graders": [skill_call(name="quiet", min=0, max=0)],
        },
    },
    "waza": {
        "eval.yaml": WAZA,
        "tasks/a.yaml": waza_task(id="a", expected={"should_trigger": True}),
        "tasks/b.yaml": waza_task(NOT_FOR, id="b", expected={"should_trigger": False}),
    },
    "waza-triggers": {
        "trigger_tests.yaml": {
            "skill": "deploy",
            "should_trigger_prompts": [{"prompt": FOR}],
            "should_not_trigger_prompts": [{"prompt": NOT_FOR}],
        }
    },
    "vally": {
        "eval.yaml": {
            "stimuli": [
                {"name": "a", "prompt": FOR, "graders": [invocation(required=["deploy"])]},
                {"name": "b", "prompt": NOT_FOR, "graders": [invocation(disallowed=["deploy"])]},
            ]
        }
    },
    "vally-scenarios": {
        "eval.yaml": {
            "scenarios": [
                {"name": "a", "prompt": FOR, "rubric": ["Is done"]},
                {"name": "b", "prompt": NOT_FOR, "expect_activation": False},
            ]
        }
    },
    "trigger-set": {
        "trigger_eval.json": [
            {"query": FOR, "should_trigger": True},
            {"query": NOT_FOR, "should_trigger": False},
        ]
    },
}
RANKED = {
    "skill_name": "deploy",
    "trigger": {
        "positive": [{"prompt": FOR, "top_k": 1}],
        "negative": [{"prompt": NOT_FOR, "owner": "pdf-forms"}],
    },
}


def write(project, folder, files):
    for name, content in files.items():
        is_yaml = name.endswith((".yaml", ".yml")) and not isinstance(content, str)
        project.write(f"{folder}/{name}", yaml.safe_dump(content) if is_yaml else content)


def labels(project, *words):
    """For each routed prompt, whether each skill is expected."""
    routing = project.data("route", *words).json["routing"]
    return {
        case["prompt"]: {a["skill"]: a["expected"] for a in case["assertions"]}
        for case in routing["cases"]
    }


def agent_cases(*words):
    loader = TargetLoader()
    loader.load(words or ["."])
    assert [problem.message for _, problem in loader.problems] == []
    return [case for target in loader.targets for case in target.cases]


def check_labels(case):
    return [check.label for check in case.checks]


def refusals(case):
    return [f"{part.part}: {part.reason}" for part in case.unhonoured if part.blocks]
