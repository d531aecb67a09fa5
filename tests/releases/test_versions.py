import shlex
import subprocess

import pytest

from tests.support import Project, skill_text

A = "skills/a/SKILL.md"


@pytest.fixture
def repo(project):
    project.skill("a", "First. Use when a.")
    project.skill("b", "Second. Use when b.", body="Another body.")
    project.write("skills/a/notes.md", "notes")
    project.branch()
    return project


def check(repo, *words):
    return repo.data("versions", "--profile", "contract", "--base", "main", *words)


def blamed(repo, *words):
    return [(finding["skill"], finding["rule"]) for finding in check(repo, *words).findings]


def rows(repo, *words):
    return [
        (row["skill"], row["change"]) for row in check(repo, *words).json["versions"]["changed"]
    ]


UNBUMPED = [("a", "version-not-bumped")]


@pytest.mark.parametrize("state", ["unstaged", "staged", "committed", "detached"])
def test_a_change_needs_a_bump_and_the_offered_command_fixes_it(repo, state):
    repo.write("skills/a/notes.md", "changed")
    if state == "staged":
        repo.git("add", "-A")
        repo.write("skills/a/notes.md", "notes")
    elif state != "unstaged":
        repo.commit()
        repo.git("checkout", "-q", "--detach" if state == "detached" else "feature")
    result = check(repo)
    assert result.status == 1
    assert blamed(repo) == UNBUMPED
    assert repo.run(*shlex.split(result.findings[0]["fix"].split("`")[1])[1:]).status == 0
    assert check(repo).status == 0


def test_untracked_files(repo):
    repo.write("skills/a/new.md", "")
    assert blamed(repo) == UNBUMPED
    assert blamed(repo, "--no-untracked") == []


def test_what_never_counts(repo):
    for path in (
        "CHANGELOG.md",
        "agents/openai.yaml",
        "references/postmortems.md",
        "references/executor-profiles.md",
        "x/__pycache__/y",
        ".pytest_cache/z",
        "m.pyc",
        "m.pyo",
    ):
        repo.write(f"skills/a/{path}", "x")
    repo.write("skills/_draft/SKILL.md", "")
    repo.write("skills/a-b.txt", "")
    assert rows(repo) == []
    repo.write("skills/a/docs/CHANGELOG.md", "x")
    assert blamed(repo) == UNBUMPED


@pytest.mark.parametrize(
    ("changelog", "passes"),
    [
        ("## 1.1.0 - 2026-01-01", True),
        ("### [1.1.0](https://example.invalid)", True),
        ("\ufeff[1.1.0]\r\n---\r\n", True),
        ("# 1.1.0", False),
        ("## 1.1.01", False),
        ("## 1.1.0-rc.1", False),
        ("```\n## 1.1.0\n```", False),
        (None, False),
    ],
)
def test_changelog_entry(repo, changelog, passes):
    repo.edit(A, "1.0.0", "1.1.0")
    if changelog:
        repo.write("skills/a/CHANGELOG.md", changelog)
    assert blamed(repo) == ([] if passes else [("a", "changelog-entry-missing")])


@pytest.mark.parametrize("version", ["0.9.0", "1.0.0+build", "1.0.0-rc.1"])
def test_the_version_must_be_greater(repo, version):
    repo.edit(A, "1.0.0", version)
    assert blamed(repo) == UNBUMPED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1", "utf-16", "colon"])
def test_a_base_that_agents_cannot_read_still_has_its_version(project, encoding):
    text = skill_text("a", "Café", version="2.0.0")
    project.write(
        A, text.replace('"Café"', "a: b") if encoding == "colon" else text.encode(encoding)
    )
    project.branch()
    project.skill("a", version="1.0.0")
    assert "went down from 2.0.0" in check(project).findings[0]["message"]


def test_new_unversioned_and_deleted_skills(project):
    project.skill("a", "One.", version=None)
    project.skill("gone", "Two.", body="Old.")
    project.branch()
    project.skill("a", "One.", version="0.1.0")
    project.skill("new", "Three.")
    project.remove("skills/gone")
    assert check(project).status == 0
    assert rows(project) == [("a", "changed"), ("new", "new"), ("gone", "deleted")]
    project.skill("new", "Three.", version="1.10")
    assert "`1.10` is not SemVer" in check(project).findings[0]["message"]


