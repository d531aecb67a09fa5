"""A bump for each change or for each release, and how that is detected."""

import pytest

from tests.support import Project

MANIFEST = ".claude-plugin/plugin.json"
SKILL = "skills/a/SKILL.md"


@pytest.fixture
def plugin(project):
    project.skill("a", version=None)
    project.write(MANIFEST, {"name": "kit", "version": "1.0.0"})
    project.commit()
    return project


def land(project, steps, holder=MANIFEST):
    """A commit a letter: `c` changes the skill, `r` raises the version, and `b` does both."""
    minor = 0
    for step in steps:
        if step in "cb":
            project.write(SKILL, project.read(SKILL) + "More.\n")
        if step in "rb":
            project.edit(holder, f"1.{minor}.0", f"1.{minor + 1}.0")
            minor += 1
        project.commit()


def edited(project, *words, skill=SKILL):
    project.commit()
    project.write(skill, project.read(skill) + "Edited.\n")
    return project.data("versions", *words)


def policy_of(result):
    [applied] = result.json["versions"]["policies"]
    assert result.status == (applied["policy"] == "per-change")
    return applied["policy"]


@pytest.mark.parametrize(
    ("steps", "policy"),
    [
        ("", "per-change"),
        ("cccccc", "per-change"),
        ("bbbb", "per-change"),
        ("bbcrbb", "per-change"),
        ("cr", "per-change"),
        ("cccr", "per-release"),
        ("crcr", "per-release"),
        ("ccrbccrc", "per-release"),
        ("ccccbccccb", "per-release"),
        ("cbcbcb", "per-change"),
        ("ccccccrccccccrbbbbb", "per-change"),
    ],
)
def test_the_habit_of_a_plugin(plugin, steps, policy):
    land(plugin, steps)
    assert policy_of(edited(plugin)) == policy


@pytest.mark.parametrize(("steps", "policy"), [("ccrccr", "per-release"), ("bbb", "per-change")])
def test_the_habit_of_skills_with_their_own_version(project, steps, policy):
    project.skill("a")
    project.skill("b")
    project.commit()
    land(project, steps, holder=SKILL)
    assert policy_of(edited(project)) == policy
    assert policy_of(edited(project, "skills/b", skill="skills/b/SKILL.md")) == policy


def test_the_habit_of_a_marketplaces_entry(project):
    market = ".claude-plugin/marketplace.json"
    project.skill("a", version=None)
    project.write(market, {"plugins": [{"name": "kit", "source": "./", "version": "1.0.0"}]})
    project.commit()
    land(project, "ccrccr", holder=market)
    assert policy_of(edited(project)) == "per-release"


def test_a_merge_is_one_change_with_all_that_it_brought(plugin):
    for minor in range(3):
        plugin.git("checkout", "-q", "-B", "topic")
        land(plugin, "ccc")
        plugin.edit(MANIFEST, f"1.{minor}.0", f"1.{minor + 1}.0")
        plugin.commit()
        plugin.git("checkout", "-q", "main")
        plugin.git("merge", "-q", "--no-ff", "topic")
    result = edited(plugin)
    assert policy_of(result) == "per-change"
    assert "3 of the last 3 changes raised" in result.out


def test_an_unreleased_change_is_listed_with_the_reason(plugin):
    land(plugin, "ccrccr")
    [row] = edited(plugin).json["versions"]["changed"]
    assert row["unreleased"]
    for format in ("text", "markdown", "html"):
        out = plugin.run("versions", "--format", format).out
        assert ", unreleased" in out
        assert "a bump for each release, as 4 of the last 4 changes left" in out


def test_a_release_is_checked_against_the_last_tag(plugin):
    land(plugin, "ccrccr")
    plugin.git("tag", "v1.2.0")
    assert policy_of(edited(plugin, "--base", "v1.2.0")) == "per-change"
    assert plugin.run("bump", "--changed", "--base", "v1.2.0").status == 0
    assert "1.2.1" in plugin.read(MANIFEST)


def test_the_setting_overrules_the_evidence_and_the_contract_both(project, monkeypatch):
    project.skill("a")
    project.write("skill-evals.toml", 'version-policy = "per-release"')
    assert policy_of(edited(project)) == "per-release"
    assert project.data("versions", "--profile", "contract").rules == ["version-not-bumped"]
    assert project.script("check_skill_versions", "--base", "main").status == 1
    monkeypatch.setenv("SKILL_EVALS_VERSION_POLICY", "per-change")
    assert policy_of(project.data("versions")) == "per-change"
    project.write("skill-evals.toml", 'version-policy = "per-release"\nprofile = "contract"')
    assert "setting-unused" in project.data("versions").rules


def test_what_still_fails_between_releases(plugin):
    plugin.write("skill-evals.toml", 'version-policy = "per-release"')
    entry = {"name": "kit", "source": "./", "version": "0.9.0"}
    plugin.write(".claude-plugin/marketplace.json", {"plugins": [entry]})
    assert edited(plugin).rules == ["version-mismatch"]
    plugin.edit(MANIFEST, "1.0.0", "0.9.0")
    assert plugin.data("versions").rules == ["version-not-bumped"]


