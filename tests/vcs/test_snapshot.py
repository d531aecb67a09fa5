"""A hook judges what is being committed."""

import os
import random
from contextlib import closing

import pytest

from skill_evals.catalog.tree import walk
from skill_evals.vcs.changes import STAGED
from skill_evals.vcs.repository import Repository
from skill_evals.vcs.snapshot import Snapshot
from tests.support import BODY, case

SKILL = "skills/deploy/SKILL.md"


@pytest.fixture
def repo(project):
    project.catalog()
    project.branch()
    return project


def test_a_bump_that_is_not_staged_does_not_count(repo):
    repo.edit(SKILL, "Do it.", "Do it well.")
    repo.git("add", "-A")
    repo.edit(SKILL, "1.0.0", "1.0.1")
    assert repo.run("versions").status == 0
    result = repo.data("versions", "--hook")
    assert result.rules == ["version-not-bumped"]
    assert SKILL in result.err


def test_an_edit_that_is_not_staged_does_not_block(repo):
    repo.edit(SKILL, "Do it.", "Do it well.")
    repo.remove("skills/pdf-forms")
    result = repo.data("versions", "--hook")
    assert result.json["versions"]["changed"] == []
    assert result.json["summary"]["skills"] == 4


def test_a_plugins_manifest_is_read_as_staged(project):
    project.skill("a", version=None)
    project.write(".claude-plugin/plugin.json", {"name": "kit", "version": "1.0.0"})
    project.branch()
    project.write("skills/a/notes.md", "New.")
    project.git("add", "-A")
    project.edit(".claude-plugin/plugin.json", "1.0.0", "1.0.1")
    assert project.data("versions", "--hook").rules == ["version-not-bumped"]


def test_a_link_to_an_untracked_file_is_dead_in_the_commit(repo):
    repo.edit(SKILL, "Do it.", "Read [the guide](references/guide.md).")
    repo.git("add", "-A")
    repo.write("skills/deploy/references/guide.md", "Guide.")
    assert repo.run("lint", SKILL).status == 0
    result = repo.data("lint", "--hook", SKILL)
    assert result.rules == ["link-broken"]
    assert "skills/deploy/references" in result.err


def test_a_fault_that_is_staged_and_fixed_only_on_disk(repo):
    repo.edit(SKILL, "name: deploy", "name: a: b")
    repo.git("add", "-A")
    repo.edit(SKILL, "name: a: b", "name: deploy")
    assert repo.data("lint", "--hook", SKILL).rules == ["frontmatter-syntax"]


@pytest.mark.parametrize("path", [SKILL, "skills/new/SKILL.md"])
def test_a_named_file_that_is_in_no_commit_is_read_from_disk(repo, path):
    repo.write(path, "No frontmatter.")
    assert repo.data("lint", "--hook", path).rules == ["frontmatter-missing"]


def test_pre_commit_on_all_files_asks_about_the_disk(repo, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT", "1")
    repo.edit(SKILL, "Do it.", "Do it well.")
    assert repo.data("versions", "--hook").rules == ["version-not-bumped"]


def test_many_skills_are_read_from_git_by_several_processes(project):
    for number in range(250):
        project.skill(f"s{number}", f"Thing {number}.")
    project.commit()
    project.remove("skills")
    result = project.process("-m", "skill_evals", "lint", "--hook", "--format", "json")
    assert result.json["summary"]["skills"] == 250
    assert result.json["summary"]["errors"] == 0


@pytest.mark.parametrize("seed", range(8))
def test_a_snapshot_is_what_git_would_check_out(project, tmp_path, seed):
    chance = random.Random(seed)
    names = [f"{a}/{b}/{c}" for a in "ab" for b in ("c", "d e") for c in ("x.md", "é.md")]

    def stir():
        for name in chance.sample(names, 4):
            if (project.root / name).exists() and chance.random() < 0.5:
                (project.root / name).unlink()
            else:
                project.write(name, str(chance.random()))

    stir()
    project.commit()
    stir()
    project.git("add", "-A")
    stir()
    work = STAGED if seed % 2 else project.git("rev-parse", "HEAD").stdout.strip()
    with closing(Repository(os.getcwd())) as repository:
        snapshot = Snapshot(repository, work)
        seen = {
            os.path.relpath(os.path.join(folder, name)): snapshot.read(f"{folder}/{name}", 99)
            for folder, entries in walk(snapshot, os.getcwd(), lambda f: not f.endswith(".git"))
            for name, kind in entries.items()
            if kind == "file"
        }
    if work != STAGED:
        project.git("read-tree", work)
    out = tmp_path / "out"
    project.git("checkout-index", "-a", f"--prefix={out}/")
    assert seen == {str(p.relative_to(out)): p.read_bytes() for p in out.rglob("*.md")}


def test_no_check_writes_the_index(repo):
    os.utime(SKILL, (1, 1))
    index = (repo.root / ".git/index").read_bytes()
    assert repo.data("versions").json["versions"]["changed"] == []
    assert repo.run("check", "--hook").status == 0
    assert (repo.root / ".git/index").read_bytes() == index


@pytest.mark.parametrize("named", [[], ["README.md"]])
@pytest.mark.parametrize(
    ("target", "file"),
    [
        ("references/guide.md", "skills/a/references/guide.md"),
        ("../../shared/guide.md", "shared/guide.md"),
        ("assets/guide.md", "shared/guide.md"),
    ],
)
def test_a_deleted_file_is_traced_to_the_skills_that_need_it(project, target, file, named):
    project.skill("a", body=f"{BODY}\nRead [the guide]({target}).\n")
    project.write(file, "Guide.")
    project.write("shared/other.md", "Other.")
    project.link("skills/a/assets", "../../shared")
    project.write("skills/old/SKILL.md", "Broken, and no part of this commit.")
    project.write("README.md", "")
    project.branch()
    project.git("rm", "-q", file)
    findings = project.data("lint", "--hook", *named).findings
    assert [finding["skill"] for finding in findings] == ["a"]
    assert "guide.md" in findings[0]["message"]


def test_a_hook_prints_its_failure_and_not_what_passes(repo):
    good = [case(f"good-{n}", "my visa application", ["pdf-forms"]) for n in range(19)]
    repo.cases(*good, case("bad", "roll back a deployment", ["pdf-forms"], ["deploy"]))
    repo.git("add", "-A")
    result = repo.run("route", "--hook")
    assert result.status == 1
    assert "roll back a deployment" in result.out
    assert "19 of 20" in result.out
    assert "good-" not in result.out
    assert "good-" in repo.run("route", "--hook", "--all").out
