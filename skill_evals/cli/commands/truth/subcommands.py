"""From a subcommand's arguments to its Document and exit status."""

import sys
from argparse import Namespace
from typing import Any

from skill_evals.cli import agent_options, progress
from skill_evals.cli.boundary import UNUSABLE
from skill_evals.cli.commands.truth import terminal
from skill_evals.cli.output import print_error
from skill_evals.cli.reporting import deliver
from skill_evals.documents import limits
from skill_evals.documents.files import read_named_file
from skill_evals.documents.source import DocumentError, decode
from skill_evals.model.document import Document
from skill_evals.truth import commands
from skill_evals.truth.context import FALLBACK_WARNING, CLIContext, FlagContext
from skill_evals.truth.databricks.executor import DatabricksExecutionConfig
from skill_evals.truth.new_answer import expectations_of
from skill_evals.truth.report import edits, runs
from skill_evals.truth.results import Evaluation
from skill_evals.truth.review import candidates
from skill_evals.truth.store.fixture_config import load_fixtures
from skill_evals.truth.store.layout import TruthLayout, locate
from skill_evals.truth.terminal_review import Reviewer, user_name
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code


def run_subcommand(name: str, args: Namespace) -> int:
    """Run a subcommand, deliver its result, and give the exit status."""
    layout = locate(args.skill, args.root)
    context = _context(args)
    evaluation = None
    if name == "add":  # it and `review` may ask questions, which a progress line would overwrite
        document = _add(args, context, layout)
    elif name == "review":
        document = _review(args, layout)
    else:
        with agent_options.ending_on_signals(), progress.shown():
            if name in ("run", "regression", "baseline", "mlflow"):
                document, evaluation = _run_cases(name, args, context)
            else:
                document = _manage_files(name, args, context, layout)
    if evaluation and evaluation.fell_back:
        _warn(FALLBACK_WARNING)
    deliver(document, args)
    service_failed = evaluation and any(not score.bad_input for score in evaluation.errors)
    return UNUSABLE if document.verdict == "ERROR" and not service_failed else document.exit_status


def _context(args: Namespace) -> CLIContext:
    def given(**values: object) -> dict[str, Any]:
        return {key: value for key, value in values.items() if value is not None}

    config = given(
        profile=args.databricks_profile,
        cluster_id=args.cluster,
        warehouse_id=args.warehouse,
        catalog=args.catalog,
        schema=args.schema,
        timeout=args.timeout,
        environment_version=args.environment_version,
    )
    return FlagContext(
        flags=agent_options.flag_layers(args),
        warn=_warn,
        config=DatabricksExecutionConfig(**config),
        agent=next(iter(args.agents or ()), "command" if args.agent_command else None),
        **given(root=args.root, mode=args.mode, jobs=args.jobs, judge=args.judge),
    )


def _warn(warning: str) -> None:
    print_error(f"skill-evals: warning: {warning}")


def _run_cases(name: str, args: Namespace, context: CLIContext) -> tuple[Document, Evaluation]:
    if name == "regression":
        comparison = commands.regression(args.skill, context)
        return runs.regression_document(comparison), comparison.evaluation
    if name == "baseline":
        saved = commands.baseline(args.skill, context)
        return runs.baseline_document(saved), saved.evaluation
    if name == "mlflow":
        logged = commands.mlflow_eval(args.skill, context, cases=args.case, tags=args.tag)
        return runs.mlflow_document(logged), logged.evaluation
    evaluation = commands.run(args.skill, context, cases=args.case, tags=args.tag)
    return runs.run_document(evaluation), evaluation


def _manage_files(name: str, args: Namespace, context: CLIContext, layout: TruthLayout) -> Document:
    if name == "init":
        return edits.init_document(layout.name, commands.init(args.skill, context))
    if name == "sync":
        synced = commands.sync(args.skill, context, table=args.table)
        return edits.sync_document(layout.name, synced)
    if name == "promote":
        source, target = layout.existing().file("candidates"), layout.file("ground_truth")
        ids = commands.promote_approved(source, target)
        return edits.promote_document(layout.name, ids, target, candidates.load_candidates(source))
    changes = []
    if name == "scorers update":
        changes = commands.scorers_update(
            args.skill,
            context,
            add_scorers=args.add_scorer,
            remove_scorers=args.remove_scorer,
            add_guidelines=args.add_guideline,
            remove_guidelines=args.remove_guideline,
        )
    return edits.scorers_document(layout.name, commands.scorers(args.skill, context), changes)


def _add(args: Namespace, context: CLIContext, layout: TruthLayout) -> Document:
    layout.existing()
    if args.trust and args.hold:
        raise UsageError("`--trust` and `--hold` contradict each other", "Give one of them.")
    fixtures = load_fixtures(args.fixtures, layout) if args.fixtures else None
    prompt = args.prompt
    response = _response(args)
    if terminal.is_interactive():
        prompt = prompt or terminal.ask("What prompt would you like to test? ")
        if prompt and response is None and not context.agent:
            response = terminal.ask_for_text("Paste the answer.")
    with agent_options.ending_on_signals(), progress.shown():
        answer = commands.interactive(
            args.skill,
            prompt or "",
            response,
            context,
            auto_approve_on_success=not args.hold,
            approved_by=_reviewer(args) if args.trust else None,
            facts=args.fact,
            patterns=args.pattern,
            guidelines=args.guideline,
            fixtures=fixtures,
        )
    if FALLBACK_WARNING in answer.warnings:
        _warn(FALLBACK_WARNING)
    return edits.add_document(layout.name, answer)


def _response(args: Namespace) -> str | None:
    response: str | None = args.response
    path = args.response_file
    if path is None:
        return response
    if response is not None:
        raise UsageError("the answer is given twice", "Give `--response` or `--response-file`.")
    try:
        data = sys.stdin.buffer.read() if path == "-" else read_named_file(path, limits.SKILL_BYTES)
        return decode(data).text.replace("\r\n", "\n")
    except DocumentError as error:
        raise error.fatal(path) from None


def _review(args: Namespace, layout: TruthLayout) -> Document:
    path = layout.existing().file("candidates")
    statuses: dict[str, candidates.ReviewStatus] = dict.fromkeys(args.approve, "approved")
    statuses.update(dict.fromkeys(args.reject, "rejected"))
    expectations = expectations_of(args.fact, args.pattern, args.guideline)
    if (expectations and not args.approve) or (args.note and not statuses):
        raise UsageError("no candidate is named", "Give `--approve ID` too.")
    listing = candidates.load_candidates(path)
    for name in statuses:
        listing.require(name)
        if name in args.approve and name in args.reject:
            raise UsageError(f"{code(name)} is both approved and rejected", "Choose one.")
    decisions = {}
    for name, status in statuses.items():
        added = expectations if status == "approved" else None
        decisions[name] = candidates.Decision(status, args.note, _reviewer(args), added)
    candidates.decide(path, decisions)
    if not statuses and not args.list and terminal.is_interactive():
        statuses = candidates.review_pending(path, Reviewer(_reviewer(args), terminal.ask))
    return edits.review_document(layout.name, candidates.load_candidates(path), statuses)


def _reviewer(args: Namespace) -> str:
    return str(args.reviewer or user_name())
