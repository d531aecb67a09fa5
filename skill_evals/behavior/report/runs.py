"""The results of `test` as a Document."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skill_evals.behavior.history import snapshots_path
from skill_evals.behavior.plan import RunOptions
from skill_evals.behavior.report.data import report_data
from skill_evals.behavior.results import ArmComparison, Batch, CaseRuns, interval
from skill_evals.harness.transcript import Usage
from skill_evals.model.document import Document, Notes, Outcome, RunVerdict, Section, Table
from skill_evals.model.inline import Inline, verdict_badge
from skill_evals.model.tools import GRANTS
from skill_evals.util.paths import display
from skill_evals.util.text import code, count, listed, shorten


def runs_document(batches: Sequence[Batch], options: RunOptions, root: str) -> Document:
    """A case that could not run makes the verdict ERROR, whatever else failed."""
    cases = [case for batch in batches for case in batch.cases]
    tally = Counter(case.status for case in cases)
    verdict: RunVerdict = "ERROR" if tally["error"] else "FAIL" if tally["fail"] else "PASS"
    counts = {
        "failed": tally["fail"],
        "could not run": tally["error"],
        "flaky": sum(case.is_flaky for case in cases),
    }
    parts = [f"{tally['pass']:,} of {count(len(cases), 'case')} passed"]
    parts += [f"{number:,} {what}" for what, number in counts.items() if number]
    if regressed := sum(len(batch.regressions) for batch in batches):
        parts.append(f"{count(regressed, 'expectation')} regressed")
    return Document(
        "Skill tests",
        verdict,
        ", ".join(parts) if cases else "this shard has no cases",
        [_section(batch, options) for batch in batches],
        [_outcome(batch, case, root) for batch in batches for case in batch.cases],
        report_data(batches, verdict),
    )


def agent_label(batch: Batch) -> str:
    """`codex/gpt-5.5`."""
    return replace(batch.agent, model=batch.model).label


def percent(rate: float) -> str:
    """Nothing short of all is shown as 100%."""
    return f"{min(rate, 0.99) if rate < 1 else 1:.0%}"


def _section(batch: Batch, options: RunOptions) -> Section:
    target, faults = batch.plan.target, defaultdict(list)
    for case in batch.cases:
        if case.fault:
            faults[str(case.fault)].append(code(str(case.case.scenario.id)))
    regressed = [
        f"{code(str(r.case))}: {r.expectation}\n{shorten(r.evidence, 300)}\n"
        f"Passed in {code(r.since)}."
        for r in batch.regressions
    ]
    known = {(r.case, r.expectation) for r in batch.regressions}
    failed = [
        f"{code(str(case.case.scenario.id))}: {found.text}\n{shorten(found.evidence, 300)}"
        for case in batch.cases
        for found in case.expectations()
        if found.passes < found.runs and (case.case.scenario.id, found.text) not in known
    ]
    unrun = [f"{listed(ids)}\n{fault}" for fault, ids in faults.items()]
    return Section(
        f"{target.label} ({target.type.type}) on {agent_label(batch)}",
        list(_rates(batch)),
        [
            Table(
                "", ("Case", "Prompt", "Tags", "Status", "Details"), list(map(_row, batch.cases))
            ),
            Notes("Regressed", regressed, alarming=True),
            Notes("Failed", failed),
            Notes("Could not run", unrun, alarming=True),
            _comparisons(batch, options),
            Notes("Notes", list(_notes(batch, options))),
        ],
    )


def _rates(batch: Batch) -> Iterator[str]:
    if not batch.expectations:
        return
    passed, total = sum(found.passed for found in batch.expectations), len(batch.expectations)
    before = None if batch.earlier_rate is None else percent(batch.earlier_rate)
    if batch.regressions:
        standing = f"REGRESSION from {before}" if before else "REGRESSION"
    else:
        standing = "FIRST RUN" if not before else "PASS" if passed == total else f"was {before}"
    yield f"Pass rate: {percent(passed / total)} ({passed:,}/{total:,} expectations), {standing}"
    runs = [run for case in batch.cases if not case.fault for run in case.graded]
    if len(runs) > sum(not case.fault for case in batch.cases):
        yield f"Runs that passed: {_rate(sum(run.passed for run in runs), len(runs))}"


def _rate(passes: int, runs: int) -> str:
    low, high = map(percent, interval(passes, runs))
    return f"{passes:,} of {runs:,} (95% interval {low} to {high})"


def _row(case: CaseRuns) -> Sequence[Inline]:
    scenario, found = case.case.scenario, case.expectations()
    if case.fault:
        details = f"could not run: {case.fault.kind.replace('_', ' ')}"
    elif len(case.graded) > 1:
        details = _rate(case.passes, len(case.graded)) + ", flaky" * case.is_flaky
    else:
        details = f"{sum(e.passed for e in found)}/{len(found)} expectations"
    what = shorten(scenario.name or scenario.prompt, 40).replace("`", "'")
    status = "FLAKY" if case.is_flaky and case.status == "pass" else case.status.upper()
    return (
        shorten(str(scenario.id), 40),
        what,
        shorten(", ".join(scenario.tags), 24),
        verdict_badge(status),
        details,
    )


def _comparisons(batch: Batch, options: RunOptions) -> Table:
    def row(found: ArmComparison) -> Sequence[str]:
        (ours, theirs), tokens, seconds = found.pass_rate, found.tokens, found.seconds
        return (
            "no skill"
            if found.arm == "without_skill"
            else f"the skill at {code(options.base or '')}",
            f"{found.cases:,}",
            f"{percent(ours)} against {percent(theirs)} ({(ours - theirs) * 100:+.0f})",
            f"{tokens[0]:,.0f} against {tokens[1]:,.0f}" if tokens else "not reported",
            f"{seconds[0]:.1f} s against {seconds[1]:.1f} s",
        )

    header = ("Against", "Cases", "Pass rate", "Tokens a run", "Time a run")
    return Table("Compared", header, list(map(row, batch.comparisons)))


def spending(usage: Usage) -> str:
    """`12,000 tokens and $0.04`, as far as either is known."""
    tokens = [count(usage.tokens, "token")] if usage.tokens else []
    return listed(tokens + ([f"${usage.cost_usd:.3f}"] if usage.cost_usd else []))


def _notes(batch: Batch, options: RunOptions) -> Iterator[str]:
    calls = [call for run in batch.runs if run.transcript for call in run.transcript.calls]
    if refused := [call for call in calls if call.refused]:
        grants = sorted({GRANTS[call.tool] for call in refused if call.tool in GRANTS})
        remedy = f" `--allow {','.join(grants)}` permits more." if grants else ""
        tools = listed(sorted({code(call.tool) for call in refused}))
        yield f"The run's limits refused {count(len(refused), 'call')}, of {tools}.{remedy}"
    if batch.left_out:
        yield f"{count(batch.left_out, 'case')} of the suite had no part in this run."
    if options.base and not batch.plan.old:
        yield f"The skill does not exist at {code(options.base)}, so it is not compared."
    if used := spending(batch.usage):
        judged = any(run.judging.tokens for run in batch.runs)
        yield f"Used {used}{', judging included' * judged}."
    if os.path.isdir(batch.folder.path):
        yield f"Results: {code(display(batch.folder.path), 999)}"
        if any(case.fault for case in batch.cases) and not options.regrade:
            yield "`--resume` makes only the runs that are missing."
    if batch.is_recorded:
        yield f"History: {code(display(snapshots_path(batch.workspace)), 999)}"


def _outcome(batch: Batch, case: CaseRuns, root: str) -> Outcome:
    scenario = case.case.scenario
    regressed = {r.expectation for r in batch.regressions if r.case == scenario.id}
    lines = [
        f"{'Regressed' if found.text in regressed else 'Failed'}: {found.text}: {found.evidence}"
        for found in case.expectations()
        if not found.passed
    ]
    return Outcome(
        f"{batch.plan.target.label} on {agent_label(batch)}",
        str(scenario.id),
        case.status,
        display(scenario.path, root),
        scenario.line,
        str(case.fault) if case.fault else "\n".join(lines),
        sum(run.transcript.seconds for run in case.runs["with_skill"] if run.transcript),
    )
