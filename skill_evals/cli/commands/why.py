"""`skill-evals why`."""

import sys
from argparse import ArgumentParser, Namespace

from skill_evals.cli import options, progress
from skill_evals.cli.output import emit
from skill_evals.cli.reporting import format_of, style_of
from skill_evals.model.agents import AGENTS
from skill_evals.reports import explanation


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    text = "what a user might type, the id of a case, or - to read it from standard input"
    add("prompt", metavar="PROMPT", help=text)
    options.add_paths(parser)
    options.add_installed(parser)
    add("--expect", metavar="SKILL", help="say what this skill lacks, and why it is beaten")
    options.add_skills(parser, "show these skills, and take an id for one of their cases")
    text = "a file of cases to look for the id in; repeatable (default: those found)"
    add("--cases", action="append", default=[], metavar="FILE", help=text)
    add("--agent", metavar="NAME", help=f"rank what this agent lists: {', '.join(AGENTS)}")
    add("--set", dest="in_set", metavar="NAME", help="only this set of the config competes")
    add("--top", type=options.positive, default=5, metavar="N", help="show N skills (default: 5)")
    options.add_output(parser, explanation.FORMATS)


def run(args: Namespace) -> int:
    from skill_evals.api import explain_prompt

    prompt = args.prompt
    if prompt == "-":
        prompt = sys.stdin.buffer.read().decode("utf-8", "replace")
    keys = ("expect", "agent", "in_set", "top", "config", "installed", "skills", "cases")
    keywords = {key: getattr(args, key) for key in keys}
    with progress.shown():
        answer = explain_prompt(prompt, *args.paths, by_id=args.prompt != "-", **keywords)
    format = format_of(args, explanation.FORMATS)
    emit(explanation.write(answer, format, style_of(args)), args.output, format == "text")
    return 0
