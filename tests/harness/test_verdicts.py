"""What real programs do that a verdict must not be misled by."""

import json
import re

import pytest

from tests.agents.cases import (
    calls,
    greeter,
    report,
    says,
    statuses,
    stored,
    task,
    transcript,
    trigger,
)
from tests.agents.fixtures import ALL, BOTH, asked
from tests.agents.model import TOKENS_IN, Cut, Status, delegate, load, native, read, shell, write

SKILLS_DIRS = {
    "claude-code": ".claude/skills",
    "codex": ".agents/skills",
    "gemini": ".gemini/skills",
    "opencode": ".opencode/skills",
}


def in_turn(*replies):
    """One reply for each request, whatever was said between. The last repeats."""
    waiting = list(replies)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def verdicts(data):
    return [found["passed"] for found in data["cases"][0]["expectations"]]


def evidence(data):
    return "\n".join(found["evidence"] for found in data["cases"][0]["expectations"])


@ALL
def test_the_user_saw_more_than_the_last_message_and_reading_a_skill_loads_it(lab, agent):
    output = {"contains": ["Dear Ada"], "not_contains": ["hunter2"], "matches": [r"^\{"]}
    greeter(
        lab, trigger("Greet", output=output | {"format": "json"}), body="Invoke the signer skill.\n"
    )
    links = "Use [the style](../_shared/style.md), ../../docs/tone.md and ../../settings.json.\n"
    lab.skill("signer", "Sign a card. Use for signatures.", body=links)
    lab.skill("stranger", "STRANGER-SKILL")
    lab.write("skills/_shared/style.md", "STYLE-TEXT")
    lab.write("docs/tone.md", "TONE-TEXT")
    lab.write("settings.json", "{}")
    lab.commit()
    folder = SKILLS_DIRS[agent]
    own = f"{folder}/greeter"
    lab.agent = in_turn(
        shell(f"cat {own}/*.md") if agent == "codex" else read(f"{own}/SKILL.md"),
        load("signer"),
        [read(f"{folder}/signer/{path}") for path in ("../_shared/style.md", "../../docs/tone.md")],
        ["Dear Ada, the password is hunter2.", write("card.txt", "A card")],
        '{"saved": true}',
    )

    status, data = report(lab, agent)

    assert status == 1
    assert {found["text"]: found["passed"] for found in data["cases"][0]["expectations"]} == {
        "Loads `greeter`": True,
        "The answer contains `Dear Ada`": True,
        "The answer does not contain `hunter2`": False,
        "The answer has the format `json`": True,
        "The answer matches `^\\{`": True,
    }
    assert transcript(lab)["skills"] == ["greeter", "signer"]
    results = str([call["output"] for call in calls(lab)])
    assert "STYLE-TEXT" in results
    assert "TONE-TEXT" in results
    assert [call["round"] for call in calls(lab)] == [1, 2, 3, 3, 4]
    assert "STRANGER-SKILL" not in lab.agent_requests[0].text
    assert "`signer` links to what is not installed" in evidence(data)
    assert "`../../settings.json`" in evidence(data)


@pytest.mark.parametrize(("agent", "status"), [("claude-code", "pass"), ("codex", "error")])
def test_an_answer_at_the_limit_on_tokens_is_continued_or_has_no_verdict(lab, agent, status):
    greeter(lab, {"prompt": "Greet", "output": {"contains": ["Dear Ada"], "format": "json"}})
    lab.agent = in_turn(Cut('{"card": "Dear A'), 'da"}')

    assert statuses(report(lab, agent)[1]) == [status]


def test_a_plugins_skill_has_the_plugins_files_and_no_others(lab):
    body = "Read ${CLAUDE_PLUGIN_ROOT}/data/list.txt, ../../../notes.md and ../../../../far.md.\n"
    lab.skill("greeter", "Greet. Use for greetings.", body=body, under="ops/skills/cards")
    lab.write("ops/.claude-plugin/plugin.json", {"name": "ops", "skills": "./skills/cards"})
    lab.write("ops/skills/cards/greeter/tests/evals.json", {"evals": [{"id": 1, **says("Done")}]})
    for name in ("ops/data/list.txt", "ops/notes.md", "far.md"):
        lab.write(name, f"TEXT of {name}")
    lab.commit()
    root = ".claude/plugins-under-test/ops"
    lab.script([read(f"{root}/data/list.txt"), read(f"{root}/notes.md")], "Done.")

    result = lab.run("test", "greeter", "--agent", "claude-code")

    assert result.status == 0
    assert "TEXT of ops/data/list.txt" in lab.agent_requests[-1].text
    assert "TEXT of ops/notes.md" in lab.agent_requests[-1].text
    assert "since it is outside the plugin: `../../../../far.md`" in result.err


@ALL
def test_a_subagents_work_is_marked_and_judged_and_is_no_turn_of_the_agents(lab, agent):
    flow = {"expected_tools": ["agent", "bash(echo inner-3)"]}
    greeter(lab, task("It finds `FINDING`", flow=flow, output={"not_contains": ["FINDING"]}))
    finish = native("complete_task", {"result": {"response": "FINDING"}})
    inner = in_turn(
        *(shell(f"echo inner-{number}") for number in (1, 2, 3)),
        finish if agent == "gemini" else "FINDING",
    )

    def reply(request):
        if "Greet the visitor" not in request.text:
            return inner(request)
        if request.step == 2 and agent == "codex":
            target = re.search(r'agent_id":"([\w-]+)', request.text)[1]
            return native("multi_agent_v1.wait_agent", {"targets": [target]})
        first = [load("greeter"), delegate("Look it up")]
        return first[request.step] if request.step < 2 and not request.turn else "Done."

    lab.agent = reply

    status, data = report(lab, agent, "--allow", "shell,agents", "--max-turns", "3")

    assert status == 0, data
    theirs = [call for call in calls(lab) if call.get("by_subagent")]
    assert [call["output"].strip() for call in theirs] == ["inner-1", "inner-2", "inner-3"]
    assert {"role": "subagent", "text": "FINDING"} in transcript(lab)["steps"]
    record, _ = asked(lab.judge_requests[0])
    assert {"subagent_report": "FINDING"} in record
    assert sum("subagent_tool_call" in entry for entry in record) == 3
    assert transcript(lab)["usage"]["input_tokens"] == TOKENS_IN * len(lab.agent_requests)
    assert "by a sub-agent" in stored(lab, "**/transcript.md")[0].read_text()


