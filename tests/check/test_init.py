"""`init`: the files that it offers a repository."""

from tests.support import actionlint


def test_init_gives_a_passing_set_up_and_never_overwrites(project):
    project.catalog()
    project.commit()
    assert project.run("init").out.count("Wrote ") == 4
    result = project.data("check")
    assert result.findings == []
    assert len(result.json["routing"]["cases"]) == 4
    assert (
        project.process("-m", "pre_commit", "validate-config", ".pre-commit-config.yaml").status
        == 0
    )
    mine = dict.fromkeys(("skill-evals.toml", ".pre-commit-config.yaml"), "# mine\n")
    for name, text in mine.items():
        project.write(name, text)
    again = project.run("init").out
    assert "Wrote" not in again
    assert "id: skill-evals-lint" in again
    assert {name: project.read(name) for name in mine} == mine
    actionlint(project)


def test_init_before_the_first_skill(project):
    assert project.run("init").out.count("Wrote ") == 3
