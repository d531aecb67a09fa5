"""The Documents of the subcommands that run the cases."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence

from skill_evals.harness.transcript import Usage
from skill_evals.model.document import Document, Notes, Outcome, RunVerdict, Section, Table
from skill_evals.model.inline import verdict_badge
from skill_evals.model.score import CaseRef, Status
from skill_evals.reports.json import attributes
from skill_evals.truth.baselines import BaselineComparison, Change, SavedBaseline, pass_rate
from skill_evals.truth.report.data import evaluation_data
from skill_evals.truth.results import CaseResult, Evaluation, Gate, cases_by_ref
from skill_evals.truth.scoring import registry
from skill_evals.truth.scoring.judged import NO_JUDGE
from skill_evals.truth.store.layout import ROUTING
from skill_evals.truth.tracking import LoggedRun
from skill_evals.util.paths import display
from skill_evals.util.text import code, count, listed

_MODES = {
    "databricks": "The code ran on Databricks.",
    "local": "Local mode checks syntax and runs no code.",
    "dry_run": "This is a dry run: nothing was sent.",
}
_REPLAY = (
    "This is a replay of stored answers, so an edit to the skill cannot change their scores. "
    "`--agent` gets fresh ones."
)


def run_document(evaluation: Evaluation) -> Document:
    """The cases, what failed in them, and the gates."""
    everything = [*evaluation.cases, *evaluation.routing]
    passed = evaluation.passed
    cases = [(case.id, verdict_badge(case.status), _tally(case)) for case in evaluation.cases]
    gates = [(gate.name, verdict_badge(gate.status), *_figures(gate)) for gate in evaluation.gates]
    blocks: list[Table | Notes] = [
        Table("", ("Case", "Result", "Checks"), cases),
        Notes("Could not be scored", _details(everything, "error"), alarming=True),
        Notes("Failed", _details(everything, "fail"), alarming=True),
        Notes("Not checked", _details(everything, "skip", "pass")),
        Notes("Would send", [f"{c.id}: {text}" for c in evaluation.cases for text in c.sent]),
        Table("", ("Gate", "Result", "Mean", "Needs", "Cases"), gates),
        Notes("Warnings", evaluation.warnings, alarming=True),
    ]
    return Document(
        title=f"Ground truth of {evaluation.skill}",
        verdict=_verdict(passed, bool(evaluation.errors) or not evaluation.checked),
        headline=_headline(evaluation),
        sections=[Section("", _lead(evaluation), blocks)],
        outcomes=[_gated(outcome, passed) for _, outcome in _outcomes(evaluation)],
        data=evaluation_data(evaluation),
        root=evaluation.root,
    )


def baseline_document(saved: SavedBaseline) -> Document:
    """A run, and where it was saved. The gates do not count: a baseline may record failures."""
    document = run_document(saved.evaluation)
    path = saved.path and display(saved.path)
    news = f"Saved the baseline {path}" if path else "No baseline was saved"
    data = {**document.data, "baseline": {"path": path}}
    headline = f"{news}. {document.headline}"
    return document._replace(verdict="PASS" if path else "ERROR", headline=headline, data=data)


def mlflow_document(logged: LoggedRun) -> Document:
    """A run, and where to find it."""
    document = run_document(logged.evaluation)
    where = f"the experiment {code(logged.experiment_name, 200)}"
    browse = f"`mlflow ui --backend-store-uri {shlex.quote(logged.tracking_uri)}`"
    lead = [
        f"Logged run {logged.run_id} to {where}, and read {count(logged.rows, 'row')} back.",
        logged.url or f"With the full `mlflow` package, {browse} shows it.",
    ]
    facts = attributes(logged, "run_id experiment_id experiment_name tracking_uri rows url")
    sections = [*document.sections, Section("MLflow", lead)]
    return document._replace(sections=sections, data={**document.data, "mlflow": facts})


def regression_document(comparison: BaselineComparison) -> Document:
    """What changed since the baseline. A failure that the baseline has too fails nothing."""
    evaluation = comparison.evaluation
    everything = [*evaluation.cases, *evaluation.routing]
    if worse := comparison.regressed:
        headline = f"{count(len(worse), 'case')} regressed: {listed(worse)}"
    elif comparison.broken:
        headline = f"{listed(comparison.broken)} fell short"
    elif evaluation.errors:
        headline = "the comparison is incomplete"
    elif not comparison.compared:
        headline = "no case can be compared"
    else:
        headline = f"nothing got worse in {count(comparison.compared, 'case')}"
    regressed = [c for ref, c in cases_by_ref(evaluation) if ref in comparison.regressed_cases]
    added = [c for ref, c in cases_by_ref(evaluation) if ref in comparison.added_cases]
    before = comparison.pass_rate_before
    rate = f"The pass rate is {_percent(pass_rate(evaluation))}"
    rate += "." if before is None else f", and was {_percent(before)}."
    blocks: list[Table | Notes] = [
        _changes("Regressed", comparison.regressions),
        Notes("Why", _details(regressed, "fail"), alarming=True),
        Notes("Could not be scored", _details(everything, "error"), alarming=True),
        Notes("Held at the baseline, and not now", comparison.broken, alarming=True),
        _changes("Improved", comparison.improvements),
        Notes("New since the baseline", [f"{case.id}: {case.status}" for case in added]),
        Notes("In the baseline, and not compared", comparison.unchecked),
        Notes("Warnings", comparison.warnings + evaluation.warnings, alarming=True),
    ]
    data = {
        "path": display(comparison.path),
        "compared": comparison.compared,
        "pass_rate_before": before,
        "pass_rate": pass_rate(evaluation),
        "regressed": worse,
        "regressions": [attributes(c, "id metric before after") for c in comparison.regressions],
        "improvements": [attributes(c, "id metric before after") for c in comparison.improvements],
        **attributes(comparison, "added unchecked broken warnings"),
    }
    blamed = {*comparison.regressed_cases, *(CaseRef("gates", name) for name in comparison.broken)}
    document = run_document(evaluation)
    return document._replace(
        verdict=_verdict(comparison.passed, bool(evaluation.errors) or not comparison.compared),
        headline=f"{evaluation.skill}: {headline} ({_label(evaluation)})",
        sections=[Section("", [*_lead(evaluation), rate], blocks)],
        outcomes=[_compared(outcome, ref in blamed) for ref, outcome in _outcomes(evaluation)],
        data={**document.data, "passed": comparison.passed, "regression": data},
    )


def findings(case: CaseResult, *statuses: Status) -> list[str]:
    """What the scores of these statuses have to say."""
    found = [
        detail if name == registry.CASE else f"{name}: {detail}"
        for name, score in case.scores.items()
        if score.status in statuses
        for detail in score.details
        if detail != NO_JUDGE
    ]
    if case.status in statuses and case.status in ("fail", "error"):
        found += case.hints
        found += [f"Transcript: {display(case.transcript_path)}"] if case.transcript_path else []
    return found


def cost_lines(usage: Usage) -> list[str]:
    """What the agent and the judge have cost, if they have told."""
    return [f"Used {usage.shown}."] if usage.shown else []


def _verdict(passed: bool, is_incomplete: bool) -> RunVerdict:
    return "ERROR" if is_incomplete else "PASS" if passed else "FAIL"


def _label(evaluation: Evaluation) -> str:
    if evaluation.skill == ROUTING:
        return "router"
    mode = "fell back to local" if evaluation.fell_back else evaluation.mode
    return f"{f'answers by {evaluation.agent}' if evaluation.agent else 'replay'}, {mode}"


def _headline(evaluation: Evaluation) -> str:
    if not evaluation.cases:
        return f"{evaluation.skill} has no cases yet: the subcommand `add` makes one"
    words: dict[Status, str] = {"fail": "failed", "error": "could not run", "skip": "not checked"}
    parts = [f"{evaluation.count('pass')} of {count(len(evaluation.cases), 'case')} passed"]
    parts += [f"{n} {word}" for status, word in words.items() if (n := evaluation.count(status))]
    failed = [gate.name for gate in evaluation.gates if gate.status == "fail"]
    gates = f"; below the gate: {listed(failed)}" if failed else ""
    return f"{evaluation.skill}: {', '.join(parts)}{gates} ({_label(evaluation)})"


def _lead(evaluation: Evaluation) -> list[str]:
    if evaluation.skill == ROUTING:
        shown = [f"{name} is {_percent(value)}" for name, value in evaluation.metrics.items()]
        return [f"The router goes by words, and is no agent. Its {listed(shown)}."] if shown else []
    lead = [_MODES[evaluation.mode]]
    if evaluation.agent is None:
        lead.append(_REPLAY)
    if any(NO_JUDGE in s.details for case in evaluation.cases for s in case.scores.values()):
        lead.append("Safety and guidelines were not checked: they need `--judge`.")
    if kept := next(filter(None, (case.transcript_path for case in evaluation.cases)), None):
        lead.append(f"The transcripts are in {display(os.path.dirname(os.path.dirname(kept)))}.")
    return lead + cost_lines(evaluation.usage) if evaluation.cases else []


def _tally(case: CaseResult) -> str:
    """How many checks passed, or else the names of those that gave the case its status."""
    deciding = [name for name, score in case.scores.items() if score.status == case.status]
    names = [name for name in deciding if name not in ("syntax_valid", registry.CASE)]
    if not names or case.status == "skip":
        return ""
    return f"{len(names)} passed" if case.status == "pass" else ", ".join(names)


def _details(cases: Iterable[CaseResult], *statuses: Status) -> list[str]:
    """An item for each case. Cases with the same thing to say, as after an outage, share one."""
    alike: dict[tuple[str, ...], list[CaseResult]] = {}
    for case in cases:
        notes = case.notes if "skip" in statuses else ()
        if lines := (*findings(case, *statuses), *notes):
            alike.setdefault(lines, []).append(case)
    return ["\n".join([_named(group), *lines]) for lines, group in alike.items()]


def _named(cases: Sequence[CaseResult]) -> str:
    place = f" ({display(cases[0].path)}:{cases[0].line})" if len(cases) == 1 else ""
    return listed([case.id for case in cases], most=len(cases)) + place


def _figures(gate: Gate) -> tuple[str, str, str]:
    """Its mean, its minimum, and the cases that it measured."""
    mean = "-" if gate.value is None else _percent(gate.value)
    cases = str(gate.measured) if gate.measured else f"not measured: {gate.reason}"
    return mean, _percent(gate.minimum), cases


def _percent(share: float) -> str:
    """A share as a percentage, rounded down so that a miss never shows as 100%."""
    return f"{int(share * 1000 + 1e-6) / 10:g}%"


def _changes(title: str, changes: Sequence[Change]) -> Table:
    rows = [(c.id, c.metric, _percent(c.before), _percent(c.after)) for c in changes]
    return Table(title, ("Case", "Metric", "Before", "Now"), rows)


def _outcomes(evaluation: Evaluation) -> Iterator[tuple[CaseRef, Outcome]]:
    for ref, case in cases_by_ref(evaluation):
        group = "routing" if ref.suite == "routing" else evaluation.skill
        path = display(case.path, evaluation.root)
        message = "\n".join(findings(case, case.status))
        yield ref, Outcome(group, case.id, case.status, path, case.line, message=message)
    for gate in evaluation.gates:
        mean, minimum, measured = _figures(gate)
        message = f"the mean is {mean}, and must be {minimum}" if gate.measured else measured
        path = display(evaluation.manifest, evaluation.root)
        outcome = Outcome("gates", gate.name, gate.status, path, message=message)
        yield CaseRef("gates", gate.name), outcome


def _gated(outcome: Outcome, run_passed: bool) -> Outcome:
    """The outcome, as a skip if it is a failure that the gates allow, like the exit status."""
    if outcome.status == "fail" and run_passed:
        message = f"It failed, within what the gates allow.\n{outcome.message}"
        return outcome._replace(status="skip", message=message)
    return outcome


def _compared(outcome: Outcome, got_worse: bool) -> Outcome:
    """The outcome, which fails only if it got worse since the baseline."""
    if got_worse and outcome.status != "error":
        return outcome._replace(status="fail")
    if outcome.status == "fail":
        return outcome._replace(status="skip", message=f"It is no regression.\n{outcome.message}")
    return outcome
