"""`skill-evals rules`."""

from argparse import ArgumentParser, Namespace

from skill_evals.cli import options
from skill_evals.cli.output import emit
from skill_evals.cli.reporting import format_of
from skill_evals.model.findings import PROFILES
from skill_evals.reports import rule_pages
from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, suggest


def add_arguments(parser: ArgumentParser) -> None:
    text = "a rule, or one of the ten checks of house style in the `contract` profile"
    parser.add_argument("rule", nargs="?", metavar="RULE", help=text)
    parser.add_argument("--profile", choices=PROFILES, help="list only the rules of this profile")
    options.add_no_cache(parser)
    options.add_output(parser, rule_pages.FORMATS)


def run(args: Namespace) -> int:
    from skill_evals.check.registry import ALL_RULES, rules_called

    if args.rule is None:
        rules = [rule for rule in ALL_RULES if args.profile in (None, *rule.severities)]
    elif not (rules := rules_called(args.rule)):
        ids = [rule.id for rule in ALL_RULES]
        remedy = suggest(args.rule, ids, "`skill-evals rules` lists them.")
        raise UsageError(f"there is no rule {code(args.rule)}", remedy)
    format = format_of(args, rule_pages.FORMATS)
    emit(rule_pages.write(rules, format, args.rule is not None), args.output, format == "text")
    return 0