def test_a_rename_passes_and_is_called_one(repo):
    repo.git("mv", "skills/a", "skills/c")
    repo.skill("c", "Reworded. Use when c.", version="0.1.0")
    assert check(repo).status == 0
    assert rows(repo) == [("c", "renamed")]
    assert "looks like a rename of `a`" in check(repo).findings[0]["message"]


def test_a_file_moved_between_skills_changes_both(repo):
    repo.git("mv", "skills/a/notes.md", "skills/b/notes.md")
    repo.commit()
    assert [skill for skill, _ in blamed(repo)] == ["a", "b"]


def test_a_nested_skill_does_not_change_its_parent(project):
    project.skill("a")
    project.skill("inner", under="skills/a")
    project.branch()
    project.write("skills/a/inner/x", "")
    assert rows(project) == [("inner", "changed")]


@pytest.mark.parametrize("folder", ["deep/er/skills", "技能 é", 'odd\t"name'])
def test_any_folder_and_any_file_name(project, monkeypatch, folder):
    project.skill("a", under=folder)
    project.write(f"{folder}/a/résumé.md", "one")
    project.branch()
    project.write(f"{folder}/a/résumé.md", "two")
    project.commit()
    assert "résumé.md" in check(project).findings[0]["message"]
    monkeypatch.chdir(folder)
    assert blamed(project) == UNBUMPED


def test_a_skill_reached_through_a_link(repo):
    repo.link(".claude/skills", "../skills")
    repo.write("skills/a/notes.md", "changed")
    assert blamed(repo, ".claude/skills") == UNBUMPED


def test_a_worktree_even_with_the_variables_of_a_hook(repo, tmp_path, monkeypatch):
    repo.git("worktree", "add", "-q", str(tmp_path / "tree"))
    Project(tmp_path / "tree").write("skills/a/notes.md", "changed")
    assert blamed(repo) == []
    monkeypatch.chdir(tmp_path / "tree/skills")
    assert blamed(repo) == UNBUMPED
    monkeypatch.setenv("GIT_DIR", str(repo.root / ".git/worktrees/tree"))
    assert blamed(repo) == UNBUMPED


def move_main_on(repo, path, old, new):
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.edit(path, old, new)
    repo.commit()
    repo.git("checkout", "-q", "feature")


def test_what_the_base_changed_is_not_blamed_on_the_branch(repo):
    move_main_on(repo, "skills/b/SKILL.md", "Second", "Changed")
    assert rows(repo) == []
    repo.git("merge", "--no-commit", "--no-ff", "main")
    assert rows(repo) == []


def test_a_version_that_the_base_took_meanwhile(repo):
    repo.run("bump", "a", "minor")
    repo.edit(A, "First", "Ours")
    move_main_on(repo, A, "1.0.0", "1.1.0")
    assert check(repo).status == 0
    assert blamed(repo) == [("a", "version-taken")]


def test_a_revert_to_the_base_can_be_committed(repo):
    repo.write("skills/a/notes.md", "changed")
    repo.commit()
    repo.git("checkout", "main", "--", "skills")
    assert rows(repo) == []


def clone(repo, folder, monkeypatch, *flags):
    repo.write("skills/a/notes.md", "changed")
    move_main_on(repo, "skills/b/SKILL.md", "Second", "Changed")
    repo.git("clone", "-q", *flags, repo.root.as_uri(), str(folder))
    monkeypatch.chdir(folder)
    return Project(folder)


@pytest.mark.parametrize(
    "flags",
    [
        ("--depth=1", "--no-single-branch"),
        ("--depth=1",),
        ("--single-branch",),
        ("--filter=blob:none",),
    ],
)
def test_a_thin_clone_gets_the_command_that_fixes_it(repo, tmp_path, monkeypatch, flags):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.edit(A, "First", "Edited")
    thin = clone(repo, tmp_path / "thin", monkeypatch, *flags)
    result = thin.script("check_skill_versions")
    assert result.status == 2
    assert result.out == ""
    command = next(part for part in result.err.split("`") if part.startswith("git fetch"))
    subprocess.run(shlex.split(command), check=True, capture_output=True)
    result = thin.script("check_skill_versions")
    assert result.status == 1
    assert "1 skill changed" in result.out


