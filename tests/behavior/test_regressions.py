"""Reruns, `--fail-on`, faults among repeated runs, and what a run is said to cost."""

import re
import sys

import pytest

from tests.agents.cases import conforming, greeter, says, stored
from tests.reports.test_html import page  # noqa: F401

# The skill's text has one letter for each run in turn, and the last repeats: Pass, Fail or Crash.
AGENT = """
import pathlib, re, sys
prompt = sys.stdin.read()
side, letters = re.search(r"(\\w+)-plays-(\\w+)", prompt).groups()
tally = pathlib.Path(sys.argv[1], side + "-" + prompt.split()[-1])
done = tally.stat().st_size if tally.exists() else 0
tally.write_text("x" * (done + 1))
letter = letters[min(done, len(letters) - 1)]
sys.exit("fell over") if letter == "C" else print("Hello" if letter == "P" else "<b>Bye</b>")
"""


@pytest.fixture
def lab(bare_lab):
    bare_lab.write(".gitignore", "*-test-workspace/\n")
    bare_lab.home.write("agent.py", AGENT)
    return bare_lab


def plays(lab, side, letters):
    greeter(lab, says("Hello"), body=f"{side}-plays-{letters}")


def branch(lab, old, new):
    plays(lab, "old", old)
    lab.branch()
    plays(lab, "new", new)


def words(lab):
    agent = f"{sys.executable} -S {lab.home.root}/agent.py {lab.home.root}"
    return "test", "greeter", "--command", agent, "--jobs", 1


def run(lab, *more):
    return lab.run(*words(lab), *more)


def data(lab, *more):
    result = lab.data(*words(lab), *more)
    return result.status, conforming(result.json, "test-report")


def outcomes(report):
    return [(s["outcome"], *s["before"].values(), *s["now"].values()) for s in report["suspected"]]


GATE = ("--base", "main", "--fail-on", "regression")


def test_a_break_is_rerun_on_both_sides_until_it_is_confirmed(lab):
    branch(lab, "P", "F")
    result = run(lab, *GATE)
    assert result.status == 1
    assert result.out.startswith("FAIL: 0 of 1 case passed, 1 failed, 1 expectation regressed\n")
    assert "Passed in `main`: 3 of 3 runs there, 0 of 3 now." in result.out
    assert result.out.endswith("\nTotal: 6 runs, with 4 reruns.\n")
    assert "Making 2 runs" in result.err
    assert "Rerunning 1 case to tell a change from chance: at most 30 more runs." in result.err
    assert [p.name for p in stored(lab, "*/*/old_skill/*run-*")] == ["rerun-1", "rerun-2", "run-1"]


def test_a_failure_by_chance_is_flaky_and_fails_only_by_default(lab):
    branch(lab, "P", "FP")
    status, report = data(lab, *GATE)
    assert status == 0
    assert outcomes(report) == [("flaky", 4, 4, 3, 4)]
    assert report["regressed"] == []
    assert report["cases"][0]["flaky"]
    assert report["cases"][0]["runs"] == 1

    again = run(lab, "--base", "main", "--regrade")
    assert again.status == 1
    assert "Flaky\n  - `1`" in again.out
    assert "regress" not in again.out.lower()
    assert again.out.endswith("Total: 0 runs.\n")
    junit = run(lab, *GATE, "--regrade", "--format", "junit").out
    assert 'failures="0"' in junit
    assert "Flaky: The answer contains `Hello`" in junit
    assert "with_skill/run-1/transcript.md" in junit


def test_a_base_that_fails_by_chance_hides_no_regression(lab):
    branch(lab, "FP", "F")
    assert outcomes(data(lab, *GATE)[1]) == [("regressed", 4, 5, 0, 5)]


def test_what_fails_on_both_sides_is_soon_left_alone(lab):
    branch(lab, "F", "F")
    result = run(lab, *GATE)
    assert result.status == 0
    assert "No pass in `main` either: 0 of 2 runs there, 0 of 2 now." in result.out


def test_the_limit_leaves_too_few_runs_and_resume_goes_on(lab):
    branch(lab, "P", "F")
    result = run(lab, *GATE, "--max-reruns", 1)
    assert result.status == 0
    assert "no regression confirmed, 1 expectation with too few runs to tell" in result.out
    status, report = data(lab, *GATE, "--resume")
    assert status == 1
    assert outcomes(report) == [("regressed", 3, 3, 0, 3)]
    assert report["total"]["runs"] == 2


def test_reruns_that_faults_end_are_not_green(lab):
    branch(lab, "P", "FC")
    status, report = data(lab, *GATE)
    assert status == 3
    assert outcomes(report) == [("undecided", 3, 3, 0, 1)]
    assert report["cases"][0]["status"] == "fail"
    assert [fault["run"] for fault in report["cases"][0]["faults"]] == [1, 2]


