"""`skill-evals why`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from skill_evals.cli import options, progress
from skill_evals.cli.output import emit, print_error, write_stderr
from skill_evals.cli.reporting import format_of, style_of
from skill_evals.documents import limits
from skill_evals.documents.files import read_named_file
from skill_evals.documents.source import DocumentError, decode
from skill_evals.model.agents import AGENTS
from skill_evals.reports import explanation
from skill_evals.util.errors import UsageError

if TYPE_CHECKING:
    from skill_evals.check.explainer import Explainer


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    text = (
        "what a user might type, the id of a case, or - to read it from standard input "
        "(default: ask for prompts on the terminal)"
    )
    add("prompt", metavar="PROMPT", nargs="?", help=text)
    options.add_paths(parser)
    text = "in place of PROMPT, a file with one on each line, or - for standard input"
    add("--prompts", metavar="FILE", help=text)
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
    format = format_of(args, explanation.FORMATS)
    is_terminal = bool(sys.stdin and sys.stdin.isatty())
    if args.prompts is None and args.prompt is None and not is_terminal:
        raise UsageError("there is no prompt", "Give a PROMPT, or `--prompts FILE`.")
    if args.prompts is None and args.prompt is not None:
        is_piped = args.prompt == "-"
        prompt = sys.stdin.buffer.read().decode("utf-8", "replace") if is_piped else args.prompt
        with progress.shown():
            answer = _explainer(args, args.paths).explain(prompt, by_id=not is_piped)
        emit(explanation.write(answer, format, style_of(args)), args.output, format == "text")
        return 0
    paths = args.paths if args.prompt is None else [args.prompt, *args.paths]
    is_typed = is_terminal and args.prompts in (None, "-")
    if is_typed and not args.output and format != "json":
        _converse(_explainer(args, paths), format, args)
        return 0
    prompts = list(_typed()) if is_typed else _lines_of(args.prompts)
    with progress.shown():
        explainer = _explainer(args, paths)
        answers = [explainer.explain(prompt, by_id=True) for prompt in prompts]
    emit(explanation.write_all(answers, format, style_of(args)), args.output, format == "text")
    return 0


def _explainer(args: Namespace, paths: list[str]) -> Explainer:
    from skill_evals.api import select, select_installed
    from skill_evals.check.explainer import Explainer

    choose = select_installed if args.installed else select
    agents = [args.agent] if args.agent else []
    selection = choose(paths, args.skills, args.config, agents=agents, cases=args.cases)
    return Explainer(selection, args.expect, args.in_set, args.top)


def _converse(explainer: Explainer, format: str, args: Namespace) -> None:
    for prompt in _typed():
        try:
            with progress.shown():
                answer = explainer.explain(prompt, by_id=True)
        except UsageError as error:
            print_error(f"skill-evals: error: {error}")
        else:
            emit(explanation.write(answer, format, style_of(args)) + "\n")


def _typed() -> Iterator[str]:
    write_stderr("Type a prompt, or the id of a case. Ctrl-D ends.\n> ")
    while line := sys.stdin.buffer.readline().decode("utf-8", "replace"):
        yield from filter(None, [line.strip()])
        write_stderr("> ")
    write_stderr("\n")


def _lines_of(path: str) -> list[str]:
    try:
        is_piped = path == "-"
        data = sys.stdin.buffer.read() if is_piped else read_named_file(path, limits.SKILL_BYTES)
        text = decode(data).text
    except DocumentError as error:
        raise error.fatal(path) from None
    lines = (line.strip() for line in text.replace("\r", "\n").split("\n"))
    if prompts := [line for line in lines if line]:
        return prompts
    raise UsageError("`--prompts` gave no prompt", "Put one on each line.")
