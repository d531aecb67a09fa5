import os

import pytest

from tests.support import case, skill_text


def found(project, *words):
    return [
        skill["path"].removesuffix("/SKILL.md")
        for skill in project.data("lint", *words).json["skills"]
    ]


def test_every_layout(project):
    folders = [
        ".claude/skills/a",
        "plugins/p/skills/b",
        "plugins/tests/skills/c",
        "skills/.curated/d",
        "skills/e",
        "skills/e/nested",
        "skills/google-workspace",
        "skills/test",
        "skills/vendor/f",
        "top",
    ]
    for folder in folders:
        project.write(f"{folder}/SKILL.md", skill_text(os.path.basename(folder)))
    assert found(project) == folders


LEFT_OUT = [
    "node_modules/p",
    "env/lib",
    "tests/data",
    "src/fixtures",
    "a-workspace/iteration-1",
    "build",
    "old",
]


@pytest.mark.parametrize("folder", LEFT_OUT)
def test_left_out_unless_named(project, folder):
    project.skill("a")
    project.write("env/pyvenv.cfg", "")
    project.write(".gitignore", "build/\n")
    project.write("skill-evals.toml", 'exclude = ["./old"]')
    project.commit()
    project.skill("x", under=folder)
    assert found(project) == ["skills/a"]
    assert found(project, folder) == found(project, f"{folder}/x/SKILL.md") == [f"{folder}/x"]
    assert found(project, ".", folder) == sorted([f"{folder}/x", "skills/a"])


def test_a_tracked_skill_is_checked_though_a_pattern_ignores_it(project):
    project.skill("a")
    project.commit()
    project.write(".gitignore", "skills/\n")
    project.skill("b")
    assert found(project) == ["skills/a"]


def test_a_worktree_inside_the_repository_is_not_a_second_catalog(project):
    project.skill("a")
    project.commit()
    project.git("worktree", "add", "-q", "trees/other")
    assert found(project) == ["skills/a"]


def test_links_count_once_and_loops_do_no_harm(project, tmp_path):
    project.skill("z")
    project.link("skills/alias", "z")
    project.link(".claude/skills", "../skills")
    project.link("skills/z/up", "../..")
    project.link("skills/loop", "loop")
    project.link("skills/file-alias/SKILL.md", "../z/SKILL.md")
    project.skill("outside", under=tmp_path)
    project.link("skills/outside", tmp_path / "outside")
    assert found(project) == ["skills/outside", "skills/z"]


def test_names_each_thing_that_it_cannot_read(project):
    project.skill("good")
    project.link("skills/dangling/SKILL.md", "gone")
    project.link("skills/looping/SKILL.md", "SKILL.md")
    project.write("skills/folder/SKILL.md/x", "")
    project.write("skills/lower/skill.md", skill_text("lower"))
    project.write("docs/skill.md", "---\ndescription: A page about skills.\n---\n")
    (project.root / "skills/pipe").mkdir()
    os.mkfifo(project.root / "skills/pipe/SKILL.md")
    result = project.data("lint")
    assert {f["skill"]: f["message"] for f in result.findings} == {
        "dangling": "this is a symbolic link that leads nowhere",
        "folder": "this is a folder, not a file",
        "looping": "this is a symbolic link that loops",
        "lower": "the file is called `skill.md`, and agents look for `SKILL.md`",
        "pipe": "this is a device or pipe, not a file",
    }
    assert result.status == 1
    assert result.json["summary"]["skills"] == 6


def test_a_folder_that_cannot_be_listed_is_reported(project, monkeypatch):
    project.skill("a")
    project.skill("b", under="locked")
    scandir = os.scandir

    def refusing(path):  # permissions do not stop root, whom CI runs as
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert [(f["rule"], f["path"]) for f in project.data("lint").findings] == [
        ("folder-unreadable", "locked")
    ]


def test_any_file_or_folder_of_a_skill_names_it(project):
    project.catalog()
    project.write("skills/deploy/scripts/go.sh", "")
    assert found(project, "skills/deploy/scripts") == ["skills/deploy"]
    assert found(project, "skills/deploy/scripts/go.sh", "skills/deploy/SKILL.md") == [
        "skills/deploy"
    ]


