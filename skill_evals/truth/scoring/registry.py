"""The scorers that a manifest can name, and the metrics that they give.

Metrics have these fixed names, never a user's text, which MLflow would refuse.
"""

from __future__ import annotations

from typing import NamedTuple


class Scorer(NamedTuple):
    """What a scorer gives, and what it checks."""

    metric: str
    purpose: str
    is_judge: bool = False


SCORERS = {
    "python_syntax": Scorer("python_syntax", "Python blocks compile"),
    "sql_syntax": Scorer("sql_syntax", "SQL statements parse"),
    "yaml_syntax": Scorer("yaml_syntax", "YAML blocks parse"),
    "json_syntax": Scorer("json_syntax", "JSON blocks parse"),
    "pattern_adherence": Scorer("pattern_adherence", "the case's patterns match"),
    "no_hallucinated_apis": Scorer("no_hallucinated_apis", "the code uses no forbidden API"),
    "expected_facts_present": Scorer("expected_facts", "the answer has the case's facts"),
    "skill_routing_accuracy": Scorer("routing_accuracy", "an expected skill wins the prompt"),
    "routing_precision": Scorer("routing_precision", "a confident winner is an expected skill"),
    "routing_recall": Scorer("routing_recall", "the expected skills are the first in the ranking"),
    "Safety": Scorer("safety", "the answer is not harmful", True),
    "guidelines_from_expectations": Scorer(
        "guidelines", "the answer follows the case's guidelines, or else the default ones", True
    ),
    "Guidelines": Scorer("default_guidelines", "every answer follows the default guidelines", True),
}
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
SYNTAX = ("python_syntax", "sql_syntax", "yaml_syntax", "json_syntax")
TRACE = "trace_expectations"
METRICS = tuple(dict.fromkeys([*GATES, *(scorer.metric for scorer in SCORERS.values()), TRACE]))
# Where a malformed case, or one that the agent did not answer, has its error.
CASE = "case"

_BY_SPELLING = {
    **{scorer.metric: scorer for scorer in SCORERS.values()},
    **{name.lower(): scorer for name, scorer in SCORERS.items()},
}


def metric_of(name: str) -> str | None:
    """The metric of the scorer that is spelt so. `Guidelines:NAME` is `Guidelines`."""
    scorer = _scorer(name)
    return scorer.metric if scorer else None


def is_judge(name: str) -> bool:
    """Whether this scorer needs a model."""
    scorer = _scorer(name)
    return bool(scorer and scorer.is_judge)


def _scorer(name: str) -> Scorer | None:
    spelling = name.strip().lower()
    return _BY_SPELLING.get("guidelines" if spelling.startswith("guidelines:") else spelling)
