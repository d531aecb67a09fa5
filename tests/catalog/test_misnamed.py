"""Skills that a name, a folder or its depth could hide from the search."""

import os

import pytest

from tests.support import skill_text


def found(project, *words):
    return [(f["rule"], f["path"]) for f in project.data("lint", *words).findings]


@pytest.mark.parametrize(
    "name",
    [
        *("SKILL.MD", "SKILL.md.txt", "SKILLS.md", "Skill.markdown", "SKILL.md ", " SKILL.md"),
        *("SKILL .md", "SKILL.md.md", "SKILL (1).md", "SKIL.md", "SKILL", "SKILL.md\u200b"),
    ],
)
def test_a_file_of_nearly_the_name_is_a_skill_that_no_agent_loads(project, name):
    project.skill("a")
    project.write(f"skills/b/{name}", skill_text("b"))
    assert found(project) == [("file-name", f"skills/b/{name}")]


def test_a_stray_space_in_the_name_is_shown_and_quoted(project):
    project.write("skills/b/SKILL.md ", skill_text("b"))
    [finding] = project.data("lint").findings
    assert '"SKILL.md "' in finding["message"]
    assert "git mv 'SKILL.md ' SKILL.md" in finding["fix"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("skills/web/SKILLS.md", "# The skills of this category"),
        ("docs/skills.md", "---\nname: docs\ndescription: About skills.\n---\n"),
        ("site/skills.mdx", "---\ntitle: Skills\ndescription: About skills.\n---\n"),
        ("skills/a/templates/SKILL.md.txt", skill_text("my-skill")),
        ("skills/b/SKILL.md.tmpl", skill_text("b")),
        ("skills/b/SKILL.md.disabled", skill_text("b")),
        ("skills/b/SHELL.md", skill_text("b")),
    ],
)
def test_a_page_or_a_template_is_no_skill(project, path, text):
    project.skill("a")
    project.write(path, text)
    assert project.data("lint").json["summary"]["skills"] == 1


@pytest.mark.parametrize("name", ["history", "run-5k", "eval-1", "iteration-2"])
def test_a_category_is_no_workspace_for_the_name_of_a_skill_in_it(project, name):
    project.skill("gmail", under="skills/google-workspace")
    project.skill(name, under="skills/google-workspace")
    assert project.data("lint").json["summary"]["skills"] == 2


def test_a_dead_link_in_place_of_a_skills_folder(project):
    project.skill("a")
    project.link(".claude/skills", "../gone")
    project.link("skills/v1.2", "gone")
    project.link("skills/README.md", "gone")
    assert [path for _, path in found(project)] == [".claude/skills", "skills/v1.2"]


@pytest.fixture
def deep(project):
    """A folder deeper than Python recurses, made and removed one level at a time."""
    folders = [os.path.join("skills", *["d"] * depth) for depth in range(1101)]
    for folder in folders:
        os.mkdir(folder)
    yield folders[-1]
    project.git("init", "-q")
    project.git("rm", "-rqf", "--cached", "--ignore-unmatch", ".")
    project.git("clean", "-fdq")


def test_a_deep_skill_is_checked_against_its_base(project, deep):
    project.skill("a", under=deep)
    project.branch()
    project.skill("a", "Changed.", under=deep)
    assert project.data("check").rules == ["version-not-bumped"]


def test_a_deep_input_folder_is_refused(project, deep):
    project.write("skills/SKILL.md", skill_text("skills"))
    project.write("skills/evals.json", {"evals": [{"prompt": "a", "files": ["d"]}]})
    result = project.run("test", "./skills", "--list")
    assert result.status == 2
    assert "more than 100 levels" in result.err
