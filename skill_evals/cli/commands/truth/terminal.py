"""Asking a person at a terminal. Questions go to standard error, which leaves the result clean."""

import sys

from skill_evals.cli.output import write_stderr


def is_interactive() -> bool:
    """Whether there is anyone to ask."""
    return bool(sys.stdin and sys.stdin.isatty())


def ask(question: str) -> str | None:
    """A line, or None at the end of the input."""
    write_stderr(question)
    line = sys.stdin.readline()
    return line.strip() if line else None


def ask_for_text(question: str) -> str:
    """All that is typed or pasted, up to the end of the input."""
    write_stderr(f"{question} End it with Ctrl-D on a line of its own.\n")
    return sys.stdin.read()