@ALL
def test_the_window_of_a_trigger_counts_rounds(lab, agent):
    greeter(lab, trigger("Greet the visitor"))
    look = [read(f"{number}.txt") for number in range(5)]
    lab.script(look, look, load("greeter"), "Done.")

    assert report(lab, agent, "--trigger-window", "3")[0] == 0


@BOTH
def test_a_load_after_the_window_is_too_late(lab, agent):
    greeter(lab, trigger("Greet the visitor"))
    lab.script(read("a.txt"), read("b.txt"), load("greeter"), "Done.")

    status, data = report(lab, agent, "--trigger-window", "2")

    assert status == 1
    assert "Loaded no skill in its first 2 rounds of tool calls" in evidence(data)


@pytest.mark.parametrize("agent", ["claude-code", "gemini", "opencode"])
def test_a_failure_for_want_of_the_shell_names_the_flag(lab, agent):
    greeter(lab)
    case = {"skill": "../skills/greeter", "input": "Count"}
    lab.write(
        "tests/a.skilltest.yaml",
        json.dumps(case | {"evals": [{"type": "output", "contains": ["42", "sum"]}]}),
    )
    tries = [shell("echo $((6 * 7))")] if agent != "opencode" else []
    lab.script(load("greeter"), *tries, "I cannot.")

    result = lab.run("test", "tests/a.skilltest.yaml", "--agent", agent)

    assert result.status == 1
    said = " ".join(result.out.split())
    assert ("was refused `bash(echo" if tries else "was not offered a shell") in said
    assert said.count("`--allow shell` (the setting `allow`) grants it, as pytest does") == 1


def test_a_command_that_codexs_sandbox_stops_names_the_flag(lab):
    greeter(lab, says("Committed"))
    lab.script(shell("git commit --allow-empty -m Card"), "I cannot.")

    assert "`--allow shell`" in evidence(report(lab, "codex")[1])


@pytest.mark.parametrize(
    ("agent", "tool", "cause"),
    [
        ("claude-code", "agent", "`--allow agents`"),
        ("claude-code", "WebSearch", "`--allow web`"),
        ("claude-code", "todo", "never offered"),
        ("claude-code", "mcp__mail__send", "never offered"),
        ("codex", "web_fetch", "never offered"),
        ("codex", "agent", "`--allow agents`"),
        ("gemini", "bash(git status)", "`--allow shell`"),
        ("opencode", "web_search", "`--allow web`"),
    ],
)
def test_a_case_that_expects_a_tool_that_is_not_offered_is_not_paid_for(lab, agent, tool, cause):
    greeter(lab, says("Done", flow={"expected_tools": ["read", tool]}))

    status, data = report(lab, agent)

    assert status == 3
    assert cause in data["cases"][0]["error"]["message"]
    assert lab.model.requests == []


def test_opencode_is_offered_what_a_case_may_expect_of_it(lab):
    greeter(lab, says("Done"))

    report(lab, "opencode", "--allow", "web")

    assert {"websearch", "webfetch", "todowrite"} <= lab.agent_requests[0].tools


def judged(*quotes):
    entries = [{"quote": quote, "reason": "So.", "value": True} for quote in quotes]
    return json.dumps({"verdicts": {str(at): entry for at, entry in enumerate(entries, 1)}})


def test_a_quote_that_skips_a_line_or_cannot_exist_is_no_fault(lab):
    greeter(lab, task("It greets", "It does not mention the price", "It never swears"))
    lab.script("Dear Ada,\nthe lamp is lit\nand you are welcome")
    lab.judge = lambda request: judged("Dear Ada,\nand you are welcome", "", "N/A")

    assert report(lab, "claude-code")[0] == 0
    assert len(lab.judge_requests) == 1


@pytest.mark.parametrize("reply", [judged("Dear Ada", "N/A"), Status(400)], ids=["quote", "down"])
def test_a_fault_of_the_judge_hides_no_failure(lab, reply):
    greeter(lab, task("It greets", "It is warm", output={"contains": ["Goodbye"]}))
    lab.script("Dear Ada")
    honest, lab.judge = lab.judge, lambda request: reply

    _, data = report(lab, "claude-code")

    assert statuses(data) == ["fail"]
    grading = json.loads(stored(lab, "**/grading.json")[0].read_text())
    is_down = isinstance(reply, Status)
    assert grading["undecided"] == (["It greets", "It is warm"] if is_down else ["It is warm"])
    kept = [json.loads(path.read_text())["replies"] for path in stored(lab, "**/judge.json")]
    assert kept == ([] if is_down else [[reply, reply]])
    lab.judge = honest
    assert sorted(verdicts(report(lab, "claude-code", "--resume")[1])) == [False, True, True]
    assert len(lab.agent_requests) == 1
