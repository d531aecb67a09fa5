"""`skill-evals lint`."""

from argparse import ArgumentParser, Namespace

from skill_evals.cli import options
from skill_evals.cli.reporting import report_on


def add_arguments(parser: ArgumentParser) -> None:
    options.add_report(parser)
    options.add_installed(parser)
    options.add_profile(parser)
    options.add_agents(parser)
    options.add_adoption(parser)
    text = "set apart the changed skills that passed at this branch, tag or commit"
    parser.add_argument("--base", metavar="REF", help=text)


def run(args: Namespace) -> int:
    return report_on(args, ["lint"], use_base=args.base is not None)
