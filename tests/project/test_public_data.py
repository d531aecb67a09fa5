"""Real catalogs and labelled prompts. They are not part of the project, so these tests may skip."""

import json
import shutil

import pytest

from tests.benchmarks.routing_accuracy import measure, summarize
from tests.support import SHARED, needs_shared

pytestmark = needs_shared

SIZES = {
    "superpowers": 14,
    "superpowers-zh": 20,
    "sentry": 27,
    "claude-plugins": 31,
    "wshobson-agents": 177,
}


@pytest.mark.parametrize("name", SIZES)
def test_catalogs_that_work_have_no_errors(project, name):
    summary = project.data("check", SHARED / "catalogs" / name, "--no-base").json["summary"]
    assert summary["skills"] == SIZES[name]
    assert summary["errors"] == 0


def test_routing_accuracy_and_confidence():
    total = summarize([measure(path) for path in sorted((SHARED / "routing").glob("*.json"))])
    assert total["top1"] >= 0.80
    assert total["precision"] >= 0.95
    assert total["coverage"] >= 0.35


@pytest.mark.parametrize(
    ("name", "thief", "victim", "loot", "twin"),
    [
        (
            "superpowers",
            "writing-skills",
            "systematic-debugging",
            "encountering any bug, test failure, or unexpected behavior, or when",
            "For when a bug, a failing test or some unexpected behavior turns up, before a fix is proposed.",
        ),
        (
            "sentry",
            "code-simplifier",
            "find-bugs",
            "asked to find bugs, audit code on the current branch, or when",
            "Look through the local branch's changes for defects, vulnerabilities and quality problems.",
        ),
    ],
    ids=["superpowers", "sentry"],
)
def test_a_planted_theft_harmless_edit_and_twin(project, name, thief, victim, loot, twin):
    shutil.copytree(SHARED / "catalogs" / name / "skills", "skills", copy_function=shutil.copyfile)
    for folder in (project.root / "skills", *project.root.glob("skills/*/")):
        folder.chmod(0o755)
    project.branch()
    path = f"skills/{thief}/SKILL.md"

    project.edit(path, "Use when ", "Use when on Tuesdays, or when ")
    result = project.data("route")
    assert [rule for rule in result.rules if rule != "cases-passed-over"] == []
    assert result.json["routing"]["changes"] == []

    project.edit(path, "on Tuesdays, or when", loot)
    assert any(
        f"`{thief}`" in f["message"] and f"`{victim}`" in f["message"]
        for f in project.data("route").findings
    )

    project.git("checkout", "--", "skills")
    project.skill("twin", twin)
    assert set(project.data("overlap").json["pairs"][0]["skills"]) == {victim, "twin"}


REPORTS = json.loads((SHARED / "reports/cases.json").read_text()) if SHARED.is_dir() else []


@pytest.mark.parametrize("report", REPORTS, ids=lambda report: report["id"])
def test_public_bug_reports(project, report):
    findings = project.data("lint", SHARED / "reports" / report["id"], *report["flags"]).findings
    lines = [finding["line"] for finding in findings if finding["severity"] != "info"]
    assert len(lines) == (report["kind"] == "must-flag")
    assert report["line"] in (None, *lines)
