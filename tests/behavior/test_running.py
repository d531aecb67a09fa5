"""Parallel runs, limits, faults, interruption, and the report formats."""

import os
import signal
import sys
import threading
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.agents.cases import (
    alive,
    calls,
    greeter,
    report,
    says,
    sleepers,
    statuses,
    stored,
    task,
    transcript,
    trigger,
    until,
)
from tests.agents.fixtures import BOTH
from tests.agents.model import HANG, Status, load, shell
from tests.support import interruptible, skill_text


@BOTH
def test_cases_run_side_by_side_after_the_count_is_told(lab, agent):
    greeter(lab, task("It says `Met`"), says("Met", prompt="Second"), says("Met", prompt="Third"))
    together = threading.Barrier(3)
    lab.agent = lambda request: "Met" if together.wait(120) >= 0 else ""
    result = lab.run("test", "greeter", "--agent", agent, "--jobs", 3)
    lines = result.err.splitlines()
    assert result.status == 0
    assert lines[1] == f"Making 3 runs on {agent}, and 1 call to the judge."
    assert [line[:11] for line in lines[3:6]] == ["[1/3] pass ", "[2/3] pass ", "[3/3] pass "]


@BOTH
def test_a_trigger_case_stops_once_its_answer_is_known(lab, agent):
    greeter(lab, trigger("Greet them"), trigger("Greet nobody", False), trigger("Dig on", False))
    lab.agent = lambda r: (
        shell(f"echo {r.step}") if "Dig on" in r.text else HANG if r.step else load("greeter")
    )
    status, data = report(lab, agent, "--allow", "shell")
    assert status == 1
    assert statuses(data) == ["pass", "fail", "pass"]
    assert data["cases"][2]["expectations"][0]["evidence"].startswith(
        "Loaded no skill in its first"
    )
    assert sum(call["output"] is not None for call in calls(lab, "*/eval-3/*/*")) == 8
    assert agent == "codex" or data["cases"][0]["usage"]["cost_usd"] > 0
    assert data["cases"][0]["usage"]["input_tokens"] == 1000


@BOTH
def test_a_timeout_ends_the_whole_tree_and_passes_nothing(lab, agent):
    command, mark = sleepers()
    greeter(lab, trigger("Sleep", False))
    lab.script(shell(command), HANG)
    seen = []
    watcher = threading.Thread(
        target=lambda: (until(lambda: len(alive(mark)) == 3), seen.append(True))
    )
    watcher.start()
    status, data = report(lab, agent, "--allow", "shell", "--timeout", 10)
    watcher.join()
    assert status == 3
    assert data["cases"][0]["error"]["kind"] == "timeout"
    assert seen == [True]
    assert alive(mark) == []
    assert calls(lab)[0]["input"]["command"] == command


@BOTH
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_process_and_resumes(lab, agent, ending):
    command, mark = sleepers()
    greeter(lab, says("Done", prompt="Quick"), says("Done", prompt="Slow"))
    lab.agent = lambda r: "Done." if "Quick" in r.text else HANG if r.step else shell(command)
    words = ("--allow", "shell", "--jobs", "1")
    with interruptible("test", "greeter", "--agent", agent, *words) as process:
        until(lambda: len(alive(mark)) == 3)
        process.send_signal(ending)
        said = process.communicate()[1]
    assert process.returncode == 130
    assert "`--resume`" in said
    assert "Traceback" not in said
    assert alive(mark) == []
    assert len(stored(lab, "**/grading.json")) == 1
    assert stored(lab, "history") == []
    lab.model.requests.clear()
    lab.script("Done.")
    assert statuses(report(lab, agent, *words, "--resume")[1]) == ["pass", "pass"]
    assert ["Slow" in r.text for r in lab.model.requests] == [True]
    assert len(stored(lab, "run-*")) == 1


def test_resuming_never_takes_a_run_of_another_version_of_the_skill(bare_lab):
    greeter(bare_lab, says("lighthouse"))
    assert bare_lab.run("test", "greeter", "--command", "cat").status == 0
    assert (
        "0 runs on command; 1 already stored"
        in bare_lab.run("test", "greeter", "--command", "cat", "--resume").err
    )
    bare_lab.edit("skills/greeter/SKILL.md", "lighthouse", "zoo")
    status, data = report(bare_lab, "command", "--command", "cat", "--resume")
    assert status == 1
    assert len(data["regressed"]) == 1
    assert len(stored(bare_lab, "run-*")) == 2


@BOTH
@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Status(429), "rate_limit"),
        (Status(500), "overloaded"),
        (Status(404, "no such model"), "model_not_found"),
        (shell("true"), "limit"),
    ],
)
def test_each_fault_has_its_kind(lab, agent, reply, kind):
    greeter(lab, trigger("Sort a list", False))
    lab.script(reply)
    status, data = report(lab, agent, "--max-turns", 2)
    assert status == 3
    assert data["cases"][0]["error"]["kind"] == kind
    assert data["cases"][0]["passed"] is False


def test_opencode_is_not_left_to_retry_for_ever(lab):
    greeter(lab, trigger("Sort a list", False))
    lab.script(Status(429, "Rate limit reached"))
    assert report(lab, "opencode")[1]["cases"][0]["error"]["kind"] == "rate_limit"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (
            ["--agent", "codex"],
            "the program `codex` is not on PATH. Install it with `npm install -g @openai/codex`",
        ),
        (["--command", "sh -c 'echo broken >&2; exit 4'"], "`sh` exited with 4. broken"),
        (["--command", "true"], "printed nothing"),
        (["--command", "echo Let me think"], "the agent said `Let me think`"),
    ],
)
def test_a_missing_or_broken_program_passes_no_negative_case(bare_lab, words, said):
    greeter(bare_lab, trigger("Sort a list", False))
    result = bare_lab.run("test", "greeter", "--headless", *words)
    assert result.status == 3, result.out
    assert result.out[:5] == "ERROR"
    assert said in result.out
    assert not stored(bare_lab, "history")


