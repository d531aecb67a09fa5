"""`skill-evals test`."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from skill_evals.behavior.sequential import MAX_RERUNS
from skill_evals.cli import agent_options, options
from skill_evals.reports import FORMATS


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ArgumentTypeError("give I/N with I from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])


def _share(text: str) -> float:
    if agent_options.amount(text) > 1:
        raise ArgumentTypeError("give a share above 0 and at most 1")
    return float(text)


def _reruns(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,3}", text):
        raise ArgumentTypeError("give a whole number from 0 to 999")
    return int(text)


def add_arguments(parser: ArgumentParser) -> None:
    text = "a path, a name, plugin:skill, a folder of skills, or a file of cases"
    parser.add_argument("skills", nargs="*", metavar="SKILL", help=text)
    _add_choice(parser)
    _add_running(parser)
    agent_options.add_agent(parser)
    text = "rounds of tool calls in which a trigger case must load its skill (default: 8)"
    parser.add_argument("--trigger-window", type=options.positive, metavar="N", help=text)
    options.add_output(parser, FORMATS)
    options.add_summary(parser)
    text = "show no progress; the first line of the result starts PASS, FAIL or ERROR"
    parser.add_argument("--headless", action="store_true", help=text)
    text = "skill-evals.toml, pyproject.toml or skilltest.yaml (default: those that are found)"
    parser.add_argument("--config", metavar="FILE", help=text)
    options.add_no_cache(parser)


def _add_choice(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("cases").add_argument
    add("--list", action="store_true", help="validate and list the cases, with advice; run nothing")
    text = "draft tests/evals.json where there is none, then run it, or with --list show it"
    add("--generate", action="store_true", help=text)
    for flag, name, noun in (("--tag", "tags", "tag"), ("--case", "ids", "id")):
        text = f"only the cases with this {noun}; repeatable"
        add(flag, dest=name, action="append", default=[], metavar=noun.upper(), help=text)
    text = "only the cases that the change since the git base can affect"
    add("--changed", action="store_true", help=text)
    add("--shard", type=_shard, metavar="I/N", help="only the Ith of N equal parts")
    text = "grade the skill as this type (default: detected)"
    add("--type", choices=("task", "discipline", "orchestrator"), help=text)


def _add_running(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("runs")
    add = group.add_argument
    add("--runs", type=options.positive, default=1, metavar="N", help="run each case N times")
    text = "the share of its runs in which an expectation must hold (default: 1)"
    add("--min-rate", type=_share, default=1.0, metavar="R", help=text)
    add("--jobs", type=options.positive, metavar="N", help="runs at a time (default: 4)")
    add("--catalog", action="store_true", help="install the skill's whole catalog beside it")
    text = "also run the skill as it was where the work left this branch, tag or commit"
    add("--base", metavar="REF", help=text)
    text = f"run a case that may have regressed up to N more times (default: {MAX_RERUNS})"
    add("--max-reruns", type=_reruns, default=MAX_RERUNS, metavar="N", help=text)
    text = "exit with 1 for any failed case (the default), or only for a confirmed regression"
    add("--fail-on", choices=("failure", "regression"), default="failure", help=text)
    add("--without-skill", action="store_true", help="also run with no skill")
    text = "only see which skill each prompt loads, and set that beside the lexical verdict"
    add("--agreement", action="store_true", help=text)
    text = "the same for only the prompts that are too close to call"
    add("--close-calls", action="store_true", help=text)
    add("--note", default="", metavar="TEXT", help="keep this in the history")
    add("--workspace", metavar="DIR", help="keep the results here (default: beside the skill)")
    stored = group.add_mutually_exclusive_group().add_argument
    stored("--resume", action="store_true", help="make only the runs that the latest run lacks")
    stored("--regrade", action="store_true", help="grade the latest run again, and run nothing")
    add("--from", dest="stored", metavar="RUN", help="resume or regrade this run-<time> folder")


def run(args: Namespace) -> int:
    from skill_evals.cli.commands.test.session import run_tests

    with agent_options.ending_on_signals():
        return run_tests(args)
