import random

import pytest

from skill_evals.lint.rule import example
from skill_evals.lint.rules.grants.entries import split_entries

FILE = "skills/pdf-forms/SKILL.md"


def lint(project, tools, body="", *words):
    project.write(FILE, example(f"allowed-tools: {tools}", body=body))
    return project.data("lint", *words)


@pytest.mark.parametrize(
    ("tools", "says"),
    [
        ("Read bash", "Write `Bash`."),
        ("Websearch", "Write `WebSearch`."),
        ("'*'", "wildcard"),
        ("mcp__*", "wildcard"),
        ("Read|Grep", "one entry"),
        ("Read; Grep", "one entry"),
        ("|\n  Read\n  Grep", "one entry"),
        ("Bash(ls *)Bash(git *)", "one entry"),
        ("Bash(git *).", "one entry"),
        ("Bash:git", "one entry"),
        ("Bash(git * Read", "never closes"),
        ("Bash(git * Bash(ls *)", "first bracket"),
        ("Bash(git:*, npm:*)", "several patterns"),
        ("Bash(git:* push)", "colon"),
        ("Bash(git:diff:*)", "colon"),
        ("Bash({baseDir}/run.sh *)", "not filled in"),
        ("Write(docs/**)", "`Edit(docs/**)`"),
        ("WebFetch(example.com)", "domain"),
    ],
)
def test_an_entry_that_grants_nothing(project, tools, says):
    [finding] = lint(project, tools).findings
    assert finding["rule"] == "grant-invalid"
    assert says in f"{finding['message']} {finding['fix']}"


@pytest.mark.parametrize(
    "tools",
    [
        "Read, Grep Glob,Bash(git add *), Task, TodoWrite, MultiEdit",
        "[Read, 'Bash(npm run test:*)', 'Bash(npm run test:unit)', 'Bash(ls*)', 'Bash(*)']",
        "\n  - Bash (for the tests)\n  - Agent(a:b, a:c)",
        "mcp__github__* mcp__github__get_* mcp__db Read(./a) WebFetch(domain:*.example.com)",
        'Bash(python3 "${CLAUDE_SKILL_DIR}/a.py" *) Bash(echo $(date))',
        "ask_user sql Azure MCP/documentation shell(git:*) read_file edit/editFiles",
        "Bash bash",
    ],
)
def test_entries_that_work_or_are_another_agents(project, tools):
    assert lint(project, tools).findings == []


def test_a_skill_for_another_agent_may_use_its_names(project):
    project.write(f".github/{FILE}", example("allowed-tools: bash read"))
    assert project.data("lint").findings == []


@pytest.mark.parametrize("tools", ["Read Bash (git *)", "[Read, Bash (git:*)]", "Read Bash()"])
def test_an_entry_that_grants_everything(project, tools):
    [finding] = lint(project, tools).findings
    assert finding["rule"] == "grant-too-wide"
    assert finding["column"] == len("allowed-tools: ") + tools.index("Bash") + 1


def test_splitting_gives_back_the_entries_that_were_joined():
    rng = random.Random(14)
    for _ in range(300):
        patterns = ("".join(rng.choices("a ,*:|", k=rng.randrange(6))) for _ in range(4))
        entries = [rng.choice(["Read", f"Bash({pattern})"]) for pattern in patterns]
        text = "".join(entry + rng.choice([" ", ",", ", ", "  "]) for entry in entries)
        assert split_entries(text) == entries


@pytest.mark.parametrize(
    ("tools", "command", "missing"),
    [
        ("Read", "gh pr view --json title", "gh pr view"),
        ("Bash(gh pr diff *)", "gh pr view", "gh pr view"),
        ("Bash(gh pr view)", "gh pr view 12", "gh pr view"),
        ("Bash(gh *)", "gh pr view | python3 -m json.tool", "python3"),
        ("Read", "git status && git fetch", "git fetch"),
        ("Read", "sh ${CLAUDE_SKILL_DIR}/SKILL.md", "sh ${CLAUDE_SKILL_DIR}/SKILL.md"),
        ("Bash", "gh pr view", None),
        ("Bash(gh:*)", "timeout 5 gh pr view 2>&1 | head -5 || echo 'a; b'", None),
        ("Read", "git log -3 2>/dev/null; ls; node --version; command -v gh", None),
    ],
)
def test_commands_at_load_time(project, tools, command, missing):
    for body in (f"Now: !`{command}`", f"```!\n{command}\n```"):
        fixes = [finding["fix"] for finding in lint(project, tools, body).findings]
        assert fixes == ([f"Add `Bash({missing} *)` to `allowed-tools`."] if missing else [])


def test_a_projects_settings_grant_its_own_skills_commands(project):
    project.write(f".claude/{FILE}", example(body="Now: !`gh pr view`"))
    assert project.data("lint").rules == ["command-not-granted"]
    project.write(".claude/settings.json", {"permissions": {"allow": ["Bash(gh *)"]}})
    assert project.data("lint").rules == []


@pytest.mark.parametrize(
    ("manifest", "path", "servers"),
    [
        ({}, ".mcp.json", {"mcpServers": {"db": {}}}),
        ({}, ".mcp.json", {"db": {}}),
        ({"mcpServers": "./servers.json"}, "servers.json", {"mcpServers": {"db": {}}}),
        ({"mcpServers": {"db": {}}}, "unused.json", {}),
    ],
)
def test_a_plugins_own_server_needs_its_prefix(project, manifest, path, servers):
    project.write(".claude-plugin/plugin.json", {"name": "forms", **manifest})
    project.write(path, servers)
    [finding] = lint(project, "mcp__db__query mcp__db__list mcp__github__*").findings
    assert finding["fix"] == "Write `mcp__plugin_forms_db` in its place."
    assert lint(project, "mcp__db__query mcp__plugin_forms_db__query").findings == []


@pytest.mark.parametrize(("folder", "rules"), [(".kiro", []), (".claude", ["grant-invalid"])])
def test_a_copy_in_another_agents_folder_has_that_agents_tools(project, folder, rules):
    project.write(".claude-plugin/plugin.json", {"name": "p"})
    project.write(f"{folder}/{FILE}", example("allowed-tools: shell read"))
    assert project.data("lint").rules == rules
