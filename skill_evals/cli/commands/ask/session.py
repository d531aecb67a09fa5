"""From the arguments of `ask` to its report."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count as numbers

from skill_evals.behavior.ask.model import Model
from skill_evals.behavior.ask.plan import Prompt, RequestPlan, in_use, make_plan, route
from skill_evals.behavior.ask.report import FileState, ask_document
from skill_evals.behavior.ask.runner import Listener, RequestRunner, save
from skill_evals.catalog.selection import Selection
from skill_evals.check.unread import warn_of_unread
from skill_evals.cli import progress
from skill_evals.cli.agent_options import flag_layers
from skill_evals.cli.output import print_error
from skill_evals.cli.reporting import deliver, selection_of
from skill_evals.config.agent_settings import load_agent_settings
from skill_evals.harness import skill_choice
from skill_evals.harness.errors import AgentError
from skill_evals.harness.settings import run_settings
from skill_evals.model.agents import AGENTS
from skill_evals.routing.answers.file import AnswersFile, answers_path
from skill_evals.util.cache import cache_in
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.text import count, listed, shorten
from skill_evals.util.warnings import warn


def ask(args: Namespace) -> int:
    """Run the command, and give its exit status."""
    selection = _selection(args)
    model = _model(args, selection)
    _check_flags(args, selection)
    warn_of_unread(selection, selection.catalog.skills)
    path = answers_path(selection.settings)
    use_base = not (args.no_base or args.installed)
    routed = partial(route, selection, use_base=use_base, find_cases=not args.from_triggers)
    with cache_in(selection.cache_folder):
        with progress.shown():
            stored = AnswersFile(path, keep_both_sides=True)
            routing = routed(stored.answers)
            plan = make_plan(routing.model_verdicts, model.name, args.all)
        if stored.conflict:
            place = f"{display(path)}:{stored.conflict.at.line}"
            warn(f"{place}: a merge left a conflict here. The answers of both sides are kept.")
        runner = RequestRunner(plan, model, path)
        _announce(plan, model, args.dry_run)
        file = FileState(path, selection.root, is_new=stored.content is None)
        if not args.dry_run:
            _run(runner, path)
            answers = AnswersFile(path).answers
            if answers != stored.answers:
                routing = routed(answers)
            is_complete = not plan.unanswered
            if _is_whole(args, selection):
                used = in_use(routing.model_verdicts)
                file = file._replace(unused=sum(answer.line() not in used for answer in answers))
                if args.prune and is_complete:
                    file = file._replace(pruned=save(path, [], keep=used))
            if args.accept and is_complete and routing.failing:
                from skill_evals.suites.accept import mark_known_hard

                marked = count(mark_known_hard(routing.failing), "failing case")
                print_error(f"Marked {marked} `known_hard`.")
    document = ask_document(plan, runner, model, file, args.dry_run)
    deliver(document, args)
    return document.exit_status


def _selection(args: Namespace) -> Selection:
    """Of `--agent`, the names that have a listing choose it."""
    names = (agent.partition("/")[0] for agent in args.agents or ())
    listings = [name for name in names if name != "command"]
    return selection_of(Namespace(**{**vars(args), "agents": listings}))


def _model(args: Namespace, selection: Selection) -> Model:
    """`--judge` answers, else `--command`, else the settings' judge, else the first agent."""
    if len(set(args.models or ())) > 1:
        raise UsageError(
            "`ask` takes one `--model`", "Run it for each. The last one's answers count."
        )
    by_command = args.agent_command is not None and not args.judge
    given = [] if by_command else args.agents or []
    runnable = [a for a in given if a == "command" or _can_run(a.partition("/")[0])]
    layers = flag_layers(Namespace(**{**vars(args), "agents": runnable or None}))
    settings = run_settings(load_agent_settings(*layers, project=selection.settings))
    if by_command:
        settings = replace(settings, judge=None, judge_agent="", judge_model=args.judge_model or "")
    elif given and not (runnable or settings.judge or settings.judge_agent or settings.command):
        message = f"{AGENTS[given[0].partition('/')[0]].title} cannot be run to answer"
        raise UsageError(message, "Give `--judge` or `--command` too: it is shown that listing.")
    return Model(settings)


