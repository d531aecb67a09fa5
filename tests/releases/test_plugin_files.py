"""A plugin's change is more than its skills."""

import pytest

from tests.support import BODY

RUNS = BODY + "Run `${CLAUDE_PLUGIN_ROOT}/scripts/timer.py`. See [terms](../../docs/terms.md).\n"


def make_plugin(project, top, **manifest):
    project.skill("a", version=None, body=RUNS, under=f"{top}/skills")
    project.write(
        f"{top}/.claude-plugin/plugin.json", {"name": "kit", "version": "1.0.0", **manifest}
    )
    project.write(f"{top}/scripts/timer.py", "from clock import now")
    project.write(f"{top}/hooks/hooks.json", {"command": '"${CLAUDE_PLUGIN_ROOT}"/tools/guard.sh'})
    project.branch()


@pytest.mark.parametrize(
    ("path", "at_top", "in_own_folder"),
    [
        ("commands/go.md", True, True),
        ("agents/helper.md", True, True),
        ("extra/helper.md", True, True),
        (".mcp.json", True, True),
        ("skills/shared.md", True, True),
        ("scripts/timer.py", True, True),
        ("scripts/clock.py", True, True),
        ("tools/guard.sh", True, True),
        ("docs/terms.md", True, True),
        ("scripts/publish.sh", False, True),
        ("src/main.ts", False, True),
        ("README.md", False, False),
        ("commands/README.md", False, False),
        ("docs/design.md", False, False),
        ("assets/logo.png", False, False),
        ("tests/test_timer.py", False, False),
        ("scripts/timer.test.js", False, False),
        (".github/workflows/ci.yml", False, False),
        (".claude/settings.json", False, False),
    ],
)
@pytest.mark.parametrize("top", [".", "plugins/kit"])
def test_which_files_need_a_bump(project, top, path, at_top, in_own_folder):
    make_plugin(project, top, agents=["./extra/helper.md"])
    project.write(f"{top}/{path}", "Changed.")
    result = project.data("versions")
    ships = at_top if top == "." else in_own_folder
    assert result.rules == (["version-not-bumped"] if ships else [])
    assert (f"`{path}` changed" in result.out) == ships


def test_the_offered_command_bumps_it_and_the_contract_does_not_ask(project):
    make_plugin(project, "kit")
    project.write("kit/commands/go.md", "Go.")
    assert project.run("versions", "--profile", "contract").status == 0
    assert project.run("versions", "kit/skills/a").status == 0
    assert project.run("versions", "kit/skills").status == 1
    assert project.run("bump", "--changed", "-m", "Add a command.").status == 0
    [row] = project.data("versions").json["versions"]["plugins"]
    assert (row["plugin"], row["before"], row["after"]) == ("kit", "1.0.0", "1.0.1")
    assert row["passed"]


def test_a_plugin_with_no_skill(project):
    project.write("other/.claude-plugin/plugin.json", {"name": "other", "version": "1.0.0"})
    make_plugin(project, "kit")
    project.write("other/commands/go.md", "Go.")
    assert project.data("versions").rules == ["version-not-bumped"]
    project.write("other/.claude-plugin/plugin.json", "{")
    assert "version-unchecked" in project.data("versions").rules


def test_a_manifest_counts_for_what_it_loads_and_not_for_what_it_says(project):
    make_plugin(project, "kit")
    manifest = {"name": "kit", "version": "1.0.0", "description": "New words."}
    project.write("kit/.claude-plugin/plugin.json", manifest)
    assert project.data("versions").rules == []
    project.write("kit/.claude-plugin/plugin.json", manifest | {"mcpServers": {"db": {}}})
    assert project.data("versions").rules == ["version-not-bumped"]


def test_a_release_must_raise_every_manifest(project):
    project.write("kit/.codex-plugin/plugin.json", {"name": "kit", "version": "1.0.0"})
    make_plugin(project, "kit")
    project.edit("kit/.claude-plugin/plugin.json", "1.0.0", "1.1.0")
    assert project.data("versions").rules == ["version-mismatch"]


def test_a_deleted_skill_stays_installed_until_the_bump(project):
    project.skill("b", version=None, under="kit/skills")
    make_plugin(project, "kit")
    project.remove("kit/skills/b")
    result = project.data("versions")
    assert result.rules == ["plugin-not-bumped"]
    assert result.status == 0


def test_a_skill_that_a_plugin_links_to(project):
    project.skill("shared", version=None, under="library")
    project.link("kit/skills/shared", "../../library/shared")
    make_plugin(project, "kit")
    project.write("library/shared/notes.md", "New.")
    [finding] = project.data("versions").findings
    assert "`shared` changed, but the version of the plugin `kit`" in finding["message"]
