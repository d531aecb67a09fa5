"""What GitHub's code scanning requires of SARIF, and what it limits."""

import builtins
import gzip
import json
import os
import random
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest

import skill_evals
from skill_evals.check.registry import BY_ID
from skill_evals.documents.source import Source
from skill_evals.model.document import Document, Outcome
from skill_evals.model.findings import Finding
from skill_evals.reports import sarif
from skill_evals.reports.line_hash import line_hashes
from skill_evals.reports.regions import FileLines
from tests.support import case, skill_text, unavailable

FINDING = Finding("link-broken", "error", "a", "a.md", 1, 1, "it is broken", "Fix it.")


def run_of(text):
    return json.loads(text)["runs"][0]


def results(project, rule, *words):
    found = run_of(project.run(*words or ["lint"], "--format", "sarif").out)["results"]
    return [result for result in found if result["ruleId"] == rule]


def region(result):
    keys = ("startLine", "startColumn", "endLine", "endColumn")
    return tuple(result["locations"][0]["physicalLocation"]["region"][key] for key in keys)


def document(findings, rules=()):
    return Document("", "FAIL", "", findings=findings, rules=rules)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_a_region_covers_the_fault_in_code_points(project, newline, bom):
    text = skill_text("a", body="😀\tSee [it](references/gone.md) now.\n")
    file = project.write("skills/a/SKILL.md", bom + text.replace("\n", newline))
    [result] = results(project, "link-broken")
    assert region(result) == (6, 12, 6, 30)
    expected = line_hashes(file.read_bytes(), {6})[6]
    assert result["partialFingerprints"]["primaryLocationLineHash"] == expected


def test_a_block_of_yaml_ends_on_its_last_line_of_text(project):
    text = "---\nname: a\ndescription: |\n  Does a thing.\n  And more.\n\nversion: 1.0.0\n---\n"
    project.write("skills/a/SKILL.md", text)
    [result] = results(project, "description-no-trigger", "lint", "--profile", "contract")
    assert region(result) == (3, 14, 5, 12)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_case_ends_at_its_closing_brace(project, encoding):
    project.catalog()
    project.cases(case("miss", "scale pods", ["pdf-forms"]))
    project.write("trigger-cases.json", project.read("trigger-cases.json").encode(encoding))
    [result] = results(project, "case-failed", "route", "--no-base")
    assert region(result) == (3, 5, 12, 6)


def test_a_finding_with_only_a_start_runs_to_the_end_of_its_line(project):
    project.write("skills/a/SKILL.md", "# No frontmatter\r\nText.\r\n")
    project.write("skills/b/SKILL.md", "")
    found = results(project, "frontmatter-missing")
    assert list(map(region, found)) == [(1, 1, 1, 17), (1, 1, 1, 1)]


@pytest.mark.parametrize("seed", range(30))
def test_an_end_is_where_the_reader_of_the_file_puts_it(project, seed):
    chance = random.Random(seed)
    source = Source("".join(chance.choices(["a", "😀", "\f", " ", "\n", "\r\n", "\r"], k=200)))
    file = FileLines(str(project.write("a", source.text)), range(1, source.line_count + 1))
    letters = [at for at, character in enumerate(source.text) if character in "a😀"]
    for _ in range(30):
        first, last = sorted(chance.choices(letters, k=2))
        start = source.span(first)
        end = source.span(last + 1)
        assert file.end(start.line, start.column, last + 1 - first) == (end.line, end.column)


def test_ends_come_back_from_other_processes(project):
    for number in range(250):
        project.skill(f"s{number}", body="See [it](references/gone.md).")
    assert set(map(region, results(project, "link-broken"))) == {(6, 10, 6, 28)}


def test_findings_are_made_and_compared_without_their_ends(project):
    project.skill("a", body="See [it](references/gone.md).")
    [found] = skill_evals.lint_skills().findings
    made = Finding(found.rule, "error", "a", found.path, 6, 10, found.message, found.fix)
    assert found == made
    assert hash(found) == hash(made)
    assert repr(found) == repr(made)


