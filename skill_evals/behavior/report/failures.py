"""What went wrong in a batch: regressions, other failures, faults, and where to read on."""

import os
from collections import defaultdict
from collections.abc import Iterator

from skill_evals.behavior.not_loaded import explain_miss
from skill_evals.behavior.results import (
    Batch,
    CaseRuns,
    ExpectationResult,
    NumberedRun,
    Suspect,
    scores_of,
)
from skill_evals.model.document import Notes
from skill_evals.util.paths import display
from skill_evals.util.text import code, count, listed, shorten

ARM_WORDS = {"with_skill": "", "without_skill": ", without the skill", "old_skill": ", at the base"}
OUTCOMES = {"regressed": "Regressed", "flaky": "Flaky", "undecided": "Too few runs to tell"}
_MAX_EVIDENCE_LINES = 6


def failure_notes(batch: Batch) -> list[Notes]:
    """A list for each outcome of a suspected regression, then the other failures and the faults."""
    items = defaultdict(list)
    for result in batch.results:
        said: set[str] = set()  # a hint on the run comes with each of its failures
        for found in result.expectations():
            if found.passes < found.runs:
                evidence = _evidence(found)
                lines = [f"{code(str(result.planned.case.id))}: {found.text}", *evidence[:1]]
                lines += [line for line in evidence[1:] if line not in said or line == "..."]
                said.update(evidence)
                lines += _details(batch, result, found)
                items[_outcome(result, found)].append("\n".join(lines))
    titles = [*OUTCOMES.values(), "Failed"]
    return [
        *(Notes(title, items[title], alarming=title == "Regressed") for title in titles),
        Notes("Could not run", list(_faults(batch)), alarming=True),
        Notes("Transcripts", [line for r in batch.results if (line := _where(batch, r))]),
    ]


def failure_message(batch: Batch, result: CaseRuns) -> str:
    """Why a case did not pass, for the formats that have one text for each."""
    lines = [str(result.error)] if result.error else []
    for found in result.expectations():
        if not found.passed:
            lines.append(f"{_outcome(result, found)}: {found.text}: {found.evidence}")
            lines += _details(batch, result, found)
    paths = [transcript_path(batch, result, found) for found in failed_runs(result)]
    return "\n".join([*lines, *(f"Transcript: {path}" for path in paths[:1] if lines)])


def failed_runs(result: CaseRuns) -> list[NumberedRun]:
    """The runs and reruns with the skill that did not pass, and have a transcript."""
    own = (found for found in result.numbered if found.arm == "with_skill")
    return [found for found in own if found.run.transcript and not found.run.passed]


def transcript_path(batch: Batch, result: CaseRuns, found: NumberedRun) -> str:
    """Where a run's transcript is, for people."""
    folder = batch.folder.run_dir(result.planned, found.arm, found.number, found.is_rerun)
    return display(os.path.join(folder, "transcript.md"))


def run_name(found: NumberedRun) -> str:
    """`run 2`, or `rerun 1, at the base`."""
    return f"{'rerun' if found.is_rerun else 'run'} {found.number}{ARM_WORDS[found.arm]}"


def hints(batch: Batch, result: CaseRuns, label: str) -> list[str]:
    """What else is known of why this expectation failed."""
    for run in result.graded:
        if run.transcript and any(not score.passed for score in scores_of(label, [run])):
            return explain_miss(label, batch.plan.target, result.planned, run.transcript)
    return []


def _suspect(result: CaseRuns, found: ExpectationResult) -> Suspect | None:
    return next((s for s in result.suspects if s.expectation == found.text), None)


def _outcome(result: CaseRuns, found: ExpectationResult) -> str:
    suspect = _suspect(result, found)
    return OUTCOMES.get(suspect.decision, "Failed") if suspect else "Failed"


def _evidence(found: ExpectationResult) -> list[str]:
    lines = [shorten(line, 300) for line in found.evidence.split("\n") if line.strip()]
    half = _MAX_EVIDENCE_LINES // 2
    return lines if len(lines) <= _MAX_EVIDENCE_LINES else [*lines[:half], "...", *lines[-half:]]


def _details(batch: Batch, result: CaseRuns, found: ExpectationResult) -> list[str]:
    suspect = _suspect(result, found)
    return [*hints(batch, result, found.text), *([_counts(suspect)] if suspect else [])]


def _counts(suspect: Suspect) -> str:
    before, now = suspect.before, suspect.now
    since = code(suspect.since)
    lead = f"Passed in {since}" if before.passes else f"No pass in {since} either"
    if not before.runs:
        lead = f"No run in {since} has a verdict"
    text = f"{lead}: {before.passes:,} of {count(before.runs, 'run')} there, "
    text += f"{now.passes:,} of {now.runs:,} now."
    return f"{text} A fault ended the reruns." if suspect.error else text


def _faults(batch: Batch) -> Iterator[str]:
    names_by_error = defaultdict(list)
    for result in batch.results:
        name = code(str(result.planned.case.id))
        by_error = defaultdict(list)
        for found in result.numbered:
            if found.run.error:
                by_error[str(found.run.error)].append(run_name(found))
        for error, runs in by_error.items():
            is_whole = str(result.error) == error
            names_by_error[error].append(name if is_whole else f"{name} ({'; '.join(runs)})")
    return (f"{listed(names)}\n{error}" for error, names in names_by_error.items())


def _where(batch: Batch, result: CaseRuns) -> str:
    runs = failed_runs(result)
    if not runs:
        return ""
    path = code(transcript_path(batch, result, runs[0]), 999)
    more = f", and {len(runs) - 1:,} more beside it" if runs[1:] else ""
    return f"{code(str(result.planned.case.id))}: {path}{more}"
