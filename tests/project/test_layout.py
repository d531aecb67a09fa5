"""What keeps the source easy to find one's way in. import-linter holds the imports."""

import ast
from collections import Counter

import pytest

import skill_evals
from skill_evals import sdk, truth
from skill_evals.harness.adapters import ADAPTERS
from skill_evals.model.agents import AGENTS
from skill_evals.model.tools import tool_name
from tests.support import ROOT

MODULES = sorted(ROOT.glob("skill_evals/**/*.py"))


def nodes(kind):
    trees = ((path, ast.parse(path.read_bytes())) for path in MODULES)
    return [
        (path, node) for path, tree in trees for node in ast.walk(tree) if isinstance(node, kind)
    ]


def test_no_folder_holds_more_than_twenty_modules():
    sizes = Counter(path.parent for path in MODULES)
    assert [folder for folder, size in sizes.items() if size > 20] == []


def test_a_class_name_means_one_thing():
    uses = Counter(node.name for _, node in nodes(ast.ClassDef) if node.name[0] != "_")
    public = {*skill_evals.__all__, *sdk.__all__, *truth.__all__}
    assert [name for name in uses if uses[name] > 1 and name not in public] == []


@pytest.mark.parametrize("module", [skill_evals, sdk, truth])
def test_dir_shows_the_public_names(module):
    assert set(module.__all__) <= set(dir(module))


def test_the_adapters_agree_with_the_agents_facts():
    runnable = [agent.id for agent in AGENTS.values() if agent.has_adapter]
    assert [*runnable, "command", "provider"] == list(ADAPTERS)
    for name in runnable:
        adapter = ADAPTERS[name]
        assert adapter.skills_dir.partition("/")[0] in AGENTS[name].folders
        assert {tool: tool_name(common) for tool, common in adapter.tools.items()} == adapter.tools


def is_condition(node):
    called = isinstance(node, ast.Call) and getattr(node.func, "id", "")
    is_negation = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
    return isinstance(node, ast.Compare) or is_negation or called in ("bool", "any", "all")


def test_no_product_stands_for_a_condition():
    products = [(path, node) for path, node in nodes(ast.BinOp) if isinstance(node.op, ast.Mult)]
    found = [
        f"{path}:{n.lineno}" for path, n in products if any(map(is_condition, (n.left, n.right)))
    ]
    assert found == []
