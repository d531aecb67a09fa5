"""Running and grading one case. `skill-evals test`, the SDK and `truth` all go through here."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

from skill_evals.harness.adapters import ADAPTERS
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.config import AgentConfig, AgentSpec
from skill_evals.harness.conversation import Conversation
from skill_evals.harness.errors import AgentError, over_budget
from skill_evals.harness.judges.agents import judging_agent, make_judge
from skill_evals.harness.judges.base import Judge, Verdict
from skill_evals.harness.judges.record import JudgeRecord
from skill_evals.harness.recorder import Listener
from skill_evals.harness.scorers import needs_judge, score_checks
from skill_evals.harness.settings import RunSettings
from skill_evals.harness.transcript import Message, Transcript, Usage
from skill_evals.model.score import Score
from skill_evals.suites.agent_case import AgentCase, Persona
from skill_evals.suites.checks import Criterion, Loads
from skill_evals.suites.mocks import Mock
from skill_evals.util.errors import UsageError
from skill_evals.util.text import listed
from skill_evals.util.threads import run_in_threads

# An agent that has made this many calls without loading the skill has set to work without it.
TRIGGER_WINDOW = 8

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass
class Run:
    """One case on one agent, as far as it got. `judging` is what the judge and the user cost."""

    transcript: Transcript | None = None
    outputs: Mapping[str, bytes] = field(default_factory=dict)
    scores: list[Score] | None = None
    fault: AgentError | None = None
    judging: Usage = field(default_factory=Usage)

    @property
    def passed(self) -> bool:
        """Whether it was graded, and met every expectation."""
        return self.scores is not None and all(found.passed for found in self.scores)

    @property
    def usage(self) -> Usage:
        """All that it cost."""
        return (self.transcript.usage if self.transcript else Usage()) + self.judging


class Engine:
    """It may be used from many threads. `spent` is held to the settings' limits between runs."""

    def __init__(self, settings: RunSettings, cancel: threading.Event | None = None) -> None:
        self.settings, self.cancel = settings, cancel or threading.Event()
        self.spent = Usage()
        self._lock = threading.Lock()
        self._fatal: dict[AgentSpec, AgentError] = {}
        for kind in (ADAPTERS[agent.name] for agent in settings.agents):
            if settings.max_cost_usd and not kind.reports_cost:
                remedy = "Use `--max-tokens`." if kind.reports_tokens else "Leave it out."
                raise UsageError(f"{kind.title} reports no cost for `--max-cost` to limit", remedy)
            if settings.max_tokens and not kind.reports_tokens:
                message = f"{kind.title} reports no tokens for `--max-tokens` to limit"
                raise UsageError(message, "Leave it out.")

    def mocks(self, scenario: AgentCase) -> tuple[Mock, ...]:
        """Those that apply to a case, in the order in which they are tried."""
        return (*self.settings.mocks, *scenario.mocks)

    def setup(self, scenario: AgentCase, agent: AgentSpec, skills: Sequence[Bundle]) -> AgentConfig:
        """The terms on which a case would run now."""
        settings, mocks = self.settings, self.mocks(scenario)
        limit = settings.max_cost_usd
        return AgentConfig(
            agent,
            skills,
            scenario.files,
            mocks,
            watched=bool(mocks) or scenario.spy or settings.spy,
            allow=settings.allow,
            env=settings.env,
            timeout=settings.timeout_secs,
            max_turns=settings.max_agent_turns,
            max_cost=limit and limit - (self.spent.cost_usd or 0),
            cancel=self.cancel,
        )

    def perform(
        self,
        scenario: AgentCase,
        agent: AgentSpec,
        skills: Sequence[Bundle],
        invoke: Bundle | None = None,
        listener: Listener | None = None,
    ) -> Run:
        """Hold the case's conversation. A fault is recorded, not raised."""
        run = Run()
        with self._recording(run, agent):
            self._check_allowance(agent)
            if scenario.user or needs_judge(scenario.checks):
                self._check_judge(agent)
            with Conversation(self.setup(scenario, agent, skills), listener) as talk:
                try:
                    talk.say(_prompt(scenario), invoke, lambda seen: settled(scenario, seen))
                    if scenario.user:
                        self._carry_on(talk, scenario.user, run, agent)
                finally:
                    run.transcript, run.outputs = talk.transcript, talk.outputs()
                    self._charge(run.transcript.usage)
        return run

    def grade(
        self, run: Run, scenario: AgentCase, agent: AgentSpec, invoked: str | None = None
    ) -> None:
        """Grade a run that has a whole transcript. The skill `invoked` must have been loaded."""
        transcript = run.transcript
        assert transcript is not None

        def ask(criteria: Sequence[Criterion]) -> list[Verdict]:
            with self.judge(agent, run) as judge:
                return judge.grade(JudgeRecord(transcript, run.outputs), criteria, scenario.purpose)

        with self._recording(run, agent):
            scores = score_checks(scenario.checks, transcript, ask, self.mocks(scenario))
            if invoked:
                [loaded] = score_checks([Loads((invoked,))], transcript, ask)
                scores.append(replace(loaded, is_precondition=True))
            run.scores = scores

    def answer(self, prompt: str, skill: Bundle) -> Run:
        """The first agent's run on a prompt, with the skill called by name. Raises AgentError."""
        case = AgentCase("", prompt, (), invoked=True)
        run = self.perform(case, self.settings.agents[0], [skill], skill)
        if run.fault:
            raise run.fault
        return run

    def judge_answer(self, criteria: Sequence[str], prompt: str, answer: str) -> list[Score]:
        """A score for each statement about an answer that is at hand. Raises AgentError."""
        run = Run(Transcript("", steps=[Message("user", prompt), Message("assistant", answer)]))
        case = AgentCase("", prompt, tuple(map(Criterion, criteria)))
        self.grade(run, case, self.settings.agents[0])
        if run.fault:
            raise run.fault
        return run.scores or []

    @contextmanager
    def judge(self, agent: AgentSpec, run: Run) -> Iterator[Judge]:
        """The judge for this agent. What it costs is put down to `run`."""
        self._check_allowance(agent)
        judge = make_judge(self.settings, agent, self.cancel)
        try:
            yield judge
        finally:
            run.judging += judge.usage
            self._charge(judge.usage)

    def each(self, work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        """`work` on each item, `jobs` at a time. Ctrl-C or an error ends every agent first."""
        return run_in_threads(work, items, self.settings.jobs, self.cancel)

    def _carry_on(self, talk: Conversation, user: Persona, run: Run, agent: AgentSpec) -> None:
        for _ in range((user.max_turns or self.settings.max_turns) - 1):
            if talk.adapter.is_finished:
                return
            so_far = talk.transcript
            with self.judge(agent, run) as judge:
                done = [Criterion(user.done_when)] if user.done_when else []
                if done and judge.grade(JudgeRecord(so_far), done)[0].value:
                    return
                message = judge.speak(user.persona, so_far)
            if message is None:
                return
            talk.say(message)

    @contextmanager
    def _recording(self, run: Run, agent: AgentSpec) -> Iterator[None]:
        try:
            yield
        except AgentError as fault:
            run.fault = fault
            if fault.is_fatal:
                self._fatal.setdefault(agent, fault)

    def _check_allowance(self, agent: AgentSpec) -> None:
        """After a bad key or the like, the agent is not started again."""
        if fatal := self._fatal.get(agent):
            raise AgentError(fatal.kind, fatal.message, fatal.remedy)
        spent, settings = self.spent, self.settings
        limits = (spent.cost_usd, settings.max_cost_usd), (spent.tokens, settings.max_tokens)
        if any(used and limit and used >= limit for used, limit in limits):
            raise over_budget()

    def _check_judge(self, agent: AgentSpec) -> None:
        """A judge that is missing is found out before the run is paid for."""
        make_judge(self.settings, agent, self.cancel)
        if not self.settings.judge:
            judge = judging_agent(self.settings, agent)
            ADAPTERS[judge.name].locate(judge)

    def _charge(self, usage: Usage) -> None:
        with self._lock:
            self.spent += usage


def _prompt(scenario: AgentCase) -> str:
    unnamed = [file.path for file in scenario.files if file.path not in scenario.prompt]
    note = f"\n\nInput files: {listed(unnamed, most=20)}" if unnamed else ""
    return scenario.prompt + note


def settled(scenario: AgentCase, transcript: Transcript) -> str:
    """Why a trigger-only case need go no further, if that is so."""
    if not scenario.is_trigger_only:
        return ""
    named = {name for check in scenario.checks if isinstance(check, Loads) for name in check.skills}
    if named.intersection(transcript.skills):
        return "a skill that the case names was loaded"
    if not transcript.sees_tools:
        return "the agent has said which skill it would load"
    done = sum(call.output is not None for call in transcript.calls)
    return f"{done} tool calls did not load it" if done >= TRIGGER_WINDOW else ""
