"""The Documents of the subcommands that keep the files."""

from collections.abc import Mapping, Sequence

from skill_evals.model.document import Document, Notes, Outcome, RunVerdict, Section, Table
from skill_evals.truth.new_answer import NewAnswer
from skill_evals.truth.report.data import case_data, versioned
from skill_evals.truth.report.runs import findings
from skill_evals.truth.review.candidates import Candidate, CandidateList
from skill_evals.truth.scoring import registry
from skill_evals.truth.store.layout import ROUTING
from skill_evals.truth.store.manifest import Manifest
from skill_evals.truth.table_sync import Synced
from skill_evals.util.paths import display
from skill_evals.util.text import code, count, listed, shorten


def init_document(skill: str, written: Mapping[str, bool]) -> Document:
    """What was written, and what to do next."""
    made = [display(path) for path, is_new in written.items() if is_new]
    kept = [display(path) for path, is_new in written.items() if not is_new]
    step = f"Next: `skill-evals truth {skill} add --prompt TEXT --response-file FILE`."
    lead = [step] * (skill != ROUTING)
    section = Section("", lead, [Notes("Written", made), Notes("There already, and kept", kept)])
    headline = f"wrote {count(len(made), 'file')} for {skill}"
    return _done(skill, headline, section, written=made, kept=kept)


def scorers_document(skill: str, manifest: Manifest, changes: Sequence[str] = ()) -> Document:
    """Every scorer, with whether it is on."""
    shown = {
        name: scorer
        for name, scorer in registry.SCORERS.items()
        if (scorer in registry.ROUTING_SCORERS) == (skill == ROUTING)
    }
    rows = [
        (
            name,
            "on" if manifest.uses(s.metric) else "off",
            "judge" if s.needs_judge else "rule",
            s.purpose,
        )
        for name, s in shown.items()
    ]
    forbidden = [entry.label for entry in manifest.forbidden]
    blocks: list[Table | Notes] = [
        Notes("Changes", changes),
        Table("", ("Scorer", "State", "Kind", "Passes when"), rows),
        Notes("Default guidelines", manifest.default_guidelines),
        Notes("Forbidden in code", [code(label) for label in forbidden]),
        Table("", ("Gate", "Needs"), [(n, f"{v * 100:g}%") for n, v in manifest.gates.items()]),
        Notes("Warnings", manifest.warnings, alarming=True),
    ]
    on = count(sum(row[1] == "on" for row in rows), "scorer")
    return _done(
        skill,
        f"{skill} has {on} on, in {display(manifest.path)}",
        Section("", (), blocks),
        enabled=list(manifest.enabled),
        llm_scorers=list(manifest.llm_scorers),
        default_guidelines=list(manifest.default_guidelines),
        forbidden_apis=forbidden,
        quality_gates=dict(manifest.gates),
        changes=list(changes),
        warnings=list(manifest.warnings),
    )


def add_document(skill: str, trial: NewAnswer) -> Document:
    """An answer that failed is a failure. One that only waits for review is not."""
    candidate, result = trial.candidate, trial.result
    passed, path = sum(done.success for done in result.executions), trial.path
    blocks = f"{passed} of {count(len(result.executions), 'code block')} ran"
    if all(done.status == "skip" for done in result.executions):
        blocks = "no code was run"
    lead = []
    if path is None:
        headline = "this is a dry run, so nothing was sent or saved"
    elif trial.reason:
        headline = f"{blocks}. Saved {candidate.id} for review, in {display(path)}"
        lead = [
            f"It needs review because {trial.reason}.",
            f"To accept it: `skill-evals truth {skill} review --approve {candidate.id}`, "
            "and then `promote`.",
        ]
    else:
        headline = f"{blocks}. Saved {candidate.id} to {display(path)}"
    notes: list[Table | Notes] = [
        Notes("Failed", findings(result, "fail"), alarming=True),
        Notes("Diagnosis", diagnosis_of(candidate)),
        Notes("Not checked", [*findings(result, "skip", "pass"), *result.notes]),
        Notes("Would send", result.sent),
        Notes("Warnings", trial.warnings, alarming=True),
    ]
    data = versioned(
        skill,
        id=candidate.id,
        status=candidate.status,
        path=path and display(path),
        reason=trial.reason,
        mode=trial.mode,
        result=case_data(result, with_response=True),
        diagnosis=candidate.diagnosis,
        warnings=list(trial.warnings),
    )
    message = "\n".join(findings(result, result.status))
    outcome = Outcome(
        skill, candidate.id, result.status, display(path or result.path), message=message
    )
    verdict: RunVerdict = "FAIL" if result.status == "fail" else "PASS"
    return Document(skill, verdict, headline, [Section("", lead, notes)], [outcome], data)


