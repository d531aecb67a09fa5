"""`summary.json` and `history/snapshots.json`, and what regressed since the last like run."""

import os
from typing import Any

from skill_evals.behavior.results import Batch, Regression
from skill_evals.behavior.workspace import FORMAT_VERSION, damaged, load_json, save_json, tally
from skill_evals.harness.bundle import digest_of
from skill_evals.harness.config import AgentSpec
from skill_evals.util.files import locked


def snapshots_path(workspace: str) -> str:
    """Where the history is."""
    return os.path.join(workspace, "history", "snapshots.json")


def read_history(workspace: str) -> dict[str, Any]:
    """The whole file. Snapshots that another tool wrote are kept, and never compared with."""
    path = snapshots_path(workspace)
    data = load_json(path) or {"snapshots": []}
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
    for case in batch.cases:
        for found in case.expectations(with_preconditions=True):
            known = verdicts.setdefault(case.case.key, {})
            known[found.text] = found.passed and known.get(found.text, True)
    if not verdicts:
        return
    with locked(batch.workspace, required=True):  # shards on one machine share the history
        history = read_history(batch.workspace)
        snapshots, name = history["snapshots"], batch.folder.name
        # A run that is resumed or graded again keeps its place.
        at = next(
            (n for n, entry in enumerate(snapshots) if entry.get("run") == name), len(snapshots)
        )
        _compare(batch, snapshots[:at], base)
        if not keep:
            return
        skill = batch.plan.target.skill
        head = {"format_version": FORMAT_VERSION, "skill_name": skill.declared_name or skill.name}
        totals = tally(sum(found.passed for found in batch.expectations), len(batch.expectations))
        before = snapshots[at] if at < len(snapshots) else {}
        run = {"timestamp": batch.folder.manifest["started"], **totals, "run": name}
        run |= {"skill_version": batch.folder.manifest["skill_version"]}
        run |= {"agent": identity(batch.agent), "model": batch.model}
        summary = {**head, "skill_type": batch.plan.target.type.type, **run, **_details(batch)}
        save_json(os.path.join(batch.folder.path, "summary.json"), summary)
        mine = {
            "notes": note or before.get("notes", ""),
            "cases": before.get("cases", {}) | verdicts,
        }
        snapshots[at : at + 1] = [before | run | mine]
        save_json(snapshots_path(batch.workspace), head | history)
        batch.is_recorded = True


def _compare(batch: Batch, snapshots: list[dict[str, Any]], base: str | None) -> None:
    """Each expectation is held against its own last verdict, so `--tag` and shards lose none."""
    last: dict[tuple[str, str], tuple[bool, str]] = {}
    like = identity(batch.agent), batch.model
    for entry in snapshots:
        if (entry.get("agent"), entry.get("model")) == like:
            for key, verdicts in entry.get("cases", {}).items():
                last |= {
                    (key, text): (v is True, str(entry.get("run"))) for text, v in verdicts.items()
                }
    earlier = []
    for case in batch.cases:
        at_base = {found.text for found in case.expectations("old_skill", True) if found.passed}
        for found in case.expectations():
            passed, run = last.get((case.case.key, found.text), (False, ""))
            earlier += [passed] * bool(run)
            since = run if passed else base if found.text in at_base else None
            if since and not found.passed:
                name = case.case.scenario.id
                batch.regressions.append(Regression(name, found.text, found.evidence, since))
    batch.earlier_rate = sum(earlier) / len(earlier) if earlier else None


def _details(batch: Batch) -> dict[str, Any]:
    evals, unrun = [], []
    for case in batch.cases:
        scenario, found = case.case.scenario, case.expectations()
        if case.fault:
            unrun.append(
                {"id": scenario.id, "kind": case.fault.kind, "message": case.fault.message}
            )
            continue
        about = {"id": scenario.id, "prompt_summary": scenario.prompt[:80], "tags": scenario.tags}
        failed = [expectation.text for expectation in found if not expectation.passed]
        counts = tally(len(found) - len(failed), len(found))
        evals.append({**about, **counts, "failed_expectations": failed})
    regressed = [regression.to_data() for regression in batch.regressions]
    return {"evals": evals, "could_not_run": unrun, "regressed": regressed}
