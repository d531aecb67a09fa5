import subprocess

import pytest

from skill_evals.lint.rule import example
from skill_evals.vcs.commit_tree import CommitTree
from skill_evals.vcs.repository import Repository

SKILL = "skills/pdf-forms"
FILE = f"{SKILL}/SKILL.md"
SHELL = f"{SKILL}/scripts/fill.sh"


def block(text, language="bash"):
    return f"```{language}\n{text}\n```"


def hook(command):
    return f"hooks: {{Stop: [{{hooks: [{{type: command, command: '{command}'}}]}}]}}"


def rules(project, body, *fields, under=""):
    project.write(under + FILE, example(*fields, body=body))
    return project.data("lint").rules


@pytest.fixture
def files(project):
    project.write(SHELL, "#!/bin/sh\n")
    project.write(f"{SKILL}/scripts/fill.py", "#!/usr/bin/env python3\n")
    project.write(f"{SKILL}/scripts/library.py", "import os\n")
    project.write(f"{SKILL}/bin/tool", "#!/bin/sh\n")
    project.write("skills/other/scripts/theirs.py", "")
    project.write("scripts/shared.sh", "")
    project.write(".claude-plugin/plugin.json", {"name": "p"})
    return project


@pytest.mark.parametrize(
    "body",
    [
        block("python3 scripts/gone.py in.pdf"),
        block("$ DEBUG=1 uv run --with pypdf ./scripts/gone.py"),
        block('cat a | node "${CLAUDE_SKILL_DIR}/tools/gone.mjs"'),
        block('python "$SKILL_DIR"/scripts/gone.py'),
        block("${CLAUDE_PLUGIN_ROOT}/scripts/gone.sh"),
        block("python scripts/fill", ""),
        block("python {baseDir}/fill.py"),
        block("python scripts/gone.py").replace("\n", "\r\n"),
        "The validator: `python pdf-forms/validator/validate.py FILE`",
    ],
)
def test_a_command_that_runs_a_missing_script(files, body):
    assert rules(files, body) == ["script-missing"]


@pytest.mark.parametrize(
    "body",
    [
        block("python scripts/fill.py\nbash scripts/fill.sh\nsh scripts/shared.sh"),
        block("python manage.py\nnode src/index.js\npython scripts/your_script.py"),
        block("cd frontend && node scripts/build.js"),
        block("pytest\npython scripts/train.py"),
        block("cat > scripts/once.py <<EOF\nEOF\npython scripts/once.py"),
        block("[ -f scripts/local.sh ] && bash scripts/local.sh"),
        block("# python scripts/old.py"),
        block("node ${CLAUDE_SKILL_DIR}/dist/cli.js"),
        "Share code among hooks:\n" + block("source ${CLAUDE_PLUGIN_ROOT}/lib/common.sh"),
        block("run: python scripts/gone.py", "yaml"),
        block("scripts/fill.sh   # fills a form\nscripts/gone.py", ""),
        block("shellcheck \\\n  scripts/fill.sh"),
        block("chmod +x scripts/fill.sh\n./scripts/fill.sh"),
        block("scripts/library.py --help"),
        block('cmd="python3 ${CLAUDE_SKILL_DIR}/scripts/fill.py"'),
        "With the `other` skill:\n" + block("python scripts/theirs.py"),
        "The code is in `scripts/fill.sh`, and `scripts/fill.py check` is its test.",
    ],
)
def test_what_is_fine_or_not_the_skills(files, body):
    assert rules(files, body) == []


@pytest.mark.parametrize(
    "body",
    [
        block("scripts/fill.sh"),
        block("./scripts/fill.py form.pdf", ""),
        block('ls && "${CLAUDE_SKILL_DIR}/scripts/fill.sh" a'),
        block("text=$(bin/tool --all)"),
        block("$SKILL_ROOT/scripts/fill.sh"),
        "Run `scripts/fill.sh`.",
        "Type:\n\n    scripts/fill.sh form.pdf",
        "- `scripts/fill.py --all` fills them all.",
    ],
)
def test_a_direct_run_needs_the_executable_bit(files, body):
    assert rules(files, body) == ["script-not-executable"]
    for name in ("scripts/fill.sh", "scripts/fill.py", "bin/tool"):
        (files.root / SKILL / name).chmod(0o755)
    assert rules(files, body) == []


def test_the_mode_that_counts_is_the_one_in_git(files):
    files.commit()
    files.git("config", "core.fileMode", "false")
    (files.root / SHELL).chmod(0o755)
    assert rules(files, block("scripts/fill.sh")) == ["script-not-executable"]
    _, chmod, _, git_add, _ = files.data("lint").findings[0]["fix"].split("`")
    subprocess.run(f"{chmod} && {git_add}", shell=True, check=True)
    (files.root / SHELL).chmod(0o644)
    assert files.data("lint").rules == []


def test_a_commit_knows_its_modes(files):
    (files.root / SHELL).chmod(0o755)
    files.commit()
    repository = Repository(str(files.root))
    tree = CommitTree(repository, repository.commit("HEAD"))
    assert tree.is_executable(str(files.root / SHELL))
    assert not tree.is_executable(str(files.root / SKILL / "bin/tool"))
    repository.close()


@pytest.mark.parametrize(("command", "listings"), [("scripts/a.sh", 1), ("sh scripts/a.sh", 0)])
def test_git_is_asked_for_modes_once_and_only_for_a_direct_run(
    project, monkeypatch, command, listings
):
    for number in range(10):
        project.skill(f"s{number}", body=block(command))
        project.write(f"skills/s{number}/scripts/a.sh", "#!/bin/sh\n")
    project.commit()
    commands = []
    run = subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda c, **more: commands.append(c) or run(c, **more))
    project.data("lint")
    assert sum("--stage" in words or "--eol" in words for words in commands) == listings