def test_the_default_base(repo, tmp_path, monkeypatch):
    repo.git("branch", "release")
    copy = clone(repo, tmp_path / "copy", monkeypatch)
    copy.git("remote", "set-head", "origin", "main")
    assert copy.data("versions").json["versions"]["base"] == "origin/main"
    monkeypatch.setenv("GITHUB_BASE_REF", "release")
    assert copy.data("versions").json["versions"]["base"] == "origin/release"
    monkeypatch.setenv("GITHUB_BASE_REF", "unfetched")
    assert copy.run("check").status == 2


def test_no_repository_no_commits_and_no_such_base(project):
    project.skill("a")

    def refusal(*words):
        assert project.run("check", "--base", "nope").status == 2
        result = project.run("versions", *words)
        assert result.status == 2
        return result.err

    assert "git init" in refusal()
    assert "not in a git repository" in project.data("check").json["skipped"]["versions"]
    project.git("init", "-q", "-b", "main")
    assert "no commits" in refusal()
    assert project.run("versions", "--hook").status == 0
    project.commit()
    assert "Did you mean `--base main`?" in refusal("--base", "origin/main")
    assert "not in this clone" in refusal("--base=--output=x")


def test_basic_takes_versions_as_people_keep_them(project):
    project.skill("a", version=None)
    project.skill("b", version=None, extra='metadata:\n  version: "1.9"')
    project.branch()
    project.git("tag", "v1")
    for name in "ab":
        project.write(f"skills/{name}/new.md", "")
    assert [f["skill"] for f in project.data("versions", "--base", "v1").findings] == ["b"]
    project.edit("skills/b/SKILL.md", "1.9", "1.10")
    assert project.data("versions").findings == []
    project.write("skills/b/CHANGELOG.md", "## v1.9")
    assert project.data("versions").rules == ["changelog-entry-missing"]


def test_regressions_are_the_changed_skills_that_passed_at_the_base(project):
    project.skill("was-fine")
    project.write("skills/was-broken/SKILL.md", "")
    project.write("skills/untouched/SKILL.md", "")
    project.branch()
    for name in ("was-fine", "was-broken", "new"):
        project.write(f"skills/{name}/SKILL.md", "No frontmatter")
    for command in ("check", "lint"):
        assert [
            s["skill"] for s in project.data(command, "--base", "main").json["regressions"]
        ] == ["was-fine"]


def test_the_number_of_git_processes_does_not_grow(project, tmp_path, monkeypatch):
    counts = []
    for size in (2, 40):
        for n in range(size):
            project.skill(f"s{n}")
        project.commit()
        for n in range(size):
            project.write(f"skills/s{n}/x", str(size))
        monkeypatch.setenv("GIT_TRACE", str(tmp_path / f"trace{size}"))
        assert len(project.data("versions").findings) == size
        monkeypatch.delenv("GIT_TRACE")
        counts.append((tmp_path / f"trace{size}").read_text().count("built-in: git "))
    assert 0 < counts[0] == counts[1] < 20


def test_a_dropped_version_and_an_edit_under_cover_of_a_move_are_pointed_out(repo):
    repo.skill("b", "Second. Use when b.", version=None)
    repo.git("mv", "skills/a", "a")
    repo.edit("a/SKILL.md", "Do it.", "Do more.")
    result = repo.data("versions")
    assert result.status == 0
    assert result.rules == ["renamed-not-bumped", "version-unreadable"]


def test_a_report_is_no_change_to_the_skill_that_holds_it(project):
    project.write("SKILL.md", skill_text("tool"))
    project.commit()
    project.run("check", "--output", "report.md")
    assert project.run("check", "--verify-report", "report.md").status == 0


def test_a_base_with_an_oversized_skill_and_a_submodule(project):
    project.write(A, "x" * 3_000_000)
    project.skill("b")
    project.commit()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},skills/module")
    project.git("commit", "-m", "Submodule")
    project.skill("a")
    project.skill("b", "Changed.")
    assert blamed(project) == [("b", "version-not-bumped"), ("a", "version-unreadable")]
    assert project.run("route").status == 0
