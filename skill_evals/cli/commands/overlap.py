"""`skill-evals overlap`."""

from argparse import ArgumentParser, Namespace

from skill_evals.cli import options
from skill_evals.cli.reporting import report_on


def add_arguments(parser: ArgumentParser) -> None:
    options.add_report(parser)
    options.add_installed(parser)
    options.add_agents(parser)
    text = "keep the N closest pairs"
    parser.add_argument("--top", type=options.positive, metavar="N", help=text)


def run(args: Namespace) -> int:
    return report_on(args, ["overlap"], use_base=False, max_pairs=args.top)
