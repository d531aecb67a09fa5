"""From the arguments of `test` to its report."""

import os
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing, nullcontext
from dataclasses import replace

from skill_evals.behavior.advice import advice
from skill_evals.behavior.changed import ChangedCases, keep_changed
from skill_evals.behavior.plan import Planner, RunOptions
from skill_evals.behavior.report.case_list import listing
from skill_evals.behavior.report.changes import with_changes
from skill_evals.behavior.report.runs import runs_document, total_line, with_total
from skill_evals.behavior.runner import Runner
from skill_evals.behavior.targets import Target, TargetLoader, filter_cases, shard
from skill_evals.catalog.lookup import choices, selection_at
from skill_evals.cli.agent_options import flag_layers
from skill_evals.cli.commands.test import progress
from skill_evals.cli.output import emit, print_error
from skill_evals.cli.reporting import deliver, format_of
from skill_evals.config import load_settings
from skill_evals.config.agent_settings import load_agent_settings
from skill_evals.documents.source import usage_error
from skill_evals.harness.engine import Engine
from skill_evals.harness.settings import RunSettings, run_settings
from skill_evals.reports import FORMATS
from skill_evals.suites.search import passed_over_note
from skill_evals.util.checkout import checkout_root
from skill_evals.util.errors import ServiceError, UsageError
from skill_evals.util.paths import display
from skill_evals.util.text import code, count, listed, printable


def run_tests(args: Namespace) -> int:
    """Run the command, and give its exit status."""
    is_ours = not (args.config or "").endswith((".yaml", ".yml"))
    config = args.config if is_ours else None
    if args.changed and not args.skills:
        args.skills = [os.curdir]
    if not args.skills:
        selection = selection_at([], config)
        labels = [selection.catalog.label(skill) for skill in selection.skills]
        raise UsageError("say which skill to test", f"{choices(labels)} `.` stands for all.")
    if args.stored and not (args.resume or args.regrade):
        raise UsageError("`--from` names a stored run", "Add `--resume` or `--regrade`.")
    project = load_settings(list(filter(os.path.exists, args.skills)), config)
    file = None if is_ours else args.config
    settings = run_settings(load_agent_settings(*flag_layers(args), project=project, file=file))

    def load() -> TargetLoader:
        loader = TargetLoader(config, [mock.name for mock in settings.mocks])
        loader.load(args.skills)
        for target in loader.targets:
            target.forced_type = args.type
        return loader

    engine = Engine(settings)
    if args.generate:
        _generate(load().targets, engine, args)
    loader = load()
    root = checkout_root(project.root) or os.getcwd()
    targets = loader.targets
    gaps = {target: list(advice(target)) for target in targets} if args.list else {}
    options = _options(args)
    with closing(Planner(settings, options)) as planner:
        changes = None
        if not loader.problems:
            _require_cases(targets, loader.passed_over, args)
            changes = _choose(targets, planner, settings, args)
        if args.list:
            shown = [target for target in targets if target.cases or not changes]
            cases = listing(shown, gaps, not loader.problems, root)
            deliver(with_changes(cases, changes) if changes else cases, args)
        if loader.problems:
            raise usage_error(loader.problems)
        return 0 if args.list else _run(targets, planner, engine, args, root, changes)


def _options(args: Namespace) -> RunOptions:
    return RunOptions(
        runs=args.runs,
        min_rate=args.min_rate,
        catalog=args.catalog or args.agreement or args.close_calls,
        without_skill=args.without_skill,
        base=args.base,
        workspace=args.workspace,
        note=args.note,
        resume=args.resume,
        regrade=args.regrade,
        stored=args.stored and os.path.basename(os.path.normpath(args.stored)),
        # A fresh checkout has no history, so only the base can show a regression there.
        compares=bool(args.base) or (args.changed and args.fail_on == "regression"),
        max_reruns=args.max_reruns,
        fail_on=args.fail_on,
    )


def _require_cases(targets: Sequence[Target], passed_over: Sequence[str], args: Namespace) -> None:
    if not any(target.cases for target in targets):
        if args.list and targets and not passed_over:
            return
        names = listed([code(target.label) for target in targets], "or", most=3)
        fix = "`--generate` drafts tests/evals.json. `docs/agent-tests.md` shows how to write one."
        subject = f" for {names}" if names else ""
        raise UsageError(f"there are no cases{subject}{passed_over_note(passed_over)}", fix)


def _choose(
    targets: Sequence[Target], planner: Planner, settings: RunSettings, args: Namespace
) -> ChangedCases | None:
    caseless = {target for target in targets if not target.cases}
    if len(caseless) < len(targets):
        filter_cases(targets, args.tags, args.ids)
    agents = [agent.name for agent in settings.agents]
    changes = keep_changed(targets, planner, agents, caseless) if args.changed else None
    if args.shard:
        shard(targets, *args.shard)
    return changes


def _generate(targets: Sequence[Target], engine: Engine, args: Namespace) -> None:
    from skill_evals.behavior.generate import generate, suite_path

    missing = [target for target in targets if not os.path.lexists(suite_path(target))]
    if not missing:
        paths = listed([display(suite_path(target)) for target in targets], most=3)
        fix = "Move it away, or leave out `--generate`."
        raise UsageError(f"a draft would replace {paths}", fix)
    author = Engine(replace(engine.settings, judge=None, judge_agent="", judge_model=""))
    print_error(f"Drafting {count(len(missing), 'suite')} with {engine.settings.agents[0].label}.")

    def draft(target: Target) -> None:
        cases = count(generate(target, author), "case")
        path = display(suite_path(target))
        print_error(f"Wrote {cases} to {path}. It is a model's draft: review it.")

    try:
        author.each(draft, missing)
    except ServiceError as error:
        if args.headless and format_of(args, FORMATS) == "text":
            emit(f"ERROR: {printable(error.message)}\n", for_people=True)
        raise
    engine.spent = author.spent


def _run(
    targets: Sequence[Target],
    planner: Planner,
    engine: Engine,
    args: Namespace,
    root: str,
    changes: ChangedCases | None,
) -> int:
    options = planner.options
    compares = args.agreement or args.close_calls
    if compares:
        from skill_evals.behavior import agreement

        lexical = agreement.to_trigger_cases(targets, args.close_calls)
        if not (lexical or args.shard or args.changed):
            raise UsageError("none of these cases is about triggering", "Leave out `--agreement`.")
    runner = Runner([planner.plan(t) for t in targets if t.cases], engine, options)
    if runner.batches or not changes:
        progress.announce(runner, engine, options)
    try:
        with nullcontext(lambda *_: None) if args.headless else progress.Progress(runner) as on_run:
            batches = runner.run(on_run, progress.announce_reruns)
    except KeyboardInterrupt:
        hint = "The runs that had ended are kept: add `--resume` to make the rest."
        print_error(f"Interrupted. {hint}", total_line(runner.spending))
        raise
    format = format_of(args, FORMATS)
    document = runs_document(batches, options, root, folds_runs=format == "html")
    if compares:
        document = agreement.with_agreement(document, batches, lexical)
    if changes:
        document = with_changes(document, changes)
    if not args.headless:
        progress.suggest_ignoring(batches)
    deliver(with_total(document, runner.spending), args)
    if format != "text" or args.output not in (None, "-"):
        print_error(total_line(runner.spending))
    return document.exit_status
