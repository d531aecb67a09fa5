"""The test for regressions, measured: seeded agents of known rates drive the product's own code."""

import math
import random
from collections import defaultdict
from functools import cache
from statistics import fmean
from typing import NamedTuple

import pytest

from skill_evals.behavior.intervals import difference_interval
from skill_evals.behavior.plan import PlannedCase
from skill_evals.behavior.regressions import RegressionTest, StoredPass
from skill_evals.behavior.results import CaseRuns
from skill_evals.behavior.sequential import (
    MAX_RERUNS,
    Count,
    against_base,
    against_history,
    fisher,
    significance,
)
from skill_evals.harness.engine import Run
from skill_evals.model.score import Score
from skill_evals.suites.agent_case import AgentCase
from tests.support import ROOT

TRIALS = 1000
CASES = 10
RUN = {passed: Run(scores=[Score.verdict("Right", passed, "")]) for passed in (True, False)}


class Figures(NamedTuple):
    false_alarms: float
    first_named: float
    runs: float


def one_case(chance, before, now, runs, has_base):
    """Whether the case is called a regression, and the runs that this took."""
    rates = {"with_skill": now, "old_skill": before}

    def run(arm):
        return RUN[chance.random() < rates[arm]]

    arms = ("with_skill", "old_skill") if has_base else ("with_skill",)
    result = CaseRuns(PlannedCase(AgentCase(1, "", ()), (), arms, "", False), min_rate=1)
    result.runs = {arm: [run(arm) for _ in range(runs)] for arm in arms}
    passed_before = not has_base and all(run("old_skill").passed for _ in range(runs))
    stored = {"Right": StoredPass("run", Count(runs, runs))} if passed_before else {}
    test = RegressionTest(result, stored, "main", significance(CASES, runs))
    test.settle(lambda _, arms: {arm: run(arm) for arm in arms}, MAX_RERUNS)
    is_named = any(suspect.decision == "regressed" for suspect in result.suspects)
    return is_named, len(list(result.numbered)) / (runs * len(arms))


@cache
def simulate(rate, first_now=None, runs=1, has_base=True):
    """Trials of ten cases. The first may have fallen to another rate."""
    chance = random.Random(1)
    rates = [rate if first_now is None else first_now] + [rate] * (CASES - 1)
    trials = [[one_case(chance, rate, now, runs, has_base) for now in rates] for _ in range(TRIALS)]
    return Figures(
        false_alarms=fmean(any(named for named, _ in trial) for trial in trials),
        first_named=fmean(trial[0][0] for trial in trials),
        runs=fmean(runs for trial in trials for _, runs in trial),
    )


@pytest.mark.parametrize("has_base", [True, False])
@pytest.mark.parametrize("rate", [0.9, 0.7])
def test_an_unchanged_skill_is_rarely_called_a_regression(rate, has_base):
    assert simulate(rate, has_base=has_base).false_alarms <= 0.05


def test_a_case_that_falls_from_90_to_10_is_named():
    assert simulate(0.9, first_now=0.1).first_named >= 0.8


def test_it_takes_few_more_runs_than_a_plain_comparison():
    assert 1 < simulate(0.9).runs <= 1.5


@pytest.mark.parametrize(("title", "has_base"), [("the base", True), ("history alone", False)])
def test_the_manual_has_these_figures(title, has_base):
    steady, shaky = (simulate(rate, has_base=has_base) for rate in (0.9, 0.7))
    fallen = simulate(0.9, first_now=0.1, has_base=has_base)
    alarms = f"{steady.false_alarms:.1%}, {shaky.false_alarms:.1%}"
    row = f"| {title} | {alarms} | {fallen.first_named:.0%} | {steady.runs:.2f}, {shaky.runs:.2f} |"
    assert row in (ROOT / "docs/agent-tests.md").read_text()


def exact_false_alarms(rate, cases, runs):
    """The chance over all paths, where a simulation could not tell 0.7% from 0.8%."""

    def step(states):
        after = defaultdict(float)
        for (base, now), chance in states.items():
            for a, b in ((0, 0), (0, 1), (1, 0), (1, 1)):
                after[base + a, now + b] += chance * rate ** (a + b) * (1 - rate) ** (2 - a - b)
        return after

    states = {(0, 0): 1.0}
    for _ in range(runs):
        states = step(states)
    states = {(base, now): chance for (base, now), chance in states.items() if now < runs}
    level = significance(cases, runs)
    alarm = 0.0
    for n in range(runs, runs + MAX_RERUNS + 1):
        found = {s: against_base(Count(s[0], n), Count(s[1], n), level) for s in states}
        alarm += sum(states[s] for s in states if found[s] == "regressed")
        states = step({s: states[s] for s in states if found[s] == "undecided"})
    return 1 - (1 - alarm) ** cases


@pytest.mark.parametrize("rate", [0.9, 0.7, 0.5])
def test_more_runs_make_false_alarms_rarer(rate):
    alarms = [exact_false_alarms(rate, CASES, runs) for runs in (1, 2, 3, 5, 10)]
    assert alarms == sorted(set(alarms), reverse=True)


@pytest.mark.parametrize("cases", [1, 3, 10, 20, 50, 500])
def test_no_rate_and_no_size_of_suite_passes_5_in_100(cases):
    assert max(exact_false_alarms(tenth / 10, cases, 1) for tenth in range(1, 10)) <= 0.05


def test_many_runs_show_a_smaller_fall_too():
    level = significance(1, 30)
    assert against_base(Count(30, 30), Count(18, 30), level) == "regressed"
    assert against_history(Count(30, 30), Count(18, 30), level) == "regressed"
    assert against_base(Count(30, 30), Count(24, 30), level) == "undecided"
    assert against_base(Count(30, 30), Count(28, 30), level) == "flaky"


def test_what_was_flaky_in_history_must_fail_for_longer():
    assert against_history(Count(1, 1), Count(0, 5), 0.005) == "regressed"
    assert against_history(Count(2, 4), Count(0, 5), 0.005) == "undecided"
    assert against_history(Count(2, 4), Count(0, 8), 0.005) == "regressed"


def test_fishers_test_is_scipys():
    from scipy.stats import fisher_exact

    chance = random.Random(2)
    for _ in range(50):
        before, now = (Count(chance.randint(0, n), n) for n in chance.choices(range(1, 30), k=2))
        table = [[count.passes, count.failures] for count in (before, now)]
        assert math.isclose(fisher(before, now), fisher_exact(table, "greater").pvalue)


def test_the_interval_of_a_difference_is_newcombes():
    found = difference_interval((56 / 70, 48 / 80), (70, 80))
    assert found == pytest.approx((0.0524, 0.3339), abs=2e-4)
