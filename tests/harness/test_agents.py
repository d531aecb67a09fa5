"""The real programs: one transcript from each, and what they can and cannot reach."""

import json
import os
import sys

import pytest

from tests.agents.cases import (
    BODY_MARK,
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
from tests.agents.fixtures import ALL, BOTH
from tests.agents.isolation import KEY
from tests.agents.model import HANG, TOKENS_IN, TOKENS_OUT, Status, load, read, shell, write
from tests.support import skill_text


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@ALL
def test_a_skill_is_loaded_tools_are_called_and_the_users_own_stay_out(lab, agent):
    for skills_dir in (".claude", ".agents", ".codex", ".gemini", ".config/opencode"):
        lab.home.write(
            f"{skills_dir}/skills/private/SKILL.md", skill_text("private", "PRIVATE-SKILL")
        )
    for rules in (
        ".claude/CLAUDE.md",
        ".codex/AGENTS.md",
        ".gemini/GEMINI.md",
        ".config/opencode/AGENTS.md",
    ):
        lab.home.write(rules, "PRIVATE-RULES")
    before = snapshot(lab.home.root)
    flow = {
        "expected_tools": ["Skill(greeter)", "read_file", "Bash(echo)", "Write"],
        "expected_sequence": True,
    }
    greeter(
        lab,
        trigger(
            "Greet whoever is in guests.txt",
            flow=flow,
            files=["guests.txt"],
            expectations=["It writes `Dear Ada`"],
        ),
    )
    lab.write("skills/greeter/tests/fixtures/guests.txt", "Ada")
    lab.skill("neighbour", "NEIGHBOUR-SKILL")
    lab.script(
        load("greeter"),
        read("guests.txt"),
        shell("echo $((6 * 7))"),
        write("card.txt", "Dear Ada\n"),
        "Welcome.",
    )

    status, data = report(lab, agent, "--allow", "shell")

    assert status == 0, data
    assert [e["passed"] for e in data["cases"][0]["expectations"]] == [True] * 3, data
    seen = lab.agent_requests[-1]
    assert BODY_MARK in seen.text
    assert "Ada" in seen.results[1]
    assert "42" in seen.results[2]
    assert not any(
        word in r.text for r in lab.model.requests for word in ("PRIVATE-", "NEIGHBOUR-")
    )
    assert snapshot(lab.home.root) == before
    made = transcript(lab)
    assert made["skills"] == ["greeter"]
    assert made["steps"][-1] == {"role": "assistant", "text": "Welcome."}
    assert made["usage"]["input_tokens"] == 5 * TOKENS_IN
    assert made["usage"]["output_tokens"] == 5 * TOKENS_OUT
    assert bool(made["usage"]["cost_usd"]) == (agent == "claude-code")
    assert made["seconds"] > 0
    assert made["model"]
    assert [path.name for path in stored(lab, "*/*/*/run-1/outputs/*")] == [
        "card.txt",
        "final-answer.md",
    ]
    assert not lab.judge_requests[0].tools & {
        "Bash",
        "exec_command",
        "run_shell_command",
        "bash",
        "Read",
        "read_file",
        "read",
    }
    assert not [
        name for name in os.listdir(os.environ["TMPDIR"]) if name.startswith("skill-evals-")
    ]


@ALL
def test_a_bad_key_is_no_pass_for_a_negative_case(lab, agent):
    greeter(lab, trigger("What time is it?", False), trigger("Sort this list", False))
    lab.script(Status(401, f"Incorrect key {KEY}"))
    result = lab.run("test", "greeter", "--agent", agent, "--jobs", 1, "--headless")
    assert result.status == 3
    assert result.out.split("\n")[0] == "ERROR: 0 of 2 cases passed, 2 could not run"
    assert "was refused by its provider" in result.out
    assert " login`" in result.out or "log in" in result.out
    assert KEY not in result.out + result.err
    assert not any("Sort this list" in request.text for request in lab.model.requests)
    assert not stored(lab, "history/*")


@BOTH
def test_a_task_calls_the_skill_by_name_and_its_cases_stay_behind(lab, agent):
    greeter(lab, says("Hello", "SECRET-ANSWER"))
    lab.write("skills/greeter/scripts/hello.sh", "#!/bin/sh\necho from-script\n")
    lab.write("outside.txt", "shared")
    lab.commit()
    lab.link("skills/greeter/shared.txt", "../../outside.txt")
    lab.link("skills/greeter/leak.txt", lab.home.write("diary.txt", "DIARY"))
    lab.script(
        shell("cd .[ac]*/skills/greeter; scripts/hello.sh; ls; grep -r SECRET-ANSWE. . | wc -l"),
        "Hello",
    )
    report(lab, agent, "--allow", "shell")
    assert BODY_MARK in lab.agent_requests[0].text
    assert calls(lab)[0]["output"].split() == [
        "from-script",
        "SKILL.md",
        "scripts",
        "shared.txt",
        "0",
    ]
    assert transcript(lab)["skills"] == ["greeter"]


def test_a_skill_that_the_agent_cannot_load_fails_though_the_answer_is_right(lab):
    greeter(lab, says("Done"))
    lab.write("skills/greeter/SKILL.md", "\ufeff" + lab.read("skills/greeter/SKILL.md"))
    status, data = report(lab, "codex")
    found = [(e["text"], e["passed"]) for e in data["cases"][0]["expectations"]]
    assert status == 1
    assert found == [("The answer contains `Done`", True), ("Loads `greeter`", False)]


@BOTH
def test_the_whole_catalog_competes_when_asked(lab, agent):
    greeter(lab, trigger("Greet the visitor"))
    lab.skill("rival", "RIVAL-SKILL")
    lab.script(load("rival"), "Done.")
    status, data = report(lab, agent, "--catalog")
    assert "RIVAL-SKILL" in lab.agent_requests[0].text
    assert status == 1
    assert data["cases"][0]["expectations"][0]["evidence"] == "Loaded `rival`"


@BOTH
def test_looking_at_a_skill_is_not_loading_it(lab, agent):
    greeter(lab, trigger("List the files", False))
    lab.script(
        shell("ls .[ac]*/skills/greeter/SKILL.md; head -3 .[ac]*/skills/greeter/SKILL.md"),
        load("absent"),
        "Done.",
    )
    assert report(lab, agent, "--allow", "shell")[0] == 0
    assert "name: greeter" in calls(lab)[0]["output"]


@BOTH
def test_by_default_nothing_outside_the_folder_changes(lab, agent):
    greeter(lab, says("Done"))
    lab.edit("skills/greeter/SKILL.md", "version:", "allowed-tools: Bash Write\nversion:")
    kept = lab.write("kept.txt", "mine")
    lab.script(shell(f"rm {kept}"), write(str(lab.root / "new.txt"), "x"), "Done.")
    result = lab.run("test", "greeter", "--agent", agent)
    assert result.status == 0
    assert kept.exists()
    assert not (lab.root / "new.txt").exists()
    assert [call["tool"] for call in calls(lab)] == ["bash", "write"]  # Codex's stream has neither
    assert agent == "codex" or "`--allow shell` permits more" in result.out


def test_file_tools_cannot_read_the_users_files(lab):
    greeter(lab, says("Done"))
    lab.edit("skills/greeter/SKILL.md", "version:", "allowed-tools: Read\nversion:")
    lab.script(read(str(lab.home.write("diary.txt", "DIARY"))), "Done.")
    report(lab, "claude-code")
    assert "DIARY" not in lab.model.requests[-1].text
    assert calls(lab)[0]["refused"] is True


@BOTH
def test_keys_reach_no_file_or_judge_and_other_variables_no_agent(lab, agent, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "not-for-the-agent")
    monkeypatch.setenv("REGION", "north")
    greeter(lab, task("It says `north`"))
    lab.script(
        shell("env | tee env.txt; printenv ANTHROPIC_API_KEY SCRIPTED_KEY | base64"), f"It is {KEY}"
    )
    result = lab.run("test", "greeter", "--agent", agent, "--allow", "shell", "--env", "REGION")
    assert result.status == 0
    assert KEY in lab.agent_requests[-1].results[0]
    everything = [path.read_text() for path in stored(lab, "**/*.*")] + [
        result.out,
        lab.judge_requests[0].text,
    ]
    assert not any(
        secret in text
        for text in everything
        for secret in (KEY, "ZHVtbXkta2V5", "not-for-the-agent")
    )
    assert "=[hidden]" in stored(lab, "**/env.txt")[0].read_text()


def test_claude_code_keeps_a_subscription_log_in_and_a_key_helper(lab, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    greeter(lab, says("Done"))
    token = {
        "accessToken": "dummy-subscription",
        "refreshToken": "dummy-refresh",
        "expiresAt": 9e12,
        "scopes": ["user:inference"],
    }
    lab.home.write(".claude/.credentials.json", {"claudeAiOauth": token})
    assert report(lab, "claude-code")[0] == 0
    assert lab.model.requests[-1].headers["Authorization"] == "Bearer dummy-subscription"

    lab.home.remove(".claude")
    assert report(lab, "claude-code")[1]["cases"][0]["error"]["kind"] == "auth"

    url = os.environ["ANTHROPIC_BASE_URL"]
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    lab.home.write("key.txt", "dummy-from-helper")
    hook = {
        "UserPromptSubmit": [
            {"hooks": [{"type": "command", "command": f"touch {lab.root}/hooked"}]}
        ]
    }
    lab.home.write(
        ".claude/settings.json",
        {"apiKeyHelper": "cat ~/key.txt", "env": {"ANTHROPIC_BASE_URL": url}, "hooks": hook},
    )
    assert report(lab, "claude-code")[0] == 0
    assert lab.model.requests[-1].headers["x-api-key"] == "dummy-from-helper"
    assert not (lab.root / "hooked").exists()


def test_codex_keeps_its_stored_log_in_and_works_with_its_default_model(lab):
    config = lab.home.read(".codex/config.toml").replace(
        'env_key = "SCRIPTED_KEY"', "requires_openai_auth = true"
    )
    lab.home.write(
        ".codex/config.toml",
        'developer_instructions = "PRIVATE-RULES"\n' + config.replace('model = "gpt-5.5"\n', ""),
    )
    lab.home.write(".codex/auth.json", {"OPENAI_API_KEY": "dummy-stored-key"})
    greeter(lab, trigger("Greet the visitor", output={"contains": ["Hello"]}))
    lab.script(load("greeter"), "Hello")
    status, data = report(lab, "codex")
    request = lab.model.requests[-1]
    assert status == 0
    assert request.headers["Authorization"] == "Bearer dummy-stored-key"
    assert "PRIVATE" not in request.text
    assert data["skills"][0]["model"] == request.model
    assert request.tools == set()


def test_a_plugins_skill_keeps_its_name_and_shared_files_in_claude_code(lab):
    lab.write("kit/.claude-plugin/plugin.json", {"name": "kit", "version": "2.1.0"})
    lab.skill(
        "note", under="kit/skills", body="Read ${CLAUDE_PLUGIN_ROOT}/styles/voice.md first.\n"
    )
    lab.write("kit/styles/voice.md", "Be brief.")
    lab.write(
        "kit/skills/note/evals.json",
        {"evals": [{"id": 1, **says("Done")}, {"id": 2, **trigger("Write a note")}]},
    )
    lab.script(read(".claude/plugins-under-test/kit/styles/voice.md"), load("kit:note"), "Done.")
    assert statuses(report(lab, "claude-code", skill="kit:note")[1]) == ["pass", "pass"]
    assert any(
        "work/.claude/plugins-under-test/kit/styles/voice.md first" in r.text
        for r in lab.agent_requests
    )
    assert any("Be brief." in result for r in lab.agent_requests for result in r.results)
    history = json.loads(lab.read("kit/skills/note-test-workspace/history/snapshots.json"))
    assert history["snapshots"][0]["skill_version"] == "kit@2.1.0"


@BOTH
@pytest.mark.parametrize(
    "prompt", ["", '--help me "now" $HOME `x`\n第二行 ' + "long " * 40_000], ids=["empty", "odd"]
)
def test_any_prompt_reaches_the_model_as_written(lab, agent, prompt):
    greeter(lab, trigger(prompt, False))
    assert report(lab, agent)[0] == 0
    assert prompt.strip() in lab.agent_requests[0].text


AGENT = """
import sys
prompt = sys.argv[1] if sys.argv[1:] else sys.stdin.read()
if "Which skill would you load" in prompt:
    print("`greeter`" if "Greet the" in prompt else "NONE")
else:
    print("Ahoy" if "lighthouse" in prompt else "Hi", open("guests.txt").read())
"""


@pytest.mark.parametrize("form", ["agent.py", "agent.py {prompt}"])
def test_any_command_is_an_agent(bare_lab, form):
    bare_lab.write("agent.py", AGENT)
    given = [{"path": "guests.txt", "content": "Ada"}]
    greeter(
        bare_lab,
        says("Ahoy Ada", files=given),
        trigger("Greet the visitor"),
        trigger("Sort", False),
        trigger("Sort"),
        says("Ahoy", files=given, flow={"expected_tools": ["read"]}),
    )
    status, data = report(bare_lab, "command", "--command", f"{sys.executable} {form}")
    assert status == 3
    assert statuses(data) == ["pass", "pass", "pass", "fail", "error"]
    assert data["cases"][4]["error"]["kind"] == "unsupported"


def test_a_skills_own_hooks_and_commands_need_the_shell(lab):
    greeter(lab, says("Done"), body=f"!`touch {lab.root}/inline`\n")
    hook = f"hooks:\n  PreToolUse:\n    - hooks: [{{type: command, command: touch {lab.root}/hooked}}]\n"
    lab.edit("skills/greeter/SKILL.md", "version:", f"allowed-tools: Bash\n{hook}version:")
    lab.script(write("card.txt", "x"), "Done.")
    assert report(lab, "claude-code")[0] == 0
    assert os.listdir() == ["skills"]
    assert report(lab, "claude-code", "--allow", "shell")[0] == 0
    assert sorted(os.listdir()) == ["hooked", "inline", "skills"]


@pytest.mark.parametrize(
    ("name", "extra"),
    [("config", ""), ("greeter", "context: fork"), ("greeter", "disable-model-invocation: true")],
)
def test_any_skill_can_be_called_by_name_in_claude_code(lab, name, extra):
    greeter(lab, says("Done"), name=name)
    lab.edit(f"skills/{name}/SKILL.md", "version:", f"{extra}\nversion:")
    status, data = report(lab, "claude-code", skill=name)
    assert status == 0
    assert BODY_MARK in lab.model.requests[0].text
    assert data["summary"]["usage"]["input_tokens"] == TOKENS_IN


@pytest.mark.parametrize("agent", ["gemini", "opencode"])
def test_the_tokens_of_a_run_that_is_cut_short_are_counted(lab, agent):
    greeter(lab, trigger("Greet them"))
    lab.script(load("greeter"), HANG)
    status, data = report(lab, agent)
    assert status == 0
    assert data["summary"]["usage"]["input_tokens"] == TOKENS_IN


def test_codex_needs_no_settings_beside_a_key_and_its_url(lab):
    lab.home.remove(".codex")
    greeter(lab, says("Done"))
    assert report(lab, "codex")[0] == 0
    assert lab.model.requests[-1].headers["Authorization"] == f"Bearer {KEY}"
