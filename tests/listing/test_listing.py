"""`listing` on a repository."""

import json

import jsonschema
import pytest

import skill_evals
from tests.support import ROOT, case

TEA = 'Brew loose tea. Use when the user says "steep green leaves". For coffee, see moka.'
MOKA = "Make coffee on the stove."


def listing_of(project, agent, *words):
    result = project.data("listing", "--agent", agent, *words)
    assert result.status == 0, result.err
    jsonschema.validate(
        result.json, json.loads((ROOT / "references/listing.schema.json").read_text())
    )
    [listing] = result.json["listings"]
    return listing


def states(listing):
    return {row["path"].removesuffix("/SKILL.md"): row["state"] for row in listing["skills"]}


def row_of(listing, name):
    return next(row for row in listing["skills"] if row["name"] == name)


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        ("claude-code", "cut hidden hidden listed refused listed"),
        ("codex", "cut listed listed hidden listed refused"),
        ("gemini", "listed listed listed listed refused listed"),
        ("copilot", "refused hidden listed listed listed listed"),
    ],
)
def test_each_state_has_its_reason(project, agent, expected):
    under = ".claude/skills" if agent == "claude-code" else ".agents/skills"
    project.skill("a-long", "word " * 400, under=under)
    project.skill("b-manual", extra="disable-model-invocation: true", under=under)
    project.skill("c-rust", extra="paths: ['src/*.{rs,toml}']", under=under)
    project.skill("d-closed", under=under)
    project.write(
        f"{under}/d-closed/agents/openai.yaml", "policy: {allow_implicit_invocation: false}"
    )
    project.skill("e-deep", under=f"{under}/group")
    file = project.skill("f-bom", under=under)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes())
    listing = listing_of(project, agent)
    assert [row["state"] for row in listing["skills"]] == expected.split()
    for row in listing["skills"]:
        assert bool(row["reason"]) == (row["state"] != "listed")
        assert bool(row["size"]) == (row["state"] in ("listed", "cut"))
    assert listing["size"] == listing["reserved"] + sum(row["size"] for row in listing["skills"])


def test_another_agents_folder_has_no_row_unless_a_link_leads_there(project):
    project.skill("tea", TEA, under=".codex/skills")
    project.skill("moka", MOKA, under=".agents/skills")
    project.link(".claude/skills/moka", "../../.agents/skills/moka")
    assert [row["name"] for row in listing_of(project, "claude-code")["skills"]] == ["moka"]
    answer = project.data("why", "steep green leaves", "--agent", "claude-code").json
    assert answer["winner"] is None
    assert answer["notes"] == ["`tea` matches best, but lies in the folder of another agent."]
    assert project.data("why", "make coffee", "--agent", "claude-code").json["winner"] == "moka"


def test_a_source_and_its_installed_copy_count_once(project):
    project.skill("tea", TEA)
    project.skill("tea", TEA, under=".agents/skills")
    expected = {"skills/tea": "shadowed", ".agents/skills/tea": "listed"}
    assert states(listing_of(project, "codex")) == expected


def test_a_plugins_skills_have_its_prefix_where_the_agent_gives_one(project):
    project.write(".claude-plugin/plugin.json", {"name": "kit"})
    project.skill("tea", TEA)
    names = {item.agent: item.skills[0].name for item in skill_evals.list_skills()}
    assert names["claude-code"] == names["codex"] == "kit:tea"
    assert names["copilot"] == "tea"


@pytest.fixture
def crowded(project):
    project.skill("tea", TEA)
    project.skill("moka", MOKA)
    project.write("skill-evals.toml", "budgets = { codex = 128, claude-code = 50 }")
    return project


def test_what_a_cut_costs(crowded):
    crowded.cases(case("green", "steep green leaves", ["tea"]), case("stove", "coffee", ["moka"]))
    listing = listing_of(crowded, "codex")
    tea = row_of(listing, "tea")
    assert tea["state"] == "cut"
    assert tea["text"] == TEA[: len(tea["text"])]
    assert tea["text"].startswith("Brew loose tea.")
    assert "steep green leaves" in tea["lost_triggers"]
    assert "Brew loose tea" not in tea["lost_triggers"]
    assert tea["lost_boundaries"] == ["For coffee, see moka."]
    moved = {"id": "green", "prompt": "steep green leaves", "before": "tea", "after": None}
    assert listing["moved_cases"] == [moved | {"is_broken": True}]


