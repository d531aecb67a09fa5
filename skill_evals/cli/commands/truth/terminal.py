"""Asking a person at a terminal. Questions go to standard error, which leaves the result clean."""

import sys

from skill_evals.cli.output import print_error, write_stderr
from skill_evals.truth.report.edits import diagnosis_of
from skill_evals.truth.review.candidates import Candidate, Decision

_CHOICES = ("approve", "reject", "skip", "quit")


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


class Reviewer:
    """A reviewer that shows each candidate and asks for a decision. `quit` skips the rest."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._has_quit = False

    def __call__(self, candidate: Candidate) -> Decision | None:
        if self._has_quit:
            return None
        parts = ["", f"== {candidate.id}", f"Prompt: {candidate.prompt}", "", candidate.response]
        if candidate.diagnosis:
            parts += [f"Failed: {candidate.diagnosis.get('error')}", *diagnosis_of(candidate)]
        print_error(*"\n".join(parts).replace("\r\n", "\n").expandtabs(4).split("\n"))
        choice = ""
        while not choice or not any(word.startswith(choice) for word in _CHOICES):
            typed = ask("[a]pprove, [r]eject, [s]kip or [q]uit? ")
            choice = "quit" if typed is None else typed.lower()
        self._has_quit = choice[0] == "q"
        if choice[0] == "r":
            return Decision("rejected", ask("Why? "), self._name)
        if choice[0] != "a":
            return None
        facts = list(iter(lambda: ask("A fact that any answer must have (Enter ends): ") or "", ""))
        return Decision("approved", ask("A note, if any: "), self._name, {"expected_facts": facts})
