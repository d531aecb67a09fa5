"""The Documents of the subcommands that manage the files and the synced table."""

from collections.abc import Mapping, Sequence

from skill_evals.model.document import Document, Notes, Outcome, RunVerdict, Section, Table
from skill_evals.truth.new_answer import NewAnswer
from skill_evals.truth.report.data import case_data, usage_data, versioned
from skill_evals.truth.report.runs import cost_lines, findings
from skill_evals.truth.review.candidates import Candidate, CandidateList
from skill_evals.truth.scoring import registry
from skill_evals.truth.store.layout import ROUTING
from skill_evals.truth.store.manifest import Manifest
from skill_evals.truth.table_sync import SyncResult
from skill_evals.util.paths import display
from skill_evals.util.text import code, count, listed, shorten

_NEXT_STEPS = {
    "pending": "Decide with `review --approve ID` or `review --reject ID`.",
    "approved": "`promote` moves the approved ones to the ground truth.",
}


def init_document(skill: str, written: Mapping[str, bool]) -> Document:
    """What was written, and what to do next."""
    made = [display(path) for path, is_new in written.items() if is_new]
    kept = [display(path) for path, is_new in written.items() if not is_new]
    step = f"Next: `skill-evals truth {skill} add --prompt TEXT --response-file FILE`."
    lead = [] if skill == ROUTING else [step]
    section = Section("", lead, [Notes("Written", made), Notes("There already, and kept", kept)])
    headline = f"wrote {count(len(made), 'file')} for {skill}"
    data = versioned(skill, written=made, kept=kept)
    return Document(skill, "PASS", headline, [section], data=data)


def scorers_document(skill: str, manifest: Manifest, changes: Sequence[str] = ()) -> Document:
    """Every scorer, with whether it is on."""
    rows = []
    for name, scorer in registry.SCORERS.items():
        if (scorer in registry.ROUTING_SCORERS) == (skill == ROUTING):
            state = "on" if manifest.uses(scorer.metric) else "off"
            rows.append((name, state, "judge" if scorer.needs_judge else "rule", scorer.purpose))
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
    headline = f"{skill} has {on} on, in {display(manifest.path)}"
    data = versioned(
        skill,
        enabled=list(manifest.enabled),
        llm_scorers=list(manifest.llm_scorers),
        default_guidelines=list(manifest.default_guidelines),
        forbidden_apis=forbidden,
        quality_gates=dict(manifest.gates),
        changes=list(changes),
        warnings=list(manifest.warnings),
    )
    return Document(skill, "PASS", headline, [Section("", blocks=blocks)], data=data)


def add_document(skill: str, answer: NewAnswer) -> Document:
    """What became of a new answer. One that only waits for review is no failure."""
    candidate = answer.candidate
    result = answer.result
    path = answer.path and display(answer.path)
    passed = sum(done.success for done in result.executions)
    blocks = f"{passed} of {count(len(result.executions), 'code block')} ran"
    if all(done.status == "skip" for done in result.executions):
        blocks = "no code was run"
    lead = []
    if path is None:
        headline = "this is a dry run, so nothing was sent or saved"
    elif answer.reason:
        headline = f"{blocks}. Saved {candidate.id} for review, in {path}"
        lead = [
            f"It needs review because {answer.reason}.",
            f"To accept it: `skill-evals truth {skill} review --approve {candidate.id}`, "
            "and then `promote`.",
        ]
    else:
        headline = f"{blocks}. Saved {candidate.id} to {path}"
    lead += cost_lines(answer.usage)
    notes: list[Table | Notes] = [
        Notes("Failed", findings(result, "fail"), alarming=True),
        Notes("Diagnosis", diagnosis_of(candidate)),
        Notes("Not checked", [*findings(result, "skip", "pass"), *result.notes]),
        Notes("Would send", result.sent),
        Notes("Warnings", answer.warnings, alarming=True),
    ]
    data = versioned(
        skill,
        id=candidate.id,
        status=candidate.status,
        path=path,
        reason=answer.reason,
        mode=answer.mode,
        result=case_data(result, with_response=True),
        diagnosis=candidate.diagnosis,
        warnings=list(answer.warnings),
        **usage_data(answer.usage),
    )
    message = "\n".join(findings(result, result.status))
    where = path or display(result.path)
    outcome = Outcome(skill, candidate.id, result.status, where, message=message)
    verdict: RunVerdict = "FAIL" if result.status == "fail" else "PASS"
    sections = [Section("", lead, notes)]
    return Document(skill, verdict, headline, sections, [outcome], data=data, root=".")


def diagnosis_of(candidate: Candidate) -> list[str]:
    """What to do, and where in the skill to look. The file may be from another tool."""
    diagnosis = candidate.diagnosis or {}
    sections = diagnosis.get("relevant_sections")
    if not isinstance(sections, list):
        sections = []
    places = [
        f"{s.get('file')}:{s.get('line')}, under {code(str(s.get('section') or 'the top'))}\n"
        f"{s.get('excerpt')}"
        for s in sections
        if isinstance(s, dict)
    ]
    action = diagnosis.get("suggested_action")
    return [str(action), *places] if action else places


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
    lead = [hint for status, hint in _NEXT_STEPS.items() if tally[status]]
    blocks: list[Table | Notes] = [
        Table("", ("Candidate", "Status", "Prompt"), rows),
        Notes("Diagnoses", failures),
        Notes("Unreadable", listing.problems, alarming=True),
    ]
    headline = f"{skill} has {count(len(found), 'candidate')}"
    if found:
        headline += ": " + listed([f"{n} {status}" for status, n in tally.items() if n])
    entries = [dict(c.data) | {"status": c.status} for c in found]
    data = versioned(skill, decided=dict(decided), candidates=entries, problems=listing.problems)
    verdict: RunVerdict = "ERROR" if listing.problems else "PASS"
    return Document(skill, verdict, headline, [Section("", lead, blocks)], data=data)


def promote_document(skill: str, ids: Sequence[str], path: str, left: CandidateList) -> Document:
    """What was moved."""
    headline = f"promoted {count(len(ids), 'candidate')} to {display(path)}"
    pending = sum(candidate.status == "pending" for candidate in left.candidates)
    lead = [f"Still to review: {count(pending, 'candidate')}."] if pending else []
    blocks = [Notes("Promoted", ids), Notes("Unreadable", left.problems, alarming=True)]
    data = versioned(skill, promoted=list(ids), problems=left.problems)
    verdict: RunVerdict = "ERROR" if left.problems else "PASS"
    return Document(skill, verdict, headline, [Section("", lead, blocks)], data=data)


def sync_document(skill: str, synced: SyncResult) -> Document:
    """What became of each row."""
    rows = {key: list(getattr(synced, key)) for key in ("added", "changed", "removed", "unchanged")}
    tally = ", ".join(f"{len(ids)} {word}" for word, ids in rows.items())
    outcome = "this is a dry run, so nothing was sent" if synced.sent else tally
    blocks = [Notes(word.capitalize(), ids) for word, ids in rows.items() if word != "unchanged"]
    section = Section("", blocks=[*blocks, Notes("Would send", synced.sent)])
    data = versioned(skill, table=synced.table, **rows, would_send=list(synced.sent))
    return Document(skill, "PASS", f"{synced.table}: {outcome}", [section], data=data)
