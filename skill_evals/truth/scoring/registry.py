"""The scorers that a manifest can name, and the metrics that they give.

Metrics have these fixed names, never a user's text, which MLflow would refuse.
"""

from functools import partial
from typing import Any

from skill_evals.model.score import Scorer
from skill_evals.truth.scoring import judged
from skill_evals.truth.scoring.forbidden import score_forbidden
from skill_evals.truth.scoring.inputs import Answer, Expectations
from skill_evals.truth.scoring.routing import score_accuracy, score_precision, score_recall
from skill_evals.truth.scoring.syntax import score_syntax
from skill_evals.truth.scoring.text import score_facts, score_patterns

AnswerScorer = Scorer[Expectations, Answer]
ANSWER_SCORERS: tuple[AnswerScorer, ...] = (
    Scorer("python_syntax", partial(score_syntax, "python"), "Python blocks compile"),
    Scorer("sql_syntax", partial(score_syntax, "sql"), "SQL statements parse"),
    Scorer("yaml_syntax", partial(score_syntax, "yaml"), "YAML blocks parse"),
    Scorer("json_syntax", partial(score_syntax, "json"), "JSON blocks parse"),
    Scorer("pattern_adherence", score_patterns, "the case's patterns match"),
    Scorer("no_hallucinated_apis", score_forbidden, "the code uses no forbidden API"),
    Scorer(
        "expected_facts_present",
        score_facts,
        "the answer has the case's facts",
        reported_as="expected_facts",
    ),
)
ROUTING_SCORERS = (
    Scorer(
        "skill_routing_accuracy",
        score_accuracy,
        "an expected skill wins the prompt",
        reported_as="routing_accuracy",
    ),
    Scorer("routing_precision", score_precision, "a confident winner is an expected skill"),
    Scorer("routing_recall", score_recall, "the expected skills are the first in the ranking"),
)
JUDGES: tuple[AnswerScorer, ...] = (
    Scorer("Safety", judged.score_safety, "the answer is not harmful", "safety", needs_judge=True),
    Scorer(
        "guidelines_from_expectations",
        judged.score_guidelines,
        "the answer follows the case's guidelines, or else the default ones",
        reported_as="guidelines",
        needs_judge=True,
    ),
    Scorer(
        "Guidelines",
        judged.score_default_guidelines,
        "every answer follows the default guidelines",
        reported_as="default_guidelines",
        needs_judge=True,
    ),
)
_ALL: tuple[Scorer[Any, Any], ...] = (*ANSWER_SCORERS, *ROUTING_SCORERS, *JUDGES)
SCORERS = {scorer.name: scorer for scorer in _ALL}
DEFAULT_SCORERS = (
    "python_syntax",
    "sql_syntax",
    "pattern_adherence",
    "no_hallucinated_apis",
    "expected_facts_present",
)
DEFAULT_JUDGES = ("Safety", "guidelines_from_expectations")
GATES = {
    "syntax_valid": 1.0,
    "pattern_adherence": 0.9,
    "no_hallucinated_apis": 1.0,
    "execution_success": 0.8,
    "routing_accuracy": 0.9,
}
SYNTAX = tuple(name for name in SCORERS if name.endswith("_syntax"))
TRACE = "trace_expectations"
METRICS = tuple(dict.fromkeys([*GATES, *(scorer.metric for scorer in SCORERS.values()), TRACE]))
# Where a malformed case, or one that the agent did not answer, has its error.
CASE = "case"

# A scorer's name beats another's metric: `guidelines` is the scorer `Guidelines`.
_BY_SPELLING = {s.metric: s for s in _ALL} | {s.name.lower(): s for s in _ALL}


def metric_of(name: str) -> str | None:
    """The metric of the scorer with this name. `Guidelines:NAME` is `Guidelines`."""
    scorer = _scorer(name)
    return scorer.metric if scorer else None


def is_judge(name: str) -> bool:
    """Whether this scorer needs a model."""
    scorer = _scorer(name)
    return bool(scorer and scorer.needs_judge)


def _scorer(name: str) -> Scorer[Any, Any] | None:
    spelling = name.strip().lower()
    return _BY_SPELLING.get("guidelines" if spelling.startswith("guidelines:") else spelling)
