"""`skill-evals truth`. A flag that the subcommand would ignore is an error."""

from argparse import Action, ArgumentParser, Namespace, _ArgumentGroup
from collections.abc import Callable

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
    accepted_by: dict[Action, tuple[str, ...]] = {}
    for title, subcommands, add in _GROUPS:
        group = parser.add_argument_group(f"{title} ({', '.join(subcommands)})")
        add(group)
        accepted_by |= dict.fromkeys(group._group_actions, subcommands)
    known = len(parser._actions)
    agent_options.add_agent(parser, timeout_flag="--agent-timeout")
    parser.set_defaults(accepted_by=accepted_by | dict.fromkeys(parser._actions[known:], _RUNNING))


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
    return name


def _repeatable(group: _ArgumentGroup, flag: str, metavar: str, text: str) -> None:
    group.add_argument(flag, action="append", default=[], metavar=metavar, help=text)


def _workspace(group: _ArgumentGroup) -> None:
    text = "a profile of ~/.databrickscfg (default: as the SDK's variables say)"
    group.add_argument("--databricks-profile", metavar="NAME", help=text)
    text = "the SQL warehouse (default: one that is running, serverless first)"
    group.add_argument("--warehouse", metavar="ID", help=text)
    text = "cancel a statement, or an answer's Python, after this long (default: 600)"
    group.add_argument("--timeout", type=options.positive, metavar="SECONDS", help=text)


def _execution(group: _ArgumentGroup) -> None:
    text = "run Python on this cluster (default: serverless)"
    group.add_argument("--cluster", metavar="ID", help=text)
    text = "an existing catalog to work in (default: that of the fixtures, or the workspace's)"
    group.add_argument("--catalog", metavar="NAME", help=text)
    text = "run cases with no fixtures here, and leave what they make (default: scratch schemas)"
    group.add_argument("--schema", metavar="NAME", help=text)
    text = "the version of the serverless environment (default: 4)"
    group.add_argument("--environment-version", metavar="N", help=text)
    text = "cases to run at once (default: 4)"
    group.add_argument("--jobs", type=options.positive, metavar="N", help=text)


def _case_selection(group: _ArgumentGroup) -> None:
    _repeatable(group, "--case", "ID", "only this case; repeatable")
    _repeatable(group, "--tag", "TAG", "only cases of this category or tag; repeatable")


def _answer(group: _ArgumentGroup) -> None:
    group.add_argument("--prompt", metavar="TEXT", help="what a user would ask")
    group.add_argument("--response", metavar="TEXT", help="the answer, in Markdown")
    text = "the answer in a file, or - for standard input"
    group.add_argument("--response-file", metavar="FILE", help=text)
    text = "a YAML file with what a case has under `fixtures`"
    group.add_argument("--fixtures", metavar="FILE", help=text)
    text = "approve it yourself, though its code was not run, unless a check fails"
    group.add_argument("--trust", action="store_true", help=text)
    text = "keep it for review even if all its code runs"
    group.add_argument("--hold", action="store_true", help=text)


def _expectations(group: _ArgumentGroup) -> None:
    _repeatable(group, "--fact", "TEXT", "an answer must contain this; repeatable")
    _repeatable(group, "--pattern", "REGEX", "an answer must match this; repeatable")
    _repeatable(group, "--guideline", "TEXT", "a rule for the judge; repeatable")
    group.add_argument("--reviewer", metavar="NAME", help="who decides (default: your login)")


def _review(group: _ArgumentGroup) -> None:
    _repeatable(group, "--approve", "ID", "approve this candidate; repeatable")
    _repeatable(group, "--reject", "ID", "reject this candidate; repeatable")
    group.add_argument("--note", metavar="TEXT", help="the reason, kept with the decision")
    group.add_argument("--list", action="store_true", help="only list the candidates")


def _scorers(group: _ArgumentGroup) -> None:
    _repeatable(group, "--add-scorer", "NAME", "turn a scorer on")
    _repeatable(group, "--remove-scorer", "NAME", "turn a scorer off")
    _repeatable(group, "--add-guideline", "TEXT", "add a default guideline")
    _repeatable(group, "--remove-guideline", "TEXT", "remove one")


def _sync(group: _ArgumentGroup) -> None:
    text = "CATALOG.SCHEMA.TABLE (default: the manifest's sync_table)"
    group.add_argument("--table", metavar="NAME", help=text)


_GROUPS: tuple[tuple[str, tuple[str, ...], Callable[[_ArgumentGroup], None]], ...] = (
    ("the workspace", (*_RUNNING, "sync"), _workspace),
    ("running code", _RUNNING, _execution),
    ("choosing cases", ("run", "mlflow"), _case_selection),
    ("a new answer", ("add",), _answer),
    ("what it is held to", ("add", "review"), _expectations),
    ("deciding", ("review",), _review),
    ("the manifest", ("scorers update",), _scorers),
    ("the table", ("sync",), _sync),
)
