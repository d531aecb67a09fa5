"""The table of commands. A command's module is imported only when it is the one that runs."""

import argparse
import os
from collections.abc import Sequence
from importlib import import_module

from skill_evals.cli.destinations import checked_destinations
from skill_evals.cli.warnings import idle_flags, printed_warnings
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, suggest
from skill_evals.util.version import __version__
from skill_evals.util.warnings import warn

COMMANDS = {
    "check": "lint, versions, routing and overlap in one report",
    "lint": "check each SKILL.md against the rules of a profile",
    "versions": "check that changed skills have a greater version and a changelog entry",
    "bump": "raise a skill's version and start its changelog entry",
    "route": "run trigger cases, and show which prompts an edit moved",
    "ask": "put the close calls of `route` to a model, and store its answers for `route`",
    "why": "rank the skills for a prompt, with the words behind each score",
    "overlap": "list the pairs of skills that compete for the same prompts",
    "listing": "show what each agent's model sees of the skills, and what a cut costs",
    "rules": "list the rules, or explain one",
    "init": "write a config, starter cases, hooks and a CI workflow, where there are none",
    "test": "run a skill's cases on a real agent, and catch regressions",
    "truth": "score a skill's answers against ground truth, on Databricks and in MLflow",
}
_EXIT_STATUS = (
    "Exit status: 0 nothing failed, 1 something failed, 2 the call or its input is unusable, "
    "3 an agent or Databricks could not be used."
)


def run(argv: Sequence[str]) -> int:
    """Parse the arguments and run the command."""
    if not argv or argv[0].startswith("-"):
        parser = _top_parser()
        parser.parse_args(argv)
        parser.error("name a command, such as `check`")
    name, *arguments = argv
    if name not in COMMANDS:
        remedy = suggest(name, COMMANDS, "`skill-evals --help` lists the commands.")
        raise UsageError(f"there is no command {code(name)}", remedy)
    command = import_module(f"skill_evals.cli.commands.{name}")
    parser = argparse.ArgumentParser(
        prog=f"skill-evals {name}",
        description=f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}.",
        epilog=_EXIT_STATUS,
        allow_abbrev=False,
        formatter_class=_formatter,
    )
    command.add_arguments(parser)
    # Intermixed parsing lets flags stand between paths, but before Python 3.13 it loses `--`.
    parse = parser.parse_args if "--" in arguments else parser.parse_intermixed_args
    args = parse(arguments)
    with printed_warnings("skill-evals: warning"), checked_destinations(args):
        for text in idle_flags(name, args):
            warn(text)
        status: int = command.run(args)
    return status


def _formatter(prog: str) -> argparse.HelpFormatter:
    """A formatter with a width. To find one, argparse imports shutil and compression libraries."""
    try:
        columns = os.get_terminal_size().columns or 80
    except OSError:
        columns = 80
    return argparse.HelpFormatter(prog, width=min(columns, 100) - 2)


def _top_parser() -> argparse.ArgumentParser:
    commands = "\n".join(f"  {name:<9} {purpose}" for name, purpose in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="skill-evals",
        usage="%(prog)s COMMAND [options]",
        description=f"Check Agent Skills before the merge.\n\ncommands:\n{commands}",
        epilog="Start with `skill-evals check`. Each command has its own --help.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"skill-evals {__version__}")
    return parser
