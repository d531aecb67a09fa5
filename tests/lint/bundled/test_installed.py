import pytest

from skill_evals.lint.rule import example

NPX = "Install with `npx skills add guild/skills`."


def rules(project, folder, body):
    project.write(f"{folder}/pdf-forms/scripts/fill.py", "")
    project.write(f"{folder}/pdf-forms/SKILL.md", example(body=body))
    return project.data("lint").rules


@pytest.mark.parametrize(
    ("folder", "place", "is_wrong"),
    [
        ("skills", "~/.claude/skills", True),
        ("skills", '"$HOME/.codex/skills', True),
        ("skills", "/Users/ann/code/kit/skills", True),
        ("skills", "~/.claude/plugins/cache/market/forms/1.0.0/skills", True),
        ("skills", "/home/ann/code", True),
        ("skills", "/mnt/skills/user", True),
        ("skills", ".claude/skills", True),
        (".agents/skills", ".claude/skills", True),
        (".claude/skills", "~/.claude/skills", True),
        (".claude/skills", ".claude/skills", False),
        ("skills", "$CODEX_HOME/skills", False),
        ("skills", "~/.cache", False),
    ],
)
def test_a_path_by_the_place_of_installation(project, folder, place, is_wrong):
    found = rules(project, folder, f"Run `python {place}/pdf-forms/scripts/fill.py`.")
    assert found == (["install-path"] if is_wrong else [])


@pytest.mark.parametrize("joint", [" && ", "/\n"])
def test_a_change_to_the_place_of_installation(project, joint):
    body = f"```sh\ncd ~/.claude/skills/pdf-forms{joint}python scripts/fill.py\n```"
    assert rules(project, "skills", body) == ["install-path"]


def test_a_place_of_installation_in_a_hook(project):
    command = "python $HOME/.claude/skills/pdf-forms/scripts/fill.py"
    hooks = f"hooks: {{Stop: [{{hooks: [{{type: command, command: '{command}'}}]}}]}}"
    project.write("skills/pdf-forms/scripts/fill.py", "")
    project.write("skills/pdf-forms/SKILL.md", example(hooks))
    [finding] = project.data("lint").findings
    assert finding["rule"] == "install-path"
    assert finding["fix"] == "Write `${CLAUDE_PLUGIN_ROOT}/scripts/fill.py`."


@pytest.mark.parametrize(
    "body",
    [
        "`cp fill.py ~/.claude/skills/pdf-forms/scripts/fill.py`",
        "❌ `~/.claude/skills/pdf-forms/scripts/fill.py`",
        "`for f in ~/.claude/skills/pdf-forms/scripts/fill.py $HERE/scripts/fill.py; do`",
        "Keep notes in ~/.claude/skills/pdf-forms/notes.json.",
        "Try ~/.claude/skills/pdf-forms/scripts/fill.py or ~/.codex/skills/pdf-forms/scripts/fill.py",
    ],
)
def test_a_place_of_installation_that_is_meant(project, body):
    assert rules(project, "skills", body) == []


@pytest.mark.parametrize(
    ("folder", "plugin", "readme", "path", "is_outside"),
    [
        ("skills", None, NPX, "[a](../../docs/a.md)", True),
        ("skills", None, NPX, "`${CLAUDE_SKILL_DIR}/../../docs/a.md`", True),
        ("skills", None, "cp -r skills/* ~/.claude/skills/", "`../../docs/a.md`", True),
        ("skills", None, "An app.", "[a](../../docs/a.md)", False),
        ("skills", None, NPX, "[a](../other/SKILL.md)", False),
        ("skills", ".", "A plugin.", "[a](../../docs/a.md)", False),
        ("skills", ".", NPX, "[a](../../docs/a.md)", True),
        ("p/skills", "p", "", "[a](../../../docs/a.md)", True),
        ("p/skills", "p", "", "[a](../../../skills/other/SKILL.md)", True),
        ("p/skills", "p", "", "`${CLAUDE_PLUGIN_ROOT}/../docs/a.md`", True),
        (".claude/skills", None, NPX, "[a](../../../docs/a.md)", False),
    ],
)
def test_a_link_that_leaves_what_is_installed(project, folder, plugin, readme, path, is_outside):
    project.write("README.md", readme)
    project.write("docs/a.md", "")
    project.skill("other")
    if plugin:
        project.write(f"{plugin}/.claude-plugin/plugin.json", {"name": "p"})
    assert ("link-outside" in rules(project, folder, f"Read {path}.")) == is_outside
