"""The ten checks, through the script that CI calls."""

import pytest

from tests.support import BODY, skill_text


def verdicts(project, *flags):
    return project.script("validate_skill_contract", "--json", *flags).json["skills"][0]


def unmet(project, *flags):
    checks = verdicts(project, *flags)["checks"]
    return {name: c["status"] for name, c in checks.items() if c["status"] in ("warn", "fail")}


def test_a_sound_skill(project):
    project.skill("a")
    result = project.script("validate_skill_contract", "--strict")
    assert result == (0, "Summary: total=1 pass=1 warn=0 fail=0\nPASS a [workflow]\n", "")
    row = verdicts(project)
    assert [name for name, check in row["checks"].items() if check["required"]] == [
        "frontmatter_valid",
        "description_trigger_ready",
        "execution_anchor_present",
        "output_anchor_present",
    ]
    assert len(row["checks"]) == 10
    assert row["checks"]["triggers_valid"]["status"] == "na"
    assert sum(check["required"] for check in verdicts(project, "--strict")["checks"].values()) == 9


@pytest.mark.parametrize(
    ("heading", "check", "normal"),
    [
        ("When to use", "scope_anchor_present", "warn"),
        ("Workflow", "execution_anchor_present", "fail"),
        ("Boundaries", "boundaries_anchor_present", "warn"),
        ("Output", "output_anchor_present", "fail"),
        ("Verification", "verification_anchor_present", "warn"),
    ],
)
def test_each_section(project, heading, check, normal):
    project.skill("a", body=BODY.replace(heading, "Other"))
    assert unmet(project) == {check: normal}
    assert unmet(project, "--strict") == {check: "fail"}
    assert project.script("validate_skill_contract").status == (normal == "fail")


@pytest.mark.parametrize(
    "heading",
    [
        "### OUTPUT format",
        "## 📦 Output",
        "## 3. Summary",
        "## **Deliverables**",
        "Output\n---",
        "## 1️⃣ Output",
        "## ℹ️ Output",
        "## :package: Output",
        "## 2.1) _Output_",
    ],
)
def test_headings_that_match(project, heading):
    project.skill("a", body=BODY.replace("## Output", heading))
    assert unmet(project) == {}


@pytest.mark.parametrize(
    "heading",
    [
        "# Output",
        "## Outputs",
        "## The output",
        "## 3D output",
        "```\n## Output\n```",
        "    ## Output",
        "##Output",
    ],
)
def test_headings_that_do_not(project, heading):
    project.skill("a", body=BODY.replace("## Output", heading))
    assert unmet(project) == {"output_anchor_present": "fail"}


def test_a_heading_in_a_fence_is_pointed_out(project):
    project.skill("a", body=BODY.replace("## Output", "```\n## Output\n```"))
    assert (
        "line 19 is inside a code block"
        in verdicts(project)["checks"]["output_anchor_present"]["message"]
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("## Workflow", "1. First"),
        ("## Workflow", "## 7-step process"),
        ("## Boundaries", "Do not\nuse it on Sundays."),
    ],
)
def test_what_stands_in_for_a_section(project, old, new):
    project.skill("a", body=BODY.replace(old, new))
    assert unmet(project) == {}


def test_a_reference_needs_no_steps_or_output(project):
    project.skill("a", extra="skill-type: reference", body=BODY.replace("Workflow", "Facts"))
    checks = verdicts(project, "--strict")["checks"]
    assert checks["execution_anchor_present"]["status"] == "na"
    assert checks["output_anchor_present"]["status"] == "pass"
    assert checks["output_anchor_present"]["required"] is False


@pytest.mark.parametrize(
    ("more", "passes"),
    [
        ("", False),
        ("See my-scripts/x.", False),
        ("```\nscripts/go.py\n```", True),
        ("## Examples", True),
    ],
)
def test_resource_map(project, more, passes):
    project.skill("a", body=BODY + more)
    project.write("skills/a/scripts/go.py", "")
    assert unmet(project, "--strict") == ({} if passes else {"resource_map_present": "fail"})


@pytest.mark.parametrize(
    ("lines", "references", "normal", "strict"),
    [
        (250, True, None, None),
        (251, True, "warn", "warn"),
        (500, False, None, None),
        (501, False, "warn", "warn"),
        (700, False, "warn", "warn"),
        (701, False, "warn", "fail"),
        (40_000, False, "warn", "fail"),
    ],
)
def test_context_budget(project, lines, references, normal, strict):
    text = skill_text("a", body=BODY + "references/x.md")
    project.write("skills/a/SKILL.md", text + "\n" * (lines - 1 - text.count("\n")))
    if references:
        project.write("skills/a/references/x.md", "")
    assert verdicts(project)["line_count"] == lines
    assert unmet(project).get("context_budget") == normal
    assert unmet(project, "--strict").get("context_budget") == strict


