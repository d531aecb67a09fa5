import datetime
import json
import os
import random
import re
from contextlib import closing

import pytest

from skill_evals.releases.changelog import read_changelog
from skill_evals.vcs.commit_tree import CommitTree
from skill_evals.vcs.repository import Repository
from tests.support import skill_text

A = "skills/a/SKILL.md"
LOG = "skills/a/CHANGELOG.md"
ENTRY = "## 1.1.0 - 2026-03-04\n\n- Did it.\n"


def bump(project, *words):
    words = words or ("minor", "-m", "Did it.", "--date", "2026-03-04")
    return project.script("bump_skill_version", "skills/a", *words)


def snapshot(project):
    return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


FORMS = [
    "version: @",
    "version:   '@'  # was 1.0.0",
    '"version": "@"',
    "version:\n  @",
    "version: >-\n  @",
    "version: !!str @",
    "metadata: {author: é, version: @}",
    "version: @\nmetadata:\n  version: '@'",
    "version: @\nmetadata:\n  version: 0.5.0",
]


def test_only_the_versions_bytes_change(project):
    rng = random.Random(6)
    for form in FORMS * 6:
        others = ["name: a", "description: Needs 1.0.0 of 😀", "# version: 1.0.0"]
        lines = ["---", *rng.sample([*others, form], 4), "--- ", "version: 1.0.0"]
        text = rng.choice(["", "\ufeff"]) + "\n".join(lines).replace(
            "\n", rng.choice(["\n", "\r\n", " \n"])
        )
        file = project.write(A, text.replace("@", "1.0.0"))
        file.chmod(0o640)
        assert bump(project).status == 0
        assert project.read(A) == text.replace("@", "1.1.0")
        assert file.stat().st_mode & 0o777 == 0o640
        project.remove("skills")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, f"# Changelog\n\n{ENTRY}"),
        ("", ENTRY),
        ("# Log\n\nIntro.", f"# Log\n\nIntro.\n\n{ENTRY}"),
        ("## 1.0.0\n", f"{ENTRY}\n## 1.0.0\n"),
        ("# Log\n## [1.0.0]\n", f"# Log\n\n{ENTRY}\n## [1.0.0]\n"),
        (
            "## Unreleased\n### Added\n\n## v1.0.0",
            f"## Unreleased\n### Added\n\n{ENTRY}\n## v1.0.0",
        ),
        ("```\n## 1.1.0\n```\n\n## 1.0.0", f"```\n## 1.1.0\n```\n\n{ENTRY}\n## 1.0.0"),
        ("---\ntitle: Log\n---\n\n## May", f"---\ntitle: Log\n---\n\n{ENTRY}\n## May"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_where_the_entry_goes(project, before, after, newline):
    project.write(A, skill_text("a").replace("\n", newline))
    if before is not None:
        project.write(LOG, before.replace("\n", newline))
    bump(project)
    assert project.read(LOG) == after.replace("\n", newline)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_changelog_keeps_its_encoding(project, encoding):
    project.skill("a")
    file = project.write(LOG, "## 1.0.0 café".encode(encoding))
    bump(project)
    assert file.read_bytes() == f"{ENTRY}\n## 1.0.0 café".encode(encoding)


@pytest.mark.parametrize(
    ("version", "words", "says"),
    [
        ("1.0.0", ["--set", "1.0.0"], "not greater"),
        ("1.0.0", ["--set", "2.0"], "not a SemVer version"),
        ("1.0.0", ["--set", "3.0.0"], "already has an entry"),
        ("1.0.0", ["patch", "--date", "banana"], "not a date"),
        ("1.0.0", ["patch", "--date", "2026-02-30"], "not a date"),
        ("1.0.0", ["patch", "--set", "2.0.0"], "Give one of them"),
        ("1.0.0", ["-m", "x"], "how far"),
        ("1.0.0\nversion: 1.0.1", ["patch"], "lines 4 and 5"),
        ("&v 1.0.0\nlicense: *v", ["patch"], "without changing something else"),
        ("1.0.0\nx: a: b", ["patch"], "SKILL.md:5:5: a colon"),
        ("1.10", ["patch"], "`1.10` is not SemVer"),
        (None, ["patch"], "--set 1.0.0"),
    ],
)
def test_refusals_change_nothing(project, version, words, says):
    project.skill("a", version=version)
    project.write(LOG, "## 3.0.0\n")
    before = snapshot(project)
    result = bump(project, *words)
    assert result.status == 2
    assert snapshot(project) == before
    assert says in result.err


def test_dry_run_and_todays_date(project):
    project.skill("a")
    before = snapshot(project)
    result = bump(project, "--dry-run", "major", "--no-regen")
    assert f"## 2.0.0 - {datetime.date.today()}" in result.out
    assert snapshot(project) == before


def test_a_message_cannot_forge_an_entry(project):
    project.skill("a")
    bump(project, "patch", "-m", "One\n## 2.0.0\n- Two")
    assert bump(project, "major").status == 0


def test_set_gives_a_first_version(project):
    project.skill("a", version=None)
    assert bump(project, "--set", "1.0.0").status == 0
    assert project.read(A) == skill_text("a")


def test_several_skills_are_bumped_together_or_not_at_all(project):
    project.skill("a")
    project.skill("b", version=None)
    before = snapshot(project)
    assert project.run("bump", "a", "b", "patch").status == 2
    assert snapshot(project) == before
    project.skill("b", version="1.9")
    result = project.data("bump", "a", "skills/b/SKILL.md", "skills/a", "minor")
    assert [item["after"] for item in result.json["bumps"]] == ["1.1.0", "1.10"]
    assert 'version: "1.10"' in project.read("skills/b/SKILL.md")


def plugin(project, name, version="1.0.0"):
    project.skill(f"{name}-skill", version=None, under=f"{name}/skills")
    return project.write(f"{name}/.claude-plugin/plugin.json", {"name": name, "version": version})


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    ("other", "entries"), [("2.0.0", ["2.0.1", "1.0.1"]), ("1.0.0", ["1.0.1"])]
)
def test_a_shared_changelog_gets_each_version_once(project, link, other, entries):
    project.skill("a")
    project.skill("b", version=other)
    log = project.write(LOG, "# Log\n")
    link(log, "skills/b/CHANGELOG.md")
    assert project.run("bump", "a", "b", "patch", "-m", "Why.").status == 0
    assert re.findall(r"## (\S+)", project.read(LOG)) == entries
    assert os.path.samefile(log, "skills/b/CHANGELOG.md")


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_manifest_under_two_names_is_bumped_once(project, link):
    manifest = plugin(project, "p", "1.0.9")
    os.mkdir("p/.codex-plugin")
    link(manifest, "p/.codex-plugin/plugin.json")
    assert project.run("bump", "./p", "patch").status == 0
    assert json.loads(project.read("p/.codex-plugin/plugin.json"))["version"] == "1.0.10"
    assert os.path.samefile(manifest, "p/.codex-plugin/plugin.json")


