"""The layers of the settings for runs on an agent."""

import pytest

from skill_evals.config.agent_settings import assignment, load_agent_settings
from skill_evals.config.layers import given
from skill_evals.harness.settings import run_settings
from skill_evals.util.errors import UsageError


def load_run_settings(*later):
    return run_settings(load_agent_settings(*later))


def test_each_source_of_settings_beats_the_one_before(project, monkeypatch):
    def turns(*later):
        return load_run_settings(*later).max_turns

    assert turns() == 8
    project.write(
        "skill-evals.toml",
        '[test]\nmax-turns = 1\njudge-model = "m"\njudge = { vendor = "openai" }\n',
    )
    assert turns() == 1
    project.write(
        "skilltest.yaml", "max_turns: 2.0\nplatforms: [codex, gemini/pinned]\nmodels: [a, b]\n"
    )
    assert turns() == 2
    assert type(turns()) is int
    monkeypatch.setenv("SKILLTEST_MAX_TURNS", "3")
    assert turns() == 3
    monkeypatch.setenv("SKILL_EVALS_TEST_MAX_TURNS", "4")
    assert turns() == 4
    assert turns(assignment("max_turns=5")) == 5
    assert turns(assignment("max_turns=5"), given("flag", {"max_turns": 6})) == 6
    assert turns(assignment("max_turns=null")) == 8
    monkeypatch.setenv("SKILLTEST_JUDGE_BASE_URL", "http://127.0.0.1:1")
    settings = load_run_settings(
        assignment("judge.strict_json=false"),
        assignment("allow=shell, web"),
        assignment("judge_model=4"),
    )
    assert settings.judge.vendor == "openai"
    assert settings.judge.base_url == "http://127.0.0.1:1"
    assert settings.judge.strict_json is False
    assert settings.allow == ("shell", "web")
    assert settings.judge_model == "4"
    assert [agent.label for agent in settings.agents] == ["codex/a", "codex/b", "gemini/pinned"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "spy: true\nmax_turn: 3",
            "skilltest.yaml:2:11: max_turn is not a known key. Did you mean `max_turns`?",
        ),
        ("jobs: 0", "skilltest.yaml:1:7: jobs is `0`. Make it at least 1."),
        (
            "platforms: [claude]",
            "skilltest.yaml:1:12: `claude` is no agent that can be run. Did you mean `claude-code`?",
        ),
        ("judge: {vendor: openai}", "a judge by API needs a model"),
        ("mocks: [{match: {pattern: '('}}]", "mocks[0].match.pattern is not a regular expression"),
        ("format_version: 2", "Upgrade skill-evals"),
        ("- a", "no table of settings"),
        ("a: [", "skilltest.yaml:1:"),
    ],
)
def test_a_bad_setting_names_its_source(project, text, said):
    project.write("skilltest.yaml", text)
    with pytest.raises(UsageError) as raised:
        load_run_settings()
    assert said in str(raised.value)


def test_a_bad_variable_or_flag_is_named(project, monkeypatch):
    project.skill("a")
    assert (
        "--agent: `cursor` is no agent that can be run"
        in project.run("test", "a", "--agent", "cursor").err
    )
    assert "--set: nope is not a known key" in project.run("test", "a", "--set", "nope=1").err
    monkeypatch.setenv("SKILLTEST_JOBS", "many")
    assert "SKILLTEST_JOBS: jobs is" in project.run("test", "a").err
