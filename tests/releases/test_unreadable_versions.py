"""The version check and `bump`, where a file that they need cannot be read."""

import pytest

from tests.support import skill_text

MARKET = ".claude-plugin/marketplace.json"
MANIFEST = "p/.claude-plugin/plugin.json"


@pytest.fixture
def repo(project):
    project.skill("a", version=None, under="p/skills")
    project.write(MANIFEST, {"name": "p", "version": "1.0.0"})
    project.write(MARKET, {"plugins": [{"name": "p", "source": "./p"}]})
    project.commit()
    return project


def found(repo):
    repo.write("p/skills/a/notes.md", "")
    return [(f["severity"], f["rule"], f["path"]) for f in repo.data("versions").findings]


@pytest.mark.parametrize("path", [MARKET, "p/.codex-plugin/plugin.json", "p/gemini-extension.json"])
def test_a_broken_file_that_may_repeat_the_version_stops_the_check_and_the_bump(repo, path):
    repo.write(path, "{")
    for words in (["a", "patch"], ["./p", "patch"]):
        assert repo.run("bump", *words).status == 2
    assert "1.0.0" in repo.read(MANIFEST)
    repo.edit(MANIFEST, "1.0.0", "1.0.1")
    assert found(repo) == [("error", "version-unchecked", path)]
    assert path in repo.run("bump", "--changed").err


def test_another_plugins_broken_entry_does_not_stop_the_check(repo):
    entries = [{"name": "p", "source": "./p"}, {"name": "q", "source": "./q", "version": []}]
    repo.write(MARKET, {"plugins": entries})
    repo.edit(MANIFEST, "1.0.0", "1.0.1")
    assert found(repo) == [("warning", "manifest-unreadable", MARKET)]


@pytest.mark.parametrize(
    ("at_base", "now", "passes"),
    [
        ('{"version": "1.0.0",}', "1.0.1", True),
        ('{"version": "1.0.0",}', "1.0.0", False),
        ('<<<<<<< a\n"version": "1.0.0"\n=======\n"version": "1.1.0"\n>>>>>>> b', "1.0.1", False),
        ("", "9.0.0", False),
    ],
)
def test_a_manifest_that_was_broken_at_the_base(repo, at_base, now, passes):
    repo.write(MANIFEST, at_base)
    repo.commit()
    repo.write(MANIFEST, {"name": "p", "version": now})
    assert repo.run("versions").status == 0  # the repair alone
    assert found(repo) == ([] if passes else [("error", "version-unchecked", MANIFEST)])


def test_a_marketplace_that_was_broken_at_the_base_is_not_needed_beside_a_manifest(repo):
    sound = repo.read(MARKET)
    repo.write(MARKET, "{")
    repo.commit()
    repo.write(MARKET, sound)
    repo.edit(MANIFEST, "1.0.0", "1.0.1")
    assert found(repo) == []


@pytest.mark.parametrize("manifest", [{"version": "next"}, {"version": None}, {"name": "p"}, None])
def test_a_plugin_that_lost_its_version(repo, manifest):
    if manifest:
        repo.write(MANIFEST, manifest)
    else:
        repo.remove("p/.claude-plugin")
    assert found(repo) == [("warning", "version-unreadable", MANIFEST)]


def test_a_version_that_was_misspelt_at_the_base_too(repo):
    repo.edit(MANIFEST, "version", "Version")
    repo.commit()
    assert found(repo) == [("warning", "version-unreadable", MANIFEST)]


def test_a_plugin_that_never_had_a_version_passes(repo):
    repo.write(MANIFEST, {"name": "p"})
    repo.commit()
    assert found(repo) == []


@pytest.mark.parametrize("name", ["CHANGELOG.txt", "Change-Log.md", "CHANGELOG"])
def test_a_misnamed_changelog_of_a_plugin(repo, name):
    repo.write(f"p/{name}", "## 1.0.0")
    repo.edit(MANIFEST, "1.0.0", "1.0.1")
    assert found(repo) == [("warning", "changelog-unread", f"p/{name}")]


def test_a_misnamed_skill_is_not_taken_for_deleted(project):
    project.skill("a")
    project.commit()
    (project.root / "skills/a/SKILL.md").unlink()
    project.write("skills/a/SKILL.md.txt", skill_text("a"))
    changed = project.data("versions").json["versions"]["changed"]
    assert [(row["change"], row["passed"]) for row in changed] == [("changed", False)]


def test_too_many_skills_to_look_for_renames(project):
    for number in range(101):
        project.skill(f"old-{number}", f"Old {number}.", body=f"Old {number}.")
    project.commit()
    project.remove("skills")
    for number in range(100):
        project.skill(f"new-{number}", f"New {number}.", body=f"New {number}.")
    assert "some renames may be missed" in project.run("versions").err
