"""Fixes, the baseline, comments and levels."""

import json
import random
import re

import pytest
import yaml

from skill_evals.lint.rule import example
from tests.support import BODY, case

FILE = "skills/pdf-forms/SKILL.md"
BASELINE = "skill-evals-baseline.json"
DEAD = "See [it](references/gone.md)."


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("description: Use when: asked.  # why", 'description: "Use when: asked."  # why'),
        ("description: Form #12, 'a' or \"b\"", "description: 'Form #12, ''a'' or \"b\"'"),
        ("description: One\n  then: two\n\n  three #4", None),
        (
            "description: One\n  Then: two\n\n  three #4",
            'description: "One\n  Then: two\n\n  three #4"',
        ),
        ("description:\n  Use when: asked", 'description:\n  "Use when: asked"'),
        (
            "description: `git` helper\nwhen_to_use: a: b",
            'description: "`git` helper"\nwhen_to_use: "a: b"',
        ),
        ("description: a\nargument-hint: [a] [b]", 'description: a\nargument-hint: "[a] [b]"'),
        ('description: "never closed', None),
        ("description: a: b\nmetadata:\n\tx: y", None),
        ("license: MIT", None),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_fix(project, before, after, newline):
    def text(block):
        return f"---\nname: pdf-forms # mine\n{block}\n---\nBody: é #1".replace("\n", newline)

    project.write(FILE, text(before))
    project.run("lint", "--fix")
    assert project.read(FILE) == text(after or before)


def test_a_fix_keeps_every_word_and_a_second_changes_nothing(project):
    rng = random.Random(10)
    pieces = ["word", "é中", "a:", "#1", "it's", '"q"', "C:\\x", "[b]", "`c`", "-", "*", "\n "]
    fixed = 0
    for _ in range(150):
        written = "Start " + " ".join(rng.choices(pieces, k=rng.randint(1, 7))) + " end"
        text = rng.choice(["", "\ufeff", "\n"]) + example(f"description: {written}", body="Body\n")
        text = text.replace("\n", rng.choice(["\n", "\r\n"]))
        project.write(FILE, text)
        result = project.data("lint", "--fix")
        after = project.read(FILE)
        assert re.findall(r"\w+", after) == re.findall(r"\w+", text)
        if result.json["summary"]["fixed"] and not result.findings:
            fixed += 1
            assert yaml.safe_load(after.split("---")[1])["description"].split() == written.split()
        assert project.data("lint", "--fix").json["summary"]["fixed"] == 0
    assert fixed > 100


def test_diff_writes_nothing_and_is_the_patch_that_fix_applies(project):
    text = "\ufeff" + example("description: a: b", body="Read FORMS.md, then FORMS.md").replace(
        "\n", "\r\n"
    )
    path = "my skills/pdf-forms/SKILL.md"
    project.write(path, text)
    project.write("my skills/pdf-forms/forms.md", "")
    project.commit()
    assert "`--fix` repairs 1" in project.run("lint").out
    result = project.run("lint", "--diff")
    assert result.status == 1
    assert project.read(path) == text
    project.git("apply", str(project.write("fix.patch", result.out)))
    patched = project.read(path)
    project.write(path, text)
    assert project.run("lint", "--fix").status == 0
    assert (
        project.read(path)
        == patched
        == text[1:].replace("a: b", '"a: b"').replace("FORMS", "forms")
    )


def test_a_baseline_survives_moved_lines_and_hides_nothing_new(project):
    project.write(FILE, example(body=DEAD))
    assert project.run("lint", "--write-baseline").status == 0
    project.write(FILE, example("license: MIT", body=f"New.\n\n{DEAD}"))
    result = project.data("check")
    assert result.findings == []
    assert result.json["summary"]["baselined"] == 1
    assert project.data("lint", "--no-baseline").rules == ["link-broken"]
    project.write(FILE, example(body=DEAD.replace("gone", "lost")))
    result = project.data("lint")
    assert result.status == 1
    assert result.rules == ["link-broken", "baseline-stale"]
    assert (result.findings[1]["path"], result.findings[1]["line"]) == (BASELINE, 4)


