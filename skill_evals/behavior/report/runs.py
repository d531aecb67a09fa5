"""The results of `test` as a Document."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skill_evals.behavior.advice import unhonoured_lines
from skill_evals.behavior.comparison import Pair, comparisons
from skill_evals.behavior.history import snapshots_path
from skill_evals.behavior.intervals import interval
from skill_evals.behavior.not_loaded import waits_for_paths, was_never_shown
from skill_evals.behavior.plan import RunOptions
from skill_evals.behavior.report.data import report_data
from skill_evals.behavior.report.failures import OUTCOMES, failure_message, failure_notes
from skill_evals.behavior.report.transcripts import folded_runs
from skill_evals.behavior.results import Batch, CaseRuns
from skill_evals.behavior.runner import Spending
from skill_evals.catalog.listing import awaiting
from skill_evals.harness.transcript import Usage
from skill_evals.model.document import Block, Document, Notes, Outcome, RunVerdict, Section, Table
from skill_evals.model.inline import Inline, verdict_badge
from skill_evals.model.tools import GRANTS
from skill_evals.util.paths import display
from skill_evals.util.text import code, count, listed, shorten


def runs_document(
    batches: Sequence[Batch], options: RunOptions, root: str, folds_runs: bool = False
) -> Document:
    """The report. Only a page can show what `folds_runs` adds: the transcripts of failed runs."""
    verdict = _verdict(batches, options)
    return Document(
        title="Skill tests",
        verdict=verdict,
        headline=_headline(batches, options),
        sections=[_section(batch, options, folds_runs, len(batches) == 1) for batch in batches],
        outcomes=[_outcome(b, result, options, root) for b in batches for result in b.results],
        data=report_data(batches, verdict, options.fail_on),
        root=root,
    )


def with_total(report: Document, spending: Spending) -> Document:
    """The report with what this command spent, as its last line."""
    total = {"runs": spending.runs, "reruns": spending.reruns, "usage": spending.usage.to_data()}
    last = Section("", [total_line(spending)] if report.outcomes else [])
    return report._replace(sections=[*report.sections, last], data={**report.data, "total": total})


def total_line(spending: Spending) -> str:
    """The number of runs that were made, and what they cost."""
    reruns = f", with {count(spending.reruns, 'rerun')}" if spending.reruns else ""
    used = _used(spending.usage, spending.was_judged)
    return f"Total: {count(spending.runs, 'run')}{reruns}. {used}".rstrip()


def _used(usage: Usage, was_judged: bool) -> str:
    judging = ", judging included" if was_judged else ""
    return f"Used {usage.shown}{judging}." if usage.shown else ""


def _verdict(batches: Sequence[Batch], options: RunOptions) -> RunVerdict:
    """A case that could not run makes it ERROR, whatever else failed."""
    statuses = {result.status for batch in batches for result in batch.results}
    if "error" in statuses:
        return "ERROR"
    if options.fail_on == "failure":
        return "FAIL" if "fail" in statuses else "PASS"
    if any(batch.suspects("regressed") for batch in batches):
        return "FAIL"
    was_stopped = any(s.error for batch in batches for s in batch.suspects("undecided"))
    return "ERROR" if was_stopped else "PASS"


def _headline(batches: Sequence[Batch], options: RunOptions) -> str:
    results = [result for batch in batches for result in batch.results]
    if not results:
        return "this shard has no cases"
    tally = Counter(result.status for result in results)
    flaky = sum(result.is_flaky for result in results)
    counts = {"failed": tally["fail"], "could not run": tally["error"], "flaky": flaky}
    parts = [f"{tally['pass']:,} of {count(len(results), 'case')} passed"]
    parts += [f"{number:,} {what}" for what, number in counts.items() if number]
    if regressed := sum(len(batch.suspects("regressed")) for batch in batches):
        parts.append(f"{count(regressed, 'expectation')} regressed")
    elif options.fail_on == "regression" and tally["fail"]:
        parts.append("no regression confirmed")
    if undecided := sum(len(batch.suspects("undecided")) for batch in batches):
        parts.append(f"{count(undecided, 'expectation')} with too few runs to tell")
    graded = [result for result in results if not result.error]
    if lost := sum(bool(found.run.error) for result in graded for found in result.numbered):
        parts.append(f"{count(lost, 'run')} with a fault")
    return ", ".join(parts)


def agent_label(batch: Batch) -> str:
    """The agent and the model that it reported, as in `codex/gpt-5.5`."""
    return replace(batch.agent, model=batch.model).label


def percent(rate: float) -> str:
    """A rate as a percentage. Nothing short of all is shown as 100%."""
    return f"{min(rate, 0.99) if rate < 1 else 1:.0%}"


def _section(batch: Batch, options: RunOptions, folds_runs: bool, is_alone: bool) -> Section:
    header = ("Case", "Prompt", "Tags", "Status", "Details")
    blocks: list[Block] = [
        Table("", header, list(map(_row, batch.results))),
        *failure_notes(batch),
        *(folded_runs(batch) if folds_runs else ()),
        *_comparisons(batch),
        Notes("Notes", list(_notes(batch, options, is_alone))),
    ]
    title = f"{batch.plan.target.label} ({batch.plan.target.type.type}) on {agent_label(batch)}"
    return Section(title, list(_rates(batch, options)), blocks)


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


def _rates(batch: Batch, options: RunOptions) -> Iterator[str]:
    if batch.pass_rate is None:
        return
    passed = sum(found.passed for found in batch.expectations)
    total = len(batch.expectations) + batch.unknown
    before = None if batch.earlier_rate is None else percent(batch.earlier_rate)
    if batch.suspects("regressed"):
        trend = f"REGRESSION from {before}" if before else "REGRESSION"
    else:
        trend = "FIRST RUN" if not before else "PASS" if passed == total else f"was {before}"
    counted = f"{passed:,}/{total:,} expectations"
    is_repeated = batch.folder.manifest["runs"] > 1
    if is_repeated:
        share = "all" if options.min_rate == 1 else f"at least {options.min_rate * 100:g}%"
        counted += f" held in {share} of their runs"
    counted += f", {batch.unknown:,} with no verdict" if batch.unknown else ""
    yield f"Pass rate: {percent(batch.pass_rate)} ({counted}), {trend}"
    runs = [run for result in batch.results for run in result.graded]
    if is_repeated and runs:
        yield f"Runs that passed: {_rate(sum(run.passed for run in runs), len(runs))}"


def _rate(passes: int, runs: int) -> str:
    low, high = map(percent, interval(passes, runs))
    return f"{passes:,} of {runs:,} (95% interval {low} to {high})"


def _row(result: CaseRuns) -> Sequence[Inline]:
    case = result.planned.case
    if result.error:
        details = f"could not run: {result.error.kind.replace('_', ' ')}"
    elif len(result.runs["with_skill"]) > 1 and result.graded:
        details = _rate(result.passes, len(result.graded))
    else:
        found = result.expectations()
        details = f"{sum(e.passed for e in found)}/{len(found) + len(result.unknown)} expectations"
    decisions = {suspect.decision for suspect in result.suspects}
    decisions |= {"flaky"} if result.is_flaky and not result.error else set()
    gravest = next((d for d in ("regressed", "undecided", "flaky") if d in decisions), None)
    details += f", {OUTCOMES[gravest].lower()}" if gravest else ""
    prompt = shorten(case.name or case.prompt, 40).replace("`", "'")
    tags = shorten(", ".join(case.tags), 24)
    status = "FLAKY" if result.is_flaky and result.status == "pass" else result.status.upper()
    return shorten(str(case.id), 40), prompt, tags, verdict_badge(status), details


def _comparisons(batch: Batch) -> list[Table]:
    arms = comparisons(batch)
    met = ("Expectations met", "95% interval")
    overall = [
        (
            f"the skill at {code(batch.plan.base)}" if found.arm == "old_skill" else "no skill",
            f"{len(found.cases):,}",
            _difference(found.pass_rate),
            _points(found.interval),
            "{:,.0f} against {:,.0f}".format(*found.tokens) if found.tokens else "not reported",
            "{:.1f} s against {:.1f} s".format(*found.seconds),
        )
        for found in arms
    ]
    tables = [Table("Compared", ("Against", "Cases", *met, "Tokens a run", "Time a run"), overall)]
    for found in arms:
        rows = [
            (
                shorten(str(case.case), 40),
                " against ".join(f"{passes:,} of {runs:,}" for passes, runs in case.runs),
                _difference(case.pass_rate),
                _points(case.interval),
            )
            for case in found.cases
        ]
        title = f"By case, against {'the base' if found.arm == 'old_skill' else 'no skill'}"
        tables.append(Table(title, ("Case", "Runs that passed", *met), rows))
    return tables


def _difference(rates: Pair) -> str:
    ours, theirs = rates
    return f"{percent(ours)} against {percent(theirs)} ({round((ours - theirs) * 100):+})"


def _points(bounds: Pair) -> str:
    return " to ".join(f"{round(bound * 100):+}" for bound in bounds)


def _on_base(batch: Batch, options: RunOptions) -> Iterator[str]:
    base = code(batch.plan.base)
    alone = [result for result in batch.results if "old_skill" not in result.planned.arms]
    if batch.plan.base and not batch.plan.old:
        yield f"The skill does not exist at {base}, so it is not compared."
    elif batch.plan.base and alone:
        cases = "" if alone == batch.results else f"For {count(len(alone), 'case')}, "
        same = f"{cases}the skill is identical at {base}, so it was not run twice."
        yield same[0].upper() + same[1:]
    has_failed = any(result.status == "fail" for result in batch.results)
    is_first = not batch.plan.base and batch.earlier_rate is None
    if options.fail_on == "regression" and has_failed and is_first:
        yield "With no history and no `--base`, no failure could count as a regression."
    if any(not suspect.error for suspect in batch.suspects("undecided")):
        more = "`--resume`" if options.regrade else "`--resume` with a higher `--max-reruns`"
        yield f"{more} makes more reruns."


def _notes(batch: Batch, options: RunOptions, is_alone: bool) -> Iterator[str]:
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
    yield from _on_base(batch, options)
    used = _used(batch.usage, any(run.judging.tokens for run in batch.runs))
    if used and (options.resume or options.regrade or not is_alone):  # else it is the total
        yield used
    if os.path.isdir(batch.folder.path):
        yield f"Results: {code(display(batch.folder.path), 999)}"
        errors = (run.error for run in batch.runs)
        if any(error and error.kind != "unsupported" for error in errors) and not options.regrade:
            yield "`--resume` makes only the runs that are missing."
    if batch.is_recorded:
        yield f"History: {code(display(snapshots_path(batch.workspace)), 999)}"


def _outcome(batch: Batch, result: CaseRuns, options: RunOptions, root: str) -> Outcome:
    """A failure that does not fail the command is a skip, or a CI service would fail it."""
    case = result.planned.case
    status = result.status
    has_regressed = any(suspect.decision == "regressed" for suspect in result.suspects)
    if status == "fail" and options.fail_on == "regression" and not has_regressed:
        status = "error" if any(suspect.error for suspect in result.suspects) else "skip"
    return Outcome(
        group=f"{batch.plan.target.label} on {agent_label(batch)}",
        name=str(case.id),
        status=status,
        path=display(case.path, root),
        line=case.line,
        message=failure_message(batch, result),
        seconds=sum(transcript.seconds for transcript in result.transcripts()),
    )
