"""The scorers of a routing case. Accuracy decides it, and the other two only inform."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from skill_evals.model.score import Score
from skill_evals.util.text import code, listed

if TYPE_CHECKING:
    from skill_evals.model.routing_results import TriggerCaseResult
    from skill_evals.routing.assertions import ResolvedCase
    from skill_evals.routing.scorer.model import Ranking


class RoutedPrompt(NamedTuple):
    """What the router made of a case's prompt."""

    ranking: Ranking
    result: TriggerCaseResult


def score_accuracy(case: ResolvedCase, routed: RoutedPrompt) -> Score:
    """Whether an expected skill wins the prompt."""
    result = routed.result
    expected = listed([code(name) for name, _ in case.trigger], "or") or "no skill"
    winner = f"{code(result.winner)} wins with {result.score:.2f}" if result.winner else "none wins"
    return Score.from_failures(
        [] if result.passed else [f"{expected} should have this prompt, and {winner}"]
    )


def score_precision(case: ResolvedCase, routed: RoutedPrompt) -> Score | None:
    """Whether a confident winner is an expected skill."""
    if not routed.ranking.confident:
        return None
    return Score("skip", float(routed.ranking.winner in case.query.wanted))


def score_recall(case: ResolvedCase, routed: RoutedPrompt) -> Score | None:
    """The share of the expected skills that are first in the ranking."""
    if not case.trigger:
        return None
    first = set(routed.ranking.top[: len(case.trigger)])
    found = sum(not first.isdisjoint(entries) for _, entries in case.trigger)
    return Score("skip", found / len(case.trigger))
