"""`skill-evals check`."""

from argparse import ArgumentParser, Namespace

from skill_evals.cli import options
from skill_evals.cli.reporting import report_on


def add_arguments(parser: ArgumentParser) -> None:
    options.add_report(parser)
    options.add_profile(parser)
    options.add_agents(parser)
    options.add_adoption(parser)
    options.add_base(parser)
    options.add_untracked(parser)
    options.add_cases(parser)
    parser.add_argument("--watch", action="store_true", help="check again whenever a file is saved")


def run(args: Namespace) -> int:
    return report_on(args, ("lint", "versions", "routing", "overlap"))
