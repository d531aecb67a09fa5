"""A function for each subcommand. They print nothing, and raise only SkillEvalsError."""

import os
from collections.abc import Sequence
from dataclasses import replace

from skill_evals.truth import baselines, new_answer
from skill_evals.truth.baselines import BaselineComparison, SavedBaseline
from skill_evals.truth.context import CLIContext
from skill_evals.truth.new_answer import NewAnswer
from skill_evals.truth.results import Evaluation
from skill_evals.truth.review import candidates
from skill_evals.truth.review.candidates import Candidate, FilePath
from skill_evals.truth.review.diagnosis import pages
from skill_evals.truth.runner import evaluate
from skill_evals.truth.store.fixture_config import TestFixtureConfig
from skill_evals.truth.store.layout import ROUTING, TruthLayout, locate
from skill_evals.truth.store.manifest import Manifest, load_manifest
from skill_evals.truth.store.manifest_edits import update_manifest
from skill_evals.truth.store.scaffold import scaffold
from skill_evals.truth.store.truth_file import TruthFile, now
from skill_evals.truth.table_sync import Synced, sync_cases
from skill_evals.truth.tracking import LoggedRun, Tracker
from skill_evals.util.errors import UsageError
from skill_evals.util.files import locked

_DEFAULT = CLIContext()


def run(
    skill_name: FilePath,
    ctx: CLIContext = _DEFAULT,
    *,
    cases: Sequence[str] = (),
    tags: Sequence[str] = (),
) -> Evaluation:
    """Execute and score the cases, or those of these ids and tags, and apply the gates."""
    return evaluate(locate(skill_name, ctx.root), ctx, cases, tags)


def evaluate_routing(ctx: CLIContext = _DEFAULT) -> Evaluation:
    """Put the cases of `_routing` to the router."""
    return run(ROUTING, ctx)


def baseline(skill_name: FilePath, ctx: CLIContext = _DEFAULT) -> SavedBaseline:
    """Run, and save the results. A run that broke down or checked nothing is not saved."""
    layout = locate(skill_name, ctx.root)
    _refuse_dry_run(ctx)
    baselines.open_baseline(layout, to_compare=False)
    evaluation = evaluate(layout, ctx)
    is_whole = evaluation.checked and not evaluation.errors
    return SavedBaseline(
        evaluation, baselines.save_baseline(layout, evaluation) if is_whole else None
    )


def regression(skill_name: FilePath, ctx: CLIContext = _DEFAULT) -> BaselineComparison:
    """Run, and compare each case with the baseline."""
    layout = locate(skill_name, ctx.root)
    file = baselines.open_baseline(layout, to_compare=True)
    return baselines.compare(evaluate(layout, ctx), file)


def mlflow_eval(
    skill_name: FilePath,
    ctx: CLIContext = _DEFAULT,
    *,
    cases: Sequence[str] = (),
    tags: Sequence[str] = (),
) -> LoggedRun:
    """Run, and log the results to MLflow."""
    layout = locate(skill_name, ctx.root).existing()
    _refuse_dry_run(ctx)
    tracker = Tracker(layout.root, ctx.config.profile)
    evaluation = evaluate(layout, ctx, cases, tags)
    if not evaluation.cases:
        raise UsageError("there are no cases to log", "Add one with the subcommand `add`.")
    return tracker.log(evaluation)


evaluate_skill = mlflow_eval


def init(skill_name: FilePath, ctx: CLIContext = _DEFAULT) -> dict[str, bool]:
    """Write the files that are missing. The result says of each path whether it was written."""
    return scaffold(locate(skill_name, ctx.root))


def scorers(skill_name: FilePath, ctx: CLIContext = _DEFAULT) -> Manifest:
    """The scorers, guidelines and gates that apply."""
    return load_manifest(locate(skill_name, ctx.root))


