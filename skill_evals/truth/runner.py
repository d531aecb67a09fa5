"""The one path of every run: get the answer, execute it, score it, and apply the gates."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from threading import Event

from skill_evals.truth import extra
from skill_evals.truth.context import FELL_BACK, Attempt, CLIContext, ExecutionSession
from skill_evals.truth.databricks.execution import execution_score
from skill_evals.truth.models import Models
from skill_evals.truth.results import CaseResult, Evaluation, Score
from skill_evals.truth.routing import Routed, route
from skill_evals.truth.scoring import registry
from skill_evals.truth.scoring.answers import score_answer
from skill_evals.truth.scoring.gates import gates_of, metrics_of
from skill_evals.truth.scoring.judged import NO_JUDGE, judge_answer
from skill_evals.truth.scoring.traces import Answer, check_trace
from skill_evals.truth.snippets.blocks import read_blocks
from skill_evals.truth.store.cases import TruthCase, choose, load_cases
from skill_evals.truth.store.layout import ROUTING, TruthLayout
from skill_evals.truth.store.manifest import Manifest, load_manifest
from skill_evals.truth.workers import side_by_side
from skill_evals.util.errors import SkillEvalsError, UsageError
from skill_evals.util.progress import set_progress
from skill_evals.util.text import code, count

_NO_EXECUTION = {"local": "local mode runs no code", "dry_run": "a dry run runs no code"}


def evaluate(
    layout: TruthLayout, context: CLIContext, ids: Sequence[str] = (), tags: Sequence[str] = ()
) -> Evaluation:
    """Score a skill's cases, or with `_routing` the routing cases."""
    manifest = load_manifest(layout)
    if layout.name == ROUTING:
        return _evaluate_routing(layout, context, manifest, bool(ids or tags))
    extra.require(*extra.SCORING)
    cases = choose(load_cases(layout), ids, tags)
    runner = CaseEvaluator(layout, context, manifest)
    set_progress("routing")
    routed = Routed(reason="only some cases were chosen") if ids or tags else route(layout)
    results, session = runner.run(cases), runner.session
    reasons = {
        "routing_accuracy": routed.reason,
        "execution_success": _NO_EXECUTION.get(session.mode, "no case has code that can be run"),
        **dict.fromkeys(("safety", "guidelines", "default_guidelines"), NO_JUDGE),
        registry.TRACE: "a replay has no transcript",
    }
    for name in ("pattern_adherence", "no_hallucinated_apis", "expected_facts", *registry.SYNTAX):
        reasons |= {} if manifest.uses(name) else {name: "its scorer is off in the manifest"}
    warnings = [*runner.warnings, *(w for case in cases for w in case.warnings)]
    return Evaluation(
        layout.name,
        session.mode,
        runner.models.agent,
        tuple(results),
        routed.cases,
        metrics_of([*results, *routed.cases]),
        gates_of([*results, *routed.cases], manifest.gates, reasons),
        tuple(warnings),
        session.fell_back,
        layout.root,
        manifest.path,
    )


def _evaluate_routing(
    layout: TruthLayout, context: CLIContext, manifest: Manifest, is_filtered: bool
) -> Evaluation:
    if is_filtered or context.agent:
        remedy = "Leave out `--case`, `--tag` and `--agent`."
        raise UsageError(f"{code(ROUTING)} is run whole, by the router", remedy)
    routed = route(layout)
    if layout.selection is None:
        raise UsageError(routed.reason, "Give the project's top with `--root`.")
    minimums = {name: value for name, value in manifest.gates.items() if name.startswith("routing")}
    return Evaluation(
        ROUTING,
        "local",
        None,
        routed.cases,
        (),
        metrics_of(routed.cases),
        gates_of(routed.cases, minimums, {}),
        manifest.warnings,
        root=layout.root,
        manifest=manifest.path,
    )


class CaseEvaluator:
    """Fails at once if the workspace, the agent or the judge cannot be used."""

    def __init__(self, layout: TruthLayout, context: CLIContext, manifest: Manifest) -> None:
        self.manifest = manifest
        stop = Event()
        self.models = Models(layout, context, manifest, stop)
        self.session = ExecutionSession(context, layout.root, stop)
        self._workers = context.jobs
        self._unscored: list[str] = []

    @property
    def warnings(self) -> list[str]:
        """What the user must know beside the scores."""
        unscored = [
            f"{count(number, 'block')} had no syntax check, since {code(name)} is off."
            for name, number in sorted(Counter(self._unscored).items())
        ]
        loud = [FELL_BACK] * self.session.fell_back + self.session.left_behind
        return [*loud, *self.models.warnings, *self.manifest.warnings, *unscored]

    def run(self, cases: Sequence[TruthCase]) -> list[CaseResult]:
        """A result for each case, whatever becomes of the others."""
        session = self.session
        is_remote = session.mode == "databricks" or self.models.agent or self.models.judge
        try:
            workers = self._workers if is_remote else 1
            return side_by_side(self._case, cases, workers, session.stop, "running cases")
        except KeyboardInterrupt as interrupt:
            session.close()
            interrupt.args = tuple(session.left_behind)  # there will be no report to say so
            raise
        finally:
            session.close()

    def _case(self, case: TruthCase) -> CaseResult:
        def without_scores(score: Score) -> CaseResult:
            return CaseResult(case.id, case.prompt, case.path, case.line, {registry.CASE: score})

        if case.problems:
            return without_scores(Score.broken(*case.problems, bad_input=True))
        if self.session.outage and self.models.agent:  # an answer now would be paid for in vain
            return without_scores(Score.broken(str(self.session.outage)))
        try:
            fresh = self.models.answer(case.prompt)
        except SkillEvalsError as error:
            return without_scores(Score.broken(str(error)))
        text = fresh.text if fresh else case.response
        if text is None:
            return without_scores(Score.unchecked("it has no stored answer, so it needs `--agent`"))
        return self._scored(case, text, fresh)

    def _scored(self, case: TruthCase, text: str, fresh: Answer | None) -> CaseResult:
        manifest, blocks = self.manifest, read_blocks(text)
        attempt = self.session.execute(blocks, case.fixtures)
        ran = [block for block, done in attempt.results.items() if done.success]
        scores = score_answer(text, blocks, case.expectations, manifest, ran)
        scores["execution_success"] = self._execution(attempt)
        if fresh:
            scores[registry.TRACE] = check_trace(
                fresh, {**manifest.trace, **case.expectations.trace}
            )
        if not self.session.stop.is_set():
            scores |= judge_answer(
                self.models.judge, case.prompt, text, case.expectations, manifest
            )
        wanted = (f"{b.language}_syntax" for b in blocks if b.language in ("python", "sql"))
        self._unscored.extend([name for name in wanted if not manifest.uses(name)])
        return CaseResult(
            case.id,
            case.prompt,
            case.path,
            case.line,
            scores,
            text,
            tuple(attempt.results.values()),
            tuple(attempt.sent),
            tuple(attempt.notes),
        )

    def _execution(self, attempt: Attempt) -> Score:
        if attempt.failure:
            is_ours = isinstance(attempt.failure, UsageError)
            return Score.broken(str(attempt.failure), bad_input=is_ours)
        if self.session.mode != "databricks":
            return Score.unchecked()
        return execution_score(list(attempt.results.values()))
