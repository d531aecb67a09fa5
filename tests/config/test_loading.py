import pytest

from tests.support import case


def profile(project, *words):
    return project.data("lint", *words).json["summary"]["profile"]


def test_flags_beat_variables_beat_the_file(project, monkeypatch):
    project.skill("a")
    assert profile(project) == "basic"
    project.write("pyproject.toml", '[tool.skill-evals]\nprofile = "strict"\n')
    assert profile(project) == "strict"
    project.write("skill-evals.toml", 'format-version = 1\nprofile = "contract"\n')
    assert profile(project) == "contract"
    monkeypatch.setenv("SKILL_EVALS_PROFILE", "strict")
    assert profile(project) == "strict"
    assert profile(project, "--profile", "basic") == "basic"


def test_a_repository_keeps_its_own_settings_wherever_it_is_checked_from(project, tmp_path):
    project.write("skill-evals.toml", 'profile = "strict"')
    project.skill("a", under=tmp_path / "theirs")
    assert profile(project, tmp_path / "theirs") == "basic"
    project.write(tmp_path / "theirs/skill-evals.toml", 'profile = "contract"')
    assert profile(project, tmp_path / "theirs/a") == "contract"


def test_paths_and_cases_start_from_the_config(project, monkeypatch):
    project.catalog(under="catalog")
    project.skill("other")
    project.cases(case("c", "fill this form", ["pdf-forms"]), path="mine.json")
    project.write("skill-evals.toml", 'paths = ["catalog"]\ncases = ["mine.json"]')
    monkeypatch.chdir("skills")
    result = project.data("route").json
    assert result["summary"]["skills"] == 4
    assert len(result["routing"]["cases"]) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_as_windows_saves_it(project, encoding):
    project.skill("a")
    project.write("skill-evals.toml", '# café \r\nprofile = "strict"  \r\n'.encode(encoding))
    assert profile(project) == "strict"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (
            '# a\nprofle = "strict"',
            "skill-evals.toml:2:1: unknown setting `profle`. Did you mean `profile`?",
        ),
        ('profile = "stirct"', "Did you mean `strict`?"),
        ("exclude = 3", "list of strings"),
        ('agents = ["codx"]', "Did you mean `codex`?"),
        ("\nprofile = strict", "skill-evals.toml:2:11: invalid TOML"),
        ("format-version = 2", "Upgrade skill-evals"),
        ('allow-overlap = ["a", "b"]', "list of pairs"),
    ],
)
def test_bad_config(project, text, says):
    project.skill("a")
    project.write("skill-evals.toml", text)
    result = project.run("lint")
    assert result.status == 2
    assert says in result.err


def test_another_tools_broken_pyproject_is_not_our_fault(project):
    project.skill("a")
    project.write("pyproject.toml", "[tool.other\n")
    assert project.run("lint").status == 0
