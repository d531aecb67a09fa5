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
from skill_evals.harness.errors import AgentError, not_stored, over_budget
from skill_evals.harness.hints import dropped_commands, hints
from skill_evals.harness.judges.agents import judging_agent, make_judge
from skill_evals.harness.judges.base import Judge, Verdict
from skill_evals.harness.judges.record import JudgeRecord
from skill_evals.harness.recorder import Listener
from skill_evals.harness.requirements import refusal
from skill_evals.harness.run_files import RunFiles
from skill_evals.harness.scorers import (
    check_digest,
    judge_calls,
    judge_records,
    score_check,
    score_criteria,
)
from skill_evals.harness.scorers.context import RunContext
from skill_evals.harness.scorers.files import checker_score
from skill_evals.harness.settings import TRIGGER_WINDOW, RunSettings
from skill_evals.harness.skill_paths import callable_by_name
from skill_evals.harness.transcript import Message, Transcript, Usage, at_turn_limit
from skill_evals.model.score import Score
from skill_evals.suites.agent_case import AgentCase, Persona
from skill_evals.suites.checks import (
    Called,
    Check,
    Checker,
    Contains,
    Criterion,
    FileExists,
    Loads,
    Matches,
    ToolFlow,
    ToolOrder,
    ToolUse,
)
from skill_evals.suites.mocks import Mock
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, count, listed
from skill_evals.util.threads import run_in_threads
from skill_evals.util.warnings import warn

