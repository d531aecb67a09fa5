"""Running the code of a run's answers: on a workspace, as a dry run, or not at all."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from skill_evals.truth.context import CLIContext
from skill_evals.truth.databricks.execution import Results, not_run, run_blocks, unrunnable
from skill_evals.truth.databricks.executor import (
    DryRunExecutor,
    UnavailableError,
)
from skill_evals.truth.databricks.fixtures import FixtureManager
from skill_evals.truth.results import Mode
from skill_evals.truth.snippets.blocks import Block
from skill_evals.truth.store.fixture_config import TestFixtureConfig
from skill_evals.util.errors import ServiceError, SkillEvalsError

if TYPE_CHECKING:
    pass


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
