"""One call of `run_skill` or `stream_skill`: its settings, its cases, and their runs."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from skill_evals.config.agent_settings import load_agent_settings, provider_layer
from skill_evals.config.layers import given, named_layer
from skill_evals.harness.adapters import ADAPTERS
from skill_evals.harness.config import AgentSpec
from skill_evals.harness.engine import Engine, Run
from skill_evals.harness.recorder import Event
from skill_evals.harness.scorers.tools import calls_of
from skill_evals.harness.settings import RunSettings, run_settings
from skill_evals.harness.transcript import ToolCall as Made
from skill_evals.sdk import results
from skill_evals.sdk.case import TestCase
from skill_evals.sdk.config import Config, ConfigOverrides
from skill_evals.sdk.errors import as_sdk_errors, provider_error
from skill_evals.sdk.loading import Loaded, load_cases
from skill_evals.sdk.mocks import ToolCall, ToolSpy, bind, declared
from skill_evals.sdk.models import Report, StreamEvent
from skill_evals.suites.mocks import Mock
from skill_evals.util.errors import UsageError

Path = str | os.PathLike[str]
# Cases of this form are written for an agent that has a shell.
_DEFAULTS = {"allow": ["shell"]}


@dataclass(frozen=True)
class Session:
    """The arguments of the call."""

    case: TestCase | Path
    provider: str | Sequence[str] | None = None
    platforms: Sequence[str] = ()
    models: Sequence[str] = ()
    judge_model: str | None = None
    max_turns: int | None = None
    config: Path | None = None
    config_overrides: ConfigOverrides | Config | None = None
    cwd: Path | None = None
    mocks: Sequence[ToolSpy] = ()

    def prepare(self) -> tuple[RunSettings, list[Loaded], dict[ToolSpy, Mock]]:
        """Read and check everything. Nothing is started, and nothing is spent."""
        with as_sdk_errors():
            cwd = os.path.abspath(self.cwd or os.curdir)
            shared = {spy: declared(spy, f"given_{at}") for at, spy in enumerate(self.mocks)}
            settings = self._settings(cwd)
            settings = replace(settings, mocks=(*shared.values(), *settings.mocks))
            return settings, load_cases(self.case, cwd, settings.mocks, shared), shared

    def run(
        self,
        cancel: threading.Event | None = None,
        tell: Callable[[StreamEvent], None] | None = None,
    ) -> Report:
        """The first fault ends every agent, and is raised."""
        for spy in (*self.mocks, *getattr(self.case, "mocks", ())):
            if isinstance(spy, ToolSpy):
                bind(spy, None)  # what an earlier run left must not pass for this one's
        settings, cases, shared = self.prepare()
        with as_sdk_errors():
            engine = Engine(settings, cancel)
            pairs = [(case, agent) for case in cases for agent in settings.agents]
            setups = [engine.setup(case.scenario, agent, ()) for case, agent in pairs]
            for setup in setups:
                kind = ADAPTERS[setup.agent.name]
                if unsupported_reason := kind.unsupported_reason(setup):
                    remedy = "Run this case on another agent, or change its mocks."
                    raise UsageError(f"{kind.title} {unsupported_reason}", remedy)
            runs = engine.each(lambda pair: _run(engine, *pair, tell), pairs)
            _bind({**shared, **cases[0].spies}, runs)
        each = zip(pairs, runs, setups, strict=True)
        made = [results.case_run(case, run, setup.watched) for (case, _), run, setup in each]
        return results.report(len(cases), made, engine.spent)

    def _settings(self, cwd: str) -> RunSettings:
        overrides = self.config_overrides
        data = (
            overrides.model_dump(exclude_unset=True) if isinstance(overrides, Config) else overrides
        )
        if not isinstance(data or {}, Mapping):
            raise UsageError("`config_overrides` is not a dict", "Give each setting by its name.")
        later = [named_layer("config_overrides", dict(data or {}))]
        if self.provider:
            later.append(provider_layer(self.provider, "provider"))
        arguments = {
            "platforms": [self.platforms] if isinstance(self.platforms, str) else self.platforms,
            "models": [self.models] if isinstance(self.models, str) else self.models,
            "judge_model": self.judge_model,
            "max_turns": self.max_turns,
        }
        later.append(given("an argument", arguments))
        file = os.fspath(self.config) if self.config else None
        return run_settings(load_agent_settings(*later, file=file, cwd=cwd, defaults=_DEFAULTS))


def _run(
    engine: Engine, case: Loaded, agent: AgentSpec, tell: Callable[[StreamEvent], None] | None
) -> Run:
    scenario, platform = case.scenario, agent.shown_name

    def listener(event: Event) -> None:
        if tell:
            made = results.tool_event(event.call, event.has_result, event.position)
            about = {"case": str(scenario.id), "platform": platform, "model": event.model}
            tell(StreamEvent(**about, turn=event.turn, event=made))

    run = engine.perform(scenario, agent, [case.skill], case.skill, listener)
    if not run.fault:
        engine.grade(run, scenario, agent, case.skill.name)
    if run.fault:
        raise provider_error(run.fault, f"{scenario.id} on {agent.label}")
    return run


def _bind(spies: Mapping[ToolSpy, Mock], runs: Sequence[Run]) -> None:
    def seen(pick: Callable[[Sequence[Made]], Sequence[Made]]) -> list[ToolCall]:
        return [
            ToolCall(**results.mock_call(call).model_dump(), platform=t.agent, model=t.model)
            for t in filter(None, (run.transcript for run in runs))
            for call in pick(t.calls)
        ]

    for spy, mock in spies.items():
        bind(spy, seen(partial(calls_of, mock)), seen(list))