@pytest.mark.parametrize("value", ["[]", "phrase", "[ok, '']", "[1]", "{a: b}"])
def test_bad_triggers_warn_and_fail_the_frontmatter(project, value):
    project.skill("a", extra=f"triggers: {value}")
    assert unmet(project, "--strict") == {"frontmatter_valid": "fail", "triggers_valid": "warn"}


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("name: a", "name: 123", "as a number, not text: `123`"),
        ("name: a", "name: a--b", "not lower-case words"),
        ("name: a", "name: " + "a" * 65, "65 characters"),
        ("name: a", "Name: a", "Rename `Name` to `name`"),
        ("1.0.0", "1.10", "`1.10`. Write three numbers, such as `1.10.0`"),
        ("1.0.0", "v1.0.0", "not SemVer"),
        ("1.0.0", "1.0.٣", "not SemVer"),
        ("version: 1.0.0", "license: MIT", "no `version`"),
        ("1.0.0", "1.0.0\nversion: 1.0.1", "lines 4 and 5"),
        ("1.0.0", "1.0.0\non: x", "no key `on`"),
        ("1.0.0", "1.0.0\nskill-type: guide", "not a skill type"),
        ("1.0.0", "1.0.0\ncompatibility: " + "x" * 501, "501 characters"),
        ("a thing", "a <b>", "angle bracket"),
        ("a thing", "é" * 1003, "1,025 characters"),
    ],
)
def test_invalid_fields(project, old, new, says):
    project.write("skills/a/SKILL.md", skill_text("a").replace(old, new))
    assert unmet(project) == {"frontmatter_valid": "fail"}
    assert says in verdicts(project)["checks"]["frontmatter_valid"]["message"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("version: 1.0.0", "metadata:\n  version: 1.0.0\n  day: 2026-02-30\n  1: x"),
        ("a thing", "é" * 1002),
        ('"Does a thing. Use when asked."', ">\n  Does a thing. Use\n  when asked."),
        ("1.0.0", "1.0.0\nteam: docs"),
    ],
)
def test_valid_fields(project, old, new):
    project.write("skill-evals.toml", 'extra-keys = ["team"]')
    project.write("skills/a/SKILL.md", skill_text("a").replace(old, new))
    assert unmet(project, "--strict") == {}


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "trailing blanks": lambda text: text.replace("\n", " \t\n"),
}


@pytest.mark.parametrize("way", SAVED)
def test_other_ways_of_saving_give_the_same_verdicts(project, way):
    text = skill_text("a", body=BODY.replace("Verification", "Other"))
    project.write("skills/a/SKILL.md", text)
    clean = verdicts(project)
    project.write("skills/a/SKILL.md", SAVED[way](text))
    saved = verdicts(project)
    assert {**saved, "findings": None} == {**clean, "findings": None}
    extra = [finding["rule"] for finding in saved["findings"] if finding not in clean["findings"]]
    assert extra == (["byte-order-mark"] if way == "bom" else [])


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "the file is empty"),
        (skill_text("a").encode("utf-16"), "UTF-16, not UTF-8: byte 0xFF at offset 0"),
        (skill_text("a", "Café").encode("latin-1"), "byte 0xE9 at offset 29"),
        (b"x" * 3_000_000, "over the limit of 2 MiB"),
        (b"---\nname: a\ndescription: a: b\n---\n", "a colon"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_skill_is_one_finding_and_hides_no_other(project, content, says):
    project.write("skills/a/SKILL.md", content)
    project.skill("b")
    (finding,) = project.data("check", "--profile", "strict").findings
    assert says in finding["message"]
    first, line, other = project.script("validate_skill_contract").out.splitlines()
    assert first == "Summary: total=2 pass=1 warn=0 fail=1"
    assert other == "PASS b [workflow]"
    assert says in line


def test_an_empty_file_keeps_all_its_verdicts(project):
    project.write("skills/a/SKILL.md", "")
    assert len(verdicts(project)["required_failures"]) == 4


def test_a_name_unlike_its_folder_is_reported_and_changes_no_verdict(project):
    project.write("skills/a/SKILL.md", skill_text("b"))
    result = project.script("validate_skill_contract")
    assert result.status == 0
    assert "the name is `b` but the folder is `a`" in result.out


def test_where_the_script_looks(project):
    project.skill("a", under="plugins/p/skills")
    assert verdicts(project)["path"] == "plugins/p/skills/a/SKILL.md"
    project.skill("b")
    assert project.script("validate_skill_contract", "--json").json["summary"]["total"] == 1
    assert project.script("validate_skill_contract", "--skills-root", "nowhere").status == 2
    assert project.script("validate_skill_contract", "--skills", "b,c").status == 2
