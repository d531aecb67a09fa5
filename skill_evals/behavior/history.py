"""`summary.json` and `history/snapshots.json`: what a run leaves there, and what it finds."""

import os
from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import Any, NamedTuple

from skill_evals.behavior.regressions import StoredPass
from skill_evals.behavior.results import Batch
from skill_evals.behavior.sequential import REPORTED, Count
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

_USAGE_KEYS = ("tokens", "cost_usd")


class Earlier(NamedTuple):
    """What history has on a batch, by the key of a case and then by expectation.

    `verdicts` are the last ones. `passes` has those that have not been shown to fail since.
    """

    verdicts: Mapping[str, Mapping[str, bool]]
    passes: Mapping[str, Mapping[str, StoredPass]]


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
        if "agent" in entry and not _are_details(entry.get("details", {})):
            raise damaged(path, f"snapshots[{number}].details is not as it was written")
    return data


def _are_details(details: Any) -> bool:
    try:
        return all(
            all(type(n) is int for pair in one.get("counts", {}).values() for n in pair)
            and all(0 <= passes <= runs for passes, runs in one.get("counts", {}).values())
            and all(one.get(key, 0) >= 0 for key in _USAGE_KEYS)
            and isinstance(one.get("unconfirmed", []), list)
            for one in details.values()
        )
    except (AttributeError, TypeError, ValueError):
        return False


def identity(agent: AgentSpec) -> str:
    """What must be the same for two runs to be compared. Two commands are two agents."""
    if agent.name not in ("command", "provider"):
        return agent.name
    # The line itself is not stored: it may hold a key.
    return f"{agent.shown_name}#{digest_of({'': ascii(agent.command).encode()})[:8]}"


def earlier(batch: Batch) -> Earlier:
    """Each expectation's own last verdict on like terms, so that `--tag` and shards lose none."""
    snapshots = read_history(batch.workspace)["snapshots"]
    verdicts: dict[str, dict[str, bool]] = defaultdict(dict)
    passes: dict[str, dict[str, StoredPass]] = defaultdict(dict)
    terms = identity(batch.agent), batch.model
    for entry in snapshots[: _place(batch, snapshots)]:
        is_like = (entry.get("agent"), entry.get("model")) == terms
        for key, by_text in entry.get("cases", {}).items() if is_like else ():
            details = entry.get("details", {}).get(key, {})
            for text, verdict in by_text.items():
                verdicts[key][text] = verdict is True
                if verdict is True:
                    held = Count(*details.get("counts", {}).get(text, (1, 1)))
                    passes[key][text] = StoredPass(str(entry.get("run")), held)
                elif text not in details.get("unconfirmed", ()):
                    passes[key].pop(text, None)
    return Earlier(verdicts, passes)


def usage_by_case(history: Mapping[str, Any], agent: AgentSpec, measure: str) -> dict[str, float]:
    """The `tokens` or `cost_usd` that a run of each case last took on this agent and model."""
    return {
        key: details[measure]
        for entry in history["snapshots"]
        if (entry.get("agent"), entry.get("asked_model")) == (identity(agent), agent.model)
        for key, details in entry.get("details", {}).items()
        if measure in details
    }


def _place(batch: Batch, snapshots: list[dict[str, Any]]) -> int:
    """Where the batch's snapshot goes. A run that is resumed or graded again keeps its place."""
    names = [entry.get("run") for entry in snapshots]
    return names.index(batch.folder.name) if batch.folder.name in names else len(names)


def record(batch: Batch, note: str) -> None:
    """Write the batch's summary and its snapshot, if any case has a verdict."""
    verdicts: dict[str, dict[str, bool]] = {}
    graded = [result for result in batch.results if not result.error]
    for result in graded:
        for found in result.expectations(with_preconditions=True):
            known = verdicts.setdefault(result.planned.key, {})
            known[found.text] = found.passed and known.get(found.text, True)
    if not verdicts:
        return

    def add_snapshot(edits: FileEdits) -> None:  # shards share the history
        file = stored_file(snapshots_path(batch.workspace))
        history = _history_in(file)
        snapshots = history["snapshots"]
        at = _place(batch, snapshots)
        skill = batch.plan.target.skill
        head = {"format_version": FORMAT_VERSION, "skill_name": skill.declared_name or skill.name}
        before = snapshots[at] if at < len(snapshots) else {}
        totals = tally([found.passed for result in graded for found in result.expectations()])
        run = {"timestamp": batch.folder.manifest["started"], **totals}
        run |= {"run": batch.folder.name, "skill_version": batch.folder.manifest["skill_version"]}
        run |= {"agent": identity(batch.agent), "model": batch.model}
        summary = {**head, "skill_type": batch.plan.target.type.type, **run, **_by_case(batch)}
        stored = stored_file(os.path.join(batch.folder.path, "summary.json"))
        edits.put(stored.path, stored.content, json_bytes(summary))
        snapshot = before | run | {"notes": note or before.get("notes", "")}
        snapshot["cases"] = before.get("cases", {}) | verdicts
        snapshot["asked_model"] = batch.agent.model
        snapshot["details"] = before.get("details", {}) | _details(batch)
        snapshots[at : at + 1] = [snapshot]
        edits.put(file.path, file.content, json_bytes(head | history))

    edit_files(add_snapshot)
    batch.is_recorded = True


def _details(batch: Batch) -> dict[str, dict[str, Any]]:
    """For each case, what later runs need besides its verdicts."""
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for result in (result for result in batch.results if not result.error):
        details = found[result.planned.key]
        for expectation in result.expectations(with_preconditions=True):
            if expectation.runs > 1:
                counts = details.setdefault("counts", {})
                counts[expectation.text] = [expectation.passes, expectation.runs]
        for suspect in result.suspects:
            if suspect.decision in ("flaky", "undecided"):
                details.setdefault("unconfirmed", []).append(suspect.expectation)
        for key in _USAGE_KEYS:
            each = [getattr(run.usage, key) for run in result.graded]
            if known := [amount for amount in each if amount is not None]:
                details[key] = round(fmean(known), 6)
    return found


def _by_case(batch: Batch) -> dict[str, Any]:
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
    regressed = [suspect.to_data() for suspect in batch.suspects("regressed")]
    summary = {"evals": evals, "could_not_run": errors, "regressed": regressed}
    return summary | {"suspected": [suspect.to_data() for suspect in batch.suspects(*REPORTED)]}