SYNC = 'write(join(root, ".claude-plugin", "plugin.json"), { version })'
EXTRA = {"type": "json", "path": MANIFEST, "jsonpath": "$.version"}


@pytest.mark.parametrize(
    ("tool", "files"),
    [
        (
            "release-please",
            {"release-please-config.json": {"packages": {".": {"extra-files": [EXTRA]}}}},
        ),
        (
            "release-please",
            {
                ".release-please-config.json": {
                    "packages": {"app": {"extra-files": [f"/{MANIFEST}"]}}
                }
            },
        ),
        (
            "release-please",
            {
                "release-please-config.json": {
                    "extra-files": [{"path": "**/plugin.json", "glob": True}],
                    "packages": {".": {}},
                }
            },
        ),
        ("semantic-release", {".releaserc.yml": f"plugins:\n- [git, {{assets: [{MANIFEST}]}}]"}),
        (
            "semantic-release",
            {
                "package.json": {"release": {"prepareCmd": "node scripts/sync.mjs"}},
                "scripts/sync.mjs": SYNC,
            },
        ),
        (
            "changesets",
            {
                ".changeset/config.json": {},
                "package.json": {"scripts": {"version": "changeset version && node sync.js"}},
                "sync.js": SYNC,
            },
        ),
        (
            "commitizen",
            {"pyproject.toml": f'[tool.commitizen]\nversion_files = ["{MANIFEST}:version"]'},
        ),
        ("bumpversion", {".bumpversion.cfg": f"[bumpversion:file:{MANIFEST}]"}),
        (None, {"release-please-config.json": {"packages": {"app": {"extra-files": [EXTRA]}}}}),
        (
            None,
            {
                "release-please-config.json": {"packages": {".": {}}},
                ".github/workflows/ci.yml": f"run: jq .version {MANIFEST}",
            },
        ),
        (None, {"release-please-config.json": "{"}),
        (
            None,
            {
                ".releaserc": "{}",
                "package.json": {"scripts": {"lint": "node sync.js"}},
                "sync.js": SYNC,
            },
        ),
        (
            None,
            {
                "pyproject.toml": f'[tool.commitizen]\nname = "x"\n[tool.hatch]\ninclude = ["{MANIFEST}"]'
            },
        ),
    ],
)
def test_a_tool_counts_only_if_it_writes_the_version(plugin, tool, files):
    for path, content in files.items():
        plugin.write(path, content)
    result = edited(plugin)
    assert policy_of(result) == ("per-release" if tool else "per-change")
    assert (f"has {tool} write" in result.out) == bool(tool)


def test_a_tool_that_is_run_by_hand_gives_way_to_the_habit(plugin):
    plugin.write(".bumpversion.cfg", f"[bumpversion:file:{MANIFEST}]")
    land(plugin, "bbb")
    assert policy_of(edited(plugin)) == "per-change"


def test_the_source_of_a_built_plugin_follows_its_policy(project):
    for under in ("skills", "dist/skills"):
        project.skill("a", under=under)
    project.skill("b")
    project.write(f"dist/{MANIFEST}", {"name": "kit", "version": "1.0.0"})
    project.write("release-please-config.json", {"packages": {"dist": {"extra-files": [EXTRA]}}})
    assert policy_of(edited(project)) == "per-release"
    assert policy_of(edited(project, skill="skills/b/SKILL.md")) == "per-change"


def test_a_skills_own_version_follows_its_plugins_policy(plugin):
    plugin.skill("a", version="3.0.0")
    plugin.write("release-please-config.json", {"packages": {".": {"extra-files": [EXTRA]}}})
    result = edited(plugin)
    assert policy_of(result) == "per-release"
    assert result.findings == []


def test_users_who_have_long_been_waiting(plugin, monkeypatch):
    def land_on(date, steps):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{date}T12:00:00Z")
        land(plugin, steps)

    land_on("2031-01-01", "ccrccr")
    land_on("2031-06-01", "c")
    land_on("2031-07-20", "c")
    assert plugin.data("versions").findings == []
    land_on("2031-08-01", "c")
    [finding] = plugin.data("versions").findings
    assert (finding["rule"], finding["severity"]) == ("release-overdue", "warning")
    assert (
        "still on 1.2.0, and lack 3 changes made to its skills from 2031-06-01"
        in finding["message"]
    )
    assert edited(plugin).rules == ["release-overdue"]
    plugin.edit(MANIFEST, "1.2.0", "1.3.0")
    assert plugin.data("versions").findings == []


def test_a_partial_clone_says_that_it_cannot_see_the_habit(plugin, tmp_path, monkeypatch):
    land(plugin, "ccrccr")
    plugin.git("config", "uploadpack.allowFilter", "true")
    plugin.git("clone", "-q", "--filter=blob:none", plugin.root.as_uri(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    result = edited(Project(tmp_path / "clone"))
    assert policy_of(result) == "per-change"
    assert "Set `version-policy`" in result.err


def test_a_config_of_release_please_may_lie_in_the_github_folder(plugin):
    config = {"packages": {".": {"extra-files": [{"type": "json", "path": MANIFEST}]}}}
    plugin.write(".github/release-please-config.json", config)
    assert policy_of(edited(plugin)) == "per-release"
