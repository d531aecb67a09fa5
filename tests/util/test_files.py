import os
from pathlib import Path

import pytest

from skill_evals import UsageError
from skill_evals.util import edits as edits_module
from skill_evals.util.edits import edit_files
from skill_evals.util.files import write_output


def replace(contents):
    def plan(edits):
        for path, data in contents.items():
            edits.put(path, Path(path).read_bytes() if os.path.exists(path) else None, data)

    edit_files(plan)


def test_keeps_mode_and_links(project):
    real = project.write("real", "old")
    real.chmod(0o751)
    project.link("link", "real")
    replace({"link": b"new"})
    assert (project.root / "link").is_symlink()
    assert real.read_text() == "new"
    assert real.stat().st_mode & 0o777 == 0o751


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(28, "No space"), UsageError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
@pytest.mark.parametrize("failing_call", [1, 2, 3])
def test_writes_all_files_or_none(project, monkeypatch, failure, raised, failing_call):
    project.write("a", "old a")
    project.write("c", "old c")
    calls = []
    rename = os.replace

    def failing(*paths):
        calls.append(paths)
        if len(calls) == failing_call:
            raise failure
        rename(*paths)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(raised):
        replace({"a": b"new", "new/folder/b": b"new", "c": b"new"})
    assert {p.name: p.read_text() for p in project.root.iterdir()} == {"a": "old a", "c": "old c"}


def test_a_file_that_cannot_be_put_back_is_named(project, monkeypatch):
    project.write("a", "old")
    renames = [os.replace]

    def rename_once(*paths):
        if not renames:
            raise OSError(5, "Input/output error")
        renames.pop()(*paths)

    monkeypatch.setattr(os, "replace", rename_once)
    with pytest.raises(
        UsageError, match=r"cannot write b: .* could not be put back as they were: a"
    ):
        replace({"a": b"new", "b": b"new"})


def test_hard_links_stay_one_file(project):
    os.link(project.write("a", "a long old text"), "b")
    replace({"a": b"new"})
    assert project.read("b") == "new"


def test_two_edits_of_one_file_are_refused(project):
    project.write("a", "old")
    project.link("b", "a")
    with pytest.raises(UsageError, match="a and b are one file"):
        replace({"a": b"one", "b": b"other"})
    assert project.read("a") == "old"


def test_a_save_between_two_renames_undoes_the_first_and_is_kept(project, monkeypatch):
    files = [project.write(name, "old") for name in "ab"]
    saves = ["saved"]
    rename = os.replace

    def rename_and_save(*paths):
        rename(*paths)
        if saves:
            project.write("b", saves.pop())

    def plan(edits):
        for file in files:
            edits.put(str(file), file.read_bytes(), file.read_bytes() + b"!")

    monkeypatch.setattr(os, "replace", rename_and_save)
    edit_files(plan)
    assert [file.read_text() for file in files] == ["old!", "saved!"]


def test_a_file_that_keeps_changing_is_left_to_its_writer(project):
    file = project.write("a", "")

    def plan(edits):
        edits.put("a", file.read_bytes(), b"ours")
        file.write_text(file.read_text() + "x")

    with pytest.raises(UsageError, match="another program keeps saving a"):
        edit_files(plan)
    assert set(file.read_text()) == {"x"}
    assert os.listdir() == ["a"]


def test_a_lock_that_is_never_released_is_named(project, monkeypatch):
    monkeypatch.setattr(edits_module, "_LOCK_SECONDS", 0)
    monkeypatch.setattr("tempfile.tempdir", str(project.root.parent))
    with pytest.raises(UsageError, match=r"another run of skill-evals has held .*\.lock"):
        edit_files(lambda _: replace({"a": b"new"}))


def test_output_makes_its_folder_and_never_replaces_a_device(project):
    write_output("docs/new/report.md", b"text")
    assert project.read("docs/new/report.md") == "text"
    write_output(os.devnull, b"text")
    assert not os.path.isfile(os.devnull)
