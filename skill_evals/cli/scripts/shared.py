"""What the scripts have in common."""

import os
from argparse import ArgumentParser, Namespace

from skill_evals.api import select
from skill_evals.catalog.selection import Selection
from skill_evals.cli import options
from skill_evals.util.errors import UsageError


def parser_for(script: str, description: str) -> ArgumentParser:
    """A parser with `--skills-root`."""
    parser = ArgumentParser(prog=f"{script}.py", description=description)
    text = "the folder of skills (default: skills/ if it exists, else as `skill-evals` finds them)"
    parser.add_argument("--skills-root", metavar="DIR", help=text)
    options.add_no_cache(parser)
    return parser


def selection_of(args: Namespace, **flags: object) -> Selection:
    """The skills under `--skills-root`. The scripts follow the contract, whatever the profile."""
    root = args.skills_root
    if root is not None and not os.path.isdir(root):
        raise UsageError(f"no such folder: {root}", "Give `--skills-root` a folder of skills.")
    paths = [root] if root else ["skills"] if os.path.isdir("skills") else []
    flags.setdefault("profile", "contract")
    flags["cache"] = False if args.no_cache else None
    return select(paths, getattr(args, "skills", ()), None, **flags)
