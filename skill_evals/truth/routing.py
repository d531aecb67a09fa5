"""Scoring the routing cases of `.test/skills/_routing` with the router."""

import os
from typing import NamedTuple

from skill_evals.model.score import Score
from skill_evals.truth.results import CaseResult
from skill_evals.truth.scoring import registry
from skill_evals.truth.scoring.routing import RoutedPrompt
from skill_evals.truth.store.layout import ROUTING, TruthLayout
from skill_evals.truth.store.manifest_checks import misnamed_files
from skill_evals.util.paths import display


class RoutingRun(NamedTuple):
    """The routing cases' results. `reason` says why there are none, if so."""

    cases: tuple[CaseResult, ...] = ()
    reason: str = ""
    warnings: tuple[str, ...] = ()


def route(layout: TruthLayout) -> RoutingRun:
    """Every case for `_routing`. For a skill, those that expect it or that it steals."""
    path = TruthLayout(layout.root, ROUTING).file("ground_truth")
    is_all = layout.name == ROUTING
    if not is_all and not os.path.lexists(path):
        misnamed = tuple(misnamed_files(TruthLayout(layout.root, ROUTING)))
        return RoutingRun(reason=f"there is no {display(path, layout.root)}", warnings=misnamed)
    selection = layout.selection
    if selection is None or not (is_all or selection.catalog.named(layout.name)):
        reason = "routing needs the skills themselves, which are not in this project"
        return RoutingRun(reason=reason)
    from skill_evals.check.unread import unreadable_files
    from skill_evals.routing.assertions import resolve_case, score_case
    from skill_evals.routing.catalog import RoutingCatalog
    from skill_evals.suites.binding import bind
    from skill_evals.suites.loading import read_found_suite

    suite = read_found_suite(selection.finder.tree, path)
    assert suite is not None  # the format claims any file in this place
    warnings = [f"{problem.located(path)}. {problem.fix}" for problem in suite.unread]
    for finding in unreadable_files(selection, selection.catalog.skills):
        warnings.append(f"{finding.location}: {finding.message}. {finding.fix}")
    bound, problems = bind(suite, selection.catalog)
    catalog = RoutingCatalog(selection.catalog, selection.settings)
    own = {catalog.position[skill] for skill in selection.catalog.named(layout.name)}
    scorers = registry.ROUTING_SCORERS if is_all else registry.ROUTING_SCORERS[:1]
    resolved = [resolve_case(case, catalog) for case in bound]
    rankings = catalog.router.rank([entry.query for entry in resolved])
    cases = []
    for entry, ranking in zip(resolved, rankings, strict=True):
        routed = RoutedPrompt(ranking, score_case(entry, ranking, catalog, "ranking"))
        is_stolen = not routed.result.passed and ranking.confident and ranking.winner in own
        if is_all or is_stolen or not own.isdisjoint(entry.query.wanted):
            scores = {s.metric: score for s in scorers if (score := s.score(entry, routed))}
            case = entry.case
            cases.append(CaseResult(case.id, case.prompt, case.path, case.at.line, scores))
    for problem in suite.problems:
        message = f"{problem.located(path)}. {problem.fix}"
        scores = {registry.CASE: Score.error(message, bad_input=True)}
        cases.append(CaseResult(f"line {problem.at.line}", "", path, problem.at.line, scores))
    # The rest name a skill that is not in this project, so nothing can be said of them.
    unknown = {p.at: f"{p.message}. {p.fix}" for p in problems if p not in suite.problems}
    for case in suite.cases:
        reasons = [unknown[mention.at] for mention in case.trigger if mention.at in unknown]
        if reasons and (is_all or layout.name in (mention.name for mention in case.trigger)):
            scores = {registry.CASE: Score.skipped(*reasons)}
            cases.append(CaseResult(case.id, case.prompt, path, case.at.line, scores))
    cases.sort(key=lambda case: case.line)
    return RoutingRun(tuple(cases), "no routing case expects this skill", tuple(warnings))
