"""The formats of case files, a module each. No other module knows one by its name."""

from skill_evals.suites.formats import (
    evals,
    routing_truth,
    skilltest,
    trigger_cases,
    trigger_evals,
    trigger_set,
)

# Several share a file name, so content decides, in this order.
FORMATS = (
    trigger_cases.FORMAT,
    trigger_set.FORMAT,
    trigger_evals.FORMAT,
    evals.FORMAT,
    routing_truth.FORMAT,
    skilltest.FORMAT,
)
