"""Severity, scope and silence of the rules on plugins."""

import json
import random

import pytest

from tests.plugins.cases import CLAUDE, CODEX, MARKETPLACE, NAMED, marketplace, page

CURSOR = ".cursor-plugin/plugin.json"
GEMINI = "gemini-extension.json"
BROKEN = page("name: a", "description: Reviews", "as here")


def found(project, *words):
    return [(f["rule"], f["severity"]) for f in project.data("lint", *words).findings]


def entry(name, **more):
    return {"name": name, "source": f"./plugins/{name}", **more}


@pytest.fixture
def market(project):
    """A sound marketplace with the plugins `a` and `b`, of which `b` has no skill."""
    project.skill("tea", under="plugins/a/skills")
    for name in "ab":
        project.write(f"plugins/{name}/{CLAUDE}", {"name": name, "version": "1.0.0"})
    project.write(MARKETPLACE, marketplace(entry("a"), entry("b")))
    project.commit()
    assert found(project) == []
    return project


@pytest.mark.parametrize(
    ("path", "content", "rule", "severity"),
    [
        (CLAUDE, {"name": "a", "keywords": "b"}, "manifest-refused", "warning"),
        (CODEX, {"name": "a", "keywords": "b"}, "manifest-refused", "error"),
        (CODEX, {"name": "a", "interface": {"logo": "./x.png"}}, "plugin-path-broken", "warning"),
        (CURSOR, {"name": "Tea"}, "manifest-refused", "warning"),
        (CURSOR, {"version": "1.0.0"}, "manifest-refused", "error"),
        (CURSOR, {"name": "a", "colour": 1}, "manifest-refused", "warning"),
        (CURSOR, {"name": "a", "rules": "rules/*.mdc"}, "plugin-path-broken", "error"),
        (CURSOR, {"name": "a", "skills": "skills/*/SKILL.md"}, None, None),
        (GEMINI, {"name": "a"}, "manifest-refused", "error"),
        (GEMINI, {"name": "a_b", "version": "1"}, "manifest-refused", "error"),
        (
            GEMINI,
            {"name": "a", "version": "1", "contextFileName": "G"},
            "plugin-path-broken",
            "error",
        ),
        (".plugin/plugin.json", {"name": "a", "agents": "gone"}, "plugin-path-broken", "error"),
        ("plugin.json", {"name": "a", "skills": ["gone"]}, "plugin-path-broken", "error"),
        ("marketplace.json", marketplace(entry("a")), "plugin-source-broken", "error"),
        (
            ".cursor-plugin/marketplace.json",
            marketplace(entry("a")),
            "plugin-source-broken",
            "error",
        ),
        (
            ".agents/plugins/marketplace.json",
            marketplace(entry("a", source={"source": "local", "path": "./gone"})),
            "plugin-source-broken",
            "error",
        ),
        (
            MARKETPLACE,
            marketplace(entry("a", source={"source": "github", "repo": "a/b"})),
            None,
            None,
        ),
        (f"templates/plugin/{CLAUDE}", {"name": "{{ name }}"}, None, None),
        (f"skills/tea/starter-kit/{CLAUDE}", {"name": "My plugin"}, None, None),
        ("skills/README.md", page("description: Our skills."), None, None),
        ("skills/_template.md", page("description: What it does."), None, None),
        ("docs/skills/coffee.md", page("description: A page of the site."), None, None),
        ("skills/tea/aux.md", "", "windows-file-name", "warning"),
        ("skills/tea/notes./a.md", "", "windows-file-name", "warning"),
        ("skills/tea/auxiliary.md", "", None, None),
        ("logs/10:30.txt", "", None, None),
    ],
)
def test_a_file_beside_a_sound_skill(project, path, content, rule, severity):
    project.skill("tea")
    project.commit()
    project.write(path, content)
    assert found(project) == ([(rule, severity)] if rule else [])


