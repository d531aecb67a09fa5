"""A function for each subcommand. They print nothing, and raise only SkillEvalsError."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from skill_evals.truth import baselines, new_answer
from skill_evals.truth.baselines import BaselineComparison, SavedBaseline
from skill_evals.truth.context import CLIContext
from skill_evals.truth.new_answer import NewAnswer
from skill_evals.truth.results import Evaluation
from skill_evals.truth.review import candidates, promotion
from skill_evals.truth.review.candidates import Candidate, Decision, ReviewStatus
from skill_evals.truth.review.diagnosis import markdown_files
from skill_evals.truth.runner import evaluate
from skill_evals.truth.store.fixture_config import TestFixtureConfig
from skill_evals.truth.store.layout import ROUTING, FilePath, TruthLayout, locate
from skill_evals.truth.store.manifest import Manifest, load_manifest
from skill_evals.truth.store.manifest_edits import update_manifest
from skill_evals.truth.store.scaffold import scaffold
from skill_evals.truth.store.truth_file import TruthFile, now
from skill_evals.truth.table_sync import SyncResult, sync_cases
from skill_evals.truth.terminal_review import Reviewer, ask_with_input, user_name
from skill_evals.truth.tracking import LoggedRun, Tracker
from skill_evals.util.errors import UsageError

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
    """Score the cases of `_routing` with the router."""
    return run(ROUTING, ctx)


def baseline(skill_name: FilePath, ctx: CLIContext = _DEFAULT) -> SavedBaseline:
    """Run, and save the results. A run that had an error or checked nothing is not saved."""
    layout = locate(skill_name, ctx.root)
    _refuse_dry_run(ctx)
    baselines.open_baseline(layout, to_compare=False)
    evaluation = evaluate(layout, ctx)
    if evaluation.errors or not evaluation.checked:
        return SavedBaseline(evaluation, None)
    return SavedBaseline(evaluation, baselines.save_baseline(layout, evaluation))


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
    if not (add_scorers or remove_scorers or add_guidelines or remove_guidelines):
        flags = "`--add-scorer`, `--remove-scorer`, `--add-guideline` or `--remove-guideline`"
        raise UsageError("there is nothing to change", f"Give {flags}.")
    layout = locate(skill_name, ctx.root).existing()
    return update_manifest(layout, add_scorers, remove_scorers, add_guidelines, remove_guidelines)


def sync(
    skill_name: FilePath, ctx: CLIContext = _DEFAULT, *, table: str | None = None
) -> SyncResult:
    """Write the cases to a Unity Catalog table."""
    return sync_cases(locate(skill_name, ctx.root), ctx, table)


def generate_candidate(
    skill_name: FilePath, prompt: str, response: str | None = None, ctx: CLIContext = _DEFAULT
) -> Candidate:
    """Try an answer, or one from the context's agent, and write nothing."""
    layout = locate(skill_name, ctx.root)
    return new_answer.try_answer(
        layout, ctx, prompt, response, expected={}, fixtures=None
    ).candidate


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
    truth_path = layout.file("ground_truth")
    review_path = layout.file("candidates")
    TruthFile(truth_path, "cases").entries("test_cases")  # a broken file should cost no run
    candidates.load_candidates(review_path)
    expected = new_answer.expectations_of(facts, patterns, guidelines)
    tried = new_answer.try_answer(layout, ctx, prompt, response, expected, fixtures)
    if tried.mode == "dry_run":
        return tried
    data = dict(tried.candidate.data)
    reason = tried.reason
    if approved_by and tried.result.status != "fail":
        data |= {"status": "approved", "reviewer": approved_by, "reviewed_at": now()}
        reason = ""
    elif not reason and not auto_approve_on_success:
        data |= {"status": "pending", "reviewer": None, "reviewed_at": None}
        reason = "review was asked for"
    if reason:
        candidates.save_candidates([Candidate(data)], review_path)
        return replace(tried, candidate=Candidate(data), reason=reason, path=review_path)
    name = promotion.add_case(truth_path, Candidate(data), _skill_text(layout))
    warnings = tried.warnings
    if name != data["id"]:
        warnings += ("The ground truth had this prompt and answer already.",)
    saved = Candidate(data | {"id": name})
    return replace(tried, candidate=saved, reason="", path=truth_path, warnings=warnings)


def review_candidates_file(
    path: FilePath, reviewer: Callable[[Candidate], Decision | None] | None = None
) -> dict[str, ReviewStatus]:
    """Put each pending candidate to `reviewer`, or else to the user, with `input`.

    A reviewer gives None to pass one by. Each decision is saved as it is made.
    """
    return candidates.review_pending(path, reviewer or Reviewer(user_name(), ask_with_input))


def promote_approved(candidates_path: FilePath, ground_truth_path: FilePath) -> list[str]:
    """Move the approved candidates to the ground truth, and give their ids there."""
    folder = os.path.dirname(os.path.abspath(ground_truth_path))
    is_in_place = os.path.dirname(folder).endswith(os.path.join(".test", "skills"))
    skill_text = _skill_text(locate(folder).existing()) if is_in_place else ""
    return promotion.promote(candidates_path, ground_truth_path, skill_text)


def _skill_text(layout: TruthLayout) -> str:
    skill = layout.skill(load_manifest(layout).source_path)
    return "\n".join(source.text for _, source in markdown_files(skill)) if skill else ""


def _refuse_dry_run(ctx: CLIContext) -> None:
    if ctx.mode == "dry_run":
        raise UsageError("a dry run has no results to keep", "Use it with the subcommand `run`.")
