"""SARIF and annotations name the repository's own files, through whatever link they were found."""

import os
import re
from urllib.parse import unquote

import pytest

from skill_evals.model.document import Document
from skill_evals.model.findings import Finding
from skill_evals.reports import write
from skill_evals.reports.locations import located
from tests.support import skill_text

BROKEN = skill_text("a", body="See [it](references/gone.md).")


@pytest.fixture(params=["sarif", "github"])
def place(request, project):
    """The path, the line and the message of a rule's one finding."""

    def find(rule, *paths):
        if not (project.root / ".git").exists():
            project.commit()
        done = project.run("lint", *paths, "--format", request.param)
        if request.param == "github":
            pattern = rf"file=(.*),line=(\d+),col=\d+,title={rule}::(.*)"
            [(path, line, message)] = re.findall(pattern, done.out)
            return path, int(line), message
        [result] = [r for r in done.json["runs"][0]["results"] if r["ruleId"] == rule]
        assert re.fullmatch(r"\w+:\d+", result["partialFingerprints"]["primaryLocationLineHash"])
        where = result["locations"][0]["physicalLocation"]
        path = unquote(where["artifactLocation"]["uri"])
        return path, where["region"]["startLine"], result["message"]["text"]

    return find


@pytest.mark.parametrize(
    "links",
    [
        {"skills/a": "../stôre/a"},
        {"skills": "stôre"},
        {"skills/a/SKILL.md": "../../stôre/a/SKILL.md"},
        {"skills/a": "../hop", "hop": "stôre/a"},
        {"skills/a": "../../outside", "../outside": "project/stôre/a"},
    ],
)
def test_a_link_within_the_repository_is_resolved(project, place, links):
    project.write("stôre/a/SKILL.md", BROKEN)
    for link, target in links.items():
        project.link(link, target)
    path, line, message = place("link-broken", "skills/a")
    assert (path, line) == ("stôre/a/SKILL.md", 6)
    assert message.endswith("Reached by a link, as skills/a/SKILL.md.")


@pytest.mark.parametrize("start", ["skills/a", ".claude/skills/a"])
@pytest.mark.parametrize("link", ["a", "a/SKILL.md"])
def test_a_link_out_of_the_repository_is_the_place(project, place, tmp_path, link, start):
    project.write(tmp_path / "elsewhere/a/SKILL.md", BROKEN)
    project.link(f"skills/{link}", tmp_path / "elsewhere" / link)
    project.link(".claude/skills", "../skills")
    path, line, message = place("link-broken", start)
    assert (path, line) == (f"skills/{link}", 1)
    assert message.endswith(f"It is at {start}/SKILL.md:6, behind a link out of the repository.")
    assert "elsewhere" not in message


@pytest.mark.parametrize("target", ["gone", "/no/such/folder"])
def test_a_dead_link_is_its_own_place(project, place, target):
    project.skill("a")
    project.link("skills/old", target)
    path, line, message = place("dead-folder-link")
    assert (path, line) == ("skills/old", 1)
    assert message.endswith("or remove it.")


def test_a_link_that_loops_is_its_own_place(project):
    project.link("skills/a/SKILL.md", "SKILL.md")
    assert "::error file=skills/a/SKILL.md,line=1," in project.run("lint", "--format", "github").out


def test_a_link_to_the_repository_changes_nothing(project, place, tmp_path):
    project.write("skills/a/SKILL.md", BROKEN)
    project.link(tmp_path / "shortcut", project.root)
    path, line, message = place("link-broken", tmp_path / "shortcut/skills")
    assert (path, line) == ("skills/a/SKILL.md", 6)
    assert message.endswith("remove the mention.")


def on(*paths):
    findings = [Finding("rule", "warning", None, path, 1, 1, "it is shut", "") for path in paths]
    return Document("", "PASS", "", findings=findings)


def test_a_folder_has_no_line(project):
    os.mkdir("shut")
    project.link("link", "shut")
    first, second, _ = write(on("shut", "link"), "github").splitlines()
    assert first == "::warning file=shut,line=1,col=1,title=rule::shut: it is shut"
    assert second == f"{first}%0AReached by a link, as link."


def test_a_file_beside_the_repository_keeps_its_path(project):
    project.write("../cases.json", "{}")
    [(_, location)] = located(on("../cases.json"))
    assert location.path == "../cases.json"
    assert location.has_lines


def test_other_formats_keep_the_path_as_found(project):
    project.write("store/a/SKILL.md", BROKEN)
    project.link("skills/a", "../store/a")
    for format in ("json", "markdown", "junit"):
        assert "skills/a/SKILL.md" in project.run("lint", "skills/a", "--format", format).out


def test_ground_truth_in_a_subfolder_is_named_from_the_repository(project):
    project.write("app/.test/skills/a/manifest.yaml", "{}")
    entry = {"id": "x", "inputs": {"prompt": "Do."}, "outputs": {"response": "```python\n(\n```"}}
    project.write("app/.test/skills/a/ground_truth.yaml", {"test_cases": [entry]})
    project.commit()
    done = project.run("truth", "a", "--root", "app", "--mode", "local", "--format", "github")
    assert done.out.startswith("::error file=app/.test/skills/a/ground_truth.yaml,line=3,")
