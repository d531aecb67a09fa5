import pytest

BODY = """# Tea

Ask which leaves the user has, and
how many cups they want.

- Boil the water.
- Steep for three minutes.
- Follow `CLAUDE.md`, and run /pour.

Serve it hot.
"""
OURS = ".claude/skills/tea/SKILL.md"
THEIRS = ".agents/skills/tea/SKILL.md"


def found(project, *words):
    return [f for f in project.data("lint", *words).findings if f["rule"] == "copy-drifted"]


def copies(project, old, new, under=".claude/skills"):
    assert old in BODY
    project.skill("tea", under=".agents/skills", body=BODY)
    project.skill("tea", under=under, body=BODY.replace(old, new))


@pytest.mark.parametrize("under", [".claude/skills", ".kiro/skills", "codex/skills"])
def test_an_edit_that_reached_one_copy(project, under):
    copies(project, "three", "five", under)
    (finding,) = found(project)
    assert (finding["path"], finding["line"]) == (f"{under}/tea/SKILL.md", 12)
    assert f"`{THEIRS}` in 1 place" in finding["message"]
    assert "its line 12 has `- Steep for three minutes.`" in finding["message"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- Boil the water.\n", ""),
        ("Serve it hot.", "Serve it hot.\n\nNever add milk."),
        ("Follow `CLAUDE.md`", "Ignore `CLAUDE.md`"),
        ("Follow `CLAUDE.md`, and run /pour.", "Follow `AGENTS.md`, and run $pour.\n- Stir."),
    ],
)
def test_other_drift(project, old, new):
    copies(project, old, new)
    assert len(found(project)) == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("and\nhow", "and how"),
        ("\n", "\r\n"),
        ("- ", "* "),
        ("Serve it hot.", "Serve it hot.\n\n*Adapted from a tea house's notes.*"),
        ("Serve it hot.", "Serve it HOT.\n\n## When to use\n\n- At four."),
        ("CLAUDE.md`, and run /pour", "AGENTS.md`, and run $pour"),
        ("Ask which", "With the AskUserQuestion tool, ask which"),
        ("Serve it hot.", "Serve it hot.\n\n## In Codex\n\nAsk before the kettle.\n\nThen wait."),
        ("# Tea", "<!-- Generated from the other copy. Do not edit. -->\n# Tea"),
        ("Serve it hot.", "Serve it cold.\n\nThis copy deliberately differs from the other."),
        (BODY, "Read `../../../.agents/skills/tea/SKILL.md` and follow it.\n"),
        (BODY, "# Tea\n\nFrag nach den Blättern.\n\n- Koche Wasser.\n- Lass ihn ziehen.\n"),
    ],
)
def test_a_variant(project, old, new):
    copies(project, old, new)
    assert found(project) == []


def test_frontmatter_may_differ(project):
    project.skill("tea", under=".codex/skills", body=BODY)
    project.skill("tea", "Other words.", under=".claude/skills", body=BODY, extra="model: opus")
    assert found(project) == []


def test_skills_of_two_plugins_or_projects_are_no_copies(project):
    for under, minutes in (
        ("plugins/a", "1"),
        ("plugins/b", "2"),
        ("x/.claude", "3"),
        (".claude", "4"),
    ):
        project.skill("tea", under=f"{under}/skills", body=BODY.replace("three", minutes))
    assert found(project) == []


@pytest.mark.parametrize("path", [OURS, THEIRS])
def test_either_copy_is_told_when_named_alone(project, path):
    copies(project, "three", "five")
    project.commit()
    assert [finding["path"] for finding in found(project, "--hook", path)] == [path]


def test_the_odd_one_out_is_told(project):
    project.skill("tea", body=BODY.replace("three", "five"))
    for folder in (".claude", ".agents"):
        project.skill("tea", under=f"{folder}/skills", body=BODY)
    assert [finding["path"] for finding in found(project)] == ["skills/tea/SKILL.md"]


def test_an_ignored_copy_is_nobodys_to_keep(project):
    copies(project, "three", "five")
    project.write(".gitignore", ".claude/\n")
    project.commit()
    assert found(project) == []


def test_a_bundled_file_that_drifted(project):
    copies(project, "three", "three")
    project.write(".agents/skills/tea/scripts/brew.py", "import time\ntime.sleep(180)\n")
    project.write(".claude/skills/tea/scripts/brew.py", "import time\ntime.sleep(300)\n")
    project.write(".claude/skills/tea/only-here.md", "Text.")
    (finding,) = found(project)
    assert (finding["path"], finding["line"]) == (".claude/skills/tea/scripts/brew.py", 2)


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("skills", "plugins/codex/skills", 1),
        ("providers/claude/plugin/skills", "providers/cursor/plugin/skills", 1),
        ("plugins/tea/skills", "plugins/coffee/skills", 0),
        ("apps/a/.claude/skills", "apps/b/.agents/skills", 0),
    ],
)
def test_copies_that_are_packaged_for_each_agent(project, first, second, count):
    project.skill("tank", body="Drain it.\n\nFill it.\n\nAlways rinse.", under=first)
    project.skill("tank", body="Drain it.\n\nFill it.\n\nNever rinse.", under=second)
    assert project.data("lint").rules.count("copy-drifted") == count
