"""What lint says of grants, hooks, variables and `openai.yaml`, held against the real programs.

Each test packs all its cases into one run of the program.
"""

import json
import os
import subprocess
import sys

from skill_evals.lint.rule import example
from tests.agents.model import load, native, read

# TOOL stands for a program of the case's own, so that no other case's grant covers it.
GRANTS = [
    *("Bash(TOOL *)", "Bash(TOOL:*)", "Bash(TOOL a b *)", "Read,Bash(TOOL*)", "[Bash(TOOL a:*)]"),
    *("Read", "Bash(TOOL)", "bash(TOOL *)", "'*'", "Read|Bash(TOOL *)", "Bash(x * Bash(TOOL *)"),
    *("Bash(TOOL:* b)", "Bash(TOOL:a:*)", "Bash(x:*, TOOL:*)", "|\n  Read\n  Bash(TOOL *)"),
]
COMMANDS = ["git status | head -1", "date; ls 2>/dev/null", "git fetch", "env", "mkdir new"]
RUN = {"type": "command", "command": "touch MARK"}
GROUPS = [
    {"hooks": [RUN]},
    {"hooks": [RUN | {"note": 1, "timeout": 5}], "matcher": "Edit, Read"},
    RUN,
    {"hooks": RUN},
    {"hooks": ["touch MARK"]},
    {"hooks": [{"command": "touch MARK"}]},
    *({"hooks": [RUN | more]} for more in ({"type": "shell"}, {"timeout": "5"}, {"once": "true"})),
    *({"hooks": [RUN | more]} for more in ({"shell": "zsh"}, {"args": "a"}, {"command": ["ls"]})),
    *({"hooks": [RUN], "matcher": m} for m in (["Read"], None, "read", "Read(a)", "Read Edit")),
]
HOOKS = [
    *({"PreToolUse": [group]} for group in GROUPS),
    {"preToolUse": [GROUPS[0]]},
    {"PostToolUse": [RUN]},
    {"PermissionRequest": [RUN]},
    {"hooks": {"PreToolUse": [GROUPS[0]]}},
]
VARIABLES = [
    *("${CLAUDE_PLUGIN_ROOT}", "$CLAUDE_PROJECT_DIR", "${CLAUDE_SKILL_DIR}"),
    *("${CLAUDE_PLUGIN_DATA}", "$CLAUDE_SESSION_ID", "$TOOL_INPUT"),
]
SETTINGS = [
    *("", "interface:", "interface: text", "interface: {display_name: 5, colour: [a]}"),
    *("interface: {display_name: [a]}", "interface: {icon_small: {a: b}}", "a: 1\na: 2"),
    *("interface: {default_prompt: a, default_prompt: a}", "dependencies: []"),
    *("dependencies: {tools: }", "dependencies: {tools: null}", "dependencies: {tools: [a]}"),
    *("dependencies: {tools: [{type: mcp, value: a}]}", "dependencies: {tools: [{url: [a]}]}"),
    *("dependencies: {tools: [{oauth: {callbackPort: a}}]}", "  products: [CODEX, atlas]"),
    *("  products: [Codex]", "  products: codex"),
]
SERVER = """import json, sys
results = {
    "initialize": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}},
                   "serverInfo": {"name": "db", "version": "1"}},
    "tools/list": {"tools": [{"name": n, "inputSchema": {"type": "object"}} for n in "ab"]},
}
for message in map(json.loads, sys.stdin):
    if message["method"] == "tools/call":
        open("called-" + message["params"]["name"], "w").close()
    if "id" in message:
        result = results.get(message["method"], {"content": []})
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
"""


def skill(lab, name, *fields, body="Text.", under=".claude/skills"):
    lab.write(f"{under}/{name}/SKILL.md", example(f"name: {name}", *fields, body=body))


def run(lab, *command):
    """All that the model was sent, by the end of the program's run."""
    environment = os.environ | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, check=True, env=environment
    )
    return lab.model.requests[-1].text


def claude(lab, *plugins):
    options = ("--permission-mode=default", "--allowedTools=Skill")
    return run(lab, "claude", "-p", "Go", *options, *(f"--plugin-dir={p}" for p in plugins))


def said_of(findings, folder):
    return " ".join(f["message"] for f in findings if f"{folder}/" in f["path"])


def test_a_skill_loads_just_when_lint_finds_its_command_granted(lab):
    lab.commit()
    cases = [(grant, "TOOL a b") for grant in GRANTS] + [("Read", c) for c in COMMANDS]
    cases.append(("Bash (other *)", "TOOL a b"))  # last, since it grants everything
    names = [f"case{number:02}" for number in range(len(cases))]
    for name, (grant, command) in zip(names, cases, strict=True):
        lab.write(f"../bin/{name}", "#!/bin/sh\n").chmod(0o755)
        body = f"Now: !`{command}` Loaded {name}.".replace("TOOL", name)
        skill(lab, name, f"allowed-tools: {grant}".replace("TOOL", name), body=body)
    findings = lab.data("lint").findings
    lab.script(list(map(load, names[:-1])), load(names[-1]), "Done.")
    sent = claude(lab)
    for name, case in zip(names, cases, strict=True):
        assert (f"Loaded {name}." in sent) == ("no grant" not in said_of(findings, name)), case
        assert not (f"Loaded {name}." in sent and "grant nothing" in said_of(findings, name)), case
    assert "approve every use" in said_of(findings, names[-1])


