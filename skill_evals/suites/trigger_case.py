"""A prompt and what is expected of it, whichever file it came from."""

import posixpath
from typing import NamedTuple

from skill_evals.documents.source import DocumentError
from skill_evals.model.findings import Span
from skill_evals.util.text import code


class Mention(NamedTuple):
    """A skill's name, where a case file gives it.

    With `is_owner` it stands for the skill that the file is kept with, and the name, which may be
    empty, is only a hint for a file that is kept elsewhere. One that `is_optional` may be a skill
    of another catalog. With `is_pattern` it is a JavaScript pattern over a call of the Skill tool,
    and means each skill of the file's plugin that it matches.
    """

    name: str
    at: Span
    is_owner: bool = False
    is_optional: bool = False
    is_pattern: bool = False

    @classmethod
    def of_path(cls, path: str, at: Span) -> "Mention":
        """The skill whose folder or file a path leads to, which may be of another catalog."""
        folder = posixpath.normpath(path.replace("\\", "/")).removesuffix("SKILL.md").rstrip("/")
        name = posixpath.basename(folder).strip(".")
        return cls(name, at, is_optional=True) if name else cls("", at, is_owner=True)

    @classmethod
    def of_calls(cls, pattern: str, at: Span) -> "Mention":
        """The skills whose calls a pattern matches. An empty one means all of the plugin's."""
        return cls(pattern, at, is_optional=True, is_pattern=True)


class TriggerCase(NamedTuple):
    """A prompt that one of `trigger` should take, and none of `avoid`.

    `position` is its index in its file. A `borrowed` case was written for a real agent, so a
    lexical miss is only a warning. It tests the first skill of `about` that is known. Unless it
    `is_labelled`, it does not say which skill should load, and is for an agent only.

    With `top_k`, that rank is good enough. With `outranks`, `trigger` need only beat `avoid`.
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
    about: tuple[Mention, ...] = ()
    is_labelled: bool = True
    top_k: int | None = None
    outranks: bool = False


def case_problem(case_id: str, message: str, fix: str, at: Span) -> DocumentError:
    """A fault of one case. `message` follows its name. Stored baselines know it by its subject."""
    name = code(case_id)
    subject = name[1:-1] if name.startswith("`") else ""
    return DocumentError("syntax", f"case {name}{message}", fix, at, subject)
