"""Running and grading one case. `skill-evals test`, the SDK and `truth` all go through here."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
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
    error: AgentError | None = None
    judging: Usage = field(default_factory=Usage)

    @property
    def passed(self) -> bool:
        """Whether it was graded, and met every expectation."""
        return self.scores is not None and all(score.passed for score in self.scores)

    @property
    def usage(self) -> Usage:
        """All that it cost."""
        return (self.transcript.usage if self.transcript else Usage()) + self.judging


class Engine:
    """Runs and grades cases, from any thread. `spent` is held to the limits between runs."""

    def __init__(self, settings: RunSettings, cancel: threading.Event | None = None) -> None:
        self.settings = settings
        self.cancel = cancel or threading.Event()
        self.spent = Usage()
        self._lock = threading.Lock()
        self._fatal: dict[AgentSpec, AgentError] = {}
        for adapter in (ADAPTERS[agent.name] for agent in settings.agents):
            if settings.max_cost_usd and not adapter.reports_cost:
                fix = "Use `--max-tokens`." if adapter.reports_tokens else "Leave it out."
                raise UsageError(f"{adapter.title} reports no cost for `--max-cost` to limit", fix)
            if settings.max_tokens and not adapter.reports_tokens:
                message = f"{adapter.title} reports no tokens for `--max-tokens` to limit"
                raise UsageError(message, "Leave it out.")

    def _mocks(self, case: AgentCase) -> tuple[Mock, ...]:
        """The mocks that apply to a case, in the order in which they are tried."""
        return (*self.settings.mocks, *case.mocks)

    def config(self, case: AgentCase, agent: AgentSpec, skills: Sequence[Bundle]) -> AgentConfig:
        """What the agent would be given if the case ran now."""
        settings = self.settings
        return AgentConfig(
            agent=agent,
            skills=skills,
            files=case.files,
            mocks=self._mocks(case),
            watched=bool(self._mocks(case)) or case.spy or settings.spy,
            allow=settings.allow,
            env=settings.env,
            timeout=settings.timeout_secs,
            max_turns=settings.max_agent_turns,
            max_cost=settings.max_cost_usd and settings.max_cost_usd - (self.spent.cost_usd or 0),
            cancel=self.cancel,
        )

    def run(
        self,
        case: AgentCase,
        agent: AgentSpec,
        skill: Bundle | None,
        others: Sequence[Bundle] = (),
        listener: Listener | None = None,
    ) -> Run:
        """Run a case with `skill` installed beside `others`. An error is recorded, not raised."""
        run = Run()
        skills = [*others, skill] if skill else others
        with self._recording_errors(run, agent):
            self._check_can_start(agent)
            if case.user or needs_judge(case.checks):
                self._check_judge(agent)
            with Conversation(self.config(case, agent, skills), listener) as conversation:
                try:
                    invoke = skill if case.invoked else None
                    conversation.say(_prompt(case), invoke, partial(stop_reason, case))
                    if case.user:
                        self._simulate_user(conversation, case.user, run, agent)
                finally:
                    run.transcript = conversation.transcript
                    run.outputs = conversation.outputs()
                    self._charge(run.transcript.usage)
        return run

    def grade(self, run: Run, case: AgentCase, agent: AgentSpec, skill: Bundle | None) -> None:
        """Grade a run that has a whole transcript. A `skill` that was invoked must have loaded."""
        transcript = run.transcript
        assert transcript is not None

        def ask(criteria: Sequence[Criterion]) -> list[Verdict]:
            with self.judge(agent, run) as judge:
                return judge.grade(JudgeRecord(transcript, run.outputs), criteria, case.purpose)

        with self._recording_errors(run, agent):
            scores = score_checks(case.checks, transcript, ask, self._mocks(case))
            if skill and case.invoked:
                [loaded] = score_checks([Loads((skill.name,))], transcript, ask)
                scores.append(replace(loaded, is_precondition=True))
            run.scores = scores

    def answer(self, prompt: str, skill: Bundle) -> Run:
        """The first agent's run on a prompt, with the skill called by name. Raises AgentError."""
        run = self.run(AgentCase("", prompt, (), invoked=True), self.settings.agents[0], skill)
        if run.error:
            raise run.error
        return run

    def judge_answer(self, criteria: Sequence[str], prompt: str, answer: str) -> list[Score]:
        """A score for each statement about an answer that is at hand. Raises AgentError."""
        run = Run(Transcript("", steps=[Message("user", prompt), Message("assistant", answer)]))
        case = AgentCase("", prompt, tuple(map(Criterion, criteria)))
        self.grade(run, case, self.settings.agents[0], skill=None)
        if run.error:
            raise run.error
        return run.scores or []

    @contextmanager
    def judge(self, agent: AgentSpec, run: Run) -> Iterator[Judge]:
        """The judge for this agent. What it costs is put down to `run`."""
        self._check_can_start(agent)
        judge = make_judge(self.settings, agent, self.cancel)
        try:
            yield judge
        finally:
            run.judging += judge.usage
            self._charge(judge.usage)

    def each(self, work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        """`work` on each item, `jobs` at a time. Ctrl-C or an error ends every agent first."""
        return run_in_threads(work, items, self.settings.jobs, self.cancel)

    def _simulate_user(self, chat: Conversation, user: Persona, run: Run, agent: AgentSpec) -> None:
        done = [Criterion(user.done_when)] if user.done_when else []
        for _ in range((user.max_turns or self.settings.max_turns) - 1):
            if chat.adapter.is_finished:
                return
            with self.judge(agent, run) as judge:
                if done and judge.grade(JudgeRecord(chat.transcript), done)[0].value:
                    return
                message = judge.user_message(user.persona, chat.transcript)
            if message is None:
                return
            chat.say(message)

    @contextmanager
    def _recording_errors(self, run: Run, agent: AgentSpec) -> Iterator[None]:
        try:
            yield
        except AgentError as error:
            run.error = error
            if error.is_fatal:
                self._fatal.setdefault(agent, error)

    def _check_can_start(self, agent: AgentSpec) -> None:
        """Refuse to start the agent after a bad key or the like, or when the budget is spent."""
        if fatal := self._fatal.get(agent):
            raise AgentError(fatal.kind, fatal.message, fatal.remedy)
        cost = self.spent.cost_usd, self.settings.max_cost_usd
        tokens = self.spent.tokens, self.settings.max_tokens
        if any(used and limit and used >= limit for used, limit in (cost, tokens)):
            raise over_budget()

    def _check_judge(self, agent: AgentSpec) -> None:
        """Find out that the judge is missing before the run is paid for."""
        make_judge(self.settings, agent, self.cancel)
        if not self.settings.judge:
            judge = judging_agent(self.settings, agent)
            ADAPTERS[judge.name].locate(judge)

    def _charge(self, usage: Usage) -> None:
        with self._lock:
            self.spent += usage


def _prompt(case: AgentCase) -> str:
    unnamed = [file.path for file in case.files if file.path not in case.prompt]
    note = f"\n\nInput files: {listed(unnamed, most=20)}" if unnamed else ""
    return case.prompt + note


def stop_reason(case: AgentCase, transcript: Transcript) -> str:
    """Why a trigger-only case need go no further, if that is so."""
    if not case.is_trigger_only:
        return ""
    named = {name for check in case.checks if isinstance(check, Loads) for name in check.skills}
    if named.intersection(transcript.skills):
        return "a skill that the case names was loaded"
    if not transcript.sees_tools:
        return "the agent has said which skill it would load"
    done = sum(call.output is not None for call in transcript.calls)
    return f"{done} tool calls did not load it" if done >= TRIGGER_WINDOW else ""
