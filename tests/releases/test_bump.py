import datetime
import random

import pytest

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


def test_a_shared_name_needs_a_path(project):
    for plugin in "pq":
        project.skill("a", under=f"plugins/{plugin}/skills")
    assert "plugins/p/skills/a or plugins/q/skills/a" in project.run("bump", "a", "patch").err
    assert project.run("bump", "q:a", "patch").status == 0
