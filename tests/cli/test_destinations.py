"""`--output`, `--summary` and `--markdown` never write over an input."""

import os
import re
from pathlib import Path

import pytest

from skill_evals.reports import FORMATS
from skill_evals.reports.recognition import is_report
from tests.support import ROOT, case

TESTS = ".test/skills/deploy"
BODY = "Read [it](<my notes.md>), `data/rates.csv` and [more](../../docs/guide.md).\n"
TRUTH = """test_cases:
- id: one
  inputs: {prompt: a}
  outputs: {expected_response_file: ../../../answer.md}
  fixtures: {files: [{local_path: upload.csv, volume_path: u.csv}]}
"""
INPUTS = [
    "skills/deploy/SKILL.md",
    "skills/deploy/CHANGELOG.md",
    "skills/deploy/my notes.md",
    "skills/deploy/data/rates.csv",
    "skills/deploy/scripts/helper.py",
    "skills/deploy/tests/evals.json",
    "docs/guide.md",
    "pyproject.toml",
    "put-off.json",
    "prompts.json",
    ".claude-plugin/plugin.json",
]
COMMANDS = [
    ["check"],
    ["lint", "skills/pdf-forms"],
    ["lint", "--diff"],
    ["why", "a prompt"],
    ["rules"],
    ["test", "deploy", "--command", "touch ../paid"],
    ["truth", "deploy", "--mode", "local"],
]


@pytest.fixture
def repository(project):
    project.catalog(body=BODY)
    for path in [*INPUTS[1:], "answer.md", "upload.csv", "skills/deploy/input.log"]:
        project.write(path, "ERROR: mine\n")
    project.write(
        "pyproject.toml", '[tool.skill-evals]\nbaseline = "put-off.json"\ncases = ["prompts.json"]'
    )
    project.write("put-off.json", {"format_version": 1, "findings": []})
    project.write(
        "prompts.json", {"format_version": 1, "cases": [case("c", "scale pods", ["deploy"])]}
    )
    project.write(".claude-plugin/plugin.json", {"name": "kit"})
    checks = [{"type": "contains", "value": "Hello"}]
    entry = {"id": 1, "prompt": "Hi", "files": ["input.log"], "assertions": checks}
    project.write("skills/deploy/tests/evals.json", {"evals": [entry]})
    project.write(f"{TESTS}/ground_truth.yaml", TRUTH)
    project.commit()
    return project


def assert_refused(project, result):
    assert result.status == 2
    assert "takes that file as input" in result.err
    assert project.git("status", "--short").stdout == ""


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_no_command_replaces_an_input(repository, words):
    for path in INPUTS:
        assert_refused(repository, repository.run(*words, "--output", path))


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_known_by_any_path(repository, tmp_path, link):
    for number, path in enumerate(INPUTS):
        other = tmp_path / f"report-{number}.md"
        link(os.path.abspath(path), other)
        assert_refused(repository, repository.run("lint", "--summary", other))


def test_the_target_of_a_linked_changelog_is_an_input(repository):
    repository.write("NEWS.md", "## 1.0.0\n")
    repository.link("skills/pdf-forms/CHANGELOG.md", "../../NEWS.md")
    repository.commit()
    result = repository.script("validate_skill_contract", "--markdown", "NEWS.md")
    assert_refused(repository, result)
    assert "NEWS.md, which is skills/pdf-forms/CHANGELOG.md" in result.err


@pytest.mark.parametrize(
    "words",
    [
        ["test", "deploy", "--command", "echo Hello", "-o", "skills/deploy/input.log"],
        ["test", "pdf-forms", "--generate", "-o", "skills/pdf-forms/tests/evals.json"],
        ["truth", "deploy", "--mode", "local", "-o", "answer.md"],
        ["truth", "deploy", "--mode", "local", "-o", "upload.csv"],
        ["truth", "deploy", "scorers", "-o", f"{TESTS}/ground_truth.yaml"],
        ["truth", "pdf-forms", "init", "-o", ".test/skills/pdf-forms/manifest.yaml"],
        ["truth", "deploy", "add", "--response-file", "answer.md", "-o", "answer.md"],
        ["lint", "-o", "skills/new/SKILL.md"],
    ],
    ids=" ".join,
)
def test_what_only_one_command_reads_is_refused_before_any_work(repository, words):
    assert_refused(repository, repository.run(*words))


def test_a_report_does_not_replace_the_baseline_that_its_run_writes(repository):
    os.remove("put-off.json")
    repository.commit()
    assert_refused(repository, repository.run("lint", "--write-baseline", "-o", "put-off.json"))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("words", [["lint"], ["test", "deploy", "--list"]], ids=" ".join)
def test_an_earlier_report_is_replaced_even_where_it_is_read(repository, words, format):
    for path in ("skills/deploy/references/report", "trigger-report.json"):
        repository.run("lint", "--format", format, "-o", path)
        assert f"Wrote {path}" in repository.run(*words, "--format", format, "-o", path).err
        assert f"Wrote {path}" in repository.run(*words, "-o", path).err


@pytest.mark.parametrize("text", ["", "Another step's summary.\n\n"])
def test_a_file_that_is_no_input_is_written(repository, text):
    repository.write("out.txt", text)
    repository.run("lint", "--summary", "out.txt")
    assert repository.read("out.txt").startswith(f"{text}# Skill")
    repository.run("lint", "-o", "out.txt", "--format", "json")
    assert repository.read("out.txt").startswith("{")


def test_every_pinned_output_is_known_as_a_report():
    call = re.compile(
        r"^==== \$ skill-evals (?!bump|init|rules \S+ --format markdown)([^\n`]*)\n(.*?)^---- ",
        re.M | re.S,
    )
    texts = (file.read_text() for file in (ROOT / "tests/compatibility/golden").rglob("*.txt"))
    outputs = [found for text in texts for found in call.findall(text) if found[1]]
    assert len(outputs) > 100
    assert [words for words, out in outputs if "\x1b" not in out and not is_report(out)] == []


def test_no_page_of_the_project_but_its_rules_is_taken_for_a_report():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("references/*")]
    assert [page.name for page in pages if is_report(Path(page).read_text())] == ["rules.md"]
