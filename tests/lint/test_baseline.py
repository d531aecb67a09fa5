"""A baseline through renames, growth and rewrites."""

import json
import os

import pytest

from tests.support import DESCRIPTIONS

BASELINE = "skill-evals-baseline.json"
DEAD = "See [it](references/gone.md).\n"
STEPS = "".join(f"Step {number} is to boil the water.\n" for number in range(20))
TEA = "Brew loose tea in a pot. Use when steeping green or black leaves."
LINT = ("lint", "--agent", "claude-code")


def stored(project):
    return json.loads(project.read(BASELINE))


def as_released(project):
    """Leave only what release 0.1.0 wrote."""
    project.write(BASELINE, {"format_version": 1, "findings": stored(project)["findings"]})


def faults(project, *words):
    return [rule for rule in project.data(*(words or LINT)).rules if rule != "baseline-stale"]


@pytest.mark.parametrize("is_released", [False, True])
@pytest.mark.parametrize(
    ("folder", "description", "body"),
    [
        ("skills/chai", TEA, DEAD),
        ("kit/skills/tea", "Other words.", DEAD),
        ("skills/chai", "Brew loose tea in a pot.", STEPS + DEAD),
        (
            "kit/skills/chai",
            "Other words.",
            STEPS.replace("Step 3", "Now") + "One more line to read.\n" + DEAD,
        ),
    ],
)
def test_entries_follow_their_skill(project, folder, description, body, is_released):
    project.skill("tea", TEA, body=STEPS + DEAD)
    project.write("skills/tea/evals.json", {"evals": [{"id": "bad", "prompt": 1}]})
    project.run("lint", "--write-baseline")
    if is_released:
        as_released(project)
    project.commit()
    os.renames("skills/tea", folder)
    under, name = os.path.split(folder)
    project.skill(name, description, under=under, body=body)
    result = project.data("lint")
    assert result.findings == []
    assert result.json["summary"]["baselined"] == 2
    assert project.data("lint", "--hook", f"{folder}/SKILL.md").findings == []


def test_entries_follow_a_skill_that_leaves_a_link_behind(project):
    project.skill("tea", TEA, body=DEAD)
    project.run("lint", "--write-baseline")
    os.renames("skills/tea", "kit/skills/tea")
    project.link("skills/tea", "../kit/skills/tea")
    assert project.data("lint").findings == []


def test_another_skill_with_the_same_fault_is_not_covered(project):
    project.skill("tea", TEA, body=DEAD)
    project.run("lint", "--write-baseline")
    project.commit()
    project.skill("copy", TEA, body=DEAD)
    assert faults(project, "lint", "skills/copy") == ["link-broken"]
    project.remove("skills")
    project.skill("bikes", "Repair bicycles.", body=DEAD)
    assert project.data("lint").rules == ["link-broken", "baseline-stale"]


@pytest.mark.parametrize(
    ("old", "new"), [("forms", "a"), ("forms", "z"), ("paper", "a"), ("paper", "z")]
)
def test_an_overlap_survives_the_rename_of_either_skill(project, old, new):
    project.catalog()
    project.remove("skills/pdf-forms")
    texts = {"forms": DESCRIPTIONS["pdf-forms"], "paper": DESCRIPTIONS["pdf-forms"] + " Or sign."}
    for name, text in texts.items():
        project.skill(name, text)
    project.run("check", "--write-baseline")
    project.remove(f"skills/{old}")
    project.skill(new, texts[old])
    result = project.data("check")
    assert result.findings == []
    assert result.json["summary"]["baselined"] == 1


def test_a_rewrite_keeps_users_keys_even_through_a_rename(project):
    project.skill("tea", TEA, body=DEAD)
    project.skill("other", body=DEAD)
    project.commit()
    project.run("lint", "--write-baseline")
    data = {"$schema": "s.json", **stored(project), "owners": ["é"]}
    for entry in data["findings"]:
        entry["note"] = {"about": entry["path"]}
    project.write(BASELINE, ("\ufeff" + json.dumps(data, indent=1)).replace("\n", "\r\n"))
    project.remove("skills/tea")
    project.skill("chai", TEA, body=DEAD)
    project.run("lint", "skills/chai", "--write-baseline")
    text = project.read(BASELINE)
    new = json.loads(text[1:])
    assert text.startswith('\ufeff{\r\n  "$schema": "s.json",\r\n')
    assert new["owners"] == ["é"]
    assert [(entry["path"], entry["note"]["about"]) for entry in new["findings"]] == [
        ("skills/chai/SKILL.md", "skills/tea/SKILL.md"),
        ("skills/other/SKILL.md", "skills/other/SKILL.md"),
    ]
    assert [entry["name"] for entry in new["skill_fingerprints"]] == ["chai", "other"]


