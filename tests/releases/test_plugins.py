"""Under `basic`, a skill with no version ships under its plugin's."""

import pytest

MARKET = ".claude-plugin/marketplace.json"
MANIFEST = "plugins/p/.claude-plugin/plugin.json"
NOTES = "plugins/p/skills/a/notes.md"


@pytest.fixture
def repo(project):
    for plugin in "pq":
        for name in "ab":
            project.skill(name, version=None, under=f"plugins/{plugin}/skills")
        project.write(
            f"plugins/{plugin}/.claude-plugin/plugin.json",
            f'{{\r\n\t"name": "{plugin}",  "version":"1.9"\r\n}}',
        )
    entries = [{"name": name, "source": f"./plugins/{name}", "version": "1.9"} for name in "pq"]
    project.write(MARKET, {"metadata": {"version": "1.9"}, "plugins": entries})
    project.branch()
    return project


def found(repo, *words):
    return [(f["rule"], f["path"]) for f in repo.data("versions", *words).findings]


def test_one_finding_for_a_plugin_and_one_bump_for_all_its_skills(repo):
    before = repo.read(MANIFEST), repo.read(MARKET)
    repo.write(NOTES, "")
    repo.skill("new", version=None, under="plugins/p/skills")
    assert found(repo) == [("version-not-bumped", MANIFEST)]
    assert repo.run("bump", "p:a", "p:b", "minor").status == 0
    assert found(repo) == []
    assert repo.read(MANIFEST) == before[0].replace("1.9", "1.10")
    assert repo.read(MARKET) == before[1].replace(
        'p",\n      "version": "1.9', 'p",\n      "version": "1.10'
    )
    assert not (repo.root / "plugins/p/CHANGELOG.md").exists()


def test_the_marketplace_entry_must_move_too(repo):
    repo.write(NOTES, "")
    repo.edit(MANIFEST, "1.9", "1.10")
    assert found(repo) == [("version-mismatch", MARKET)]


def test_an_entry_is_needed_only_where_a_changelog_is_kept(repo):
    repo.write(NOTES, "")
    repo.write("CHANGELOG.md", "## 7.0.0")
    repo.run("bump", "plugins/p", "patch")
    assert found(repo) == []
    repo.write("plugins/p/CHANGELOG.md", "## 1.9")
    assert found(repo) == [("changelog-entry-missing", "plugins/p/CHANGELOG.md")]


def test_eval_files_alone_need_no_bump_except_under_the_contract(repo):
    for path in ("evals/evals.json", "tests/fixtures/input.csv", "evals.json", "a.skilltest.yaml"):
        repo.write(f"plugins/p/skills/a/{path}", "[]")
    assert found(repo) == []
    assert found(repo, "--profile", "contract") == [
        ("version-unreadable", "plugins/p/skills/a/SKILL.md")
    ]


def test_bump_changed_does_all_that_is_needed_and_no_more(repo):
    repo.skill("own", under="plugins/q/skills")
    repo.commit()
    repo.git("tag", "v1")
    repo.write(NOTES, "")
    repo.write("plugins/q/skills/own/notes.md", "")
    assert sorted(rule for rule, _ in found(repo, "--base", "v1")) == [
        "plugin-not-bumped",
        "version-not-bumped",
        "version-not-bumped",
    ]
    bumps = repo.data("bump", "--changed", "--base", "v1", "-m", "Notes.").json["bumps"]
    assert [(bump["skill"], bump["after"]) for bump in bumps] == [
        ("own", "1.0.1"),
        ("p", "1.9.1"),
        ("q", "1.9.1"),
    ]
    assert found(repo, "--base", "v1") == []
    assert repo.run("bump", "--changed", "major", "--base", "v1").out == "Nothing needs a bump.\n"


def test_a_plugin_that_only_the_marketplace_describes(project):
    project.catalog(version=None)
    project.write(
        MARKET,
        {
            "plugins": [
                {
                    "name": "docs",
                    "source": "./",
                    "version": "1.0.0",
                    "skills": ["./skills/pdf-forms"],
                }
            ]
        },
    )
    project.branch()
    project.write("skills/deploy/notes.md", "")
    assert found(project) == []
    project.write("skills/pdf-forms/notes.md", "")
    assert found(project) == [("version-not-bumped", MARKET)]
    project.run("bump", "--changed")
    assert found(project) == []


def test_check_tells_of_differing_versions_once(repo):
    repo.write(NOTES, "")
    repo.edit(MANIFEST, "1.9", "1.10")
    repo.edit(MARKET, 'q",\n      "version": "1.9', 'q",\n      "version": "2.0')
    about_p = [f["rule"] for f in repo.data("check").findings if " `p`" in f["message"]]
    assert about_p == ["version-mismatch"]
    assert repo.data("lint").rules.count("manifest-versions-differ") == 2
