"""`--installed`: what the real programs are too slow to show, and the commands that take it."""

import json
import os
import random
import sys

import pytest

from skill_evals.model.agents import AGENTS
from tests.listing.test_listing import MOKA, TEA, listing_of, row_of
from tests.listing.worlds import SET_UP, World
from tests.support import Project, case


@pytest.fixture
def home(project, tmp_path, monkeypatch):
    home = Project(tmp_path / "home")
    home.root.mkdir()
    monkeypatch.setenv("HOME", str(home.root))
    for name in list(os.environ):
        if name.startswith(("CLAUDE_", "CODEX_", "GEMINI_", "COPILOT_", "OPENCODE_", "SLASH_")):
            monkeypatch.delenv(name)
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    project.git("init", "-q")
    return home


def installed(project, agent):
    return listing_of(project, agent, "--installed")


def test_the_agents_that_are_set_up_are_taken(project, home):
    home.skill("tea", under=".agents/skills")
    assert "no agent is set up" in project.run("listing", "--installed").err
    home.write(".codex/config.toml", "")
    home.write(".config/opencode/opencode.json", "")
    listings = project.data("listing", "--installed").json["listings"]
    assert [listing["agent"] for listing in listings] == ["codex", "opencode"]
    assert [listing["problems"] for listing in listings] == [[], []]


@pytest.mark.parametrize(
    ("agent", "variable", "below"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ""),
        ("codex", "CODEX_HOME", ""),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/"),
        ("copilot", "COPILOT_HOME", ""),
    ],
)
def test_a_variable_moves_the_home(project, home, monkeypatch, agent, variable, below):
    home.skill("left", under=os.path.join(AGENTS[agent].homes[0].path, "skills"))
    home.skill("moved", under=f"elsewhere/{below}skills")
    monkeypatch.setenv(variable, str(home.root / "elsewhere"))
    [listing] = project.data("listing", "--installed").json["listings"]
    assert listing["agent"] == agent
    assert [row["name"] for row in listing["skills"]] == ["moved"]


@pytest.fixture
def clash(project, home):
    home.skill("tidy", MOKA, under=".claude/skills")
    project.skill("tidy", TEA, under=".claude/skills")
    return project


def test_why_tells_of_the_skill_that_is_shadowed(clash):
    answer = clash.data("why", "steep green leaves", "--installed").json
    assert answer["winner"] is None
    [note] = answer["notes"]
    assert note.startswith("`tidy` matches best, but is shadowed: `../home/.claude/skills/tidy/")


def test_lint_reports_a_clash_and_not_a_copy(clash, home):
    for words in (["--installed"], ["--agent", "claude-code", home.root / ".claude/skills", "."]):
        [finding] = clash.data("lint", *words).findings
        assert (finding["rule"], finding["path"]) == (
            "skill-shadowed",
            ".claude/skills/tidy/SKILL.md",
        )
    home.skill("tidy", TEA, under=".claude/skills")
    assert clash.data("lint", "--installed").findings == []


def test_opencode_has_no_dependable_order(clash):
    listing = installed(clash, "opencode")
    assert all("no dependable order" in row["reason"] for row in listing["skills"])
    assert listing["size"] == listing["skills"][0]["size"]


def test_lint_judges_a_skill_only_for_the_agents_that_find_it(project, home):
    home.write(".codex/config.toml", "")
    file = home.skill("tea", under=".claude/skills")
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes())
    home.write(".claude/commands/go.md", "A command needs no frontmatter.")
    assert project.data("lint", "--installed").findings == []
    home.link(".codex/skills/tea", file.parent)
    assert set(project.data("lint", "--installed").rules) == {"byte-order-mark"}


def test_routing_among_vendors_leaves_out_what_is_turned_off(project, home):
    project.skill("tea", TEA, under=".claude/skills")
    project.cases(case("green", "brew green tea leaves in a kettle", ["tea"], ["kettle"]))
    folder = ".claude/plugins/cache/market/kit/2.0.0"
    home.skill("kettle", TEA + " Use a kettle.", under=f"{folder}/skills")
    record = {"installPath": str(home.root / folder)}
    home.write(".claude/plugins/installed_plugins.json", {"plugins": {"kit@market": record}})
    for is_on in (True, False):
        home.write(".claude/settings.json", {"enabledPlugins": {"kit@market": is_on}})
        assert project.run("route", "--installed").status == is_on
        assert bool(project.data("overlap", "--installed").findings) == is_on
        answer = project.data("why", "brew tea in a kettle", "--installed").json
        assert answer["winner"] == ("kettle" if is_on else "tea")
    assert (
        "is disabled: its plugin is turned off in `~/.claude/settings.json`" in answer["notes"][0]
    )


def test_a_plugin_that_is_installed_for_another_project_or_is_gone(project, home):
    home.skill("tea", under="cache/kit/skills")
    records = {
        "kit@market": [{"installPath": str(home.root / "cache/kit"), "projectPath": "/elsewhere"}],
        "box@market": [{"installPath": str(home.root / "cache/box")}],
    }
    home.write(".claude/plugins/installed_plugins.json", {"plugins": records})
    home.write(".claude/settings.json", {"enabledPlugins": dict.fromkeys(records, True)})
    listing = installed(project, "claude-code")
    assert listing["skills"] == []
    assert listing["problems"] == ["the plugin `box` is not read: ~/cache/box is gone"]


