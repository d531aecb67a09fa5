"""`skill-evals truth`."""

from argparse import ArgumentParser, Namespace

from skill_evals.cli.commands.truth import arguments


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_arguments(parser)


def run(args: Namespace) -> int:
    name = arguments.subcommand(args)
    from skill_evals.cli.commands.truth.subcommands import perform

    return perform(name, args)