def test_a_missing_judge_is_found_before_the_run_is_paid_for(bare_lab):
    greeter(bare_lab, task("It is polite"))
    result = bare_lab.run(
        "test", "greeter", "--command", f"touch {bare_lab.root}/ran", "--judge", "gemini"
    )
    assert result.status == 3
    assert os.listdir(bare_lab.root) == ["skills"]
    assert os.listdir("skills") == ["greeter"]


@pytest.mark.parametrize(
    ("agent", "limit"), [("claude-code", ("--max-cost", 0.009)), ("codex", ("--max-tokens", 2000))]
)
def test_nothing_more_starts_once_the_limit_is_spent(lab, agent, limit):
    greeter(lab, *(says("Done", prompt=f"Case {n}") for n in range(4)))
    status, data = report(lab, agent, "--jobs", 1, *limit)
    assert status == 3
    assert statuses(data)[0] == "pass"
    assert statuses(data)[2:] == ["error"] * 2
    assert len(lab.model.requests) == 2
    assert data["cases"][3]["error"]["kind"] == "limit"


def test_the_limit_on_cost_also_stops_a_run_under_way_and_is_refused_where_it_cannot_work(lab):
    greeter(lab, says("Done"))
    lab.script(shell("true"))
    assert (
        report(lab, "claude-code", "--max-cost", 0.012)[1]["cases"][0]["error"]["kind"] == "limit"
    )
    assert len(lab.model.requests) == 3
    assert transcript(lab)["usage"]["cost_usd"] == 0.015
    refused = lab.run("test", "greeter", "--agent", "codex", "--max-cost", 1)
    assert refused.status == 2
    assert "Use `--max-tokens`" in refused.err


def test_shards_share_out_every_case_once_and_may_run_together(bare_lab):
    for name in ("greeter", "second"):
        greeter(bare_lab, *(says("one", prompt=f"Case {n}") for n in range(4)), name=name)
    shards = [
        interruptible(
            "test", ".", "--command", "echo one", "--shard", f"{n}/3", "--format", "junit"
        )
        for n in (1, 2, 3)
    ]
    found = [
        [
            (t.get("classname"), t.get("name"))
            for t in ElementTree.fromstring(s.communicate()[0]).iter("testcase")
        ]
        for s in shards
    ]
    assert [len(part) for part in found] == [3, 3, 2]
    assert len({case for part in found for case in part}) == 8
    assert (
        bare_lab.read("skills/greeter-test-workspace/history/snapshots.json").count(
            "The answer contains"
        )
        == 4
    )
    empty = bare_lab.run("test", ".", "--command", "echo one", "--shard", "9/9")
    assert empty.status == 0
    assert empty.out == "PASS: this shard has no cases\n"


@BOTH
def test_a_job_of_a_ci_matrix_runs_its_share_of_a_tag_of_an_installed_skill(lab, agent):
    cases = [
        says("Done", id=n, prompt=f"Case {n}", tags=["smoke"] if n > 1 else []) for n in range(1, 5)
    ]
    lab.home.write(".claude/skills/mine/SKILL.md", skill_text("mine"))
    lab.home.write(".claude/skills/mine/evals/evals.json", {"evals": cases})
    result = lab.run(
        "test", "mine", "--agent", agent, "--tag", "smoke", "--shard", "2/2", "-o", "results.xml"
    )
    names = [test.get("name") for test in ElementTree.parse("results.xml").iter("testcase")]
    assert result.status == 0
    assert names == ["3"]
    assert ["Case 3" in r.text for r in lab.model.requests] == [True]


NASTY = "<script>x</script> | [a](http://example.invalid) \x1b[31m\n::error::forged"


def test_every_format_tells_a_failure_from_a_fault_and_keeps_text_as_text(bare_lab):
    greeter(
        bare_lab,
        says("one"),
        says("absent", id=NASTY, prompt=NASTY, tags=[NASTY]),
        says("one", flow={"expected_tools": ["read"]}),
    )
    bare_lab.write("agent.py", f"print('one', {NASTY!r})")

    def rendered(format, *words):
        result = bare_lab.run(
            "test", "greeter", "--command", f"{sys.executable} agent.py", "--format", format, *words
        )
        assert result.status == 3
        assert "\x1b" not in result.out + result.err
        assert not any(
            line.lstrip().startswith("::error::") for line in (result.out + result.err).splitlines()
        )
        return result

    suites = ElementTree.fromstring(rendered("junit").out)
    assert [suites.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    annotations = rendered("github", "--summary", "summary.md").out.splitlines()
    assert [line.split("::")[1].split(",")[::3] for line in annotations[:2]] == [
        ["error file=skills/greeter/tests/evals.json", f"title={rule}"]
        for rule in ("test-failed", "could-not-run")
    ]
    assert [found["ruleId"] for found in rendered("sarif").json["runs"][0]["results"]] == [
        "test-failed",
        "could-not-run",
    ]
    page = MarkdownIt("commonmark").enable("table").render(bare_lab.read("summary.md"))
    for html in (page, rendered("html").out):
        assert "<script>x" not in html
        assert "<a href" not in html
        assert "&lt;script&gt;x" in html
        assert html.count("<td>") == 15
    assert rendered("text").out.startswith(
        "ERROR: 1 of 3 cases passed, 1 failed, 1 could not run\n"
    )
