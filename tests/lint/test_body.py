import pytest

from skill_evals.lint.rule import example


def rules(project, body, *fields):
    project.write("skills/pdf-forms/SKILL.md", example(*fields, body=body))
    return project.data("lint").rules


@pytest.mark.parametrize(
    ("body", "plain", "with_hint"),
    [
        ("It costs $1.50, or $2,000 in all.", True, True),
        ("Plans start at $5/month.", True, False),
        ("A page costs $5.", True, False),
        ("```sh\nls | awk '{print $1}'\n```", True, True),
        ("Use `WHERE id = $1`.", True, True),
        ('```bash\n#!/bin/sh\necho "$1"\n```', True, False),
        ("Move $0 from $1 to $2.", False, False),
        ("```bash\ngh issue view $0\n```", False, False),
        ("Run `gh pr view $1`.", False, False),
        ("It costs \\$1.50, or $150.", False, False),
    ],
)
def test_arguments(project, body, plain, with_hint):
    found = ["accidental-argument"]
    assert rules(project, body) == (found if plain else [])
    assert rules(project, body, "argument-hint: FILE") == (found if with_hint else [])


@pytest.mark.parametrize(
    ("body", "accidental"),
    [
        ("Status: !`git status`", False),
        ("```!\ngit status\n```", False),
        ("```\n!`git diff`\n```", False),
        ("Add `!` before `:`.", False),
        ("Write `if !` and then `fi`.", True),
        ("Write `` !`date` `` to run it.", True),
        ("````md\n```!\ndate\n```\n````", True),
        ("<!-- !`old command` -->", True),
    ],
)
def test_commands(project, body, accidental):
    assert rules(project, body) == (["accidental-command"] if accidental else [])


@pytest.fixture
def files(project):
    for path in ("forms.md", "references/my fields.md", "references/café.md", "scripts/fill.py"):
        project.write(f"skills/pdf-forms/{path}", "")
    project.write("skills/other/references/theirs.md", "")
    project.write("scripts/shared.sh", "")
    project.write(".claude-plugin/plugin.json", {"name": "p"})
    return project


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ("[a](references/gone.md#part)", "link-broken"),
        ('![a](./assets/gone.png "title")', "link-broken"),
        ("[a]({baseDir}/gone.md)", "link-broken"),
        ("Read [the timings](2-timings.md).", "link-broken"),
        ("Run [it](./gone.py).", "link-broken"),
        ("Follow [the rules](CONTRIBUTING.md).", "path-missing"),
        ("- [Containers](./containers.md)\n```\n\n```mermaid\ngraph\n```", "path-missing"),
        ("1. Step\n   ```\n   python scripts/gone.py\n   ```", "script-missing"),
        ("See [a].\n\n[a]: references/gone.md", "link-broken"),
        ("[a](../gone/SKILL.md)", "path-missing"),
        ("Run `scripts/gone.py --all`.", "path-missing"),
        ("See references/gone.md. Then references/gone.md again.", "path-missing"),
        ("Run `${CLAUDE_SKILL_DIR}/tools/gone.sh`.", "path-missing"),
        ("Run `${CLAUDE_PLUGIN_ROOT}/scripts/gone.sh`.", "path-missing"),
        ("Then read FORMS.md.", "path-case"),
        ("Run `./Scripts/fill.py` or [it](Scripts/fill.py).", "path-case"),
    ],
)
def test_paths_that_do_not_resolve(files, body, rule):
    assert rules(files, body) == [rule]


@pytest.mark.parametrize(
    "body",
    [
        "[a](references/my%20fields.md) [b](<references/my fields.md>) [c](references/café.md) [d](references/)",
        "[a](https://example.invalid/a.md) [b](#part) [c](mailto:a@example.invalid) [d](/etc/hosts)",
        "[a](../other/references/theirs.md) and `${CLAUDE_PLUGIN_ROOT}/scripts/shared.sh` and `scripts/shared.sh`",
        "```\n[a](references/gone.md)\n```\n\n    [b](references/gone.md)\n\n<!-- [c](references/gone.md) -->",
        "1. Step\n   ```\n   cat references/gone.md\n   ```",
        "Write `[a](references/gone.md)` or [text](url).",
        "For example, `scripts/rotate.py`. Or `scripts/<name>.py`, `scripts/*.py`, `references/foo.md`.",
        "Save the notes to `references/notes.md`.",
        "Read `references/local.md` if it exists.",
        "Move detail out:\n- Patterns in `references/patterns.md`",
        "The `other` skill has more in `references/theirs.md`.",
        "Edit `src/app.py`, `my-scripts/x.py` and https://example.invalid/scripts/x.py.",
    ],
)
def test_what_is_fine_or_only_an_example(files, body):
    assert rules(files, body) == []


@pytest.mark.parametrize(
    "body",
    [
        "scripts" + "/a" * 100_000,
        '[a](b "' * 30_000,
        "```\n$1\n" + " \n" * 100_000,
        "<!-- skill-evals: x" * 20_000,
    ],
    ids=["slashes", "titles", "blank lines", "comments"],
)
def test_a_long_run_of_near_misses_finds_no_link_or_argument(project, body):
    assert set(rules(project, body)) <= {"suppression-invalid"}
