import json
import os
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest

from tests.support import case, unavailable

ODD = "a,b: 100% <é>\n::x"


@pytest.fixture
def faulty(project):
    project.catalog()
    project.cases(
        case("miss\x01", "scale pods", ["pdf-forms"]),
        case("hard", "x", ["deploy"], known_hard=True),
    )
    project.branch()
    project.write("skills/deploy/new.md", "")
    project.write(f"skills/{ODD}/SKILL.md", "")
    return project


def test_sarif_follows_the_schema(faulty):
    schema = os.environ.get("SARIF_SCHEMA") or unavailable(
        "SARIF_SCHEMA does not name the 2.1.0 schema"
    )
    log = json.loads(faulty.run("check", "--format", "sarif").out)
    jsonschema.validate(log, json.loads(Path(schema).read_text()))
    (run,) = log["runs"]
    assert {r["ruleId"] for r in run["results"]} == {
        r["id"] for r in run["tool"]["driver"]["rules"]
    }
    uri = run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert uri == "skills/a%2Cb%3A%20100%25%20%3C%C3%A9%3E%0A%3A%3Ax/SKILL.md"


def test_github_annotations_are_one_line_each(faulty, monkeypatch):
    monkeypatch.chdir("skills")
    *annotations, last = faulty.run("check", "..", "--format", "github").out.splitlines()
    assert annotations[0].startswith(
        "::error file=trigger-cases.json,line=3,col=5,title=case-failed::"
    )
    assert annotations[1].startswith(
        "::error file=skills/a%2Cb%3A 100%25 <é>%0A%3A%3Ax/SKILL.md,line=1,"
    )
    assert len(annotations) == 3
    assert last.startswith("Failed: 3 errors")


def test_junit_fails_exactly_where_the_run_does(faulty):
    root = ElementTree.fromstring(faulty.run("check", "--format", "junit").out)
    failures = [
        (test.get("classname"), test[0].get("type"))
        for test in root.iter("testcase")
        if test.find("failure") is not None
    ]
    assert failures == [
        ("lint", "frontmatter-missing"),
        ("versions", "version-not-bumped"),
        ("routing", "case-failed"),
    ]
    assert [root.get(key) for key in ("tests", "failures", "skipped")] == ["9", "3", "1"]
