"""Running code and setting up fixtures by themselves, for callers with a flow of their own."""

import os
from collections.abc import Sequence
from functools import partial
from threading import Event
from typing import Any

from skill_evals.truth.context import CLIContext
from skill_evals.truth.databricks.executor import DatabricksExecutionConfig, Executor
from skill_evals.truth.databricks.fixtures import Fixture, FixtureManager
from skill_evals.truth.databricks.mcp_executor import Tool
from skill_evals.truth.results import Execution
from skill_evals.truth.session import ExecutionSession
from skill_evals.truth.snippets.blocks import Block, read_blocks, read_code
from skill_evals.truth.snippets.sql_text import quote
from skill_evals.truth.store.fixture_config import TestFixtureConfig, validate_fixtures
from skill_evals.truth.store.layout import locate
from skill_evals.util.errors import UsageError
from skill_evals.util.threads import run_in_threads

_CONFIG = DatabricksExecutionConfig()
_set_up: list[Fixture] = []  # so that `teardown_fixtures` can find one by its config


def execute_code_blocks_on_databricks(
    response: str,
    config: DatabricksExecutionConfig = _CONFIG,
    executor: Executor | Tool | None = None,
    mcp_execute_sql: Tool | None = None,
    mcp_get_best_warehouse: Tool | None = None,
    mcp_get_best_cluster: Tool | None = None,
) -> list[Execution]:
    """A result for each block of code in a Markdown answer. `executor` may be the command tool."""
    context = _context(
        config,
        executor,
        "mcp_execute_command",
        mcp_execute_sql=mcp_execute_sql,
        mcp_get_best_warehouse=mcp_get_best_warehouse,
        mcp_get_best_cluster=mcp_get_best_cluster,
    )
    return _execute(read_blocks(response), context)


def execute_python_on_databricks(
    code: str,
    config: DatabricksExecutionConfig = _CONFIG,
    executor: Executor | Tool | None = None,
    mcp_get_best_cluster: Tool | None = None,
) -> Execution:
    """The result of some Python, in notebook form or not. `executor` may be the command tool."""
    context = _context(
        config, executor, "mcp_execute_command", mcp_get_best_cluster=mcp_get_best_cluster
    )
    return _outcome(_execute(read_code(code, "python"), context))


def execute_sql_on_databricks(
    code: str,
    config: DatabricksExecutionConfig = _CONFIG,
    executor: Executor | Tool | None = None,
    mcp_get_best_warehouse: Tool | None = None,
) -> Execution:
    """The result of the last statement, or the first to fail. `executor` may be the SQL tool."""
    context = _context(
        config, executor, "mcp_execute_sql", mcp_get_best_warehouse=mcp_get_best_warehouse
    )
    return _outcome(_execute(read_code(code, "sql"), context))


def setup_fixtures(
    config: TestFixtureConfig,
    ctx: CLIContext | Tool | None = None,
    mcp_upload_file: Tool | None = None,
    mcp_get_best_warehouse: Tool | None = None,
) -> Fixture:
    """Make a schema with all that `config` describes. If that fails, nothing is left.

    `ctx` may be the SQL tool.
    """
    if not isinstance(ctx, CLIContext):
        ctx = CLIContext(
            mcp_execute_sql=ctx,
            mcp_upload_file=mcp_upload_file,
            mcp_get_best_warehouse=mcp_get_best_warehouse,
        )
    elif mcp_upload_file or mcp_get_best_warehouse:
        raise UsageError("there are both MCP tools and a context", "Put the tools in the context.")
    layout = locate("fixtures", ctx.root)
    validate_fixtures(config, layout)
    if ctx.mode not in (None, "databricks"):
        raise UsageError("fixtures need a workspace", "Leave the mode out.")
    manager = FixtureManager(ctx.executor_for_real(), ctx.config, Event(), layout.root)
    fixture = manager.plan(config)
    try:
        run_in_threads(manager.set_up, [fixture], 1, manager.stop, "setting up fixtures")
    except BaseException:
        teardown_fixtures(fixture)
        raise
    _set_up.append(fixture)
    return fixture


def teardown_fixtures(
    fixture: Fixture | TestFixtureConfig,
    mcp_execute_sql: Tool | None = None,
    mcp_get_best_warehouse: Tool | None = None,
) -> list[str]:
    """Remove what `setup_fixtures` made, or all that it made of a config in this process.

    It goes the way it came, so no tool is needed. The result has a sentence for whatever was left.
    """
    if isinstance(fixture, TestFixtureConfig):
        made = [known for known in _set_up if known.config == fixture]
        if not made:  # a schema of that name would be the user's own
            return [
                f"This process has set up nothing for {quote(fixture.catalog, fixture.schema)}."
            ]
        return [left for known in reversed(made) for left in teardown_fixtures(known)]
    manager: FixtureManager = fixture.keeper
    left = manager.tear_down(fixture) + manager.close()
    if not fixture.is_ours and fixture in _set_up:
        _set_up.remove(fixture)
    return left


def _context(
    config: DatabricksExecutionConfig, executor: Executor | Tool | None, tool: str, **tools: Any
) -> CLIContext:
    """The context for `executor`, which is the MCP tool named `tool` if it is a plain function."""
    is_tool = callable(executor) and not (hasattr(executor, "sql") or hasattr(executor, "python"))
    tools[tool if is_tool else "executor"] = executor
    return CLIContext(mode="databricks", config=config, **tools)


def _execute(blocks: Sequence[Block], context: CLIContext) -> list[Execution]:
    session = ExecutionSession(context, os.getcwd(), Event())
    execute = partial(session.execute, fixtures=None)
    [attempt] = run_in_threads(execute, [blocks], 1, session.stop, "running")
    if attempt.failure:
        raise attempt.failure
    return list(attempt.results.values())


def _outcome(results: Sequence[Execution]) -> Execution:
    """The first failure, else the first block that was skipped, else the last result."""
    last = results[-1] if results else Execution("skip", error="there is no code")
    return min((*[r for r in results if not r.success], last), key=lambda r: r.status != "fail")
