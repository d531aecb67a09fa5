"""Each case draws its one rule for the agents that it harms, and nothing for the others."""

import pytest

from tests.plugins.cases import PLUGINS, write_plugins


@pytest.mark.parametrize("name", PLUGINS)
def test_a_case_draws_its_rule(project, name):
    write_plugins(project, "market", {name: PLUGINS[name]})
    agents = ("claude-code", "codex", "copilot")

    def rules(agent):
        found = project.data("lint", "market", "--agent", agent).rules
        return {rule for rule in found if rule != "name-folder-mismatch"}

    assert {agent: rules(agent) for agent in agents} == {
        agent: {PLUGINS[name].rule(agent)} - {None} for agent in agents
    }