_SEARCHES = (Contains, Matches, ToolUse)  # the checks that may be looking for a key

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass
class Run:
    """One case on one agent, as far as it got. `judging` is what the judge and the user cost.

    `live_scores` could only be had while it ran, and are kept by `check_digest`: those of checkers,
    and, if it `had_secrets`, those that were taken before these were hidden. A run may
    have both an `error` and `scores`: a check that has no verdict then has the status `error`.
    """

    transcript: Transcript | None = None
    files: RunFiles = field(default_factory=RunFiles)
    scores: list[Score] | None = None
    error: AgentError | None = None
    judging: Usage = field(default_factory=Usage)
    live_scores: dict[str, Score] = field(default_factory=dict)
    had_secrets: bool = False
    judge_replies: list[str] = field(default_factory=list)

    @property
    def outputs(self) -> Mapping[str, bytes]:
        """The files that the agent made or changed."""
        return self.files.changed

    @property
    def passed(self) -> bool:
        """Whether it was graded, and met every expectation."""
        return self.scores is not None and all(score.passed for score in self.scores)

    @property
    def has_failed(self) -> bool:
        """Whether some expectation is known to have failed, whatever became of the others."""
        return any(score.status == "fail" for score in self.scores or ())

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

    def refusal(self, case: AgentCase, agent: AgentSpec) -> AgentError | None:
        """Why the case would not be started on this agent, if that is so."""
        spied = replace(case, spy=case.spy or self.settings.spy)
        return refusal(spied, self.settings.allow, agent, self.settings.mocks)

    def stop_reason(self, case: AgentCase, transcript: Transcript) -> str:
        """Why a case need go no further, if that is so."""
        return stop_reason(case, transcript, self.settings.trigger_window)

    def _context(self, run: Run, case: AgentCase, skill: Bundle | None) -> RunContext:
        assert run.transcript is not None
        mocks = self._mocks(case)
        spans_turns = case.user is not None
        return RunContext(
            run.transcript, run.files, mocks, skill, case.invoked, spans_turns=spans_turns
        )

    def config(self, case: AgentCase, agent: AgentSpec, skills: Sequence[Bundle]) -> AgentConfig:
        """What the agent would be given if the case ran now."""
        settings = self.settings
        timeout = None if "timeout_secs" in settings.chosen else case.timeout
        max_turns = None if "max_agent_turns" in settings.chosen else case.max_turns
        rounds = settings.max_agent_turns
        if case.is_trigger_only and "max_agent_turns" not in settings.chosen:
            rounds = max(rounds, settings.trigger_window + 1)
        return AgentConfig(
            agent=agent,
            skills=skills,
            files=case.files,
            mocks=self._mocks(case),
            watched=bool(self._mocks(case)) or case.spy or settings.spy,
            allow=settings.allow,
            env=settings.env,
            timeout=timeout or settings.timeout_secs,
            max_turns=max_turns or rounds,
            ends_at_max_turns=bool(max_turns) and _needs_no_answer(case),
            max_cost=settings.max_cost_usd and settings.max_cost_usd - (self.spent.cost_usd or 0),
            cancel=self.cancel,
            setup=case.setup,
            instructions=case.instructions,
            variables=dict(case.env),
            globs=case.globs,
        )

    def run(
        self,
        case: AgentCase,
        agent: AgentSpec,
        skill: Bundle | None,
        others: Sequence[Bundle] = (),
        listener: Listener | None = None,
    ) -> Run:
        """Run a case with `skill` installed beside `others`. An error is recorded, not raised.

        The skills that it invokes come with it, unless all that matters is which one is chosen.
        """
        run = Run()
        if skill and case.invoked:
            skill = callable_by_name(skill, agent.name)
        own = [] if not skill else [skill] if case.is_trigger_only else [*skill.invoked, skill]
        skills = list({bundle.name: bundle for bundle in (*others, *own)}.values())
        with self._recording_errors(run, agent):
            if error := self.refusal(case, agent):
                raise error
            self._check_can_start(agent)
            if case.user or judge_calls(case.checks):
                self._check_judge(agent)
            with Conversation(self.config(case, agent, skills), listener) as conversation:
                if not case.is_trigger_only:
                    conversation.raw.left_out = list(_left_out(own, conversation.adapter.left_out))
                try:
                    invoke = skill if case.invoked else None
                    conversation.say(_prompt(case), invoke, partial(self.stop_reason, case))
                    for message in case.follow_ups:
                        conversation.say(message)
                    if case.user:
                        self._simulate_user(conversation, case.user, run, agent)
                finally:
                    run.transcript = conversation.transcript
                    self._charge(run.transcript.usage)
                    files = conversation.files()
                    run.files = files.redacted(conversation.redactor)
                    for text in (*run.transcript.left_out, *dropped_commands(run.transcript.calls)):
                        warn(text)
                shown = self._context(run, case, skill)
                raw = replace(shown, transcript=conversation.raw, files=files)
                run.had_secrets = (raw.transcript, raw.files) != (run.transcript, run.files)
                self._score_live(run, case, conversation, raw)
        if run.error and run.error.kind in ("limit", "timeout"):
            run.error.remedy = " ".join([run.error.remedy, *self.hints(run, case, skill)])
        return run

    def hints(self, run: Run, case: AgentCase, skill: Bundle | None) -> list[str]:
        """What the terms of a run may have to do with its failure."""
        return hints(run.transcript, case, skill, self.settings.allow) if run.transcript else []

    def _score_live(self, run: Run, case: AgentCase, chat: Conversation, raw: RunContext) -> None:
        for check in case.checks:
            if isinstance(check, Checker):
                digest = check_digest(check)
                finished = chat.run_checker(check.command, raw.answer)
                run.live_scores[digest] = checker_score(check, finished)
            elif run.had_secrets and isinstance(check, _SEARCHES):
                # Evidence from the raw run could hold a piece of a key, so none of it is kept.
                score = score_check(check, raw)
                shown = score_check(
                    check, replace(raw, transcript=chat.transcript, files=run.files)
                )
                if score.passed != shown.passed:
                    shown = replace(score, details=("A key, which is hidden here, decides this",))
                run.live_scores[check_digest(check)] = shown

    def grade(self, run: Run, case: AgentCase, agent: AgentSpec, skill: Bundle | None) -> None:
        """Grade a run that has a whole transcript. A `skill` that was invoked must have loaded.

        The judge is asked last, so a check that cannot be decided costs nothing. Such a check
        takes no other's verdict with it.
        """
        context = self._context(run, case, skill)

        def ask(
            record: JudgeRecord, criteria: Sequence[Criterion]
        ) -> Sequence[Verdict | AgentError]:
            try:
                with self.judge(agent, run) as judge:
                    return judge.grade(record, criteria, case.purpose)
            except AgentError as error:
                return [error] * len(criteria)

        criteria = [check for check in case.checks if isinstance(check, Criterion)]
        free = _free_scores(case.checks, run, context)
        judged: Mapping[Criterion, Score | AgentError]
        if error := next((found for found in free if isinstance(found, AgentError)), None):
            judged = dict.fromkeys(criteria, error)
        else:
            judged = score_criteria(criteria, context, ask)
        remaining = iter(free)
        scores = []
        for check in case.checks:
            found = judged[check] if isinstance(check, Criterion) else next(remaining)
            if isinstance(found, AgentError):
                self._record(found, run, agent)
                found = Score("error", details=(f"No verdict: {found}",), label=check.label)
            scores.append(found)
        if skill and case.invoked:
            loaded = score_check(Loads((skill.name,)), context)
            scores.append(replace(loaded, is_precondition=True))
        more = self.hints(run, case, skill)
        run.scores = [
            replace(score, details=(*score.details, *more)) if score.status == "fail" else score
            for score in scores
        ]

    def can_grade(self, run: Run, case: AgentCase, skill: Bundle | None) -> bool:
        """Whether a stored run has all that the case's checks look at. No judge is asked."""
        context = self._context(run, case, skill)
        found = _free_scores(case.checks, run, context)
        try:
            judge_records([c for c in case.checks if isinstance(c, Criterion)], context)
        except AgentError as error:
            found.append(error)
        return not any(isinstance(error, AgentError) and error.kind == "unseen" for error in found)

    def judge_answer(self, criteria: Sequence[str], prompt: str, answer: str) -> Run:
        """A run that has a score for each statement about an answer that is at hand."""
        run = Run(Transcript("", steps=[Message("user", prompt), Message("assistant", answer)]))
        case = AgentCase("", prompt, tuple(map(Criterion, criteria)))
        self.grade(run, case, self.settings.agents[0], skill=None)
        return run

    @contextmanager
    def judge(self, agent: AgentSpec, run: Run) -> Iterator[Judge]:
        """The judge for this agent. What it costs is put down to `run`."""
        self._check_can_start(agent)
        judge = make_judge(self.settings, agent, self.cancel)
        try:
            yield judge
        finally:
            run.judging += judge.usage
            run.judge_replies += judge.replies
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
                for verdict in judge.grade(JudgeRecord(chat.transcript), done) if done else ():
                    if isinstance(verdict, AgentError):
                        raise verdict
                    if verdict.value:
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
            self._record(error, run, agent)

    def _record(self, error: AgentError, run: Run, agent: AgentSpec) -> None:
        run.error = run.error or error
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