@pytest.mark.parametrize(
    ("command", "found"),
    [
        ("bash scripts/fill.sh", ["script-crlf"]),
        ("./scripts/fill.py", ["script-crlf"]),
        ("python scripts/fill.py", []),
    ],
)
def test_crlf_breaks_a_shebang_and_a_shell(files, command, found):
    for name in ("fill.sh", "fill.py"):
        files.write(f"{SKILL}/scripts/{name}", "#!/bin/sh\r\ndate\r\n").chmod(0o755)
    files.commit()
    assert rules(files, block(command)) == found


def test_crlf_that_only_this_checkout_has_does_not_ship(files):
    files.commit()
    files.git("config", "core.autocrlf", "true")
    files.write(SHELL, "#!/bin/sh\r\n")
    assert rules(files, block("bash scripts/fill.sh")) == []
    files.write(".gitattributes", "*.sh text eol=crlf\n")
    assert files.data("lint").rules == ["script-crlf"]


@pytest.mark.parametrize(
    ("command", "found"),
    [
        (f"sh ${{CLAUDE_PLUGIN_ROOT}}/{SHELL}", []),
        (f'"$CLAUDE_PLUGIN_ROOT"/{SHELL}', ["script-not-executable"]),
        ("sh ${CLAUDE_PLUGIN_ROOT}/scripts/fill.sh", ["script-missing"]),
        ("sh ./scripts/fill.sh", ["script-missing"]),
        (f"cd $CLAUDE_PLUGIN_ROOT/{SKILL} && sh scripts/fill.sh", []),
        ("sh ./scripts/the-users.sh; sh $CLAUDE_PROJECT_DIR/lint.sh", []),
    ],
)
def test_the_scripts_of_a_skills_hooks(files, command, found):
    assert rules(files, "", hook(command)) == found


@pytest.mark.parametrize(
    ("command", "found"),
    [
        (f"sh .claude/{SHELL}", []),
        (f"$CLAUDE_PROJECT_DIR/.claude/{SHELL}", ["script-not-executable"]),
        ("sh .claude/skills/old-name/scripts/fill.sh", ["script-missing"]),
        ("sh ${CLAUDE_PLUGIN_ROOT}/scripts/fill.sh", []),
    ],
)
def test_the_hooks_of_a_projects_skill(project, command, found):
    project.write(f".claude/{SHELL}", "#!/bin/sh\n")
    assert rules(project, "", hook(command), under=".claude/") == found


def test_a_plugins_hook_is_told_where_its_script_is(files):
    handler = {"type": "command", "command": "sh ./scripts/shared.sh"}
    files.write("hooks/hooks.json", {"hooks": {"Stop": [{"hooks": [handler]}]}})
    files.write(FILE, example())
    [finding] = files.data("lint", FILE).findings
    assert finding["path"] == "hooks/hooks.json"
    assert finding["fix"] == "Write `${CLAUDE_PLUGIN_ROOT}/scripts/shared.sh`."


def test_a_commit_hook_judges_the_staged_mode_and_a_deleted_script_of_a_plugin(files):
    handler = {"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/scripts/shared.sh"}
    files.write("hooks/hooks.json", {"hooks": {"Stop": [{"hooks": [handler]}]}})
    files.write(FILE, example(body=block("scripts/fill.sh")))
    (files.root / SHELL).chmod(0o755)
    files.commit()
    files.git("update-index", "--chmod=-x", SHELL)
    assert files.data("lint", "--hook").rules == ["script-not-executable"]
    files.git("reset", "-q")
    files.git("rm", "-q", "scripts/shared.sh")
    assert files.data("lint", "--hook").rules == ["script-missing"]


def test_a_command_at_load_time_starts_in_the_project(files):
    files.write(FILE, example("allowed-tools: Bash", body="Now: !`sh scripts/fill.sh`"))
    [finding] = files.data("lint").findings
    assert finding["fix"] == "Write `${CLAUDE_SKILL_DIR}/scripts/fill.sh`."


@pytest.mark.parametrize(
    "body",
    ["tools/a.sh;" * 20_000, "A=b " * 50_000 + "scripts/a.sh", "../a.md" * 30_000, "!`a " * 3000],
    ids=["commands", "assignments", "upwards", "load time"],
)
def test_a_long_run_of_near_misses_ends(files, body):
    assert "script-not-executable" not in rules(files, body)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_command_in_a_sample_skill_is_not_this_skills(project, newline):
    sample = example(body="~~~sh\npython scripts/other.py\n~~~")
    project.write("skills/pdf-forms/scripts/fill.py", "")
    text = example(body=f"Write one so:\n\n```\n{sample}\n```")
    project.write("skills/pdf-forms/SKILL.md", text.replace("\n", newline))
    assert project.data("lint").rules == []


@pytest.mark.parametrize(("lead", "rules"), [("Run:", ["script-missing"]), ("In your plugin:", [])])
def test_a_script_of_a_plugin_that_has_no_such_folder(project, lead, rules):
    project.write(".claude-plugin/plugin.json", {"name": "p"})
    project.skill("a", body=f"{lead}\n\n```sh\nnode ${{CLAUDE_PLUGIN_ROOT}}/scripts/fill.js\n```")
    assert project.data("lint").rules == rules
