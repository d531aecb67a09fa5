import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from skill_evals.util import cache
from tests.support import BODY, DESCRIPTIONS, ROOT, case

CHECK = ("check", "--profile", "contract", "--format", "json")


@pytest.fixture
def repo(project):
    project.catalog(body=BODY + "See [it](references/a.md).", extra="triggers: [scale pods]")
    project.cases(
        case("a", "my visa application", ["pdf-forms"]), case("b", "chart the pods", ["deploy"])
    )
    project.branch()
    return project


def entries():
    return sorted(Path(cache.default_folder()).glob("*"))


def test_random_edits_give_the_same_output_with_and_without_it(repo):
    rng = random.Random(11)
    names = list(DESCRIPTIONS)
    vocabulary = " ".join(DESCRIPTIONS.values()).replace('"', "").split()

    def words():
        return " ".join(rng.choices(vocabulary, k=rng.randint(1, 12)))

    def toggle(path):
        (repo.root / path).unlink() if (repo.root / path).exists() else repo.write(path, "")

    edits = [
        lambda name: repo.skill(name, words(), body=BODY + "See [it](references/a.md)."),
        lambda name: repo.skill(
            name, DESCRIPTIONS[name], body=BODY.replace(rng.choice(["Output", "Workflow"]), "x")
        ),
        lambda name: toggle(f"skills/{name}/references/a.md"),
        lambda name: toggle("skills/twin/SKILL.md"),
        lambda name: repo.cases(case("a", words(), [name], type=rng.choice(["implicit", "nope"]))),
        lambda name: repo.write(
            "skill-evals.toml",
            rng.choice(["", 'agents = ["codex"]', f'[sets]\na = ["{name}"]\nb = ["d*"]']),
        ),
        lambda name: repo.git("checkout", "--", "skills"),
    ]
    for _ in range(30):
        rng.choice(edits)(rng.choice(names))
        assert repo.run(*CHECK) == repo.run(*CHECK) == repo.run(*CHECK, "--no-cache")
    assert entries()


def test_a_warm_run_with_no_changed_description_loads_no_scorer(repo):
    repo.run(*CHECK)
    repo.edit("skills/deploy/SKILL.md", "Do it.", "Do it well.")
    repo.run("bump", "deploy", "patch")
    result = repo.process("-X", "importtime", "-m", "skill_evals", *CHECK)
    assert result.out == repo.run(*CHECK, "--no-cache").out
    assert [name for name in ("sklearn", "nltk", "jsonschema") if f" {name}\n" in result.err] == []


@pytest.mark.parametrize("damage", ["cut", "altered", "binary", "swapped", "folder", "no folder"])
def test_a_damaged_cache_changes_no_result(repo, damage):
    expected = repo.run(*CHECK)
    files = entries()
    for file, data, other in zip(
        files,
        [f.read_bytes() for f in files],
        [f.read_bytes() for f in files[1:] + files[:1]],
        strict=True,
    ):
        file.unlink()
        if damage == "folder":
            file.mkdir()
        elif damage != "no folder":
            file.write_bytes(
                {
                    "cut": data[:-3],
                    "altered": data.replace(b"0.", b"9."),
                    "binary": b"\xff\x00",
                    "swapped": other,
                }[damage]
            )
    if damage == "no folder":  # stands in for a read-only cache, which would not stop root
        files[0].parent.rmdir()
        files[0].parent.write_text("")
    assert repo.run(*CHECK) == expected


def test_runs_at_the_same_time_agree(repo):
    command = [sys.executable, "-m", "skill_evals", *CHECK]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert {process.communicate()[0] for process in running} == {repo.run(*CHECK, "--no-cache").out}


def test_it_has_a_bound_and_removes_only_its_own_files(repo, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 20_000)
    mine = repo.write(Path(cache.default_folder(), "mine.txt"), "x" * 30_000)
    repo.run(*CHECK)
    assert 1 < len(entries()) <= 5
    assert mine.exists()


def test_nothing_is_written_with_no_cache_or_inside_the_repository(repo, monkeypatch):
    repo.run(*CHECK, "--no-cache")
    assert entries() == []
    monkeypatch.setenv("XDG_CACHE_HOME", str(repo.root / "cache"))
    repo.run(*CHECK, "skills")
    assert not os.path.exists("cache")


@pytest.mark.parametrize(
    "changed", ["util/text.py", "documents/yaml/reader.py", "routing/scorer/words.py"]
)
def test_an_edit_to_any_code_behind_a_result_changes_the_stamp(tmp_path, monkeypatch, changed):
    package = shutil.copytree(ROOT / "skill_evals", tmp_path / "skill_evals")
    monkeypatch.setattr(cache, "_PACKAGE", str(package))
    before = cache._stamp.__wrapped__()
    with open(package / changed, "a") as file:
        file.write("\n")
    assert cache._stamp.__wrapped__() != before


def test_no_package_outside_the_stamp_caches_anything():
    files = [path for name in cache._UNSTAMPED for path in ROOT.glob(f"skill_evals/{name}/**/*.py")]
    assert [
        path for path in files if re.search(r"\bcached\(|\bcache\.store\(", path.read_text())
    ] == []