def test_a_run_on_part_of_the_catalog_keeps_the_other_entries(project):
    project.catalog(body=DEAD)
    project.cases(case("c", "scale pods", ["pdf-forms"]))
    project.commit()
    project.run("check", "--write-baseline")
    assert project.data("lint", "skills/deploy/SKILL.md").findings == []
    project.skill("deploy")
    project.run("lint", "skills/deploy", "--write-baseline")
    rules = [entry["rule"] for entry in json.loads(project.read(BASELINE))["findings"]]
    assert rules == ["link-broken"] * 3 + ["case-failed"]
    assert project.data("check", "--write-baseline").rules == ["version-not-bumped"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("{", f"{BASELINE}:1:2"),
        ('{"format_version": 2, "findings": []}', "Upgrade"),
        ('{"format_version": 1, "findings": [{}]}', "has no `path`"),
    ],
)
def test_a_bad_baseline(project, text, says):
    project.skill("a")
    project.write(BASELINE, text)
    result = project.run("lint")
    assert result.status == 2
    assert says in result.err


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (example(body=f"<!-- skill-evals: ignore link-broken -- built later -->\n\n{DEAD}"), []),
        (example(body=f"{DEAD} <!-- skill-evals: ignore path-case, link-broken -->"), []),
        (example(body=f"<!-- skill-evals: ignore link-broken -->\nOne.\n{DEAD}"), ["link-broken"]),
        (example(body=f"{DEAD}\n\n<!-- skill-evals: ignore-file link-broken -->"), []),
        (
            example(body=f"```\n<!-- skill-evals: ignore-file link-broken -->\n```\n{DEAD}"),
            ["link-broken"],
        ),
        (
            example(
                body="<!-- skill-evals: ignore accidental-argument -->\n```\n\nawk '{print $1}'\n```"
            ),
            [],
        ),
        (example("licence: MIT # skill-evals: ignore key-misspelt"), []),
        (example("description: Fills forms # skill-evals: ignore-file link-broken", body=DEAD), []),
        (example(body="<!-- skill-evals: ignore link-borken -->"), ["suppression-invalid"]),
        (example(body="<!-- skill-evals: disable link-broken -->"), ["suppression-invalid"]),
    ],
)
def test_comments(project, text, left):
    project.write(FILE, text)
    assert project.data("lint").rules == left


def test_levels_by_rule_and_by_path(project):
    project.skill("a", body=DEAD)
    project.skill("b", body=DEAD, under="legacy")
    project.write(
        "skill-evals.toml",
        '[rules]\nlink-broken = "warning"\n\n[[overrides]]\npaths = ["legacy/"]\n'
        'rules = { link-broken = "off", no-scope-section = "info" }',
    )
    result = project.data("lint")
    assert [(f["skill"], f["rule"], f["severity"]) for f in result.findings] == [
        ("a", "link-broken", "warning"),
        ("b", "no-scope-section", "info"),
    ]
    project.edit("skill-evals.toml", "no-scope-section", "no-scop-section")
    assert (
        "skill-evals.toml:6:32: there is no rule `no-scop-section`. Did you mean `no-scope-section`?"
        in project.run("lint").err
    )


def test_the_script_follows_the_contract_whatever_the_levels(project):
    project.skill("a", body=BODY.replace("## Output", "## Report back") + DEAD)
    project.write("skill-evals.toml", '[rules]\nno-output-section = "off"')
    assert project.script("validate_skill_contract").status == 1
    project.write("skill-evals.toml", '[extra-headings]\noutput = ["report back"]')
    assert project.script("validate_skill_contract").status == 0
    project.write("skill-evals.toml", '[headings]\nscope = ["audience"]')
    assert "`## Audience`" in project.script("validate_skill_contract").err
