"""A prompt and what is expected of it, whichever file it came from."""

from typing import NamedTuple

from skill_evals.documents.source import DocumentError
from skill_evals.model.findings import Span
from skill_evals.util.text import code


class Mention(NamedTuple):
    """A skill's name, where a case file gives it.

    With `is_owner` it stands for the skill that the file is kept with, and the name, which may be
    empty, is only a hint for a file that is kept elsewhere.
    """

    name: str
    at: Span
    is_owner: bool = False


class TriggerCase(NamedTuple):
    """A prompt that one of `trigger` should take, and none of `avoid`.

    `position` is its index in its file. A `borrowed` case was written for a real agent, so a
    lexical miss is only a warning.
    """

    id: str
    prompt: str
    path: str
    at: Span
    position: int
    trigger: tuple[Mention, ...] = ()
    avoid: tuple[Mention, ...] = ()
    type: str = "implicit"
    known_hard: bool = False
    borrowed: bool = False
    expected_output: str = ""


def case_problem(case_id: str, message: str, fix: str, at: Span) -> DocumentError:
    """A fault of one case. `message` follows its name. Stored baselines know it by its subject."""
    name = code(case_id)
    subject = name[1:-1] if name.startswith("`") else ""
    return DocumentError("syntax", f"case {name}{message}", fix, at, subject)
