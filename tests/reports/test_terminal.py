def test_a_finding_shows_its_line(project):
    project.write("skills/a/SKILL.md", "---\nname: a\ndescription: 中文 when: x\n---\n")
    assert project.run("lint").out.splitlines()[:4] == [
        "skills/a/SKILL.md:3:21: error: a colon in the unquoted `description` breaks the YAML [frontmatter-syntax]",
        "  3 | description: 中文 when: x",
        "    |                       ^",
        "  fix: Put the whole value in quotes.",
    ]


def test_repeats_are_grouped_and_only_warnings_are_cut(project):
    for n in range(30):
        project.skill(f"s{n}", body="")
    text = project.run("lint", "--profile", "contract").out
    assert text.count("the body has no output section") == 1
    assert text.count("s9/SKILL.md") == 2
    assert text.count("and 10 more") == 3
    assert project.run("lint", "--profile", "contract", "--all").out.count("s9/SKILL.md") == 5


def test_colour_only_where_it_is_wanted(project, monkeypatch):
    project.skill("a")
    assert "\x1b" not in project.run("lint").out
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[1;32mPassed" in project.run("lint").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in project.run("lint").out


def test_a_skill_cannot_command_the_terminal_or_the_ci_runner(project):
    project.write(
        "::error::x\n::stop/SKILL.md", '---\nname: "\\e[2J ##[error]"\ndescription: d\n---\n'
    )
    for result in (project.run("lint"), project.script("validate_skill_contract")):
        text = result.out + result.err
        assert "\x1b" not in text
        assert "##[" not in text
        assert not any(line.lstrip().startswith("::") for line in text.splitlines())
