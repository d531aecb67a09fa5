import inspect
import json

import jsonschema
import pytest

import skill_evals
from skill_evals.cli.program import COMMANDS
from tests.support import ROOT, case


@pytest.mark.parametrize("command", COMMANDS)
def test_help(project, command):
    assert f"  {command} " in project.run("--help").out
    assert project.run(command, "--help").out.startswith(f"usage: skill-evals {command}")


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ([], "name a command"),
        (["chek"], "Did you mean `check`?"),
        (["lint", "--nope"], "--nope"),
        (["rules", "name-formt"], "`name-format`"),
    ],
)
def test_unusable_calls(project, words, says):
    result = project.run(*words)
    assert result.status == 2
    assert result.out == ""
    assert says in result.err


def test_a_bug_is_called_a_bug(project, monkeypatch):
    monkeypatch.delenv("SKILL_EVALS_DEBUG")
    monkeypatch.setattr("skill_evals.check.run.run", lambda *_: 1 / 0)
    project.skill("a")
    result = project.run("lint")
    assert result.status == 70
    assert "This is a bug" in result.err
    assert "Traceback" not in result.err


def test_a_rule_is_explained_by_its_id_or_its_check(project):
    text = project.run("rules", "no-scope-section").out
    assert "Bad:" in text
    assert "## When to use" in text
    assert project.run("rules", "scope_anchor_present").out == text


def closed(schema):
    """The schema, refusing keys that it does not describe. The published one allows later keys."""
    if isinstance(schema, dict):
        schema = {key: closed(value) for key, value in schema.items()}
        if schema.get("type") in ("object", ["object", "null"]):
            schema.setdefault("additionalProperties", False)
    return [closed(item) for item in schema] if isinstance(schema, list) else schema


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ("report", ["check", "--profile", "contract"]),
        ("report", ["lint"]),
        ("report", ["overlap"]),
        ("why", ["why", "fill $deploy", "--expect", "pdf-forms"]),
        ("rules", ["rules"]),
        ("bump", ["bump", "deploy", "patch"]),
        ("contract", ["validate_skill_contract", "--json"]),
        (
            "trigger-results",
            ["run_trigger_evals", "--cases", "trigger-cases.json", "--from-triggers"],
        ),
        ("trigger-results", ["run_trigger_evals", "--from-triggers"]),
    ],
)
def test_json_follows_its_published_schema(project, schema, words):
    project.catalog(extra="triggers: [scale pods]")
    project.cases(
        case("a", "visa application", ["pdf-forms"], ["deploy"]),
        case("b", "x", ["deploy"], known_hard=True),
    )
    project.branch()
    project.skill("spreadsheets", "Visa application, visa application filled.", body="")
    result = project.script(*words) if "_" in words[0] else project.data(*words)
    published = json.loads((ROOT / f"references/{schema}.schema.json").read_text())
    jsonschema.validate(result.json, closed(published))


def test_the_python_api(project):
    project.catalog()
    project.branch()
    project.write("skills/deploy/new.md", "")
    report = skill_evals.check_skills(project.root, profile="contract")
    assert report.passed is False
    assert report.errors == 1
    assert report.findings[0].skill == "deploy"
    assert skill_evals.render(report, "json") == project.data("check", "--profile", "contract").out
    assert skill_evals.check_skills(base=False).passed
    assert skill_evals.lint_skills(skills=["deploy"]).skill_count == 1
    assert skill_evals.bump_version("deploy", to="minor")[0].after == "1.1.0"
    assert skill_evals.check_versions().passed
    assert skill_evals.check_routing().routing.changes == ()
    assert skill_evals.find_overlap().warnings == 0
    with pytest.raises(skill_evals.UsageError):
        skill_evals.lint_skills(profile="nope")


def test_every_public_name_is_documented():
    manual = (ROOT / "docs/api.md").read_text()
    for name in skill_evals.__all__:
        public = getattr(skill_evals, name)
        parameters = inspect.signature(public).parameters if inspect.isfunction(public) else ()
        line = next(line for line in manual.splitlines() if line.startswith(f"| `{name}"))
        assert [parameter for parameter in parameters if parameter not in line] == []
