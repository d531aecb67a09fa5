"""From the arguments of `test` to its report."""

import os
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from skill_evals.behavior.advice import advice
from skill_evals.behavior.plan import Planner, RunOptions
from skill_evals.behavior.report.case_list import listing
from skill_evals.behavior.report.runs import runs_document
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
from skill_evals.harness.settings import run_settings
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
    if not loader.problems:
        _choose(targets, loader.passed_over, args)
    if args.list:
        deliver(listing(targets, gaps, not loader.problems, root), args)
    if loader.problems:
        raise usage_error(loader.problems)
    return 0 if args.list else _run(targets, engine, args, root)


def _choose(targets: Sequence[Target], passed_over: Sequence[str], args: Namespace) -> None:
    if not any(target.cases for target in targets):
        if args.list and targets and not passed_over:
            return
        names = listed([code(target.label) for target in targets], "or", most=3)
        fix = "`--generate` drafts tests/evals.json. `docs/agent-tests.md` shows how to write one."
        subject = f" for {names}" if names else ""
        raise UsageError(f"there are no cases{subject}{passed_over_note(passed_over)}", fix)
    filter_cases(targets, args.tags, args.ids)
    if args.shard:
        shard(targets, *args.shard)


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


def _run(targets: Sequence[Target], engine: Engine, args: Namespace, root: str) -> int:
    compares = args.agreement or args.close_calls
    if compares:
        from skill_evals.behavior import agreement

        lexical = agreement.to_trigger_cases(targets, args.close_calls)
        if not lexical and not args.shard:
            raise UsageError("none of these cases is about triggering", "Leave out `--agreement`.")
    given = {name: getattr(args, name) for name in RunOptions.__dataclass_fields__}
    run_name = args.stored and os.path.basename(os.path.normpath(args.stored))
    options = replace(RunOptions(**given), catalog=args.catalog or compares, stored=run_name)
    planner = Planner(engine.settings, options)
    runner = Runner([planner.plan(t) for t in targets if t.cases], engine, options)
    progress.announce(runner, engine.settings, args.resume)
    try:
        with nullcontext(lambda *_: None) if args.headless else progress.Progress(runner) as on_run:
            batches = runner.run(on_run)
    except KeyboardInterrupt:
        hint = "The runs that had ended are kept: add `--resume` to make the rest."
        print_error(f"Interrupted. {hint}")
        raise
    document = runs_document(batches, options, root)
    deliver(agreement.with_agreement(document, batches, lexical) if compares else document, args)
    if not args.headless:
        progress.suggest_ignoring(batches)
    return document.exit_status
