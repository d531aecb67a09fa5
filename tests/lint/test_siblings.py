import os
import random
import subprocess

import pytest

from skill_evals.lint.rules.siblings.mentions import mentions_in

FILE = "skills/plan-trip/SKILL.md"


@pytest.fixture
def boat(project):
    """A repository that is the plugin `boat`, with a command, a sub-agent and four skills."""
    project.write(".claude-plugin/plugin.json", {"name": "boat"})
    project.write("commands/log-entry.md", "Write the log.")
    project.write("agents/crew/mate.md", "---\nname: first-mate\ndescription: Helps.\n---\n")
    project.write("workflows/night-watch.js", "export const meta = {}")
    for name in ("plan-trip", "tide-window", "knot-picker", "weather"):
        project.skill(name)
    project.commit()
    return project


def found(project, *words, rule="skill-unknown"):
    return [f for f in project.data("lint", *words).findings if f["rule"] == rule]


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("Invoke `boat:fuel-check`.", "fuel-check"),
        ("Make sure to run /boat:fuel first.", "fuel"),
        ("**REQUIRED:** Use boat:fuel", "fuel"),
        ('```\nSkill(skill: "boat:fuel")\n```', "fuel"),
        ("Call Skill(fuel-check).", "fuel-check"),
        ("To get the hour, run `/tide-table`.", "tide-table"),
        ("Then use $tide-table.", "tide-table"),
        ("Use the `tide-windows` skill.", "tide-windows"),
        ("Use the window-tide skill.", "window-tide"),
        ("Use the `weather` skill, then the `fuel` skill.", "fuel"),
        ("For diesel, see fuel-check.", "fuel-check"),
        ("Read `../fuel/SKILL.md` first.", "fuel"),
        ("Hand off to **knot-pikcer** when moored.", "knot-pikcer"),
        ("## Related skills\n\n- **weather**: wind\n- **fuel**: diesel\n", "fuel"),
        (
            "## See also\n| Skill | For |\n|-|-|\n| weather | a |\n| knot-picker | b |\n| fuel-check | c |",
            "fuel-check",
        ),
        ("Works with `weather`, `fuel-check` and `knot-picker`.", "fuel-check"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_sibling_that_is_not_there(boat, body, name, newline):
    boat.skill("plan-trip", body=body)
    boat.write(FILE, boat.read(FILE).replace("\n", newline))
    (finding,) = found(boat)
    assert f"called `{name}`" in finding["message"]
    assert name in boat.read(FILE).splitlines()[finding["line"] - 1][finding["column"] - 1 :]


@pytest.mark.parametrize(
    "body",
    [
        "Invoke `boat:tide-window`, /boat:log-entry, `boat:first-mate` and boat:night-watch.",
        "Run `/log-entry`, then use the `knot-picker` skill.",
        "Use superpowers:tide-table and Skill(other:fuel-check).",
        "Run `/compact`, `/security-review` or use the `skill-creator` skill.",
        "Use the `create-chart` skill.",
        "Use the `tide-table` skill if it is installed.",
        "Use the `tide-table` skill from acme/skills.",
        "Use Acme's `tide-table` skill.",
        "For diesel, see fuel-check (from the engine plugin).\n\nFor oil, see fuel-check.",
        "Call the `/tide-table` endpoint. See https://example.com/tide-table and /tide-table/today.",
        "GET /tide-table",
        "| Skill(s) | Use the `weather` skill, not the *unchanged* skill |",
        "Run `npm run boat:build-docs`.",
        "Call the `boat:get-position` tool.",
        "Run `/boat:skill-name` or `/boat:<name>`.",
        "Name it well, e.g. the `tide-table` skill.",
        "```\nRun /tide-table\n```",
        "This was formerly `boat:tide-table`.",
        "For parsing, use `tide-parser`.",
        "For details, see tide-table.md.",
        "For rocks, see chart-notes.",
        "## Related skills\n\n- **fuel-check**: a\n- **oil-check**: b\n- **weather**: c\n",
        "## Skills\nThese are installed separately:\n- `fuel-check`\n- `weather`\n",
        "## Options\n\n- **weather**: wind\n- **fuel**: diesel\n",
    ],
)
def test_what_is_there_or_is_not_ours(boat, body):
    boat.skill("plan-trip", body=body)
    boat.write("skills/plan-trip/references/chart-notes.md", "")
    assert found(boat) == []


@pytest.mark.parametrize(
    "description",
    [
        "Plans trips. For diesel, see fuel-check. Use when an external port is named.",
        "Plans trips. NOT for diesel (use fuel-check).",
        "Plans trips. Use fuel-check instead for diesel.",
        "Plans trips. For diesel, use fuel-check.",
    ],
)
def test_a_description_that_sends_prompts_nowhere(boat, description):
    boat.skill("plan-trip", description)
    assert [finding["line"] for finding in found(boat)] == [3]


def test_one_name_is_one_finding_with_the_likely_sibling(boat):
    boat.skill("plan-trip", body="Run /tide-table.\nInvoke `boat:tide-table`.")
    (finding,) = found(boat)
    assert finding["fix"] == "Did you mean `boat:tide-window`?"


def test_a_house_prefix_ties_a_name_to_the_repository(project):
    for name in ("acme-plan", "acme-ship", "acme-test"):
        project.skill(name)
    project.skill("acme-plan", body="Use the `acme-audit` skill, or the `zeta-audit` skill.")
    assert ["`acme-audit`" in finding["message"] for finding in found(project)] == [True]


@pytest.mark.parametrize(
    ("prefix", "body", "is_stale"),
    [
        ("om", "If it is missing, run `om-audit`.", True),
        ("om", "It follows `om-ship`, and feeds what `om-audit` reads.", True),
        ("om", "It needs `om-audit` on the path.", False),
        ("azure", "It follows `azure-ship`, and imports `azure-identity`.", False),
        ("expo", "After `expo-ship`, `expo-test` and `expo-beta`, fonts need `expo-font`.", False),
        ("expo", "After `expo-ship`, `expo-test` and `expo-beta`, see `expo-audit` too.", True),
    ],
)
def test_a_bare_name_with_the_house_prefix(project, prefix, body, is_stale):
    for name in ("plan", "ship", "test", "beta"):
        project.skill(f"{prefix}-{name}")
    project.skill(f"{prefix}-plan", body=body)
    assert len(found(project)) == is_stale


def test_a_skill_under_the_wrong_plugin(project):
    for plugin, name in (("deck", "knots"), ("galley", "brew-tea")):
        project.write(f"plugins/{plugin}/.claude-plugin/plugin.json", {"name": plugin})
        project.skill(name, under=f"plugins/{plugin}/skills")
    project.skill("knots", under="plugins/deck/skills", body="Use deck:brew-tea, galley:brew-tea.")
    project.commit()
    (finding,) = found(project, "plugins/deck/skills/knots")
    assert "the plugin `deck`" in finding["message"]
    assert "correct the prefix" in finding["fix"]


@pytest.mark.parametrize("words", [(), (FILE,), ("--hook", FILE), ("--skills", "plan-trip")])
def test_the_verdict_does_not_depend_on_what_is_chosen(boat, words):
    boat.skill("far-folder", under="extra/skills", extra="")
    boat.edit("extra/skills/far-folder/SKILL.md", "name: far-folder", "name: tide-chart")
    boat.write("skills-lock.json", {"skills": {"tide-atlas": {"source": "acme/skills"}}})
    boat.skill("plan-trip", body="Run /tide-chart, run /tide-atlas and run /tide-table.")
    boat.commit()
    assert ["`tide-table`" in finding["message"] for finding in found(boat, *words)] == [True]


def test_a_fixture_or_an_ignored_folder_is_no_sibling(boat):
    boat.write(".gitignore", "build/\n")
    boat.skill("tide-table", under="tests/fixtures")
    boat.skill("tide-table", under="build")
    boat.skill("plan-trip", body="Run /tide-table.")
    assert len(found(boat)) == 1


def test_a_comment_silences_it(boat):
    boat.skill("plan-trip", body="<!-- skill-evals: ignore skill-unknown -->\nRun /tide-table.")
    assert found(boat) == []


def test_a_skill_whose_names_are_all_near_costs_no_search(boat, monkeypatch):
    boat.skill("plan-trip", body="Run /tide-window. Use kebab-case. Write to /tmp with `a-b`, `c`.")
    listed = []
    scandir = os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(path) or scandir(path))
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: pytest.fail("git was started"))
    assert found(boat, FILE) == []
    assert str(boat.root / "commands") not in listed


