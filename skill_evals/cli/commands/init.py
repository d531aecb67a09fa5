"""`skill-evals init`."""

import os
from argparse import ArgumentParser, Namespace

from skill_evals.cli import options
from skill_evals.cli.output import emit
from skill_evals.util.errors import UsageError
from skill_evals.util.text import printable

_SENTENCES = {"written": "Wrote {}.", "kept": "Kept {} as it is.", "left out": "Left out {}."}
_NEXT = "Next: `skill-evals check`. To fail only on new findings, add `--write-baseline` once."


def add_arguments(parser: ArgumentParser) -> None:
    text = "the repository (default: the working directory)"
    parser.add_argument("path", nargs="?", metavar="PATH", help=text)
    options.add_no_cache(parser)


def run(args: Namespace) -> int:
    from skill_evals.api import select
    from skill_evals.check.init import write_starter_files

    if args.path and not os.path.isdir(args.path):
        raise UsageError(f"no such folder: {args.path}", "Check the path.")
    selection = select([args.path] if args.path else [], (), None, True)  # it may have no skill yet
    text = ""
    for path, state, note in write_starter_files(selection):
        text += f"{_SENTENCES[state].format(path)} {note}\n"
    text += f"\n{_NEXT}"
    emit("".join(f"{printable(line.rstrip())}\n" for line in text.split("\n")), for_people=True)
    return 0
