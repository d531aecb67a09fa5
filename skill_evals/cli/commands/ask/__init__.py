"""`skill-evals ask`."""

from argparse import ArgumentParser, Namespace

from skill_evals.cli import agent_options, options
from skill_evals.reports import FORMATS


def add_arguments(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_skills(parser, "ask about these skills' prompts only; all are still shown")
    options.add_installed(parser)
    options.add_base(parser)
    options.add_cases(parser)
    add = parser.add_argument
    add("--from-triggers", action="store_true", help="look for no case files")
    add("--all", action="store_true", help="ask about the confident prompts too")
    group = parser.add_mutually_exclusive_group()
    text = "count the requests, and make none"
    group.add_argument("--dry-run", action="store_true", help=text)
    text = "also drop the stored answers that no verdict of this run uses"
    group.add_argument("--prune", action="store_true", help=text)
    text = "then mark the cases that still fail as `known_hard`, in their files"
    add("--accept", action="store_true", help=text)
    add("--jobs", type=options.positive, metavar="N", help="requests at a time (default: 4)")
    options.add_output(parser, FORMATS)
    options.add_summary(parser)
    # These two are taken so that one list of arguments serves `route` and `ask`.
    options.add_profile(parser)
    add("--no-baseline", action="store_true", help="as for `route`; it changes no request")
    agent_options.add_agent(parser)


def run(args: Namespace) -> int:
    from skill_evals.cli.commands.ask.session import ask

    with agent_options.ending_on_signals():
        return ask(args)
