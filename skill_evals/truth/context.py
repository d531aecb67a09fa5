"""What a caller chooses for a run."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from skill_evals.config import load_settings
from skill_evals.config.agent_settings import DEFAULT_JOBS, judge_layer, load_agent_settings
from skill_evals.config.layers import Layer, MergedLayers, given
from skill_evals.truth.databricks import settings
from skill_evals.truth.databricks.executor import DatabricksExecutionConfig, Executor
from skill_evals.truth.databricks.mcp_executor import McpExecutor, Tool
from skill_evals.truth.databricks.sdk_executor import SdkExecutor
from skill_evals.truth.results import MODES, Mode
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, listed

if TYPE_CHECKING:
    from skill_evals.harness.settings import RunSettings

FALLBACK_WARNING = (
    "No Databricks workspace is set up, so this fell back to local mode and NO CODE WAS RUN. "
    f"{settings.HOW_TO_CONFIGURE} Or give `--mode local`."
)


class _FromSettings(int):
    """An int that marks the default of an argument, which gives way to the user's settings."""


@dataclass(frozen=True, kw_only=True)
class CLIContext:
    """The choices that the commands share.

    With no `mode`, code runs on Databricks, or is only checked if no workspace is set up. `root`
    is the folder that holds `.test`. With no `agent`, the stored answers are replayed. Unless it is
    given, `jobs` comes from the settings of `test`. `transcripts` is a folder for the agent's. The
    `mcp_` tools are another way to give an `executor`.
    """

    root: str | os.PathLike[str] | None = None
    mode: Mode | None = None
    config: DatabricksExecutionConfig = field(default_factory=DatabricksExecutionConfig)
    executor: Executor | None = None
    agent: str | None = None
    model: str | None = None
    judge: str | None = None
    judge_model: str | None = None
    jobs: int = _FromSettings(DEFAULT_JOBS)
    transcripts: str | os.PathLike[str] | None = None
    mcp_execute_command: Tool | None = None
    mcp_execute_sql: Tool | None = None
    mcp_upload_file: Tool | None = None
    mcp_get_best_warehouse: Tool | None = None
    mcp_get_best_cluster: Tool | None = None

    def __post_init__(self) -> None:
        if self.mode is not None and self.mode not in MODES:
            modes = listed([code(mode) for mode in MODES], "or")
            raise UsageError(f"there is no mode {code(str(self.mode))}", f"Use {modes}.")
        if self.jobs < 1:
            raise UsageError("`jobs` is below 1", "Give a whole number from 1.")
        if not all(map(callable, self._tools.values())):
            raise UsageError("an MCP tool is not a function", "Give one that calls the tool.")
        if self._tools and self.executor:
            raise UsageError("there are both MCP tools and an `executor`", "Give one of them.")
        if not (self.config.use_serverless or self.config.cluster_id or self.mcp_get_best_cluster):
            raise UsageError("serverless is off and no cluster is named", "Give `cluster_id`.")

    def run_settings(self) -> RunSettings:
        """The user's settings for agents, under these choices."""
        from skill_evals.harness.settings import run_settings

        return run_settings(self._settings())

    def executor_for_real(self) -> Executor:
        """The caller's executor, or a connection to the workspace."""
        if self._tools:
            return McpExecutor(self.config, **self._tools)
        return self.executor or SdkExecutor(self.config)

    @property
    def falls_back(self) -> bool:
        """Whether Databricks is only the default, and nothing points to a workspace."""
        config = self.config
        is_meant = self.mode or self.executor or config.cluster_id or config.warehouse_id
        return not (is_meant or self._tools or settings.is_configured(config.profile))

    @property
    def _tools(self) -> dict[str, Tool]:
        tools = {
            "execute_command": self.mcp_execute_command,
            "execute_sql": self.mcp_execute_sql,
            "upload_file": self.mcp_upload_file,
            "get_best_warehouse": self.mcp_get_best_warehouse,
            "get_best_cluster": self.mcp_get_best_cluster,
        }
        return {name: tool for name, tool in tools.items() if tool is not None}

    def _settings(self) -> MergedLayers:
        project = load_settings([os.fspath(self.root or os.curdir)])
        return load_agent_settings(*self._layers(), project=project)

    def _layers(self) -> Sequence[Layer]:
        arguments = {
            "platforms": self.agent and [self.agent],
            "models": self.model and [self.model],
            "judge_model": self.judge_model,
            "transcripts": self.transcripts and os.fspath(self.transcripts),
            "jobs": None if isinstance(self.jobs, _FromSettings) else self.jobs,
        }
        return given("an argument", arguments), judge_layer(self.judge, "`judge`")

    def _warn(self, warning: str) -> None:
        """Say what an interrupted run left in the workspace, as no result will."""
        logging.getLogger("skill_evals").warning(warning)


@dataclass(frozen=True, kw_only=True)
class FlagContext(CLIContext):
    """The command line's context, whose `flags` hold more settings than CLIContext has."""

    flags: Sequence[Layer]
    warn: Callable[[str], None]

    def _layers(self) -> Sequence[Layer]:
        return self.flags

    def _warn(self, warning: str) -> None:
        self.warn(warning)


def jobs_of(context: CLIContext) -> int:
    """How many cases run at once. The settings are read only if the caller did not say."""
    if not isinstance(context.jobs, _FromSettings):
        return context.jobs
    return int(context._settings().data.get("jobs", DEFAULT_JOBS))
