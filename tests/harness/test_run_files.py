"""Checks on the files that a run left never pass on what was not seen."""

import os

import pytest

from skill_evals.harness import run_files
from skill_evals.harness.errors import AgentError
from skill_evals.harness.run_files import FolderWatch
from skill_evals.suites.checks import Contains, FileExists, Matches, RunPart
from skill_evals.suites.patterns import Pattern
from tests.harness.support import answered, score
from tests.support import Project


@pytest.fixture
def work(tmp_path):
    folder = Project(tmp_path / "work")
    for name in ("kept.txt", "edited.txt", "deleted.txt", ".git/HEAD", ".claude/skills/s/SKILL.md"):
        folder.write(name, "given")
    return folder


def watching(work, *globs):
    return FolderWatch(str(work.root), {".git", ".claude"}, globs)


def verdict(check, files):
    try:
        return score(check, answered(""), files=files).status
    except AgentError as error:
        return error.kind


def has(text, path):
    return Contains(text, path=path)


def lacks(text, path):
    return Matches(Pattern(text), RunPart("file", path), least=0, most=0)


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        (FileExists("kept.txt"), "pass"),
        (FileExists("kept.txt", expected=False), "fail"),
        (FileExists("kept.txt", created=True), "fail"),
        (FileExists("edited.txt", created=True), "fail"),
        (FileExists("out/*.md", created=True), "pass"),
        (FileExists("deleted.txt"), "fail"),
        (FileExists("deleted.txt", expected=False), "pass"),
        (has("given", "kept.txt"), "pass"),
        (has("given", "edited.txt"), "fail"),
        (has("given", "deleted.txt"), "fail"),
        (lacks("given", "deleted.txt"), "fail"),
        (lacks("given", "*.txt"), "fail"),
        (Matches(Pattern("x"), RunPart("file", "none", is_optional=True), 0, 0), "pass"),
        (Matches(Pattern("given|new"), RunPart("file", "*.txt"), 2, 2), "pass"),
        (Matches(Pattern("^wide$"), RunPart("file", "utf16")), "pass"),
        (Matches(Pattern("^marked"), RunPart("file", "bom")), "pass"),
        (FileExists("out"), "fail"),
        (FileExists("out", expected=False), "fail"),
        (FileExists("out/"), "pass"),
        (FileExists("**/*.pyc", expected=False), "fail"),
        (has("compiled", "**/*.pyc"), "pass"),
        (FileExists("**/SKILL.md"), "fail"),
        (FileExists("**/HEAD", expected=False), "pass"),
        (FileExists(".claude/skills/new/SKILL.md", created=True), "pass"),
        (FileExists(".claude/skills/s/SKILL.md", created=True), "fail"),
        (has("given", "inner"), "pass"),
        (has("private", "outer"), "fail"),
        (lacks("private", "outer"), "fail"),
        (FileExists("outer"), "fail"),
        (FileExists("outer", expected=False), "fail"),
        (FileExists("dangling"), "fail"),
        (has("x", "pipe"), "fail"),
        (FileExists("up/private", expected=False), "unsupported"),
        (Matches(Pattern("(?m)^out/a.md$"), RunPart("created")), "pass"),
        (Matches(Pattern("edited|SKILL"), RunPart("created")), "fail"),
    ],
    ids=lambda value: getattr(value, "label", value),
)
def test_a_check_sees_the_folder_as_the_run_left_it(work, tmp_path, check, expected):
    watch = watching(work, getattr(check, "path", None) or check.source.path)
    (tmp_path / "private").write_text("private")
    work.write("edited.txt", "new")
    work.write("out/a.md", "made")
    work.write("utf16", "wide".encode("utf-16"))
    work.write("bom", "marked".encode("utf-8-sig"))
    work.write("__pycache__/a.pyc", "compiled")
    work.write(".claude/skills/new/SKILL.md", "made")
    (work.root / "deleted.txt").unlink()
    work.link("inner", "kept.txt")
    work.link("outer", tmp_path / "private")
    work.link("up", tmp_path)
    work.link("dangling", "nowhere")
    os.mkfifo(work.root / "pipe")
    files = watch.files()
    assert verdict(check, files) == expected
    assert sorted(files.changed) == ["bom", "edited.txt", "out/a.md", "utf16"]
    assert b"private" not in files.others.values()


def test_outputs_past_the_limit_are_named_and_inputs_do_not_count(work, caplog):
    watch = watching(work)
    for number in range(500):
        work.write(f"{number:03}", "")
    assert len(watch.files().changed) == 500
    assert caplog.text == ""
    work.write("late/code.py", "secret")
    files = watch.files()
    assert len(files.changed) == 500
    assert "late/code.py" in caplog.text
    assert verdict(FileExists("late/code.py", expected=False), files) == "fail"
    assert verdict(lacks("secret", "**/*.py"), files) == "unseen"


def test_a_file_that_a_check_names_is_kept_before_the_others(work):
    watch = watching(work, "z.md")
    for number in range(501):
        work.write(f"{number:03}", "")
    work.write("z.md", "found")
    assert verdict(has("found", "z.md"), watch.files()) == "pass"


def test_a_file_that_is_too_large_matters_only_if_it_could_change_the_verdict(work, monkeypatch):
    monkeypatch.setattr(run_files, "_MAX_BYTES", 100)
    watch = watching(work, "*.log")
    work.write("a.log", "x" * 200)
    work.write("b.log", "small")
    files = watch.files()
    assert verdict(has("small", "*.log"), files) == "pass"
    assert verdict(lacks("small", "*.log"), files) == "fail"
    assert verdict(lacks("x", "*.log"), files) == "unseen"


def test_a_folder_that_was_not_listed_whole_shows_no_absence(work, monkeypatch):
    monkeypatch.setattr(run_files, "_MAX_NAMES", 5)
    watch = watching(work)
    for name in "stuvwxyz":
        work.write(name, "")
    assert verdict(FileExists("z", expected=False), watch.files()) == "limit"


def test_a_private_folder_that_was_not_entered_shows_no_absence(work):
    assert verdict(FileExists(".git/HEAD", expected=False), watching(work).files()) == "unseen"


def test_a_folder_that_was_replaced_by_a_link_is_not_read(work, tmp_path):
    watch = watching(work, "*")
    work.root.rename(tmp_path / "elsewhere")
    work.root.symlink_to(tmp_path / "elsewhere")
    files = watch.files()
    assert files.others == {}
    assert verdict(FileExists("kept.txt", expected=False), files) == "unseen"