def test_names_that_differ_only_in_case(project):
    project.skill("tea")
    project.write("skills/tea/Notes.txt", "")
    if (project.root / "skills/tea/notes.txt").exists():
        pytest.skip("this disk keeps only one of them")
    project.write("skills/tea/notes.txt", "")
    assert found(project, "skills/tea/SKILL.md") == [("windows-file-name", "warning")]


def test_a_plugin_with_no_skill_is_checked_unless_another_is_named(market):
    market.write(f"plugins/b/{CLAUDE}", {"name": "b", "commands": "./gone"})
    assert found(market) == [("plugin-path-broken", "error")]
    assert found(market, "plugins/a") == []
    assert found(market, "--skills", "tea") == []


def test_a_named_skill_answers_for_its_own_entry_alone(market):
    market.write(MARKETPLACE, marketplace(entry("a", version="2.0.0"), entry("b"), entry("gone")))
    assert found(market, "plugins/a/skills/tea/SKILL.md") == [
        ("manifest-versions-differ", "warning")
    ]


@pytest.mark.parametrize(
    ("path", "content", "rule"),
    [
        ("plugins/b/agents/review.md", BROKEN, "component-frontmatter"),
        ("plugins/b/commands/b:go.md", "Go.", "windows-file-name"),
        ("plugins/a/skills/coffee.md", page("description: Brew."), "loose-skill-file"),
        (f"plugins/c/{CLAUDE}", {"name": "c"}, "plugin-unlisted"),
        (MARKETPLACE, marketplace(entry("a"), entry("b"), entry("c")), "plugin-source-broken"),
    ],
)
def test_the_hook_checks_a_file_that_belongs_to_no_skill(market, path, content, rule):
    market.write(path, content)
    market.git("add", "-A")
    assert market.data("lint", "--hook", path).rules == [rule]


def test_the_hook_sees_a_listed_plugin_deleted(market):
    market.git("rm", "-rq", "plugins/b")
    assert market.data("lint", "--hook").rules == ["plugin-source-broken"]


def test_a_dead_path_gets_a_hint_and_a_dead_link_is_called_one(market):
    market.link("plugins/c", "nowhere")
    market.write(MARKETPLACE, marketplace(entry("a"), entry("b", source="./b"), entry("c")))
    moved, linked = market.data("lint").findings
    assert moved["fix"] == "Did you mean `./plugins/b`?"
    assert "symbolic link that leads nowhere" in linked["message"]


@pytest.mark.parametrize(
    ("folder", "rules"),
    [("plugins/c", ["plugin-unlisted"]), ("plugins/example-plugin", []), ("examples/c", [])],
)
def test_skills_that_no_entry_ships(market, folder, rules):
    market.skill("coffee", under=f"{folder}/skills")
    assert market.data("lint").rules == rules


def test_a_generated_path_to_no_skills_harms_nobody(market):
    market.write(f"plugins/b/{CODEX}", {"name": "b", "skills": "./skills/"})
    assert found(market) == []
    market.skill("coffee", under="plugins/b/skill")
    assert found(market, "--agent", "codex") == [("plugin-path-broken", "error")]


@pytest.mark.parametrize(
    ("folder", "description", "flags", "status"),
    [
        ("docs/templates/skill-template", "<fill in: what it does>", [], 0),
        ("template", "{{ description }}", [], 0),
        ("docs/templates/skill-template", "<fill in: what it does>", ["--profile", "contract"], 1),
        ("templates/invoices", "Writes invoices: any kind", [], 1),
        ("drafts/invoices", "<fill in: what it does>", [], 1),
        ("skills/skill-template", "<fill in: what it does>", [], 1),
        (".claude/skills/template", "<fill in: what it does>", [], 1),
    ],
)
def test_only_a_template_that_nothing_ships_passes(project, folder, description, flags, status):
    project.skill("tea")
    project.write(CLAUDE, {"name": "kitchen"})
    project.write(f"{folder}/SKILL.md", page("name: a", f"description: {description}"))
    result = project.data("lint", *flags)
    assert result.status == status
    assert f"{folder}/SKILL.md" in [finding["path"] for finding in result.findings]


