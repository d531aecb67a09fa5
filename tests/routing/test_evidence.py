"""Copied phrases, and the evidence that an edit's warning rests on."""

import random

import pytest

from skill_evals.routing.probes import probes
from skill_evals.routing.scorer.lists import items
from skill_evals.routing.scorer.model import SkillEntry
from skill_evals.routing.scorer.phrases import common_spans
from tests.support import DESCRIPTIONS

PHRASES = ["prune roses", "repot orchids", "sow tomato seeds", "turn compost"]
GARDEN = (
    "Plans a year of work in the garden, with a calendar by climate zone, soil and daylight. "
    f"Typical chores: {', '.join(PHRASES)}."
)
LISTS = {
    "usual lead-in": f"Use when asked to {', '.join(PHRASES)}.",
    "unknown lead-in": f"Handy too whenever folks wish to {', '.join(PHRASES)}.",
    "no lead-in": f"{'; '.join(PHRASES).capitalize()}.",
    "in brackets, reordered": f"Outdoors too ({' / '.join(reversed(PHRASES))}).",
    "in quotes": "Think of " + ", ".join(f"“{phrase}”" for phrase in PHRASES) + ".",
    "without punctuation": f"Will {' or '.join(PHRASES)}.",
    "inflected": "Covers pruning a rose, repotting an orchid, sowing tomato seed, turning compost.",
}


@pytest.fixture
def repo(project):
    project.catalog()
    project.skill("garden", GARDEN)
    project.branch()
    return project


def append(repo, name, text):
    repo.skill(name, f"{DESCRIPTIONS[name]} {text}")


def test_probes_need_no_lead_in():
    entry = SkillEntry("x", "x", ("Gardens.", LISTS["no lead-in"]), (), ("x",), (), visible=True)
    assert [probe.prompt.lower() for probe in probes(entry)] == PHRASES


@pytest.mark.parametrize("shape", LISTS)
def test_a_copied_list_warns_in_an_edit_and_standing(repo, shape):
    append(repo, "deploy", LISTS[shape])
    [edit] = repo.data("route").findings
    [standing] = repo.data("check", "--no-base").findings
    assert edit["severity"] == "warning"
    assert edit["skill"] == "deploy"
    assert "`garden`, whose phrases it copies" in edit["message"]
    assert standing["rule"] == "phrases-copied"
    assert standing["message"].startswith("`deploy` and `garden` claim the same phrases")


def test_a_copied_list_in_chinese(repo):
    repo.skill(
        "tea", "介绍各种茶的产地与历史。当用户想冲泡绿茶叶、清洗紫砂茶壶、保存普洱茶饼时使用。"
    )
    repo.commit()
    append(repo, "deploy", "也可以冲泡绿茶叶，清洗紫砂茶壶，保存普洱茶饼。")
    [finding] = repo.data("route", "--base", "HEAD").findings
    assert "`tea`, whose phrases it copies" in finding["message"]


@pytest.mark.parametrize("phrase", ["weed beds", "weed a skill"])
def test_one_phrase_that_both_quote_is_a_copy(repo, phrase):
    repo.skill("garden", f'{GARDEN} Hears "{phrase}".')
    repo.commit()
    append(repo, "deploy", f'Hears "{phrase}".')
    [finding] = repo.data("route", "--base", "HEAD").findings
    assert finding["severity"] == "warning"
    assert repo.data("check", "--no-base").findings == []


def test_what_many_skills_say_is_boilerplate(repo):
    for name in ("deploy", "spreadsheets", "pdf-forms"):
        append(repo, name, "Needs network access, writes local files, keeps audit logs.")
    assert repo.data("check", "--no-base").findings == []
    assert repo.data("route").findings == []


def test_phrases_that_move_to_another_skill_are_no_copy(repo):
    repo.skill("garden", GARDEN.partition(" Typical")[0])
    append(repo, "deploy", LISTS["no lead-in"])
    assert "copies" not in repo.run("route").out
    assert repo.data("check", "--no-base").findings == []


def test_a_standing_copy_is_dismissed_as_any_pair_is(repo):
    append(repo, "deploy", LISTS["no lead-in"] + " For compost, use garden.")
    [pair] = repo.data("overlap").json["pairs"]
    assert pair["bounded"] is True
    assert pair["shared_phrases"][1:] == PHRASES[1:]
    repo.run("check", "--no-base", "--write-baseline")
    assert repo.data("check", "--no-base", "--skills", "garden").findings == []
    (repo.root / "skill-evals-baseline.json").unlink()
    for config in (
        'allow-overlap = [["garden", "deploy"]]',
        '[sets]\na = ["garden"]\nb = ["deploy"]',
    ):
        repo.write("skill-evals.toml", config)
        assert repo.data("overlap").findings == []
        assert repo.data("route").findings == []


def test_the_victim_is_the_skill_that_was_copied(repo):
    repo.skill("florist", 'Arranges flowers. Use when the user says "roses", "orchids" or "seeds".')
    repo.commit()
    append(repo, "deploy", LISTS["no lead-in"] + " Roses, orchids and seeds.")
    [finding] = repo.data("route", "--base", "HEAD").findings
    assert "`garden`" in finding["message"]


def test_citing_a_skill_claims_nothing(repo):
    append(repo, "deploy", "Runs after commit-messages and pdf-forms.")
    assert repo.data("route").findings == []


def test_two_words_in_common_are_a_note(repo):
    repo.skill("garden", GARDEN + ' Hears "green thumb".')
    repo.commit()
    append(repo, "spreadsheets", "Can give a cell a green thumb icon.")
    [finding] = repo.data("route", "--base", "HEAD").findings
    assert finding["rule"] == "words-in-common"
    assert finding["severity"] == "info"
    assert "`garden`" in finding["message"]


def test_warnings_come_in_the_order_of_their_evidence(repo):
    append(repo, "commit-messages", "Also use to roll back a deployment.")
    append(repo, "spreadsheets", LISTS["no lead-in"])
    findings = repo.data("route").findings
    assert [finding["severity"] for finding in findings] == ["warning", "warning"]
    assert [finding["skill"] for finding in findings] == ["spreadsheets", "commit-messages"]


def test_a_new_skill_from_the_template_of_another_product(repo):
    text = "Manage {0} channel access: approve pairings, edit allowlists, set group policy."
    repo.skill("slack-access", text.format("Slack"))
    repo.commit()
    repo.skill("discord-access", text.format("Discord"))
    assert repo.data("route", "--base", "HEAD").rules == ["words-in-common"]


def test_items_and_marks_lie_in_their_text():
    rng = random.Random(17)
    pieces = [
        "Use when ",
        "or ",
        "user says ",
        "tea",
        "green leaf",
        "绿茶叶",
        "don't",
        "ﬁle",
        "1,000",
    ]
    pieces += [*" ,;:\"'“”()—.、", " - ", " / ", "时使用"]
    for _ in range(1000):
        text, other = ("".join(rng.choices(pieces, k=12)) for _ in range(2))
        end = 0
        for item in items(text):
            assert item.start >= end
            assert text[item.start :].startswith(item.text)
            end = item.start + len(item.text)
        edges = [at for span in common_spans(text, [other]) for at in span]
        assert edges == sorted(set(edges))
        assert max(edges, default=0) <= len(text)
