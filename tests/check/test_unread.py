"""Settings, paths, variables and flags that do nothing, and files that a command cannot read."""

import pytest

import skill_evals
from tests.support import skill_text

STRICT = 'profile = "strict"\n'


@pytest.fixture
def catalog(project):
    project.catalog()
    project.commit()
    return project


def found(project, *words):
    return [(f["rule"], f["path"], f["line"]) for f in project.data(*words).findings]


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("skill_evals.toml", STRICT, 1),
        ("skill-eval.toml", STRICT, 1),
        ("Skill-Evals.toml.txt", STRICT, 1),
        (".skill-evalsrc", STRICT, 1),
        (".skill-evals.toml", "profile = ", 1),
        ("skill-evals.yml", "profile: strict", 1),
        ("skill-evals.config.json", '{"exclude": ["a"]}', 1),
        ("skills/skill-evals.toml", STRICT, 1),
        ("pyproject.toml", f"[project]\n[tools.skill-evals]\n{STRICT}", 2),
        ("pyproject.toml", f"[skill-evals]\n{STRICT}", 1),
        ("pyproject.toml", f"[tool.SkillEvals]\n{STRICT}", 1),
        ("pyproject.toml", f"[tool.skill.evals]\n{STRICT}", 1),
        ("pyproject.toml", f"[[tool.skill-evals]]\n{STRICT}", 1),
        ("pyproject.toml", f"[tool.skill-evals]\n[tool.skill_evals]\n{STRICT}", 2),
        ("pyproject.toml", "[tool.skill-eval]\nprofile = strict", 2),
        ("skill-evals.toml", '\nexclude = ["skills/drafs/"]', 2),
        ("skill-evals.toml", '\nexclude = ["./skills/*/old"]', 2),
        ("skill-evals.toml", '[[overrides]]\npaths = ["skill/*"]\nrules = {}', 2),
        ("skill-evals.toml", 'agents = ["claude-code"]\n[budgets]\ncodex = 1', 3),
        ("skill-evals.toml", "budgets = { claude-ai = 1 }", 1),
    ],
)
def test_a_setting_that_does_nothing(catalog, path, text, line):
    catalog.write(path, text)
    assert found(catalog, "lint") == [("setting-unused", path, line)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("skill-evals.json", '{"format_version": 1, "summary": {}, "findings": [], "skipped": {}}'),
        ("skill-evals.yml", "name: skill-evals\non: push\njobs: {}"),
        ("skill-evals.yaml", "cases:\n- {prompt: a}"),
        ("skill-evals.md", "profile"),
        ("skill-eval.toml", 'model = "a"'),
        ("pyproject.toml", '[tool.skill-eval]\nmodel = "a"'),
        ("pyproject.toml", "[project]\nname = "),
        ("pyproject.toml", '[project.scripts]\nskill-evals = "a:b"'),
        ("tests/sample/skill-evals.toml", STRICT),
        ("skill-evals.toml", 'exclude = ["deploy", "**/pdf-*/", "!spread*", "node_modules/"]'),
        ("skill-evals.toml", 'exclude = ["dist/"]'),
        ("skill-evals.toml", "budgets = { codex = 90000 }"),
    ],
)
def test_sound_settings_and_other_programs_files_are_quiet(catalog, path, text):
    catalog.write(".gitignore", "/dist\n")
    catalog.write(path, text)
    assert found(catalog, "lint", "--agent", "gemini") == []


def test_a_pattern_is_not_judged_on_a_part_of_the_project(catalog):
    catalog.write("skill-evals.toml", 'exclude = ["gone"]')
    assert found(catalog, "lint", "skills/deploy") == []


def test_a_path_with_no_skill(catalog):
    catalog.write("plugins/README.md", "")
    catalog.link(".claude/skills/deploy", "../../skills/deploy")
    catalog.write(".claude-plugin/plugin.json", {"name": "a"})
    paths = ("skills", ".claude/skills", ".claude-plugin/plugin.json", "plugins/README.md")
    assert found(catalog, "lint", *paths) == [("path-unused", "plugins/README.md", 1)]
    assert found(catalog, "lint", "--hook", *paths) == []
    catalog.write("skill-evals.toml", 'paths = [\n"skills",\n"plugins",\n]')
    assert found(catalog, "lint") == [("path-unused", "skill-evals.toml", 3)]