def test_against_history_a_flaky_run_does_not_hide_the_next_break(lab):
    plays(lab, "first", "P")
    assert run(lab).status == 0
    plays(lab, "second", "FFP")
    assert outcomes(data(lab)[1]) == [("flaky", 1, 1, 1, 3)]
    plays(lab, "third", "F")
    status, report = data(lab, "--fail-on", "regression")
    assert status == 1
    assert outcomes(report) == [("regressed", 1, 1, 0, 3)]
    assert report["regressed"][0]["since"] == stored(lab, "run-*")[0].name


def test_with_nothing_to_compare_with_the_gate_says_so(lab):
    plays(lab, "new", "F")
    result = run(lab, "--fail-on", "regression")
    assert result.status == 0
    assert "With no history and no `--base`, no failure could count as a regression" in result.out


def test_the_base_is_the_branch_point_and_an_identical_skill_runs_once(lab):
    plays(lab, "old", "P")
    lab.write(".gitignore", "*-test-workspace/\n*.log\n")
    lab.branch()
    lab.git("checkout", "-q", "main")
    plays(lab, "later", "F")
    lab.commit()
    lab.git("checkout", "-q", "-")
    lab.write("skills/greeter/ignored.log", "noise")
    result = run(lab, "--base", "main")
    assert "The skill is identical at `main`, so it was not run twice." in result.out
    assert result.out.endswith("Total: 1 run.\n")

    plays(lab, "new", "P")
    (comparison,) = data(lab, "--base", "main", "--runs", 2)[1]["skills"][0]["comparisons"]
    assert comparison["by_case"][0]["passes"] == {"skill": 2, "other": 2}
    assert comparison["interval"] == [-0.6576, 0.6576]


@pytest.mark.parametrize(
    ("letters", "status", "row"),
    [
        ("PPCPP", 0, "PASS +4 of 4"),
        ("PFCPP", 1, "FAIL +3 of 4"),
        ("FC", 1, "FAIL +0 of 1"),
        ("PPC", 3, "ERROR +could not run"),
    ],
)
def test_a_fault_costs_only_its_own_run(lab, letters, status, row):
    plays(lab, "new", letters)
    result = run(lab, "--runs", 5)
    assert result.status == status
    assert re.search(row, result.out)
    assert "fell over" in result.out


def test_a_case_with_no_verdict_is_in_the_pass_rate(lab):
    greeter(lab, says("Hello"), says("Hello", prompt="Second"), body="new-plays-PC")
    lab.home.write("new-Second", "x")
    assert "Pass rate: 50% (1/2 expectations, 1 with no verdict)" in run(lab).out
    assert data(lab, "--regrade")[1]["skills"][0]["pass_rate"] == 0.5


def test_the_page_folds_each_failed_run_and_its_text_stays_text(lab):
    plays(lab, "new", "FPF")
    html = run(lab, "--runs", 3, "--format", "html").out
    summaries = re.findall("<summary>(.*?)</summary>", html)
    assert summaries == [f"<code>1</code> run {n}: failed 1 of 1 check" for n in (1, 3)]
    assert "<h4>Assistant</h4><pre>&lt;b&gt;Bye&lt;/b&gt;</pre>" in html
    assert "<b>Bye" not in html
    paths = data(lab, "--regrade")[1]["cases"][0]["transcripts"]
    assert ["<b>Bye</b>" in lab.read(path) for path in paths] == [True, True]


@pytest.mark.parametrize("details", [[], {"k": 1}, {"k": {"counts": {"t": [3, 2]}}}])
def test_damaged_details_stop_the_run_before_it_costs(lab, details):
    plays(lab, "new", "P")
    snapshot = {"agent": "codex", "cases": {}, "details": details}
    lab.write("skills/greeter-test-workspace/history/snapshots.json", {"snapshots": [snapshot]})
    result = run(lab)
    assert result.status == 2
    assert "snapshots[0].details" in result.err


def test_in_a_browser_a_transcript_opens_beside_its_checks(page, lab):  # noqa: F811
    plays(lab, "new", "F")
    run(lab, "--output", "report.html")
    page.goto((lab.root / "report.html").as_uri())
    answer = page.locator(".run pre").last
    assert not answer.is_visible()
    page.locator("summary").click()
    assert answer.inner_text() == "<b>Bye</b>"
    checks, transcript = (page.locator(f".run {part}").bounding_box() for part in ("ul", ".scroll"))
    assert checks["x"] + checks["width"] < transcript["x"]
    assert page.errors == []


def test_a_fault_at_the_base_leaves_the_skills_own_verdict(lab):
    branch(lab, "C", "P")
    result = run(lab, *GATE)
    assert result.status == 0
    assert result.out.startswith("PASS: 1 of 1 case passed, 1 run with a fault\n")
    assert "`1` (run 1, at the base)" in result.out


def test_a_fault_without_the_skill_hides_no_failure_with_it(lab):
    case = says("Hello", run_baseline=True)
    greeter(lab, case, body="new-plays-F", skill_type="discipline")
    status, report = data(lab)  # given no skill, this agent falls over
    assert status == 1
    assert report["cases"][0]["no_verdict"] == ["Without the skill, the agent breaks the rule"]