@pytest.fixture
def crowd(project):
    project.write("skill-evals.toml", "[budgets]\nclaude-code = 300")
    project.catalog()
    project.run(*LINT, "--write-baseline")
    return project


def test_a_listing_stays_covered_when_it_shrinks_or_is_renamed(crowd):
    os.rename("skills", "catalog")
    crowd.remove("catalog/deploy")
    crowd.skill("deploy-to-a-cluster", DESCRIPTIONS["deploy"], under="catalog")
    assert crowd.data(*LINT).findings == []
    crowd.skill("pdf-forms", "Fill forms.", under="catalog")
    result = crowd.data(*LINT)
    assert result.findings == []
    assert result.json["summary"]["baselined"] == 1


@pytest.mark.parametrize("is_released", [False, True])
def test_a_listing_that_has_grown_is_reported_until_the_next_write(crowd, is_released):
    if is_released:
        as_released(crowd)
    crowd.commit()
    assert crowd.data(*LINT).findings == []
    crowd.skill("deploy", DESCRIPTIONS["deploy"] + " Or drain.")
    crowd.commit()
    result = crowd.data(*LINT)
    assert result.rules == ["listing-budget", "baseline-stale"]
    assert "has grown by 10 " in result.findings[1]["message"]
    assert crowd.data(*LINT, "--write-baseline").findings == []


def test_an_entry_with_no_size_covers_any_where_git_cannot_tell(crowd, tmp_path):
    as_released(crowd)
    crowd.commit()
    crowd.skill("deploy", "Ship.")
    crowd.commit()
    crowd.git("clone", "-q", "--depth", "1", crowd.root.as_uri(), str(tmp_path / "shallow"))
    crowd.skill("deploy", DESCRIPTIONS["deploy"], under=tmp_path / "shallow/skills")
    assert faults(crowd, *LINT, tmp_path / "shallow") == []
    crowd.skill("more", TEA * 3)
    assert faults(crowd) == ["listing-budget"]
    crowd.write(BASELINE, crowd.read(BASELINE) + "\n")
    assert faults(crowd) == []
    crowd.remove(".git")
    assert faults(crowd) == []


@pytest.mark.parametrize("is_released", [False, True])
@pytest.mark.parametrize(
    ("rule", "words", "skill"),
    [
        ("description-too-long", (), lambda n: {"description": "x" * (1100 + n)}),
        ("listing-too-long", (), lambda n: {"extra": "when_to_use: " + "x" * (1600 + n)}),
        (
            "compatibility",
            ("--profile", "contract"),
            lambda n: {"extra": "compatibility: " + "x" * (600 + n)},
        ),
        ("body-cut", ("--agent", "spec"), lambda n: {"body": "Line.\n" * (600 + n)}),
        ("file-long", ("--profile", "contract"), lambda n: {"body": "Line.\n" * (600 + n)}),
        ("file-too-long", ("--profile", "contract"), lambda n: {"body": "Line.\n" * (800 + n)}),
    ],
)
def test_each_overrun_is_covered_up_to_its_size(project, rule, words, skill, is_released):
    project.skill("a", **skill(0))
    project.run("lint", *words, "--write-baseline")
    if is_released:
        as_released(project)
        project.commit()
    project.skill("a", **skill(-1))
    assert project.data("lint", *words).findings == []
    project.skill("a", **skill(1))
    [found] = faults(project, "lint", *words)
    assert found.startswith(rule)


def test_a_file_that_shrinks_to_a_milder_rule_stays_covered(project):
    project.skill("a", body="Line.\n" * 800)
    project.run("lint", "--profile", "contract", "--write-baseline")
    project.skill("a", body="Line.\n" * 600)
    assert project.data("lint", "--profile", "contract").findings == []