def scorers_update(
    skill_name: FilePath,
    ctx: CLIContext = _DEFAULT,
    *,
    add_scorers: Sequence[str] = (),
    remove_scorers: Sequence[str] = (),
    add_guidelines: Sequence[str] = (),
    remove_guidelines: Sequence[str] = (),
) -> list[str]:
    """Edit the manifest, and give a sentence for each change."""
    changes = (add_scorers, remove_scorers, add_guidelines, remove_guidelines)
    if not any(changes):
        remedy = (
            "Give `--add-scorer`, `--remove-scorer`, `--add-guideline` or `--remove-guideline`."
        )
        raise UsageError("there is nothing to change", remedy)
    return update_manifest(locate(skill_name, ctx.root).existing(), *changes)


def sync(skill_name: FilePath, ctx: CLIContext = _DEFAULT, *, table: str | None = None) -> Synced:
    """Write the cases to a Unity Catalog table."""
    return sync_cases(locate(skill_name, ctx.root), ctx, table)


def generate_candidate(
    skill_name: FilePath, prompt: str, response: str | None = None, ctx: CLIContext = _DEFAULT
) -> Candidate:
    """Try an answer, or one from the context's agent, and write nothing."""
    layout = locate(skill_name, ctx.root)
    return new_answer.try_answer(layout, ctx, prompt, response, {}, None).candidate


def interactive(
    skill_name: FilePath,
    prompt: str,
    response: str | None = None,
    ctx: CLIContext = _DEFAULT,
    *,
    auto_approve_on_success: bool = True,
    approved_by: str | None = None,
    facts: Sequence[str] = (),
    patterns: Sequence[str] = (),
    guidelines: Sequence[str] = (),
    fixtures: TestFixtureConfig | None = None,
) -> NewAnswer:
    """Try an answer, and save it as a case or as a candidate.

    `approved_by` names a reviewer who approves it even if it could not be run, unless it fails.
    """
    layout = locate(skill_name, ctx.root).existing()
    truth, waiting = layout.file("ground_truth"), layout.file("candidates")
    TruthFile(truth, "cases").entries("test_cases")  # a broken file should cost no run
    candidates.load_candidates(waiting)
    expected = new_answer.expectations_of(facts, patterns, guidelines)
    trial = new_answer.try_answer(layout, ctx, prompt, response, expected, fixtures)
    if trial.mode == "dry_run":
        return trial
    data, reason = dict(trial.candidate.data), trial.reason
    if approved_by and trial.result.status != "fail":
        data |= {"status": "approved", "reviewer": approved_by, "reviewed_at": now()}
        reason = ""
    elif not reason and not auto_approve_on_success:
        data |= {"status": "pending", "reviewer": None, "reviewed_at": None}
        reason = "review was asked for"
    if reason:
        candidates.save_candidates([Candidate(data)], waiting)
        return replace(trial, candidate=Candidate(data), reason=reason, path=waiting)
    with locked(layout.folder):
        [name] = candidates.add_cases(truth, [Candidate(data)], _taught(layout))
    again = ("The ground truth had this prompt and answer already.",) * (name != data["id"])
    saved = Candidate(data | {"id": name})
    return replace(trial, candidate=saved, reason="", path=truth, warnings=trial.warnings + again)


def promote_approved(candidates_path: FilePath, ground_truth_path: FilePath) -> list[str]:
    """Move the approved candidates to the ground truth, and give their ids there."""
    folder = os.path.dirname(os.path.abspath(ground_truth_path))
    is_in_place = os.path.dirname(folder).endswith(os.path.join(".test", "skills"))
    taught = _taught(locate(folder).existing()) if is_in_place else ""
    return candidates.promote(candidates_path, ground_truth_path, taught)


def _taught(layout: TruthLayout) -> str:
    skill = layout.skill(load_manifest(layout).source_path)
    return "\n".join(source.text for _, source in pages(skill)) if skill else ""


def _refuse_dry_run(ctx: CLIContext) -> None:
    if ctx.mode == "dry_run":
        raise UsageError("a dry run has no results to keep", "Use it with the subcommand `run`.")
