"""Running the code of a run's answers: on a workspace, as a dry run, or not at all."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

from skill_evals.truth.context import CLIContext
from skill_evals.truth.databricks.execution import Results, not_run, run_blocks, unrunnable
from skill_evals.truth.databricks.executor import DryRunExecutor, UnavailableError
from skill_evals.truth.databricks.fixtures import FixtureManager
from skill_evals.truth.results import Mode
from skill_evals.truth.snippets.blocks import Block
from skill_evals.truth.store.fixture_config import TestFixtureConfig
from skill_evals.util.errors import ServiceError, SkillEvalsError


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
        self._config = context.config
        self._root = root
        self.outage: UnavailableError | None = None
        self._manager = None
        if self.mode == "databricks":
            self._manager = FixtureManager(context.executor_for_real(), context.config, stop, root)

    def execute(self, blocks: Sequence[Block], fixtures: TestFixtureConfig | None) -> Attempt:
        """Set up, run, and clean up."""
        if self.mode == "local":
            return Attempt(not_run(blocks, "local mode runs no code"))
        skipped = unrunnable(blocks, fixtures.catalog if fixtures else self._config.catalog)
        if all(block in skipped for block in blocks if block.is_code):
            return Attempt(skipped)
        if self._manager:
            return self._attempt(self._manager, blocks, fixtures)
        recorder = DryRunExecutor(self._config)
        manager = FixtureManager(recorder, self._config, self.stop, self._root)
        failure = self._attempt(manager, blocks, fixtures).failure
        manager.close()
        results = not_run(blocks, "this is a dry run") | skipped
        notes = [f"Line {b.line} would not be run: {e.error}." for b, e in skipped.items()]
        return Attempt(results, failure, recorder.sent, notes)

    def close(self) -> None:
        """Remove what the answers shared."""
        if self._manager:
            self.left_behind += self._manager.close()

    def _attempt(
        self, manager: FixtureManager, blocks: Sequence[Block], fixtures: TestFixtureConfig | None
    ) -> Attempt:
        attempt = Attempt(not_run(blocks, "the run ended first"), self.outage)
        if self.outage:
            return attempt
        fixture = manager.plan(fixtures)
        try:
            manager.set_up(fixture)
            attempt.results = run_blocks(blocks, fixture, manager)
        except SkillEvalsError as error:
            attempt.failure = error
            self.outage = error if isinstance(error, UnavailableError) else self.outage
        except Exception as error:  # an executor of the caller's may raise anything
            attempt.failure = ServiceError(f"the executor crashed: {type(error).__name__}: {error}")
        finally:
            self.left_behind += manager.tear_down(fixture)
        return attempt