def test_a_folder_in_a_skill_stands_for_it_beside_other_paths(catalog):
    catalog.write("skills/deploy/references/a.md", "")
    report = catalog.data("lint", "skills/deploy/references", "skills/pdf-forms").json
    assert [row["skill"] for row in report["skills"]] == ["deploy", "pdf-forms"]


@pytest.mark.parametrize("command", ["versions", "route", "overlap"])
def test_every_report_warns_of_what_lint_would_fail_on(catalog, command):
    catalog.write("skills/new/SKILL.md", skill_text("new").encode("utf-16"))
    catalog.write("other/.cursor-plugin/marketplace.json", "[]")
    result = catalog.run(command)
    assert result.status == 0
    assert "skills/new/SKILL.md:1:1: warning: the file is UTF-16" in result.out
    assert "marketplace.json:1:1: warning: the top level is a list" in result.out


@pytest.mark.parametrize(
    "words",
    [
        ("why", "a form"),
        ("bump", "deploy", "patch"),
        ("bump", "--changed"),
        ("test", "deploy", "--list"),
        ("validate_skill_contract",),
        ("run_trigger_evals", "--from-triggers"),
        ("bump_skill_version", "skills/deploy", "patch"),
    ],
    ids=" ".join,
)
def test_a_command_with_no_findings_warns_once(catalog, words):
    catalog.write(".skill-evals.toml", STRICT)
    result = catalog.script(*words) if "_" in words[0] else catalog.run(*words)
    assert result.err.count("warning: .skill-evals.toml:1:1: these settings are not read") == 1


def test_the_library_logs_such_a_warning_and_prints_nothing(catalog, caplog):
    catalog.write(".skill-evals.toml", STRICT)
    skill_evals.explain_prompt("a form")
    assert ".skill-evals.toml" in caplog.text
    assert catalog.process("-c", "import skill_evals; skill_evals.explain_prompt('a')").err == ""


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("SKILL_EVALS_AGENT", "Did you mean `SKILL_EVALS_AGENTS`?"),
        ("SKILL_EVAL_PROFILE", "Did you mean `SKILL_EVALS_PROFILE`?"),
        ("SKILL_EVALS_FIX", "sets nothing"),
        ("SKILLTEST_MODEL", "Did you mean `SKILLTEST_MODELS`?"),
        ("SKILL_EVALS_TEST_JOB", "Did you mean `SKILLTEST_JOBS`?"),
        ("SKILL_TEST_JOBS", "Did you mean `SKILLTEST_JOBS`?"),
    ],
)
def test_a_variable_that_sets_nothing(catalog, monkeypatch, name, says):
    monkeypatch.setenv(name, "a-secret")
    result = catalog.run("test", "deploy", "--list")
    assert result.err.count(f"`{name}`") == 1
    assert says in result.err
    assert "a-secret" not in result.err


def test_variables_of_a_pipeline_and_of_other_programs_are_quiet(catalog, monkeypatch):
    for name in ("SKILL_EVALS_SOURCE", "SKILL_EVAL_MODEL", "SKILLTEST_BIN", "SKILLTEST_JOBS"):
        monkeypatch.setenv(name, "1")
    assert catalog.run("test", "deploy", "--list").err == ""


def test_agent_settings_that_are_not_read(catalog, monkeypatch):
    catalog.write("skilltest.yaml", "jobs: 1")
    catalog.write("skills/skill-test.yml", "jobs: 1")
    catalog.write("skills/skilltests.json", {"of": "another program"})
    monkeypatch.chdir("skills")
    lines = catalog.run("test", "deploy", "--list").err.splitlines()
    assert [line.split()[2] for line in lines] == ["skill-test.yml", "../skilltest.yaml"]


@pytest.mark.parametrize(
    ("line", "flag"),
    [
        ("lint --diff --write-baseline", "`--write-baseline`"),
        ("check --no-base --no-untracked", "`--no-untracked`"),
        ("bump deploy patch --base main", "`--base`"),
        ("test deploy --list --min-rate 0.5", "`--min-rate`"),
        ("test deploy --list --command a --agent codex", "`--command`"),
        ("test deploy --list --agent codex/a --model b", "--model"),
        ("truth deploy --mode local --warehouse a", "`--warehouse`"),
        ("truth deploy --mode local --allow shell", "`--allow`"),
    ],
)
def test_a_flag_that_the_others_leave_no_effect(catalog, line, flag):
    assert f"warning: {flag} has no effect" in catalog.run(*line.split()).err
