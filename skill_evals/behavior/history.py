"""`summary.json` and `history/snapshots.json`, and what regressed since the last like run."""

import os
from typing import Any

from skill_evals.behavior.results import Batch, Regression
from skill_evals.behavior.workspace import (
    FORMAT_VERSION,
    damaged,
    json_bytes,
    stored_file,
    stored_object,
    tally,
)
from skill_evals.documents.data_file import DataFile
from skill_evals.harness.bundle import digest_of
from skill_evals.harness.config import AgentSpec
from skill_evals.util.edits import FileEdits, edit_files


def snapshots_path(workspace: str) -> str:
    """Where the history is."""
    return os.path.join(workspace, "history", "snapshots.json")


def read_history(workspace: str) -> dict[str, Any]:
    """The whole file. Snapshots that another tool wrote are kept, and never compared with."""
    return _history_in(stored_file(snapshots_path(workspace)))


def _history_in(file: DataFile) -> dict[str, Any]:
    path = file.path
    data = stored_object(file) or {"snapshots": []}
    snapshots = data.get("snapshots")
    if not isinstance(snapshots, list) or not all(isinstance(entry, dict) for entry in snapshots):
        raise damaged(path, "`snapshots` is not a list of objects")
    for number, entry in enumerate(snapshots):
        cases = entry.get("cases", {}) if "agent" in entry else {}
        if not isinstance(cases, dict) or not all(isinstance(v, dict) for v in cases.values()):
            raise damaged(path, f"snapshots[{number}].cases is not a table of verdicts")
    return data


def identity(agent: AgentSpec) -> str:
    """What must be the same for two runs to be compared. Two commands are two agents."""
    if agent.name not in ("command", "provider"):
        return agent.name
    # The line itself is not stored: it may hold a key.
    return f"{agent.shown_name}#{digest_of({'': ascii(agent.command).encode()})[:8]}"


def record(batch: Batch, note: str, base: str | None, keep: bool = True) -> None:
    """Find the batch's regressions, and with `keep` write its summary and its snapshot."""
    verdicts: dict[str, dict[str, bool]] = {}
    for result in batch.results:
        for found in result.expectations(with_preconditions=True):
            known = verdicts.setdefault(result.planned.key, {})
            known[found.text] = found.passed and known.get(found.text, True)
    if not verdicts:
        return

    def add_snapshot(edits: FileEdits) -> None:  # shards share the history
        file = stored_file(snapshots_path(batch.workspace))
        history = _history_in(file)
        snapshots = history["snapshots"]
        # A run that is resumed or graded again keeps its place.
        names = [entry.get("run") for entry in snapshots]
        at = names.index(batch.folder.name) if batch.folder.name in names else len(names)
        _compare(batch, snapshots[:at], base)
        if not keep:
            return
        skill = batch.plan.target.skill
        head = {"format_version": FORMAT_VERSION, "skill_name": skill.declared_name or skill.name}
        before = snapshots[at] if at < len(snapshots) else {}
        totals = tally([found.passed for found in batch.expectations])
        run = {"timestamp": batch.folder.manifest["started"], **totals}
        run |= {"run": batch.folder.name, "skill_version": batch.folder.manifest["skill_version"]}
        run |= {"agent": identity(batch.agent), "model": batch.model}
        summary = {**head, "skill_type": batch.plan.target.type.type, **run, **_details(batch)}
        earlier = stored_file(os.path.join(batch.folder.path, "summary.json"))
        edits.put(earlier.path, earlier.content, json_bytes(summary))
        snapshot = before | run | {"notes": note or before.get("notes", "")}
        snapshots[at : at + 1] = [snapshot | {"cases": before.get("cases", {}) | verdicts}]
        edits.put(file.path, file.content, json_bytes(head | history))

    edit_files(add_snapshot)
    batch.is_recorded = keep


def _compare(batch: Batch, snapshots: list[dict[str, Any]], base: str | None) -> None:
    """Hold each expectation against its own last verdict, so that `--tag` and shards lose none."""
    last: dict[tuple[str, str], tuple[bool, str]] = {}
    for entry in snapshots:
        if (entry.get("agent"), entry.get("model")) == (identity(batch.agent), batch.model):
            for key, verdicts in entry.get("cases", {}).items():
                for text, verdict in verdicts.items():
                    last[key, text] = verdict is True, str(entry.get("run"))
    earlier = []
    batch.regressions.clear()
    for result in batch.results:
        old = result.expectations("old_skill", with_preconditions=True)
        passed_at_base = {found.text for found in old if found.passed}
        for found in result.expectations():
            passed, run = last.get((result.planned.key, found.text), (False, ""))
            earlier += [passed] if run else []
            since = run if passed else base if found.text in passed_at_base else None
            if since and not found.passed:
                case_id = result.planned.case.id
                batch.regressions.append(Regression(case_id, found.text, found.evidence, since))
    batch.earlier_rate = sum(earlier) / len(earlier) if earlier else None


def _details(batch: Batch) -> dict[str, Any]:
    evals = []
    errors = []
    for result in batch.results:
        case = result.planned.case
        if error := result.error:
            errors.append({"id": case.id, "kind": error.kind, "message": error.message})
        else:
            about = {"id": case.id, "prompt_summary": case.prompt[:80], "tags": case.tags}
            failed = [found.text for found in result.expectations() if not found.passed]
            totals = tally([found.passed for found in result.expectations()])
            evals.append({**about, **totals, "failed_expectations": failed})
    regressed = [regression.to_data() for regression in batch.regressions]
    return {"evals": evals, "could_not_run": errors, "regressed": regressed}