def test_each_mention_is_where_it_says():
    chance = random.Random(2)
    pieces = ["a-b", "c", ":", "/", "`", "**", " skill", "Skill(", ")", "see ", ", ", "\n- ", " "]
    texts = ["\n# Skills\n" + "".join(chance.choices(pieces, k=25)) for _ in range(1000)]
    mentions = [(text, mention) for text in texts for mention in mentions_in(text, "a-z")]
    assert len({mention.form for _, mention in mentions}) >= 6
    for text, mention in mentions:
        assert text[: mention.end].endswith(mention.written)


def in_settings(project, *words):
    return found(project, *words, rule="setting-skill-unknown")


@pytest.mark.parametrize(
    ("path", "settings"),
    [
        (".claude/settings.json", {"permissions": {"allow": ["Read", "Skill(boat:fuel)"]}}),
        (".claude/settings.json", {"permissions": {"deny": ["Skill(knot-pickers *)"]}}),
        (".claude/settings.json", {"permissions": {"ask": ["Skill(weather)", "Skill(fuel)"]}}),
        (".claude/settings.json", {"skillOverrides": {"knots-picker": "off"}}),
        (".gemini/settings.json", {"skills": {"disabled": ["Weather", "fuel"]}}),
        ("opencode.json", {"permission": {"skill": {"*": "allow", "knots-picker": "deny"}}}),
    ],
)
def test_a_setting_that_names_no_skill(boat, path, settings):
    boat.write(path, settings)
    boat.commit()
    for words in ((), ("--hook", path)):
        (finding,) = in_settings(boat, *words)
        name = finding["message"].split("called `")[1].partition("`")[0]
        assert finding["path"] == path
        assert name in boat.read(path).splitlines()[finding["line"] - 1]


