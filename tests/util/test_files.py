import os

import pytest

from skill_evals import UsageError
from skill_evals.util.files import write_files, write_output


def test_keeps_mode_and_links(project):
    real = project.write("real", "old")
    real.chmod(0o751)
    project.link("link", "real")
    write_files({"link": b"new"})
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
    replace = os.replace

    def failing(*paths):
        calls.append(paths)
        if len(calls) == failing_call:
            raise failure
        replace(*paths)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(raised):
        write_files({"a": b"new", "b": b"new", "c": b"new"})
    assert {p.name: p.read_text() for p in project.root.iterdir()} == {"a": "old a", "c": "old c"}


def test_output_makes_its_folder_and_never_replaces_a_device(project):
    write_output("docs/new/report.md", b"text")
    assert project.read("docs/new/report.md") == "text"
    write_output(os.devnull, b"text")
    assert not os.path.isfile(os.devnull)
