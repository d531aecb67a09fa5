"""What a caller chooses for a run, and the run's hold on a workspace, an agent and a judge."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from skill_evals.truth.databricks import settings
from skill_evals.truth.databricks.execution import Results, not_run, run_blocks, unrunnable
from skill_evals.truth.databricks.executor import (
    DatabricksExecutionConfig,
    DryRunExecutor,
    Executor,
    UnavailableError,
)
from skill_evals.truth.databricks.fixtures import FixtureManager
from skill_evals.truth.results import MODES, Mode
from skill_evals.truth.snippets.blocks import Block
from skill_evals.truth.store.fixture_config import TestFixtureConfig
from skill_evals.util.errors import ServiceError, SkillEvalsError, UsageError
from skill_evals.util.text import code, listed

if TYPE_CHECKING:
    from skill_evals.harness.settings import RunSettings

FELL_BACK = (
    "No Databricks workspace is set up, so this fell back to local mode and NO CODE WAS RUN. "
    f"{settings.HOW_TO_CONFIGURE} Or give `--mode local`."
)


@dataclass(frozen=True, kw_only=True)
class CLIContext:
    """The choices that the commands share.

    With no `mode`, code runs on Databricks, or is only checked if no workspace is set up. `root`
    is the folder that holds `.test`. With no `agent`, the stored answers are replayed.
    """

    root: str | os.PathLike[str] | None = None
    mode: Mode | None = None
    config: DatabricksExecutionConfig = field(default_factory=DatabricksExecutionConfig)
    executor: Executor | None = None
    agent: str | None = None
    model: str | None = None
    judge: str | None = None
    judge_model: str | None = None
    jobs: int = 4

    def __post_init__(self) -> None:
        if self.mode is not None and self.mode not in MODES:
            modes = listed([code(mode) for mode in MODES], "or")
            raise UsageError(f"there is no mode {code(str(self.mode))}", f"Use {modes}.")
        if self.jobs < 1:
            raise UsageError("`jobs` is below 1", "Give a whole number from 1.")

    def run_settings(self) -> RunSettings:
        """The user's settings for agents, under these choices."""
        from skill_evals.harness.service import settings_for

        return settings_for(self.agent, self.model, self.judge, self.judge_model)

    def executor_for_real(self) -> Executor:
        """The caller's executor, or a connection to the workspace."""
        from skill_evals.truth.databricks.sdk_executor import SdkExecutor

        return self.executor or SdkExecutor(self.config)

    @property
    def falls_back(self) -> bool:
        """Whether Databricks is only the default, and nothing points to a workspace."""
        config = self.config
        is_meant = self.mode or self.executor or config.cluster_id or config.warehouse_id
        return not (is_meant or settings.is_configured(config.profile))


@dataclass
class Attempt:
    """What became of one answer's code. `failure` is why that is not known."""

    results: Results
    failure: SkillEvalsError | None = None
    sent: Sequence[str] = ()
    notes: Sequence[str] = ()


class ExecutionSession:
    """Runs answers in the context's mode. Threads share it."""

    def __init__(self, context: CLIContext, root: str, stop: threading.Event) -> None:
        self.fell_back = context.falls_back
        self.mode: Mode = context.mode or ("local" if self.fell_back else "databricks")
        self.stop = stop
        self.left_behind: list[str] = []
        self._config, self._root = context.config, root
        self.outage: UnavailableError | None = None
        self._fixture_manager = None
        if self.mode == "databricks":
            self._fixture_manager = FixtureManager(
                context.executor_for_real(), context.config, self.stop, root
            )

    def execute(self, blocks: Sequence[Block], fixtures: TestFixtureConfig | None) -> Attempt:
        """Set up, run, and clean up."""
        if self.mode == "local":
            return Attempt(not_run(blocks, "local mode runs no code"))
        left_out = unrunnable(blocks, fixtures.catalog if fixtures else self._config.catalog)
        if all(block in left_out for block in blocks if block.is_code):
            return Attempt(left_out)
        if self._fixture_manager:
            return self._attempt(self._fixture_manager, blocks, fixtures)
        recorder = DryRunExecutor(self._config)
        fixture_manager = FixtureManager(recorder, self._config, self.stop, self._root)
        failure = self._attempt(fixture_manager, blocks, fixtures).failure
        fixture_manager.close()
        results = not_run(blocks, "this is a dry run") | left_out
        return Attempt(
            results,
            failure,
            recorder.sent,
            [f"Line {b.line} would not be run: {e.error}." for b, e in left_out.items()],
        )

    def close(self) -> None:
        """Remove what the answers shared."""
        self.left_behind += self._fixture_manager.close() if self._fixture_manager else []

    def _attempt(
        self,
        fixture_manager: FixtureManager,
        blocks: Sequence[Block],
        fixtures: TestFixtureConfig | None,
    ) -> Attempt:
        attempt = Attempt(not_run(blocks, "the run broke down first"), self.outage)
        if self.outage:
            return attempt
        fixture = fixture_manager.plan(fixtures)
        try:
            fixture_manager.set_up(fixture)
            attempt.results = run_blocks(blocks, fixture, fixture_manager)
        except SkillEvalsError as error:
            attempt.failure = error
            self.outage = error if isinstance(error, UnavailableError) else self.outage
        except Exception as error:  # an executor of the caller's may raise anything
            attempt.failure = ServiceError(f"the executor crashed: {type(error).__name__}: {error}")
        finally:
            self.left_behind += fixture_manager.tear_down(fixture)
        return attempt
