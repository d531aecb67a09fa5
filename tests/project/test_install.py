"""The project as users get it: through the real pre-commit, from a git URL, and as a wheel."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, Project, case

pytestmark = pytest.mark.install

SHIPPED = ("skill_evals", "pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml")


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """The working tree as a repository of its own, which nothing else puts on Python's path."""
    monkeypatch.delenv("PYTHONPATH")
    copy = Project(tmp_path / "upstream")
    shutil.copytree(
        ROOT / SHIPPED[0], copy.root / SHIPPED[0], ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in SHIPPED[1:]:
        shutil.copy(ROOT / name, copy.root)
    copy.commit()
    return copy


def test_pre_commit_rejects_faults_and_accepts_them_fixed(project, upstream, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    hooks = [{"id": f"skill-evals-{name}"} for name in ("lint", "versions", "route")]
    revision = upstream.git("rev-parse", "HEAD").stdout.strip()
    project.write(
        ".pre-commit-config.yaml",
        {"repos": [{"repo": upstream.root.as_uri(), "rev": revision, "hooks": hooks}]},
    )
    project.git("init", "-q", "-b", "main")
    assert project.process("-m", "pre_commit", "install").status == 0

    def commit():
        project.git("add", "-A")
        done = project.git("commit", "-m", "Change", check=False)
        return done.returncode == 0, done.stdout + done.stderr

    project.catalog()
    project.cases(case("visa", "my visa application", ["pdf-forms"]))
    project.write("skills/new/SKILL.md", "---\nname: new\ndescription: Use when: asked\n---\n")
    accepted, output = commit()
    assert not accepted, output
    assert "skills/new/SKILL.md:3:22" in output
    project.skill("new")
    assert commit()[0]

    project.git("checkout", "-q", "-b", "feature")
    project.edit("skills/deploy/SKILL.md", "Do it.", "Do it well.")
    accepted, output = commit()
    assert not accepted, output
    assert "[version-not-bumped]" in output
    project.run("bump", "deploy", "patch", "-m", "Do it well.")
    assert commit()[0]

    project.skill("visa-application", "My visa application.")
    accepted, output = commit()
    assert not accepted, output
    assert "[case-broken]" in output


def test_the_wheel_runs_away_from_the_checkout(project, upstream, tmp_path):
    def python(*words):
        subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)

    python("-m", "build", "--outdir", tmp_path / "dist", upstream.root)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    python("-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", f"{wheel}[all]")
    assert (tmp_path / "site/skill_evals/py.typed").exists()
    project.catalog()
    project.cases(case("visa", "my visa application", ["pdf-forms"]))
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    where = project.process("-c", "import skill_evals; print(skill_evals.__file__)", env=env)
    assert where.out.startswith(str(tmp_path / "site"))
    result = project.process(
        tmp_path / "site/bin/skill-evals", "check", "--format", "html", env=env
    )
    assert result.status == 0
    assert "1 of 1 case pass" in result.out
