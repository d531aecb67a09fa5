"""What lint says of plugins, held against what the real agent programs install and list."""

import json
import re

import pytest

from tests.plugins.cases import (
    MARKETPLACE,
    MARKETPLACES,
    NAMED,
    PATH,
    PLUGINS,
    marketplace,
    page,
    write_plugins,
)

THREE = pytest.mark.parametrize("agent", ["claude-code", "codex", "copilot"])
PROMPT = {
    "claude-code": ("claude", "--print", "Hello"),
    "codex": ("codex", "exec", "--skip-git-repo-check", "--disable=omit_skill_descriptions", "Hi"),
    "copilot": ("copilot", "--prompt", "Hello"),
}
# Lint tells of these, though this agent loses nothing that its model would be shown.
UNSEEN = {
    "claude-code": {"up", "dead"},
    "codex": {"up", "hooks-bare"},
    "copilot": {"bad-json"},
}


def add_marketplace(lab, agent, folder):
    return lab.program(PROMPT[agent][0], "plugin", "marketplace", "add", lab.root / folder)


def install(lab, agent, names):
    ids = [f"{name}@market" for name in names]
    if agent == "codex":
        for plugin in ids:
            lab.program("codex", "plugin", "add", plugin)
        return
    # These two read the plugins of a local marketplace in place, so one start loads them all.
    settings = f".{PROMPT[agent][0]}/settings.json"
    enabled = {"enabledPlugins": dict.fromkeys(ids, True)}
    lab.home.write(settings, json.loads(lab.home.read(settings)) | enabled)


def shown(lab, agent):
    assert lab.program(*PROMPT[agent]).returncode == 0
    sent = json.dumps([request.body for request in lab.model.requests])
    if agent == "copilot":  # its model gets no descriptions past the budget
        sent += lab.program("copilot", "skill", "list", "--json").stdout
    return sent


@THREE
def test_lint_tells_of_just_the_plugins_that_lose_something(lab, agent):
    marks = write_plugins(lab, "market", PLUGINS)
    assert add_marketplace(lab, agent, "market").returncode == 0
    install(lab, agent, PLUGINS)
    sent = shown(lab, agent)

    def loses(name):
        wanted = marks[name].items()
        if agent == "codex":
            wanted = [item for item in wanted if not re.search("agents/|commands/", item[1])]
        return any(f"{mark} said" not in sent for mark, _ in wanted)

    told = set()
    for finding in lab.data("lint", "market", "--agent", agent).findings:
        if entry := re.match(r"plugins\[(\d+)\]", finding["message"]):
            told.add(list(PLUGINS)[int(entry[1])])
        elif not finding["rule"].startswith(("name-", "listing-")):
            told.add(finding["path"].split("/")[2])
    assert told == set(filter(loses, PLUGINS)) | UNSEEN[agent]
    assert not any(map(loses, UNSEEN[agent]))
    if agent == "claude-code":
        assert "- root-only:mk-root-only-root-only" in sent
        listed = json.loads(lab.program("claude", "plugin", "list", "--json").stdout)
        faulty = {plugin["id"].partition("@")[0] for plugin in listed if plugin.get("errors")}
        assert {name for name in UNSEEN[agent] if PLUGINS[name].claude == PATH} <= faulty


@THREE
def test_a_marketplace_is_refused_where_lint_says_so(lab, agent):
    lab.skill("tea")
    refused = set()
    told = set()
    for name, (changes, _) in MARKETPLACES.items():
        lab.write(f"{name}/{MARKETPLACE}", marketplace(**{"name": name} | changes))
        if add_marketplace(lab, agent, name).returncode:
            refused.add(name)
    for finding in lab.data("lint", "--agent", agent).findings:
        if finding["message"].endswith("refuse the whole marketplace"):
            told.add(finding["path"].partition("/")[0])
    assert told == refused
    assert refused == {name for name, (_, agents) in MARKETPLACES.items() if agent in agents}


def test_an_entry_at_the_top_restricts_and_a_nameless_agent_loads_only_in_a_plugin(lab):
    for name in ("listed", "left-out"):
        lab.write(f"market/skills/{name}/SKILL.md", page(*NAMED).replace("MARK", name))
    lab.write("market/agents/shipped.md", page("description: shipped said"))
    lab.write(".claude/agents/copied.md", page("description: copied said"))
    lab.write(".claude/agents/named.md", page(*NAMED).replace("MARK", "named"))
    entry = {"name": "all", "source": "./", "skills": ["./skills/listed"]}
    lab.write(f"market/{MARKETPLACE}", marketplace(entry))
    add_marketplace(lab, "claude-code", "market")
    install(lab, "claude-code", ["all"])
    said = set(re.findall(r"([\w-]+) said", shown(lab, "claude-code")))
    assert said & {"listed", "left-out"} == {"listed"}
    assert said & {"shipped", "copied", "named"} == {"shipped", "named"}
    found = {(f["rule"], f["path"]) for f in lab.data("lint").findings}
    assert found == {
        ("skill-not-shipped", "market/skills/left-out/SKILL.md"),
        ("component-frontmatter", "market/agents/shipped.md"),
    }
