"""Keeping the transcripts of Python tests."""

import json
from pathlib import Path

import pytest

from skill_evals import sdk
from tests.agents.cases import greeter
from tests.agents.isolation import KEY
from tests.agents.model import Status


def run(*evals, **options):
    case = sdk.TestCase("skills/greeter", "Go", evals, name="../a case")
    return sdk.run_skill(case, platforms=["claude-code"], **options)


def test_each_run_is_kept_apart_and_a_known_failure_beats_the_judges_fault(lab):
    greeter(lab)
    lab.script(f"Hello {KEY}")
    lab.judge = lambda request: "No idea."

    report = run(sdk.boolean("It greets"), sdk.output(contains=["Bye"]), transcripts=Path("kept"))

    path = Path(report.runs[0].transcript_path)
    assert path.parent.parent == lab.root / "kept"
    assert "Hello [hidden]" in path.read_text()
    assert json.loads(path.with_name("judge.json").read_text())["replies"] == ["No idea."] * 2
    assert not report.passed
    assert report.runs[0].evals[0].reason.startswith("No verdict")
    assert str(path) in sdk.describe_failures(report)

    lab.script(Status(400))
    with pytest.raises(sdk.SkilltestProviderError, match="Its transcript: kept/"):
        run(sdk.boolean("It greets"), config_overrides={"transcripts": "kept"})
    assert len(list(lab.root.glob("kept/*/transcript.json"))) == 2


def test_a_folder_that_cannot_be_written_is_refused_before_paying(lab):
    greeter(lab)
    lab.write("kept", "a file")

    with pytest.raises(sdk.SkilltestUsageError, match="kept"):
        run(sdk.boolean("It greets"), transcripts="kept")

    assert lab.model.requests == []


def test_pytest_keeps_them_when_asked(lab):
    greeter(lab)
    case = {"skill": "skills/greeter", "input": "Go"}
    lab.write(
        "a.skilltest.yaml", json.dumps(case | {"evals": [{"type": "output", "contains": ["x"]}]})
    )

    result = lab.process("-m", "pytest", "--skilltest", "--skilltest-transcripts", "kept")

    [path] = lab.root.glob("kept/*/transcript.md")
    assert str(path) in result.out
