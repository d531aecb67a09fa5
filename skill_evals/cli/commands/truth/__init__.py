"""`skill-evals truth`. A flag that the subcommand would ignore is an error."""

from argparse import Action, ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any

from skill_evals.cli import agent_options, options
from skill_evals.reports import FORMATS
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, listed, suggest

SUBCOMMANDS = {
    "run": "score the cases and apply the gates (the default)",
    "regression": "compare with the baseline",
    "baseline": "save the results as the baseline",
    "mlflow": "run, and log to MLflow",
    "init": "write the files for a new skill",
    "add": "try a new answer and save it",
    "review": "approve or reject candidates",
    "promote": "move approved candidates to the ground truth",
    "scorers": "list the scorers and gates",
    "scorers update": "change them",
    "sync": "write the cases to a Unity Catalog table",
}
_RUNNING = ("run", "regression", "baseline", "mlflow", "add")


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s SKILL [SUBCOMMAND] [options]"
    text = "a skill's name or folder, or _routing for the routing cases"
    parser.add_argument("skill", metavar="SKILL", help=text)
    text = "; ".join(f"{name}: {purpose}" for name, purpose in SUBCOMMANDS.items())
    parser.add_argument("words", nargs="*", metavar="SUBCOMMAND", help=text)
    text = "the folder that holds .test (default: the nearest one upwards)"
    parser.add_argument("--root", metavar="DIR", help=text)
    text = (
        "run the code, only check its syntax, or show what would be sent "
        "(default: databricks, or local if no workspace is set up)"
    )
    parser.add_argument("--mode", choices=("databricks", "local", "dry_run"), help=text)
    options.add_output(parser, FORMATS)
    options.add_summary(parser)
    options.add_no_cache(parser)
    accepted_by: dict[Action, tuple[str, ...]] = {}  # the subcommands that each flag is for
    parser.set_defaults(accepted_by=accepted_by)
    _add_running_flags(parser)
    _add_editing_flags(parser)
    known = len(parser._actions)
    agent_options.add_agent(parser, timeout_flag="--agent-timeout")
    text = "with --agent, keep each run's transcript in this folder"
    parser.add_argument("--transcripts", metavar="DIR", help=text)
    accepted_by.update(dict.fromkeys(parser._actions[known:], _RUNNING))


def run(args: Namespace) -> int:
    name = _subcommand(args)
    from skill_evals.cli.commands.truth.subcommands import run_subcommand

    return run_subcommand(name, args)


def _subcommand(args: Namespace) -> str:
    """The subcommand, once the flags are known to fit it."""
    name = " ".join(args.words) or "run"
    if name not in SUBCOMMANDS:
        choices = listed(list(map(code, SUBCOMMANDS)), "or", most=20)
        remedy = suggest(name, SUBCOMMANDS, f"Use {choices}.")
        if args.skill in SUBCOMMANDS:
            remedy = f"The skill comes first: `skill-evals truth {args.words[-1]} {args.skill}`."
        raise UsageError(f"there is no subcommand {code(name)}", remedy)
    for flag, subcommands in args.accepted_by.items():
        if name not in subcommands and getattr(args, flag.dest) != flag.default:
            remedy = f"It is for {listed(list(map(code, subcommands)))}."
            raise UsageError(f"{code(name)} takes no {code(flag.option_strings[-1])}", remedy)
    if args.judge_model and not args.judge:
        raise UsageError("`--judge-model` is given, but no judge", "Give `--judge` too.")
    if args.models and not (args.agents or args.agent_command or args.judge):
        raise UsageError("`--model` is given, but no agent", "Give `--agent` too.")
    if args.transcripts and not (args.agents or args.agent_command):
        raise UsageError("`--transcripts` is given, but no agent", "Give `--agent` too.")
    return name


def _group(parser: ArgumentParser, title: str, *subcommands: str) -> Callable[..., None]:
    """An `add_argument` for a group of flags that only these subcommands accept."""
    group = parser.add_argument_group(f"{title} ({', '.join(subcommands)})")

    def add(flag: str, **settings: Any) -> None:
        parser.get_default("accepted_by")[group.add_argument(flag, **settings)] = subcommands

    return add


def _add_running_flags(parser: ArgumentParser) -> None:
    add = _group(parser, "the workspace", *_RUNNING, "sync")
    text = "a profile of ~/.databrickscfg (default: as the SDK's variables say)"
    add("--databricks-profile", metavar="NAME", help=text)
    text = "the SQL warehouse (default: one that is running, serverless first)"
    add("--warehouse", metavar="ID", help=text)
    text = "cancel a statement, or an answer's Python, after this long (default: 600)"
    add("--timeout", type=options.positive, metavar="SECONDS", help=text)

    add = _group(parser, "running code", *_RUNNING)
    add("--cluster", metavar="ID", help="run Python on this cluster (default: serverless)")
    text = "an existing catalog to work in (default: that of the fixtures, or the workspace's)"
    add("--catalog", metavar="NAME", help=text)
    text = "run cases with no fixtures here, and leave what they make (default: scratch schemas)"
    add("--schema", metavar="NAME", help=text)
    text = "the version of the serverless environment (default: 4)"
    add("--environment-version", metavar="N", help=text)
    add("--jobs", type=options.positive, metavar="N", help="cases to run at once (default: 4)")

    add = _group(parser, "choosing cases", "run", "mlflow")
    _repeatable(add, "--case", "ID", "only this case; repeatable")
    _repeatable(add, "--tag", "TAG", "only cases of this category or tag; repeatable")


def _add_editing_flags(parser: ArgumentParser) -> None:
    add = _group(parser, "a new answer", "add")
    add("--prompt", metavar="TEXT", help="what a user would ask")
    add("--response", metavar="TEXT", help="the answer, in Markdown")
    add("--response-file", metavar="FILE", help="the answer in a file, or - for standard input")
    add("--fixtures", metavar="FILE", help="a YAML file with what a case has under `fixtures`")
    text = "approve it yourself, though its code was not run, unless a check fails"
    add("--trust", action="store_true", help=text)
    add("--hold", action="store_true", help="keep it for review even if all its code runs")

    add = _group(parser, "what it is held to", "add", "review")
    _repeatable(add, "--fact", "TEXT", "an answer must contain this; repeatable")
    _repeatable(add, "--pattern", "REGEX", "an answer must match this; repeatable")
    _repeatable(add, "--guideline", "TEXT", "a rule for the judge; repeatable")
    add("--reviewer", metavar="NAME", help="who decides (default: your login)")

    add = _group(parser, "deciding", "review")
    _repeatable(add, "--approve", "ID", "approve this candidate; repeatable")
    _repeatable(add, "--reject", "ID", "reject this candidate; repeatable")
    add("--note", metavar="TEXT", help="the reason, kept with the decision")
    add("--list", action="store_true", help="only list the candidates")

    add = _group(parser, "the manifest", "scorers update")
    _repeatable(add, "--add-scorer", "NAME", "turn a scorer on")
    _repeatable(add, "--remove-scorer", "NAME", "turn a scorer off")
    _repeatable(add, "--add-guideline", "TEXT", "add a default guideline")
    _repeatable(add, "--remove-guideline", "TEXT", "remove one")

    add = _group(parser, "the table", "sync")
    add("--table", metavar="NAME", help="CATALOG.SCHEMA.TABLE (default: the manifest's sync_table)")


def _repeatable(add: Callable[..., object], flag: str, metavar: str, text: str) -> None:
    add(flag, action="append", default=[], metavar=metavar, help=text)