def test_taking_away_the_excess_makes_all_fit(crowded):
    excess = listing_of(crowded, "claude-code")["excess"]
    crowded.skill("tea", TEA[: -excess + 3])
    assert row_of(listing_of(crowded, "claude-code"), "tea")["state"] == "name-only"
    crowded.skill("tea", TEA[:-excess])
    assert set(states(listing_of(crowded, "claude-code")).values()) == {"listed"}


def test_codex_leaves_skills_out_when_even_names_do_not_fit(crowded):
    crowded.write("skill-evals.toml", "budgets = { codex = 40 }")
    listing = listing_of(crowded, "codex")
    assert row_of(listing, "moka")["state"] == "name-only"
    assert "even for its name" in row_of(listing, "tea")["reason"]


def test_the_budget_warning_gives_the_command_and_the_same_size(crowded):
    [finding] = crowded.data("lint", "--agent", "codex").findings
    words = finding["fix"].split("`")[1].split()[1:]
    [listing] = crowded.data(*words).json["listings"]
    assert f"about {listing['size']} characters" in finding["message"]


def test_a_change_that_pushes_others_out(project):
    project.skill("moka", MOKA)
    project.write("skill-evals.toml", "budgets = { claude-code = 50 }")
    project.branch()
    project.skill("bike", "Repair bicycles.")
    listing = listing_of(project, "claude-code")
    assert listing["grown"] == ["bike"]
    assert listing["pushed_out"] == [{"name": "moka", "shown_before": len(MOKA), "shown_now": 0}]
    sentence = "the room that went to `bike` has pushed out the description of `moka`"
    assert sentence in project.run("listing", "--base", "main").out
    assert listing_of(project, "claude-code", "--no-base")["pushed_out"] == []
    assert project.run("listing", "--base", "nope").status == 2
    assert "listing-displaced" in project.data("check").rules
    project.commit()
    project.edit("skills/bike/SKILL.md", "Repair", "Mend")
    assert "listing-displaced" not in project.data("check", "--base", "HEAD").rules


@pytest.mark.parametrize("words", [["skills/tea"], ["--skills", "tea"]])
def test_one_skill_still_shares_the_room(crowded, words):
    assert states(listing_of(crowded, "claude-code", *words)) == {"skills/tea": "name-only"}


def test_a_set(project):
    project.catalog()
    project.write("skill-evals.toml", '[sets]\nops = ["deploy"]\noffice = ["pdf-*", "spread*"]')
    names = [row["name"] for row in listing_of(project, "gemini", "--set", "ops")["skills"]]
    assert names == ["commit-messages", "deploy"]
    assert "Did you mean `ops`?" in project.run("listing", "--set", "opps").err


def test_a_skill_that_waits_for_its_paths(project):
    project.skill("tea", TEA, extra="paths: '*.tea'")
    project.skill("moka", MOKA, extra="paths: '**'")
    project.cases(case("green", "steep green leaves", ["tea"]))
    answer = project.data("why", "steep green leaves", "--agent", "claude-code").json
    assert answer["winner"] is None
    assert "until a file that matches its `paths` (`*.tea`) is touched" in answer["notes"][0]
    assert "Claude Code does not list `tea` until" in project.run("why", "steep green leaves").out
    assert project.data("why", "steep green leaves", "--agent", "codex").json["notes"] == []
    assert row_of(listing_of(project, "claude-code"), "moka")["state"] == "listed"
    assert project.run("route", "--agent", "claude-code").status == 0


@pytest.mark.parametrize("name", ["out.txt", "out.md", "out.html", "out.json"])
def test_a_description_stays_text_and_a_report_can_be_written_again(crowded, name):
    crowded.skill("tea", "<script>alert(1)</script> \x1b[31m | ::error " + TEA)
    for _ in range(2):
        assert crowded.run("listing", "--all", "-o", name).status == 0
    text = crowded.read(name)
    assert "\x1b" not in text
    assert "<script>alert" not in text or name.endswith(("txt", "json"))
    assert ("[cut" in text.replace("\\", "")) == (name != "out.json")


def test_the_scorer_is_loaded_only_for_cases_that_a_cut_may_move(crowded):
    code = (
        "import sys; from skill_evals.cli import main; main(['listing', '--no-cache']); "
        "print(sorted({'nltk', 'sklearn'} & set(sys.modules)), file=sys.stderr)"
    )
    assert crowded.process("-c", code).err.strip() == "[]"
    crowded.cases(case("green", "steep green leaves", ["tea"]))
    assert crowded.process("-c", code).err.strip() == "['nltk', 'sklearn']"
