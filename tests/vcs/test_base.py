"""The base in CI and on a push. `develop` is ahead of `main`, so only it shows the missing bump."""

import shlex
import sys

import pytest

from tests.support import Project

SKILL = "skills/a/SKILL.md"


@pytest.fixture
def clone(project, tmp_path):
    """An unbumped change on `feature`, in a checkout with no origin/HEAD."""
    project.skill("a")
    project.commit()
    project.git("checkout", "-q", "-b", "develop")
    project.edit(SKILL, "1.0.0", "1.1.0")
    project.commit()
    Project(tmp_path).git("init", "-q", "--bare", "origin.git")
    project.git("remote", "add", "origin", str(tmp_path / "origin.git"))
    project.git("push", "-q", "origin", "main", "develop")
    project.git("checkout", "-q", "-b", "feature")
    project.edit(SKILL, "Do it.", "Do it well.")
    project.commit()
    assert project.run("versions").status == 0
    return project


def sha(project, revision):
    return project.git("rev-parse", revision).stdout.strip()


def base_and_rules(project, *words):
    result = project.data("versions", *words)
    return result.json["versions"]["base"], result.rules


@pytest.fixture
def event(tmp_path, monkeypatch):
    def write(name, payload):
        monkeypatch.setenv("GITHUB_EVENT_NAME", name)
        monkeypatch.setenv("GITHUB_EVENT_PATH", str(Project(tmp_path).write("event.json", payload)))
        monkeypatch.setenv("GITHUB_BASE_REF", "")

    return write


def test_a_merge_queue(clone, event):
    group = {"base_ref": "refs/heads/develop", "base_sha": sha(clone, "develop")}
    event("merge_group", {"merge_group": group, "repository": {"default_branch": "main"}})
    assert base_and_rules(clone) == ("origin/develop", ["version-not-bumped"])


def test_two_entries_of_a_queue_cannot_share_a_version(clone, event):
    clone.edit(SKILL, "1.1.0", "1.1.1")
    clone.commit()
    ahead = sha(clone, "HEAD")
    clone.edit(SKILL, "Look.", "Look again.")
    clone.commit()
    event("merge_group", {"merge_group": {"base_ref": "refs/heads/develop", "base_sha": ahead}})
    assert base_and_rules(clone) == (ahead[:12], ["version-not-bumped"])


@pytest.mark.parametrize(
    ("name", "payload"),
    [
        ("pull_request_review", {"pull_request": {"base": {"ref": "develop"}}}),
        ("push", {"ref": "refs/heads/feature", "repository": {"default_branch": "develop"}}),
        ("workflow_dispatch", {"repository": {"default_branch": "develop"}, "pull_request": 1}),
    ],
)
def test_other_events_of_github(clone, event, name, payload):
    event(name, payload)
    assert base_and_rules(clone) == ("origin/develop", ["version-not-bumped"])


def test_an_event_that_cannot_be_read(clone, event):
    event("merge_group", "{")
    result = clone.run("check")
    assert result.status == 2
    assert "event.json:1" in result.err
    event("push", "{")
    assert "event.json:1" in clone.run("versions").err


def test_an_event_is_about_its_own_checkout(clone, event, tmp_path, monkeypatch):
    Project(tmp_path).git("init", "-q", "other")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path / "other"))
    event("merge_group", {"merge_group": {"base_ref": "refs/heads/develop", "base_sha": "1" * 40}})
    assert base_and_rules(clone) == ("origin/main", [])


@pytest.mark.parametrize(
    "variable",
    [
        "CI_DEFAULT_BRANCH",
        "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME",
        "BUILDKITE_PIPELINE_DEFAULT_BRANCH",
    ],
)
def test_a_branch_that_ci_names(clone, monkeypatch, variable):
    monkeypatch.setenv(variable, "develop")
    assert base_and_rules(clone) == ("origin/develop", ["version-not-bumped"])


def test_a_merge_request_comes_before_the_default_branch(clone, monkeypatch):
    monkeypatch.setenv("CI_DEFAULT_BRANCH", "main")
    monkeypatch.setenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "develop")
    assert base_and_rules(clone) == ("origin/develop", ["version-not-bumped"])


def test_a_default_branch_that_was_not_fetched_is_not_replaced_by_another(clone, monkeypatch):
    monkeypatch.setenv("GITLAB_CI", "true")
    monkeypatch.setenv("CI_DEFAULT_BRANCH", "integration")
    result = clone.run("versions")
    assert result.status == 2
    assert "refs/heads/integration" in result.err
    assert "GIT_DEPTH" in result.err
    assert "`origin/integration`" in clone.data("check").json["skipped"]["versions"]


def test_a_push_to_the_default_branch_is_compared_with_what_it_replaced(clone, event):
    before = sha(clone, "develop")
    clone.git("push", "-q", "origin", "feature:develop")
    clone.run("versions", "--base", "origin/develop", "--output", "../report.md")
    push = {"ref": "refs/heads/develop", "repository": {"default_branch": "develop"}}
    event("push", push | {"before": before})
    assert base_and_rules(clone) == (before[:12], ["version-not-bumped"])
    assert clone.run("versions", "--verify-report", "../report.md").status == 0
    event("push", push | {"before": "0" * 40})
    assert base_and_rules(clone) == ("origin/develop", [])
    event("push", push | {"before": "1" * 40})
    assert "the push is not checked" in clone.run("versions").err


@pytest.mark.parametrize("tag", ["main", "origin/main"])
def test_a_tag_does_not_stand_in_for_the_branch(clone, tag):
    clone.git("push", "-q", "origin", "develop:main")
    clone.git("tag", tag)
    assert base_and_rules(clone) == ("origin/main", ["version-not-bumped"])
    assert f"taken for `refs/tags/{tag}`" in clone.run("versions", "--base", tag).err


def test_a_range_given_to_pre_commit(clone, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "origin/develop")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "HEAD")
    assert base_and_rules(clone, "--hook") == ("origin/develop", ["version-not-bumped"])


@pytest.fixture
def push(clone, tmp_path, monkeypatch):
    """`git push` through the real pre-commit. Gives whether it was accepted."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    entry = f"{shlex.quote(sys.executable)} -m skill_evals versions --hook"
    hook = {"id": "versions", "name": "versions", "entry": entry, "language": "system"}
    hook |= {"pass_filenames": False, "always_run": True}
    config = Project(tmp_path).write("hooks.yaml", {"repos": [{"repo": "local", "hooks": [hook]}]})
    assert clone.process("-m", "pre_commit", "install", "-t", "pre-push", "-c", config).status == 0

    def run(refspec):
        done = clone.git("push", "origin", refspec, check=False)
        assert bool(done.returncode) == ("[version-not-bumped]" in done.stdout), done.stdout
        return done.returncode == 0

    return run


def test_one_bump_covers_every_push_of_a_branch(clone, push):
    assert not push("feature")
    clone.edit(SKILL, "1.1.0", "1.1.1")
    clone.git("add", "-A")
    assert not push("feature")  # the bump is staged, and not pushed
    clone.commit()
    assert push("feature")
    clone.edit(SKILL, "Look.", "Look again.")
    clone.commit()
    assert push("feature")


def test_the_commit_that_is_pushed_is_judged_whatever_is_checked_out(clone, push):
    clone.git("checkout", "-q", "main")
    assert not push("feature:develop")
    clone.git("checkout", "-q", "feature")
    clone.edit(SKILL, "1.1.0", "1.1.1")
    clone.commit()
    clone.git("checkout", "-q", "main")
    assert push("feature:develop")
