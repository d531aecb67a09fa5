"""What the offline commands and the scripts print and write, byte for byte."""

import pytest

from tests.compatibility.catalogs import HOSTILE, plant_branch, plant_crowd, plant_sound
from tests.compatibility.support import FORMATS, Golden, plant_once


@pytest.fixture
def golden(project):
    return Golden(project)


@pytest.fixture
def branch(project, store):
    return plant_once(plant_branch, project, store)


@pytest.fixture
def crowd(project, store):
    return plant_once(plant_crowd, project, store)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("command", ["check", "lint", "versions", "route", "overlap"])
def test_a_report(branch, golden, command, format):
    golden.run(command, "--format", format)
    golden.check(f"{command}/{format}")


@pytest.mark.parametrize("format", FORMATS)
def test_a_report_with_no_findings(project, golden, format):
    plant_sound(project)
    golden.run("check", "--format", format)
    golden.check(f"check/sound-{format}")


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_the_checklist_of_the_contract(branch, golden, format):
    skills = "charts,pdf-forms,pdf-text,invoices"
    golden.run("lint", "--profile=contract", "--base=main", "--skills", skills, "--format", format)
    golden.check(f"lint/contract-{format}")


@pytest.mark.parametrize("format", ["text", "markdown", "html", "junit"])
def test_routing_for_one_agent_by_threshold(branch, golden, format):
    golden.run("route", "--agent", "codex", "--threshold", "--format", format)
    golden.check(f"route/agent-{format}")


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_routing_with_no_cases(project, golden, format):
    plant_sound(project)
    project.branch()
    golden.run("route", "--format", format)
    project.edit("skills/deploy/SKILL.md", ", or scale pods", "")
    golden.run("route", "--format", format)
    golden.check(f"route/no-cases-{format}")


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_long_lists_are_grouped_cut_and_folded(crowd, golden, format):
    golden.run("check", "--format", format)
    golden.run("overlap", "--top", "23", "--format", format)
    golden.check(f"check/crowd-{format}")


def test_long_lists_in_full(crowd, golden):
    golden.run("lint", "--all")
    golden.run("route", "--no-base")
    golden.check("check/crowd-all")


def test_colour(branch, golden, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    golden.run("check", "--skills", "pdf-forms,invoices", "--all")
    golden.run("overlap", "--top", "2")
    golden.run("why", "chart a budget sheet")
    golden.check("check/colour")


def test_paths_from_a_folder_below_the_top(branch, golden, monkeypatch):
    monkeypatch.chdir("skills")
    for format in FORMATS:
        golden.run("lint", "pdf-forms", "--format", format)
    golden.check("lint/from-below")


def test_a_report_in_a_file_and_its_verification(branch, golden):
    words = ("lint", "skills/pdf-forms")
    golden.run(*words, "--output", "report.md", "--summary", "summary.md")
    golden.files("report.md", "summary.md")
    branch.write("skills/pdf-forms/references/fields.md", "Fields.\n")
    golden.run(*words, "--verify-report", "report.md")
    golden.check("lint/output")


def test_repairs(branch, golden):
    golden.run("lint", "--diff")
    golden.run("lint", "--fix", "--skills", "odd")
    golden.files("skills/*odd*/SKILL.md")
    golden.check("lint/fix")


def test_putting_findings_off(branch, golden):
    golden.run("check", "--no-base", "--write-baseline")
    golden.files("skill-evals-baseline.json")
    golden.run("route", "--no-base", "--no-baseline", "--accept")
    golden.files("trigger-cases.json")
    golden.check("check/put-off")


@pytest.mark.parametrize("format", ["text", "json", "markdown"])
def test_why(branch, golden, format):
    branch.edit("skills/notes/SKILL.md", "version:", "disable-model-invocation: true\nversion:")
    branch.edit("skills/pdf-text/SKILL.md", "to be read.", "to be read. Not for visa forms.")
    long = "fill in the fields of a PDF form to complete a tax return or a visa application"
    for words in (
        [long, "--expect", "pdf-text"],
        ["which invoices are overdue", "--expect", "invoices", "--top", "2"],
        ["$spreadsheets chart CSV data"],
        ["keep minutes with pdf-forms", "--agent", "claude-code", "--expect", "notes"],
        [f"pivot {HOSTILE}"],
        ["::will it rain"],
        ["the"],
    ):
        golden.run("why", *words, "--format", format)
    golden.check(f"why/{format}")


@pytest.mark.parametrize("format", ["text", "json", "markdown"])
def test_the_page_of_a_rule(golden, format):
    golden.run("rules", "description-cut", "--format", format)
    golden.run("rules", "file-encoding", "--format", format)
    golden.check(f"rules/{format}")


@pytest.mark.parametrize("format", ["text", "json"])
def test_bump(branch, golden, format):
    more = ("--date", "2026-02-03", "--format", format)
    golden.run("bump", "--changed", "--dry-run", *more)
    golden.run("bump", "pdf-forms", "minor", "-m", f"Fill {HOSTILE}.", *more)
    golden.run("bump", "plugins/kit", "--set", "1.0.0", "-m", "Add domains.", *more)
    golden.run("bump", "pdf-text", "patch", *more)
    golden.run("bump", "invoices", "major", "-m", "Round up.", *more)
    golden.run("bump", "--changed", *more)
    golden.files("skills/pdf-forms/*.md", "plugins/kit/*.md", "plugins/kit/.claude-plugin/*")
    golden.check(f"bump/{format}")


def test_init(project, golden):
    plant_sound(project)
    project.commit()
    golden.run("init")
    golden.files("skill-evals.toml", "trigger-cases.json", ".pre-commit-*", ".github/*/*")
    golden.run("init")
    golden.check("init/text")


def test_validate_skill_contract(branch, golden):
    name = "validate_skill_contract"
    golden.script(name)
    golden.script(name, "--skills", "charts,invoices", "--json")
    golden.script(name, "--skills", "charts,invoices", "--strict", "--markdown", "report.md")
    golden.files("report.md")
    golden.script(name, "--skills", "invoices", "--verify-report", "report.md")
    golden.check(f"scripts/{name}")


def test_check_skill_versions(branch, golden):
    golden.script("check_skill_versions", "--base", "main")
    branch.commit()
    golden.script("check_skill_versions", "--base", "feature")
    golden.check("scripts/check_skill_versions")


def test_bump_skill_version(branch, golden):
    name = "bump_skill_version"
    golden.script(name, "skills/invoices", "--set", "2.0.0", "--date", "2026-02-03", "--dry-run")
    golden.script(name, "skills/invoices", "patch", "-m", "Round up.", "--date", "2026-02-03")
    golden.files("skills/invoices/*.md")
    golden.check(f"scripts/{name}")


def test_run_trigger_evals(branch, golden):
    name = "run_trigger_evals"
    golden.script(name, "--cases", "trigger-cases.json", "--from-triggers", "--pretty")
    golden.script(name, "--cases", "trigger-cases.json", "--threshold")
    golden.script(name, "--from-triggers", "--skills", "deploy,charts")
    golden.check(f"scripts/{name}")