def test_the_users_own_budget(project, home, monkeypatch):
    home.skill("tea", TEA, under=".claude/skills")
    settings = {"skillListingBudgetFraction": 0.02, "skillListingMaxDescChars": 15}
    home.write(".claude/settings.json", settings)
    listing = installed(project, "claude-code")
    assert listing["budget"] == 60_000
    assert row_of(listing, "tea")["text"] == "Brew loose tea."
    monkeypatch.setenv("SLASH_COMMAND_TOOL_CHAR_BUDGET", "9000")
    assert installed(project, "claude-code")["budget"] == 9000
    home.write(".codex/config.toml", "model_context_window = 500000")
    assert installed(project, "codex")["budget"] == 40_000


def test_gemini_in_a_folder_that_is_not_trusted(project, home):
    project.skill("tea", under=".gemini/skills")
    assert "once you trust" in installed(project, "gemini")["notes"][0]
    home.write(".gemini/trustedFolders.json", {str(project.root): "DO_NOT_TRUST"})
    assert row_of(installed(project, "gemini"), "tea")["state"] == "disabled"


@pytest.mark.parametrize(
    "words",
    [["lint", "--fix"], ["lint", "--write-baseline"], ["route", "--accept"], ["listing", "."]],
)
def test_it_only_reads(clash, words):
    result = clash.run(*words, "--installed")
    assert result.status == 2
    assert "does not go with `--installed`" in result.err


@pytest.fixture(params=SET_UP)
def world(request, project, home, monkeypatch):
    project.home = home
    for path in (".gemini/settings.json", ".config/opencode/opencode.json"):
        home.write(path, {})
    home.write(".codex/config.toml", "")
    world = World(project, random.Random(request.param))
    world.agent = request.param
    world.build(filler=0)
    SET_UP[world.agent](world)
    monkeypatch.chdir("sub")
    return world


def opened_by(function):
    opened = []
    is_watching = [True]
    sys.addaudithook(lambda event, args: is_watching and event == "open" and opened.append(args))
    function()
    is_watching.clear()
    return [(str(path), flags) for path, _, flags in opened]


def test_no_credential_is_opened_and_nothing_is_written(project, world):
    secrets = [".claude/.credentials.json", ".claude.json", ".codex/auth.json", ".gemini/.env"]
    secrets += [".gemini/oauth_creds.json", ".local/share/opencode/auth.json"]
    paths = {str(world.home.write(path, "secret")) for path in secrets}
    opened = opened_by(lambda: project.run("lint", "--installed", "--no-cache"))
    in_home = [(path, flags) for path, flags in opened if path.startswith(str(world.home.root))]
    assert in_home
    assert paths.isdisjoint(path for path, _ in in_home)
    assert not any(flags & (os.O_WRONLY | os.O_RDWR) for _, flags in in_home)


def test_each_damaged_settings_file_is_named_and_the_rest_is_shown(project, world):
    opened = opened_by(lambda: installed(project, world.agent))
    ours = {path for path, _ in opened if path.startswith(str(project.root.parent))}
    files = sorted(
        p for p in ours if p.endswith((".json", ".jsonc", ".toml")) and os.path.isfile(p)
    )
    files = [path for path in files if "-plugin/" not in path]
    files = [path for path in files if "/1.10.0/" not in path]  # a plugin's, and no settings
    assert files
    for path in files:
        content = project.read(path)
        for damage in ('{"apiKey": sk-secret', "[]" if "json" in path else "= 1", b"\xff\x00\xfe"):
            project.write(path, damage)
            result = project.data("listing", "--installed", "--agent", world.agent)
            assert result.status == 0
            assert os.path.basename(path) in result.err
            assert "secret" not in result.err + result.out
            assert any(row["state"] == "listed" for row in result.json["listings"][0]["skills"])
        project.write(path, content)


def test_a_value_of_any_type_in_the_settings_is_no_crash(project, world):
    chance = random.Random(0)

    def spoilt(value):
        if isinstance(value, dict) and value and chance.random() < 0.8:
            key = chance.choice(list(value))
            return value | {key: spoilt(value[key])}
        if isinstance(value, list) and value and chance.random() < 0.8:
            return [spoilt(value[0]), *value[1:]]
        return chance.choice([None, 1, True, "", "\0", [], [[]], {}, {"a": {}}])

    opened = opened_by(lambda: installed(project, world.agent))
    files = {p for p, _ in opened if p.startswith(str(world.home.root)) and p.endswith(".json")}
    for path in sorted(filter(os.path.isfile, files)):
        content = project.read(path)
        for _ in range(6):
            project.write(path, json.dumps(spoilt(json.loads(content.removeprefix("// Managed")))))
            assert project.run("listing", "--installed", "--agent", world.agent).status == 0
        project.write(path, content)


def test_a_sibling_that_was_not_installed_is_named_so(project, home):
    home.skill("tea-pot", under=".claude/skills")
    home.skill("tea-cup", under=".claude/skills", body="For a pot, see tea-pots.\n")
    [finding] = project.data("lint", "--installed").findings
    assert finding["message"].startswith("no installed skill is called `tea-pots`")