def diagnosis_of(candidate: Candidate) -> list[str]:
    """What to do, and where in the skill to look. The file may be from another tool."""
    diagnosis = candidate.diagnosis or {}
    sections = diagnosis.get("relevant_sections")
    places = [
        f"{s.get('file')}:{s.get('line')}, under {code(str(s.get('section') or 'the top'))}\n"
        f"{s.get('excerpt')}"
        for s in (sections if isinstance(sections, list) else ())
        if isinstance(s, dict)
    ]
    return (
        [str(diagnosis["suggested_action"]), *places]
        if diagnosis.get("suggested_action")
        else places
    )


def review_document(skill: str, listing: CandidateList, decided: Mapping[str, str]) -> Document:
    """Where each candidate stands."""
    found = listing.candidates
    tally = {s: sum(c.status == s for c in found) for s in ("pending", "approved", "rejected")}
    rows = [(c.id, c.status, shorten(c.prompt, 60)) for c in found]
    failures = [
        "\n".join([f"{c.id}: {c.diagnosis.get('error')}", *diagnosis_of(c)])
        for c in found
        if c.diagnosis and c.status == "pending"
    ]
    lead = ["Decide with `review --approve ID` or `review --reject ID`."] * bool(tally["pending"])
    lead += ["`promote` moves the approved ones to the ground truth."] * bool(tally["approved"])
    blocks: list[Table | Notes] = [
        Table("", ("Candidate", "Status", "Prompt"), rows),
        Notes("Diagnoses", failures),
        Notes("Unreadable", listing.problems, alarming=True),
    ]
    standing = listed([f"{number} {status}" for status, number in tally.items() if number])
    return _done(
        skill,
        f"{skill} has {count(len(found), 'candidate')}{': ' * bool(found)}{standing}",
        Section("", lead, blocks),
        bool(listing.problems),
        decided=dict(decided),
        candidates=[dict(c.data) | {"status": c.status} for c in found],
        problems=listing.problems,
    )


def promote_document(skill: str, ids: Sequence[str], path: str, left: CandidateList) -> Document:
    """What was moved."""
    pending = sum(candidate.status == "pending" for candidate in left.candidates)
    lead = [f"Still to review: {count(pending, 'candidate')}."] * bool(pending)
    blocks = [Notes("Promoted", ids), Notes("Unreadable", left.problems, alarming=True)]
    return _done(
        skill,
        f"promoted {count(len(ids), 'candidate')} to {display(path)}",
        Section("", lead, blocks),
        bool(left.problems),
        promoted=list(ids),
        problems=left.problems,
    )


def sync_document(skill: str, synced: Synced) -> Document:
    """What became of each row."""
    rows = {key: list(getattr(synced, key)) for key in ("added", "changed", "removed", "unchanged")}
    tally = ", ".join(f"{len(ids)} {word}" for word, ids in rows.items())
    headline = "this is a dry run, so nothing was sent" if synced.sent else tally
    blocks = [Notes(word.capitalize(), ids) for word, ids in rows.items() if word != "unchanged"]
    section = Section("", (), [*blocks, Notes("Would send", synced.sent)])
    data = {"table": synced.table, **rows, "would_send": list(synced.sent)}
    return _done(skill, f"{synced.table}: {headline}", section, False, **data)


def _done(
    skill: str, headline: str, section: Section, is_incomplete: bool = False, /, **data: object
) -> Document:
    data = versioned(skill, **data)
    return Document(skill, "ERROR" if is_incomplete else "PASS", headline, [section], (), data)
