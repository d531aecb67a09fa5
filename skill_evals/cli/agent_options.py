"""The options of commands that run an agent or a judge, and the settings that they make."""

from __future__ import annotations

import signal
import threading
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from skill_evals.cli.options import names, positive
from skill_evals.model.agents import AGENTS

if TYPE_CHECKING:
    from skill_evals.config.layers import Layer

# By the name of the setting: the flag, and where argparse puts it.
_FLAGS = {
    "platforms": ("--agent", "agents"),
    "models": ("--model", "models"),
    "allow": ("--allow", "allow"),
    "env": ("--env", "env"),
    "judge_model": ("--judge-model", "judge_model"),
    "timeout_secs": ("--timeout", "agent_timeout"),
    "max_agent_turns": ("--max-turns", "max_turns"),
    "max_cost_usd": ("--max-cost", "max_cost"),
    "max_tokens": ("--max-tokens", "max_tokens"),
    "jobs": ("--jobs", "jobs"),
    "trigger_window": ("--trigger-window", "trigger_window"),
    "transcripts": ("--transcripts", "transcripts"),
}


def amount(text: str) -> float:
    """A number above 0."""
    try:
        if 0 < float(text) < float("inf"):
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError("give a number above 0")


def add_agent(parser: ArgumentParser, timeout_flag: str = "--timeout") -> None:
    """Add the flags of the agent, the judge and their limits, but not `--jobs`.

    `args.agents` and `args.judge` are None unless given. A command with a `--timeout` of its own
    gives another `timeout_flag`.
    """
    add = parser.add_argument_group("agent and judge").add_argument
    runnable = ", ".join(agent.id for agent in AGENTS.values() if agent.has_adapter)
    text = f"{runnable} or command, or AGENT/MODEL; repeatable"
    add("--agent", dest="agents", type=names, action="extend", metavar="NAME", help=text)
    text = "the model; repeatable (default: the agent's own)"
    add("--model", dest="models", action="append", metavar="NAME", help=text)
    text = "a program that takes a prompt, on standard input or as {prompt}, and prints an answer"
    add("--command", dest="agent_command", metavar="LINE", help=text)
    text = "tools beyond files and skills: shell, web, agents"
    add("--allow", type=names, action="extend", metavar="a,b", help=text)
    text = "pass these variables to the agent"
    add("--env", type=names, action="extend", metavar="A,B", help=text)
    add("--judge", metavar="NAME", help="an agent, or the API of anthropic or openai")
    add("--judge-model", metavar="NAME", help="the judge's model")
    text = "any setting of skilltest.yaml, such as judge.base_url=URL; repeatable"
    add("--set", dest="assignments", action="append", default=[], metavar="KEY=VALUE", help=text)
    add = parser.add_argument_group("limits").add_argument
    text = "for one answer of an agent (default: 300)"
    add(timeout_flag, dest="agent_timeout", type=amount, metavar="SECONDS", help=text)
    text = "rounds of tool calls for one answer (default: 30)"
    add("--max-turns", type=positive, metavar="N", help=text)
    add("--max-cost", type=amount, metavar="USD", help="start nothing more once this is spent")
    add("--max-tokens", type=positive, metavar="N", help="the same, for agents that tell no cost")


def flag_layers(args: Namespace) -> list[Layer]:
    """The settings that `--set` and then the flags give."""
    from skill_evals.config.agent_settings import assignment, judge_layer, split_command
    from skill_evals.config.layers import given, named_layer

    layers = [assignment(text) for text in args.assignments]
    if args.agent_command is not None:
        words = split_command(args.agent_command, "--command")
        layers.append(named_layer("--command", {"command": words, "platforms": ["command"]}))
    values = vars(args)  # not every command has every flag
    layers += [given(flag, {key: values.get(name)}) for key, (flag, name) in _FLAGS.items()]
    return [*layers, judge_layer(args.judge, "--judge")]


@contextmanager
def ending_on_signals() -> Iterator[None]:
    """Take a CI runner's SIGTERM, or a closed terminal, as Ctrl-C, so that no agent is left."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    signals = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    unhandled = [number for number in signals if signal.getsignal(number) == signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)
