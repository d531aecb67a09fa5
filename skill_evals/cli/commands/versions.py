"""`skill-evals versions`."""

from argparse import ArgumentParser, Namespace

from skill_evals.cli import options
from skill_evals.cli.reporting import report_on


def add_arguments(parser: ArgumentParser) -> None:
    options.add_report(parser)
    options.add_profile(parser)
    options.add_base(parser, optional=False)
    options.add_untracked(parser)


def run(args: Namespace) -> int:
    return report_on(args, ["versions"])
