"""The one path of every case: get the answer, execute its code, and score it."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from threading import Event

from skill_evals.harness.scorers.tools import common_tool_name
from skill_evals.harness.transcript import Usage
from skill_evals.model.score import Score
from skill_evals.model.tools import NAMES, misspelt_tool
from skill_evals.suites.agent_case import AgentCase
from skill_evals.truth.context import FALLBACK_WARNING, CLIContext, jobs_of
from skill_evals.truth.databricks.execution import execution_score
from skill_evals.truth.results import CaseResult
from skill_evals.truth.scoring import registry
from skill_evals.truth.scoring.inputs import Answer, Expectations
from skill_evals.truth.scoring.traces import score_trace
from skill_evals.truth.session import Attempt, ExecutionSession
from skill_evals.truth.snippets.blocks import read_blocks
from skill_evals.truth.store.cases import TruthCase
from skill_evals.truth.store.layout import TruthLayout
from skill_evals.truth.store.manifest import Manifest, with_manifest
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import is_within
from skill_evals.util.text import code, count, fenced, listed
from skill_evals.util.threads import run_in_threads

_LANGUAGES = {".py": "python", ".sql": "sql", ".yaml": "yaml", ".yml": "yaml", ".json": "json"}
_MAX_FILE_CHARS = 200_000


class CaseEvaluator:
    """Runs cases as a context says. Making one fails if its workspace, agent or judge is unusable.

    `agent` is the label of the one that writes fresh answers, or None in a replay.
    """

    def __init__(self, layout: TruthLayout, context: CLIContext, manifest: Manifest) -> None:
        if context.root is None and not is_within(os.getcwd(), layout.root):
            context = replace(context, root=layout.root)  # a skill's own project has its settings
        self._context = context
        self._manifest = manifest
        self._cancel = Event()
        self._warnings: list[str] = []
        self._unscored: list[str] = []
        self._has_judge = False
        self.agent: str | None = None
        if (context.agent or context.judge) and context.mode == "dry_run":
            self._warnings.append("A dry run calls no agent and no judge.")
        elif context.agent or context.judge:
            self._start_engine(layout)
        self.session = ExecutionSession(context, layout.root, self._cancel)

    @property
    def warnings(self) -> list[str]:
        """What the user must know beside the scores."""
        unscored = [
            f"{count(number, 'block')} had no syntax check, since {code(name)} is off."
            for name, number in sorted(Counter(self._unscored).items())
        ]
        fell_back = [FALLBACK_WARNING] if self.session.fell_back else []
        left_behind = self.session.left_behind
        return [*fell_back, *left_behind, *self._warnings, *self._manifest.warnings, *unscored]

    @property
    def usage(self) -> Usage:
        """What the agent and the judge have cost."""
        return self._engine.spent if self.agent or self._has_judge else Usage()

    def run(self, cases: Sequence[TruthCase]) -> list[CaseResult]:
        """A result for each case, whatever becomes of the others."""
        self._warnings += _unchecked(cases, self._manifest)
        is_remote = self.session.mode == "databricks" or self.agent or self._has_judge
        jobs = jobs_of(self._context) if is_remote else 1
        try:
            return run_in_threads(self._case, cases, jobs, self._cancel)
        except KeyboardInterrupt:
            self.session.close()
            for warning in self.session.left_behind:
                self._context._warn(warning)
            raise
        finally:
            self.session.close()

    def _start_engine(self, layout: TruthLayout) -> None:
        from skill_evals.harness.bundle import find_bundle
        from skill_evals.harness.engine import Engine
        from skill_evals.harness.transcript_files import TranscriptFolder

        self._engine = Engine(self._context.run_settings(), self._cancel)
        self._has_judge = bool(self._context.judge)
        if self._context.agent:
            agent, *others = self._engine.settings.agents
            if others:
                remedy = "Give one `--agent` and one `--model`."
                raise UsageError("ground truth takes its answers from one agent", remedy)
            skill = layout.skill(self._manifest.source_path)
            self._skill = find_bundle(skill.folder if skill else layout.name)
            if skill and skill.problem:
                self._warnings.append(f"{skill.problem.located(skill.path)}. {skill.problem.fix}")
            self.agent = "/".join(filter(None, (agent.name, agent.model)))
            path = self._engine.settings.transcripts
            self._transcripts = TranscriptFolder(path) if path else None

    def _case(self, case: TruthCase) -> CaseResult:
        if case.problems:
            return _without_scores(case, Score.error(*case.problems, bad_input=True))
        if self.agent is None:
            if case.response is not None:
                return self._scored(case, Answer(case.prompt, case.response), replies=[])
            return _without_scores(
                case, Score.skipped("it has no stored answer, so it needs `--agent`")
            )
        if self.session.outage:  # an answer now would be paid for in vain
            return _without_scores(case, Score.error(str(self.session.outage)))
        return self._fresh(case)

    def _fresh(self, case: TruthCase) -> CaseResult:
        """The result of the agent's own answer, with the skill called by name."""
        from skill_evals.harness.requirements import tool_refusal

        settings = self._engine.settings
        required = with_manifest(case.expectations, self._manifest).trace.get("required_tools")
        known = [tool for tool in required or () if common_tool_name(tool) in NAMES]
        is_watched = bool(settings.mocks) or settings.spy
        if error := tool_refusal(known, settings.agents[0], settings.allow, is_watched):
            return _without_scores(case, Score.error(str(error), bad_input=True))
        asked = AgentCase(case.id, case.prompt, (), invoked=True)
        run = self._engine.run(asked, settings.agents[0], self._skill)
        if run.error or not run.transcript:
            result = _without_scores(case, Score.error(str(run.error)))
        else:
            reply = run.transcript.answer
            text = "\n\n".join([reply, *self._code_files(run.outputs, reply)])
            answer = Answer(case.prompt, text, transcript=run.transcript, files=list(run.outputs))
            result = self._scored(case, answer, run.judge_replies)
        if result.status == "fail":
            result = replace(result, hints=tuple(self._engine.hints(run, asked, self._skill)))
        if self._transcripts and run.transcript:
            path = self._transcripts.keep(case.id, run.transcript, run.judge_replies)
            result = replace(result, transcript_path=path)
        return result

    def _code_files(self, outputs: Mapping[str, bytes], reply: str) -> Iterator[str]:
        """The agent's code files as Markdown: it often puts code in a file and only mentions it."""
        for path, data in sorted(outputs.items()):
            language = _LANGUAGES.get(os.path.splitext(path)[1].lower())
            text = data.decode("utf-8", "replace")
            if language and len(text) > _MAX_FILE_CHARS:
                cause = f"it has more than {_MAX_FILE_CHARS:,} characters"
                self._warnings.append(f"The agent's file {code(path)} was not checked: {cause}.")
            elif language and text.strip() not in reply:
                yield f"The file {code(path, 200)}:\n\n{fenced(text, language)}"

    def _scored(self, case: TruthCase, answer: Answer, replies: list[str]) -> CaseResult:
        """The answer's scores. What the judge says of it is added to `replies`."""

        def judge(criteria: Sequence[str], prompt: str, text: str) -> Sequence[Score]:
            judged = self._engine.judge_answer(criteria, prompt, text)
            replies.extend(judged.judge_replies)
            return judged.scores or []

        blocks = read_blocks(answer.text)
        attempt = self.session.execute(blocks, case.fixtures)
        ran = [block for block, done in attempt.results.items() if done.success]
        answer = replace(answer, blocks=blocks, ran=ran, judge=judge if self._has_judge else None)
        expected = with_manifest(case.expectations, self._manifest)
        scores = self._apply(registry.ANSWER_SCORERS, expected, answer)
        scores = {"syntax_valid": _all_syntax(scores), **scores}
        scores["execution_success"] = self._execution(attempt)
        if trace := score_trace(expected, answer):
            scores[registry.TRACE] = trace
        if not self._cancel.is_set():
            scores |= self._apply(registry.JUDGES, expected, answer)
        wanted = (f"{b.language}_syntax" for b in blocks if b.language in ("python", "sql"))
        self._unscored.extend([name for name in wanted if not self._manifest.uses(name)])
        return CaseResult(
            id=case.id,
            prompt=case.prompt,
            path=case.path,
            line=case.line,
            scores=scores,
            response=answer.text,
            executions=tuple(attempt.results.values()),
            sent=tuple(attempt.sent),
            notes=tuple(attempt.notes),
        )

    def _apply(
        self, scorers: Sequence[registry.AnswerScorer], expected: Expectations, answer: Answer
    ) -> dict[str, Score]:
        """The scores of those that are on. One that crashes takes no other score with it."""
        scores = {}
        for scorer in scorers:
            if not self._manifest.uses(scorer.metric):
                continue
            try:
                score = scorer.score(expected, answer)
            except Exception as error:
                score = Score.error(f"the scorer crashed: {type(error).__name__}: {error}")
            if score:
                scores[scorer.metric] = replace(score, label=scorer.metric)
        return scores

    def _execution(self, attempt: Attempt) -> Score:
        if attempt.failure:
            bad_input = isinstance(attempt.failure, UsageError)
            return Score.error(str(attempt.failure), bad_input=bad_input)
        if self.session.mode != "databricks":
            return Score.skipped()
        return execution_score(list(attempt.results.values()))


