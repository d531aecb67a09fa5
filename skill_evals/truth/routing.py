"""The routing cases of `.test/skills/_routing`, put to the router."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from skill_evals.model.score import Score
from skill_evals.truth.results import CaseResult
from skill_evals.truth.scoring import registry
from skill_evals.truth.scoring.routing import RoutedPrompt
from skill_evals.truth.store.layout import ROUTING, TruthLayout
from skill_evals.util.paths import display

if TYPE_CHECKING:
    from skill_evals.routing.assertions import ResolvedCase
    from skill_evals.routing.catalog import RoutingCatalog
    from skill_evals.routing.scorer.model import Ranking


class Routed(NamedTuple):
    """The cases, and why there are none."""

    cases: tuple[CaseResult, ...] = ()
    reason: str = ""


def route(layout: TruthLayout) -> Routed:
    """Every case for `_routing`. For a skill, those that expect it or that it steals."""
    path, is_all = TruthLayout(layout.root, ROUTING).file("ground_truth"), layout.name == ROUTING
    if not is_all and not os.path.exists(path):
        return Routed(reason=f"there is no {display(path, layout.root)}")
    selection = layout.selection
    if selection is None or not (is_all or selection.catalog.named(layout.name)):
        return Routed(reason="routing needs the skills themselves, which are not in this project")
    from skill_evals.routing.assertions import resolve_case
    from skill_evals.routing.catalog import RoutingCatalog
    from skill_evals.suites.binding import bind
    from skill_evals.suites.loading import read_named_suite

    suite = read_named_suite(path)
    bound, problems = bind(suite, selection.catalog)
    routing_catalog = RoutingCatalog(selection.catalog, selection.settings)
    own = {routing_catalog.position[skill] for skill in selection.catalog.named(layout.name)}
    trials = [resolve_case(case, routing_catalog) for case in bound]
    cases = []
    for tried, ranking in zip(
        trials, routing_catalog.router.rank([t.query for t in trials]), strict=True
    ):
        result = _result(tried, ranking, routing_catalog, is_all)
        is_stolen = not result.passed and ranking.confident and ranking.winner in own
        if is_all or is_stolen or not own.isdisjoint(tried.query.wanted):
            cases.append(result)
    for problem in suite.problems:
        scores = {
            registry.CASE: Score.broken(f"{problem.located(path)}. {problem.fix}", bad_input=True)
        }
        cases.append(CaseResult(f"line {problem.at.line}", "", path, problem.at.line, scores))
    # The rest name a skill that is not in this project, so nothing can be said of them.
    unknown = {p.at: f"{p.message}. {p.fix}" for p in problems if p not in suite.problems}
    for case in suite.cases:
        reasons = [unknown[mention.at] for mention in case.trigger if mention.at in unknown]
        if reasons and (is_all or layout.name in (mention.name for mention in case.trigger)):
            scores = {registry.CASE: Score.unchecked(*reasons)}
            cases.append(CaseResult(case.id, case.prompt, path, case.at.line, scores))
    cases.sort(key=lambda case: case.line)
    return Routed(tuple(cases), "no routing case expects this skill")


def _result(
    tried: ResolvedCase, ranking: Ranking, routing_catalog: RoutingCatalog, in_full: bool
) -> CaseResult:
    from skill_evals.routing.assertions import score_case

    routed = RoutedPrompt(ranking, score_case(tried, ranking, routing_catalog, "ranking"))
    scorers = registry.ROUTING_SCORERS if in_full else registry.ROUTING_SCORERS[:1]
    scores = {s.metric: score for s in scorers if (score := s.score(tried, routed))}
    case = tried.case
    return CaseResult(case.id, case.prompt, case.path, case.at.line, scores)
