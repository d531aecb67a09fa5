import pytest

from skill_evals.lint.rule import example

FILE = "skills/pdf-forms/SKILL.md"


@pytest.fixture
def files(project):
    project.write("skills/pdf-forms/scripts/fill.py", "")
    project.write(".claude-plugin/plugin.json", {"name": "p"})
    return project


@pytest.mark.parametrize(
    ("body", "is_empty"),
    [
        ("Run `python ${CLAUDE_SKILL_ROOT}/scripts/fill.py`.", True),
        ("```sh\nls $CLAUDE_PLUGIN_DIR/data\n```", True),
        ("```sh\ncd ${CLAUDE_SKILL_PATH} && ls\n```", True),
        ('Run `python "$CLAUDE_SKILL_DIR/scripts/fill.py"`.', True),
        ("Now: !`python {baseDir}/scripts/fill.py`", True),
        ("Now: !`python $SKILL_DIR/scripts/fill.py`", True),
        ("Run `python ${CLAUDE_SKILL_DIR}/scripts/fill.py` in ${CLAUDE_PROJECT_DIR}/src.", False),
        ("Run `python {baseDir}/scripts/fill.py` or `python $SKILL_DIR/scripts/fill.py`.", False),
        ("Run `python ${CLAUDE_SKILL_ROOT:-.}/scripts/fill.py`.", False),
        ("`CLAUDE_SKILL_ROOT=.; python $CLAUDE_SKILL_ROOT/scripts/fill.py`", False),
        ("Never write `${CLAUDE_SKILL_ROOT}/scripts/fill.py`.", False),
        ("Look in $CLAUDE_CONFIG_DIR/projects and $CLAUDE_NOTES/today.", False),
        ("In your hook:\n```sh\n$CLAUDE_PLUGIN_ROOT/hooks/yours.sh\n```", False),
    ],
)
def test_variables_in_the_body(files, body, is_empty):
    files.write(FILE, example("allowed-tools: Bash", body=body))
    assert files.data("lint").rules == (["variable-unknown"] if is_empty else [])


@pytest.mark.parametrize(
    ("command", "fix"),
    [
        ("python ${CLAUDE_SKILL_DIR}/scripts/fill.py", "`${CLAUDE_PLUGIN_ROOT}/skills/pdf-forms`"),
        ("python {baseDir}/scripts/fill.py", "`${CLAUDE_PLUGIN_ROOT}/skills/pdf-forms`"),
        ("prettier $CLAUDE_FILE_PATHS", "standard input"),
        ('check "$TOOL_INPUT"', "standard input"),
        ("touch ${CLAUDE_PLUGIN_DATA}/seen", "hooks/hooks.json"),
        ("echo $CLAUDE_PROJECT_DIR $CLAUDE_ENV_FILE $CLAUDE_PLUGIN_OPTION_KEY $MY_TOKEN", None),
        ("cat ${CLAUDE_SKILL_DIR}/a.md || cat $HOME/.claude/skills/pdf-forms/a.md", None),
        ("test -f ${CLAUDE_SKILL_DIR}/a.md || touch ${CLAUDE_SKILL_DIR}/a.md", "PLUGIN_ROOT"),
        ("TOOL_NAME=$(jq .tool_name); echo $TOOL_NAME ${CLAUDE_SKILL_DIR:-.}", None),
    ],
)
def test_variables_in_a_hook(files, command, fix):
    hooks = f"hooks: {{Stop: [{{hooks: [{{type: command, command: '{command}'}}]}}]}}"
    files.write(FILE, example(hooks))
    result = files.data("lint")
    assert result.rules == (["hook-variable-empty"] if fix else [])
    assert all(fix in finding["fix"] for finding in result.findings)
