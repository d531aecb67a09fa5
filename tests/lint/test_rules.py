import pytest

from skill_evals.lint.rule import example
from skill_evals.lint.rules import RULES
from tests.support import BODY

FILE = "skills/pdf-forms/SKILL.md"

# The files for the examples that a rule's page can only describe.
DESCRIBED = {
    "file-encoding": {FILE: example().encode("utf-16")},
    "over-limit": {FILE: "x" * 3 * 2**20},
    "file-name": {"skills/pdf-forms/skill.md": example()},
    "file-unreadable": {f"{FILE}/file": ""},
    "byte-order-mark": {FILE: "\ufeff" + example()},
    "description-too-long": {FILE: example("description: " + "x" * 1025)},
    "resources-not-mentioned": {FILE: example(), "skills/pdf-forms/scripts/fill.py": ""},
    "file-long": {FILE: example() + "\n" * 497},
    "file-too-long": {FILE: example() + "\n" * 697},
}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_the_bad_example_fires_and_the_good_one_does_not(project, rule):
    files = DESCRIBED[rule.id] if rule.bad.startswith("(") else {FILE: rule.bad}
    for path, content in files.items():
        project.write(path, content)
    finding = next(
        f for f in project.data("lint", "--profile", "strict").findings if f["rule"] == rule.id
    )
    assert finding["fix"][-1] in ".?"
    project.remove("skills")
    project.write(FILE, rule.good)
    project.write("skills/pdf-forms/scripts/fill.py", "")
    assert rule.id not in project.data("lint", "--profile", "strict").rules


def test_basic_asks_for_no_house_style(project):
    project.write(FILE, "---\nname: pdf-forms\ndescription: 填写表单\nmodel: opus\n---\nText.\n")
    assert project.data("lint").findings == []


@pytest.mark.parametrize(
    ("value", "is_cut"),
    [
        ("Fixes issue #12 and more", True),
        ("Use when a line starts with # and a space", True),
        ("Does it. #1 choice for forms", True),
        ("Does it. # keep this short", False),
        ("Does it  # keep this short", False),
        ("Writes C# code", False),
        ("'Fixes issue #12'", False),
        (">\n  Fixes issue #12", False),
    ],
)
def test_a_hash_that_cuts_and_a_comment_that_is_meant(project, value, is_cut):
    project.write(FILE, example(f"description: {value}"))
    assert project.data("lint").rules == ["description-cut"] * is_cut


def test_a_misspelt_key_is_one_finding_at_the_key(project):
    project.write(
        FILE,
        example("descripton: Use when asked.", "version: 1.0.0", without="description", body=BODY),
    )
    (finding,) = project.data("lint", "--profile", "strict").findings
    assert (finding["line"], finding["fix"]) == (3, "Rename `descripton` to `description`.")
