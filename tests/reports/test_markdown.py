import re

import pytest
from markdown_it import MarkdownIt

from tests.support import BODY, DESCRIPTIONS, case

HOSTILE = "a|b <img src=x> `c` [d](e) *f* &amp; \\"


def markdown(project, *words):
    return project.run("check", "--format", "markdown", *words).out


def visible(text):
    return re.sub(r"(?s)(<details>.*?</summary>).*?</details>", r"\1", text).splitlines()


def test_a_clean_catalog_fits_one_screen_whatever_its_size(project):
    for n in range(500):
        project.skill(f"s{n}", f"Use when w{n}a meets w{n}b.")
    project.commit()
    text = markdown(project, "--profile", "strict", "--agent", "gemini")
    assert len(text.splitlines()) <= 24
    assert "`s499`" in text


def test_five_hundred_failing_skills_stay_readable_and_lose_nothing(project):
    for n in range(500):
        project.skill(f"s{n}", f"Does w{n}.", version=f"1.{n}", body="")
    text = project.run("lint", "--profile", "contract", "--format", "markdown").out
    assert len(visible(text)) < 90
    assert text.count("skills/s499/SKILL.md") == 7


def test_order_and_parts(project):
    project.catalog()
    project.cases(case("c", "fill this form", ["pdf-forms"]))
    project.branch()
    project.skill(
        "commit-messages", DESCRIPTIONS["commit-messages"], body=BODY.replace("Verification", "x")
    )
    project.edit("skills/deploy/SKILL.md", "## Output", "")
    text = markdown(project, "--profile", "contract")
    headings = [line for line in text.splitlines() if line.startswith("##")]
    assert headings == [
        "## Regressions",
        "## What to fix",
        "### Errors",
        "### Warnings",
        "## Versions",
        "## Routing",
        "## Checklist",
    ]
    assert "- `deploy`: the body has no output section" in text
    assert "| `deploy` | fail | ✓ | ✓ | ✓ | ✓ | ✓ | **fail** |" in text


def test_users_text_stays_text(project):
    project.catalog()
    project.skill("x", under=f"skills/{HOSTILE}".replace("\\", ""))
    project.write(
        f"skills/{HOSTILE}\n# h/SKILL.md",
        f"---\nname: '{HOSTILE}'\ndescription: d\n'{HOSTILE}': 1\n---\n",
    )
    project.cases(case(HOSTILE, f"{HOSTILE} @someone #1 https://example.invalid", ["deploy"]))
    text = markdown(project, "--profile", "contract")
    html = MarkdownIt("commonmark").enable("table").render(text)
    assert not re.search(r"<(img|a|em)\b|<h1>h", html)
    assert "a|b &lt;img src=x&gt; `c` [d](e) *f* &amp;amp;" in html
    assert not re.search("@someone|#1|https://", text)
    for table in re.findall(r"(?m)(?:^\|.*\n)+", text):
        assert len({len(re.findall(r"(?<!\\)(?:\\\\)*\|", row)) for row in table.splitlines()}) == 1


def test_the_report_is_the_same_from_any_folder(project, monkeypatch):
    project.write("skills/a/SKILL.md", "")
    project.commit()
    here = markdown(project)
    monkeypatch.chdir("..")
    assert markdown(project, "project") == here


@pytest.mark.parametrize("name", ["report.md", "report.json", "report.html"])
def test_verify(project, name):
    project.catalog()
    assert project.run("check", "--output", name).status == 0
    assert project.run("check", "--verify-report", name).status == 0
    project.write(name, "\ufeff" + project.read(name).replace("\n", "\r\n"))
    assert project.run("check", "--verify-report", name).status == 0
    project.skill("new")
    result = project.data("check", "--verify-report", name)
    assert result.status == 1
    assert result.rules == ["report-outdated"]
    assert project.run("check", "--verify-report", "missing.md").status == 2
    assert project.run("check", "--verify-report", name, "--output", name).status == 2


def test_a_report_written_on_a_branch_holds_after_the_merge(project):
    project.catalog()
    project.branch()
    project.edit("skills/deploy/SKILL.md", "Ship", "Send")
    project.run("bump", "deploy", "patch")
    project.run("check", "--output", "report.md")
    project.commit()
    assert project.run("check", "--verify-report", "report.md").status == 0
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "feature")
    assert project.run("check", "--verify-report", "report.md").status == 0
    project.edit("report.md", "4 pass", "5 pass")
    assert project.run("check", "--verify-report", "report.md").status == 1


def test_the_script_writes_and_verifies_its_report(project):
    project.skill("a")
    project.script("validate_skill_contract", "--markdown", "docs/report.md")
    assert (
        project.script("validate_skill_contract", "--verify-report", "docs/report.md").status == 0
    )
    project.skill("b")
    result = project.script("validate_skill_contract", "--verify-report", "docs/report.md")
    assert result.status == 1
    assert "out of date" in result.err


def test_a_skill_with_an_error_outside_lint_does_not_pass_the_checklist(project):
    project.catalog()
    project.skill("pdf-forms", "Fill forms. Use when asked.", extra="triggers: [bake bread]")
    project.branch()
    project.edit("skills/deploy/SKILL.md", "Do it.", "Do it well.")
    checklist = project.run("check", "--format", "markdown").out.partition("## Checklist")[2]
    rows = [line.strip("| ").split(" | ") for line in checklist.splitlines() if " | " in line]
    cells = {row[0]: (row[1], *row[-2:]) for row in rows}
    assert cells["Skill"] == ("Status", "routing", "version")
    assert cells["`pdf-forms`"] == ("fail", "**fail**", "✓")
    assert cells["`deploy`"] == ("fail", "✓", "**fail**")
    assert cells["`spreadsheets`"] == ("pass", "✓", "✓")
