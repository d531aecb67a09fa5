"""A run of a skill's cases, with its metrics and gates."""

from collections.abc import Sequence

from skill_evals.suites.selection import case_filter
from skill_evals.truth import extra
from skill_evals.truth.context import CLIContext
from skill_evals.truth.evaluator import CaseEvaluator
from skill_evals.truth.results import Evaluation
from skill_evals.truth.routing import RoutingRun, route
from skill_evals.truth.scoring import registry
from skill_evals.truth.scoring.gates import gates_of, metrics_of
from skill_evals.truth.scoring.judged import NO_JUDGE
from skill_evals.truth.store.cases import load_cases
from skill_evals.truth.store.layout import ROUTING, TruthLayout
from skill_evals.truth.store.manifest import Manifest, load_manifest
from skill_evals.util.errors import UsageError
from skill_evals.util.progress import set_progress
from skill_evals.util.text import code

_NO_EXECUTION = {"local": "local mode runs no code", "dry_run": "a dry run runs no code"}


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
    return Evaluation(
        skill=layout.name,
        mode=session.mode,
        agent=evaluator.agent,
        cases=tuple(results),
        routing=routed.cases,
        metrics=metrics_of([*results, *routed.cases]),
        gates=gates_of([*results, *routed.cases], manifest.gates, reasons),
        warnings=tuple(warnings),
        fell_back=session.fell_back,
        root=layout.root,
        manifest=manifest.path,
    )


def _evaluate_routing(layout: TruthLayout, manifest: Manifest) -> Evaluation:
    routed = route(layout)
    if layout.selection is None:
        raise UsageError(routed.reason, "Give the project's top with `--root`.")
    minimums = {name: value for name, value in manifest.gates.items() if name.startswith("routing")}
    return Evaluation(
        skill=ROUTING,
        mode="local",
        agent=None,
        cases=routed.cases,
        routing=(),
        metrics=metrics_of(routed.cases),
        gates=gates_of(routed.cases, minimums, reasons={}),
        warnings=manifest.warnings,
        root=layout.root,
        manifest=manifest.path,
    )