@pytest.mark.parametrize("words", [[], ["missing"], ["README.md"]])
def test_a_run_that_checks_nothing_is_never_green(project, words):
    project.write("README.md", "")
    result = project.run("lint", *words)
    assert result.status == 2
    assert result.out == ""


def test_a_hook_passes_over_files_of_no_skill(project):
    project.write("README.md", "")
    project.write("tests/fixtures/bad/SKILL.md", "")
    project.write("skills/bad/SKILL.md", "")
    assert project.run("lint", "--hook", "README.md", "tests/fixtures/bad/SKILL.md").status == 0
    assert project.run("lint", "--hook", "README.md", "skills/bad/SKILL.md").status == 1


def test_one_wrong_name_among_skills(project):
    project.catalog()
    result = project.run("lint", "--skills", "deploy,pdf-form")
    assert result.status == 2
    assert "Did you mean `pdf-forms`?" in result.err


@pytest.mark.parametrize("inside", [False, True])
def test_a_skill_named_alone_still_has_its_neighbours(project, monkeypatch, inside):
    project.catalog()
    project.cases(
        case("c", "roll back a deployment", ["pdf-forms"], ["deploy"]),
        path="skills/pdf-forms/evals/trigger-cases.json",
    )
    if inside:
        monkeypatch.chdir("skills/pdf-forms")
    result = project.data("check", "." if inside else "skills/pdf-forms")
    assert result.json["summary"]["skills"] == 1
    assert result.rules == ["case-failed"]
    assert result.json["routing"]["cases"][0]["winner"] == "deploy"


def test_a_skill_at_the_top_of_a_clone_goes_by_its_name_field(project):
    project.write("SKILL.md", skill_text("my-tool"))
    project.commit()
    result = project.data("lint")
    assert result.findings == []
    assert result.json["skills"][0]["skill"] == "my-tool"


def test_each_skill_is_read_once(project, monkeypatch):
    from skill_evals.catalog import tree

    project.catalog()
    project.branch()
    project.edit("skills/deploy/SKILL.md", "Ship", "Send")
    reads = []
    read_file = tree.read_file
    monkeypatch.setattr(
        tree, "read_file", lambda path, limit: reads.append(path) or read_file(path, limit)
    )
    project.run("check", "--profile", "strict", "skills/deploy")
    assert len(reads) == len(set(reads)) == 4


def test_a_hook_reads_only_the_skills_that_it_is_given(project, monkeypatch):
    from skill_evals.catalog import tree

    project.catalog()
    project.commit()
    reads = []
    read_file = tree.read_file
    monkeypatch.setattr(
        tree, "read_file", lambda path, limit: reads.append(path) or read_file(path, limit)
    )
    monkeypatch.setattr("subprocess.run", lambda *_, **__: pytest.fail("the catalog was searched"))
    assert project.run("lint", "--hook", "skills/deploy/SKILL.md").status == 0
    assert reads == [os.path.abspath("skills/deploy/SKILL.md")]


@pytest.mark.parametrize("typed", ["skills/Deploy", "SKILLS/DEPLOY/skill.md", "Skills"])
def test_a_path_in_another_letter_case_on_a_disk_that_takes_it(project, monkeypatch, typed):
    project.skill("deploy")
    project.write("skill-evals.toml", 'profile = "contract"')
    expected = project.data("lint", "skills/deploy").json

    def in_any_case(function):
        def call(path, *arguments, **options):
            for stored in project.root.rglob("*") if isinstance(path, str) else ():
                if str(stored).lower() == os.path.abspath(path).lower():
                    return function(stored, *arguments, **options)
            return function(path, *arguments, **options)

        return call

    monkeypatch.setattr(os, "lstat", in_any_case(os.lstat))
    assert project.data("lint", typed).json == expected


def test_two_folders_that_differ_only_in_letter_case_stay_apart(project):
    project.skill("pdf")
    project.write("skills/PDF/SKILL.md", "")
    assert project.run("lint", "skills/pdf").status == 0
    assert project.run("lint", "skills/PDF").status == 1