def _without_scores(case: TruthCase, score: Score) -> CaseResult:
    return CaseResult(case.id, case.prompt, case.path, case.line, {registry.CASE: score})


def _all_syntax(scores: Mapping[str, Score]) -> Score:
    statuses = {scores[name].status for name in registry.SYNTAX if name in scores}
    if "error" in statuses:
        return Score.error()
    if "fail" in statuses:
        return Score("fail", 0.0)
    return Score.from_failures([]) if "pass" in statuses else Score.skipped()


def _unchecked(cases: Sequence[TruthCase], manifest: Manifest) -> Iterator[str]:
    """A warning for each kind of expectation that cases have and that could never fail."""
    kinds: dict[str, tuple[str, Callable[[Expectations], object]]] = {
        "facts": ("expected_facts_present", lambda e: e.facts or e.absent),
        "patterns": ("pattern_adherence", lambda e: e.patterns),
        "guidelines": ("guidelines_from_expectations", lambda e: e.guidelines),
    }
    for kind, (scorer, of) in kinds.items():
        ids = [code(case.id) for case in cases if of(case.expectations)]
        if ids and not manifest.uses(registry.SCORERS[scorer].metric):
            yield f"The {kind} of {listed(ids, most=4)} were not checked, since `{scorer}` is off."
    traces = (manifest.trace, *(case.expectations.trace for case in cases))
    keys = ("required_tools", "banned_tools", "tool_limits")
    for tool in sorted({tool for trace in traces for key in keys for tool in trace.get(key) or ()}):
        if meant := misspelt_tool(tool):
            yield f"`trace_expectations` names no tool by {code(tool)}. Did you mean `{meant}`?"
