"""The project as a skill, its sample, and its docs."""

import re
import sys
from pathlib import Path

import skill_evals
from tests.support import ROOT


def test_the_project_and_its_sample_pass_the_strict_contract(project):
    result = project.data("check", ROOT, "--profile", "strict", "--no-base")
    assert result.findings == []
    assert result.json["summary"]["skills"] == 8
    assert f"\nversion: {skill_evals.__version__}\n" in (ROOT / "SKILL.md").read_text()


def test_the_quickstart_shows_each_part_at_work(monkeypatch, capfd):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    from quickstart import show

    assert show(Path(sys.executable)) == 0
    text = capfd.readouterr().out
    for rule in ("frontmatter-syntax", "version-not-bumped", "case-broken", "prompts-taken"):
        assert f"[{rule}]" in text


def test_generated_files_are_current(project):
    assert (ROOT / "docs/rules.md").read_text() == project.run("rules", "--format", "markdown").out
    for name in ("trigger-cases.schema.json", "baseline.schema.json", "answers.schema.json"):
        assert (ROOT / "references" / name).read_text() == (
            ROOT / "skill_evals/schemas" / name
        ).read_text()


def test_links_in_the_docs_resolve():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("references/*.md")]
    for page in pages:
        prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text())
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            linked = page.parent / (target or page.name)
            assert linked.exists(), f"{page.name} links to {target}"
            assert not anchor or anchor in anchors_of(linked), f"{page.name} links to #{anchor}"


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
