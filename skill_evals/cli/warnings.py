"""Warnings on standard error, and the flags that draw one since the others leave them no effect."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from skill_evals.cli.output import print_error
from skill_evals.util.warnings import warnings_to

_REPORT_FLAGS = ("--write-baseline", "--no-baseline", "--summary", "--verify-report", "--watch")
_WORKSPACE_FLAGS = (
    "--warehouse",
    "--cluster",
    "--catalog",
    "--schema",
    "--environment-version",
    "--timeout",
)
_AGENT_FLAGS = ("--allow", "--env", "--max-turns", "--max-cost", "--max-tokens", "--agent-timeout")


@contextmanager
def printed_warnings(lead: str) -> Iterator[None]:
    """Print each warning of the block, after these words."""
    with warnings_to(lambda text: print_error(f"{lead}: {text}")):
        yield


def idle_flags(command: str, args: Namespace) -> Iterator[str]:
    """A sentence for each flag that was given and does nothing."""
    given = vars(args)
    for flags, reason in _without_effect(command, args):
        for flag in flags:
            name = "agent_command" if flag == "--command" else flag[2:].replace("-", "_")
            if given.get(name):
                yield f"`{flag}` has no effect {reason}."


def _without_effect(command: str, args: Namespace) -> Iterator[tuple[tuple[str, ...], str]]:
    given = vars(args)
    if given.get("diff"):
        yield (*_REPORT_FLAGS, "--format", "--base", "--cases"), "with `--diff`"
    if given.get("no_base"):
        yield ("--no-untracked",), "with `--no-base`"
    if command == "bump" and not args.changed:
        yield ("--base",), "without `--changed`"
    is_stored = given.get("resume") or given.get("regrade")  # and so has its own number of runs
    if command == "test" and args.runs == 1 and args.min_rate < 1 and not is_stored:
        yield ("--min-rate",), "on one run. Give `--runs` too"
    if command == "test" and args.close_calls:
        yield ("--agreement",), "with `--close-calls`"
    if command == "test" and (args.agreement or args.close_calls):
        yield ("--without-skill",), "on cases that only see which skill is loaded"
    agents = [agent.partition("/")[0] for agent in given.get("agents") or ()]
    if command != "ask" and agents and "command" not in (*agents, given.get("judge")):
        yield ("--command",), "beside `--agent`. Add `--agent command`"
    if command == "truth" and args.mode == "local" and "sync" not in args.words:
        yield _WORKSPACE_FLAGS, "with `--mode local`"
    if command == "truth" and not (args.agents or args.agent_command or args.judge):
        yield _AGENT_FLAGS, "without `--agent` or `--judge`"
