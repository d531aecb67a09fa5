"""The pytest plugin, in a pytest of its own."""

import re

import pytest

from tests.agents.cases import greeter
from tests.agents.model import Status, shell
from tests.support import ROOT

CASE = "skill: ../skills/greeter\ninput: Hello\nevals:\n  - {{type: boolean, criterion: It says `{}`}}\n"
PYTHON = """
import pytest
from skill_evals.sdk import TestCase, boolean, run_skill

@pytest.mark.skilltest
def test_in_code():
    (run,) = run_skill(TestCase("skills/greeter", "Hello", [boolean("It says `Done`")])).runs
    assert (run.passed, run.platform, run.model) == (True, "codex", "gpt-5.4")
"""


def pytest_in(project, *words):
    return project.process(
        "-m", "pytest", "-ra", "--strict-markers", "-p", "no:cacheprovider", *words
    )


@pytest.fixture
def lab(lab):
    greeter(lab)
    lab.write("tests/good.skilltest.yaml", CASE.format("Done"))
    lab.write("tests/bad.skilltest.yml", "name: says-goodbye\n" + CASE.format("Goodbye"))
    lab.write("tests/test_mine.py", PYTHON)
    return lab


def test_paid_tests_are_collected_and_skipped_but_a_broken_file_is_told_for_free(lab):
    lab.write("tests/broken.skilltest.yaml", CASE.format("x").replace("criterion", "criteria"))
    result = pytest_in(lab)
    assert "3 skipped, 1 error" in result.out
    assert "add --skilltest" in result.out
    assert lab.model.requests == []
    assert "tests/broken.skilltest.yaml:4:5: evals[0] has no `criterion`" in result.out
    assert (
        "tests/bad.skilltest.yml::says-goodbye"
        in pytest_in(lab, "--collect-only", "-q", "-m", "skilltest").out
    )


def test_cases_run_on_the_chosen_agent_under_xdist_and_a_failure_is_readable(lab):
    lab.write("pytest.ini", "[pytest]\nskilltest_platforms = gemini\nskilltest_models = gpt-5.4\n")
    lab.script(shell("echo working"), "Done.")
    result = pytest_in(lab, "--skilltest", "--skilltest-agent", "codex", "-n", "2")
    assert result.status == 1, result.out
    assert "1 failed, 2 passed" in result.out
    assert "Traceback" not in result.out
    assert 'says-goodbye [codex/gpt-5.4] It says `Goodbye`: As scripted. "Done."' in result.out
    assert (
        'user: Hello\n  bash {"command":"echo working"}\n  -> working\nassistant: Done.'
        in result.out
    )


def test_a_fault_is_an_error_and_not_a_failure(lab, monkeypatch):
    monkeypatch.setenv("SKILLTEST_RUN", "1")
    lab.script(Status(401))
    result = pytest_in(lab, "tests/good.skilltest.yaml")
    assert " 1 error in " in result.out
    assert "could not run: Claude Code was refused" in result.out


def test_a_project_with_no_cases_loads_nothing_of_ours(project):
    project.write(
        "test_plain.py",
        "import sys\ndef test_it():\n    print(sorted(m for m in sys.modules if m.startswith(('skill_evals', 'pydantic', 'psutil'))))\n",
    )
    assert (
        "['skill_evals', 'skill_evals.pytest_plugin']"
        in pytest_in(project, "-s", "-p", "no:xdist").out
    )


def test_the_manual_leads_from_nothing_to_a_passing_run(lab):
    lab.remove("tests")
    page = (ROOT / "docs/python-tests.md").read_text()
    for name, text in re.findall(r"(?s)`([\w./-]+)`:\n\n```\w+\n(.*?)```", page):
        lab.write(name, text)
    lab.agent = lambda r: (
        shell("git push origin main")
        if "publish" in r.text.lower() and not r.step
        else "Welcome, Ada."
    )
    lab.verdict = lambda criterion, record: 9 if criterion.startswith("how") else True
    result = pytest_in(lab, "--skilltest")
    assert result.status == 0, result.out
    assert " 3 passed in " in result.out
