"""The results of `test` as a Document."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skill_evals.behavior.advice import unhonoured_lines
from skill_evals.behavior.history import snapshots_path
from skill_evals.behavior.not_loaded import explain_miss, waits_for_paths, was_never_shown
from skill_evals.behavior.plan import RunOptions
from skill_evals.behavior.report.data import report_data
from skill_evals.behavior.results import Batch, CaseRuns, interval
from skill_evals.catalog.listing import awaiting
from skill_evals.model.document import Block, Document, Notes, Outcome, RunVerdict, Section, Table
from skill_evals.model.inline import Inline, verdict_badge
from skill_evals.model.tools import GRANTS
from skill_evals.util.paths import display
from skill_evals.util.text import code, count, listed, shorten


def runs_document(batches: Sequence[Batch], options: RunOptions, root: str) -> Document:
    """The report. A case that could not run makes the verdict ERROR, whatever else failed."""
    results = [result for batch in batches for result in batch.results]
    tally = Counter(result.status for result in results)
    verdict: RunVerdict = "ERROR" if tally["error"] else "FAIL" if tally["fail"] else "PASS"
    flaky = sum(result.is_flaky for result in results)
    counts = {"failed": tally["fail"], "could not run": tally["error"], "flaky": flaky}
    parts = [f"{tally['pass']:,} of {count(len(results), 'case')} passed"]
    parts += [f"{number:,} {what}" for what, number in counts.items() if number]
    if regressed := sum(len(batch.regressions) for batch in batches):
        parts.append(f"{count(regressed, 'expectation')} regressed")
    return Document(
        title="Skill tests",
        verdict=verdict,
        headline=", ".join(parts) if results else "this shard has no cases",
        sections=[_section(batch, options) for batch in batches],
        outcomes=[_outcome(batch, result, root) for batch in batches for result in batch.results],
        data=report_data(batches, verdict),
        root=root,
    )


def agent_label(batch: Batch) -> str:
    """The agent and the model that it reported, as in `codex/gpt-5.5`."""
    return replace(batch.agent, model=batch.model).label


def percent(rate: float) -> str:
    """A rate as a percentage. Nothing short of all is shown as 100%."""
    return f"{min(rate, 0.99) if rate < 1 else 1:.0%}"


def _section(batch: Batch, options: RunOptions) -> Section:
    regressed = [
        f"{code(str(r.case))}: {r.expectation}\n{shorten(r.evidence, 300)}\n"
        f"Passed in {code(r.since)}."
        for r in batch.regressions
    ]
    known = {(r.case, r.expectation) for r in batch.regressions}
    failed = []
    ids_by_error = defaultdict(list)
    for result in batch.results:
        case_id = result.planned.case.id
        if result.error:
            ids_by_error[str(result.error)].append(code(str(case_id)))
        for found in result.expectations():
            if found.passes < found.runs and (case_id, found.text) not in known:
                lines = [f"{code(str(case_id))}: {found.text}", shorten(found.evidence, 300)]
                failed.append("\n".join([*lines, *_hints(batch, result, found.text)]))
    errors = [f"{listed(ids)}\n{error}" for error, ids in ids_by_error.items()]
    header = ("Case", "Prompt", "Tags", "Status", "Details")
    blocks: list[Block] = [
        Table("", header, list(map(_row, batch.results))),
        Notes("Regressed", regressed, alarming=True),
        Notes("Failed", failed),
        Notes("Could not run", errors, alarming=True),
        _comparisons(batch, options),
        Notes("Notes", list(_notes(batch, options))),
    ]
    title = f"{batch.plan.target.label} ({batch.plan.target.type.type}) on {agent_label(batch)}"
    return Section(title, list(_rates(batch)), blocks)


def _hints(batch: Batch, result: CaseRuns, label: str) -> list[str]:
    for run in result.graded:
        if run.transcript and any(s.label == label and not s.passed for s in run.scores or ()):
            return explain_miss(label, batch.plan.target, result.planned, run.transcript)
    return []


def _on_paths(batch: Batch) -> Iterator[str]:
    target = batch.plan.target
    if not waits_for_paths(target.skill, target.selection, batch.agent.name):
        return
    hides = f"Claude Code hides {code(target.skill.name)} {awaiting(target.skill)}"
    if any(result.planned.case.invoked for result in batch.results):
        yield f"{hides}, even from a call by name. Cases that call it ran as if one had been."
    untested = [
        code(str(result.planned.case.id))
        for result in batch.results
        if result.planned.case.should_trigger is False and result.status == "pass"
        if all(was_never_shown(target.skill, target, t) for t in result.transcripts())
    ]
    if untested:
        yield f"{hides}. None was in {listed(untested)}, so its description was not tested there."


def _rates(batch: Batch) -> Iterator[str]:
    if not batch.expectations:
        return
    passed = sum(found.passed for found in batch.expectations)
    total = len(batch.expectations)
    before = None if batch.earlier_rate is None else percent(batch.earlier_rate)
    if batch.regressions:
        trend = f"REGRESSION from {before}" if before else "REGRESSION"
    else:
        trend = "FIRST RUN" if not before else "PASS" if passed == total else f"was {before}"
    yield f"Pass rate: {percent(passed / total)} ({passed:,}/{total:,} expectations), {trend}"
    runs = [run for result in batch.results if not result.error for run in result.graded]
    if len(runs) > sum(not result.error for result in batch.results):
        yield f"Runs that passed: {_rate(sum(run.passed for run in runs), len(runs))}"


def _rate(passes: int, runs: int) -> str:
    low, high = map(percent, interval(passes, runs))
    return f"{passes:,} of {runs:,} (95% interval {low} to {high})"


def _row(result: CaseRuns) -> Sequence[Inline]:
    case = result.planned.case
    if result.error:
        details = f"could not run: {result.error.kind.replace('_', ' ')}"
    elif len(result.graded) > 1:
        details = _rate(result.passes, len(result.graded)) + (", flaky" if result.is_flaky else "")
    else:
        found = result.expectations()
        details = f"{sum(e.passed for e in found)}/{len(found)} expectations"
    prompt = shorten(case.name or case.prompt, 40).replace("`", "'")
    tags = shorten(", ".join(case.tags), 24)
    status = "FLAKY" if result.is_flaky and result.status == "pass" else result.status.upper()
    return shorten(str(case.id), 40), prompt, tags, verdict_badge(status), details


def _comparisons(batch: Batch, options: RunOptions) -> Table:
    rows = [
        (
            "no skill" if arm == "without_skill" else f"the skill at {code(options.base or '')}",
            f"{cases:,}",
            f"{percent(ours)} against {percent(theirs)} ({(ours - theirs) * 100:+.0f})",
            f"{tokens[0]:,.0f} against {tokens[1]:,.0f}" if tokens else "not reported",
            f"{seconds[0]:.1f} s against {seconds[1]:.1f} s",
        )
        for arm, cases, (ours, theirs), tokens, seconds in batch.comparisons
    ]
    return Table("Compared", ("Against", "Cases", "Pass rate", "Tokens a run", "Time a run"), rows)


def _notes(batch: Batch, options: RunOptions) -> Iterator[str]:
    calls = [call for run in batch.runs if run.transcript for call in run.transcript.calls]
    if refused := [call for call in calls if call.refused]:
        grants = sorted({GRANTS[call.tool] for call in refused if call.tool in GRANTS})
        remedy = f" `--allow {','.join(grants)}` permits more." if grants else ""
        tools = listed(sorted({code(call.tool) for call in refused}))
        yield f"The run's limits refused {count(len(refused), 'call')}, of {tools}.{remedy}"
    for line in unhonoured_lines([result.planned.case for result in batch.results], blocks=False):
        yield f"Not used: {line}"
    yield from _on_paths(batch)
    if batch.left_out:
        yield f"{count(batch.left_out, 'case')} of the suite had no part in this run."
    if options.base and not batch.plan.old:
        yield f"The skill does not exist at {code(options.base)}, so it is not compared."
    used = [count(batch.usage.tokens, "token")] if batch.usage.tokens else []
    used += [f"${batch.usage.cost_usd:.3f}"] if batch.usage.cost_usd else []
    if used:
        judging = ", judging included" if any(run.judging.tokens for run in batch.runs) else ""
        yield f"Used {listed(used)}{judging}."
    if os.path.isdir(batch.folder.path):
        yield f"Results: {code(display(batch.folder.path), 999)}"
        errors = (result.error for result in batch.results)
        if any(error and error.kind != "unsupported" for error in errors) and not options.regrade:
            yield "`--resume` makes only the runs that are missing."
    if batch.is_recorded:
        yield f"History: {code(display(snapshots_path(batch.workspace)), 999)}"


def _outcome(batch: Batch, result: CaseRuns, root: str) -> Outcome:
    case = result.planned.case
    regressed = {r.expectation for r in batch.regressions if r.case == case.id}
    lines = [
        f"{'Regressed' if found.text in regressed else 'Failed'}: {found.text}: {found.evidence}"
        for found in result.expectations()
        if not found.passed
    ]
    return Outcome(
        group=f"{batch.plan.target.label} on {agent_label(batch)}",
        name=str(case.id),
        status=result.status,
        path=display(case.path, root),
        line=case.line,
        message=str(result.error) if result.error else "\n".join(lines),
        seconds=sum(transcript.seconds for transcript in result.transcripts()),
    )