def test_hooks_are_lost_as_lint_says(lab):
    lab.commit()
    witness = {"PostToolBatch": [{"hooks": [RUN | {"command": "touch MARK-other"}]}]}
    names = [f"case{number:02}" for number in range(len(HOOKS))]
    for name, hooks in zip(names, HOOKS, strict=True):
        text = json.dumps(hooks | witness)
        skill(lab, name, "hooks: " + text.replace("MARK", f"ran-{name}"))
        skill(lab, "inner", under=f"p{name}/skills")
        lab.write(f"p{name}/.claude-plugin/plugin.json", {"name": f"p{name}"})
        lab.write(
            f"p{name}/hooks/hooks.json", f'{{"hooks": {text}}}'.replace("MARK", f"ran-p{name}")
        )
    for number, variable in enumerate(VARIABLES):
        handler = RUN | {"command": f'printf %s "{variable}" > value{number}'}
        skill(lab, f"var{number}", "hooks: " + json.dumps({"PreToolUse": [{"hooks": [handler]}]}))
    findings = [f for f in lab.data("lint").findings if f["rule"].startswith("hook")]
    loads = [*names, *(f"var{number}" for number in range(len(VARIABLES)))]
    lab.script(list(map(load, loads)), read(str(lab.write("a", "a"))), "Done.")
    sent = claude(lab, *(f"p{name}" for name in names))
    for name, hooks in zip(names, HOOKS, strict=True):
        of_skill = said_of(findings, f"skills/{name}")
        of_plugin = said_of(findings, f"p{name}")
        assert os.path.exists(f"ran-{name}") == (not of_skill), hooks
        assert os.path.exists(f"ran-p{name}") == (not of_plugin), hooks
        assert os.path.exists(f"ran-{name}-other") == ("none of" not in of_skill), hooks
        assert (f"p{name}:inner" in sent) == ("nothing of the plugin" not in of_plugin), hooks
    for number, variable in enumerate(VARIABLES):
        is_set = os.path.exists(f"value{number}") and lab.read(f"value{number}") != ""
        assert is_set == (not said_of(findings, f"var{number}")), variable


def test_a_plugins_tool_is_granted_only_under_its_prefix(lab):
    server = {"command": sys.executable, "args": [str(lab.write("server.py", SERVER))]}
    lab.write("p/.claude-plugin/plugin.json", {"name": "p", "mcpServers": {"db": server}})
    body = "Filled in: ${CLAUDE_SKILL_ROOT}/a $CLAUDE_SKILL_DIR/SKILL.md ${CLAUDE_SKILL_DIR}"
    skill(lab, "bare", "allowed-tools: mcp__db__a", body=body, under="p/skills")
    skill(lab, "full", "allowed-tools: mcp__plugin_p_db__b", under="p/skills")
    rules = lab.data("lint").rules
    calls = [native(f"mcp__plugin_p_db__{tool}", {}) for tool in "ab"]
    lab.script([load("p:bare"), load("p:full")], calls, "Done.")
    sent = claude(lab, "p")
    assert sorted(rules) == ["mcp-prefix-missing", "variable-unknown", "variable-unknown"]
    assert not os.path.exists("called-a")
    assert os.path.exists("called-b")
    assert "Filled in: ${CLAUDE_SKILL_ROOT}/a $CLAUDE_SKILL_DIR/SKILL.md /" in sent


def test_a_plugins_commands_and_agents_fare_as_its_skills_do(lab):
    server = {"command": sys.executable, "args": [str(lab.write("server.py", SERVER))]}
    lab.write("p/.claude-plugin/plugin.json", {"name": "p", "mcpServers": {"db": server}})
    skill(lab, "inner", under="p/skills")
    for name, tool in (("sound", "Bash"), ("faulty", "bash")):
        lab.write(f"../bin/{name}", "#!/bin/sh\n").chmod(0o755)
        text = f"---\ndescription: Go.\nallowed-tools: {tool}({name} *)\n---\n"
        lab.write(f"p/commands/{name}.md", f"{text}Now: !`{name} a` Loaded {name}.")
    tools = "tools: mcp__db__a, mcp__plugin_p_db__b"
    lab.write("p/agents/both.md", example("name: both", tools))
    lab.write("p/agents/bare.md", example("name: bare", "tools: Read, mcp__db__a"))
    told = {(f["rule"], os.path.basename(f["path"])) for f in lab.data("lint").findings}
    lab.script([load("p:sound"), load("p:faulty")], "Done.")
    sent = claude(lab, "p")
    assert "Loaded sound." in sent
    assert "Loaded faulty." not in sent
    lab.script("Done.")
    run(lab, "claude", "-p", "Go", "--plugin-dir=p", "--agent=p:both")
    offered = {tool["name"] for tool in lab.model.requests[-1].body["tools"]}
    assert "mcp__plugin_p_db__b" in offered
    assert "mcp__plugin_p_db__a" not in offered
    assert told == {
        ("grant-invalid", "faulty.md"),
        ("command-not-granted", "faulty.md"),
        ("mcp-prefix-missing", "bare.md"),
    }


def test_codex_drops_just_the_settings_that_lint_reports(lab):
    lab.commit()
    policy = "policy:\n  allow_implicit_invocation: false\n"
    files = [policy + more for more in SETTINGS]
    files += [policy.replace("false", value) for value in ("no", '"false"', "False")]
    files += [f"\ufeff{policy}", f"\ufeffinterface: {{}}\n{policy}", policy.encode("utf-16")]
    for number, content in enumerate(files):
        skill(lab, f"case{number:02}", under=".agents/skills")
        lab.write(f".agents/skills/case{number:02}/agents/openai.yaml", content)
    findings = [f for f in lab.data("lint").findings if f["rule"] == "openai-yaml-invalid"]
    sent = run(lab, "codex", "exec", "-c", "features.plugins=false", "Go")
    for number, content in enumerate(files):
        name = f"case{number:02}"
        assert (name in sent) == bool(said_of(findings, name)), content
