"""Putting candidates to a person, through a function that asks a question."""

import getpass
from collections.abc import Callable
from functools import partial

from skill_evals.truth.report.edits import diagnosis_of
from skill_evals.truth.review.candidates import Candidate, Decision
from skill_evals.util.text import printable

Ask = Callable[[str], str | None]  # shows a text, and gives a line, or None at the input's end

_CHOICES = ("approve", "reject", "skip", "quit")


def user_name() -> str:
    """The name under which a review is recorded, unless another is given."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def ask_with_input(question: str) -> str | None:
    """Ask as a Python program does, which works in a notebook too."""
    try:
        return input(question).strip()
    except EOFError:
        return None


class Reviewer:
    """A reviewer that shows each candidate and asks for a decision. `quit` skips the rest."""

    def __init__(self, name: str, ask: Ask) -> None:
        self._name = name
        self._ask = ask
        self._has_quit = False

    def __call__(self, candidate: Candidate) -> Decision | None:
        if self._has_quit:
            return None
        shown = _described(candidate)
        choice = ""
        while not choice or not any(word.startswith(choice) for word in _CHOICES):
            typed = self._ask(f"{shown}[a]pprove, [r]eject, [s]kip or [q]uit? ")
            choice = "quit" if typed is None else typed.lower()
            shown = ""
        self._has_quit = choice[0] == "q"
        if choice[0] == "r":
            return Decision("rejected", self._ask("Why? "), self._name)
        if choice[0] != "a":
            return None
        ask_for_fact = partial(self._ask, "A fact that any answer must have (Enter ends): ")
        facts = list(iter(lambda: ask_for_fact() or "", ""))
        note = self._ask("A note, if any: ")
        return Decision("approved", note, self._name, {"expected_facts": facts})


def _described(candidate: Candidate) -> str:
    parts = ["", f"== {candidate.id}", f"Prompt: {candidate.prompt}", "", candidate.response]
    if candidate.diagnosis:
        parts += [f"Failed: {candidate.diagnosis.get('error')}", *diagnosis_of(candidate)]
    lines = "\n".join(parts).replace("\r\n", "\n").expandtabs(4).split("\n")
    return "".join(f"{printable(line)}\n" for line in lines)
