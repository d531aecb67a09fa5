"""Manifests and settings that cannot be used, faults that cannot be seen, and long bodies."""

import pytest

from skill_evals.lint.rule import example

FILE = "skills/pdf-forms/SKILL.md"
MARKET = ".claude-plugin/marketplace.json"


def findings(project, *words):
    return project.data("lint", *words).findings


@pytest.mark.parametrize(
    ("path", "content", "line", "says"),
    [
        (".codex-plugin/plugin.json", '{\n"name": "a",\n}', 2, "no comma after"),
        (".github/plugin/plugin.json", "[]", 1, "the top level is a list"),
        (".plugin/plugin.json", "", 1, "empty"),
        ("plugin.json", "{\n<<<<<<< HEAD\n}", 2, "merge conflict"),
        ("gemini-extension.json", '{\n\xa0"name": "a"}', 2, "no-break space"),
        ("other/.claude-plugin/plugin.json", {"name": "a", "version": [1]}, 3, "version is a list"),
        (".claude-plugin/plugin.json/file", "", 1, "a folder"),
        (".claude-plugin", "", 1, "no folder"),
        (".claude-plugin/Plugin.json", {}, 1, "agents look for `plugin.json`"),
        (".claude_plugin/plugin.json", {}, 1, "agents look in `.claude-plugin`"),
        (".agents/plugins/marketplace.json", {"plugin": []}, 1, "has no `plugins`"),
        (MARKET, {"plugins": {}}, 2, "plugins is an object"),
        (MARKET, {"plugins": ["./a"]}, 3, "plugins[0] is a string"),
        (MARKET, {"plugins": [{"sorce": "./a"}]}, 3, "has no `source`"),
    ],
)
def test_a_manifest_that_cannot_be_used(project, path, content, line, says):
    project.skill("a")
    project.write(path, content)
    [finding] = [f for f in findings(project) if f["rule"] == "manifest-unreadable"]
    assert path.startswith(finding["path"])
    assert finding["line"] == line
    assert says in finding["message"]


def test_other_programs_files_are_no_manifests(project):
    project.skill("a")
    for path in ("grafana/plugin.json", "data/marketplace.json", ".cline-plugin/plugin.json"):
        project.write(path, "// not JSON")
    project.write("tests/fixtures/bad/.claude-plugin/plugin.json", "{")
    remote = {"name": "a", "source": {"source": "github", "repo": "a/b"}}
    project.write(MARKET, {"name": "m", "owner": {"name": "Us"}, "plugins": [remote]})
    for name in ("plugins.json", "plugin.schema.json", "plugin.json.tmpl"):
        project.write(f".claude-plugin/{name}", "[]")
    assert findings(project) == []


@pytest.mark.parametrize(
    "words", [("p/skills/a",), ("--skills", "a"), ("--hook", "p/.claude-plugin/plugin.json")]
)
def test_a_part_of_the_catalog_is_checked_with_its_own_manifest(project, words):
    for plugin, skill in ("pa", "qb"):
        project.skill(skill, under=f"{plugin}/skills")
        project.write(f"{plugin}/.claude-plugin/plugin.json", "{")
    assert [f["path"] for f in findings(project, *words)] == ["p/.claude-plugin/plugin.json"]


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("openai.yml", "policy: {}", "not `openai.yaml`"),
        ("openai.yaml", "- a", "the file is a list"),
        ("openai.yaml", "policy: false", "`policy` is a boolean"),
        (
            "openai.yaml",
            "interface:\n  default_prompt: [a]",
            "`interface.default_prompt` is a list",
        ),
        ("openai.yaml", "dependencies:\n  tools: [a]", "`dependencies.tools[0]` is text"),
        ("openai.yaml", "policy:\n  products: [api]", "cannot be `api`"),
        ("openai.yaml", "policy: {}\npolicy: {}", "repeats line 1"),
        ("openai.yaml", "allow_implicit_invocation: false", "reads no key"),
        ("openai.yaml", "policy:\n  allow-implicit-invocation: false", "reads no key"),
        ("openai.yaml", "policies:\n  allow_implicit_invocation: false", "no key `policies`"),
    ],
)
def test_settings_that_codex_would_not_read(project, name, text, says):
    project.skill("a")
    project.write(f"skills/a/agents/{name}", text)
    [finding] = findings(project)
    assert says in finding["message"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (example("metadata:", "  a: b", "  \u2002version: 1"), 6),
        (example("metadata:", "  version:\xa01.0.0"), 5),
        (example("allowed-tools:", "  -\xa0Read"), 5),
        (example("version\u200b: 1.0.0"), 4),
        (example("license:\xa0MIT", "version: 1.0.0"), 4),
        (example().replace("name: ", "name:\u3000"), 2),
        (example().replace("---", "---\xa0", 1), 1),
        (example() + "\xa0\n", 4),
    ],
)
def test_an_odd_space_is_named_as_the_cause(project, text, line):
    project.write(FILE, text)
    assert [f["line"] for f in findings(project) if "(U+" in f["message"]] == [line]


def test_an_odd_space_in_prose_is_left_alone(project):
    project.write(FILE, example("description:", "  Attention\xa0! Up to 10\xa0kB."))
    assert findings(project) == []


def test_a_conflict_is_named_in_the_frontmatter_and_left_alone_in_an_example(project):
    conflict = ["<<<<<<< HEAD", "version: 1", "=======", "version: 2", ">>>>>>> main"]
    project.write(FILE, example(*conflict))
    assert "merge conflict" in findings(project)[0]["message"]
    project.write(FILE, example(body="\n".join(["```", *conflict, "```"])))
    assert findings(project) == []


def test_no_match_is_past_a_cap(project):
    project.write(FILE, example(body="Use $1 now.\n" * 2500 + "It costs $4.20."))
    assert [(f["rule"], f["line"]) for f in findings(project)] == [("accidental-argument", 2505)]


def test_every_line_of_a_repeated_fault_is_given(project):
    project.write(FILE, example(body="It costs $4.20.\n" * 9))
    assert "on lines 6, 7, 8, 9, 10, 11, 12 and 13" in findings(project)[0]["message"]


@pytest.mark.parametrize(
    ("triggers", "is_unread"),
    [
        ("[CI]", False),
        ("[my PR]", False),
        ("[red CI]", False),
        ("[CD]", True),
        ("[go to it]", True),
        ("[none]", True),
        ("CI, PR", True),
    ],
)
def test_a_trigger_of_short_words(project, triggers, is_unread):
    project.skill("builds", "Fix CI on PRs, to make it good.", extra=f"triggers: {triggers}")
    assert [f["rule"] for f in findings(project)] == (["triggers-unread"] if is_unread else [])