def _can_run(name: str) -> bool:
    return name not in AGENTS or AGENTS[name].has_adapter


def _is_whole(args: Namespace, selection: Selection) -> bool:
    """Whether the run sees every prompt that a stored answer may be for."""
    is_narrowed = args.cases or args.from_triggers or args.installed or selection.is_partial
    return not is_narrowed and selection.is_whole_project


def _check_flags(args: Namespace, selection: Selection) -> None:
    if args.prune and not _is_whole(args, selection):
        message = "`--prune` would drop the answers for what this run leaves out"
        raise UsageError(message, "Run it on the whole project, with `cases` in the config.")
    if args.accept and args.installed:
        message = "`--accept` does not go with `--installed`, which only reads"
        raise UsageError(message, "Give the skills' folder as a PATH instead.")
    idle = {
        "`--allow` has no effect on a model that only answers.": args.allow,
        "`--max-turns` has no effect on a model that only answers.": args.max_turns,
        "`--accept` has no effect with `--dry-run`.": args.accept and args.dry_run,
        "`--command` has no effect beside `--judge`.": args.agent_command
        and args.judge not in (None, "command"),
    }
    for text in filter(idle.get, idle):
        warn(text)


def _announce(plan: RequestPlan, model: Model, is_dry_run: bool) -> None:
    """Print the size of the run and its limits, before anything is spent."""
    requests = plan.unanswered
    stored = len(plan.wanted) - len(requests)
    work = f"{'Would make' if is_dry_run else 'Making'} {count(len(requests), 'request')}"
    others = len(plan.prompts) - len(plan.wanted)
    work += f" to {model.name}"
    work += f"; {count(stored, 'prompt')} already answered" if stored else ""
    work += f"; {count(others, 'prompt')} left to the scorer" if others else ""
    print_error(f"{work}.")
    if requests:
        settings = model.engine.settings
        timeout = settings.judge.timeout_secs if settings.judge else settings.timeout_secs
        limits = [f"{timeout:g} s an answer"]
        limits += [f"${settings.max_cost_usd:g} in all"] if settings.max_cost_usd else []
        limits += [f"{count(settings.max_tokens, 'token')} in all"] if settings.max_tokens else []
        size = max(map(_size, _one_for_each_listing(requests)))
        print_error(f"Each has about {count(size, 'character')}. Limits: {listed(limits)}.")


def _one_for_each_listing(prompts: Sequence[Prompt]) -> list[Prompt]:
    return list({(p.catalog, p.question.pool): p for p in prompts}.values())


def _size(prompt: Prompt) -> int:
    descriptions = prompt.catalog.descriptions(prompt.question.pool)
    return round(len(skill_choice.question(descriptions, prompt.question.prompt)), -2)


def _run(runner: RequestRunner, path: str) -> None:
    try:
        runner.run(_printer(len(runner.requests)))
    except KeyboardInterrupt:
        kept = f"{display(path)} has this run's {count(len(runner.answers), 'answer')}"
        kept = kept if runner.answers else "No answer had come"
        print_error(f"Interrupted. {kept}: run `ask` again for the rest.")
        raise


def _printer(total: int) -> Listener:
    """Prints a line for each request that ends."""
    done = numbers(1)

    def show(prompt: Prompt, error: AgentError | None) -> None:
        outcome = (
            (prompt.answer.skill or "no skill")
            if prompt.answer
            else f"ERROR: {error and error.message}"
        )
        counter = f"[{next(done):>{len(str(total))}}/{total}]"
        print_error(f'{counter} "{shorten(prompt.question.prompt, 50)}" -> {outcome}')

    return show