def _free_scores(
    checks: Sequence[Check], run: Run, context: RunContext
) -> list[Score | AgentError]:
    """For each check that needs no judge its score, or why the run does not show it."""
    scores: list[Score | AgentError] = []
    for check in (check for check in checks if not isinstance(check, Criterion)):
        live = run.live_scores.get(check_digest(check)) if run.live_scores else None
        try:
            if not live and run.had_secrets and isinstance(check, _SEARCHES):
                raise not_stored("a key that was hidden, which a new check might have found")
            scores.append(replace(live, label=check.label) if live else score_check(check, context))
        except AgentError as error:
            scores.append(error)
    return scores


def _left_out(skills: Sequence[Bundle], reasons: Mapping[str, Mapping[str, str]]) -> Iterator[str]:
    """A sentence for each skill and reason, on the files that it links to and that are absent."""
    for skill in skills:
        own = reasons.get(skill.name, {})
        for reason in dict.fromkeys(own.values()):
            names = listed([code(name) for name in own if own[name] == reason], most=3)
            yield f"{code(skill.name)} links to what is not installed, since {reason}: {names}."


def _prompt(case: AgentCase) -> str:
    unnamed = [file.path for file in case.files if file.path not in case.prompt]
    note = (
        f"\n\nInput files: {listed(unnamed, most=20)}" if unnamed and not case.is_verbatim else ""
    )
    return case.prompt + note


def _needs_no_answer(case: AgentCase) -> bool:
    """Whether a run that was ended before its answer shows all that the checks look at."""
    kinds = (Loads, ToolFlow, ToolUse, ToolOrder, Called, FileExists)
    is_one_turn = not (case.user or case.follow_ups)
    return is_one_turn and all(isinstance(check, kinds) for check in case.checks)


def stop_reason(case: AgentCase, transcript: Transcript, window: int = TRIGGER_WINDOW) -> str:
    """Why a case need go no further, if that is so. A trigger has a `window` of rounds."""
    if case.max_turns and transcript.stopped == at_turn_limit(case.max_turns):
        return transcript.stopped if _needs_no_answer(case) else ""
    if not case.is_trigger_only or case.user or case.follow_ups:
        return ""
    loads = [check for check in case.checks if isinstance(check, Loads)]
    seen = [check for check in loads if set(check.skills).intersection(transcript.skills)]
    # Our trigger cases ask which skill comes first. Other runners' ask about the whole run.
    awaited = [check for check in loads if check.expected or case.is_verbatim]
    if any(not check.expected for check in seen) or (seen and set(awaited) <= set(seen)):
        return "a skill that the case names was loaded"
    if not transcript.sees_tools:
        return "the agent has said which skill it would load"
    # A round is known to be over once the next has begun. Release 0.1.0 stored no rounds.
    has_begun_next = any(call.round for call in transcript.calls)
    is_past_window = transcript.rounds >= (window + 1 if has_begun_next else window)
    if is_past_window and not case.max_turns:
        return f"{count(window, 'round')} of tool calls did not load it"
    return ""