@pytest.mark.parametrize("place", [CLAUDE, CODEX, CURSOR, GEMINI, "plugin.json", MARKETPLACE])
def test_no_value_of_any_key_is_a_crash(project, place):
    chance = random.Random(place)
    values = [None, 1, True, "", "\0", "./\0", "..", "/", "./*", "./" + "x" * 300, "\ud800"]
    values += [[], {}, [None], [{}], ["./skills", 1], {"source": []}, {"a": {"source": "./a"}}]
    keys = "name version source skills commands agents hooks dependencies interface strict policy"
    project.skill("tea")
    for _ in range(25):
        data = {"name": "a", "source": "./"}
        data |= {key: chance.choice(values) for key in chance.sample(keys.split(), 3)}
        if place == MARKETPLACE:
            data = marketplace(data, metadata={"pluginRoot": chance.choice(values)})
        project.write(place, json.dumps(data))
        assert project.run("lint").status in (0, 1), data


@pytest.mark.parametrize(
    ("folder", "version", "is_reported"),
    [
        ("templates/plugin", "{{VERSION}}", False),
        ("templates/plugin", '"1.0.0",', True),
        ("plugins/a", "{{VERSION}}", True),
    ],
)
def test_a_manifest_with_blanks_is_a_template_only_among_templates(
    market, folder, version, is_reported
):
    market.write(f"{folder}/{CLAUDE}", f'{{"name": "a", "version": {version}}}')
    assert found(market) == ([("manifest-unreadable", "error")] if is_reported else [])


@pytest.mark.parametrize(
    ("path", "text", "rule"),
    [
        ("commands/k.md", page("allowed-tools: Bash (git *)"), "grant-too-wide"),
        ("commands/k.md", page("allowed-tools: Read|Grep"), "grant-invalid"),
        ("commands/k.md", page("allowed-tools: mcp__db__query"), "mcp-prefix-missing"),
        ("commands/k.md", "Now: !`gh pr view`", "command-not-granted"),
        ("commands/k.md", "Go.\U000e0068\U000e0069", "hidden-text"),
        ("agents/g.md", page(*NAMED, "tools: Read, mcp__db__query"), "mcp-prefix-missing"),
        ("agents/g.md", page(*NAMED) + "\u202eGo.", "hidden-text"),
        (".claude-plugin/commands/k.md", "Go.", "skill-not-shipped"),
        (".claude-plugin/agents/g.md", page(*NAMED), "skill-not-shipped"),
    ],
)
def test_a_fault_in_a_command_or_an_agent(market, path, text, rule):
    market.write("plugins/b/.mcp.json", {"mcpServers": {"db": {"command": "db"}}})
    market.write(f"plugins/b/{path}", text)
    [finding] = market.data("lint").findings
    assert finding["rule"] == rule
    assert finding["path"] == f"plugins/b/{path}"
    assert found(market, "plugins/a") == []


def test_commands_beside_the_manifest_may_be_listed_in_it(market):
    market.write(f"plugins/b/{CLAUDE}", {"name": "b", "commands": "./.claude-plugin/commands"})
    market.write("plugins/b/.claude-plugin/commands/k.md", "Go.")
    assert found(market) == []


def test_a_loose_file_with_no_frontmatter_counts_unless_something_names_it(project):
    project.write(".claude/skills/jam.md", "# Jam\n\nBoil the fruit.\n")
    assert "move .claude/skills/jam.md to .claude/skills/jam/SKILL.md" in project.run("lint").err
    project.skill("tea", under=".claude/skills")
    assert found(project) == [("loose-skill-file", "warning")]
    project.write("CLAUDE.md", "For jam, read .claude/skills/jam.md.")
    assert found(project) == []
