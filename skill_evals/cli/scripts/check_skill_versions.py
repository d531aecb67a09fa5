"""`scripts/check_skill_versions.py`: the version check, under the contract profile."""

import sys
from collections.abc import Sequence

from skill_evals.check.run import CheckOptions
from skill_evals.check.run import run as run_check
from skill_evals.cli import options
from skill_evals.cli.output import emit, wants_colour
from skill_evals.cli.scripts.shared import parser_for, selection_of
from skill_evals.cli.warnings import printed_warnings
from skill_evals.reports import terminal, write


@printed_warnings("warning")
def run(argv: Sequence[str]) -> int:
    """Check the changed skills, and give the exit status."""
    purpose = "Check that changed skills have a greater version and a changelog entry."
    parser = parser_for("check_skill_versions", purpose)
    text = "the branch, tag or commit to compare with (default: origin/main)"
    parser.add_argument("--base", metavar="REF", default="origin/main", help=text)
    options.add_untracked(parser)
    args = parser.parse_args(argv)

    check = CheckOptions(["versions"], untracked=not args.no_untracked, use_policy=False)
    report = run_check(selection_of(args, base=args.base), check)
    style = terminal.Style(wants_colour(sys.stdout), whole=True)
    emit(write(report, "text", style), for_people=True)
    return 0 if report.passed else 1
