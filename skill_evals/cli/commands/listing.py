"""`skill-evals listing`."""

from argparse import ArgumentParser, Namespace

from skill_evals.cli import options, progress
from skill_evals.cli.output import emit
from skill_evals.cli.reporting import format_of, selection_of, style_of
from skill_evals.reports import listing


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    options.add_paths(parser)
    options.add_installed(parser)
    options.add_skills(parser, "show these skills only; the others still take their room")
    options.add_agents(parser)
    add("--set", dest="in_set", metavar="NAME", help="only this set of the config is installed")
    options.add_base(parser)
    text = "a file of trigger cases; repeatable (default: those found with the skills)"
    add("--cases", action="append", metavar="FILE", help=text)
    options.add_output(parser, listing.FORMATS)
    add("--all", action="store_true", help="show every skill, and each text whole")


def run(args: Namespace) -> int:
    from skill_evals.api import listings_of

    with progress.shown():
        listings = listings_of(selection_of(args), args.in_set, use_base=not args.no_base)
    format = format_of(args, listing.FORMATS)
    emit(listing.write(listings, format, style_of(args)), args.output, format == "text")
    return 0
