"""The version check sees all that ships: through links, in submodules, and under any name."""

import pytest

from tests.support import BODY, Project, skill_text

CASES = [{"query": "Do the thing", "should_trigger": True}]


def failing(project, *words):
    findings = project.data("versions", *words).findings
    return [f["skill"] for f in findings if f["rule"] == "version-not-bumped"]


@pytest.mark.parametrize(
    "links",
    [
        {"skills/a/guide.md": "../../shared/docs/guide.md"},
        {"skills/a/references": "../../shared/docs"},
        {"skills/a/references": "../../latest/docs", "latest": "shared"},
        {"skills/a/references": "../../common", "common/guide.md": "../shared/docs/guide.md"},
    ],
)
@pytest.mark.parametrize("words", [[], ["--profile", "contract"], ["skills/a"]])
def test_a_file_behind_a_link(project, links, words):
    project.skill("a")
    project.skill("b")
    project.write("shared/docs/guide.md", "One.")
    project.write("shared/unrelated.md", "One.")
    for link, target in links.items():
        project.link(link, target)
    project.branch()
    project.write("shared/unrelated.md", "Two.")
    assert failing(project, *words) == []
    project.write("shared/docs/guide.md", "Two.")
    assert failing(project, *words) == ["a"]


def test_a_link_on_the_way_that_now_leads_elsewhere(project):
    project.skill("a")
    project.write("v1/docs/guide.md", "One.")
    project.write("v2/docs/guide.md", "Two.")
    project.link("latest", "v1")
    project.link("skills/a/references", "../../latest/docs")
    project.branch()
    (project.root / "latest").unlink()
    project.link("latest", "v2")
    assert failing(project) == ["a"]


def test_links_in_a_circle_and_back_up(project):
    project.skill("a")
    project.skill("b")
    project.skill("c")
    project.link("skills/a/b", "../b")
    project.link("skills/b/a", "../a")
    project.link("skills/c/top", "../..")
    project.branch()
    project.write("skills/a/notes.md", "New.")
    assert failing(project) == ["a"]


@pytest.mark.parametrize(
    ("path", "content", "said", "ships"),
    [
        ("assets/cron-trigger.json", {"type": "Schedule"}, "", True),
        ("saved_queries.json", [{"sql": "SELECT 1"}], "", True),
        ("assets/trigger-evals.json", CASES, "Copy `assets/trigger-evals.json`.", True),
        ("tests/template.py", "def test(): ...", "Copy `tests/template.py`.", True),
        ("evaluations/rubrics/tone.md", "Kind.", "Use one of `evaluations/rubrics/`.", True),
        ("trigger-evals.json", CASES, "", False),
        ("evals/trigger-evals.json", CASES, "Cases are in evals/trigger-evals.json.", False),
        ("tests/test_script.py", "def test(): ...", "Run the user's `tests/`.", False),
    ],
)
def test_an_asset_is_told_from_an_eval_file(project, path, content, said, ships):
    project.skill("a", body=BODY + said)
    project.branch()
    file = project.write(f"skills/a/{path}", content)
    assert failing(project) == (["a"] if ships else [])
    project.commit()
    file.unlink()
    assert failing(project, "--base", "HEAD") == (["a"] if ships else [])


@pytest.fixture(params=["SKILL.md", "a/SKILL.md"])
def submodule(request, project, tmp_path):
    """A submodule that is one skill, or holds some. `file` is that of the skill `a`."""
    origin = Project(tmp_path / "origin")
    origin.write(request.param, skill_text("a"))
    origin.commit()
    project.skill("own")
    project.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", origin.root, "skills/a")
    project.git("config", "submodule.skills/a.ignore", "all")
    project.branch()
    inner = Project(project.root / "skills/a")
    inner.file = request.param
    return inner


def test_a_skill_in_a_submodule_needs_its_bump(project, submodule):
    assert failing(project) == []
    submodule.edit(submodule.file, "Do it.", "Do it well.")
    assert failing(project) == ["a"]
    submodule.commit()
    project.git("update-index", "skills/a")
    assert failing(project) == ["a"]
    submodule.edit(submodule.file, "1.0.0", "1.0.1")
    [row] = project.data("versions").json["versions"]["changed"]
    assert (row["change"], row["before"], row["after"]) == ("changed", "1.0.0", "1.0.1")
    assert row["passed"]
    assert failing(project, "--hook") == ["a"]


def test_a_submodule_that_lacks_the_base(project, submodule):
    submodule.remove("")
    submodule.write(submodule.file, skill_text("a", "Another history."))
    submodule.commit()
    result = project.data("versions")
    assert result.rules == ["version-unchecked"]
    assert result.status == 1
    assert "git -C skills/a fetch" in result.findings[0]["fix"]


def test_a_submodule_that_is_not_checked_out(project, submodule):
    submodule.commit()
    project.git("update-index", "skills/a")
    project.git("submodule", "deinit", "-f", "skills/a")
    [finding] = project.data("versions").findings
    assert (finding["rule"], finding["severity"]) == ("version-unchecked", "warning")
    project.write("skill-evals.toml", 'exclude = ["skills/a/"]')
    assert project.data("versions").findings == []
