"""One call of `run_skill` or `stream_skill`: its settings, its cases, and their runs."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from threading import Event
from typing import NamedTuple

from skill_evals.behavior.skill_types import baseline_score
from skill_evals.config.agent_settings import load_agent_settings, provider_layer
from skill_evals.config.layers import MergedLayers, given, named_layer
from skill_evals.harness.adapters import ADAPTERS
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.config import AgentSpec
from skill_evals.harness.conversation import UNSUPPORTED_MOCKS_REMEDY
from skill_evals.harness.engine import Engine, Run
from skill_evals.harness.recorder import CallEvent
from skill_evals.harness.scorers.tools import calls_of
from skill_evals.harness.settings import RunSettings, run_settings
from skill_evals.harness.transcript_files import TranscriptFolder
from skill_evals.sdk import results
from skill_evals.sdk.case import TestCase
from skill_evals.sdk.config import Config, ConfigOverrides
from skill_evals.sdk.errors import as_sdk_errors, provider_error
from skill_evals.sdk.loading import LoadedCase, load_cases
from skill_evals.sdk.mocks import ToolCall, ToolSpy, bind, declared
from skill_evals.sdk.models import Report, StreamEvent
from skill_evals.suites.agent_case import AgentCase
from skill_evals.suites.mocks import Mock
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display

Path = str | os.PathLike[str]
OnEvent = Callable[[StreamEvent], None]
# Cases of skilltest's form are written for an agent that has a shell.
_DEFAULTS = {"allow": ["shell"]}


class Arguments(NamedTuple):
    """The settings that have an argument of the same name. They win over all others."""

    provider: str | Sequence[str] | None = None
    platforms: Sequence[str] = ()
    models: Sequence[str] = ()
    judge_model: str | None = None
    max_turns: int | None = None
    transcripts: Path | None = None


class Session(NamedTuple):
    """One call: its case, and where its settings come from."""

    case: TestCase | Path
    cwd: Path | None = None
    config: Path | None = None
    config_overrides: ConfigOverrides | Config | None = None
    arguments: Arguments = Arguments()
    mocks: Sequence[ToolSpy] = ()

    def prepare(self) -> tuple[RunSettings, list[LoadedCase], dict[ToolSpy, Mock]]:
        """Read and check everything. Nothing is started, and nothing is spent."""
        with as_sdk_errors():
            cwd = os.path.abspath(self.cwd or os.curdir)
            shared = {spy: declared(spy, f"given_{at}") for at, spy in enumerate(self.mocks)}
            merged = self._layers(cwd)
            settings = run_settings(merged)
            settings = replace(settings, mocks=(*shared.values(), *settings.mocks))
            if settings.transcripts:
                settings = replace(settings, transcripts=os.path.join(cwd, settings.transcripts))
            cases = load_cases(self.case, cwd, settings, shared)
            is_default = merged.origin("allow") == "a default"
            if is_default and not all(loaded.expects_shell for loaded in cases):
                settings = replace(settings, allow=())
            return settings, cases, shared

    def run(self, cancel: Event | None = None, on_event: OnEvent | None = None) -> Report:
        """Run and grade every case. The first error ends every agent, and is raised."""
        for spy in (*self.mocks, *getattr(self.case, "mocks", ())):
            if isinstance(spy, ToolSpy):
                bind(spy, None)  # what an earlier run left must not pass for this one's
        settings, cases, shared = self.prepare()
        with as_sdk_errors():
            engine = Engine(settings, cancel)
            pairs = [(loaded, agent) for loaded in cases for agent in settings.agents]
            configs = [engine.config(loaded.case, agent, skills=()) for loaded, agent in pairs]
            for config in configs:
                adapter = ADAPTERS[config.agent.name]
                if reason := adapter.unsupported_reason(config):
                    raise UsageError(f"{adapter.title} {reason}", UNSUPPORTED_MOCKS_REMEDY)
            for loaded, agent in pairs:
                if error := engine.refusal(loaded.case, agent):
                    place = f"{display(loaded.case.path)}:{loaded.case.line}"
                    raise UsageError(f"{place}: {error.message}", error.remedy)
            folder = TranscriptFolder(settings.transcripts) if settings.transcripts else None
            ended = engine.each(lambda pair: _run(engine, *pair, on_event, folder), pairs)
            _bind({**shared, **cases[0].spies}, [run for run, _ in ended])
        graded = [
            results.case_run(loaded.case, run, config.watched, path)
            for (loaded, _), (run, path), config in zip(pairs, ended, configs, strict=True)
        ]
        return results.report(len(cases), graded, engine.spent)

    def _layers(self, cwd: str) -> MergedLayers:
        overrides: object = self.config_overrides or {}
        if isinstance(overrides, Config):
            overrides = overrides.model_dump(exclude_unset=True)
        if not isinstance(overrides, Mapping):
            raise UsageError("`config_overrides` is not a dict", "Give each setting by its name.")
        later = [named_layer("config_overrides", dict(overrides))]
        arguments = self.arguments._asdict()
        if provider := arguments.pop("provider"):
            later.append(provider_layer(provider, "provider"))
        for key in ("platforms", "models"):
            if isinstance(arguments[key], str):
                arguments[key] = [arguments[key]]
        arguments["transcripts"] = arguments["transcripts"] and os.fspath(arguments["transcripts"])
        later.append(given("an argument", arguments))
        file = os.fspath(self.config) if self.config else None
        return load_agent_settings(*later, file=file, cwd=cwd, defaults=_DEFAULTS)


def _run(
    engine: Engine,
    loaded: LoadedCase,
    agent: AgentSpec,
    on_event: OnEvent | None,
    folder: TranscriptFolder | None,
) -> tuple[Run, str | None]:
    """A graded run, and its transcript's path if that is kept. A known failure beats an error."""
    case = loaded.case

    def listener(seen: CallEvent) -> None:
        if on_event:
            event = results.tool_event(seen.call, seen.position, seen.has_result)
            about = {"case": str(case.id), "platform": agent.shown_name, "model": seen.model}
            on_event(StreamEvent(**about, turn=seen.turn, event=event))

    def graded(case: AgentCase, skill: Bundle | None) -> tuple[Run, str | None]:
        run = engine.run(case, agent, skill, loaded.others, listener)
        if not run.error:
            engine.grade(run, case, agent, skill)
        path = None
        if folder and run.transcript:
            name = f"{case.id}-{agent.label}" + ("" if skill else "-without_skill")
            path = folder.keep(name, run.transcript, run.judge_replies)
        if run.error and not run.has_failed:
            run.error.remedy += f" Its transcript: {display(path)}" if path else ""
            raise provider_error(run.error, f"{case.id} on {agent.label}")
        return run, path

    run, path = graded(case, loaded.skill)
    if loaded.baseline and run.scores is not None:
        unaided, _ = graded(loaded.baseline, skill=None)
        run.scores.append(baseline_score([s for s in unaided.scores or [] if s.status != "error"]))
    return run, path


def _bind(spies: Mapping[ToolSpy, Mock], runs: Sequence[Run]) -> None:
    def seen(mock: Mock | None) -> list[ToolCall]:
        return [
            ToolCall(**results.mock_call(call).model_dump(), platform=t.agent, model=t.model)
            for t in filter(None, (run.transcript for run in runs))
            for call in (calls_of(mock, t.calls) if mock else t.calls)
        ]

    for spy, mock in spies.items():
        bind(spy, seen(mock), others=seen(mock=None))
