"""Skills and suites for the tests that run agents."""

import json
import os
import time

import jsonschema
import psutil
import pytest

from tests.support import BODY, ROOT

BODY_MARK = "Always answer in the manner of a lighthouse keeper."


def greeter(project, *evals, name="greeter", body="", **top):
    """A skill, with these cases in its tests/evals.json."""
    project.skill(
        name,
        "Greet a visitor. Use when the user wants a greeting.",
        body=f"\n{BODY_MARK}\n{body}{BODY}",
    )
    if evals:
        numbered = [{"id": number, **case} for number, case in enumerate(evals, 1)]
        project.write(
            f"skills/{name}/tests/evals.json", {"skill_name": name, **top, "evals": numbered}
        )


def task(*expectations, prompt="Greet the visitor", **more):
    return {"prompt": prompt, "expectations": list(expectations), **more}


def says(*texts, prompt="Greet the visitor", **more):
    """A case that needs no judge."""
    return {"prompt": prompt, "output": {"contains": list(texts)}, **more}


def trigger(prompt, should=True, **more):
    return {"prompt": prompt, "should_trigger": should, **more}


def conforming(data, schema):
    jsonschema.validate(data, json.loads((ROOT / f"references/{schema}.schema.json").read_text()))
    return data


def report(lab, agent, *words, skill="greeter"):
    """The exit status and the JSON of `test`."""
    result = lab.data("test", skill, "--agent", agent, *words)
    assert result.out, result.err
    return result.status, conforming(result.json, "test-report")


def statuses(data):
    return [case["status"] for case in data["cases"]]


def stored(lab, pattern, skill="greeter"):
    return sorted((lab.root / f"skills/{skill}-test-workspace").glob(pattern))


def transcript(lab, pattern="*/*/with_skill/run-1"):
    return json.loads(stored(lab, f"{pattern}/transcript.json")[-1].read_text())


def calls(lab, *where):
    return [step for step in transcript(lab, *where)["steps"] if "tool" in step]


def alive(word):
    """The live processes that have this word in their command line."""
    found = psutil.process_iter(["cmdline", "status"])
    return [p for p in found if word in (p.info["cmdline"] or ()) and p.info["status"] != "zombie"]


def sleepers():
    """A command that leaves a daemon, a child with no environment and itself, and their mark."""
    mark = f"600.{os.getpid()}{time.time_ns() % 10**6}"
    return f"(setsid sleep {mark} >/dev/null 2>&1 &); env -i sleep {mark} & sleep {mark}", mark


def until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")