def marketplace(project, names):
    entries = [{"name": name, "source": f"./{name}", "version": "1.0.9"} for name in names]
    for name in names:
        project.skill(f"{name}-skill", version=None, under=f"{name}/skills")
    return project.write(".claude-plugin/marketplace.json", {"name": "m", "plugins": entries})


def test_plugins_of_one_marketplace_reached_by_two_paths_both_move(project, tmp_path):
    file = marketplace(project, "pq")
    (tmp_path / "alias").symlink_to(project.root)
    assert (
        project.run("bump", "p/skills/p-skill", tmp_path / "alias/q/skills/q-skill", "patch").status
        == 0
    )
    assert file.read_text().count('"1.0.10"') == 2


def test_a_marketplace_is_parsed_as_often_for_many_plugins_as_for_two(project, monkeypatch):
    parsed = []
    loads = json.loads
    monkeypatch.setattr(
        json, "loads", lambda text, **more: parsed.append(text) or loads(text, **more)
    )

    def parses(number):
        names = [f"p{n}" for n in range(number)]
        file = marketplace(project, names)
        parsed.clear()
        project.run("bump", *(f"{name}/skills/{name}-skill" for name in names), "patch")
        assert file.read_text().count('"1.0.10"') == number
        return len(parsed)

    assert parses(30) == parses(2)


@pytest.mark.parametrize("name", ["changelog.md", "Changelog.md", "CHANGELOG.MD"])
def test_no_changelog_is_started_beside_one_in_another_case(project, name):
    project.skill("a")
    plugin(project, "p")
    for folder in ("skills/a", "p"):
        project.write(f"{folder}/{name}", "## 1.0.0\n")
    before = snapshot(project)
    assert f"git mv {name} CHANGELOG.md" in bump(project).err
    assert f"p/{name} is not called" in project.run("bump", "./p", "patch", "-m", "Why.").err
    assert snapshot(project) == before


@pytest.mark.parametrize(
    ("log", "message", "says"),
    [
        ("## 1.0.0\n- café".encode("cp1252"), "Crème", "CHANGELOG.md:2:6: the file is not UTF-8"),
        ("## 1.0.0\n- 修正".encode("shift-jis"), "改善", "the file is not UTF-8"),
        ("## 1.0.0\n- café".encode(), "Cr\udce8me", "the message is not valid text"),
    ],
)
def test_a_changelog_never_gets_a_second_encoding(project, log, message, says):
    project.skill("a")
    project.write(LOG, log)
    before = snapshot(project)
    assert says in bump(project, "patch", "-m", message).err
    assert snapshot(project) == before


def test_a_changelog_is_looked_for_in_the_tree_that_is_given(project):
    project.skill("a")
    project.skill("b")
    project.write(LOG, "## 1.0.0\n")
    project.commit()
    os.rename(LOG, "skills/b/CHANGELOG.md")
    with closing(Repository(os.getcwd())) as repository:
        tree = CommitTree(repository, repository.commit("HEAD"))
        assert read_changelog(tree, os.path.abspath("skills/a")).source.text == "## 1.0.0\n"
        assert read_changelog(tree, os.path.abspath("skills/b")) is None


def test_a_shared_name_needs_a_path(project):
    for plugin in "pq":
        project.skill("a", under=f"plugins/{plugin}/skills")
    assert "plugins/p/skills/a or plugins/q/skills/a" in project.run("bump", "a", "patch").err
    assert project.run("bump", "q:a", "patch").status == 0
