"""`skill-evals route`."""

from argparse import ArgumentParser, Namespace

from skill_evals.cli import options
from skill_evals.cli.reporting import report_on


def add_arguments(parser: ArgumentParser) -> None:
    options.add_report(parser)
    options.add_installed(parser)
    options.add_profile(parser)
    options.add_agents(parser)
    options.add_base(parser)
    options.add_cases(parser)
    text = "look for no case files: run the declared `triggers:`, and any --cases"
    parser.add_argument("--from-triggers", action="store_true", help=text)
    text = "mark the cases that fail now as `known_hard`, in their files"
    parser.add_argument("--accept", action="store_true", help=text)


def run(args: Namespace) -> int:
    return report_on(args, ["routing"], find_cases=not args.from_triggers, accept=args.accept)
