"""`scripts/bump_skill_version.py`: bump one skill, under the contract profile."""

from argparse import ArgumentParser
from collections.abc import Sequence

from skill_evals.cli.commands import bump
from skill_evals.cli.warnings import printed_warnings
from skill_evals.util.semver import STEPS


@printed_warnings("warning")
def run(argv: Sequence[str]) -> int:
    """Bump the skill, and give the exit status."""
    purpose = "Raise a skill's version and start its changelog entry."
    parser = ArgumentParser(prog="bump_skill_version.py", description=purpose)
    parser.add_argument("skill", metavar="SKILL_DIR", help="the skill's folder")
    parser.add_argument("step", nargs="?", choices=STEPS, help="how far to bump")
    bump.add_bump_options(parser)
    parser.set_defaults(profile="contract", config=None, format="text", changed=False, base=None)
    args = parser.parse_intermixed_args(argv)
    args.words = [args.skill, args.step] if args.step else [args.skill]
    return bump.run(args)
