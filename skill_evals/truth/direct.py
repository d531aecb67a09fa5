"""Running code and setting up fixtures by themselves, for callers with a flow of their own."""

import os
from collections.abc import Sequence
from functools import partial
from threading import Event

from skill_evals.truth.context import CLIContext
from skill_evals.truth.databricks.executor import DatabricksExecutionConfig, Executor
from skill_evals.truth.databricks.fixtures import Fixture, FixtureManager
from skill_evals.truth.results import Execution
from skill_evals.truth.session import ExecutionSession
from skill_evals.truth.snippets.blocks import Block, read_blocks, read_code
from skill_evals.truth.store.fixture_config import TestFixtureConfig, validate_fixtures
from skill_evals.truth.store.layout import locate
from skill_evals.util.errors import UsageError
from skill_evals.util.threads import run_in_threads

_CONFIG = DatabricksExecutionConfig()


def execute_code_blocks_on_databricks(
    response: str, config: DatabricksExecutionConfig = _CONFIG, executor: Executor | None = None
) -> list[Execution]:
    """A result for each block of code in a Markdown answer."""
    return _execute(read_blocks(response), config, executor)


def execute_python_on_databricks(
    code: str, config: DatabricksExecutionConfig = _CONFIG, executor: Executor | None = None
) -> Execution:
    """The result of some Python, which may be in notebook form."""
    return _outcome(_execute(read_code(code, "python"), config, executor))


def execute_sql_on_databricks(
    code: str, config: DatabricksExecutionConfig = _CONFIG, executor: Executor | None = None
) -> Execution:
    """The result of the last statement, or of the first that fails."""
    return _outcome(_execute(read_code(code, "sql"), config, executor))


def setup_fixtures(config: TestFixtureConfig, ctx: CLIContext | None = None) -> Fixture:
    """Make a schema with all that `config` describes. If that fails, nothing is left."""
    ctx = ctx or CLIContext()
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
    return fixture


def teardown_fixtures(fixture: Fixture) -> list[str]:
    """Remove what `setup_fixtures` made. The result has a sentence for whatever was left."""
    manager: FixtureManager = fixture.keeper
    return manager.tear_down(fixture) + manager.close()


def _execute(
    blocks: Sequence[Block], config: DatabricksExecutionConfig, executor: Executor | None
) -> list[Execution]:
    context = CLIContext(mode="databricks", config=config, executor=executor)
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