@pytest.mark.parametrize(
    "settings",
    [
        {"permissions": {"allow": ["Skill", "Skill(boat:*)", "Skill(tide-*)", "Skill(tide:*)"]}},
        {"permissions": {"allow": ["Skill(other:fuel)", "Skill(boat:log-entry)", "Skill(pdf)"]}},
        {"permissions": {"allow": ["Skill(personal-notes)"]}},
        {"skillOverrides": {"personal-notes": "off", "simplify": "off"}},
        {"permissions": {"allow": "Skill(boat:fuel)", "deny": [1, None]}, "skillOverrides": 3},
        ["Skill(boat:fuel)"],
        "{not json",
    ],
)
def test_a_setting_that_may_be_right(boat, settings):
    boat.write(".claude/settings.json", settings)
    assert in_settings(boat) == []


def test_settings_with_comments_are_read(boat):
    boat.write(
        "opencode.jsonc", '// Ours\n{"permission": {"skill": {\n"knots-picker": "deny",\n}}}'
    )
    assert [finding["line"] for finding in in_settings(boat)] == [3]


def test_settings_that_name_skills_and_cannot_be_read(boat):
    boat.write(".claude/settings.json", '{"permissions": {\n"allow": ["Skill(a)" "Skill(b)"]}}')
    (finding,) = in_settings(boat)
    assert finding["line"] == 2
    assert "cannot be checked" in finding["message"]


def test_a_project_allows_only_skills_that_it_has_or_enables(project):
    project.skill("brew-tea", under=".claude/skills")
    settings = {"permissions": {"allow": ["Skill(fuel)"]}}
    project.write(".claude/settings.json", settings)
    assert len(in_settings(project)) == 1
    assert in_settings(project, "--agent", "codex") == []
    project.write(".claude/settings.json", settings | {"enabledPlugins": {"a@b": True}})
    assert in_settings(project) == []


@pytest.mark.parametrize(
    "skills", ["[weather, fuel]", "\n  - other:oil\n  - fuel", "pdf, fuel", "boat:fuel"]
)
@pytest.mark.parametrize("path", ["agents/pilot.md", ".claude/agents/pilot.md"])
def test_a_subagent_that_preloads_no_skill(boat, path, skills):
    boat.write(path, f"---\nname: pilot\ndescription: Steers.\nskills: {skills}\n---\nSteer.\n")
    (finding,) = in_settings(boat)
    assert finding["path"] == path
    assert "`fuel`, so Claude Code starts the sub-agent without it" in finding["message"]


def test_a_subagent_may_preload_the_skill_of_a_dependency(boat):
    boat.write(".claude-plugin/plugin.json", {"name": "boat", "dependencies": ["engine"]})
    boat.write("agents/pilot.md", "---\nname: pilot\ndescription: Steers.\nskills: [fuel]\n---\n")
    assert in_settings(boat) == []


@pytest.mark.parametrize(("name", "count"), [("om-review", 1), ("code-owners", 0)])
def test_a_hand_off_to_a_name_with_the_house_prefix(project, name, count):
    project.skill("om-fix")
    project.skill("om-ship")
    project.skill("om-plan", body=f"When done, hand off to `{name}` with the plan.")
    assert len(found(project)) == count


def test_in_a_page_only_a_name_with_the_plugins_prefix_counts(boat):
    page = "skills/plan-trip/references/steps.md"
    boat.skill("plan-trip", body="Follow references/steps.md.")
    boat.write(page, "Invoke `boat:weather`.\nFor diesel, see oil-check.\nInvoke `boat:fuel`.\n")
    assert [(f["path"], f["line"]) for f in found(boat)] == [(page, 3)]
