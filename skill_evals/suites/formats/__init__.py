"""The formats of case files, a module each. No other module knows one by its name."""

from skill_evals.suites.formats import (
    evals,
    nvidia,
    plugin_eval,
    ranked_triggers,
    routing_truth,
    skilltest,
    trigger_cases,
    trigger_evals,
    trigger_set,
    vally,
    vally_scenarios,
    waza,
    waza_triggers,
)

# Several share a file name, so content decides, in this order.
FORMATS = (
    trigger_cases.FORMAT,
    trigger_set.FORMAT,
    ranked_triggers.FORMAT,
    trigger_evals.FORMAT,
    nvidia.FORMAT,
    evals.FORMAT,
    routing_truth.FORMAT,
    vally.FORMAT,
    vally_scenarios.FORMAT,
    waza.FORMAT,
    waza_triggers.FORMAT,
    plugin_eval.FORMAT,
    skilltest.FORMAT,
)
