"""A plugin's own MCP tools, named as if the user had added their server."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from skill_evals.catalog.plugins import Plugin
from skill_evals.catalog.skill import Skill
from skill_evals.documents.data_file import DataFile
from skill_evals.lint.context import Context
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.grants.entries import grants
from skill_evals.lint.rules.grants.hook_sets import (
    HookSet,
    also_on_plugins,
    claude_settings,
    skill_hooks,
)
from skill_evals.lint.rules.plugins.component_files import also_on
from skill_evals.model.agents import Effect
from skill_evals.model.findings import severities
from skill_evals.model.grants import AGENT_LACKS_TOOL, GRANTS_NOTHING, plugin_server, server_name
from skill_evals.model.hooks import HOOK_SKIPPED
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

_SERVER = lazy(r"\bmcp__([\w-]+?)(?=__|[^\w-]|$)")


@lru_cache(maxsize=1)
def _own_servers(plugin: Plugin) -> Mapping[str, str]:
    """For the bare name of each server of the plugin, the name that its tools really carry."""
    servers: list[str] = []
    for value in (".mcp.json", *(value for *_, value in claude_settings(plugin, "mcpServers"))):
        data = value
        if isinstance(value, str):
            path = os.path.normpath(os.path.join(plugin.folder, value))
            data = DataFile(path, read=plugin.tree.read).data
        if isinstance(data, dict) and isinstance(named := data.get("mcpServers", data), dict):
            servers += named
    return {server_name(server): plugin_server(plugin.name, server) for server in servers}


def _unprefixed(plugin: Plugin | None, texts: Sequence[str]) -> Iterator[tuple[int, str, str, str]]:
    """The first text that names each server only by its bare name: index, server, message, fix."""
    named: dict[str, int] = {}
    for index, text in enumerate(texts):
        for server in _SERVER.findall(text):
            named.setdefault(server, index)
    for server, index in named.items():
        full = _own_servers(plugin).get(server) if plugin else None
        if full and full not in named:
            message = f"{code(f'mcp__{server}')} lacks the prefix of a plugin's own server"
            yield index, server, message, f"Write {code(f'mcp__{full}', 200)} in its place."


def _in_matchers(hooks: HookSet, context: Context) -> Iterator[Problem]:
    filters = [((*keys, "matcher"), group.get("matcher")) for keys, group in hooks.groups()]
    filters += [((*keys, "if"), handler.get("if")) for keys, handler in hooks.handlers()]
    for index, server, message, fix in _unprefixed(hooks.plugin, [str(f) for _, f in filters]):
        yield hooks.problem(filters[index][0], message, fix, HOOK_SKIPPED, server)


def _in_list(
    file: Skill, key: str, effects: tuple[Effect, ...], context: Context
) -> Iterator[Problem]:
    entries = list(grants(file, key)) if "mcp__" in file.source.text else []
    plugin = context.placement(file).plugin if entries else None
    for index, server, message, fix in _unprefixed(plugin, [grant.text for grant in entries]):
        yield Problem(message, fix, entries[index].at, effects, server)


@also_on("agents", lambda agent, context: _in_list(agent, "tools", AGENT_LACKS_TOOL, context))
@also_on("commands")
@also_on_plugins(_in_matchers)
@rule(
    "mcp-prefix-missing",
    severities("warning"),
    column="frontmatter",
    by_agent=True,
    bad="(a plugin `forms` with a server `db`, whose skill allows mcp__db__query)",
    good=example("allowed-tools: mcp__plugin_forms_db__query"),
)
def mcp_prefix_missing(skill: Skill, context: Context) -> Iterator[Problem]:
    """A grant, a matcher or an agent's `tools` names a plugin's own MCP tool without its prefix.

    Claude Code calls such a tool `mcp__plugin_PLUGIN_SERVER__TOOL`. The short name fits only a
    server that the user added. It is fine to give both.
    """
    if "mcp__" not in skill.source.text:
        return
    yield from _in_list(skill, "allowed-tools", GRANTS_NOTHING, context)
    for hooks in skill_hooks(skill, context):
        yield from _in_matchers(hooks, context)
