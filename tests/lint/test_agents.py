"""Who is affected decides what is said, and how gravely."""

import pytest

from skill_evals.lint.rule import example
from tests.support import skill_text

FILE = "skills/pdf-forms/SKILL.md"


def levels(project, *words):
    return [(f["rule"], f["severity"]) for f in project.data("lint", *words).findings]


def test_one_agents_loss_is_a_warning_unless_it_is_a_target(project):
    project.write(FILE, "\ufeff" + example())
    assert project.data("lint").findings[0]["message"].endswith("Codex would skip the skill")
    assert levels(project) == [("byte-order-mark", "warning")]
    assert levels(project, "--agent", "codex") == [("byte-order-mark", "error")]
    assert levels(project, "--agent", "claude-code") == []
    project.write(".codex-plugin/plugin.json", {"name": "p"})
    assert levels(project) == [("byte-order-mark", "error")]


@pytest.mark.parametrize(
    ("text", "usual", "named"),
    [
        (example(without="name"), "error", {"claude-code": None}),
        (example(without="description"), "error", {"claude-code": "error"}),
        (example("description: Fills form #12 too"), "error", {}),
        (example("license: a", "license: a"), "warning", {"opencode": "error", "gemini": None}),
        (example("license: a", "license: b"), "error", {}),
        (example("description: " + "x" * 1025), "warning", {"claude-ai": "error", "gemini": None}),
        (
            example("description: Fills <form> in."),
            "warning",
            {"claude-ai": "error", "codex": None},
        ),
        (example("allowed-tools: {Read: all}"), "warning", {"copilot": "error", "codex": None}),
        (example("user-invocable:"), "warning", {"copilot": "error", "claude-code": None}),
        (example("description: Fills > 5 forms."), None, {"claude-ai": "error"}),
        (example("argument-hint: [file]"), "warning", {"copilot": "error"}),
        (example("metadata: draft"), "warning", {"codex": "error"}),
        (example("metadata: {pages: 3}"), None, {"spec": "error"}),
        (example("allowed-tools: [Read]"), None, {"spec": "error"}),
        (example("effort: hihg"), "warning", {"codex": None}),
        (example("user-invocable: nope"), "warning", {}),
        (example("version: 1.10"), "warning", {}),
        (example("model: opus"), None, {"claude-ai": "error"}),
        (
            example("disable-model-invocation: yes"),
            "warning",
            {"codex": "warning", "copilot": "error"},
        ),
        (
            example("disable-model-invocation: true", "user-invocable: false"),
            "warning",
            {"claude-code": "error"},
        ),
        (example() + " \nBody", None, {"gemini": "warning", "codex": None}),
    ],
)
def test_severity_by_agent(project, text, usual, named):
    project.write(FILE, text)
    for agent, expected in {None: usual, **named}.items():
        found = levels(project, *(["--agent", agent] if agent else []))
        assert [severity for _, severity in found] == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("key", "meant"),
    [
        ("allowed_tools", "allowed-tools"),
        ("userInvocable", "user-invocable"),
        ("user-invokable", "user-invocable"),
        ("when-to-use", "when_to_use"),
        ("licence", "license"),
        ("tools", "allowed-tools"),
        *(
            (key, None)
            for key in ("author", "tags", "content", "mode", "agents", "category", "globs", "paths")
        ),
    ],
)
def test_near_misses_of_keys(project, key, meant):
    project.write(FILE, example(f"{key}: x"))
    fixes = [finding["fix"] for finding in project.data("lint").findings]
    assert fixes == ([f"Did you mean `{meant}`?"] if meant else [])


@pytest.mark.parametrize(
    ("folder", "flags", "severity"),
    [
        (".claude/skills/group/a", [], "error"),
        (".agents/skills/group/a", [], "warning"),
        (".agents/skills/.hidden/a", ["--agent", "codex"], "error"),
        (".opencode/skills/group/a", [], None),
        ("skills/group/a", [], None),
        ("skills/group/a", ["--agent", "claude-code"], "error"),
        ("plugin/skills/group/a", [], "error"),
        ("plugin/skills/listed/a", [], None),
    ],
)
def test_depth(project, folder, flags, severity):
    project.write(f"{folder}/SKILL.md", skill_text("a"))
    project.write("plugin/.claude-plugin/plugin.json", {"name": "p", "skills": ["./skills/listed"]})
    project.write("plugin/skills/listed/b/SKILL.md", skill_text("b"))
    assert levels(project, *flags) == ([("folder-depth", severity)] if severity else [])


@pytest.mark.parametrize(
    ("first", "second", "description", "severity"),
    [
        ("skills/a", "skills/b", "Same.", "error"),
        ("skills/x/a", "skills/y/a", "Same.", "warning"),
        ("skills/.curated/a", "skills/.experimental/a", "Other.", None),
        ("plugins/p/skills/a", "plugins/q/skills/a", "Other.", None),
        (".claude/skills/a", ".agents/skills/a", "Same.", None),
        (".claude/skills/a", ".agents/skills/a", "Other.", "warning"),
        (".claude/skills/a", ".gemini/skills/a", "Other.", None),
        (".claude/skills/a", "web/.claude/skills/a", "Other.", None),
    ],
)
def test_names_that_really_collide(project, first, second, description, severity):
    project.write(f"{first}/SKILL.md", skill_text("a", "Same."))
    project.write(f"{second}/SKILL.md", skill_text("a", description))
    assert dict(levels(project)).get("name-duplicate") == severity


def test_a_linked_file_is_reported_though_its_skill_counts_once(project):
    project.skill("a")
    project.link(".agents/skills/a/SKILL.md", "../../../skills/a/SKILL.md")
    result = project.data("lint")
    assert result.json["summary"]["skills"] == 1
    assert result.findings[0]["path"] == ".agents/skills/a/SKILL.md"


def test_the_listing_budget(project):
    for n in range(100):
        project.skill(
            f"skill-{n:03}", "x" * (400 if n == 7 else 300), under=f"plugins/p{n % 2}/skills"
        )
    assert levels(project, "--agent", "codex") == []
    project.write("skill-evals.toml", '[sets]\nall = ["plugins"]')
    codex, claude = (
        project.data("lint", "--agent", a).findings[0]["message"] for a in ("codex", "claude-code")
    )
    assert (
        "34,500 characters in the listing of Codex, which has 21,760: 100 descriptions would be cut to about 172"
        in codex
    )
    assert "about 5 descriptions would be dropped. The largest are `skill-007` (400)" in claude
    project.write("skill-evals.toml", '[sets]\nall = ["plugins"]\n[budgets]\ncodex = 40000')
    assert levels(project, "--agent", "codex") == []


def test_eval_files_beside_a_skill(project):
    project.skill("a")
    project.write("skills/a/evals/evals.json", '{"evals": [{"prompt": "x"},]}')
    for words in (["lint"], ["lint", "skills/a/SKILL.md"], ["check"]):
        assert project.data(*words).rules == ["eval-file-invalid"]
