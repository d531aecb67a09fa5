"""A run of a skill's cases, with its metrics and gates."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from skill_evals.model.score import Score, Status
from skill_evals.suites.selection import case_filter
from skill_evals.truth import extra
from skill_evals.truth.context import CLIContext
from skill_evals.truth.evaluator import CaseEvaluator
from skill_evals.truth.results import CaseResult, Evaluation, Gate
from skill_evals.truth.routing import RoutingRun, route
from skill_evals.truth.scoring import registry
from skill_evals.truth.scoring.judged import NO_JUDGE
from skill_evals.truth.store.cases import load_cases
from skill_evals.truth.store.layout import ROUTING, TruthLayout
from skill_evals.truth.store.manifest import Manifest, load_manifest
from skill_evals.util.errors import UsageError
from skill_evals.util.progress import set_progress
from skill_evals.util.text import code

_NO_EXECUTION = {"local": "local mode runs no code", "dry_run": "a dry run runs no code"}
# `syntax_valid` and `routing_accuracy` stand for these.
_COVERED = (*registry.SYNTAX, "routing_precision", "routing_recall")
_ROUNDING = 1e-9


def evaluate(
    layout: TruthLayout, context: CLIContext, ids: Sequence[str] = (), tags: Sequence[str] = ()
) -> Evaluation:
    """Score a skill's cases, or with `_routing` the routing cases."""
    manifest = load_manifest(layout)
    if layout.name == ROUTING:
        if ids or tags or context.agent:
            remedy = "Leave out `--case`, `--tag` and `--agent`."
            raise UsageError(f"{code(ROUTING)} is run whole, by the router", remedy)
        return _evaluate_routing(layout, manifest)
    extra.require(extra.SCORING)
    stored = load_cases(layout)
    cases = list(filter(case_filter(stored, ids, tags), stored))
    evaluator = CaseEvaluator(layout, context, manifest)
    set_progress("routing")
    routed = RoutingRun(reason="only some cases were chosen") if ids or tags else route(layout)
    results = evaluator.run(cases)
    session = evaluator.session
    reasons = {
        "routing_accuracy": routed.reason,
        "execution_success": _NO_EXECUTION.get(session.mode, "no case has code that can be run"),
        **{judge.metric: NO_JUDGE for judge in registry.JUDGES},
        registry.TRACE: "a replay has no transcript",
    }
    for scorer in registry.ANSWER_SCORERS:
        if not manifest.uses(scorer.metric):
            reasons[scorer.metric] = "its scorer is off in the manifest"
    warnings = [*evaluator.warnings, *(w for case in cases for w in case.warnings)]
    warnings += routed.warnings
    return Evaluation(
        skill=layout.name,
        mode=session.mode,
        agent=evaluator.agent,
        cases=tuple(results),
        routing=routed.cases,
        metrics=_metrics([*results, *routed.cases]),
        gates=_gates([*results, *routed.cases], manifest.gates, reasons),
        warnings=tuple(dict.fromkeys(warnings)),
        fell_back=session.fell_back,
        usage=evaluator.usage,
        root=layout.root,
        manifest=manifest.path,
    )


def _evaluate_routing(layout: TruthLayout, manifest: Manifest) -> Evaluation:
    routed = route(layout)
    if layout.selection is None:
        raise UsageError(routed.reason, "Give the project's top with `--root`.")
    return Evaluation(
        skill=ROUTING,
        mode="local",
        agent=None,
        cases=routed.cases,
        routing=(),
        metrics=_metrics(routed.cases),
        gates=_gates(routed.cases, manifest.gates, reasons={}),
        warnings=manifest.warnings + routed.warnings,
        root=layout.root,
        manifest=manifest.path,
    )


def _metrics(cases: Sequence[CaseResult]) -> dict[str, float]:
    """The mean of each metric that was measured. An error counts as 0."""
    found = {name: _measured(cases, name) for name in registry.METRICS}
    return {name: round(_mean(scores), 4) for name, scores in found.items() if scores}


def _gates(
    cases: Sequence[CaseResult], minimums: Mapping[str, float], reasons: Mapping[str, str]
) -> tuple[Gate, ...]:
    """The manifest's gates. Any other metric must be perfect, so that no failure is missed."""
    ungated = [name for name in registry.METRICS if name not in minimums and name not in _COVERED]
    others = {name: 1.0 for name in ungated if _measured(cases, name)}
    gates = []
    for name, minimum in {**minimums, **others}.items():
        scores = _measured(cases, name)
        if not scores:
            reason = reasons.get(name, "no case has anything for it to check")
            gates.append(Gate(name, minimum, value=None, measured=0, status="skip", reason=reason))
            continue
        mean = _mean(scores)
        status: Status = "pass" if mean + _ROUNDING >= minimum else "fail"
        if any(score.status == "error" for score in scores):
            status = "error"
        gates.append(Gate(name, minimum, round(mean, 4), len(scores), status))
    return tuple(gates)


def _measured(cases: Sequence[CaseResult], name: str) -> list[Score]:
    scores = (case.scores.get(name) for case in cases)
    return [score for score in scores if score and score.value is not None]


def _mean(scores: Sequence[Score]) -> float:
    return fmean(score.value or 0.0 for score in scores)