@pytest.mark.parametrize("change", [os.remove, lambda path: path.write_text("-")])
def test_a_report_still_renders_when_its_file_has_changed(project, change):
    file = project.skill("a", body="See [it](references/gone.md).")
    report = skill_evals.lint_skills()
    change(file)
    [result] = run_of(skill_evals.render(report, "sarif"))["results"]
    assert region(result) == (6, 10, 6, 10)
    prints = result["partialFingerprints"]
    assert prints["primaryLocationLineHash"] == prints["skillEvals/v1"]


def test_a_pipe_is_not_read(project):
    os.mkfifo("a.md")
    [result] = run_of(sarif.write(document([FINDING])))["results"]
    assert region(result) == (1, 1, 1, 1)


def test_each_file_is_read_once(project, monkeypatch):
    names = [project.write(name, "line\n" * 50).name for name in ("a.md", "b.md")]
    findings = [replace(FINDING, path=name, line=n) for n in range(1, 51) for name in names]
    opened = []
    real = open
    with monkeypatch.context() as patch:
        patch.setattr(builtins, "open", lambda path, *a: opened.append(path) or real(path, *a))
        found = run_of(sarif.write(document(findings)))["results"]
    assert list(map(os.path.basename, opened)) == names
    assert [region(result)[0] for result in found] == [finding.line for finding in findings]


@pytest.mark.parametrize("made", [document([], list(BY_ID.values())), Document("", "PASS", "")])
def test_every_rule_has_the_texts_that_github_requires(project, made):
    rules = run_of(sarif.write(made))["tool"]["driver"]["rules"]
    assert rules
    for rule in rules:
        assert 0 < len(rule["shortDescription"]["text"]) <= 1024
        assert 0 < len(rule["fullDescription"]["text"]) <= 1024
        assert rule["help"]["text"][0] != " "


def test_a_long_rule_text_is_whole_only_in_the_help(project):
    rule = replace(BY_ID["link-broken"], doc=f"Short.\n\n{'word ' * 300}end.")
    [written] = run_of(sarif.write(document([], [rule])))["tool"]["driver"]["rules"]
    assert len(written["fullDescription"]["text"]) <= 1024
    assert written["fullDescription"]["text"].endswith("...")
    assert "word end." in written["help"]["text"]


def test_an_outcome_points_into_its_file_from_the_repository(project, monkeypatch):
    project.write("app/cases.yaml", "cases:\n- id: one\n")
    project.commit()
    monkeypatch.chdir(project.root.parent)
    outcomes = [Outcome("demo", "one", "fail", "cases.yaml", 2)]
    made = Document("", "FAIL", "", outcomes=outcomes, root=str(project.root / "app"))
    [result] = run_of(sarif.write(made))["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "app/cases.yaml"
    assert region(result) == (2, 1, 2, 10)


@pytest.mark.parametrize(("total", "warnings"), [(25_000, 0), (25_001, 1)])
def test_a_run_has_at_most_25000_results(project, total, warnings):
    told = []
    run = run_of(sarif.write(document([FINDING] * total), told.append))
    assert len(run["results"]) == 25_000
    assert len(told) == warnings
    assert len(run.get("invocations", [])) == warnings


def test_a_cut_keeps_the_gravest_and_is_told(project, monkeypatch):
    monkeypatch.setattr(sarif, "MAX_RESULTS", 1)
    project.skill("a", extra="licence: MIT")
    project.skill("z", body="See [it](references/gone.md).")
    done = project.run("lint", "--format", "sarif")
    run = run_of(done.out)
    assert [result["ruleId"] for result in run["results"]] == ["link-broken"]
    [note] = run["invocations"][0]["toolExecutionNotifications"]
    assert "only the 1 gravest of 2 results" in note["message"]["text"]
    assert done.err == note["message"]["text"] + "\n"
    schema = os.environ.get("SARIF_SCHEMA") or unavailable("SARIF_SCHEMA names no schema")
    jsonschema.validate(done.json, json.loads(Path(schema).read_text()))


def test_a_file_is_at_most_10_mb_gzipped(project):
    chance = random.Random(0)
    findings = [replace(FINDING, message=chance.randbytes(5000).hex()) for _ in range(2000)]
    told = []
    text = sarif.write(document(findings), told.append)
    assert 9_000_000 < len(gzip.compress(text.encode(), 6)) <= 10_000_000
    assert f"only the {len(run_of(text)['results']):,} gravest of 2,000" in told[0]
